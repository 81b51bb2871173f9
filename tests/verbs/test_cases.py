"""Small inputs that other regression tools get wrong, with their right answers."""

from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from math import e, inf, log, nan

import pandas as pd
import pyarrow as pa
import pytest

from support.calls import Call, Model, few_on_spark, load, stack
from support.figures import BANDS, INFERENCE, expect, nulls, one, printed, where
from support.textbook import Textbook

LINE = [(1.0, 3.0), (2.0, 5.0), (3.0, 7.0)]  # y = 1 + 2x
EPOCH = 1_750_000_000
WEEK = [12, 15, 13, 18, 17, 21, 20]

PAIRS = {
    "line": LINE,
    "null y": [*LINE, (4, None)],
    "null x": [*LINE, (None, 9)],
    "nan y": [*LINE, (4, nan)],
    "infinite x": [*LINE, (inf, 9)],
    None: LINE,
    "constant x": [(log(4.5), y) for y in (10, 12, 11)],
    "x varies by rounding": [(0.1 + 0.2, 1), (0.3, 2), (0.3, 4)],
    "no y": [(1, None), (2, None)],
    "two rows": LINE[:2],
    "epoch seconds": [(EPOCH + i, y) for i, y in enumerate([1, 3, 5, 8, 9])],
    "week": list(enumerate(WEEK)),
}

A, B, Y = [1, 2, 3, 4, 5], [2, 1, 5, 3, 4], [1, 3, 4, 8, 9]
TRIPLES = {
    "c = a + b": [(a, b, a + b, y) for a, b, y in zip(A, B, Y, strict=True)],
    "b = 0": [(a, 0, c, y) for a, c, y in zip(A, B, Y, strict=True)],
    "cubic": [
        (x, x**2, x**3, 3 - 0.01 * x + 2e-5 * x**2 - 2e-8 * x**3) for x in range(0, 800, 100)
    ],
}


@pytest.fixture(scope="module")
def pairs(warehouse):
    return Model(warehouse, stack(("x", "y"), PAIRS), y="y", x="x", group_by="sample")


@pytest.fixture(scope="module")
def forecasts(pairs):
    rows = {"epoch seconds": [(EPOCH + 6,)], "week": [(36,)], "line": [(None,)], None: [(4,)]}
    return pairs.predict(stack(("x",), rows))


@pytest.fixture(scope="module", params=few_on_spark({"plain": None, "weights of 1": "1"}, "plain"))
def triples(request, warehouse):
    rows = stack(("a", "b", "c", "y"), TRIPLES)
    return Model(warehouse, rows, y="y", x=list("abc"), group_by="sample", weights=request.param)


@pytest.mark.parametrize("sample", ["null y", "null x", "nan y", "infinite x"])
def test_an_incomplete_row_is_left_out_of_every_sum(pairs, sample):
    expect(one(pairs.fit, sample=sample), intercept=1, slope=2, n_obs=3, n_dropped=1)


def test_a_null_key_is_a_group(pairs, forecasts):
    expect(one(pairs.fit, sample=None), intercept=1, slope=2, n_obs=3)
    expect(one(pairs.coefficients(), sample=None, term="x"), estimate=2)
    expect(one(forecasts, sample=None), predicted=9)


def test_a_constant_predictor_has_no_slope(pairs):
    expect(one(pairs.fit, sample="constant x"), fit_status="collinear", slope=None, intercept=11)


def test_a_predictor_that_varies_only_by_rounding_has_no_slope(pairs):
    expect(one(pairs.fit, sample="x varies by rounding"), fit_status="collinear", slope=None)


def test_a_group_without_a_usable_row_is_reported(pairs):
    expect(one(pairs.fit, sample="no y"), fit_status="no_rows", n_obs=0, n_dropped=2)


def test_two_rows_give_a_slope_and_no_inference(pairs):
    slope = one(pairs.coefficients(), sample="two rows", term="x")
    expect(slope, fit_status="too_few_rows", estimate=2, **nulls(*INFERENCE))


def test_epoch_seconds_keep_their_digits(pairs, forecasts):
    slope = one(pairs.coefficients(), sample="epoch seconds", term="x")
    expect(slope, estimate=2.1, std_error=printed("0.152753"))
    forecast = one(forecasts, sample="epoch seconds")
    expect(forecast, predicted=13.6, pred_low=printed("11.0277"), pred_high=printed("16.1723"))


def test_a_distant_forecast_uses_t_and_leverage(forecasts):
    week = Textbook(pd.DataFrame({"x": range(7), "y": WEEK}), "y", ["x"])
    low, high = week.result.get_prediction([1, 36]).conf_int(obs=True)[0]
    expect(one(forecasts, sample="week"), pred_low=low, pred_high=high, is_extrapolation=True)


def test_a_prediction_at_null_keeps_its_row(forecasts):
    expect(one(forecasts, sample="line"), **nulls("predicted", *BANDS, "is_extrapolation"))


@pytest.mark.duckdb_only
def test_a_lower_level_narrows_the_interval(pairs):
    usual, lower = (
        one(pairs.coefficients(level=level), sample="week", term="x") for level in (0.95, 0.9)
    )
    assert usual["conf_low"] < lower["conf_low"] < lower["conf_high"] < usual["conf_high"]


