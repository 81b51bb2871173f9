"""The folder for `--out`, which a failure or a signal leaves as it was found."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from dbt_ols.errors import Error


@contextmanager
def new_folder(folder: Path) -> Iterator[Path]:
    """`folder`, which must be absent or empty. It is kept only if the block succeeds."""
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise Error(f"{folder} exists and is not an empty folder. Give --out a new name.")
    folder = folder.resolve()
    new = [path for path in (folder, *folder.parents) if not path.exists()]
    try:
        folder.mkdir(parents=True, exist_ok=True)
        yield folder
    except BaseException:
        for path in new[-1:] or list(folder.iterdir()):
            if path.is_file():
                path.unlink()
            else:
                shutil.rmtree(path, ignore_errors=True)
        raise
