"""Whether a table has totals, by the labels and the figures of its suspects."""

import math
import re
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise

from dbt_ols.errors import Error, Option
from dbt_ols.files import kinds
from dbt_ols.files.table import excerpt
from dbt_ols.specification import Specification
from dbt_ols.sql import Connection, column_types
from dbt_ols.totals.screen import Screen, screened
from dbt_ols.totals.sums import Column, blocks_between, evidence
from dbt_ols.totals.suspects import (
    MOST_ROWS,
    WINDOW_ROWS,
    WORD,
    WORDINGS,
    Family,
    Suspects,
    Window,
    wording,
)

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
NOT_A_CELL = r"STRUCT|MAP|BLOB|.*\]$"
KEEP = Option("keep_totals", True)


def refuse_totals(
    connection: Connection, relation: str, spec: Specification, tail: str | None = None
) -> None:
    """For Parquet or a frame. `tail` has the last rows, if that is the quicker way to them."""
    types = column_types(connection, relation)
    used = {
        name: "text" if kinds.is_label(name, spec) else kinds.of_type(types[name])
        for name in spec.reads(types)
    }
    # Lists, structs and blobs are neither labels nor figures, and may be long.
    columns = [n for n, t in types.items() if n in used or not re.match(NOT_A_CELL, t)]
    head = end = Window.read(connection, relation, columns, used)
    if not head.is_last:
        end = _tail(connection, relation, columns, head, tail)
    found = first_total(connection, relation, head, end)
    if found is None and end.rows and is_a_last_total(end.cells(-1), head):
        found = end.rows[-1]
    if found is not None:
        one = f"(from {relation} limit 1 offset {found})"
        row = Window.read(connection, one, columns, used).cells(0)
        place = f"row {found + 1} of {_count(connection, relation)}"
        raise total_error(f"{place} ({excerpt(','.join(row))})")


def first_total(
    connection: Connection,
    relation: str,
    head: Window,
    tail: Window | None = None,
    spares_last: bool = False,
) -> int | None:
    """The number of its row. Subtotals come before a grand total, as they need more of the user."""
    found = _first_among(head.suspects(), spares_last and head.is_last)
    if found is not None or head.is_last:
        return found
    labels, figures = screened(head)
    if not figures:
        return None
    tail = tail or _tail(connection, relation, labels + figures, head)
    screen = Screen(connection, relation, _count(connection, relation), head, tail)
    return _first_among(screen.suspects(), spares_last)


def is_a_last_total(cells: Sequence[str], head: Window) -> bool:
    """On the last row a bare word is enough, and so is any such label beside an empty cell."""
    label = first_label(cells)
    sign = wording(label)
    columns = list(zip(cells, head.texts.values(), strict=False))
    if sign == "word":  # unless it is a category, such as an Average rating
        return not any(label in texts[:-1] for _, texts in columns)
    has_new_gap = any(not cell.strip() and all(texts[:-1]) for cell, texts in columns)
    return sign in ("subtotal", "total") or bool(sign and has_new_gap)


def first_label(cells: Sequence[str]) -> str:
    return next(filter(None, map(str.strip, cells)), "")


def total_error(row: object) -> Error:
    return Error(
        f"{row} looks like a total of other rows. Delete every such row, or pass ",
        KEEP,
        " if they are observations.",
    )


def _count(connection: Connection, relation: str) -> int:
    return int(connection.execute(f"select count(*) from {relation}").fetchall()[0][0])


def _tail(
    connection: Connection, relation: str, names: list[str], head: Window, rows: str | None = None
) -> Window:
    start = _count(connection, relation) - WINDOW_ROWS
    used = {name: kind for name, kind in head.used.items() if name in names}
    rows = rows or f"(from {relation} limit {WINDOW_ROWS} offset {start})"
    return Window.read(connection, rows, names, used, start=start)


def _first_among(suspects: Suspects, spares_last: bool) -> int | None:
    n_places = len(suspects.rows)
    spared = n_places - 1 if spares_last else None
    places = (_first_of(family, suspects.columns, n_places) for family in suspects.families)
    return min((suspects.rows[p] for p in places if p is not None and p != spared), default=None)


def _first_of(family: Family, columns: list[Column], n_places: int) -> int | None:
    """The place of the family's first total, if it is a family of totals."""
    sign, labels, places = family.sign, family.labels, family.places
    if sign in ("ends with word", "has word") and _name_their_blocks(labels, places):
        sign = "total"
    if sign == "subtotal":
        return next((p for p in places if any(column.runs[p].n for column in columns)), None)
    # Each further column is another chance of a coincidence.
    chances, is_worded = math.log2(max(1, len(columns) / 2)), sign in WORDINGS
    if is_worded or sign == "blank":
        # Such rows may sum others that are not next to them, or not in the table.
        sums = family.sums or [column.run_of(places) for column in columns]
        for column, run in zip(columns, sums, strict=True):
            if column.is_larger(run) and (
                sign == "total" or column.rollup_bits(run) >= BITS["blank"] + chances
            ):
                return places[0]

    totals = places[:MOST_ROWS]
    layouts = [(b[:MOST_ROWS], sign) for b in blocks_between(places[: MOST_ROWS + 1], n_places)]
    # In a block of North rows, the family of North is no list of its totals.
    if is_worded or (labels and all(b - a > 1 for a, b in pairwise(totals))):
        layouts.append(
            (list(_blocks_of_one_label(labels, totals)), sign if is_worded else "shared")
        )
    for blocks, needed in layouts:
        if evidence(columns, totals, blocks, is_worded) >= BITS[needed] + chances:
            return totals[0]
    return None


def _name_their_blocks(labels: tuple[str, ...], places: tuple[int, ...]) -> bool:
    """As Excel writes them: North Total below North, and South Total below South."""
    named = {labels[p]: re.sub(WORD, "", labels[p].lower()).strip(" :-") for p in places}
    return len(named) > 1 and all(
        named[labels[p]] in map(str.lower, labels[max(0, p - 1) : p + 2]) for p in places
    )


def _blocks_of_one_label(labels: tuple[str, ...], totals: tuple[int, ...]) -> Iterator[range]:
    """For a table in which only some blocks have a subtotal."""
    for place in totals:
        length = next((len(list(run)) for _, run in groupby(reversed(labels[:place]))), 0)
        yield range(place - length, place)
