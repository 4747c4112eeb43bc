"""The design of each target. The workflow and the notebooks both get it here, so they agree."""

from dataclasses import replace
from typing import Any

from driftlab.replication.experiments import automata, detectors, report, revisited, syncstream
from driftlab.replication.experiments.config import as_published
from driftlab.replication.experiments.layout import OWNED_BY
from driftlab.replication.experiments.targets import Config, Design, RunSpec, Settings

_DESIGNS = syncstream.DESIGNS | automata.DESIGNS | {report.REPORT: report.design}
_DESIGNS |= {revisited.REVISITED: revisited.design, detectors.DETECTORS: detectors.design}


def paper_targets(config: Config) -> dict[str, Settings]:
    """Each target's settings. The report is left out."""
    parts = (syncstream, automata, revisited, detectors)
    return {name: own for part in parts for name, own in part.targets(config).items()}


def notebook_name(target: str) -> str:
    """The name of the target's notebook in notebooks/, without the suffix.

    Figs. 9 to 12 and the curves of users' files share one notebook.
    """
    return target if target in _DESIGNS else "syncstream_curves"


def build_design(target: str, settings: Settings, overrides: dict[str, dict[str, Any]]) -> Design:
    """Build the target's design.

    `overrides` maps a learner to its changed parameters. The runs of a learner that is listed there
    are not shared with other targets.
    """

    def with_parameters(run: RunSpec) -> RunSpec:
        if published := as_published().get(run.learner):
            run = replace(run, parameters=published | run.parameters)
        if run.learner not in overrides:
            return run
        parameters = {k: v for k, v in overrides[run.learner].items() if k not in run.pinned}
        batch = run.batch and run.batch + OWNED_BY + target
        owner = target if overrides[run.learner] else None
        return replace(run, parameters=run.parameters | parameters, batch=batch, owner=owner)

    design = _DESIGNS[notebook_name(target)](settings)
    return replace(design, runs=tuple(map(with_parameters, design.runs)))
