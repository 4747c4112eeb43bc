"""Damages random tables, and reads each both from Arrow and line by line. It is no part of CI.

Either way must give the same rows or a plain error, and soon.
Usage: PYTHONPATH=tests .venv/bin/python -m fuzz_readers [CASES] [FIRST_SEED]
"""

import faulthandler
import gzip
import sys
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import numpy as np

import dialects
from driftlab._utils.errors import UserError
from driftlab.streams.readers import body
from reading import Reader

SECONDS = 10
PIECES = [
    *(bytes([byte]) for byte in b"\"',;|\t \n\r\\{}%#:?_.-e0\x00\x1a\xff"),
    *(b"nan", b"inf", b"1e999", b"9" * 5000, b"'" * 3001, b"\\'" * 3000, b" " * 9000, b"@data\n"),
    *(b"\n,,\n", b' "', b"0x1", b"None", b" kg", "²".encode(), "٣".encode(), b"{1}", b"qid:"),
]
OPTIONS = [
    *[{}] * 6,
    *({"header": True}, {"header": False}, {"separator": ","}, {"separator": " "}),
    *({"nominal": "c0"}, {"numeric": "label"}, {"drop": "c1"}, {"missing": ["red", -1]}),
]


def damaged(seed):
    random = Random(seed)
    frame = dialects.random_table(seed, random.choice([2, 5, 40]))
    sparse = np.random.default_rng(seed).integers(0, 3, (9, 4))
    writers = [dialects.delimited] * 3 + [dialects.arff] * 2 + [dialects.parquet]
    writers += [dialects.feather, dialects.json_lines, dialects.xlsx]
    writers.append(lambda *_: dialects.libsvm(sparse, sparse[:, 0], seed))
    content = bytearray(random.choice(writers)(frame, seed))
    if random.random() < 0.05:
        content = bytearray(gzip.compress(content, mtime=0))
    if random.random() < 0.5:  # at the edge of a cell or line, which a table may well survive
        edges = [at for at, byte in enumerate(content) if byte in b",;\t|\n"] or [0]
        at = random.choice(edges) + random.randrange(2)
        content[at:at] = random.choice([b" ", b"\n", b"\t", b'"', b"'", b",", b";", b'""', b"%"])
        return bytes(content), {}
    for _ in range(random.choice([1, 1, 2, 5, 20])):
        at = random.randrange(len(content) + 1)
        content[at : at + random.choice([0, 1, 1, 9, 200])] = random.choice([b"", *PIECES])
    return bytes(content), random.choice(OPTIONS)


def outcome(content, options, by_arrow):
    body.SMALL_CHARACTERS, body.CHUNK_CHARACTERS = (0, 150) if by_arrow else (10**9, 10**6)
    body.CHARACTERS_FOR_A_COLUMN = 0
    with TemporaryDirectory() as folder:
        try:
            return Reader(Path(folder))(content, **options)
        except UserError:
            return None


def main(cases=20_000, first=0):
    refused = 0
    for seed in range(first, first + cases):
        faulthandler.dump_traceback_later(SECONDS, exit=True)
        try:
            by_line, by_arrow = (outcome(*damaged(seed), way) for way in (False, True))
            assert by_line == by_arrow
        except Exception as error:
            error.add_note(f"the seed is {seed}")
            raise
        refused += by_line is None
    print(f"{cases:,} files: {refused:,} refused with a message, and the others read alike")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
