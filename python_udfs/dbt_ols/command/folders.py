"""Folders to work in, which a failure or a signal leaves as they were found."""

import json
import os
import shutil
import signal
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import FrameType

from dbt_ols.command.errors import CommandError

# Path → whether the folder was there, empty, before this run.
_unfinished: dict[str, bool] = {}


@contextmanager
def scratch_folder() -> Iterator[Path]:
    folder = tempfile.mkdtemp(prefix="dbt-ols-")
    with _undone_on_failure(folder, existed=False):
        yield Path(folder)
        shutil.rmtree(folder)


@contextmanager
def new_folder(folder: Path) -> Iterator[Path]:
    """`folder`, which must be absent or empty. It is kept only if the block succeeds."""
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise CommandError(f"{folder} exists and is not an empty folder. Give --out a new name.")
    folder = folder.resolve()
    new = [path for path in (folder, *folder.parents) if not path.exists()]
    with _undone_on_failure(str(new[-1] if new else folder), existed=not new):
        folder.mkdir(parents=True, exist_ok=True)
        yield folder


def clean_up_and_die(number: int, _frame: FrameType | None) -> None:
    """A signal handler.

    dbt would catch an exception and wait for its query, and its threads would write into a folder
    as it is removed. Replacing the process ends them at once; the end of this file does the rest.
    """
    signal.signal(number, signal.SIG_IGN)
    state = json.dumps([number, _unfinished])
    os.execv(sys.executable, [sys.executable, "-P", "-m", __name__, state])


@contextmanager
def _undone_on_failure(folder: str, *, existed: bool) -> Iterator[None]:
    _unfinished[folder] = existed
    try:
        yield
    except BaseException:
        _undo(folder, existed)
        raise
    finally:
        del _unfinished[folder]


def _undo(folder: str, existed: bool) -> None:
    for path in list(Path(folder).iterdir()) if existed else [Path(folder)]:
        if path.is_file():
            path.unlink()
        else:
            shutil.rmtree(path, ignore_errors=True)


if __name__ == "__main__":
    received, folders = json.loads(sys.argv[1])
    for entry in folders.items():
        _undo(*entry)
    signal.signal(received, signal.SIG_DFL)
    signal.raise_signal(received)
