"""Comparing from Python."""

from collections.abc import Mapping
from dataclasses import replace
from datetime import timedelta
from os import PathLike, fspath
from typing import Any

import numpy as np

from driftlab._utils.errors import UserError, unknown, warn
from driftlab.comparison.comparison import Comparison
from driftlab.comparison.methods import Method, methods_of, with_reference
from driftlab.comparison.sources import Source, with_titles
from driftlab.comparison.study import Study
from driftlab.compat.scikit import ScikitClassifier
from driftlab.evaluation.protocol import Protocol, schedule_terms
from driftlab.streams.readers.options import ReadOptions
from driftlab.streams.spelling import as_text


def compare(
    streams: Any,
    learners: Any,
    *,
    seeds: int = 1,
    metric: str = "accuracy",
    target: Any = None,
    warmup: int = 0,
    delay: int | str | timedelta | None = None,
    label_rate: float = 1.0,
    positive: Any = None,
    tolerance: int | None = None,
    **options: Any,
) -> Comparison:
    """Run each learner, and the previous label, on each stream, in this process.

    `streams` and `learners` are lists of what `evaluate` takes, or dicts of that by title. Text
    is read as on the command line, so "knn,k=[1,3]" is a sweep. An object is copied for each run.
    `target` may be a dict by title. `options` are `evaluate`'s `time`, `label_time` and reading
    options. They apply to every stream, as do `delay`, `positive` and `tolerance`.

    >>> result = compare(["sea,rows=500", "led,rows=500"], ["knn,k=[1,3]"], seeds=2)
    >>> list(result.table.columns), len(result.scores)
    (['knn,k=1', 'knn,k=3', 'no-change'], 12)
    """
    methods = with_reference(
        m for label, each in _labelled(learners) for m in _methods(each, label)
    )
    terms = schedule_terms(delay, options.get("label_time"))
    terms |= {"positive": None if positive is None else as_text(positive), "tolerance": tolerance}
    sources, protocol = _sources(streams, target), Protocol(warmup, label_rate=label_rate, **terms)
    study = Study(sources, methods, protocol, ReadOptions.of(**options), seeds, metric)
    comparison = Comparison(study, study.results())
    for line in comparison.failure_lines():
        warn(line)
    return comparison


def _labelled(given: Any) -> list[tuple[str, Any]]:
    if isinstance(given, Mapping):
        return [(str(label), each) for label, each in given.items()]
    return [("", each) for each in (given if isinstance(given, list | tuple) else [given])]


def _sources(streams: Any, target: Any) -> list[Source]:
    is_pair = isinstance(streams, tuple) and len(streams) == 2
    if is_pair and not isinstance(streams[1], tuple) and np.ndim(streams[1]) == 1:
        streams = [streams]  # (X, y)
    by_title, common = (target, None) if isinstance(target, Mapping) else ({}, target)
    own = {str(title): each for title, each in by_title.items()}
    sources = with_titles(
        Source.parse(fspath(each), common, label)
        if isinstance(each, str | PathLike)
        else Source(each, common, label or f"stream {number}")
        for number, (label, each) in enumerate(_labelled(streams), 1)
    )
    for title in own.keys() - (titles := [source.title for source in sources]):
        raise unknown("stream under target", title, titles)
    return [replace(source, target=own.get(source.title, source.target)) for source in sources]


def _methods(learner: Any, label: str) -> list[Method]:
    if isinstance(learner, ScikitClassifier):
        if learner.__sklearn_is_fitted__() or learner.nominal:
            raise UserError("a ScikitClassifier is compared untrained, and without `nominal`")
        learner = learner._current_model().spec
    return methods_of(learner, label)
