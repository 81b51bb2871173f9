"""The accuracy promise of docs/accuracy.md, as checks of a stored fit against exact arithmetic.

What a group is owed follows from its rows alone, never from the output under test.
"""

import math
from collections import defaultdict
from dataclasses import dataclass, field

from scipy.special import fdtr, fdtrc, stdtrit

from support.exact import ExactFit
from support.samples import table_of

NEARLY_DEPENDENT = 1e5  # Above this variance inflation factor, 1e-5 is owed instead of 1e-9.
MAY_BE_COLLINEAR = 1e8  # Above this one, a term may be dropped.
ROUNDING = 1e-14  # Variation below this share of the values may count as none.


@dataclass
class Verdict:
    """One group's largest relative error in each kind of figure, and its broken promises."""

    exact: ExactFit
    status: str
    errors: dict = field(default_factory=dict)
    faults: list = field(default_factory=list)

    def require(self, holds, fault):
        if not holds:
            self.faults.append(fault)

    def compare(self, figure, got, expected, tolerance, yardstick=0.0, term=""):
        if got is None or expected is None:
            error = 0.0 if got is expected else math.inf
        else:
            error = abs(got - expected) / (max(abs(expected), yardstick) or math.ulp(0))
            self.errors[figure] = max(error, self.errors.get(figure, 0.0))
        self.require(error <= tolerance, f"{figure} {term}: {got}, not {expected} ({error:.0e})")


def owed(inflation):
    return 1e-9 if inflation <= NEARLY_DEPENDENT else 1e-5


def may_be_collinear(exact):
    return bool(exact.dependent) or (
        exact.inflation > MAY_BE_COLLINEAR or exact.resolution < ROUNDING
    )


def is_flat(exact):
    return exact.tss <= ROUNDING**2 * exact.y_squares


def may_be_perfect(exact, has_rows=True):
    return is_flat(exact) or exact.rss <= (1e-13 * exact.tss if has_rows else 2e-12 * exact.parts)


def is_finite(row):
    return all(math.isfinite(value) for value in row.values() if isinstance(value, float))


def judge(model, rows, fit, coefficients, has_rows=True):
    """`fit` is one group's row, and `coefficients` its rows by term. Moments have no rows."""
    dropped = fit["dropped_terms"].split(",") if fit["dropped_terms"] else []
    exact = ExactFit(model, rows, without=dropped)
    verdict = Verdict(exact, fit["fit_status"])

    verdict.require(all(map(is_finite, [fit, *coefficients.values()])), "NaN or infinite output")
    for count in ("n_obs", "n_dropped", "df_residual"):
        expected = getattr(exact, count)
        verdict.require(fit[count] == expected, f"{count}: {fit[count]}, not {expected}")
    estimated = {term for term, row in coefficients.items() if row["estimate"] is not None}
    if model.ridge and not estimated and not exact.df_residual and may_be_collinear(exact):
        return verdict  # Too few rows, and a penalty too small to determine the estimates.
    if model.ridge and verdict.status == "collinear":
        verdict.require(not estimated, f"estimated {estimated} under too small a penalty")
        judge_status(verdict, dropped, has_rows)
        return verdict
    verdict.require(estimated == set(exact.terms), f"estimated {estimated}, not {exact.terms}")
    if not exact.n_obs:
        verdict.require(verdict.status == "no_rows", "the status should be no_rows")
    elif not verdict.faults:
        judge_dropped_terms(verdict, dropped)
        judge_status(verdict, dropped, has_rows)
        if verdict.status != "collinear" or dropped or not may_be_collinear(exact):
            judge_figures(verdict, fit, coefficients, has_rows)
        if verdict.status in ("ok", "no_std_errors") and not model.ridge:
            lacking = [term for term in estimated if coefficients[term]["std_error"] is None]
            is_flagged = verdict.status == "no_std_errors"
            verdict.require(bool(lacking) == is_flagged, f"no standard error for {lacking}")
    return verdict


