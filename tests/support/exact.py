"""Least squares in exact arithmetic on the doubles given: the oracle of the accuracy tests.

A double is an integer over a power of two, so each column is scaled to integers and the normal
equations are inverted without division error. Only the figures handed out are rounded.
"""

import math
from collections import defaultdict
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property


@dataclass(frozen=True)
class Model:
    """A specification, in the words of `fit`. The outcome is always the column `y`."""

    x: tuple
    intercept: bool = True
    weights: str | None = None
    categorical: dict = field(default_factory=dict)
    std_errors: str = "classical"
    cluster: str | None = None
    ridge: float | None = None

    def call(self, verb, *relations, **extra):
        """The Jinja that calls `verb` with the part of this specification that it takes."""
        options = {
            "fit": "y weights intercept std_errors cluster ridge",
            "moments": "y weights",
            "fit_moments": "intercept ridge",
            "predict": "weights",
            "residuals": "y weights",
            "evaluate": "y weights",
        }[verb].split()
        known = {**vars(self), "y": "y", "x": list(self.x)}
        arguments = {name: known[name] for name in ["x", "categorical", *options]} | extra
        listed = [*map(repr, relations), *(f"{k}={v!r}" for k, v in arguments.items())]
        return f"select * from {{{{ dbt_ols.{verb}({', '.join(listed)}) }}}}"

    def is_usable(self, row):
        numbers = [row[name] for name in (*self.x, "y") if name not in self.categorical]
        labels = [row[name] for name in (*self.categorical, self.cluster) if name]
        return (
            all(number is not None and math.isfinite(number) for number in numbers)
            and None not in labels
            and (not self.weights or (row[self.weights] or 0) > 0)
        )

    def design(self, rows):
        """Term → column. The first level that the rows have is a categorical's reference."""
        columns = {"intercept": [1] * len(rows)} if self.intercept else {}
        needs_reference = self.intercept
        for name in self.x:
            values = [row[name] for row in rows]
            if name not in self.categorical:
                columns[name] = values
                continue
            present = [level for level in self.categorical[name] if level in values]
            for level in present[needs_reference:]:
                columns[f"{name}={level}"] = [int(value == level) for value in values]
            needs_reference = True
        return columns


