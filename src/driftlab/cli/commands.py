"""The commands by name. Only the one that is called is imported: hundreds of jobs wait for it."""

import logging
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import Annotated, Any, ClassVar

import typer
from typer.core import TyperGroup

from driftlab._utils.errors import UserError

_STEPS = ["retrieve", "read", "generate", "batch", "score", "cases", "gather", "draw"]

log = logging.getLogger("driftlab")


class Commands(TyperGroup):
    modules: ClassVar = {
        name: f"driftlab.cli.{name}"
        for name in ("evaluate", "inspect", "compare", "generate", "replicate", "learners")
    }

    def list_commands(self, ctx: Any) -> list[str]:
        return [*self.modules, *self.commands]

    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        if cmd_name not in self.modules:
            return self.commands.get(cmd_name)
        return _command(cmd_name, import_module(self.modules[cmd_name]).main)


class Steps(Commands):
    modules: ClassVar = {"run": "driftlab.comparison.job"} | {
        name: f"driftlab.replication.steps.{name}" for name in [*_STEPS, "snapshot", "verify"]
    }

    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        # Typer builds the option, because its classes' constructors change between releases.
        if command := super().get_command(ctx, cmd_name):
            command.params.extend(_command(cmd_name, _shared_options).params)
        return command

    def invoke(self, ctx: Any) -> None:
        from driftlab.replication.steps.usage import Usage

        try:
            super().invoke(ctx)
        except (UserError, OSError, MemoryError, typer.Exit, typer.Abort, typer.TyperException):
            raise
        except Exception:
            log.exception("error: the step failed")  # a fault of ours belongs in the log as well
            raise typer.Exit(1) from None
        log.info("%s", Usage.current())


def _command(name: str, function: Callable[..., None]) -> Any:
    app = typer.Typer(add_completion=False, rich_markup_mode=None)
    passes_on = dict.fromkeys(("allow_extra_args", "ignore_unknown_options"), name == "replicate")
    app.command(name, context_settings=passes_on)(function)
    return typer.main.get_command(app)


def _log_to(file: str | None) -> None:
    if file:
        Path(file).parent.mkdir(parents=True, exist_ok=True)
        logging.raiseExceptions = False  # on a full disk the step's own error says so
        log.addHandler(logging.FileHandler(file, "w", encoding="utf-8"))


_LOG = typer.Option(
    "--log",
    metavar="FILE",
    help="Write the messages here too.",
    expose_value=False,
    callback=_log_to,
)


def _shared_options(log_file: Annotated[str | None, _LOG] = None) -> None:
    """Declares what every step accepts."""
