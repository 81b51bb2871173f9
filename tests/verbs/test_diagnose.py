"""`diagnose`: checks of the residuals of the fitted rows."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from statsmodels.stats.diagnostic import het_breuschpagan

from support.calls import Call, Model, load
from support.experiment import ARMS, TERMS, VISITORS, fit_by_metric
from support.figures import expect, nulls, one
from support.messages import assert_refused
from support.stores import STORES
from support.textbook import Textbook

duckdb_only = pytest.mark.duckdb_only


@pytest.fixture(scope="module")
def fitted(warehouse):
    return fit_by_metric(warehouse)


def test_shuffled_rows_match_statsmodels(fitted):
    model, textbooks = fitted
    shuffled = VISITORS.sample(frac=1, random_state=0).to_dict("list")
    rows = model.ask("diagnose", data=shuffled, order_by="id")
    for metric, textbook in textbooks.items():
        expect(one(rows, metric=metric), 1e-8, fit_status="ok", **textbook.diagnose())
    assert list(rows[0]) == ["metric", *textbook.diagnose(), "fit_status"]


@duckdb_only
def test_durbin_watson_needs_an_order_without_ties(fitted):
    model, textbooks = fitted
    tied = model.ask("diagnose", order_by="case when metric = 'time' then id // 9 else id end")
    expect(one(tied, metric="spend"), 1e-8, **textbooks["spend"].diagnose())
    for rows in (tied, model.ask("diagnose")):
        expect(
            one(rows, metric="time"), 1e-8, **textbooks["time"].diagnose() | nulls("durbin_watson")
        )


@duckdb_only
def test_unusable_rows_and_large_offsets_change_nothing(warehouse):
    rows = VISITORS.assign(age=VISITORS.age.round(), y=(64 * VISITORS.y).round())
    y = "case when id % 7 > 0 then y + 1e12 end"
    model = Model(warehouse, rows.to_dict("list"), y=y, x="age + 1e12")
    expected = Textbook(rows[rows.id % 7 > 0], "y", ["age"]).diagnose()
    expect(one(model.ask("diagnose", order_by="id")), 1e-8, **expected)


@duckdb_only
def test_robust_errors_change_nothing(warehouse, fitted):
    model, _ = fit_by_metric(warehouse, cluster="town")
    row = one(model.ask("diagnose", order_by="id"), metric="time")
    expect(row, 1e-8, **fitted[1]["time"].diagnose())


@duckdb_only
def test_a_weighted_fit_has_no_breusch_pagan_test(warehouse):
    model, textbooks = fit_by_metric(warehouse, weights="w")
    largest = max(row["cooks_distance"] for row in textbooks["time"].residuals())
    row = one(model.ask("diagnose"), metric="time")
    expect(row, breusch_pagan_p=None, max_cooks_distance=largest)


@duckdb_only
@pytest.mark.parametrize(
    ("options", "missing"),
    [
        (TERMS | {"absorb": "town"}, []),
        ({"x": ["before", "age"], "absorb": ["town", "arm"]}, ["max_cooks_distance", "loo_rmse"]),
    ],
    ids=["one", "two"],
)
def test_absorbed_effects_are_diagnosed_as_dummies(warehouse, fitted, options, missing):
    levels = {"arm": ARMS, "town": list(range(12))}
    expected = Textbook(VISITORS, "y", [*TERMS["x"], "town"], categorical=levels).diagnose()
    row = one(Model(warehouse, fitted[0].data, y="y", **options).ask("diagnose", order_by="id"))
    expect(row, 1e-8, **expected | nulls("breusch_pagan_p", *missing))


@pytest.mark.duckdb_only
@pytest.mark.parametrize(
    "errors",
    [{"cluster": "nullif(id, 7)"}, {"std_errors": "hac", "order_by": "nullif(id, 7)", "lags": 1}],
    ids=["cluster", "hac"],
)
def test_diagnose_drops_the_rows_that_the_fit_did(warehouse, stores, errors):
    kept = STORES[STORES.id != 7]
    influence = sm.OLS(kept.y, sm.add_constant(kept.x)).fit().get_influence()
    spec = {"y": "y", "x": "x"} | errors
    for given in ({}, spec):
        diagnose = Call("diagnose", Call("fit", stores, **spec), stores, **given)
        row = one(warehouse.rows(diagnose.select()))
        expect(row, n_obs=119, loo_rmse=np.sqrt(np.mean(influence.resid_press**2)))


@pytest.mark.duckdb_only
def test_diagnose_refuses_one_row_too_many(warehouse):
    rows = "(select i, sin(i) as x, i % 2 as y from range({}) as numbers (i))"
    fit = Call("fit", rows.format(50_000), y="y", x="x")
    assert_refused(warehouse, Call("diagnose", fit, rows.format(50_001)), "`evaluate`")


@pytest.mark.duckdb_only
@pytest.mark.parametrize("x", [["x"], ["x", "z"], ["kind", "x"]], ids=str)
def test_breusch_pagan_has_a_constant_though_the_fit_has_none(warehouse, stores, x):
    levels = {"kind": ["p", "q"]} if "kind" in x else {}
    fit = Call("fit", stores, y="y", x=x, categorical=levels, intercept=False)
    design = pd.get_dummies(STORES[x], dtype=float)
    residuals = sm.OLS(STORES.y, design).fit().resid
    with_constant = sm.add_constant(design.drop(columns="kind_p", errors="ignore"))
    row = one(warehouse.rows(Call("diagnose", fit, stores).select()))
    expect(row, 1e-7, breusch_pagan_p=het_breuschpagan(residuals, with_constant)[1])


@duckdb_only
@pytest.mark.parametrize("n_levels", [3, 12])
def test_curves_and_interactions_are_diagnosed_as_their_columns(warehouse, n_levels):
    rows = VISITORS.assign(town=VISITORS.town % n_levels)
    levels = {"town": list(range(n_levels)), "arm": ARMS}
    columns = {"square": (rows.age - 40) ** 2, "product": rows.age * rows.before}
    for town in range(1, n_levels):
        columns[f"slope_{town}"] = rows.before * (rows.town == town)
    columns["square_product"] = columns["square"] * rows.before
    x = ["before", "age", "town", "arm"]
    expected = Textbook(rows.assign(**columns), "y", [*x, *columns], categorical=levels).diagnose()

    terms = {"curves": {"age": {"degree": 2, "center": 40}}, "categorical": levels}
    terms |= {"interactions": [["before", "town"], ["age", "before"]]}
    data = load(warehouse, rows.to_dict("list"))
    diagnose = Call("diagnose", Call("fit", data, y="y", x=x, **terms), data, order_by="id")
    expect(one(warehouse.rows(diagnose.select())), 1e-8, **expected)
