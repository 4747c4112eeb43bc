"""With --resume, a pipe is answered line by line. The same file by its name is the oracle."""

import gzip
import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import driftlab
from driftlab._utils.errors import DriftlabWarning, UserError
from driftlab.cli import piped
from driftlab.cli.main import app
from driftlab.model.saving import load_model
from support import orders

pytestmark = pytest.mark.filterwarnings("ignore::driftlab._utils.errors.DriftlabWarning")

FRAME = orders(360).round({"size": 3})
HISTORY, TODAY = FRAME[:300], FRAME[300:]
PLAIN = TODAY[["size", "shop", "late"]]
ROLES = {"time": "at", "label_time": "known", "id": "order"}


def mixed():
    """Rows with labels, rows without, and later the labels of those. Some have gaps."""
    random, rows = (
        np.random.default_rng(0),
        TODAY.assign(size=TODAY["size"].mask(TODAY.index % 9 == 0)),
    )
    is_late = random.random(len(rows)) < 0.6
    labels = rows[is_late][["order", "known", "late"]]
    table = pd.concat([rows.assign(late=rows["late"].mask(is_late)), labels])
    places = np.append(rows.index, labels.index + random.integers(1, 9, len(labels)))
    return table.iloc[places.argsort(kind="stable")]


def csv(frame, **options):
    return frame.to_csv(index=False, **options).encode()


def json_lines(frame):
    rows = (row.dropna().to_dict() for _, row in frame.iterrows())
    return "".join(json.dumps(row, default=str) + "\n" for row in rows).encode()


def train(learner="naive-bayes", plain=False):
    history = HISTORY[PLAIN.columns] if plain else HISTORY
    driftlab.evaluate(history, learner, **{} if plain else ROLES).model.save("model")


@pytest.fixture(autouse=True)
def run(tmp_path, monkeypatch, capsys, caplog):
    """Gives the answers and the summary. Without a `step` in bytes, the content is in a file."""
    monkeypatch.chdir(tmp_path)
    caplog.set_level("INFO", "driftlab")
    monkeypatch.setattr(piped.gc, "freeze", lambda: None)

    def call(content, step=None, options="--predictions -"):
        Path("file").write_bytes(content)
        source, sink = os.pipe()
        os.write(sink, content)
        os.close(sink)
        with os.fdopen(source) as pipe:
            monkeypatch.setattr(sys, "stdin", pipe)
            monkeypatch.setattr(piped, "_MAX_BYTES", step)
            words = f"evaluate {'-' if step else 'file'} --resume model --json {options}"
            app(words.split(), standalone_mode=False)
        printed = capsys.readouterr()
        summary = json.loads((printed.err or printed.out).splitlines()[-1])
        del summary["seconds"], summary["stream"]
        return printed.out.splitlines(), {"refused": 0} | summary

    return call


SPELLINGS = {
    "csv": csv,
    "json": json_lines,
    "windows": lambda f: b"\xef\xbb\xbf" + csv(f, sep=";", decimal=",", lineterminator="\r\n")[:-2],
    "notes": lambda f: csv(f.assign(note=np.resize(['a "b",\nc\n\nd', "", "é"], len(f)))),
    "latin": lambda f: csv(f.assign(note="crème brûlée")).decode().encode("cp1252"),
}


@pytest.mark.parametrize("step", [11, 700])
@pytest.mark.parametrize("spelling", SPELLINGS)
def test_a_pipe_gets_the_answers_and_leaves_the_model_of_the_same_file(run, spelling, step):
    train("mixture" if spelling == "csv" else "naive-bayes")
    content = SPELLINGS[spelling](mixed())
    answers, summary = run(content, step, "--probabilities - --predictions p --save piped")
    assert (answers, summary) == run(
        content, None, "--probabilities - --predictions q --save named"
    )
    assert (len(answers), summary["scored"]) == (1 + len(mixed()), len(TODAY))
    assert Path("p").read_text() == Path("q").read_text()
    models = [load_model(Path(name)) for name in ("piped", "named")]
    np.testing.assert_equal(
        *((m.learner.state(), m.pending.state(), m.history.state()) for m in models)
    )


@pytest.mark.parametrize("separator", [",", "\t", " "])
@pytest.mark.parametrize("columns", [3, 2])
def test_lines_need_no_header_and_may_have_units(run, separator, columns, caplog):
    train(plain=True)
    frame = PLAIN.assign(size=PLAIN["size"].astype(str) + "kg").iloc[:12, :columns]
    content = csv(frame, sep=separator, header=False)
    answers = run(content, 3)
    assert "read whole" not in caplog.text
    assert answers == run(content)


