"""Leaving nothing behind when a command is stopped."""

import signal
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import NoReturn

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


def _terminate(*_: object) -> NoReturn:
    signal.signal(signal.SIGTERM, signal.SIG_IGN)  # a second one must not cut the clearing short
    signal.alarm(_GRACE_SECONDS)  # which ends the process, should the exception be swallowed
    raise Terminated
