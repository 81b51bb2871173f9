"""A model in the words of `fit`, with the rows and the columns that it stands for."""

import math
from collections import Counter
from dataclasses import dataclass, field
from fractions import Fraction

from support.calls import TAKES, Call
from support.curves import curve_columns


@dataclass(frozen=True)
class Model:
    """The outcome is always the column `y`, and a `frequency` the column `copies`."""

    x: tuple
    intercept: bool = True
    weights: str | None = None
    categorical: dict = field(default_factory=dict)
    std_errors: str = "classical"
    cluster: str | list | None = None
    ridge: float | None = None
    absorb: list = field(default_factory=list)
    frequency: str | None = None
    order_by: str | None = None
    lags: int | None = None
    interactions: list = field(default_factory=list)
    curves: dict = field(default_factory=dict)

    def call(self, verb, *relations, **extra):
        """The Jinja that calls `verb` with the part of this specification that it takes."""
        known = {**vars(self), "y": "y", "x": list(self.x), "df": "conventional"}
        taken = {
            name: value
            for name, value in known.items()
            if (verb == "fit" or name in TAKES[verb]) and value not in (None, [], {})
        }
        return Call(verb, *relations, **taken | extra).select()

    @property
    def blocks(self):
        """The columns within whose values the influences are summed."""
        names = self.cluster or self.order_by or []
        return [names] if isinstance(names, str) else names

    def is_usable(self, row):
        numbers = [row[name] for name in (*self.x, "y") if name not in self.categorical]
        labels = [row[name] for name in (*self.categorical, *self.blocks, *self.absorb)]
        return (
            all(number is not None and math.isfinite(number) for number in numbers)
            and None not in labels
            and all((row[name] or 0) > 0 for name in (self.weights, self.frequency) if name)
        )

    def dummies(self, rows):
        """(effect, level) → column."""
        return {
            (name, level): [int(row[name] == level) for row in rows]
            for name in self.absorb
            for level in dict.fromkeys(row[name] for row in rows)
        }

    def without_singletons(self, rows):
        """The indexes of the rows that are left once no absorbed level has one row."""
        kept, before = list(range(len(rows))), None
        while kept != before:
            before, counts = kept, Counter()
            for i in kept:
                counts.update({(e, rows[i][e]): rows[i].get("copies", 1) for e in self.absorb})
            kept = [i for i in kept if all(counts[e, rows[i][e]] > 1 for e in self.absorb)]
        return kept

    def design(self, rows):
        """Term → column. The first level that the rows have is a categorical's reference."""
        columns = {"intercept": [1] * len(rows)} if self.intercept and not self.absorb else {}
        whole = None if self.intercept else next((n for n in self.x if n in self.categorical), None)
        for name in self.x:
            columns |= self.columns_of(name, rows, has_reference=name != whole)
        for first, second in self.interactions:
            for right, others in self.columns_of(second, rows).items():
                for left, values in self.columns_of(first, rows).items():
                    pairs = zip(values, others, strict=True)
                    columns[f"{left}:{right}"] = [Fraction(a) * Fraction(b) for a, b in pairs]
        return columns

    def columns_of(self, name, rows, has_reference=True):
        values = [row[name] for row in rows]
        if name in self.curves:
            return curve_columns(name, self.curves[name], values)
        if name not in self.categorical:
            return {name: values}
        present = [level for level in self.categorical[name] if level in values]
        return {
            f"{name}={level}": [int(value == level) for value in values]
            for level in present[has_reference:]
        }
