"""Folders to work in, which a failure or a signal leaves as they were found."""

import shutil
import signal
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from types import FrameType

from dbt_ols.command.errors import CommandError

_clean_ups: list[Callable[[], None]] = []


@contextmanager
def scratch_folder() -> Iterator[Path]:
    folder = Path(tempfile.mkdtemp(prefix="dbt-ols-"))
    with _undone_on_failure(lambda: _remove(folder)):
        yield folder
    _remove(folder)


@contextmanager
def new_folder(folder: Path) -> Iterator[Path]:
    """`folder`, which must be absent or empty. It is kept only if the block succeeds."""
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise CommandError(f"{folder} exists and is not an empty folder. Give --out a new name.")
    folder = folder.resolve()
    outermost_new = [path for path in (folder, *folder.parents) if not path.exists()][-1:]
    folder.mkdir(parents=True, exist_ok=True)
    with _undone_on_failure(lambda: _remove(*outermost_new or folder.iterdir())):
        yield folder


def clean_up_and_die(number: int, _frame: FrameType | None) -> None:
    """A signal handler. dbt would catch an exception, and wait for its running query."""
    for clean_up in _clean_ups:
        clean_up()
    signal.signal(number, signal.SIG_DFL)
    signal.raise_signal(number)


@contextmanager
def _undone_on_failure(undo: Callable[[], None]) -> Iterator[None]:
    _clean_ups.append(undo)
    try:
        yield
    except BaseException:
        undo()
        raise
    finally:
        _clean_ups.remove(undo)


def _remove(*paths: Path) -> None:
    for path in paths:
        if path.is_dir():
            shutil.rmtree(path, ignore_errors=True)
        else:
            path.unlink(missing_ok=True)
