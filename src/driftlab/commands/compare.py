"""driftlab compare"""

import logging
from contextlib import ExitStack
from pathlib import Path

from driftlab.adapters.by_name import full_parameters, make_learner
from driftlab.commands.options import check_writable, progress_bar
from driftlab.errors import UserError
from driftlab.evaluation.comparison import REFERENCE, Entry
from driftlab.evaluation.failures import report_failures
from driftlab.evaluation.trial import Conditions, Trial
from driftlab.learners.registry import LEARNERS
from driftlab.reporting.comparison import FILES, write_comparison
from driftlab.settings import parse_named
from driftlab.streams.loading import is_catalogued, opened_stream
from driftlab.streams.readers.options import Reading
from driftlab.streams.sources.catalogue import catalogue

log = logging.getLogger(__name__)


def compare(
    words: list[str],
    methods: list[str],
    out: Path,
    target: str | None,
    conditions: Conditions,
    reading: Reading,
) -> str:
    """Run each method on each stream, write the results to `out`, and return a summary."""
    # `--learner hat knn` hands all but the first over as streams.
    strays = [word for word in words if word.split(",")[0] in LEARNERS and not Path(word).exists()]
    names = list(dict.fromkeys(word for word in words if word not in strays))
    if not names:
        raise UserError("name at least one stream")
    recipes = {method: _recipe(method) for method in (*methods, *strays, REFERENCE)}
    for name in FILES:
        check_writable(out / name, names)

    entries: list[Entry] = []
    with ExitStack() as stack:  # all are read first, so that a bad file costs no run
        streams = [
            stack.enter_context(opened_stream(name, target, conditions.warmup, None, reading))
            for name in names
        ]
        for title, stream in zip(_titles(names), streams, strict=True):
            for method, (learner, parameters) in recipes.items():
                log.info(
                    "[%d/%d] %s on %s", len(entries) + 1, len(names) * len(recipes), method, title
                )
                made = make_learner(learner, stream, parameters)
                with progress_bar(made, stream) as progress:
                    trial = Trial.run(made, stream, conditions, progress=progress)
                report_failures(method, made, trial)
                entries.append(Entry.of(title, method, trial))
    return write_comparison(entries, out, conditions)


def _recipe(method: str) -> tuple[str, dict[str, str]]:
    """NAME, or NAME,KEY=VALUE,..."""
    learner, parameters = parse_named(method)
    full_parameters(learner, parameters)
    return learner, parameters


def _titles(names: list[str]) -> list[str]:
    short = [catalogue()[name].title if is_catalogued(name) else Path(name).name for name in names]
    return short if len(set(short)) == len(short) else names
