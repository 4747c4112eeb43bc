"""driftlab replicate lab"""

import os
import sys
from importlib.util import find_spec
from pathlib import Path
from typing import NoReturn

from driftlab._utils.errors import UserError
from driftlab.replication.experiments.layout import Layout


def open_lab(results: list[str], options: list[str]) -> NoReturn:
    """Become JupyterLab, on the executed notebooks of the first of these results that has any."""
    if find_spec("jupyterlab") is None:
        raise UserError("JupyterLab is not installed; `pip install jupyterlab` adds it")
    places = (Layout(Path("results", name)).notebook("any").parent for name in results)
    folder = next((place for place in places if any(place.glob("*.ipynb"))), None)
    if folder is None:
        target = "./run smoke" if results == ["smoke"] else "./run"
        raise UserError(f"there are no executed notebooks yet; `{target}` makes them")
    command = [sys.executable, "-m", "jupyterlab", f"--LabApp.default_url=/lab/tree/{folder}"]
    # In a container root is often the only user.
    command += ["--allow-root"] * (os.geteuid() == 0)
    # A user's own python3 kernel would lack the project's packages.
    os.execve(sys.executable, [*command, *options], os.environ | {"JUPYTER_PREFER_ENV_PATH": "1"})
