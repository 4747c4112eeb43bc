"""How the learners are compiled, and where the compiled code is kept."""

import logging
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from numba.core import event

from driftlab import folders
from driftlab.fingerprint import fingerprint
from driftlab.learners.code_store import CodeStore, Nowhere

Function = TypeVar("Function", bound=Callable[..., Any])

# Division by zero gives inf or NaN, as in the Java programs that the learners replicate.
_OPTIONS = {"error_model": "numpy", "no_cfunc_wrapper": True}
# Python cannot call a helper: the code that unpacks its arguments is slow to compile.
_HELPER = _OPTIONS | {"no_cpython_wrapper": True}


class _Notice(event.Listener):
    """Explains the wait when a kernel is not in the cache."""

    given = False

    def on_start(self, compiling: event.Event) -> None:
        if not self.given and compiling.data["dispatcher"].__module__.startswith("driftlab."):
            self.given = True
            logging.getLogger(__name__).info("compiling the learner; later runs will not need to")

    def on_end(self, compiling: event.Event) -> None:
        pass


event.register("numba:compile", _Notice())


def kernel(function: Function) -> Function:
    """Compile a function that Python calls, and keep the result on disk.

    numba checks only the function's own file, and would go on using stale copies of what that
    file imports. So the cache folder is named for the module together with its imports.
    """
    folder = folders.cache() / "compiled" / fingerprint(function.__module__)
    users_choice = numba.config.CACHE_LOCATOR_CLASSES
    numba.config.CACHE_LOCATOR_CLASSES = f"{Nowhere.__module__}.{Nowhere.__name__}"
    try:
        compiled = numba.njit(function, cache=True, **_OPTIONS)
    finally:
        numba.config.CACHE_LOCATOR_CLASSES = users_choice
    # numba has no public hook for this. Should it rename the field, a test fails.
    compiled._cache._cache_file = CodeStore(folder, function.__name__)
    return cast(Function, compiled)


def allocating(function: Function) -> Function:
    """Compile a helper that creates arrays."""
    return cast(Function, numba.njit(function, _nrt=True, **_HELPER))


def routine(function: Function) -> Function:
    """Compile a helper that creates no array.

    It does without reference counts, which for a tuple of arrays cost more than most helpers do.
    """
    return cast(Function, numba.njit(function, _nrt=False, **_HELPER))


def inlined(function: Function) -> Function:
    """Like `routine`, for a small helper in a hot loop."""
    return cast(Function, numba.njit(function, _nrt=False, forceinline=True, **_HELPER))


def approximate(function: Function) -> Function:
    """Like `routine`, with rounding left to the processor. The caller must allow for it."""
    flags = {"contract", "reassoc"}
    return cast(Function, numba.njit(function, _nrt=False, fastmath=flags, **_HELPER))
