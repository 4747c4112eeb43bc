"""What a slip, a second process or a signal must not destroy or leave behind."""

import json
import os
import signal
import subprocess
import sys
import time

import pytest
from typer.testing import CliRunner

import driftlab as api
from driftlab._utils.lock import lock_file
from driftlab.cli.main import app
from support import orders, readings

FRAME = readings().dropna()
COMMAND = [sys.executable, "-m", "driftlab"]
HANGING = """
import itertools, pathlib

class Hanging:
    def predict_one(self, x): return None
    def learn_one(self, x, y):
        pathlib.Path("started").touch()
        sum(itertools.repeat(0))  # compiled code that holds the GIL and handles no signal
"""


@pytest.fixture(autouse=True)
def days(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for day, name in enumerate("abc"):
        FRAME[400 * day : 400 * day + 400].to_csv(f"{name}.csv", index=False)


def run(words):
    done = CliRunner().invoke(app, words.split(), catch_exceptions=False)
    assert done.exit_code == 0, done.output
    return done.stdout


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize("option", [{"delay": 50}, {"label_rate": 0.1}], ids=str)
def test_resume_alone_keeps_the_protocol(option):
    ((name, value),) = option.items()
    run(f"evaluate a.csv --learner knn --{name.replace('_', '-')} {value} --save m")
    whole = api.evaluate(FRAME[:800], "knn", warmup=400, **option).scores
    assert json.loads(run("evaluate b.csv --resume m --json"))["accuracy"] == whole["accuracy"]


@pytest.mark.parametrize(
    "slip",
    [
        "evaluate a.csv --resume m --save m",
        "evaluate b.csv --learner knn --save m",
        "evaluate b.csv --resume m --save c.csv",
        "evaluate b.csv --learner knn --predictions m",
        "evaluate b.csv --learner knn --probabilities m",
    ],
)
def test_a_slip_takes_force_and_a_replaced_file_keeps_its_mode(slip, tmp_path):
    run("evaluate a.csv --learner knn --save m")
    before, target = contents(tmp_path), tmp_path / slip.split()[-1]
    with pytest.raises(ValueError, match="--force"):
        run(slip)
    assert contents(tmp_path) == before
    target.chmod(0o640)
    run(f"{slip} --force")
    assert target.read_bytes() != before[target]
    assert target.stat().st_mode & 0o777 == 0o640


@pytest.mark.parametrize("files", [("b.csv", "both.csv"), ("both.csv", "b.csv")])
def test_daily_files_and_a_cumulative_one_are_the_same_rows(files):
    FRAME[:800].to_csv("both.csv", index=False)
    run("evaluate a.csv --learner knn --save m")
    run(f"evaluate {files[0]} --resume m --save m")
    with pytest.raises(ValueError, match="already learned"):
        run(f"evaluate {files[1]} --resume m")


def test_rows_that_teach_nothing_may_come_again():
    FRAME[:400].drop(columns="state").to_csv("bare.csv", index=False)
    run("evaluate a.csv --learner knn --save m")
    assert "none scored" in run("evaluate bare.csv --resume m")
    assert "400 of 400 rows" in run("evaluate a.csv --resume m --label-rate 0")


@pytest.mark.parametrize("options", ["", "--delay 7 --label-rate 0.6"])
def test_a_log_that_has_grown_goes_on_after_its_old_rows(options, tmp_path):
    FRAME[:900].to_csv("log.csv", index=False)
    run(f"evaluate a.csv --learner hat --save m {options}")
    grown = json.loads(run("evaluate log.csv --resume m --json --predictions p"))
    unbroken = f"evaluate log.csv --learner hat --warmup 400 --json --predictions q {options}"
    whole = json.loads(run(unbroken))
    found, expected = ((tmp_path / name).read_text().splitlines() for name in "pq")
    assert found == [""] * 400 + expected[400:]
    assert (grown["scored"], grown["accuracy"]) == (500, whole["accuracy"])


def test_earlier_predictions_and_probabilities_are_replaced():
    for stream in ("a.csv", "a.csv", "led,rows=200", "b.csv"):
        run(f"evaluate {stream} --learner knn --predictions p --probabilities q")


@pytest.mark.slow
@pytest.mark.parametrize(
    "words",
    [
        "evaluate - --predictions a.csv --force",
        "evaluate - --save link --force",
        "evaluate link --probabilities a.csv --force",
        "evaluate hard --predictions a.csv --force",
        "evaluate parts --predictions parts/1.parquet --force",
        "evaluate parts --predictions outside.parquet --force",
        "evaluate parts --save parts/m --force",
        "compare parts --out parts/study",
    ],
)
def test_an_output_that_is_the_input_is_refused(words, tmp_path):
    (tmp_path / "link").symlink_to("a.csv")
    (tmp_path / "hard").hardlink_to("a.csv")
    (tmp_path / "parts").mkdir()
    FRAME.to_parquet("parts/1.parquet")
    FRAME.to_parquet("outside.parquet")
    (tmp_path / "parts/2.parquet").symlink_to("../outside.parquet")
    before = contents(tmp_path)
    with (tmp_path / "a.csv").open() as given:
        command = [*COMMAND, *words.split(), "--learner", "knn"]
        done = subprocess.run(command, stdin=given, capture_output=True, text=True)
    assert (done.returncode, done.stderr.endswith("the stream\n")) == (1, True), done.stderr
    assert contents(tmp_path) == before


@pytest.mark.slow
def test_two_runs_on_one_model_take_turns(tmp_path):
    run("evaluate a.csv --learner majority --save m")
    with lock_file(tmp_path / "m"):
        commands = ([*COMMAND, "evaluate", f"{n}.csv", "--resume=m", "--save=m"] for n in "bc")
        both = [subprocess.Popen(each, stderr=subprocess.PIPE, text=True) for each in commands]
        assert all("waiting for another run" in each.stderr.readline() for each in both)
    for each in both:
        each.communicate()
        assert each.returncode == 0
    shares = api.ScikitClassifier.load("m").predict_proba(FRAME[:1].drop(columns="state"))[0]
    expected = FRAME[:1200]["state"].value_counts(normalize=True).sort_index()
    assert list(shares) == pytest.approx(list(expected))
    assert sorted(os.listdir()) == ["a.csv", "b.csv", "c.csv", "m"]  # noqa: PTH208


@pytest.mark.slow
@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT])
@pytest.mark.parametrize("words", ["- --resume m --save m", "a.csv --learner mine:Hanging"])
def test_a_signal_leaves_nothing(words, number, tmp_path):
    (tmp_path / "mine.py").write_text(HANGING)
    run("evaluate a.csv --learner knn --save m")
    (temporary := tmp_path / "tmp").mkdir()
    with subprocess.Popen(
        [*COMMAND, "evaluate", *words.split()],
        stdin=subprocess.PIPE,
        env=os.environ | {"TMPDIR": str(temporary)},
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        try:
            if words.startswith("-"):
                process.stdin.write(b"1,a\n" * 100_000)  # more than a pipe holds, so it is reading
                process.stdin.flush()
            while "mine" in words and not (tmp_path / "started").exists():
                assert process.poll() is None
                time.sleep(0.05)
            process.send_signal(number)
            assert process.wait(60) in (-number, 128 + number)
        finally:
            process.kill()
    assert not [*temporary.iterdir(), *tmp_path.glob(".*")]


@pytest.mark.slow
def test_saving_and_comparing_need_no_fcntl():
    program = """
import sys
sys.modules["fcntl"] = None
import driftlab
from driftlab.cli.main import main
driftlab.compare("a.csv", "no-change")
main()
"""
    words = ["evaluate", "a.csv", "--learner", "no-change", "--save", "m"]
    subprocess.run([sys.executable, "-c", program, *words], check=True)
    assert api.ScikitClassifier.load("m").learner == "no-change"


def test_force_sets_back_a_clock_that_a_typo_has_moved_on(tmp_path):
    frame = orders(300).drop(columns=["order", "known"])
    frame.loc[99, "at"] = frame["at"][99].replace(year=2042)
    frame[:100].to_csv("a.csv", index=False)
    frame[100:].to_csv("b.csv", index=False)
    run("evaluate a.csv --learner retrain,base=dt,every=1h --time at --save m")
    before = contents(tmp_path)
    with pytest.raises(ValueError, match=r"line 2 .* the model's last row has 2042"):
        run("evaluate b.csv --resume m --save m")
    assert contents(tmp_path) == before
    with pytest.warns(UserWarning, match="may know their future"):
        run("evaluate b.csv --resume m --save m --force")
    assert api.ScikitClassifier.load("m")._model.learner.state()["last_fit"] > 280


def test_a_day_without_rows_changes_nothing(tmp_path):
    orders(100).to_csv("a.csv", index=False)
    run("evaluate a.csv --learner hat --time at --label-time known --id order --save m")
    for header in ("order,late", "order,at,size,shop"):
        (tmp_path / "b.csv").write_text(f"{header}\n")
        out = run("evaluate b.csv --resume m --save m --predictions p --probabilities q --json")
        assert (json.loads(out)["rows"], (tmp_path / "p").read_text()) == (0, "")
    model = api.ScikitClassifier.load("m")
    assert api.evaluate(orders(100)[:0], model).predictions == []
    assert model._model.pending.seen == 100
