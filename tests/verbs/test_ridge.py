"""Ridge regression, against its closed form."""

import numpy as np
import pandas as pd
import pytest

from support.calls import Model, few_on_spark, load
from support.figures import BANDS, INFERENCE, LIKELIHOOD, expect, nulls, one
from support.sales import (
    GROUPED,
    NARROW,
    ONE,
    ORIGIN,
    SALES,
    WEIGHTED,
    WIDE,
    arrow,
    groups_of,
)
from support.textbook import Textbook, design


@pytest.fixture(scope="module")
def table(warehouse):
    return load(warehouse, arrow(SALES))


def ridge_estimates(rows, x, ridge, categorical=None, intercept=True, weights=None, **_):
    """(X'WX + n·diag(penalties))⁻¹·X'Wy, with the model matrix."""
    if not isinstance(ridge, dict):
        ridge = dict(zip(x, np.broadcast_to(ridge, len(x)), strict=True))
    matrix = design(rows, x, categorical, intercept)
    penalties = [ridge.get(term.partition("=")[0], 0) for term in matrix]
    weighted = matrix.mul(rows[weights] if weights else 1, axis=0).T
    equations = weighted @ matrix + len(rows) * np.diag(penalties)
    return pd.Series(np.linalg.solve(equations, weighted @ rows.y), matrix.columns), matrix


RIDGES = {
    "one": ONE | {"ridge": 0.5},
    "narrow by list": NARROW | WEIGHTED | GROUPED | {"ridge": [0.1, 2, 0, 1e-3]},
    "narrow by name": NARROW | ORIGIN | {"ridge": {"region": 0.2, "x1": 3}},
    "wide": WIDE | WEIGHTED | GROUPED | {"ridge": 0.3},
}


@pytest.mark.parametrize("options", few_on_spark(RIDGES, "narrow by list", is_quick=True))
def test_ridge_matches_its_closed_form_and_claims_no_inference(warehouse, table, options):
    model = Model(warehouse, table, y="y", **options)
    predictions = model.predict()
    for key, rows in groups_of(options):
        estimates, matrix = ridge_estimates(rows, **options)
        no_tests = nulls("f_statistic", "p_value", *LIKELIHOOD)
        expect(one(model.fit, **key), fit_status="ok", **no_tests)
        for term, estimate in estimates.items():
            row = one(model.coefficients(), **key, term=term)
            expect(row, estimate=estimate, **nulls(*INFERENCE))
        for id_, predicted in (matrix @ estimates).items():
            expect(one(predictions, id=id_), predicted=predicted, **nulls(*BANDS))


@pytest.mark.duckdb_only
def test_ridge_keeps_dependent_and_constant_terms_and_reports_the_true_r_squared(warehouse):
    rows = SALES.assign(twin=SALES.x1, fixed=3.0)
    options = {"x": ["x1", "twin", "fixed"], "ridge": 0.5}
    model = Model(warehouse, arrow(rows), y="y", **options)
    estimates, matrix = ridge_estimates(rows, **options)
    r_squared = 1 - (rows.y - matrix @ estimates).var() / rows.y.var()
    expect(one(model.fit), fit_status="ok", dropped_terms=None, r_squared=r_squared)
    for term, estimate in estimates.round(12).items():
        expect(one(model.coefficients(), term=term), estimate=estimate)


@pytest.mark.duckdb_only
def test_a_penalty_of_zero_is_least_squares(warehouse, table):
    model = Model(warehouse, table, y="y", **ONE, ridge=0)
    expect(one(model.fit), **Textbook(SALES, "y", **ONE).fit())


@pytest.mark.duckdb_only
def test_too_small_a_penalty_gives_no_estimates(warehouse):
    a = [1e6 * k for k in (1.0, 2.3, 3.1, 4.7, 5.2, 6.9)]
    rows = {"a": a, "b": [2 * value for value in a], "y": [1, 3, 4, 8, 9, 7]}
    model = Model(warehouse, rows, y="y", x=["a", "b"], ridge=0.1)
    expect(one(model.fit), fit_status="collinear", intercept=None)
    assert [row["estimate"] for row in model.coefficients()] == [None] * 3
    assert {row["predicted"] for row in model.predict()} == {None}
