"""Executing a notebook that is kept as a jupytext percent file."""

import os
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory, gettempdir
from typing import Any

import jupytext
import nbformat
import papermill
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager

from driftlab._utils import atomic
from driftlab._utils.errors import UserError

_KERNEL = {"name": "python3", "display_name": "Python 3", "language": "python"}
_LONGEST_SOCKET_FOLDER = 70  # bytes; a socket's whole path may have 103


def execute(
    source: Path, output: Path, parameters: dict[str, Any], variables: Mapping[str, str] = {}
) -> None:
    """Write the executed notebook, also when a cell fails: the error is then in it.

    It runs in the folder of `output`, as it will for whoever opens it there. The environment
    `variables` are for this once.
    """
    notebook = jupytext.read(source)
    notebook.metadata = {"kernelspec": _KERNEL}
    output.parent.mkdir(parents=True, exist_ok=True)
    short = None if len(os.fsencode(gettempdir())) <= _LONGEST_SOCKET_FOLDER else "/tmp"
    with TemporaryDirectory(prefix="driftlab-", dir=short) as scratch:
        executed = Path(scratch, "executed.ipynb")

        class PrivateKernel(AsyncKernelManager):
            """Always this Python, over socket files, which cannot clash as ports can."""

            def __init__(self, **options: Any) -> None:
                only_native = KernelSpecManager(kernel_dirs=[])
                sockets = {"transport": "ipc", "ip": f"{scratch}/kernel"}
                super().__init__(kernel_spec_manager=only_native, **sockets, **options)

            async def start_kernel(self, **options: Any) -> None:  # type: ignore[override]
                place = {"cwd": str(output.parent), "env": {**os.environ, **variables}}
                await super().start_kernel(**options | place)

            async def _async_interrupt_kernel(self) -> None:
                """A shutdown starts with this, which an idle kernel may log as an error."""

        try:
            papermill.execute_notebook(
                notebook,
                executed,
                parameters,
                progress_bar=False,
                kernel_manager_class=PrivateKernel,
                # It has nothing left to do, and its own teardown can print a traceback.
                shutdown_kernel="immediate",
            )
        except papermill.PapermillExecutionError as error:
            raise UserError(f"{error.ename}: {error.evalue} (see {output})") from error
        finally:
            if executed.is_file():
                _keep(executed, output)


def _keep(executed: Path, output: Path) -> None:
    notebook = nbformat.read(executed, as_version=4)
    notebook.metadata.pop("papermill", None)  # it names temporary files
    atomic.write_text(output, nbformat.writes(notebook) + "\n")
