"""The questions, answered in NumPy by editing the fitted rows and averaging their predictions."""

from itertools import product

import numpy as np
import pandas as pd
from scipy import stats

from support.figures import TEST_COLUMNS, nulls


def curve_columns(name, x, curve):
    """A number's columns. `x` may be complex, which gives derivatives without any algebra."""
    centred = x - curve.get("center", 0)
    columns = {name: centred}
    columns |= {f"{name}^{n}": centred**n for n in range(2, curve.get("degree", 1) + 1)}
    columns |= {f"{name}>{at}": (x - at) * (x.real > at) for at in curve.get("bends", [])}
    if knots := curve.get("knots"):
        cubes = [(x - knot) ** 3 * (x.real > knot) for knot in knots]
        parts = [(cubes[n] - cubes[-1]) / (knots[-1] - knots[n]) for n in range(len(knots) - 1)]
        columns |= {f"{name} spline {n}": part - parts[-1] for n, part in enumerate(parts[:-1])}
    for period, pairs in curve.get("cycles", {}).items():
        for n, wave in product(range(1, pairs + 1), (np.sin, np.cos)):
            angle = 2 * np.pi * n * x / float(period)
            columns[f"{name} {wave.__name__} {period} {n}"] = wave(angle)
    return columns


class Averaging:
    """Takes `fit`'s arguments. A figure is None unless its weights are in the rows' span."""

    def __init__(self, frame, y, x, categorical=None, **options):
        self.frame, self.x, self.levels, self.options = frame, x, categorical or {}, options
        self.w = (
            frame[options["weights"]].to_numpy() if "weights" in options else np.ones(len(frame))
        )
        self.y = frame[y].to_numpy()
        design = self.design()
        self.terms, self.matrix = list(design), np.column_stack(list(design.values()))

        root = np.sqrt(self.w)[:, None]
        sizes = np.linalg.norm(root * self.matrix, axis=0)
        sizes[sizes == 0] = 1
        pulls = np.linalg.pinv(root * self.matrix / sizes, 1e-10) / sizes[:, None] * root.T
        self.projection, self.slopes = pulls @ self.matrix, pulls @ self.y
        residuals = self.y - self.matrix @ self.slopes
        self.df = len(frame) - round(np.trace(self.projection))
        self.variance = self.w @ residuals**2 / self.df
        self.term_df = np.full(len(self.terms), self.df)
        if options.get("std_errors") == "hc1":
            self.covariance = pulls * residuals**2 @ pulls.T * len(frame) / self.df
            units = (pulls**2).sum(axis=1) ** 2 / (pulls**4).sum(axis=1)
            self.term_df = np.minimum(self.df, np.where(units < 199.5, units.round() - 1, self.df))
        else:
            self.covariance = self.variance * pulls / self.w @ pulls.T

    def design(self, **settings):
        """Each term's values, with the named predictors set in every row."""
        has_base = self.options.get("intercept", True)
        ones, own = np.ones(len(self.frame)), {}
        columns = {"intercept": ones} if has_base else {}
        if effect := self.options.get("absorb"):
            columns = dict(pd.get_dummies(self.frame[effect], prefix="effect", dtype=float).items())
        for name in self.x:
            values = np.full(len(ones), settings[name]) if name in settings else self.frame[name]
            if name in self.levels:
                kept = self.levels[name][int(has_base) :]
                own[name] = {f"{name}={level}": 1.0 * (np.array(values) == level) for level in kept}
                has_base = True
            else:
                curve = self.options.get("curves", {}).get(name, {})
                own[name] = curve_columns(name, np.array(values), curve)
        self.involving = {name: list(own[name]) for name in self.x}
        for left, right in self.options.get("interactions", []):
            # A product with the reference level is already among the main terms.
            pairs = product(*(self.without_reference(name, own[name]) for name in (left, right)))
            both = own[f"{left}:{right}"] = {f"{a}:{b}": u * v for (a, u), (b, v) in pairs}
            for name in (left, right, f"{left}:{right}"):
                self.involving.setdefault(name, []).extend(both)
        return columns | {term: values for part in own.values() for term, values in part.items()}

    def without_reference(self, name, columns):
        return list(columns.items())[len(columns) == len(self.levels.get(name, [])) :]

    def average(self, **settings):
        return np.array([np.average(v, weights=self.w) for v in self.design(**settings).values()])

    def is_estimable(self, weights):
        return np.allclose(weights @ self.projection, weights, rtol=1e-7, atol=1e-7)

    def test(self, weights, level=0.95, df=None):
        if not self.is_estimable(weights):
            return nulls(*TEST_COLUMNS)
        estimate, error = weights @ self.slopes, np.sqrt(weights @ self.covariance @ weights)
        df = df or self.term_df[abs(weights) > 1e-12].min()
        if df == 0:
            return nulls(*TEST_COLUMNS) | {"estimate": estimate}
        t, width = estimate / error, stats.t.ppf((1 + level) / 2, df) * error
        figures = (
            estimate,
            error,
            t,
            2 * stats.t.sf(abs(t), df),
            estimate - width,
            estimate + width,
        )
        return dict(zip(TEST_COLUMNS, figures, strict=True))

    def contrast(self, weights):
        return self.test(np.array([weights.get(term, 0.0) for term in self.terms]))

    def slope(self, of, at, **settings):
        return self.test(self.average(**{of: at + 1e-20j}, **settings).imag / 1e-20)

    def compare(self, by, compared, reference, **settings):
        new, old = (self.average(**{by: level}, **settings) for level in (compared, reference))
        figures = self.test(new - old)
        if not (self.is_estimable(new) and self.is_estimable(old)):
            return figures | nulls("mean", "reference_mean", "lift")
        mean, base = new @ self.slopes, old @ self.slopes
        figures |= {"mean": mean, "reference_mean": base}
        figures |= {"lift": mean / base - 1 if base > 0 else None}
        if base > 0 and self.term_df.min() > 0 and "absorb" not in self.options:
            gradient = new / base - old * mean / base**2
            error = np.sqrt(gradient @ self.covariance @ gradient)
            t = (figures["conf_high"] - figures["estimate"]) / figures["std_error"]
            figures["lift_low"] = figures["lift"] - t * error
        return figures

    def line(self, **settings):
        point = self.test(self.average(**settings), df=self.df)
        figures = {"predicted": point["estimate"]}
        if point["estimate"] is not None and "absorb" not in self.options:
            figures["conf_low"] = point["conf_low"]
            if "weights" not in self.options:
                spread = np.sqrt(point["std_error"] ** 2 + self.variance)
                figures["pred_high"] = point["estimate"] + stats.t.ppf(0.975, self.df) * spread
        return figures

    def joint_test(self, terms):
        """It is given if no dependency joins its terms to the others, beside the fixed ones."""
        own = np.isin(self.terms, terms)
        fixed = np.array([term.startswith(("intercept", "effect")) for term in self.terms])
        (rank, rss), (other_rank, other_rss), (own_rank, _), (fixed_rank, _) = (
            self.refit(kept) for kept in (own | ~own, ~own, own | fixed, fixed)
        )
        count, df = own_rank - fixed_rank, self.term_df[own].min()
        if count == 0 or other_rank + count > rank or df == 0:
            return nulls("f_statistic", "p_value")
        if "std_errors" in self.options:
            slopes = self.slopes[own]
            f = slopes @ np.linalg.solve(self.covariance[np.ix_(own, own)], slopes) / count
        else:
            f = (other_rss - rss) / count / self.variance
        return {"df": count, "df_test": df, "f_statistic": f, "p_value": stats.f.sf(f, count, df)}

    def refit(self, kept):
        """The rank and the residual sum of squares of the fit on some of the terms."""
        root = np.sqrt(self.w)
        matrix = root[:, None] * self.matrix[:, kept]
        slopes, _, rank, _ = np.linalg.lstsq(matrix, root * self.y, 1e-11)
        return rank, np.sum((root * self.y - matrix @ slopes) ** 2)

    def anova(self, predictor):
        return self.joint_test(self.involving[predictor])
