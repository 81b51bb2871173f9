"""The query that reads a CSV or Parquet file: one call to DuckDB's reader."""

import glob
from dataclasses import dataclass
from pathlib import Path

import duckdb

from dbt_ols.command.quoting import identifier, literal
from dbt_ols.command.specification import Specification

MISSING = ["", "NA", "Na", "na", "N/A", "n/a", "NULL", "Null", "null"]
YEAR_FIRST = r"\s*\d{4}[-/]\d\d?[-/]\d\d?"


@dataclass(frozen=True)
class DataFile:
    path: Path
    delimiter: str | None
    decimal: str | None
    encoding: str | None
    skip: int | None
    date_format: str | None

    @property
    def is_parquet(self) -> bool:
        return self.path.suffix.lower() in (".parquet", ".pq")

    def columns(self, connection: duckdb.DuckDBPyConnection) -> dict[str, str]:
        """Name → type. For CSV, the type is DuckDB's guess from the first rows."""
        reader = self._reader(dateformat=self.date_format, timestampformat=self.date_format)
        return {row[0]: row[1] for row in connection.execute(f"describe from {reader}").fetchall()}

    def query(self, columns: dict[str, str], spec: Specification) -> str:
        """The columns that `spec` reads."""
        used = [c for c in columns if any(c in v.reads for v in spec.numbers + spec.labels)]
        if self.is_parquet:
            return _select([identifier(name) for name in used], self._reader())

        types = {name: _csv_type(name, columns[name], spec) for name in used}
        reader = self._reader(
            all_varchar=True,
            types={name: kind for name, kind in types.items() if kind in ("double", "boolean")},
            force_not_null=[name for name, kind in types.items() if kind == "varchar"],
        )
        # Looking at y first spares most rows the slower look at every column.
        # DuckDB refuses `is not null` in a condition that has *columns().
        y = spec.y.reads[0]
        has_value = "<> ''" if types[y] == "varchar" else "is distinct from null"
        return (
            _select([self._csv_column(name, kind) for name, kind in types.items()], reader)
            + "-- Leave out the blank rows that spreadsheets save.\n"
            + f"where {identifier(y)} {has_value} or concat(*columns(*)) <> ''\n"
        )

    def _csv_column(self, name: str, kind: str) -> str:
        column = identifier(name)
        if kind == "varchar":
            return f"nullif({column}, '') as {column}"
        if kind in ("double", "boolean"):
            return column
        if self.date_format:
            parsed = f"strptime({column}, {literal(self.date_format)})"
            return f"cast({parsed} as {kind}) as {column}"
        # Left to itself, the reader would guess whether 01/02/2024 is in January or February.
        pattern = YEAR_FIRST + (r"\s*" if kind == "date" else "([ T].*)?")
        before = literal(f"`{name}` holds '")
        after = literal("', which is not like 2024-01-31. Pass --date-format, as in '%d/%m/%Y'.")
        return (
            f"case\n        when not regexp_full_match({column}, '{pattern}')"
            f"\n            then error({before} || {column} || {after})"
            f"\n        else cast({column} as {kind})\n    end as {column}"
        )

    def _reader(self, **csv_options: object) -> str:
        # A folder named like `year=2024` must not become a column.
        options: dict[str, object] = {"hive_partitioning": False}
        if not self.is_parquet:
            # Guessed from a sample, the quote could be missed, and a row could pass for a comment.
            options |= {"header": True, "quote": '"', "escape": '"', "comment": ""}
            options |= {"delim": self.delimiter, "decimal_separator": self.decimal}
            options |= {"encoding": self.encoding, "skip": self.skip, "nullstr": MISSING}
            options |= csv_options
        arguments = [literal(glob.escape(str(self.path.absolute())))] + [
            f"{name} = {_sql_value(value)}"
            for name, value in options.items()
            if value not in (None, [], {})
        ]
        return f"read_{'parquet' if self.is_parquet else 'csv'}(\n{_lines(arguments)}\n)"


def _csv_type(name: str, guessed: str, spec: Specification) -> str:
    """A type that no later row can be rounded to, or merged by."""
    if any(v.column == name for v in spec.labels):
        return "varchar"  # 01 is not 1, and NA can be a region
    if guessed.startswith("TIMESTAMP"):
        return "timestamptz"  # keeps an offset that only later rows have
    if guessed in ("DATE", "BOOLEAN"):
        return guessed.lower()
    is_number = guessed not in ("VARCHAR", "TIME") or any(v.column == name for v in spec.numbers)
    return "double" if is_number else "varchar"


def _sql_value(value: object) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{literal(k)}: {literal(v)}" for k, v in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(literal, value)) + "]"
    return literal(value) if isinstance(value, str) else str(value).lower()


def _select(items: list[str], source: str) -> str:
    return f"select\n{_lines(items)}\nfrom {source}\n"


def _lines(items: list[str]) -> str:
    return ",\n".join("    " + item for item in items)
