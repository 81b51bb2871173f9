"""Totals in a text file, which are named by their line and may be followed by notes."""

from itertools import islice

from dbt_ols.errors import Error, Option
from dbt_ols.files.file import File
from dbt_ols.files.table import Record, Table
from dbt_ols.sql import Connection
from dbt_ols.totals.suspects import Window, wording
from dbt_ols.totals.verdict import KEEP, first_label, first_total, is_a_last_total, total_error


def refuse_total_lines(
    connection: Connection, table: Table, head: Window, rows: str, file: File
) -> None:
    """`rows` has the `screened` columns of the loaded table."""
    found = first_total(connection, rows, head, spares_last=file.skip_last == 0)
    if found is not None:
        filled = (row for row in table.rows() if "".join(row.cells).strip(" "))
        raise _error(table, next(islice(filled, found, None)), file)

    last = table.last_row()
    if file.skip_last == 0 or last is None or last.cells == table.header.cells:
        return
    if is_a_last_total(last.cells, head):
        raise _error(table, table.numbered_last_row(), file)


def totals_error(table: Table, row: Record, file: File) -> Error | None:
    """For a row that could not be read, perhaps because it has the label in a column of numbers."""
    if row == table.numbered_last_row() and (wording(first_label(row.cells)) or row.n_filled == 1):
        return _error(table, row, file)
    return None


def _error(table: Table, row: Record, file: File) -> Error:
    if any(later.index > row.index and later.n_filled for later in table.rows()):
        return total_error(row)
    return Error(
        f"{row} looks like a total or a note. Pass ",
        Option("skip_last", (file.skip_last or 0) + 1),
        " to leave it out, or ",
        KEEP if file.skip_last else Option("skip_last", 0),
        " if it is an observation.",
    )
