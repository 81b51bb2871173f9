"""A data file, and the options that settle what the file itself cannot."""

import codecs
import os
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, fields
from pathlib import Path

from dbt_ols.errors import Error, Option

STANDARD_INPUT = "-"
PARQUET = (".parquet", ".pq")
WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")


@dataclass(frozen=True)
class File:
    """A CSV, Excel or Parquet file. The options are those of the `dbt-ols fit` command."""

    path: str | os.PathLike[str]
    _: KW_ONLY
    delimiter: str | None = None
    decimal: str | None = None
    missing: str | Sequence[str] | None = None
    date_format: str | None = None
    encoding: str | None = None
    skip_last: int | None = None
    sheet: str | None = None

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
            kind, unused = "Parquet", [field.name for field in fields(self)[1:]]
        elif self.is_workbook:
            kind, unused = "a workbook", ["delimiter", "encoding"]
        else:
            kind, unused = "CSV", ["sheet"]
        for name in unused:
            if getattr(self, name) is not None:
                raise Error(Option(name), f" does not apply to {kind}. Leave it out.")

        rules = [
            ("delimiter", self.separator is None or len(self.separator) == 1, "one character"),
            ("decimal", self.decimal in (None, ".", ","), "'.' or ','"),
            ("skip_last", (self.skip_last or 0) >= 0, "a number of lines, 0 or more"),
        ]
        for name, is_met, wanted in rules:
            if not is_met:
                raise Error(Option(name), f" takes {wanted}.")

    def not_text(self) -> Error:
        problem = f"{self.path} is not {self.codec.upper()} text."
        formats = " The formats that can be read are CSV, Excel (.xlsx) and Parquet (.parquet)."
        other = [
            " For CSV in another encoding, such as cp1252 or utf-16, pass ",
            Option("encoding"),
        ]
        return Error(problem, formats, *([] if self.encoding else [*other, "."]))
