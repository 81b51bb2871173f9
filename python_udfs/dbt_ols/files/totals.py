"""A last row that sums the others, which would otherwise be fitted as an observation."""

import re

from dbt_ols.errors import Error, Option
from dbt_ols.files.table import Record, Table
from dbt_ols.sql import Connection, identifier

LABEL = re.compile(r"((grand |sub-?)?totals?\b.*|sum|average|mean|overall):?", re.IGNORECASE)
FEWEST_ROWS = 4  # of three rows, the last is often the sum by chance
ROUNDING = 1e-4


def refuse_totals(connection: Connection, table: Table, rows: str, numbers: list[str]) -> None:
    """By its label, or in any language by its figures."""
    last = table.last_row()
    if last is None or last.cells == table.header.cells:
        return
    has_label = not re.fullmatch(r"[-+\d.,e]+", last.cells[0].strip() if last.cells else "")
    if _is_labelled(last) or (has_label and _is_sum(connection, rows, numbers)):
        raise _error(table.numbered_last_row())


def totals_error(table: Table, row: Record) -> Error | None:
    """For a row that could not be read, perhaps because it has the label in a column of numbers."""
    is_last = row == table.numbered_last_row()
    return _error(row) if is_last and (_is_labelled(row) or row.n_filled == 1) else None


def _is_labelled(row: Record) -> bool:
    return bool(LABEL.fullmatch(next(filter(None, map(str.strip, row.cells)), "")))


def _is_sum(connection: Connection, rows: str, numbers: list[str]) -> bool:
    if len(numbers) < 2:
        return False
    tests = [
        f"abs(sum({c}) / nullif(arg_max_null({c}, rowid), 0) - 2) < {ROUNDING}"
        for c in map(identifier, numbers)
    ]
    query = f"select count(*) >= {FEWEST_ROWS} and {' and '.join(tests)} from {rows}"
    return bool(connection.execute(query).fetchall()[0][0])


def _error(row: Record) -> Error:
    return Error(
        f"{row} looks like a total or a note. Pass ",
        Option("skip_last", 1),
        " to leave it out, or ",
        Option("skip_last", 0),
        " if it is an observation.",
    )
