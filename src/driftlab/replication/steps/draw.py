"""driftlab step draw"""

import logging
from pathlib import Path

from driftlab._utils.options import Json, Location, Text
from driftlab.replication.experiments.layout import Layout
from driftlab.replication.steps.findings import OFFICIAL_RUN, NotebookText
from driftlab.replication.steps.kernel import execute

log = logging.getLogger(__name__)


def main(notebook: Path, target: Text, results: Location, parameters: Json = None) -> None:
    """Execute a notebook with papermill. It writes the target's figure and table into RESULTS."""
    layout = Layout(results)
    executed = layout.notebook(target)
    # The folder is relative, so the executed notebook holds no local path and can be moved.
    location = {"folder": "..", "target": target}
    execute(notebook, executed, location | (parameters or {}), {OFFICIAL_RUN: target})
    NotebookText.from_notebook(executed).save(layout.findings(target))
    log.info("executed %s", executed)
