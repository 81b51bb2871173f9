"""Any file but Parquet, as delimited text that DuckDB can open by its path."""

import csv
import gzip
import io
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from dbt_ols.errors import Error, Option
from dbt_ols.files.file import File

# Python's name → DuckDB's.
DUCKDB_ENCODINGS = {"utf-8": "utf-8", "utf-16": "utf-16", "iso8859-1": "latin-1"}
TAIL_BYTES = 1 << 16


@dataclass(frozen=True)
class Text:
    """`path` is the file itself, or a temporary copy in UTF-8 with the same line numbers."""

    path: Path
    codec: str = "utf-8"
    is_copy: bool = False

    def lines(self) -> Iterator[str]:
        """Each with its own line end."""
        with _bytes_of(self.path) as data:
            yield from _decoded(data, self.codec)

    def last_line(self) -> str:
        """The last that has a letter or digit, found without reading all the others."""
        with _bytes_of(self.path) as data:
            byte_order_mark = data.read(2)
            size = data.seek(0, io.SEEK_END)
            data.seek(max(2, (size - TAIL_BYTES) // 2 * 2))
            lines = (byte_order_mark + data.read()).decode(self.codec, "ignore").splitlines()
        return next(filter(has_content, reversed(lines)), "")


def has_content(line: str) -> bool:
    return any(map(str.isalnum, line))


@contextmanager
def as_text(file: File) -> Iterator[Text]:
    is_direct = not (
        file.is_workbook or file.is_standard_input or file.skip_last or file.tidy_lines
    )
    if is_direct and file.codec in DUCKDB_ENCODINGS:
        yield Text(file.location.absolute(), file.codec)
        return
    with tempfile.TemporaryDirectory(prefix="dbt-ols-") as folder:
        copy = Path(folder, "data.csv")
        with copy.open("w", encoding="utf-8", newline="") as target:
            target.writelines(_without_last(map(_tidy, _lines_of(file)), file.skip_last or 0))
        yield Text(copy, is_copy=True)


def _lines_of(file: File) -> Iterator[str]:
    if file.is_workbook:
        from dbt_ols.files.workbook import sheet_rows

        text = io.StringIO()
        csv.writer(text, lineterminator="\n").writerows(sheet_rows(file))
        return io.StringIO(text.getvalue())
    if file.is_standard_input:
        return _decoded(sys.stdin.buffer, file.codec)
    return Text(file.location, file.codec).lines()


def _tidy(line: str) -> str:
    """DuckDB refuses a line of spaces, and more than one kind of line end."""
    return "\n" if line.isspace() else line.rstrip("\r\n") + "\n"


def _without_last(lines: Iterator[str], count: int) -> Iterator[str]:
    """Blank lines are not counted."""
    held: list[str] = []
    for line in lines:
        if held and not has_content(line):
            held[-1] += line
        else:
            held.append(line)
        if len(held) > count:
            yield held.pop(0)


def _bytes_of(path: Path) -> IO[bytes]:
    return gzip.open(path) if path.suffix == ".gz" else path.open("rb")  # type: ignore[return-value]


def _decoded(data: IO[bytes], codec: str) -> Iterator[str]:
    try:
        yield from io.TextIOWrapper(data, "utf-8-sig" if codec == "utf-8" else codec, newline="")
    except UnicodeError:
        raise Error(
            f"the file is not {codec.upper()} text. Pass ",
            Option("encoding", "cp1252"),
            " for a CSV file from Excel on Windows, ",
            Option("encoding", "utf-16"),
            " for its Unicode text, or the name of another encoding.",
        ) from None
