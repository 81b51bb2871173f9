"""SQL that turns the text of a cell into a value.

Left to itself, DuckDB's reader would round a late decimal, guess whether 01/02/2024 is in January,
and take the region NA for a missing value.
"""

import re
from contextlib import suppress
from typing import Literal

from dbt_ols import macros
from dbt_ols.core.sql import identifier, literal, literals
from dbt_ols.files.file import File

# A code is a number or date that names something. It stays text, since store 01 is not store 1.
Kind = Literal["number", "date", "timestamp", "timestamptz", "boolean", "text", "code"]

NOUNS = {"number": "a number", "boolean": "true or false"}
SPREADSHEET_ERRORS = ("#n/a", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!")
MISSING = ("", "na", "n/a", "null", "nan", "#spill!", "#calc!", *SPREADSHEET_ERRORS)
YEAR_FIRST = r"\d{4}[-/]\d\d?[-/]\d\d?"
UTC_OFFSET = r".*:\d\d(\.\d+)? ?(Z|UTC|[-+]\d\d(:?\d\d)?)"
# With a month's name and a whole year, the order is not in doubt.
NAMED_MONTHS = ("%d %b %Y", "%d %B %Y", "%d-%b-%Y", "%b %d, %Y", "%B %d, %Y", "%b %Y", "%B %Y")
CURRENCY = "[$€£¥₹]"
SPACES = r" \x{a0}\x{202f}'\x{2019}"  # these separate thousands beside either decimal mark


def converted(name: str, kind: Kind, file: File) -> str:
    """The column's value, NULL for a mark of a missing one, or else an error."""
    column = identifier(name)
    is_present = f"not {is_missing(column, file)}"
    if kind == "code":
        return f"case when {is_present} then trim({column}) end"
    if kind == "text":
        marks = literals(["", *file.missing_marks])
        return f"case when trim({column}) not in ({marks}) then nfc_normalize(trim({column})) end"
    before, after = literal(f"`{name}` holds '"), literal(f"', which is not {noun(kind, file)}.")
    complaint = f"case when {is_present} then error({before} || {column} || {after}) end"
    value = "coalesce(\n        " + ",\n        ".join([*_readings(column, kind, file), complaint])
    value += "\n    )"
    if not file.missing_marks:
        return value
    for mark in file.missing_marks if kind == "number" else []:
        with suppress(ValueError):  # the mark -999 also stands for -999.0
            value = f"nullif({value}, cast('{float(mark)}' as double))"
    return f"case when trim({column}) not in ({literals(file.missing_marks)}) then {value} end"


def noun(kind: Kind, file: File) -> str:
    return NOUNS.get(kind, f"a date like {file.date_format or '2024-01-31'}")


def is_missing(column: str, file: File) -> str:
    marks = [*MISSING, *map(str.lower, file.missing_marks)]
    return f"(lower(trim({column})) in ({literals(marks)}))"


def parsed(column: str, kind: Kind, file: File) -> str:
    """NULL unless the text is of this kind."""
    return f"coalesce({', '.join(_readings(column, kind, file))})"


def formatted_time(column: str, formats: list[str]) -> str:
    """%Y would take 1/5/23 for the year 23."""
    value = f"try_strptime(trim({column}), [{literals(formats)}])"
    return f"case when year({value}) >= 1000 then {value} end"


def _readings(column: str, kind: Kind, file: File) -> list[str]:
    """The quickest comes first, and the next is evaluated only for the cells that it leaves."""
    if kind == "boolean":
        return [f"try_cast(trim({column}) as boolean)"]
    if kind == "number":
        return [_plain_number(column, file), _formatted_number(column, file)]
    pattern = YEAR_FIRST + ("" if kind == "date" else "([ T].*)?")
    # By way of TIMESTAMPTZ, an offset that only later rows have is not lost.
    time = f"try_cast(replace(replace(trim({column}), ' +', '+'), ' -', '-') as timestamptz)"
    value = f"try_cast(trim({column}) as date)" if kind == "date" else time
    readings = [
        *([formatted_time(column, [file.date_format])] if file.date_format else []),
        f"case when regexp_full_match(trim({column}), '{pattern}') then {value} end",
        formatted_time(column, list(NAMED_MONTHS)),
    ]
    return [f"cast({reading} as {kind})" for reading in readings]


def _plain_number(column: str, file: File) -> str:
    """By the macros' rules. Beside decimal commas, 1.234 is left for the rule on thousands."""
    if file.decimal != ",":
        return macros.number_in(column)
    number = macros.number_in(f"replace({column}, ',', '.')")
    return f"case when not contains({column}, '.') then {number} end"


def _formatted_number(column: str, file: File) -> str:
    """As a spreadsheet shows it: 5%, $2.71, 1,719.0, and (3.5) for a loss."""
    decimal = file.decimal or "."
    mark = f"[{SPACES}{ {'.': ',', ',': '.', None: ''}[file.decimal] }]"
    point, whole = re.escape(decimal), rf"(\d+|[1-9]\d{{0,2}}({mark}\d{{2,3}})*{mark}\d{{3}})"
    digits = rf"({whole}({point}\d*)?|{point}\d+)([eE][-+]?\d+)?"
    amount = rf"({CURRENCY}\pZ*{digits}|{digits}(\pZ*(%|{CURRENCY}))?)"
    # No `trim` here: DuckDB would share it with the test for a missing value, and trim every cell.
    pattern = rf"\pZ*([-+−]?{amount}|{CURRENCY}\pZ*[-−]{digits}|\({amount}\))\pZ*"
    bare = f"regexp_replace(replace({column}, '−', '-'), '[^-0-9eE{decimal}]', '', 'g')"
    return (
        f"case when regexp_full_match({column}, {literal(pattern)})\n"
        f"            then try_cast(replace({bare}, ',', '.') as double)\n"
        f"            / if(contains({column}, '%'), 100, 1) * if(contains({column}, '('), -1, 1)\n"
        "        end"
    )
