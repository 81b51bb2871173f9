"""One line on the terminal that says what is running, and for how long."""

import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

CLEAR_LINE = "\r\x1b[K"


@contextmanager
def progress(activity: str) -> Iterator[None]:
    """Shows nothing for work that ends within a second, or where stderr is not a terminal."""
    if not sys.stderr.isatty():
        yield
        return
    start, done = time.monotonic(), threading.Event()

    def tick() -> None:
        while not done.wait(1):
            _show(f"{activity}... {time.monotonic() - start:.0f} s")

    ticker = threading.Thread(target=tick, daemon=True)
    ticker.start()
    try:
        yield
    finally:
        done.set()
        ticker.join()
        _show("")


def _show(text: str) -> None:
    print(CLEAR_LINE + text, end="", file=sys.stderr, flush=True)
