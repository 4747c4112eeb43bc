"""driftlab compare"""

import logging
import re
from contextlib import ExitStack
from pathlib import Path

from driftlab.adapters.choice import full_parameters, make_learner
from driftlab.commands.running import check_writable, parse_assignments, run_with_progress
from driftlab.errors import UserError
from driftlab.evaluation.comparison import REFERENCE, Entry
from driftlab.learners.registry import LEARNERS
from driftlab.reporting.comparison import FILES, write_comparison
from driftlab.streams.catalogue import catalogue
from driftlab.streams.loading import opened_stream

log = logging.getLogger(__name__)


def compare(
    words: list[str], methods: list[str], out: Path, target: str | None, warmup: int, delay: int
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
        streams = [stack.enter_context(opened_stream(name, target, warmup)) for name in names]
        for title, stream in zip(_titles(names), streams, strict=True):
            for method, (learner, parameters) in recipes.items():
                log.info(
                    "[%d/%d] %s on %s", len(entries) + 1, len(names) * len(recipes), method, title
                )
                made = make_learner(learner, stream.schema, parameters)
                outcome = run_with_progress(made, stream, delay, record_events=True)
                entries.append(Entry.of(title, method, stream, outcome, warmup, delay))
    return write_comparison(entries, out, warmup, delay)


def _recipe(method: str) -> tuple[str, dict[str, str]]:
    """NAME, or NAME,KEY=VALUE,..."""
    learner, *assignments = re.split(r",(?![^(\[]*[)\]])", method)
    parameters = parse_assignments(assignments)
    full_parameters(learner, parameters)
    return learner, parameters


def _titles(names: list[str]) -> list[str]:
    short = [catalogue()[name].title if name in catalogue() else Path(name).name for name in names]
    return short if len(set(short)) == len(short) else names
