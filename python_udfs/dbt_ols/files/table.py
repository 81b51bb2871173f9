"""The table inside a text: its header, the call that reads it, and the lines that spoil it."""

import csv
import glob
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from dbt_ols.core.specification import spelling
from dbt_ols.core.sql import literal
from dbt_ols.errors import Error, Option
from dbt_ols.files.file import File
from dbt_ols.files.text import DUCKDB_ENCODINGS, Text

DELIMITERS = ",;\t|"
HEAD_LINES = 500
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
    def n_filled(self) -> int:
        return sum(bool(cell.strip()) for cell in self.cells)

    def __str__(self) -> str:
        text = self.text.rstrip("\r\n")
        shown = text if len(text) <= SHOWN_CHARACTERS else text[:SHOWN_CHARACTERS] + "…"
        return f"line {self.line} ({shown!r})"


@dataclass(frozen=True)
class Table:
    file: File
    text: Text
    delimiter: str
    header: Record

    def reader(self) -> str:
        """Every cell is read as text, and nothing is left for DuckDB to guess from a sample."""
        options = {"delim": literal(self.delimiter), "skip": str(self.header.index)}
        options |= {"header": "true", "quote": "'\"'", "escape": "'\"'", "comment": "''"}
        options |= {"encoding": literal(DUCKDB_ENCODINGS[self.text.codec]), "all_varchar": "true"}
        header = self.header.text.rstrip("\r\n")
        if "\n" in header and header != self.header.text:
            options["new_line"] = repr(self.header.text.removeprefix(header))
        return reader_call("read_csv", self.text.path, options)

    def rows(self) -> Iterator[Record]:
        return islice(records(self.text.lines(), self.delimiter), self.header.index + 1, None)

    def row_with(self, position: int, value: str) -> Record | None:
        """The first. Python reads slowly, so this is for after a failure."""
        wanted = [value.strip()]
        return next(
            (r for r in self.rows() if [c.strip() for c in r.cells[position:][:1]] == wanted), None
        )

    def skipping_from(self, row: Record) -> Option:
        """The option that leaves out this row and every line below it."""
        n_lines = sum(1 for _ in self.text.lines()) + (self.file.skip_last or 0)
        return Option("skip_last", n_lines - row.line + 1)

    def check_lines(self) -> None:
        """Name the first line that does not suit the header."""
        width = len(self.header.cells)
        for row in self.rows():
            found = len(row.cells)
            if row.text.count('"') % 2 and found != width:
                raise Error(f"{row} opens a quote that is not closed. Correct the line.")
            problem = f"{row} has {found} field{'s' * (found != 1)}, and the header has {width}."
            if any(row.cells[width:]):
                remedy = (
                    "Name every column, and put quotes around a value that holds the separator."
                )
                raise Error(f"{problem} {remedy}")
            if 0 < found < width:
                remedy = "Correct the line, or if the table ends above it, pass"
                raise Error(f"{problem} {remedy} ", self.skipping_from(row), ".")


def find_table(text: Text, file: File, names: Collection[str]) -> Table:
    """The header is the first line that has the most of the model's `names`."""
    head = list(islice(text.lines(), HEAD_LINES))
    if "\0\0" in "".join(head):
        raise file.not_text()
    tables = [
        Table(file, text, delimiter, record)
        for delimiter in ("," if file.is_workbook else file.separator or DELIMITERS)
        for record in records(head, delimiter)
        if record.n_filled
    ]
    if not tables:
        raise Error(f"{file.path} has no header line.")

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
