"""Rows that are labelled as totals. One that is fitted as an observation can decide the fit."""

import re
from collections.abc import Iterable

from dbt_ols.core.sql import Connection, identifier, literal
from dbt_ols.errors import Error, Option

# Total, Grand Total and Subtotal; and "Total: Search" or "Total - All", as ad platforms write them.
TOTAL = re.compile(r"\W*(grand |sub[- ]?)?totals?(\W*|\s*:.*|\s+[-–—]\s.*)", re.I | re.S)
# North Total and Total North are totals only if North is a label too. Colgate Total is a product.
TOTAL_OF = re.compile(r"(.+)\s(?:sub-?)?total|(?:sub-?)?total\s(.+)", re.I)
# pandas gives this label to the last row of a pivot table with margins.
MARGIN = "All"


class TotalError(Error):
    """Whoever knows where the rows came from may catch this, to name the line."""

    def __init__(self, column: str, label: str) -> None:
        self.column, self.label = column, label
        super().__init__(
            f"`{column}` holds {label!r}, which labels a total of other rows."
            " Delete every such row, or pass ",
            Option("keep_totals", True),
            " if they are observations.",
        )


def may_be_total(column: str) -> str:
    """SQL that quickly rules out nearly every other label."""
    name = identifier(column)
    return f"(contains({name}, 'otal') or contains({name}, 'OTAL') or {name} = '{MARGIN}')"


def refuse_totals(connection: Connection, relation: str, columns: Iterable[str]) -> None:
    """`columns` are those of the relation that hold text."""
    for column in columns:
        name = identifier(column)
        query = f"select {name}, count(*) from {relation} where {may_be_total(column)} group by 1"
        counts = dict(connection.execute(f"{query} order by 1").fetchall())
        if counts and (label := _first_total(connection, relation, name, counts)):
            raise TotalError(column, label)


def _first_total(
    connection: Connection, relation: str, name: str, counts: dict[str, int]
) -> str | None:
    def value(query: str) -> object:
        return connection.execute(query).fetchall()[0][0]

    n_rows = connection.execute(f"select count(*) from {relation}").fetchall()[0][0]
    if n_rows in counts.values():  # if every row has the label, none is a total of the others
        return None
    if total := next(filter(TOTAL.fullmatch, counts), None):
        return total
    if counts.get(MARGIN) == 1:
        last = value(f"select {name} from {relation} limit 1 offset {n_rows - 1}")
        if last == MARGIN:
            return MARGIN
    matches = filter(None, (TOTAL_OF.fullmatch(label.strip()) for label in counts))
    subtotals = {(match[1] or match[2]).strip(): match.string for match in matches}
    if not subtotals:
        return None
    is_block = f"trim({name}) in ({', '.join(map(literal, subtotals))})"
    block = value(f"select min(trim({name})) from {relation} where {is_block}")
    return None if block is None else subtotals[str(block)]
