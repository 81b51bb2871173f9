"""The oracle and the judge of the accuracy tests are themselves checked."""

import random

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm

from support.exact import ExactFit
from support.figures import TEST_COLUMNS
from support.promise import judge
from support.samples import REGIONS, model_of
from support.textbook import Textbook

rng = random.Random(0)
ROWS = [
    {name: rng.uniform(1, 9) for name in ("x1", "x2", "y", "w")}
    | {"c": i % 7, "region": REGIONS["region"][i % 4]}
    for i in range(30)
]
X = np.array([[1, r["x1"], r["x2"], *(r["region"] == v for v in REGIONS["region"])] for r in ROWS])
Y, W, CLUSTERS = (np.array([row[name] for row in ROWS]) for name in "ywc")


def close_to(expected):
    return pytest.approx(list(expected), rel=1e-10)


@pytest.mark.parametrize("intercept", [True, False])
@pytest.mark.parametrize("kind", ["classical", "hc0", "hc1", "hc2", "hc3", "cluster"])
def test_oracle_agrees_with_statsmodels_on_easy_data(kind, intercept):
    design = np.delete(X, 3 if intercept else 0, axis=1)
    peer = sm.OLS(Y * W**0.5, design * W[:, None] ** 0.5).fit(
        cov_type="nonrobust" if kind == "classical" else kind,
        cov_kwds={"groups": CLUSTERS} if kind == "cluster" else None,
    )
    model = model_of(2, regions=True, weighted=True, std_errors=kind, intercept=intercept)
    exact = ExactFit(model, ROWS)
    assert list(exact.estimates.values()) == close_to(peer.params)
    assert list(exact.std_errors.values()) == close_to(peer.bse)


def test_oracle_agrees_with_the_closed_form_of_ridge():
    x = X[:, :3]
    expected = np.linalg.solve(x.T * W @ x + 30 * np.diag([0, 0.3, 0.3]), x.T * W @ Y)
    exact = ExactFit(model_of(2, weighted=True, ridge=0.3), ROWS)
    assert list(exact.estimates.values()) == close_to(expected)


def test_inflation_is_that_of_the_correlation():
    r = np.corrcoef(X[:, 1], X[:, 2])[0, 1]
    assert ExactFit(model_of(2), ROWS).inflation == pytest.approx(1 / (1 - r**2), rel=1e-12)


def statsmodels_output():
    """The fit's row and its coefficients by term, for the model on x1 and x2."""
    textbook = Textbook(pd.DataFrame(ROWS), "y", ["x1", "x2"])
    return textbook.fit() | {"n_dropped": 0}, {t["term"]: t for t in textbook.coefficients()}


def test_judge_accepts_statsmodels():
    assert judge(model_of(2), ROWS, *statsmodels_output()).faults == []


@pytest.mark.parametrize("figure", TEST_COLUMNS)
def test_judge_notices_a_wrong_coefficient(figure):
    fit, terms = statsmodels_output()
    terms["intercept"][figure] *= 1 + 1e-7
    assert figure in judge(model_of(2), ROWS, fit, terms).faults[0]


@pytest.mark.parametrize("figure", ["sigma", "r_squared", "f_statistic", "p_value"])
def test_judge_notices_a_wrong_summary(figure):
    fit, terms = statsmodels_output()
    fit[figure] += 1e-7
    assert figure in judge(model_of(2), ROWS, fit, terms).faults[0]


@pytest.mark.parametrize("status", ["collinear", "perfect_fit", "no_std_errors", "not_converged"])
def test_judge_notices_a_wrong_status(status):
    fit, terms = statsmodels_output()
    faults = judge(model_of(2), ROWS, fit | {"fit_status": status}, terms).faults
    assert faults[0] == f"the status should not be {status}"


def test_judge_notices_nan():
    fit, terms = statsmodels_output()
    assert "NaN" in judge(model_of(2), ROWS, fit | {"aic": float("nan")}, terms).faults[0]
