"""driftlab step"""

import logging
from importlib import import_module
from pathlib import Path
from typing import Any

import typer
from typer.core import TyperGroup, TyperOption

from driftlab.errors import UserError
from driftlab.steps.usage import Usage

STEPS = (
    *("retrieve", "read", "generate", "run", "batch"),
    *("score", "cases", "gather", "draw", "snapshot", "verify"),
)

log = logging.getLogger("driftlab")


class Steps(TyperGroup):
    """Imports only the step that is called: hundreds of jobs wait for it."""

    def list_commands(self, ctx: Any) -> list[str]:
        return list(STEPS)

    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        if cmd_name not in STEPS:
            return None
        app = typer.Typer(add_completion=False, rich_markup_mode=None)
        app.command(cmd_name)(import_module(f"driftlab.steps.{cmd_name}").main)
        command = typer.main.get_command(app)
        command.params.append(
            TyperOption(
                param_decls=["--log"],
                metavar="FILE",
                help="Write the messages here too.",
                expose_value=False,
                callback=_log_to,
            )
        )
        return command

    def invoke(self, ctx: Any) -> None:
        try:
            super().invoke(ctx)
        except (UserError, OSError, MemoryError, typer.Exit, typer.Abort, typer.TyperException):
            raise
        except Exception:
            log.exception("error: the step failed")  # a fault of ours belongs in the log as well
            raise typer.Exit(1) from None
        log.info("%s", Usage.so_far())


def _log_to(_context: Any, _option: Any, file: str | None) -> None:
    if file:
        Path(file).parent.mkdir(parents=True, exist_ok=True)
        logging.raiseExceptions = False  # on a full disk the step's own error says so
        log.addHandler(logging.FileHandler(file, "w", encoding="utf-8"))
