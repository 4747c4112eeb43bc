"""Comparing from Python."""

from collections.abc import Mapping
from dataclasses import asdict, astuple, replace
from os import PathLike, fspath
from pathlib import Path
from typing import Any

import matplotlib as mpl
import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from driftlab._utils.errors import UserError, unknown, warn
from driftlab.comparison.findings import Findings
from driftlab.comparison.methods import Method, parse_methods, with_reference
from driftlab.comparison.report import figures as comparison_figures
from driftlab.comparison.report import tables as comparison_tables
from driftlab.comparison.report.files import write_comparison
from driftlab.comparison.sources import Source, titled
from driftlab.comparison.study import Study
from driftlab.compat.scikit import ScikitClassifier
from driftlab.evaluation.protocol import Protocol
from driftlab.model.external import foreign_class
from driftlab.model.spec import full_parameters
from driftlab.plotting import style
from driftlab.streams.readers.options import DEFAULT_OPTIONS, ReadOptions


class Comparison:
    """What `driftlab.compare` returns. Each table is a DataFrame."""

    def __init__(self, _findings: Findings) -> None:
        self._findings = _findings

    @property
    def scores(self) -> pd.DataFrame:
        """A row for each stream, learner and seed, with all the metrics."""
        return self._findings.scores.copy()

    @property
    def table(self) -> pd.DataFrame:
        """The chosen metric's mean over the seeds, in streams by learners."""
        return self._findings.table.copy()

    @property
    def ranks(self) -> pd.DataFrame:
        """Mean ranks, with Friedman's test. It is empty for a single stream."""
        return self._findings.ranks.copy()

    @property
    def pairs(self) -> pd.DataFrame:
        """Wilcoxon's test of every two learners, with Holm's correction."""
        return self._findings.pairs.copy()

    @property
    def curves(self) -> pd.DataFrame:
        """The `accuracy` in each block, which ends at its `row`."""
        rows = [
            (entry.stream, entry.method, entry.seed, *block)
            for entries in self._findings.seeds.values()
            for entry in entries
            for block in zip(entry.block_ends, entry.block_accuracies, strict=True)
        ]
        return pd.DataFrame(rows, columns=["stream", "learner", "seed", "row", "accuracy"])

    @property
    def failures(self) -> pd.DataFrame:
        """The runs in which a learner raised an error."""
        columns = ["stream", "learner", "seed", "cause", "traceback"]
        return pd.DataFrame(map(astuple, self._findings.failures), columns=columns)

    def plot(self, kind: str = "curves") -> Figure:
        """Draw the "curves", the "ranks" or the "sweeps"."""
        if kind not in comparison_figures.KINDS:
            raise unknown("plot", kind, comparison_figures.KINDS)
        with style.pyplot_figures() as new_figure:
            return comparison_figures.KINDS[kind](self._findings, new_figure)

    def save(self, folder: str | PathLike[str]) -> None:
        """Write the tables, figures and page that the command line writes."""
        with mpl.rc_context():
            write_comparison(self._findings, Path(folder))

    def __repr__(self) -> str:
        return comparison_tables.as_text(self._findings)

    def _repr_markdown_(self) -> str:
        return comparison_tables.for_a_paper(self._findings).markdown()


def compare(
    streams: Any,
    learners: Any,
    *,
    seeds: int = 1,
    metric: str = "accuracy",
    target: Any = None,
    warmup: int = 0,
    delay: int = 0,
    label_rate: float = 1.0,
    **reading: Any,
) -> Comparison:
    """Run each learner, and the previous label, on each stream, in this process.

    `streams` and `learners` are lists of what `evaluate` takes, or dicts of that by title. Text
    is read as on the command line, so "knn,k=[1,3]" is a sweep. An object is copied for each run.
    `target` may be a dict by title. `reading` is `evaluate`'s reading options.

    >>> result = compare(["sea,rows=500", "led,rows=500"], ["knn,k=[1,3]"], seeds=2)
    >>> list(result.table.columns), len(result.scores)
    (['knn,k=1', 'knn,k=3', 'no-change'], 12)
    """
    for name in reading.keys() - asdict(DEFAULT_OPTIONS).keys():
        raise TypeError(f"compare() got an unexpected keyword argument {name!r}")
    study = Study(
        _sources(streams, target),
        with_reference(m for label, each in _labelled(learners) for m in _methods(each, label)),
        Protocol(warmup, delay, label_rate),
        ReadOptions.of(**reading),
        seeds,
        metric,
    )
    findings = Findings(study, study.results())
    for line in findings.failure_lines():
        warn(line)
    return Comparison(findings)


def _labelled(given: Any) -> list[tuple[str, Any]]:
    if isinstance(given, Mapping):
        return [(str(label), each) for label, each in given.items()]
    return [("", each) for each in (given if isinstance(given, list | tuple) else [given])]


def _sources(streams: Any, target: Any) -> list[Source]:
    is_pair = isinstance(streams, tuple) and len(streams) == 2
    if is_pair and not isinstance(streams[1], tuple) and np.ndim(streams[1]) == 1:
        streams = [streams]  # (X, y)
    own = (
        {str(title): each for title, each in target.items()} if isinstance(target, Mapping) else {}
    )
    common = None if isinstance(target, Mapping) else target
    sources = titled(
        Source.parse(fspath(each), common, label)
        if isinstance(each, str | PathLike)
        else Source(each, common, label or f"stream {number}")
        for number, (label, each) in enumerate(_labelled(streams), 1)
    )
    for title in own.keys() - (titles := [source.title for source in sources]):
        raise unknown("stream under target", title, titles)
    return [replace(source, target=own.get(source.title, source.target)) for source in sources]


def _methods(learner: Any, label: str) -> list[Method]:
    if isinstance(learner, str):
        return parse_methods(learner, label)
    if isinstance(learner, type):
        raise UserError(f"give an object, such as {learner.__name__}(), or an import path")
    if isinstance(learner, ScikitClassifier):
        if learner.__sklearn_is_fitted__() or learner.nominal:
            raise UserError("a ScikitClassifier is compared untrained, and without `nominal`")
        parameters = dict(learner.parameters or {})
        full_parameters(learner.learner, parameters)
        return [Method(label or learner.learner, learner.learner, parameters)]
    foreign_class(learner)
    name = type(learner).__name__
    return [Method(label or name, name, model=learner)]
