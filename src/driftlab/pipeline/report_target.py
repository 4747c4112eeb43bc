"""The report, which is made from all the other targets."""

from pathlib import Path

from driftlab.pipeline.layout import REPORT_FILES
from driftlab.pipeline.targets import Config, RunSpec, Target
from driftlab.streams.catalogue import catalogue

REPORT = "report"

_TEMPLATE = Path(__file__).parents[1] / "reporting" / "report.md.jinja"


def report_target(config: Config, others: dict[str, Target], project: Path) -> Target:
    parts = {name: target for name, target in others.items() if target.in_all}
    # Evidence for the prose that no table holds.
    streams = config["streams"]
    runs = [RunSpec(streams[0], "report.no-change", "no-change").shared_with(config)]
    if "electricity" in streams:
        runs += [
            RunSpec("electricity", f"{name}.current", name) for name in ("hat", "ozabag-adwin")
        ]
    if "spam" in streams and "awe" in config["methods"]:
        runs.append(RunSpec.configured(config, "spam", "awe"))
    used = {run.stream for target in parts.values() for run in target.runs}
    details = {
        "targets": {name: {"figure": t.figure, "table": t.table} for name, t in parts.items()},
        "data_sets": sorted((used | {config["automata"]["chain_source"]}) & catalogue().keys()),
        # Without what holds a path, or does not bear on the results.
        "config": {
            key: config[key]
            for key in ("streams", "generated", "syncstream", "automata", "methods")
        },
    }
    return Target(
        REPORT,
        tuple(runs),
        figure=False,
        details=details,
        needs=tuple(parts),
        sources=(project / "data" / "claims.yaml", _TEMPLATE),
        documents=REPORT_FILES,
    )
