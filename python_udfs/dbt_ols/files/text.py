"""Any file but Parquet, as delimited text that DuckDB can open by its path."""

import gzip
import sys
import tempfile
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from dbt_ols.files.file import File

# Python's name → DuckDB's.
DUCKDB_ENCODINGS = {"utf-8": "utf-8", "utf-16": "utf-16", "iso8859-1": "latin-1"}


@dataclass(frozen=True)
class Text:
    """`path` is the file itself, or a temporary copy in UTF-8 with the same line numbers."""

    path: Path
    codec: str = "utf-8"
    is_copy: bool = False

    def lines(self) -> Iterator[str]:
        """Each with its own line end."""
        return _lines(self.path, self.codec)


def in_place(file: File) -> Text | None:
    """The file itself, if DuckDB can read it so."""
    needs_copy = file.is_workbook or file.is_standard_input or file.skip_last
    if needs_copy or file.codec not in DUCKDB_ENCODINGS:
        return None
    return Text(file.location.absolute(), file.codec)


@contextmanager
def tidy_copy(file: File) -> Iterator[Text]:
    """With one kind of line end and no line of spaces, which is all that DuckDB accepts."""
    if file.is_workbook:
        from dbt_ols.files.workbook import sheet_lines

        lines = sheet_lines(file)
    else:
        lines = _lines(sys.stdin.fileno() if file.is_standard_input else file.location, file.codec)
    with tempfile.TemporaryDirectory(prefix="dbt-ols-") as folder:
        copy, held = Path(folder, "data.csv"), deque[str]()
        with copy.open("w", encoding="utf-8", newline="") as target:
            for line in lines:
                held.append("\n" if line.isspace() else line.rstrip("\r\n") + "\n")
                if len(held) > (file.skip_last or 0):
                    target.write(held.popleft())
        yield Text(copy, is_copy=True)


def _lines(source: Path | int, codec: str) -> Iterator[str]:
    opener: Any = gzip.open if str(source).endswith(".gz") else open
    with opener(
        source, "rt", encoding="utf-8-sig" if codec == "utf-8" else codec, newline=""
    ) as text:
        yield from text
