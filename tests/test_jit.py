"""The edges of compiled code: numba's private parts, helpers, and Ctrl-C."""

import itertools

import numpy as np
import pytest

from driftlab.detectors import adwin
from driftlab.errors import UserError
from driftlab.jit.guards import private
from driftlab.learners import base
from driftlab.learners.no_change import NoChange
from support import numeric_stream


def test_without_compilation_there_is_one_clear_line(driftlab, tmp_path):
    (tmp_path / "s.csv").write_text("x,y\n1,a\n2,b\n")
    done = driftlab("evaluate", "s.csv", "--learner", "knn", NUMBA_DISABLE_JIT="1")
    assert done.returncode == 1
    assert done.stderr.splitlines()[-1].endswith("unset NUMBA_DISABLE_JIT")


def test_a_helper_called_from_python_is_an_error_and_no_crash():
    with pytest.raises(TypeError, match="only compiled code can call"):
        adwin.estimate(np.zeros(1, adwin.ADWIN)[0])


def test_a_private_part_that_numba_lacks_is_named():
    with pytest.raises(UserError, match="install the numba that driftlab requires"):
        private("numba.core.registry:Gone")


@pytest.mark.parametrize("row_seconds", [1e-7, 1e-4, 1e-3])
def test_python_gets_control_often_enough_to_hear_ctrl_c(monkeypatch, row_seconds):
    """The clock is made up: each row takes `row_seconds`, and twice that after half the stream."""
    pauses, rows = [], itertools.count()

    class Slow(NoChange):
        def _run(self, block):
            pauses.append(sum(row_seconds * (1 + (next(rows) > 50_000)) for _ in block.labels))

    monkeypatch.setattr(base, "perf_counter", lambda: sum(pauses))
    stream = numeric_stream(np.zeros((100_000, 1)), np.zeros(100_000, int))
    Slow(stream.schema).run(stream.features, stream.labels)
    assert next(rows) == 100_000
    assert max(pauses) < 0.6
    assert len(pauses) < 10 + sum(pauses) / 0.025
