"""driftlab step draw"""

import logging
from pathlib import Path

from driftlab.experiments.layout import Layout
from driftlab.steps.findings import OFFICIAL_RUN, Findings
from driftlab.steps.kernel import execute
from driftlab.steps.options import Json, Location, Text

log = logging.getLogger(__name__)


def main(notebook: Path, target: Text, results: Location, parameters: Json = None) -> None:
    """Execute a notebook with papermill. It writes the target's figure and table into RESULTS."""
    layout = Layout(results)
    executed = layout.notebook(target)
    # Relative, so that the executed notebook names no machine, and moves with the results.
    place = {"folder": "..", "target": target}
    execute(notebook, executed, place | (parameters or {}), {OFFICIAL_RUN: target})
    Findings.of(executed).save(layout.findings(target))
    log.info("executed %s", executed)
