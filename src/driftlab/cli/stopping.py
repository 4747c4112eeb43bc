"""Leaving nothing behind when a command is stopped."""

import os
import signal
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import NoReturn, Self

_GRACE_SECONDS = 30


class Terminated(BaseException):
    """To SIGTERM what KeyboardInterrupt is to Ctrl-C. SystemExit would be blamed on a learner."""


def unwind_on_sigterm() -> None:
    signal.signal(signal.SIGTERM, _terminate)


@contextmanager
def stopping_at_once() -> Iterator[None]:
    """For the user's own code. Python would never handle a signal if it hung in compiled code."""
    ours = {signal.SIGTERM: _terminate, signal.SIGINT: signal.default_int_handler}
    with ExitStack() as stack:
        for number, handler in ours.items():
            if signal.getsignal(number) is handler:
                stack.callback(signal.signal, number, signal.signal(number, signal.SIG_DFL))
        yield


class Ending:
    """While it is entered, SIGINT and SIGTERM end standard input, and interrupt nothing else."""

    def __init__(self) -> None:
        self.is_asked = self._is_waiting = False
        self._handlers = ExitStack()

    def __enter__(self) -> Self:
        for number in (signal.SIGINT, signal.SIGTERM):
            self._handlers.callback(signal.signal, number, signal.signal(number, self._ask))
        return self

    def __exit__(self, *_: object) -> None:
        self.restore()

    def restore(self) -> None:
        self._handlers.close()

    def read(self, most: int) -> bytes | None:
        """Wait for input, and take what there is. None once the end has been asked for."""
        content = None
        with suppress(Terminated):
            self._is_waiting = True
            if not self.is_asked:
                content = os.read(sys.stdin.fileno(), most)
            self._is_waiting = False
        return content

    def _ask(self, *_: object) -> None:
        self.is_asked, was_waiting, self._is_waiting = True, self._is_waiting, False
        if was_waiting:
            raise Terminated


def _terminate(*_: object) -> NoReturn:
    signal.signal(signal.SIGTERM, signal.SIG_IGN)  # a second one must not cut the clearing short
    signal.alarm(_GRACE_SECONDS)  # which ends the process, should the exception be swallowed
    raise Terminated