def as_integers(values):
    """The values as integers, and the denominator that they share."""
    ratios = [value.as_integer_ratio() for value in values]
    denominator = math.lcm(*(d for _, d in ratios))
    return [n * (denominator // d) for n, d in ratios], denominator


def dot(left, right):
    return sum(a * b for a, b in zip(left, right, strict=True))


def adjugate(matrix):
    """Bareiss's elimination of a Gram matrix of integers, less its dependent columns.

    Gives the indexes kept, and the adjugate and determinant of the matrix at those indexes.
    """
    size = len(matrix)
    rows = [[*row, *(int(i == j) for j in range(size))] for i, row in enumerate(matrix)]
    kept, previous = [], 1
    for k in range(size):
        top = rows[k]
        if pivot := top[k]:
            rows = [
                row
                if row is top
                else [(pivot * a - row[k] * b) // previous for a, b in zip(row, top, strict=True)]
                for row in rows
            ]
            kept.append(k)
            previous = pivot
    return kept, [[rows[i][size + j] for j in kept] for i in kept], previous


class ExactFit:
    """`model` fitted to the usable `rows`, leaving out the terms in `without`.

    A term that is exactly a combination of earlier ones is left out too, and listed in `dependent`.
    A row with the key `copies` stands for that many rows. Figures by term are dicts.
    """

    def __init__(self, model, rows, without=()):
        self.model = model
        self.rows = [row for row in rows if model.is_usable(row)]
        self.copies = [row.get("copies", 1) for row in self.rows]
        self.n_obs = sum(self.copies)
        self.n_dropped = sum(row.get("copies", 1) for row in rows) - self.n_obs
        self.n_clusters = len({row[model.cluster] for row in self.rows}) if model.cluster else None

        # Private names hold integers: w·w_unit, y·y_unit, and each column times its unit.
        weights = [row[model.weights] if model.weights else 1 for row in self.rows]
        (*self._w, ridge), self._w_unit = as_integers([*weights, model.ridge or 0])
        self._mass = [w * copies for w, copies in zip(self._w, self.copies, strict=True)]
        self._y, self._y_unit = as_integers([row["y"] for row in self.rows])
        design = {t: as_integers(c) for t, c in model.design(self.rows).items() if t not in without}
        names, columns = list(design), [column for column, _ in design.values()]

        gram = [[dot(left, right) for right in columns] for left in map(self._weigh, columns)]
        for k, (name, (_, unit)) in enumerate(design.items()):
            gram[k][k] += self.n_obs * ridge * unit**2 * (name != "intercept")
        kept, self._adjugate, self._det = adjugate(gram)

        self.terms = [names[k] for k in kept]
        self.dependent = [name for name in names if name not in self.terms]
        self.df_residual = max(self.n_obs - len(kept), 0)
        self._columns = [columns[k] for k in kept]
        self._units = [design[name][1] for name in self.terms]
        self._diagonal = [gram[k][k] for k in kept]
        self._design_rows = [[c[i] for c in self._columns] for i in range(len(self.rows))]

        # These two are also times the determinant.
        xy = [dot(self._weigh(self._y), column) for column in self._columns]
        self._b = [dot(row, xy) for row in self._adjugate]
        self._e = [
            y * self._det - dot(self._b, x) for x, y in zip(self._design_rows, self._y, strict=True)
        ]

    def _weigh(self, column):
        return [mass * value for mass, value in zip(self._mass, column, strict=True)]

    def _centring(self, column):
        """What taking out the mean takes from a column's sum of squares."""
        return Fraction(dot(self._mass, column) ** 2, sum(self._mass)) * self.model.intercept

    def _by_term(self, figure):
        return {term: figure(k, self._units[k]) for k, term in enumerate(self.terms)}

    @cached_property
    def estimates(self):
        return self._by_term(lambda k, unit: self._b[k] * unit / (self._det * self._y_unit))

    @cached_property
    def inverse(self):
        """The diagonal of (X'WX)⁻¹."""
        return self._by_term(
            lambda k, unit: self._adjugate[k][k] * unit**2 * self._w_unit / self._det
        )

    @cached_property
    def residuals(self):
        return [e / (self._det * self._y_unit) for e in self._e]

    @cached_property
    def predictions(self):
        pairs = zip(self._y, self._e, strict=True)
        return [(y * self._det - e) / (self._det * self._y_unit) for y, e in pairs]

    @cached_property
    def rss(self):
        return dot(self._weigh(self._e), self._e) / (self._w_unit * (self._det * self._y_unit) ** 2)

    @cached_property
    def y_squares(self):
        return dot(self._weigh(self._y), self._y) / (self._w_unit * self._y_unit**2)

    @cached_property
    def tss(self):
        squares = dot(self._weigh(self._y), self._y) - self._centring(self._y)
        return float(squares / (self._w_unit * self._y_unit**2))

    @cached_property
    def sigma(self):
        return math.sqrt(self.rss / self.df_residual) if self.df_residual else None

    @cached_property
    def _pulls(self):
        """(X'WX)⁻¹·x for each row, times the determinant."""
        return [[dot(row, x) for row in self._adjugate] for x in self._design_rows]

    @cached_property
    def slacks(self):
        """1 − leverage, for each row."""
        rows = zip(self._w, self._design_rows, self._pulls, strict=True)
        return [(self._det - w * dot(x, pull)) / self._det for w, x, pull in rows]

    @cached_property
    def std_errors(self):
        """None where they are undefined."""
        kind = self.model.std_errors
        if (
            self.model.ridge
            or not self.df_residual
            or self.n_clusters == 1
            or (kind in ("hc2", "hc3") and min(self.slacks) == 0)
        ):
            return dict.fromkeys(self.terms)
        if kind == "classical":
            return {term: self.sigma * math.sqrt(self.inverse[term]) for term in self.terms}
        return self._by_term(lambda k, unit: math.sqrt(self._sandwich(k, unit)))

    def _sandwich(self, k, unit):
        """Each square is rounded before it is added. None is negative, so that costs no digit."""
        kind, n, df = self.model.std_errors, self.n_obs, self.df_residual
        divisor = self._det**2 * self._y_unit
        scores = [
            w * e * pull[k] * unit for w, e, pull in zip(self._w, self._e, self._pulls, strict=True)
        ]
        if kind == "cluster":
            totals = defaultdict(int)
            for row, score, copies in zip(self.rows, scores, self.copies, strict=True):
                totals[row[self.model.cluster]] += score * copies
            factor = self.n_clusters / (self.n_clusters - 1) * (n - 1) / df
            return factor * math.fsum((total / divisor) ** 2 for total in totals.values())

        power = {"hc2": 1, "hc3": 2}.get(kind, 0)
        rows = zip(scores, self.slacks, self.copies, strict=True)
        total = math.fsum(copies * (s / divisor) ** 2 / slack**power for s, slack, copies in rows)
        return total * (n / df if kind == "hc1" else 1)

    @cached_property
    def _spreads(self):
        """Index → sum of squares, about the mean if there is an intercept, for each slope."""
        slopes = range(self.model.intercept, len(self.terms))
        return {k: self._diagonal[k] - self._centring(self._columns[k]) for k in slopes}

    @cached_property
    def inflation(self):
        """The largest variance inflation factor: 1 / (1 − R²) of a term on the others."""
        factors = (s * self._adjugate[k][k] / self._det for k, s in self._spreads.items())
        return float(max(factors, default=1))

    @cached_property
    def resolution(self):
        """The least that the other terms leave of a term, relative to the size of its values."""
        shares = (self._det / (self._diagonal[k] * self._adjugate[k][k]) for k in self._spreads)
        return math.sqrt(min(shares, default=1))

    @cached_property
    def parts(self):
        """The sums of squares of y and of each term's contribution to it, added up."""
        squares = sum(self._b[k] ** 2 * spread for k, spread in self._spreads.items())
        return self.tss + float(squares / (self._w_unit * (self._det * self._y_unit) ** 2))
