"""SQL that turns the text of a cell into a value.

Left to itself, DuckDB's reader would round a late decimal, guess whether 01/02/2024 is in January,
and take the region NA for a missing value.
"""

import re
from contextlib import suppress
from typing import Literal

from dbt_ols.files.file import File
from dbt_ols.sql import identifier, literal, literals

Kind = Literal["number", "date", "timestamp", "timestamptz", "boolean", "text"]

NOUNS = {"number": "a number", "boolean": "true or false"}
SPREADSHEET_ERRORS = ("#n/a", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!")
MISSING = ("", "na", "n/a", "null", "nan", *SPREADSHEET_ERRORS)
YEAR_FIRST = r"\d{4}[-/]\d\d?[-/]\d\d?"
UTC_OFFSET = r".*:\d\d(\.\d+)? ?(Z|UTC|[-+]\d\d(:?\d\d)?)"
# With a month's name and a whole year, the order is not in doubt.
NAMED_MONTHS = ("%d %b %Y", "%d %B %Y", "%d-%b-%Y", "%b %d, %Y", "%B %d, %Y", "%b %Y", "%B %Y")
CURRENCY = "[$€£¥₹]"
LIKE_THOUSANDS = {" ": r"[ \x{a0}\x{202f}]", "'": r"['\x{2019}]"}


def converted(name: str, kind: Kind, file: File) -> str:
    """The column's value, NULL for a mark of a missing one, or else an error."""
    column = identifier(name)
    if kind == "text":
        marks = literals(["", *file.missing_marks])
        return f"case when trim({column}) not in ({marks}) then nfc_normalize(trim({column})) end"
    before, after = literal(f"`{name}` holds '"), literal(f"', which is not {noun(kind)}.")
    is_present = f"not {is_missing(column, file)}"
    complaint = f"case when {is_present} then error({before} || {column} || {after}) end"
    value = "coalesce(\n        " + ",\n        ".join([*_readings(column, kind, file), complaint])
    value += "\n    )"
    if not file.missing_marks:
        return value
    for mark in file.missing_marks if kind == "number" else []:
        with suppress(ValueError):  # the mark -999 also stands for -999.0
            value = f"nullif({value}, cast('{float(mark)}' as double))"
    return f"case when trim({column}) not in ({literals(file.missing_marks)}) then {value} end"


def noun(kind: Kind) -> str:
    return NOUNS.get(kind, "a date like 2024-01-31")


def is_missing(column: str, file: File) -> str:
    marks = [*MISSING, *map(str.lower, file.missing_marks)]
    return f"(lower(trim({column})) in ({literals(marks)}))"


def parsed(column: str, kind: Kind, file: File) -> str:
    """NULL unless the text is of this kind."""
    return f"coalesce({', '.join(_readings(column, kind, file))})"


def _readings(column: str, kind: Kind, file: File) -> list[str]:
    """The quickest comes first, and the next is evaluated only for the cells that it leaves."""
    if kind == "boolean":
        return [f"try_cast(trim({column}) as boolean)"]
    if kind == "number":
        return [_plain_number(column, file), _formatted_number(column, file)]
    text = f"trim({column})"
    if file.date_format:
        return [_formatted_time(text, kind, [file.date_format])]
    pattern = YEAR_FIRST + ("" if kind == "date" else "([ T].*)?")
    # By way of TIMESTAMPTZ, an offset that only later rows have is not lost.
    value = f"try_cast({text} as {'date' if kind == 'date' else 'timestamptz'})"
    return [
        f"case when regexp_full_match({text}, '{pattern}') then cast({value} as {kind}) end",
        _formatted_time(text, kind, list(NAMED_MONTHS)),
    ]


def _plain_number(column: str, file: File) -> str:
    """DuckDB would read 2024_01 as 202401 and +-1 as -1. Beside decimal commas, 1.234 is 1234."""
    has_commas = file.decimal_mark == ","
    text = f"replace({column}, ',', '.')" if has_commas else column
    marks = ["_", "+", *(["."] if has_commas else [])]
    is_plain = " and ".join(f"not contains({column}, '{mark}')" for mark in marks)
    return f"case when {is_plain} then try_cast({text} as double) end"


def _formatted_number(column: str, file: File) -> str:
    """As a spreadsheet shows it: 5%, $2.71, (3.5) for a loss, and 1,719.0 if that was asked for."""
    point, whole = re.escape(file.decimal_mark), r"\d+"
    if file.thousands:
        mark = LIKE_THOUSANDS.get(file.thousands, re.escape(file.thousands))
        whole = rf"(\d+|[1-9]\d{{0,2}}({mark}\d{{2,3}})*{mark}\d{{3}})"
    digits = rf"({whole}({point}\d*)?|{point}\d+)([eE][-+]?\d+)?"
    amount = rf"({CURRENCY}\pZ*{digits}|{digits}(\pZ*(%|{CURRENCY}))?)"
    # No `trim` here: DuckDB would share it with the test for a missing value, and trim every cell.
    pattern = rf"\pZ*([-+−]?{amount}|{CURRENCY}\pZ*[-−]{digits}|\({amount}\))\pZ*"
    bare = f"regexp_replace(replace({column}, '−', '-'), '[^-0-9eE{file.decimal_mark}]', '', 'g')"
    return (
        f"case when regexp_full_match({column}, {literal(pattern)})\n"
        f"            then try_cast(replace({bare}, ',', '.') as double)\n"
        f"            / if(contains({column}, '%'), 100, 1) * if(contains({column}, '('), -1, 1)\n"
        "        end"
    )


def _formatted_time(text: str, kind: Kind, formats: list[str]) -> str:
    """%Y would take 1/5/23 for the year 23."""
    value = f"try_strptime({text}, [{literals(formats)}])"
    return f"case when year({value}) >= 1000 then cast({value} as {kind}) end"
