"""The query that reads a CSV or Parquet file: one call to DuckDB's reader.

CSV is read as text and converted in the select list. Left to itself, the reader would round a late
decimal, guess whether 01/02/2024 is in January, and take the region NA for a missing value.
"""

import glob
import re
from dataclasses import dataclass
from pathlib import Path

import duckdb

from dbt_ols.command.errors import CommandError
from dbt_ols.command.quoting import identifier, literal
from dbt_ols.command.specification import Specification

MISSING = ("", "na", "n/a", "null", "nan")
YEAR_FIRST = r"\s*\d{4}[-/]\d\d?[-/]\d\d?"


def is_parquet(path: Path) -> bool:
    return path.suffix.lower() in (".parquet", ".pq")


@dataclass(frozen=True)
class DataFile:
    path: Path
    delimiter: str | None
    decimal: str | None
    encoding: str | None
    skip: int | None
    date_format: str | None

    def columns(self, connection: duckdb.DuckDBPyConnection) -> dict[str, str]:
        """Name → type. For CSV, the type is DuckDB's guess from the first rows."""

        def describe(**csv_options: object) -> dict[str, str]:
            rows = connection.execute(f"describe from {self._reader(**csv_options)}").fetchall()
            return {row[0]: row[1] for row in rows}

        guessed = describe(
            nullstr=sorted({f(mark) for mark in MISSING for f in (str.lower, str.upper)}),
            decimal_separator=self.decimal,
            dateformat=self.date_format,
            timestampformat=self.date_format,
        )
        # `nullstr` also blanks a heading such as NA, so the names come from a reading without it.
        return {name: guessed.get(name, "DOUBLE") for name in describe(all_varchar=True)}

    def query(self, columns: dict[str, str], spec: Specification) -> str:
        """The columns that `spec` reads."""
        used = [c for c in columns if any(c in v.reads for v in spec.numbers + spec.labels)]
        if is_parquet(self.path):
            return f"select\n{_lines(list(map(identifier, used)))}\nfrom {self._reader()}\n"
        _refuse_integer_division(spec)
        items = [self._converted(name, _csv_type(name, columns[name], spec)) for name in used]
        return (
            f"select\n{_lines(items)}\nfrom {self._reader(all_varchar=True)}\n"
            "-- Leave out the blank rows that spreadsheets save. The first test is the quick one.\n"
            f"where {identifier(spec.y.reads[0])} > ' ' or trim(concat(*columns(*))) <> ''\n"
        )

    def _converted(self, name: str, kind: str) -> str:
        """A select item that gives the value, NULL for a mark of a missing one, or an error."""
        column = identifier(name)
        if kind == "varchar":
            return column
        value, complaint = self._parsed(column, kind)
        before, after = literal(f"`{name}` holds '"), literal(f"', which is not {complaint}")
        return (
            f"coalesce(\n        {value},\n"
            f"        case when lower(trim({column})) not in {MISSING}\n"
            f"            then error({before} || {column} || {after})\n"
            f"        end\n    ) as {column}"
        )

    def _parsed(self, column: str, kind: str) -> tuple[str, str]:
        """SQL that is NULL unless the text is of this kind, and what to say of other text."""
        if kind == "boolean":
            return f"try_cast(trim({column}) as boolean)", "true or false. Correct it."
        if kind == "double":
            # DuckDB would read 2024_01 as 202401, and beside decimal commas 1.234 means 1234.
            has_commas = self.decimal == ","
            text = f"replace({column}, ',', '.')" if has_commas else column
            others = "._" if has_commas else "_"
            is_plain = " and ".join(f"not contains({column}, '{mark}')" for mark in others)
            return (
                f"case when {is_plain} then try_cast({text} as double) end",
                "a number. Correct it, or pass --decimal, --date-format or --categorical.",
            )
        if self.date_format:
            # The reader calls a column DATE even where the format has a time of day.
            exact = "timestamptz" if re.search("%-?[HI]", self.date_format) else kind
            return (
                f"cast(try_strptime({column}, {literal(self.date_format)}) as {exact})",
                f"like {self.date_format}. Correct it, or --date-format.",
            )
        pattern = YEAR_FIRST + (r"\s*" if kind == "date" else "([ T].*)?")
        is_year_first = f"regexp_full_match({column}, '{pattern}')"
        return (
            f"case when {is_year_first} then try_cast({column} as {kind}) end",
            "a date like 2024-01-31. Correct it, or pass --date-format, as in '%d/%m/%Y'.",
        )

    def _reader(self, **csv_options: object) -> str:
        # A folder named like `year=2024` must not become a column.
        options: dict[str, object] = {"hive_partitioning": False}
        if not is_parquet(self.path):
            # Guessed from a sample, the quote could be missed, and a row could pass for a comment.
            options |= {"header": True, "quote": '"', "escape": '"', "comment": ""}
            options |= {"delim": self.delimiter, "encoding": self.encoding, "skip": self.skip}
            options |= csv_options
        arguments = [literal(glob.escape(str(self.path.absolute())))] + [
            f"{name} = {_sql_value(value)}" for name, value in options.items() if value is not None
        ]
        return f"read_{'parquet' if is_parquet(self.path) else 'csv'}(\n{_lines(arguments)}\n)"


def _refuse_integer_division(spec: Specification) -> None:
    """On a DOUBLE, DuckDB's `//` and its other name `divide` keep the fraction."""
    for variable in spec.numbers + spec.labels:
        unquoted = re.sub(r"""'[^']*'|"[^"]*\"""", "", variable.sql)
        if re.search(r"//|\bdivide\s*\(", unquoted, re.IGNORECASE):
            raise CommandError(
                f"{variable.sql!r} would not round, as a CSV file's numbers are read as DOUBLE."
                " Write floor(a / b) in place of a // b."
            )


def _csv_type(name: str, guessed: str, spec: Specification) -> str:
    """A type that no later row can be rounded to, or merged by."""
    is_computed_with = any(name in v.reads for v in spec.numbers)
    if any(v.column == name for v in spec.labels) and not is_computed_with:
        return "varchar"  # 01 is not 1
    if guessed.startswith("TIMESTAMP"):
        return "timestamptz"  # keeps an offset that only later rows have
    if guessed in ("DATE", "BOOLEAN"):
        return guessed.lower()
    is_number = guessed not in ("VARCHAR", "TIME") or any(v.column == name for v in spec.numbers)
    return "double" if is_number else "varchar"


def _sql_value(value: object) -> str:
    if isinstance(value, list):
        return "[" + ", ".join(map(literal, value)) + "]"
    return literal(value) if isinstance(value, str) else str(value).lower()


def _lines(items: list[str]) -> str:
    return ",\n".join("    " + item for item in items)
