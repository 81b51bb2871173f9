"""The rules of `hac` and `frequency`. Their arithmetic is in accuracy/test_dependent_errors.py."""

from datetime import date, timedelta

import pytest

from support.calls import Call, Model, load
from support.experiment import TERMS, VISITORS
from support.figures import expect, one
from support.messages import assert_refused
from support.textbook import Textbook

pytestmark = pytest.mark.duckdb_only
ROWS = VISITORS.assign(n=VISITORS.id % 4)
EXPANDED = ROWS.loc[ROWS.index.repeat(ROWS.n)].reset_index(drop=True)


@pytest.fixture(scope="module")
def table(warehouse):
    return load(warehouse, ROWS.to_dict("list"))


WRONG = {
    "no lags": ({"std_errors": "hac", "order_by": "id"}, "lags", "1.3"),
    "no order": ({"std_errors": "hac", "lags": 2}, "order_by"),
    "negative lags": ({"std_errors": "hac", "order_by": "id", "lags": -1}, "lags"),
    "fractional lags": ({"std_errors": "hac", "order_by": "id", "lags": 1.5}, "lags"),
    "lags under hc1": ({"std_errors": "hc1", "order_by": "id", "lags": 2}, "hac"),
    "hac and clusters": (
        {"std_errors": "hac", "order_by": "id", "lags": 2, "cluster": "town"},
        "cluster",
    ),
    "fractional frequency": ({"frequency": "n / 2"}, "frequency"),
    "negative frequency": ({"frequency": "n - 1"}, "frequency"),
}


@pytest.mark.parametrize("case", WRONG.values(), ids=WRONG)
def test_a_wrong_option_is_refused(warehouse, table, case):
    options, *words = case
    assert_refused(warehouse, Call("fit", table, y="y", x="age", **options), *words)


def test_lags_count_places_in_the_order_not_days(warehouse):
    rows = ROWS.assign(day=[date(2025, 1, 1) + timedelta(i * i) for i in ROWS.id])
    shuffled = rows.sample(frac=1, random_state=0).to_dict("list")
    model = Model(warehouse, shuffled, y="y", x="age", std_errors="hac", order_by="day", lags=6)
    result = Textbook(rows, "y", ["age"]).result.model.fit(
        cov_type="HAC", cov_kwds={"maxlags": 6, "use_correction": True}, use_t=True
    )
    slope = one(model.coefficients(), term="age")
    expect(slope, std_error=result.bse["age"], p_value=result.pvalues["age"])


@pytest.mark.parametrize("frequency", ["n", "nullif(n, 0)"])
def test_every_column_is_that_of_the_expanded_table(warehouse, table, frequency):
    model = Model(warehouse, table, y="y", **TERMS, weights="w", frequency=frequency)
    textbook = Textbook(EXPANDED, "y", **TERMS, weights="w")
    expect(one(model.fit), **textbook.fit())
    expect(one(model.evaluate()), **textbook.evaluate())
    first = list(EXPANDED.id).index(3)
    expect(one(model.predict(), id=3), **textbook.predict()[first])
    expect(one(model.residuals(), id=3), **textbook.residuals()[first])


def test_diagnose_counts_each_row_by_its_frequency(warehouse, table):
    model = Model(warehouse, table, y="y", **TERMS, frequency="n")
    expected = Textbook(EXPANDED, "y", **TERMS).diagnose() | {"durbin_watson": None}
    expect(one(model.ask("diagnose")), 1e-8, **expected)


def test_frequencies_may_add_up_to_more_than_a_32_bit_count(warehouse):
    rows = {"x": [0, 0, 1, 1], "y": [0, 2, 3, 5], "n": [2**31] * 4}
    fit = one(Model(warehouse, rows, y="y", x="x", frequency="n").fit)
    assert (fit["n_obs"], fit["df_residual"]) == (2**33, 2**33 - 2)
    expect(fit, slope=3, sigma=(2**33 / (2**33 - 2)) ** 0.5)
