"""Robust and clustered errors where a term, a row or the clusters are degenerate."""

from datetime import date, timedelta

import pytest

from support.calls import Model, few_on_spark, load
from support.experiment import VISITORS
from support.figures import INFERENCE, expect, nulls, one, printed
from support.sales import CLUSTERED, HC2, HC3, NARROW, SALES, WIDE, arrow
from support.textbook import Textbook


@pytest.fixture(scope="module")
def table(warehouse):
    return load(warehouse, arrow(SALES))


@pytest.mark.duckdb_only
@pytest.mark.parametrize("errors", [HC3, CLUSTERED], ids=["hc3", "clustered"])
def test_robust_errors_are_those_of_the_fit_without_a_collinear_term(warehouse, table, errors):
    x = {"x1": "x1", "twice": "2 * x1", "x2": "x2"}
    model = Model(warehouse, table, y="y", x=x, df="conventional", **errors)
    textbook = Textbook(SALES, "y", ["x1", "x2"], **errors)
    expect(one(model.fit), **textbook.fit() | {"fit_status": "collinear", "dropped_terms": "twice"})
    expect(one(model.coefficients(), term="twice"), estimate=None, **nulls(*INFERENCE))
    for term in textbook.coefficients():
        expect(one(model.coefficients(), term=term["term"]), **term)


@pytest.mark.duckdb_only
@pytest.mark.parametrize("terms", [NARROW, WIDE], ids=["narrow", "wide"])
def test_fewer_clusters_than_terms_give_errors_but_no_wald_test(warehouse, terms):
    rows = SALES.assign(customer=SALES.customer % 3)
    model = Model(warehouse, arrow(rows), y="y", df="conventional", **terms, **CLUSTERED)
    expect(one(model.fit), fit_status="ok", f_statistic=None, p_value=None)
    for term in Textbook(rows, "y", **terms, **CLUSTERED).coefficients():
        expect(one(model.coefficients(), term=term["term"]), 1e-8, **term)


@pytest.mark.duckdb_only
@pytest.mark.parametrize("errors", [HC2, HC3], ids=["hc2", "hc3"])
def test_a_row_of_leverage_one_leaves_hc2_and_hc3_undefined(warehouse, errors):
    rows = SALES.assign(region=["south"] + ["north", "east"] * 74 + ["east"])
    model = Model(warehouse, arrow(rows), y="y", **NARROW, **errors)
    expect(one(model.fit), fit_status="no_std_errors", f_statistic=None, p_value=None)
    for term in Textbook(rows, "y", **NARROW).coefficients():
        row = one(model.coefficients(), term=term["term"])
        expect(row, estimate=term["estimate"], **nulls(*INFERENCE))


@pytest.mark.duckdb_only  # test_r_reference checks the factor on both engines.
def test_clustered_errors_use_the_cr1_factor(warehouse):
    rows = {"x": [1, 2, 3, 4, 5, 6], "y": [1, 3, 2, 6, 5, 9], "pair": [1, 1, 2, 2, 3, 3]}
    slope = one(Model(warehouse, rows, y="y", x="x", cluster="pair").coefficients(), term="x")
    expect(slope, estimate=printed("1.428571"), std_error=printed("0.178460"))


WITHOUT_ERRORS = {
    "hc3 with a level of one row": (list("aaaaab"), {"std_errors": "hc3"}, 5, 2),
    "clusters that are the levels": (list("aaabbb"), {"cluster": "k"}, 8 / 3, 16 / 3),
}


@pytest.mark.parametrize("case", few_on_spark(WITHOUT_ERRORS, "hc3 with a level of one row"))
def test_missing_standard_errors_have_a_status(warehouse, case):
    k, errors, intercept, slope = case
    rows = {"k": k, "y": [1, 3, 4, 8, 9, 7]}
    model = Model(warehouse, rows, y="y", x="k", categorical={"k": ["a", "b"]}, **errors)
    expect(one(model.fit), fit_status="no_std_errors", intercept=intercept, p_value=None)
    row = one(model.coefficients(), term="k=b")
    expect(row, fit_status="no_std_errors", estimate=slope, **nulls(*INFERENCE))


@pytest.mark.duckdb_only
def test_lags_count_places_in_the_order_not_days(warehouse):
    rows = VISITORS.assign(day=[date(2025, 1, 1) + timedelta(i * i) for i in VISITORS.id])
    shuffled = rows.sample(frac=1, random_state=0).to_dict("list")
    errors = {"std_errors": "hac", "order_by": "day", "lags": 6, "df": "conventional"}
    model = Model(warehouse, shuffled, y="y", x="age", **errors)
    result = Textbook(rows, "y", ["age"]).result.model.fit(
        cov_type="HAC", cov_kwds={"maxlags": 6, "use_correction": True}, use_t=True
    )
    slope = one(model.coefficients(), term="age")
    expect(slope, std_error=result.bse["age"], p_value=result.pvalues["age"])