@pytest.mark.parametrize("step", [5, 60_000])
@pytest.mark.parametrize("write", [csv, json_lines])
def test_bad_lines_are_refused_and_leave_no_trace(run, write, step, caplog):
    train()
    row = TODAY[20:21].astype(object).assign(order="B", shop="new", late="lost")
    faults = [
        {"size": "12x"},
        {"at": "soon"},
        {"at": HISTORY["at"][0]},
        {"known": HISTORY["at"][0]},
    ]
    bad = [write(row.assign(**fault)).splitlines()[-1] for fault in faults]
    bad += [rb'{"order": "\ud800"}', b'B,"2024,1,north,,no', b"\x81\x00"]
    lines = write(TODAY).splitlines()
    places = [3, 5, 6, 12, 20, 25, len(lines) + 6]
    for at, line in zip(places, bad, strict=True):
        lines.insert(at, line)
    answers, summary = run(
        b"\n".join(lines), step, "--predictions - --probabilities p --save piped"
    )
    wanted, scores = run(write(TODAY), None, "--predictions - --probabilities p --save named")
    for at in places:
        wanted.insert(at - (write is csv), "")
    assert answers == wanted
    assert summary == scores | {"rows": len(wanted), "refused": len(bad)}
    told = [text for text in caplog.messages if text.startswith("refused")]
    assert [int(text.split()[2].strip(",:")) - 1 for text in told] == places
    models = [load_model(Path(name)) for name in ("piped", "named")]
    np.testing.assert_equal(*((m.learner.state(), m.pending.state()) for m in models))


@pytest.mark.parametrize(
    ("content", "options", "cause"),
    [
        (csv(TODAY.drop(columns="size")), "", "needs the column 'size'"),
        (csv(TODAY.drop(columns="at")), "", "needs the column 'at'"),
        (csv(TODAY.assign(size="big")), "", "no row that could be used"),
        (b"", "", "no rows"),
        (b'{"other": 1}\n', "", "no row that could be used"),
        (csv(TODAY), "--positive maybe", "unknown positive class"),
    ],
    ids=range(6),
)
def test_a_fault_of_the_whole_input_saves_nothing(run, content, options, cause):
    train()
    with pytest.raises(UserError, match=cause):
        run(content, 100, f"--save new --predictions p {options}")
    assert {path.name for path in Path().iterdir()} == {"model", "file"}


@pytest.mark.parametrize(
    "content",
    [
        gzip.compress(csv(PLAIN)),
        PLAIN.to_parquet(index=False),
        csv(PLAIN).decode().encode("utf-16"),
        csv(PLAIN, lineterminator="\r"),
        b"Orders of today\n\n" + csv(PLAIN),
        b"Orders,,\n" + csv(PLAIN),
        b"size,shop,late\n" + PLAIN.to_csv(header=False).encode(),
        b"size,shop,late\nkg,,\n" + csv(PLAIN, header=False),
        b"@relation r\n@attribute size numeric\n@attribute shop {north,south,west}\n"
        b"@attribute late {no,yes}\n@data\n" + csv(PLAIN, header=False),
    ],
    ids=["gzip", "parquet", "utf-16", "cr", "title", "padded", "r", "units", "arff"],
)
def test_other_inputs_are_read_whole(run, content):
    train(plain=True)
    assert run(content, 1000) == run(csv(PLAIN))


def test_notices_are_given_once_and_ids_are_added_up(run):
    train()
    strangers = TODAY[["order", "late"]].assign(order="B" + TODAY["order"])[:7]
    with pytest.warns(DriftlabWarning) as caught:
        _, summary = run(json_lines(pd.concat([mixed(), strangers])), 20)
    told = [str(each.message) for each in caught]
    assert sum("missing cells" in text for text in told) == 1
    assert sum("(7): 'BA300', 'BA301', 'BA302', 'BA303', 'BA304', ..." in t for t in told) == 1
    assert (len(told), summary["unknown_ids"]) == (len(set(told)), 7)


def test_a_new_class_gets_a_further_column(run):
    train(plain=True)
    content = csv(PLAIN.assign(late=PLAIN["late"].mask(PLAIN.index == 330, "lost")))
    answers, _ = run(content, 5, "--probabilities - ")
    assert [line.count(",") for line in answers] == [1] * 31 + [2] * 30
    run(content, 5, "--probabilities p")
    assert (
        Path("p").read_text().splitlines()[1:] == [f"{a},0.0" for a in answers[1:31]] + answers[31:]
    )


@pytest.mark.parametrize("step", [None, 100])
def test_a_table_that_was_learned_is_known_in_a_pipe(run, step):
    train(plain=True)
    run(csv(PLAIN[:40]), step, "--save model")
    with pytest.raises(UserError, match="already learned these 40 rows"):
        run(csv(PLAIN[:40]), 100, "--save model")
    with pytest.warns(DriftlabWarning, match="first 40 rows are learned again"):
        run(csv(PLAIN), 100)


@pytest.mark.slow
@pytest.mark.parametrize("end", [signal.SIGINT, signal.SIGTERM, None])
def test_each_line_is_answered_at_once_and_any_end_saves_the_model(run, end):
    train("majority")
    wanted, _ = run(csv(TODAY))
    header, *lines = csv(TODAY).splitlines(keepends=True)
    words = "-m driftlab evaluate - --resume model --save model --predictions - --json"
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([sys.executable, *words.split()], bufsize=0, **pipes) as process:
        process.stdin.write(header)
        for line, answer in zip(lines[:5], wanted, strict=False):
            process.stdin.write(line)
            assert process.stdout.readline().decode() == answer + "\n"
        if end:
            process.stdin.write(lines[5][:-2])
            process.send_signal(end)
        else:
            process.stdout.close()
            process.stdin.write(lines[5])
        summary = json.loads(process.stderr.read().splitlines()[-1])
        assert process.wait() == 0
    assert summary["rows"] == load_model(Path("model")).pending.seen - 300 == (5 if end else 6)
