"""Ctrl-C and `kill`: stop the query, unwind so that nothing is left behind, and then die."""

import signal
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from dbt_ols.sql import Connection


@contextmanager
def unwinding() -> Iterator[None]:
    """Whatever becomes of the exception, the shell sees the signal."""
    received: list[int] = []

    def unwind(number: int, _frame: object) -> None:
        received.append(number)
        raise KeyboardInterrupt

    signal.signal(signal.SIGINT, unwind)
    signal.signal(signal.SIGTERM, unwind)
    try:
        yield
    finally:
        for number in received:
            signal.signal(number, signal.SIG_DFL)
            signal.raise_signal(number)


@contextmanager
def interrupting(connection: "Connection") -> Iterator[None]:
    """Python runs a handler only when DuckDB lets it, which may be after the query."""
    reader, writer = socket.socketpair()
    writer.setblocking(False)

    def watch() -> None:
        with reader:
            while reader.recv(1):
                connection.interrupt()

    threading.Thread(target=watch, daemon=True).start()
    previous = signal.set_wakeup_fd(writer.fileno())
    try:
        yield
    finally:
        signal.set_wakeup_fd(previous)
        writer.close()
