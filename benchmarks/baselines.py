"""The baselines' learning loops against MOA's, in one run on one thread.

Usage: PYTHONPATH=tests .venv/bin/python benchmarks/baselines.py [STREAM...]
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from driftlab.errors import UserError
from driftlab.evaluation.prequential import run_prequential
from driftlab.learners.registry import learner_class
from driftlab.streams.loading import opened_stream
from moa import peer

WARMING_ROWS = 50_000  # for the JVM's compiler, before its clock starts


def compare(stream_name: str) -> None:
    with opened_stream(stream_name) as stream, TemporaryDirectory() as scratch:
        arff = None if peer.why_unavailable() else peer.write_arff(stream, Path(scratch, "s.arff"))
        for name in ("hat", "ozabag-adwin", "awe", "iblstreams"):
            ours = run_prequential(learner_class(name)(stream.schema), stream)
            line = f"{stream_name:12} {name:13} {ours.seconds:6.2f} s"
            if arff and name in peer.CLASSES:
                predictions, seconds = peer.learn(arff, name, warming_rows=WARMING_ROWS)
                line += f"  MOA {seconds:6.2f} s  {seconds / ours.seconds:4.1f} x"
                line += f"  rows that differ: {(predictions != ours.predictions).sum()}"
            print(line, flush=True)


if __name__ == "__main__":
    if reason := peer.why_unavailable():
        print(f"MOA is skipped: {reason}")
    try:
        for argument in sys.argv[1:] or ["electricity", "spam", "covtype"]:
            compare(argument)
    except UserError as error:
        sys.exit(str(error))
