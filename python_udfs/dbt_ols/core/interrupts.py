"""Ctrl-C during a query. Python runs a handler only when DuckDB lets it, which may be too late."""

import os
import signal
import socket
import threading
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress

from dbt_ols.core.sql import Connection


@contextmanager
def interrupting(
    connection: Connection, signals: Collection[int] = (signal.SIGINT,)
) -> Iterator[None]:
    """Stops the connection's query at once on one of `signals`."""
    if threading.current_thread() is not threading.main_thread():  # no other gets signals
        yield
        return
    reader, writer = socket.socketpair()
    writer.setblocking(False)
    previous = signal.set_wakeup_fd(writer.fileno())

    def watch() -> None:
        while number := reader.recv(1):
            if number[0] in signals:
                connection.interrupt()
            if previous != -1:  # an event loop, such as a notebook's, waits for its own signals
                with suppress(OSError):
                    os.write(previous, number)

    watcher = threading.Thread(target=watch, daemon=True)
    try:
        watcher.start()
        yield
    except RuntimeError as error:
        if str(error) == "Query interrupted":  # DuckDB ran the handler, and swallowed its exception
            raise KeyboardInterrupt from None
        raise
    finally:
        signal.set_wakeup_fd(previous)
        writer.shutdown(socket.SHUT_WR)
        watcher.join()
        writer.close()
        reader.close()
