"""Objects that several threads may use at once."""

from _thread import RLock
from collections.abc import Callable
from copy import deepcopy
from functools import wraps
from typing import Any, TypeVar, cast

Method = TypeVar("Method", bound=Callable[..., Any])


class Lock(RLock):  # type: ignore[misc]
    """A copy or a pickle of it is a new lock."""

    __slots__ = ()

    def __reduce__(self) -> tuple[Any, ...]:
        return Lock, ()


class ThreadSafe:
    """Its methods hold `_lock`. Those that only predict do too, as a learner has scratch space."""

    _lock: Lock

    def __getstate__(self) -> Any:
        with self._lock:  # a copy, since pickle reads it after the lock has been released
            return deepcopy(super().__getstate__())


def locked(method: Method) -> Method:
    @wraps(method)
    def call(self: ThreadSafe, *arguments: Any, **keywords: Any) -> Any:
        with self._lock:
            return method(self, *arguments, **keywords)

    return cast(Method, call)
