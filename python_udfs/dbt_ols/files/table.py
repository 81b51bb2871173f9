"""The table inside a text: its header, the call that reads it, and the lines that spoil it."""

import csv
import glob
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from dbt_ols.errors import Error, Option
from dbt_ols.files.file import File
from dbt_ols.files.text import DUCKDB_ENCODINGS, Text, has_content
from dbt_ols.specification import spelling
from dbt_ols.sql import literal

DELIMITERS = ",;\t|"
HEAD_LINES = 200
LONGEST_FIELD = 2_000_000  # DuckDB's limit for a line
SHOWN_CHARACTERS = 60


@dataclass(frozen=True)
class Record:
    """`index` counts from 0, as DuckDB's `skip` does. A quoted line break makes `line` larger."""

    index: int
    line: int
    text: str
    cells: list[str]

    @property
    def line_end(self) -> str:
        return self.text[len(self.text.rstrip("\r\n")) :]

    @property
    def n_filled(self) -> int:
        return sum(bool(cell.strip()) for cell in self.cells)

    def __str__(self) -> str:
        return f"line {self.line} ({excerpt(self.text)})"


def excerpt(row: str) -> str:
    text = row.rstrip("\r\n")
    return repr(text if len(text) <= SHOWN_CHARACTERS else text[:SHOWN_CHARACTERS] + "…")


@dataclass(frozen=True)
class Table:
    text: Text
    delimiter: str
    header: Record

    def reader(self) -> str:
        """Every cell is read as text, and nothing is left for DuckDB to guess from a sample."""
        options = {"delim": literal(self.delimiter), "skip": str(self.header.index)}
        options |= {"header": "true", "quote": "'\"'", "escape": "'\"'", "comment": "''"}
        options |= {"encoding": literal(DUCKDB_ENCODINGS[self.text.codec]), "all_varchar": "true"}
        if "\n" in "".join(self.header.cells) and self.header.line_end:
            options["new_line"] = repr(self.header.line_end)
        return reader_call("read_csv", self.text.path, options)

    def rows(self) -> Iterator[Record]:
        return islice(records(self.text.lines(), self.delimiter), self.header.index + 1, None)

    def last_row(self) -> Record | None:
        """Its cells only: `numbered` finds its place."""
        return next(records([self.text.last_line()], self.delimiter), None)

    def numbered_last_row(self) -> Record:
        return max((r for r in self.rows() if has_content(r.text)), key=lambda row: row.line)

    def check_lines(self, limit: int | None = None) -> None:
        """Name the first line that does not suit the header. Python reads slowly, hence `limit`."""
        width = len(self.header.cells)
        for row in islice(self.rows(), limit):
            if row.line_end not in ("", self.header.line_end):
                raise Error(
                    f"{row} ends in {row.line_end!r}, and the header in {self.header.line_end!r}."
                    " For mixed line ends, pass ",
                    Option("tidy_lines", True),
                    ".",
                )
            if row.cells and (len(row.cells) < width or any(row.cells[width:])):
                raise self._wrong_width(row)

    def _wrong_width(self, row: Record) -> Error:
        width, found = len(self.header.cells), len(row.cells)
        problem = f"{row} has {found} field{'s' * (found != 1)}, and the header has {width}."
        rest = [r for r in self.rows() if r.index >= row.index and has_content(r.text)]
        if row.text.count('"') % 2:
            return Error(f"{row} opens a quote that is not closed. Correct the line.")
        if row.text.isspace():
            return Error(f"{row} has only spaces. Pass ", Option("tidy_lines", True), ".")
        if not has_content(row.text):
            return Error(f"{problem} Delete the line.")
        if found > width and row.index == self.header.index + 1:
            return Error(
                f"{problem} If the header is {found - width} name{'s' * (found > width + 1)} short,"
                " name every column. If a value holds the separator, put it in quotes."
            )
        if found < width and all(len(r.cells) < width for r in rest):
            skip_last = Option("skip_last", len(rest))
            return Error(f"{problem} If the table ends above it, pass ", skip_last, ".")
        return Error(f"{problem} Correct the line.")


def find_table(text: Text, file: File, names: Collection[str]) -> Table:
    """The header is the first line that has the most of the model's `names`."""
    head = list(islice(text.lines(), (file.skip or 0) + HEAD_LINES))
    tables = []
    for delimiter in "," if file.is_workbook else file.separator or DELIMITERS:
        lines = (r for r in records(head, delimiter) if r.line > (file.skip or 0) and r.n_filled)
        headers = islice(lines, None if file.skip is None else 1)
        tables += [Table(text, delimiter, header) for header in headers]
    if not tables:
        raise Error(f"{file.path} has no header line{' below those skipped' * bool(file.skip)}.")

    def merit(table: Table) -> tuple[int, ...]:
        header = table.header
        named = {spelling(cell) for cell in header.cells}.intersection(names)
        return len(named), header.n_filled > 1, -header.line, header.n_filled

    return max(tables, key=merit)


def records(lines: Iterable[str], delimiter: str) -> Iterator[Record]:
    csv.field_size_limit(max(LONGEST_FIELD, csv.field_size_limit()))
    taken: list[str] = []

    def noted() -> Iterator[str]:
        for line in lines:
            taken.append(line)
            yield line

    reader = csv.reader(noted(), delimiter=delimiter, skipinitialspace=delimiter != " ")
    try:
        for index, cells in enumerate(reader):
            yield Record(index, reader.line_num - len(taken) + 1, "".join(taken), cells)
            taken.clear()
    except csv.Error:
        line = reader.line_num - len(taken) + 1
        raise Error(f"line {line} opens a quote that is not closed. Correct the line.") from None


def reader_call(function: str, path: Path, options: dict[str, str]) -> str:
    """The path is not a pattern, and a folder named like `year=2024` does not become a column."""
    arguments = [literal(glob.escape(str(path.absolute())))]
    arguments += [f"{n} = {v}" for n, v in (options | {"hive_partitioning": "false"}).items()]
    return f"{function}(\n    " + ",\n    ".join(arguments) + "\n)"
