"""The errors and warnings that reach users as one line, without a traceback."""

import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from inspect import currentframe
from itertools import takewhile
from traceback import walk_stack

_MAX_LISTED = 60


class UserError(ValueError):
    """Something that the user can put right. The message names the cause."""


class NoRowsError(UserError):
    """A trained model's table is empty, as on a quiet day. That is no fault in an evaluation."""


class DriftlabWarning(UserWarning):
    """A score may mislead. The command line prints it as a notice."""


# The errors that the user can put right, and that `describe` puts in one line.
USER_ERRORS = (UserError, OSError, MemoryError)


def warn(message: str) -> None:
    """The warning points at the caller's line, outside this package."""
    modules = (frame.f_globals.get("__name__", "") for frame, _ in walk_stack(currentframe()))
    ours = takewhile(lambda name: name.startswith("driftlab.") or name == "contextlib", modules)
    warnings.warn(message, DriftlabWarning, stacklevel=1 + len(list(ours)))


@contextmanager
def blaming(culprit: str | Callable[[], str]) -> Iterator[None]:
    """Report a failure of the user's own code as their error, even if it calls `sys.exit(0)`."""
    try:
        yield
    except (Exception, SystemExit) as error:
        told = culprit if isinstance(culprit, str) else culprit()
        raise UserError(f"{told}: {type(error).__name__}: {error}") from error


def describe(error: Exception) -> str:
    if isinstance(error, MemoryError):
        return "there is not enough memory for this stream with these parameters"
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}"
    return str(error)


def listed(names: list[str]) -> str:
    return ", ".join(names[:_MAX_LISTED]) + (", ..." if len(names) > _MAX_LISTED else "")


def unknown(kind: str, name: str, valid: Iterable[str]) -> UserError:
    """The error for a misspelt name: the likeliest meaning, then the choices."""
    names = list(valid)
    close = get_close_matches(name, names, n=1)
    hint = f" (did you mean {close[0]!r}?)" if close else ""
    choices = f"choose from: {listed(names)}" if names else "there are none"
    return UserError(f"unknown {kind} {name!r}{hint}; {choices}")
