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
from driftlab.replication.experiments.edits import stamp

_KERNEL = {"name": "python3", "display_name": "Python 3", "language": "python"}
_MAX_SOCKET_FOLDER_LENGTH = 70  # bytes; a socket's whole path may have 103


def execute(
    source: Path, output: Path, parameters: dict[str, Any], variables: Mapping[str, str] = {}
) -> None:
    """Execute `source` and write it to `output`. If a cell fails, the output shows the error.

    The kernel runs in the folder of `output`, as it will for someone who opens the notebook there.
    The environment `variables` are set for this execution only.
    """
    notebook = jupytext.read(source)
    notebook.metadata = {"kernelspec": _KERNEL}
    output.parent.mkdir(parents=True, exist_ok=True)
    temp_root = None if len(os.fsencode(gettempdir())) <= _MAX_SOCKET_FOLDER_LENGTH else "/tmp"
    with TemporaryDirectory(prefix="driftlab-", dir=temp_root) as scratch:
        executed = Path(scratch, "executed.ipynb")

        class PrivateKernel(AsyncKernelManager):
            """Runs this Python, and connects over socket files, since ports can clash."""

            def __init__(self, **options: Any) -> None:
                only_native = KernelSpecManager(kernel_dirs=[])
                sockets = {"transport": "ipc", "ip": f"{scratch}/kernel"}
                super().__init__(kernel_spec_manager=only_native, **sockets, **options)

            async def start_kernel(self, **options: Any) -> None:  # type: ignore[override]
                launch_options = {"cwd": str(output.parent), "env": {**os.environ, **variables}}
                await super().start_kernel(**options | launch_options)

            async def _async_interrupt_kernel(self) -> None:
                """Skip the interrupt before a shutdown: an idle kernel may log it as an error."""

        try:
            papermill.execute_notebook(
                notebook,
                executed,
                parameters,
                progress_bar=False,
                kernel_manager_class=PrivateKernel,
                # The kernel is idle by then, and a graceful shutdown can print a traceback.
                shutdown_kernel="immediate",
            )
        except papermill.PapermillExecutionError as error:
            raise UserError(f"{error.ename}: {error.evalue} (see {output})") from error
        finally:
            if executed.is_file():
                _save_notebook(executed, output)


def _save_notebook(executed: Path, output: Path) -> None:
    notebook = nbformat.read(executed, as_version=4)
    notebook.metadata.pop("papermill", None)  # it names temporary files
    stamp(notebook)
    atomic.write_text(output, nbformat.writes(notebook) + "\n")
