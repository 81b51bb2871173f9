"""The rows of a file that may be totals, and the figures to judge them by.

The first rows are searched cell by cell. In the rest, which may be millions, only a row with a
telling label or a huge value is looked at, and DuckDB sums the runs between such rows.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import pairwise

from dbt_ols.files import cells
from dbt_ols.files.cells import Kind
from dbt_ols.files.file import File
from dbt_ols.files.sums import Column, Run, chain
from dbt_ols.sql import Connection, identifier

HEAD_ROWS = 1000
FIRST_COLUMNS = 12  # searched as well as the model's own
MOST_LABEL_COLUMNS = 3  # searched below the head
MOST_ROWS = 8  # of one family
LARGEST = 1e150  # so that no sum overflows
MARK = "dbt_ols_mark"

WORD = r"((sub-?)?totals?|sum|average|mean|overall)"
# The first that a label matches is its sign.
WORDINGS = {
    "subtotal": re.compile(r"(sub[- ]?|grand )totals?"),
    "total": re.compile(r"totals?"),
    "word": re.compile(WORD),
    "ends with word": re.compile(rf".*\W{WORD}"),
    "has word": re.compile(rf"(.*\W)?{WORD}\W.*"),
}
# Nearly the same in SQL, for a label that contains the word. A regular expression is too slow.
LATER_WORDINGS = {
    "subtotal": "{0} in ('subtotal', 'sub-total', 'sub total', 'grand total')",
    "total": "{0} in ('total', 'total:', 'totals')",
    "ends with word": "suffix({0}, 'total')",
    "has word": "true",
}
MARKS = [*LATER_WORDINGS, "blank"]


@dataclass(frozen=True)
class Family:
    """Rows that share a sign, such as a blank label. Totals would end or begin each block."""

    sign: str
    places: tuple[int, ...]
    labels: tuple[str, ...] = ()  # the whole column that has the sign, if it is known


@dataclass(frozen=True)
class Suspects:
    """`rows` has the number of each place's row, counting from 0 and leaving out blank ones."""

    columns: list[Column]
    rows: list[int]
    families: list[Family]


def wording(label: str) -> str | None:
    text = label.lower().strip(" \t\xa0:*-=_.()[]")
    if not re.search(WORD, text):
        return None
    return next((sign for sign, pattern in WORDINGS.items() if pattern.fullmatch(text)), None)


