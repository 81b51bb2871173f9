"""Ctrl-C and `kill`: unwind so that nothing is left behind, and then die."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager

SIGNALS: tuple[int, ...] = (signal.SIGINT, signal.SIGTERM)


@contextmanager
def unwinding() -> Iterator[None]:
    """Whatever becomes of the exception, the shell sees the signal."""
    received: list[int] = []

    def unwind(number: int, _frame: object) -> None:
        received.append(number)
        raise KeyboardInterrupt

    for number in SIGNALS:
        signal.signal(number, unwind)
    try:
        yield
    finally:
        for number in received:
            signal.signal(number, signal.SIG_DFL)
            signal.raise_signal(number)