def judge_dropped_terms(verdict, dropped):
    """A dropped term must depend on the terms kept before it."""
    model, rows = verdict.exact.model, verdict.exact.rows
    terms = list(model.design(rows))
    for term in dropped:
        without = {*dropped, *terms[terms.index(term) :]} - {term}
        verdict.require(may_be_collinear(ExactFit(model, rows, without)), f"dropped {term}")


def judge_status(verdict, dropped, has_rows):
    exact = verdict.exact
    if not exact.df_residual or exact.n_clusters == 1:
        allowed = {"too_few_rows": True}
    elif dropped:
        allowed = {"collinear": True}
    else:
        must_be_perfect = exact.rss <= (0 if has_rows else 0.99e-12 * exact.tss)
        allowed = {
            "ok": not must_be_perfect,
            "no_std_errors": not must_be_perfect and exact.model.std_errors != "classical",
            "perfect_fit": may_be_perfect(exact, has_rows),
            # Without rows, terms that cancel each other can leave sigma unknown.
            "collinear": may_be_collinear(exact)
            or (not has_rows and exact.parts > max(1e3 * exact.tss, 1e10 * exact.rss)),
        }
    verdict.require(allowed.get(verdict.status), f"the status should not be {verdict.status}")


def judge_figures(verdict, fit, coefficients, has_rows):
    exact = verdict.exact
    tolerance = owed(exact.inflation)
    has_noise = exact.df_residual and not may_be_perfect(exact, has_rows)
    if not has_noise:
        # There is no standard error to measure by, so the variation of y stands in.
        spread = exact.y_squares if is_flat(exact) else exact.tss
        for term, expected in exact.estimates.items():
            yardstick = math.sqrt(spread * exact.inverse[term])
            got = coefficients[term]["estimate"]
            verdict.compare("noiseless estimate", got, expected, tolerance, yardstick, term)
        return

    if not has_rows:
        tolerance = max(tolerance, 5e-16 * exact.parts / exact.rss)
    verdict.compare("sigma", fit["sigma"], exact.sigma, tolerance)
    verdict.compare("r_squared", fit["r_squared"], exact.r_squared, tolerance, 1)
    if exact.model.absorb:
        within = 1 - exact.rss / exact.tss
        verdict.compare("within_r_squared", fit["within_r_squared"], within, tolerance, 1)
    judge_f_test(verdict, fit, tolerance)
    for term, expected in exact.estimates.items():
        got, std_error = coefficients[term], exact.std_errors[term]
        is_known = std_error is not None and not may_be_unknown(exact, term)
        yardstick = std_error if is_known else exact.sigma * math.sqrt(exact.inverse[term])
        verdict.compare("estimate", got["estimate"], expected, tolerance, yardstick, term)
        if is_known or got["std_error"] is not None:
            limit = max(tolerance, owed(std_error_inflation(exact, term)))
            verdict.compare("std_error", got["std_error"], std_error, limit, term=term)
            if std_error and got["std_error"]:
                judge_t_test(verdict, got, term, limit)


def f_tail(df1, df2, f):
    """Near 1, the `fdtrc` of SciPy 1.14 keeps only half its digits."""
    below = fdtr(df1, df2, f)
    return 1 - below if below < 0.5 else fdtrc(df1, df2, f)


def judge_tail(verdict, got, statistic, slack, df_terms):
    """A p-value must be that of an F statistic which is within `slack` of the exact one."""
    ends = (statistic + slack, max(statistic - slack, 0))
    low, high = (f_tail(df_terms, verdict.exact.df_test, end) for end in ends)
    is_between = got is not None and low * (1 - 1e-9) - 1e-300 <= got <= high * (1 + 1e-9) + 1e-300
    verdict.require(is_between, f"p_value: {got}, not from {low} to {high}")


def judge_t_test(verdict, got, term, tolerance):
    """Each figure may carry the errors of both the estimate and its standard error."""
    exact = verdict.exact
    estimate, std_error = exact.estimates[term], exact.std_errors[term]
    t, width = estimate / std_error, stdtrit(exact.df_test, 0.975) * std_error
    verdict.compare("statistic", got["statistic"], t, 2 * tolerance, 1, term)
    slack = 2 * tolerance * max(abs(t), 1)
    judge_tail(verdict, got["p_value"], t**2, slack * (2 * abs(t) + slack), 1)
    for name, end in [("conf_low", estimate - width), ("conf_high", estimate + width)]:
        verdict.compare(
            name, got[name], end, tolerance, max(abs(estimate), std_error) + width, term
        )


