"""`diagnose`: checks of the residuals of the fitted rows."""

import pytest

from support.calls import Model
from support.experiment import ARMS, TERMS, VISITORS, fit_by_metric
from support.figures import expect, nulls, one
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
