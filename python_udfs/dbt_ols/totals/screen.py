"""Suspects anywhere in a table that is too long to search cell by cell.

DuckDB looks for telling labels and huge values, and most tables have none. In the others, the rows
around each find are kept, and each stretch between them shrinks to its sums.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

from dbt_ols.sql import Connection, column_types, identifier, literal, literals
from dbt_ols.totals.sums import LARGER, LARGEST, Column, Run
from dbt_ols.totals.suspects import (
    ANY_WORDING,
    MOST_ROWS,
    PADDING,
    WINDOW_ROWS,
    WORDINGS,
    Family,
    Suspects,
    Window,
    ends,
)

MOST_LABEL_COLUMNS = 3
MOST_OTHER_FIGURES = 3  # columns that the model does not read
MOST_LABELS = 200_000  # different ones, in a column whose every label is read
MOST_FAMILIES = 12  # of one column
RARE = 100  # rows
NEIGHBOURS = 30  # kept above a find, to see where its block begins. The first has a whole window.
BATCH_ROWS = 250_000

# A family whose places are still the numbers of rows, and the column that has its sign.
Find = tuple[Family, str | None]


def screened(head: Window) -> tuple[list[str], list[str]]:
    """The columns of labels and of figures. They are few, since each costs a scan."""
    fitted = [name for name in head.figures if name in head.used]
    unfitted = [name for name in head.figures if name not in head.used]
    labels = [n for n in head.texts if n not in head.figures and head.used.get(n) != "number"]
    labels.sort(key=lambda name: not any(map(str.isalpha, "".join(head.texts[name]))))
    # A rollup leaves a numeric key empty, and keys come first.
    labels += [name for name in list(head.texts)[:2] if name in unfitted]
    # A column that only rises is an id or a period.
    others = [name for name in unfitted if not _rises(head.numbers[name])]
    return labels[:MOST_LABEL_COLUMNS], fitted + others[:MOST_OTHER_FIGURES]


@dataclass(frozen=True)
class Screen:
    """`relation` has the `screened` columns."""

    connection: Connection
    relation: str
    n_rows: int
    head: Window
    tail: Window

    def suspects(self) -> Suspects:
        labels, figures = screened(self.head)
        finds = list(self._huge_values(figures))
        finds += [find for name in labels for find in self._telling_labels(name, figures)]
        if finds or any(map(self._has_odd_end, figures)):
            return self._condensed(finds, figures)
        return Suspects([], [], [])

    def _ask(self, query: str) -> list[tuple[Any, ...]]:
        return self.connection.execute(query).fetchall()

    def _first_rows(self, value: str, condition: str, key: str = "0") -> dict[Any, list[int]]:
        numbered = f"select row_number() over () - 1 as i, {value} as value from {self.relation}"
        first = f"select {key}, min(i, {MOST_ROWS + 1}) from ({numbered})"
        return dict(self._ask(f"{first} where {condition} group by 1"))

    def _has_odd_end(self, name: str) -> bool:
        """Gains and losses may add up to a total that is far from huge."""
        head, tail = self.head.numbers[name], self.tail.numbers[name][::-1]
        return any(abs(end[0] or 0) > 2 * max(_sizes(end)) for end in (head, tail) if end)

    def _huge_values(self, figures: list[str]) -> Iterator[Find]:
        """A block that no window holds has a total as large as a window's, or nearly."""
        # DuckDB takes a plain minimum and maximum from a Parquet file's statistics.
        extremes = ", ".join(f"min({number}), max({number})" for number in map(_number, figures))
        [found] = self._ask(f"select {extremes} from {self.relation}")
        for name, low, high in zip(figures, found[::2], found[1::2], strict=True):
            head, tail = _sizes(self.head.numbers[name]), _sizes(self.tail.numbers[name])
            limit = max(sum(head) / 4, 2 * max(tail))
            if low is not None and not -limit <= low <= high <= limit:  # or one is NaN
                is_huge = f"abs(value) > {_double(limit)} and abs(value) < {LARGEST}"
                for rows in self._first_rows(_number(name), is_huge).values():
                    yield Family("figures", tuple(rows)), None

    def _telling_labels(self, name: str, figures: list[str]) -> Iterator[Find]:
        """The families that a window would have, if they are worded, rare or large."""
        values = {f"v{i}": figure for i, figure in enumerate(figures)}
        items = ", ".join(f"{_number(figure)} as {v}" for v, figure in values.items())
        is_read = self._labels_to_read(name)
        rows = f"(select {identifier(name)} as value, {items} from {self.relation}) where {is_read}"
        # A label that is common in the head has been judged there.
        counts = Counter(filter(None, self.head.texts[name]))
        common = literals(label for label, n in counts.items() if n > MOST_ROWS)
        is_new = f"not list_contains([{common}], text) and try_cast(text as double) is null"
        # Under an aggregate, DuckDB cannot move the test from each label to each row.
        text = "coalesce(trim(cast(first(value) as varchar)), '') as text"
        if not self._ask(f"select {text} from {rows} group by value having {is_new} limit 1"):
            return

        sums = ", ".join(f"count({v}) as n{v}, sum({v}) as {v}" for v in values)
        sizes = ", ".join(
            f"abs(sum({v})) / sum(n{v}) / {_double(_typical(self.head.numbers[figure]))}"
            for v, figure in values.items()
        )
        families = self._ask(f"""
            select key[1], list(cast(value as varchar)), greatest({sizes}) as size,
                [{", ".join(f"(sum(n{v}), coalesce(sum({v}), 0))" for v in values)}]
            from (
                select *, unnest({_keys("text")}) as key from (
                    select value, {text}, count(*) as n, {sums} from {rows}
                    and coalesce({", ".join(values)}) is not null group by value having {is_new}
                )
            )
            group by key
            having key[1] not in ('blank', 'shared') or sum(n) <= {RARE} or size > {LARGER}
            order by key[1] = 'shared', size desc, key limit {MOST_FAMILIES}
        """)
        if not families:
            return
        wanted = {label for family in families for label in family[1]}
        label = "cast(value as varchar)"
        tests = ["value is null"] * (None in wanted)
        tests += [f"{label} in ({literals(wanted - {None})})"] if wanted - {None} else []
        first = self._first_rows(identifier(name), " or ".join(tests), label)
        for sign, labels, _, runs in families:
            found = sorted(row for label in labels for row in first[label])[: MOST_ROWS + 1]
            yield Family(sign, tuple(found), sums=tuple(Run(*run) for run in runs)), name

    def _labels_to_read(self, name: str) -> str:
        """Grouping millions of names would take longer than the fit."""
        if not column_types(self.connection, self.relation)[name].startswith(("VARCHAR", "ENUM")):
            return "value is null"
        n_new = len(set(self.tail.texts[name]) - set(self.head.texts[name]))
        if self.n_rows * n_new / WINDOW_ROWS <= MOST_LABELS:
            return "true"
        words = " or ".join(f"contains(cast(value as varchar), '{w}')" for w in ("otal", "OTAL"))
        return f"(value is null or cast(value as varchar) = '' or {words})"

    def _condensed(self, finds: list[Find], figures: list[str]) -> Suspects:
        last = self.tail.rows[-1] if self.tail.rows else self.n_rows - 1
        # The first rows are kept, since their digits show how the figures are rounded.
        kept = {*range(NEIGHBOURS), last}
        for family, name in finds:
            for rank, row in enumerate(family.places):
                above = NEIGHBOURS if rank else WINDOW_ROWS
                kept.update(range(max(0, row - above), row + 2) if name else [row])
        starts = sorted(row for row in {*kept, *(row + 1 for row in kept)} if row <= last)
        names = list(dict.fromkeys(name for _, name in finds if name))
        columns, labels = self._read([*starts, last + 1], figures, names)

        place = {row: index for index, row in enumerate(starts)}
        families = [
            replace(family, places=places, labels=labels.get(name, ()))
            for family, name in finds
            if (places := tuple(place[row] for row in family.places if row <= last))
        ]
        return Suspects(columns, starts, families + ends(len(starts)))

    def _read(
        self, edges: list[int], figures: list[str], names: list[str]
    ) -> tuple[list[Column], dict[str | None, tuple[str, ...]]]:
        """The runs between `edges`, and each one's first labels, in one pass that keeps no rows."""
        items = [*map(_number, figures), *map(identifier, names)]
        query = self.connection.sql(f"select {', '.join(items)} from {self.relation}")
        runs = [[Run()] * (len(edges) - 1) for _ in figures]
        labels: list[list[str]] = [[] for _ in names]
        offset = 0
        for batch in query.to_arrow_reader(BATCH_ROWS):
            pieces = [
                (place, start - offset, stop - offset)
                for place, (start, stop) in enumerate(pairwise(edges))
                if stop > offset and start < offset + len(batch)
            ]
            for column, array in zip(runs, batch.columns, strict=False):
                numbers = array.to_numpy(zero_copy_only=False)
                for place, start, stop in pieces:
                    column[place] = column[place].extended(numbers[max(0, start) : stop])
            for texts, array in zip(labels, batch.columns[len(figures) :], strict=True):
                found = (array[start].as_py() for _, start, _ in pieces if start >= 0)
                texts += ["" if label is None else str(label).strip() for label in found]
            offset += len(batch)
        return list(map(Column, runs)), dict(zip(names, map(tuple, labels), strict=True))


