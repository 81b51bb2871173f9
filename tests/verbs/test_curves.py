"""`curves` on dates and timestamps, their digits, and the calls that are refused."""

import csv
import json
import math
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pyarrow as pa
import pytest

from support import specification
from support.calls import Call, Model, load, store
from support.exact import ExactFit
from support.figures import expect, one
from support.messages import assert_refused
from support.nist import correct_digits

EPOCH = datetime(1970, 1, 1)


def days(time):
    return Fraction((time - EPOCH) // timedelta(microseconds=1), 86_400_000_000)


def noise(n):
    return np.random.default_rng(7).normal(size=n)


def assert_exact(model, values, y, curve, rel=1e-9):
    """The terms are those of the exact fit of `y` on `curve`, which is given in numbers."""
    rows = [{"t": value, "y": float(one_y)} for value, one_y in zip(values, y, strict=True)]
    exact = ExactFit(specification.Model(("t",), curves={"t": curve}), rows)
    expect(model.fit[0], rel, fit_status="ok", sigma=exact.sigma)
    terms = sorted(model.coefficients(), key=lambda row: row["term_index"])
    for row, term in zip(terms, exact.terms, strict=True):
        expect(row, rel, estimate=exact.estimates[term], std_error=exact.std_errors[term])


def test_filip_gets_its_certified_figures(warehouse, reference):
    certified = json.loads((reference / "nist/certified.json").read_text())["filip"]
    with (reference / "nist/filip.csv").open() as file:
        rows = list(csv.DictReader(file))
    data = {name: [float(row[name]) for row in rows] for name in "xy"}
    model = Model(warehouse, data, y="y", x="x", curves={"x": {"degree": 10, "center": -6}})
    last = one(model.coefficients(), term="x^10")
    assert model.fit[0]["fit_status"] == "ok"
    assert correct_digits(model.fit[0]["sigma"], certified["residual_sd"]) >= 10
    assert correct_digits(last["estimate"], certified["estimates"][-1]) >= 10


@pytest.mark.parametrize(("given", "centre"), [({"center": "1980-01-01"}, 3652), ({}, 20089)])
def test_a_cubic_in_dates(warehouse, given, centre):
    """Without a `center`, it is 2025-01-01."""
    t = np.arange(0, 7305, 30) + (0 if given else 16000)
    y = 1e-10 * (t - t.mean()) ** 3 + noise(len(t))
    dates = [date(1970, 1, 1) + timedelta(int(day)) for day in t]
    model = Model(
        warehouse, {"t": dates, "y": y}, y="y", x="t", curves={"t": {"degree": 3} | given}
    )
    assert_exact(model, t.tolist(), y, {"degree": 3, "center": centre})


@pytest.mark.every_platform
def test_a_bend_and_seasons_in_dates(warehouse):
    t = np.arange(19000, 20100, 3)
    y = np.maximum(t - 19782, 0) / 50 + np.sin(t / 58.1) + noise(len(t))
    curve = {"bends": ["2024-02-29"], "cycles": {"1 year": 2, "1 week": 1}}
    data = {"t": [date(1970, 1, 1) + timedelta(int(day)) for day in t], "y": y}
    model = Model(warehouse, data, y="y", x="t", curves={"t": curve})
    assert_exact(model, t.tolist(), y, {"bends": [19782], "cycles": {365.25: 2, 7: 1}})
    assert [row["term"] for row in sorted(model.coefficients(), key=lambda r: r["term_index"])] == [
        *("intercept", "t", "t>2024-02-29", "sin(t/1 week)", "cos(t/1 week)"),
        *("sin(t/1 year)", "cos(t/1 year)", "sin(2*t/1 year)", "cos(2*t/1 year)"),
    ]


@pytest.mark.parametrize("zone", [None, "UTC"])
@pytest.mark.parametrize(
    ("curve", "in_days"),
    [
        ({"degree": 2, "center": "2025-03-01 12:00"}, {"degree": 2, "center": 20148.5}),
        ({"bends": "2025-03-01T14:00:00+02:00"}, {"bends": [20148.5]}),
        ({"cycles": {"5 seconds": 2}}, {"cycles": {Fraction(5, 86400): 2}}),
    ],
    ids=["powers", "bend", "cycles"],
)
def test_half_a_minute_of_timestamps_keeps_its_microseconds(warehouse, zone, curve, in_days):
    times = [
        datetime(2025, 3, 1, 11, 59, 45) + timedelta(microseconds=300_007 * i) for i in range(99)
    ]
    y = np.abs(np.arange(99) - 50) + noise(99)
    column = pa.array([t.replace(tzinfo=zone and UTC) for t in times], pa.timestamp("us", zone))
    model = Model(warehouse, {"t": column, "y": y}, y="y", x="t", curves={"t": curve})
    assert_exact(model, [days(time) for time in times], y, in_days)


def test_a_centre_keeps_the_last_digits_of_a_decimal(warehouse):
    t = [Decimal(10**12) + Decimal(i) / 1000 for i in range(-20, 21)]
    y, curve = np.arange(-20, 21) ** 2 + noise(41), {"degree": 2, "center": 10**12}
    assert_exact(Model(warehouse, {"t": t, "y": y}, y="y", x="t", curves={"t": curve}), t, y, curve)


@pytest.mark.parametrize(
    ("step", "curve", "dropped"),
    [
        ("15 minutes", {"cycles": {"1 hour": 2}}, "sin(2*t/1 hour)"),
        ("1 hour", {"cycles": {"1 day": 12}}, "sin(12*t/1 day)"),
        ("1 day", {"cycles": {"1 day": 1}}, "sin(t/1 day),cos(t/1 day)"),
        ("1 day", {"bends": ["2020-01-01", "2030-01-01"]}, "t>2020-01-01,t>2030-01-01"),
        ("7 minutes", {"bends": ["2025-01-01 11:33"]}, "t>2025-01-01 11:33"),
        ("1 day", {"knots": ["2026-01-01", "2027-01-01", "2028-01-01"]}, "t~2027-01-01"),
    ],
)
def test_a_term_that_the_rows_cannot_show_is_dropped(warehouse, step, curve, dropped):
    size, unit = step.split()
    gap = timedelta(**{unit.rstrip("s") + "s": int(size)})
    data = {"t": [datetime(2025, 1, 1) + i * gap for i in range(100)], "y": noise(100)}
    model = Model(warehouse, data, y="y", x="t", curves={"t": curve})
    expect(model.fit[0], fit_status="collinear", dropped_terms=dropped)


def test_a_rolling_fit_is_the_fit_of_each_window(warehouse):
    random = np.random.default_rng(3)
    x, shop = random.uniform(0, 10, 900), random.integers(0, 6, 900)
    table = load(
        warehouse,
        {"day": np.arange(900) // 150, "x": x, "shop": shop, "y": shop * np.sqrt(x) + noise(900)},
    )
    terms = {"y": "y", "x": ["x", "shop"], "categorical": {"shop": list(range(6))}}
    terms |= {"interactions": [["x", "shop"]], "curves": {"x": {"knots": [1, 4, 9]}}}
    moments = Call("moments", table, group_by="day", **terms)
    rolling = Call("fit_moments", moments, order_by="day", window=3, reference={"shop": 2})
    got = warehouse.rows(Call("coefficients", store(warehouse, rolling.select())).select())
    window = f"select * from {table} where day between 2 and 4"
    expected = Model(warehouse, window, reference={"shop": 2}, **terms).coefficients()
    assert "x~4:shop=0" in [row["term"] for row in expected]
    for row in expected:
        expect(one(got, day=4, term=row["term"]), 1e-8, **row)


@pytest.mark.parametrize("curve", [{"cycles": {"1 year": 1}}, {"bends": ["2025-01-01"]}])
def test_a_curve_in_time_is_refused_on_numbers(warehouse, curve):
    table = load(warehouse, {"month": [1, 2, 3], "y": [1.0, 3.0, 2.0]})
    call = Call("fit", table, y="y", x="month", curves={"month": curve})
    assert_refused(warehouse, call, "`month`", "holds numbers", "cast the column to a date")


@pytest.mark.duckdb_only  # No engine is involved.
@pytest.mark.parametrize(
    ("curve", "words"),
    [
        (2, "{'degree': 2}"),
        ({}, "give one of degree"),
        ({"degrees": 2}, "give one of degree"),
        ({"degree": 11}, "from 1 to 10"),
        ({"degree": 2.5}, "whole number"),
        ({"center": 5}, "add 'degree': 1"),
        ({"degree": 2, "bends": [1]}, "choose one of"),
        ({"degree": 2, "center": [1, 2]}, "for center, use numbers"),
        ({"knots": [1, 5]}, "at least three knots"),
        ({"knots": 4}, "at least three knots"),
        ({"knots": [1, 5, 3]}, "rising order, each once: 3 follows 5"),
        ({"bends": [2, 2]}, "rising order"),
        ({"bends": []}, "at least one point"),
        ({"bends": ["5"]}, "numbers without quotes"),
        ({"bends": ["2025-02-29"]}, "such as '2025-06-01'"),
        ({"bends": [None]}, "such as '2025-06-01'"),
        ({"cycles": 7}, "{'cycles': {'1 year': 3}}"),
        ({"cycles": {7: 0}}, "from 1 to 24"),
        ({"cycles": {0: 1}}, "a number above 0"),
        ({"cycles": {"yearly": 1}}, "text such as '28 days'"),
        ({"cycles": {-7: 1}}, "a number above 0"),
        ({"cycles": {7: 24, 365: 1}}, "51 numeric terms, and the limit is 50"),
    ],
    ids=str,
)
def test_a_wrong_curve_names_the_remedy(warehouse, curve, words):
    assert_refused(warehouse, Call("fit", "t", y="y", x="a", curves={"a": curve}), words)


@pytest.mark.duckdb_only
def test_a_point_in_time_is_counted_as_python_does(warehouse):
    times = [
        datetime(1600, 1, 1) + timedelta(days=997 * i, seconds=7919.25 * i) for i in range(200)
    ]
    for time in times:
        point = warehouse.macros["table"].call("_point", time)
        assert math.isclose(point["number"], days(time), rel_tol=1e-15)


def test_a_power_that_is_too_large_is_refused(warehouse):
    table = load(warehouse, {"x": [1e8, 2e8, 3e8], "y": [1.0, 3.0, 2.0]})
    call = Call("fit", table, y="y", x="x", curves={"x": {"degree": 9}})
    assert_refused(warehouse, call, "`x`", "rescale", "their powers")
