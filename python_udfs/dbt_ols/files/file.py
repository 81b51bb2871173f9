"""A data file, and the options that say how it was saved."""

import codecs
import os
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, fields
from pathlib import Path

from dbt_ols.errors import Error, Option

STANDARD_INPUT = "-"
PARQUET = (".parquet", ".pq")
WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
THOUSANDS = (",", ".", " ", "'", "_")


@dataclass(frozen=True)
class File:
    """A CSV, Excel or Parquet file. The options are those of the `dbt-ols fit` command."""

    path: str | os.PathLike[str]
    _: KW_ONLY
    delimiter: str | None = None
    decimal: str | None = None
    thousands: str | None = None
    missing: str | Sequence[str] | None = None
    date_format: str | None = None
    encoding: str | None = None
    skip: int | None = None
    skip_last: int | None = None
    keep_totals: bool | None = None
    sheet: str | None = None
    tidy_lines: bool | None = None

    @property
    def location(self) -> Path:
        return Path(self.path).expanduser()

    @property
    def is_standard_input(self) -> bool:
        return os.fspath(self.path) == STANDARD_INPUT

    @property
    def is_parquet(self) -> bool:
        return self.location.suffix.lower() in PARQUET

    @property
    def is_workbook(self) -> bool:
        return self.location.suffix.lower() in WORKBOOKS

    @property
    def separator(self) -> str | None:
        return "\t" if self.delimiter == r"\t" else self.delimiter

    @property
    def decimal_mark(self) -> str:
        return self.decimal or ("," if self.thousands == "." else ".")

    @property
    def missing_marks(self) -> list[str]:
        marks = [self.missing] if isinstance(self.missing, str) else self.missing or []
        return [str(mark).strip() for mark in marks]

    @property
    def codec(self) -> str:
        """Python's own name for the encoding."""
        try:
            return codecs.lookup(self.encoding or "utf-8").name
        except LookupError:
            names = "utf-8, utf-16, latin-1 or cp1252"
            raise Error(Option("encoding"), f" takes a name such as {names}.") from None

    def check(self) -> None:
        """Refuse a path or an option that cannot work."""
        if not self.is_standard_input and not self.location.is_file():
            raise Error(f"{self.path} is not a file.")
        if self.is_parquet:
            kind, unused = "Parquet", [f.name for f in fields(self)[1:] if f.name != "keep_totals"]
        elif self.is_workbook:
            kind, unused = "a workbook", ["delimiter", "encoding"]
        else:
            kind, unused = "CSV", ["sheet"]
        for name in unused:
            if getattr(self, name) is not None:
                raise Error(Option(name), f" does not apply to {kind}. Leave it out.")

        rules = [
            ("delimiter", self.separator is None or len(self.separator) == 1, "one character"),
            ("decimal", self.decimal_mark in (".", ","), "'.' or ','"),
            ("thousands", self.thousands in (None, *THOUSANDS), f"one of {list(THOUSANDS)}"),
            ("thousands", self.thousands != self.decimal_mark, "another mark than the decimal one"),
            # A cell's own number and the same digits as text cannot be told apart.
            ("thousands", not (self.is_workbook and self.thousands == "."), "no '.' in a workbook"),
            ("skip", (self.skip or 0) >= 0, "a number of lines, 0 or more"),
            ("skip_last", (self.skip_last or 0) >= 0, "a number of lines, 0 or more"),
        ]
        for name, is_met, wanted in rules:
            if not is_met:
                raise Error(Option(name), f" takes {wanted}.")
