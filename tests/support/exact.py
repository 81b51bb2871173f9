"""Least squares in exact arithmetic on the doubles given: the oracle of the accuracy tests.

A double is an integer over a power of two, so each column is scaled to integers and the normal
equations are inverted without division error. Only the figures handed out are rounded.
"""

import math
from fractions import Fraction
from functools import cached_property

import numpy as np

from support.sandwich import count_levels, robust_parts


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
    Absorbed effects are dummies that come before the terms, and are not listed among them.
    """

    def __init__(self, model, rows, without=()):
        self.model = model
        self.rows = [row for row in rows if model.is_usable(row)]
        self.copies = [row.get("copies", 1) for row in self.rows]
        self.n_obs = sum(self.copies)
        self.n_dropped = sum(row.get("copies", 1) or 0 for row in rows) - self.n_obs
        self.shared = model.without_singletons(self.rows)
        shared_rows = [self.rows[i] for i in self.shared]
        self.n_clusters = min((count_levels(shared_rows, b) for b in model.blocks), default=None)

        # Private names hold integers: w·w_unit, y·y_unit, and each column times its unit.
        weights = [row[model.weights] if model.weights else 1 for row in self.rows]
        (*self._w, ridge), self._w_unit = as_integers([*weights, model.ridge or 0])
        self._mass = [w * copies for w, copies in zip(self._w, self.copies, strict=True)]
        self._y, self._y_unit = as_integers([row["y"] for row in self.rows])
        dummies = model.dummies(self.rows)
        design = dummies | model.design(self.rows)
        design = {t: as_integers(c) for t, c in design.items() if t not in without}
        names, columns = list(design), [column for column, _ in design.values()]

        gram = [[dot(left, right) for right in columns] for left in map(self._weigh, columns)]
        for k, (name, (_, unit)) in enumerate(design.items()):
            gram[k][k] += self.n_obs * ridge * unit**2 * (name != "intercept")
        kept, self._adjugate, self._det = adjugate(gram)

        self._names = [names[k] for k in kept]
        self.terms = [name for name in self._names if name not in dummies]
        self.slopes = [name for name in self.terms if name != "intercept"]
        self.dependent = [name for name in names[len(dummies) :] if name not in self.terms]
        self.df_residual = max(self.n_obs - len(kept), 0)
        self._columns = [columns[k] for k in kept]
        self._units = [design[name][1] for name in self._names]
        self._base = kept[: len(kept) - len(self.slopes)]
        self._base_inverse = adjugate([[gram[i][j] for j in self._base] for i in self._base])[1:]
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
        """What taking out the mean, or the effects, takes from a column's sum of squares."""
        matrix, determinant = self._base_inverse
        sums = [dot(self._weigh(column), base) for base in self._columns[: len(self._base)]]
        return Fraction(dot(sums, [dot(row, sums) for row in matrix]), determinant)

    def _by_term(self, figure):
        indexes = map(self._names.index, self.terms)
        return {self._names[k]: figure(k, self._units[k]) for k in indexes}

    @property
    def df_test(self):
        if self.model.order_by:
            return min(self.n_clusters - 1, self.df_residual)
        return self.n_clusters - 1 if self.model.cluster else self.df_residual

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
        """About the mean, or about the effects."""
        squares = dot(self._weigh(self._y), self._y) - self._centring(self._y)
        return float(squares / (self._w_unit * self._y_unit**2))

    @cached_property
    def r_squared(self):
        mean_part = Fraction(dot(self._mass, self._y) ** 2, sum(self._mass)) * self.model.intercept
        squares = dot(self._weigh(self._y), self._y) - mean_part
        return 1 - self.rss / (squares / (self._w_unit * self._y_unit**2))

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

    @property
    def least_slack(self):
        return min(self.slacks[i] for i in self.shared)

    @cached_property
    def influences(self):
        """What each row adds to each estimate, as integers, and their divisor."""
        units = self._by_term(lambda k, unit: (k, unit)).values()
        rows = zip(self._w, self._e, self._pulls, strict=True)
        scores = [[w * e * pull[k] * unit for k, unit in units] for w, e, pull in rows]
        return np.array(scores, object), self._det**2 * self._y_unit

    @cached_property
    def covariance_parts(self):
        """Matrices over `terms` that add up to the covariance, or none where it is undefined."""
        if self.model.ridge or not self.df_residual or not self.terms:
            return []
        if self.model.std_errors != "classical":
            return robust_parts(self)
        units = self._by_term(lambda k, unit: (k, unit)).values()
        inverse = [
            [self._adjugate[j][k] * left * right * self._w_unit / self._det for k, right in units]
            for j, left in units
        ]
        return [self.sigma**2 * np.array(inverse)]

    @cached_property
    def covariance(self):
        return sum(self.covariance_parts) if self.covariance_parts else None

    @cached_property
    def std_errors(self):
        """None where they are undefined."""
        if self.covariance is None:
            return dict.fromkeys(self.terms)
        variances = zip(self.terms, self.covariance.diagonal(), strict=True)
        return {term: math.sqrt(v) if v >= 0 else None for term, v in variances}

    def wald(self, terms):
        """The F statistic that the terms are all 0, and the largest VIF of their covariance."""
        if not all(self.std_errors[term] for term in terms):
            return None, math.inf
        errors = np.array([self.std_errors[term] for term in terms])
        indexes = [self.terms.index(term) for term in terms]
        values, vectors = np.linalg.eigh(
            self.covariance[np.ix_(indexes, indexes)] / np.outer(errors, errors)
        )
        if values[0] < 1e-14:
            return None, math.inf
        t = np.array([self.estimates[term] for term in terms]) / errors
        return float(np.mean((t @ vectors) ** 2 / values)), float(max(vectors**2 @ (1 / values)))

    @cached_property
    def _spreads(self):
        """Index → sum of squares, about the mean or the effects, for each slope."""
        slopes = range(len(self._base), len(self._names))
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