def test_a_dependent_term_is_dropped_and_named(triples):
    expect(one(triples.fit, sample="c = a + b"), fit_status="collinear", dropped_terms="c")
    terms = where(triples.coefficients(), sample="c = a + b")
    expect(one(terms, term="intercept"), estimate=-0.8125)
    expect(one(terms, term="a"), estimate=2.34375, std_error=printed("0.256745"))
    expect(one(terms, term="b"), estimate=-0.40625)
    expect(one(terms, term="c"), estimate=None, **nulls(*INFERENCE))


def test_a_fit_with_a_dropped_term_predicts(triples):
    row = one(triples.predict({"sample": ["c = a + b"], "a": [6], "b": [2], "c": [8]}))
    expect(row, predicted=12.4375, pred_low=printed("7.3416"), pred_high=printed("17.5334"))


def test_an_all_zero_predictor_spares_the_others(triples):
    terms = where(triples.coefficients(), sample="b = 0")
    for term, estimate in {"intercept": -0.8125, "a": 2.34375, "b": None, "c": -0.40625}.items():
        expect(one(terms, term=term), estimate=estimate)


def test_powers_of_very_different_size_are_all_kept(triples):
    terms = where(triples.coefficients(), sample="cubic")
    for term, estimate in {"intercept": 3, "a": -0.01, "b": 2e-5, "c": -2e-8}.items():
        expect(one(terms, term=term), estimate=estimate)


def test_two_keys_and_an_expression_without_an_intercept(warehouse):
    rows = {"k": ["a"] * 6, "n": [1, 1, 1, 2, 2, 2], "x": [1, e, e**2] * 2, "y": [1, 3, 5] * 2}
    model = Model(warehouse, rows, y="y - 1", x="ln(x)", group_by=["k", "n"], intercept=False)
    for n in (1, 2):
        expect(one(model.fit, k="a", n=n), intercept=None, slope=2)


@pytest.mark.duckdb_only
def test_two_keys_give_two_fits(warehouse):
    rows = {"k": ["a"] * 6, "n": [1, 1, 1, 2, 2, 2], "x": [1, 2, 3] * 2, "y": [3, 5, 7] * 2}
    model = Model(warehouse, rows, y="y", x="x", group_by=["k", "n"])
    for n in (1, 2):
        expect(one(model.fit, k="a", n=n), intercept=1, slope=2, n_obs=3)


@pytest.mark.duckdb_only
def test_one_name_may_start_with_another(warehouse):
    rows = {"sales_lag": [1, 2, 3], "sales": [3, 5, 7]}
    expect(one(Model(warehouse, rows, y="sales", x="sales_lag").fit), intercept=1, slope=2)


@pytest.mark.duckdb_only
def test_quoted_and_reserved_names(warehouse):
    rows = {"ad spend": [1, 2, 3], "order": [3, 5, 7], "status": ["new"] * 3, "model": ["T"] * 3}
    model = Model(warehouse, rows, y='"order"', x='"ad spend"', group_by=["status", "model"])
    expect(one(model.coefficients(), term="ad spend"), estimate=2, status="new", model="T")


def steps(first, step, kind=None):
    return pa.array([first + i * step for i in range(3)], kind)


# Three values of x, and the slope of y = 3, 5, 7 on them.
TYPED = {
    "integer near 50,000": (steps(50_000, 1, pa.int32()), 2),
    "decimal near 9e7": (steps(Decimal("90000000.25"), 1, pa.decimal128(18, 2)), 2),
    "epoch milliseconds": (steps(EPOCH * 1000, 1000), 0.002),
    "date": (steps(date(2025, 1, 1), timedelta(days=1)), 2),
    "timestamp": (steps(datetime(2025, 1, 1), timedelta(hours=12)), 4),
    "timestamptz": (steps(datetime(2025, 1, 1, tzinfo=UTC), timedelta(hours=6)), 8),
    "boolean": (pa.array([False, True, True]), 3),
}


@pytest.mark.duckdb_only  # test_values fits these types side by side on both engines.
@pytest.mark.parametrize(("x", "slope"), TYPED.values(), ids=TYPED)
def test_a_typed_predictor_is_fitted(warehouse, x, slope):
    expect(one(Model(warehouse, {"x": x, "y": [3, 5, 7]}, y="y", x="x").fit), slope=slope)


@pytest.mark.duckdb_only  # test_r_reference checks the factor on both engines.
def test_clustered_errors_use_the_cr1_factor(warehouse):
    rows = {"x": [1, 2, 3, 4, 5, 6], "y": [1, 3, 2, 6, 5, 9], "pair": [1, 1, 2, 2, 3, 3]}
    slope = one(Model(warehouse, rows, y="y", x="x", cluster="pair").coefficients(), term="x")
    expect(slope, estimate=printed("1.428571"), std_error=printed("0.178460"))


def test_a_window_of_two_holds_two_steps(warehouse):
    rows = load(warehouse, {"x": [1, 2, 3], "y": [1, 3, 4]})
    moments = Call("moments", rows, y="y", x="x", group_by={"step": "x"})
    fits = warehouse.rows(Call("fit_moments", moments, x="x", order_by="step", window=2).select())
    for step, slope in {1: None, 2: 2, 3: 1}.items():
        expect(one(fits, step=step), slope=slope)