class Head:
    """The first rows of a file, as text and as numbers."""

    def __init__(
        self,
        connection: Connection,
        sample: str,
        columns: list[str],
        used: Mapping[str, Kind],
        file: File,
    ) -> None:
        names = list(dict.fromkeys([*columns[:FIRST_COLUMNS], *list(used)[:FIRST_COLUMNS]]))
        # One expression for all the cells plans much faster than one for each column.
        listed = ", ".join(f"coalesce(trim({identifier(name)}), '')" for name in names)
        number = _bounded(cells.parsed("cell", "number", file))
        found = connection.execute(f"""
            select cell, case when not {cells.is_missing("cell", file)} then {number} end
            from (select unnest([{listed}]) as cell from (
                from {sample} where trim(concat(*columns(*))) <> '' limit {HEAD_ROWS + 1}
            ))
        """).fetchall()
        self.is_whole = len(found) <= HEAD_ROWS * len(names)
        del found[HEAD_ROWS * len(names) :]
        self.n_rows = len(found) // len(names)
        self.used = used
        self.texts = {n: tuple(t for t, _ in found[i :: len(names)]) for i, n in enumerate(names)}
        self.numbers = {n: [v for _, v in found[i :: len(names)]] for i, n in enumerate(names)}
        self.figures = [name for name in names if self._has_figures(name)]

    def _has_figures(self, name: str) -> bool:
        n_numbers = sum(value is not None for value in self.numbers[name])
        return self.used.get(name, "number") == "number" and 2 * n_numbers > self.n_rows

    def suspects(self) -> Suspects:
        columns = [Column(list(map(_run_of, self.numbers[name]))) for name in self.figures]
        families = [family for name in self.texts for family in self._families(name)]
        families += [Family("figures", tuple(chain(column))) for column in columns]
        if self.is_whole:
            families += _ends(self.n_rows)
        return Suspects(columns, list(range(self.n_rows)), [f for f in families if f.places])

    def _families(self, name: str) -> Iterator[Family]:
        """In any language, subtotals tend to share their first word or their last."""
        places: dict[tuple[str, ...], list[int]] = defaultdict(list)
        texts = self.texts[name]
        for place, (text, number) in enumerate(zip(texts, self.numbers[name], strict=True)):
            if number is not None:
                continue
            if sign := wording(text) if text else "blank":
                places[sign,].append(place)
            elif words := text.split():
                places["shared", "first", words[0]].append(place)
                if len(words) > 1:
                    places["shared", "last", words[-1]].append(place)
        for (sign, *_), found in places.items():
            if sign in ("ends with word", "has word") and _name_their_blocks(texts, found):
                yield Family("total", tuple(found), texts)
            elif sign != "shared" or len(found) > 1:
                yield Family(sign, tuple(found), texts)

    def mark(self) -> str | None:
        """SQL for a row's sign, as an index of `MARKS`. None if the head is the whole file."""
        if self.is_whole:
            return None
        names = [
            name
            for position, name in enumerate(self.texts)
            if self.used.get(name, "text") == "text" and (not position or name not in self.figures)
        ][:MOST_LABEL_COLUMNS]
        cases = [
            f"when strlen({c}) > 4 and (contains({c}, 'otal') or contains({c}, 'OTAL'))"
            f" then {_later_wording(c)}"
            for c in map(identifier, names)
        ]
        blank = MARKS.index("blank")
        cases += [f"when {identifier(n)} is null then {blank}" for n in names if all(self.texts[n])]
        return f"cast(case {' '.join(cases) or 'when false then 0'} end as tinyint)"

    def later_suspects(self, connection: Connection, rows: str) -> Suspects:
        """Of the table `rows`, which has the model's columns and the mark."""
        [(first, last)] = connection.execute(
            f"select min(rowid), max(rowid) from {rows}"
        ).fetchall()
        numbers = [name for name in self.figures if name in self.used]
        found: dict[tuple[str, ...], list[int]] = {}
        marked = f"select {MARK}, min(rowid, {MOST_ROWS + 1}) from {rows} where {MARK} >= 0"
        for mark, ids in connection.execute(f"{marked} group by 1").fetchall():
            found[MARKS[mark],] = ids
        for name in numbers:
            # A block that the head does not hold has a total as large as the head's, or nearly.
            sizes = sorted(abs(value or 0) for value in self.numbers[name])
            limit, column = f"cast('{sum(sizes[:-MOST_ROWS]) / 4}' as double)", identifier(name)
            huge = f"select min(rowid, {MOST_ROWS + 1}) from {rows} where abs({column}) > {limit}"
            found["figures", name] = connection.execute(huge).fetchall()[0][0] or []

        chosen = {key: sorted(ids) for key, ids in found.items() if ids}
        # The first rows are kept whole, since their digits show how the figures are rounded.
        single = {*range(first, first + MOST_ROWS), last}.union(*chosen.values())
        starts = sorted({*single, *(row + 1 for row in single)})
        place = {row: index for index, row in enumerate(starts)}
        families = [Family(key[0], tuple(map(place.__getitem__, v))) for key, v in chosen.items()]
        columns = _runs(connection, rows, numbers, starts)
        return Suspects(
            columns, [row - first for row in starts[:-1]], families + _ends(len(starts) - 1)
        )


def _later_wording(column: str) -> str:
    tests = (test.format(f"lower({column})") for test in LATER_WORDINGS.values())
    return "case " + " ".join(f"when {test} then {i}" for i, test in enumerate(tests)) + " end"


def _name_their_blocks(labels: tuple[str, ...], places: list[int]) -> bool:
    """As Excel writes them: North Total below North, and South Total below South."""
    named = {labels[p]: re.sub(WORD, "", labels[p].lower()).strip(" :-") for p in places}
    return len(named) > 1 and all(
        named[labels[p]] in map(str.lower, labels[max(0, p - 1) : p + 2]) for p in places
    )


def _runs(connection: Connection, rows: str, numbers: list[str], starts: list[int]) -> list[Column]:
    if not numbers:
        return []
    figures = ", ".join(
        f"count(v{i}), sum(v{i}), min(v{i}), max(v{i})" for i in range(len(numbers))
    )
    values = ", ".join(f"{_bounded(identifier(n))} as v{i}" for i, n in enumerate(numbers))
    query = " union all ".join(
        f"select {figures}, {a} as start"
        f" from (select {values} from {rows} where rowid >= {a} and rowid < {b})"
        for a, b in pairwise(starts)
    )
    found = connection.execute(f"{query} order by start").fetchall()
    return [
        Column([Run(*run[i : i + 4]) if run[i] else Run() for run in found])
        for i in range(0, 4 * len(numbers), 4)
    ]


def _ends(n_places: int) -> list[Family]:
    return [Family("end", (place,)) for place in (0, n_places - 1) if n_places > 3]


def _run_of(value: float | None) -> Run:
    return Run() if value is None else Run(1, value, value, value)


def _bounded(number: str) -> str:
    return f"case when abs({number}) < {LARGEST} then {number} end"
