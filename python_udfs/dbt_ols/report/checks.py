"""The figures of `diagnose`, in plain words."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

from dbt_ols.core.specification import Specification
from dbt_ols.core.sql import Row
from dbt_ols.core.wording import number, p_value

# Strict, since a page may hold dozens of tests.
ALPHA = 0.01
Z_AT_ALPHA = 2.58
# On many rows a test finds even a harmless departure, so the departure must be large too.
LARGE_SKEWNESS, LARGE_EXCESS_KURTOSIS, LARGE_AUTOCORRELATION = 0.5, 1, 0.1
LARGE_COOKS_DISTANCE = 1


@dataclass(frozen=True)
class Check:
    """`is_warning` is for what the reader should act on."""

    finding: str
    evidence: str
    is_warning: bool = False


def in_words(diagnosis: Row, spec: Specification, time_order: str | None) -> Iterator[Check]:
    """Leaves out a check whose figure is undefined."""
    kind = "cluster" if spec.cluster else str(spec.options.get("std_errors", "classical")).lower()
    if (p := diagnosis["breusch_pagan_p"]) is not None:
        yield _spread(p, is_robust=kind != "classical")
    if diagnosis["jarque_bera_p"] is not None:
        yield _shape(diagnosis)
    if (statistic := diagnosis["durbin_watson"]) is not None:
        yield _order(statistic, diagnosis["n_obs"], time_order, is_allowed_for=kind == "hac")
    if (distance := diagnosis["max_cooks_distance"]) is not None:
        yield _influence(distance)
    if (error := diagnosis["loo_rmse"]) is not None:
        finding = f"Expect to miss a new row by about {number(error, 3)}."
        yield Check(finding, "the typical error on a row left out of the fit")


def _spread(p: float, *, is_robust: bool) -> Check:
    evidence = f"Breusch-Pagan p = {p_value(p)}"
    if p >= ALPHA:
        return Check("No sign that the scatter is uneven.", evidence)
    finding = "The scatter is wider in some places than in others."
    if is_robust:
        return Check(f"{finding} These standard errors allow for that.", evidence)
    advice = "Classical standard errors may mislead: use hc3 errors, or fit the logarithm of y."
    return Check(f"{finding} {advice}", evidence, is_warning=True)


def _shape(diagnosis: Row) -> Check:
    skewness, kurtosis, p = (diagnosis[c] for c in ("skewness", "kurtosis", "jarque_bera_p"))
    evidence = f"skewness {number(skewness, 2)}, kurtosis {number(kurtosis, 2)}"
    evidence += f", Jarque-Bera p = {p_value(p)}"
    if p < ALPHA and abs(skewness) > LARGE_SKEWNESS:
        fault = (
            f"The large misses are mostly {'above' if skewness > 0 else 'below'} the prediction."
        )
    elif p < ALPHA and abs(kurtosis - 3) > LARGE_EXCESS_KURTOSIS:
        fault = f"Large misses are {'commoner' if kurtosis > 3 else 'rarer'} than in a bell curve."
    else:
        return Check("No sign that the residuals are far from a bell curve.", evidence)
    advice = "Treat prediction bands as rough. On many rows, the estimates are still sound."
    return Check(f"{fault} {advice}", evidence, is_warning=True)


def _order(statistic: float, n_obs: int, name: str | None, *, is_allowed_for: bool) -> Check:
    """The statistic is about 2·(1 − r), and by chance r is within about 1/√n of 0."""
    evidence = f"Durbin-Watson {number(statistic, 3)}, where 2 is none"
    correlation = 1 - statistic / 2
    if abs(correlation) < max(LARGE_AUTOCORRELATION, Z_AT_ALPHA / math.sqrt(n_obs)):
        return Check(f"No sign that neighbouring rows by {name} miss alike.", evidence)
    way = "the same way" if correlation > 0 else "in opposite ways"
    finding = f"Neighbouring rows by {name} tend to miss {way}."
    if is_allowed_for:
        return Check(f"{finding} These standard errors allow for that.", evidence)
    fault = "too narrow" if correlation > 0 else "too wide"
    advice = f"Classical intervals are then {fault}: use hac errors."
    return Check(f"{finding} {advice}", evidence, is_warning=True)


def _influence(distance: float) -> Check:
    evidence = f"largest Cook's distance {number(distance, 2)}"
    if distance <= LARGE_COOKS_DISTANCE:
        return Check("No single row decides the fit.", evidence)
    advice = "Find it by cooks_distance in the residuals, and check that it is right."
    return Check(f"One row pulls the fit strongly. {advice}", evidence, is_warning=True)
