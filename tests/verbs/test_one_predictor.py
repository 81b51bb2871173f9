"""Lines through a few rows: missing values, constants, large offsets and distant forecasts."""

from math import inf, log, nan

import pandas as pd
import pytest

from support.calls import Model, stack
from support.figures import BANDS, INFERENCE, expect, nulls, one, printed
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


@pytest.fixture(scope="module")
def pairs(warehouse):
    return Model(warehouse, stack(("x", "y"), PAIRS), y="y", x="x", group_by="sample")


@pytest.fixture(scope="module")
def forecasts(pairs):
    rows = {"epoch seconds": [(EPOCH + 6,)], "week": [(36,)], "line": [(None,)], None: [(4,)]}
    return pairs.predict(stack(("x",), rows))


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
