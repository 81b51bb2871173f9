"""Rows that sum the others, which would otherwise be fitted as observations."""

import math
from collections.abc import Iterator
from itertools import groupby, islice

from dbt_ols.errors import Error, Option
from dbt_ols.files.file import File
from dbt_ols.files.sums import Column, blocks_between, evidence
from dbt_ols.files.suspects import MOST_ROWS, WORDINGS, Family, Head, Suspects, wording
from dbt_ols.files.table import Record, Table
from dbt_ols.sql import Connection

# The evidence that the figures must add to each sign. Colgate Total and Total Care are products.
BITS = {
    "total": 2,
    "word": 5,
    "ends with word": 7,
    "has word": 8,
    "blank": 9,
    "end": 10,
    "shared": 18,
    "figures": 18,
}
LARGER = 1.5  # than the other rows, on average, for rows called Total


def refuse_totals(connection: Connection, table: Table, head: Head, rows: str, file: File) -> None:
    """`rows` is the loaded table, with the column of `head.mark()` if there is one."""
    found = _first_total(head.suspects(), file, head.is_whole)
    if found is None and not head.is_whole:
        found = _first_total(head.later_suspects(connection, rows), file, is_whole=True)
    if found is not None:
        filled = (row for row in table.rows() if "".join(row.cells).strip(" "))
        raise _error(table, next(islice(filled, found, None)), file)

    last = table.last_row()
    if file.skip_last == 0 or last is None or last.cells == table.header.cells:
        return
    # On the last row a bare word is enough, and so is any such label beside an empty cell.
    sign = _wording_of(last)
    if sign in ("subtotal", "total", "word") or (sign and _has_new_gap(last, head)):
        raise _error(table, table.numbered_last_row(), file)


def totals_error(table: Table, row: Record, file: File) -> Error | None:
    """For a row that could not be read, perhaps because it has the label in a column of numbers."""
    if row == table.numbered_last_row() and (_wording_of(row) or row.n_filled == 1):
        return _error(table, row, file)
    return None


def _first_total(suspects: Suspects, file: File, is_whole: bool) -> int | None:
    """The number of its row. Subtotals come before a grand total, as they need more of the user."""
    n_places = len(suspects.rows)
    observation = n_places - 1 if is_whole and file.skip_last == 0 else None
    places = (
        family.places[0]
        for family in suspects.families
        if family.places[0] != observation and _are_totals(family, suspects.columns, n_places)
    )
    return min((suspects.rows[place] for place in places), default=None)


def _are_totals(family: Family, columns: list[Column], n_places: int) -> bool:
    if family.sign == "subtotal":
        return any(column.runs[place].n for column in columns for place in family.places)
    if family.sign == "total" and any(_are_larger(column, family.places) for column in columns):
        return True
    totals, is_worded = family.places[:MOST_ROWS], family.sign in WORDINGS
    layouts = blocks_between(family.places[: MOST_ROWS + 1], n_places)
    if is_worded and family.labels:
        layouts.append(list(_blocks_of_one_label(family.labels, totals)))
    # Each further column is another chance of a coincidence.
    needed = BITS[family.sign] + math.log2(max(1, len(columns) / 2))
    return any(
        evidence(columns, totals, blocks[:MOST_ROWS], means=is_worded) >= needed
        for blocks in layouts
    )


def _are_larger(column: Column, places: tuple[int, ...]) -> bool:
    """Such rows may sum others that are not next to them, or not in the file."""
    n, total = sum(column.runs[p].n for p in places), sum(column.values[p] for p in places)
    n_others, others = column.counts[-1] - n, column.sums[-1] - total
    is_positive = all(run.low >= 0 for run in column.runs)
    return bool(is_positive and n and n_others) and total / n > LARGER * others / n_others


def _blocks_of_one_label(labels: tuple[str, ...], totals: tuple[int, ...]) -> Iterator[range]:
    """For a file in which only some blocks have a subtotal."""
    for place in totals:
        length = next((len(list(run)) for _, run in groupby(reversed(labels[:place]))), 0)
        yield range(place - length, place)


def _wording_of(row: Record) -> str | None:
    return wording(next(filter(None, map(str.strip, row.cells)), ""))


def _has_new_gap(last: Record, head: Head) -> bool:
    columns = zip(last.cells, head.texts.values(), strict=False)
    return any(not cell.strip() and all(texts[:-1]) for cell, texts in columns)


def _error(table: Table, row: Record, file: File) -> Error:
    keep = Option("keep_totals", True)
    if any(later.index > row.index and later.n_filled for later in table.rows()):
        return Error(
            f"{row} looks like a total of other rows. Delete every such row, or pass ",
            keep,
            " if they are observations.",
        )
    return Error(
        f"{row} looks like a total or a note. Pass ",
        Option("skip_last", (file.skip_last or 0) + 1),
        " to leave it out, or ",
        keep if file.skip_last else Option("skip_last", 0),
        " if it is an observation.",
    )