def judge_f_test(verdict, fit, tolerance):
    """A robust test inverts the covariance, whose own near dependence counts against it."""
    exact, slopes = verdict.exact, verdict.exact.slopes
    if not slopes or exact.covariance is None:
        verdict.require(fit["f_statistic"] is fit["p_value"] is None, "an F test of nothing")
        return
    if exact.model.std_errors == "classical":
        expected = (exact.tss - exact.rss) / len(slopes) / exact.sigma**2
    else:
        expected, inflation = exact.wald(slopes)
        inflation *= max(std_error_inflation(exact, term) for term in slopes)
        if inflation > MAY_BE_COLLINEAR or any(may_be_unknown(exact, t) for t in exact.terms):
            return
        tolerance = max(tolerance, owed(inflation))
    tolerance *= 4  # F is the square of a ratio of two figures.
    verdict.compare("f_statistic", fit["f_statistic"], expected, tolerance, 1)
    judge_tail(verdict, fit["p_value"], expected, tolerance * max(expected, 1), len(slopes))


def std_error_inflation(exact, term):
    """The variance inflation, times what a robust error loses to cancellation.

    It may be a small remainder of the classical error, and HC2 and HC3 divide by 1 − leverage.
    Two-way clusters subtract one variance from others.
    """
    kind = exact.model.std_errors
    if kind == "classical":
        return exact.inflation
    share = (exact.std_errors[term] or 0) / (exact.sigma * math.sqrt(exact.inverse[term]))
    kept = min(share, 1) * (exact.least_slack if kind in ("hc2", "hc3") else 1)
    if kept and len(exact.model.blocks) == 2:
        k = exact.terms.index(term)
        kept *= exact.covariance[k, k] / sum(abs(part[k, k]) for part in exact.covariance_parts)
    return exact.inflation / kept if kept else math.inf


def may_be_unknown(exact, term):
    """Whether a robust error may be NULL, because rounding could be much of it."""
    return exact.model.std_errors != "classical" and (
        std_error_inflation(exact, term) > MAY_BE_COLLINEAR
        or exact.std_errors[term] < 1e-10 * math.sqrt(exact.tss * exact.inverse[term])
    )


def judge_query(warehouse, query, model, groups, keys=("g",), has_rows=True):
    """Group → verdict on the fit that `query` gives, which is left in the table `judged`."""

    def key_of(row):
        return row[keys[0]] if len(keys) == 1 else tuple(row[key] for key in keys)

    warehouse.store("judged", query)
    fits = warehouse.rows("select * from judged")
    coefficients = defaultdict(dict)
    for row in warehouse.rows("select * from {{ dbt_ols.coefficients('judged') }}"):
        coefficients[key_of(row)][row["term"]] = row

    by_key = {key_of(fit): fit for fit in fits}
    assert len(fits) == len(groups) and set(by_key) == set(groups), "not one row per group"
    return {
        key: judge(model, rows, by_key[key], coefficients[key], has_rows)
        for key, rows in groups.items()
    }


def as_group_0(query):
    """An ungrouped fit, with the key that `judge_query` needs."""
    return f"select 0 as g, * from ({query})"


def judge_fit(warehouse, model, groups):
    """Load the groups side by side as the table `sample`, and judge `fit` on it."""
    warehouse.load("sample", table_of(groups))
    return judge_query(warehouse, model.call("fit", "sample", group_by="g"), model, groups)


def assert_kept(verdicts):
    broken = [
        f"group {key} ({verdict.status}): {'; '.join(verdict.faults[:3])}"
        for key, verdict in verdicts.items()
        if verdict.faults
    ]
    assert not broken, "\n".join([f"{len(broken)} of {len(verdicts)} groups:", *broken[:10]])
