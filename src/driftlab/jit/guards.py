"""Checks that numba still has the private parts that driftlab relies on.

pyproject.toml bounds numba's version. These are for an install that ignores the bound.
"""

from pkgutil import resolve_name
from typing import Any

import numba

from driftlab._utils.errors import UserError


def private(path: str) -> Any:
    """Import an undocumented part of numba, with a clear error if it is missing."""
    try:
        return resolve_name(path)
    except (ImportError, AttributeError) as error:
        raise unsupported(path) from error


def unsupported(part: str) -> UserError:
    return UserError(
        f"numba {numba.__version__} has no {part}; install the numba that driftlab requires"
    )


def require_compilation() -> None:
    if numba.config.DISABLE_JIT:
        raise UserError(
            "driftlab's learners use vector instructions that plain Python lacks; "
            "unset NUMBA_DISABLE_JIT"
        )
