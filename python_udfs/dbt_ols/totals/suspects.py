"""The rows of a table that may be totals, and the figures to judge them by."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Self

from dbt_ols.files import cells
from dbt_ols.files.cells import Kind
from dbt_ols.files.file import File
from dbt_ols.sql import Connection, identifier
from dbt_ols.totals.sums import LARGEST, Column, Run, chain

WINDOW_ROWS = 1000
FIRST_COLUMNS = 12  # searched as well as the model's own
MOST_ROWS = 8  # of one family
PLAIN = File("")  # numbers as DuckDB writes them

PADDING = " \t\xa0:*-=_.()[]"
WORD = r"((sub-?)?totals?|sum|average|mean|overall)"
ANY_WORDING = f"{WORD}|^all$"  # pandas calls its margins All
# The first that a label matches is its sign. DuckDB reads these patterns too.
WORDINGS = {
    "subtotal": r"(sub[- ]?|grand )totals?",
    "total": r"totals?",
    "word": ANY_WORDING,
    "ends with word": rf".*\W{WORD}",
    "has word": rf"(.*\W)?{WORD}\W.*",
}


@dataclass(frozen=True)
class Family:
    """Rows that share a sign, such as a blank label. Totals would end or begin each block."""

    sign: str
    places: tuple[int, ...]
    labels: tuple[str, ...] = ()  # the whole column that has the sign
    sums: tuple[Run, ...] = ()  # of each column, where `places` has only the first of the rows


@dataclass(frozen=True)
class Suspects:
    """`rows` has the number of each place's first row, counting from 0."""

    columns: list[Column]
    rows: list[int]
    families: list[Family]


def wording(label: str) -> str | None:
    text = label.lower().strip(PADDING)
    if not re.search(ANY_WORDING, text):
        return None
    return next((sign for sign, pattern in WORDINGS.items() if re.fullmatch(pattern, text)), None)


def ends(n_places: int) -> list[Family]:
    return [Family("end", (place,)) for place in (0, n_places - 1) if n_places > 3]


@dataclass(frozen=True)
class Window:
    """Neighbouring rows, less the empty ones, with each cell as text and as a number.

    `rows` has their numbers, and `used` the columns that the model reads.
    """

    rows: list[int]
    texts: dict[str, tuple[str, ...]]
    numbers: dict[str, tuple[float | None, ...]]
    used: Mapping[str, Kind]
    is_last: bool

    @classmethod
    def read(
        cls,
        connection: Connection,
        relation: str,
        columns: list[str],
        used: Mapping[str, Kind],
        file: File = PLAIN,
        start: int = 0,
    ) -> Self:
        names = list(dict.fromkeys([*columns[:FIRST_COLUMNS], *list(used)[:FIRST_COLUMNS]]))
        # One expression for all the cells plans much faster than one for each column.
        listed = ", ".join(f"cast({identifier(name)} as varchar)" for name in names)
        number = cells.parsed("cell", "number", file)
        found = connection.execute(f"""
            select cell, case when not {cells.is_missing("cell", file)} then {number} end
            from (
                select coalesce(trim(unnest([{listed}])), '') as cell
                from (from {relation} limit {WINDOW_ROWS + 1})
            )
        """).fetchall()
        rows = [found[i : i + len(names)] for i in range(0, len(found), len(names))]
        kept = {i: r for i, r in enumerate(rows[:WINDOW_ROWS], start) if any(t for t, _ in r)}
        table = {name: [row[i] for row in kept.values()] for i, name in enumerate(names)}
        return cls(
            list(kept),
            {name: tuple(text for text, _ in column) for name, column in table.items()},
            {name: tuple(_bounded(v) for _, v in column) for name, column in table.items()},
            used,
            len(rows) <= WINDOW_ROWS,
        )

    def cells(self, place: int) -> list[str]:
        return [texts[place] for texts in self.texts.values()]

    @cached_property
    def figures(self) -> list[str]:
        """The columns that a total would add up."""
        return [
            name
            for name, numbers in self.numbers.items()
            if self.used.get(name, "number") == "number" and 2 * numbers.count(None) < len(numbers)
        ]

    def suspects(self) -> Suspects:
        """Of a table that begins with these rows."""
        columns = [Column(list(map(Run.of, self.numbers[name]))) for name in self.figures]
        families = [family for name in self.texts for family in self._families(name)]
        families += [Family("figures", tuple(chain(column))) for column in columns]
        if self.is_last:
            families += ends(len(self.rows))
        return Suspects(columns, self.rows, [family for family in families if family.places])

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
            # A label that occurs once is of interest only below a block.
            if sign != "shared" or len(found) > 1 or _follows_a_block(texts, found[0]):
                yield Family(sign, tuple(found), texts)


def _bounded(value: float | None) -> float | None:
    return value if value is not None and abs(value) < LARGEST else None


def _follows_a_block(labels: tuple[str, ...], place: int) -> bool:
    return place > 1 and labels[place - 1] == labels[place - 2]