def _keys(text: str) -> str:
    """SQL for the keys of a label's families, each of which begins with its sign."""
    bare = f"trim(lower({text}), {literal(PADDING)})"
    signs = " ".join(
        f"when regexp_full_match({bare}, {literal(pattern)}) then [['{sign}']]"
        for sign, pattern in WORDINGS.items()
    )
    words = f"string_split({text}, ' ')"
    first, last = f"['shared', 'first', {words}[1]]", f"['shared', 'last', {words}[-1]]"
    return f"""coalesce(
        case when {text} = '' then [['blank']]
        when regexp_matches({bare}, {literal(ANY_WORDING)}) then case {signs} end end,
        if(contains({text}, ' '), [{first}, {last}], [{first}])
    )"""


def _number(name: str) -> str:
    return f"try_cast({identifier(name)} as double)"


def _double(value: float) -> str:
    return f"cast('{value}' as double)"


def _sizes(numbers: tuple[float | None, ...]) -> list[float]:
    """Less the largest few, which may be totals."""
    return sorted(abs(value or 0) for value in numbers)[:-MOST_ROWS] or [0]


def _typical(numbers: tuple[float | None, ...]) -> float:
    return sum(abs(value or 0) for value in numbers) / len(numbers) or 1


def _rises(numbers: tuple[float | None, ...]) -> bool:
    return all(a <= b for a, b in pairwise(value for value in numbers if value is not None))
