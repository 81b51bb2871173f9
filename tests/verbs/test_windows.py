"""Each rolling or expanding fit is the exact fit of the rows in (value − window, value]."""

import random
from datetime import UTC, date, datetime, timedelta

import pyarrow as pa
import pytest
from dateutil.relativedelta import relativedelta

from support.calls import Call, load
from support.figures import expect, one
from support.promise import assert_kept, judge_query
from support.samples import EVERY_KIND_OF_MODEL, hard_groups, model_of, table_of
from support.settings import time_zone

duckdb_only = pytest.mark.duckdb_only

# Each axis crosses zero, where integer division changes its habits.
INTEGERS = pa.int64(), list(range(-15, 15))
DAYS = pa.date32(), [date(1969, 12, 10) + timedelta(days) for days in range(45)]
MONTH_ENDS = (
    pa.date32(),
    [date(1969, 9, 1) + relativedelta(months=m, days=d) for m in range(9) for d in range(-4, 2)],
)
HOURS = pa.timestamp("us"), [datetime(1969, 12, 30) + timedelta(hours=6 * k) for k in range(20)]
INSTANTS = (
    pa.timestamp("us", "UTC"),
    [datetime(d.year, d.month, d.day, h, tzinfo=UTC) for d in MONTH_ENDS[1][:30] for h in (1, 23)],
)


def windows_of(groups, length):
    """(group, t) → rows. Rows with no `t` are in no other window, and make one of their own."""

    def is_inside(t, end):
        if t is None or end is None:
            return t is end
        return t <= end and (length is None or t > end - length)

    return {
        (g, end): [row for row in rows if is_inside(row["t"], end)]
        for g, rows in groups.items()
        for end in {row["t"] for row in rows}
    }


def judge_windows(warehouse, model, groups, window, length):
    """Judge the fits over the table `sample`. `length` is `window` in Python's terms."""
    warehouse.store("batches", model.call("moments", "sample", group_by=["g", "t"]))
    query = model.call("fit_moments", "batches", group_by="g", order_by="t", window=window)
    windows = windows_of(groups, length)
    return judge_query(warehouse, query, model, windows, keys=("g", "t"), has_rows=False)


def scatter(groups, axis):
    """Put the rows at random places on the axis, which leaves gaps, and a few at NULL."""
    rng = random.Random(0)
    return {g: [r | {"t": rng.choice([*axis, None])} for r in rows] for g, rows in groups.items()}


def case(axis, window, length, marks=duckdb_only):
    return pytest.param(*axis, window, length, marks=marks, id=f"{axis[0]}, {window}")


@pytest.mark.parametrize(
    ("kind", "axis", "window", "length"),
    [
        case(INTEGERS, None, None),
        case(INTEGERS, 1, 1),
        case(INTEGERS, 7, 7),
        case(INTEGERS, 1000, 1000),
        case(DAYS, None, None, marks=()),
        case(DAYS, "14 days", timedelta(14)),
        case(MONTH_ENDS, "1 month", relativedelta(months=1)),
        case(MONTH_ENDS, "3 months", relativedelta(months=3), marks=()),
        case(HOURS, "2 days", timedelta(2)),
        case(HOURS, "30 hours", timedelta(hours=30)),
        case(INSTANTS, "1 month", relativedelta(months=1)),
    ],
)
def test_windows_on_each_kind_of_axis(warehouse, kind, axis, window, length):
    model = model_of(1)
    groups = scatter(hard_groups(model, 40, seed=3), axis)
    warehouse.load("sample", table_of(groups, t=kind))
    with time_zone(warehouse, "UTC"):
        assert_kept(judge_windows(warehouse, model, groups, window, length))


@duckdb_only
@pytest.mark.parametrize("window", [None, 20])
@pytest.mark.parametrize("name", ["weights and levels", "no intercept", "ridge", "wide"])
def test_windows_of_each_kind_of_model(warehouse, name, window):
    model = EVERY_KIND_OF_MODEL[name]
    groups = scatter(hard_groups(model, 30, seed=4), INTEGERS[1])
    warehouse.load("sample", table_of(groups))
    assert_kept(judge_windows(warehouse, model, groups, window, window))


@duckdb_only
def test_the_date_as_predictor(warehouse):
    rng = random.Random(0)
    days = rng.choices(range(20_000, 20_120), k=200)
    rows = [{"t": date(1970, 1, 1) + timedelta(d), "x1": d, "y": rng.gauss(d, 5)} for d in days]
    warehouse.load("numbered", table_of({0: rows}, t=pa.date32()))
    warehouse.store("sample", "select g, t, t as x1, y from numbered")
    assert_kept(judge_windows(warehouse, model_of(1), {0: rows}, "28 days", timedelta(28)))


@pytest.mark.parametrize("window", [7, pytest.param(None, marks=duckdb_only)])
@pytest.mark.every_platform
@pytest.mark.slow_on_spark
def test_huge_values_leave_no_trace(warehouse, window):
    """Group g has its huge batch at t = g, at full weight or at next to none."""
    rng = random.Random(0)

    def row(t, size=1.0, weight=1.0):
        return {"t": t, "x1": size * rng.gauss(5, 1), "y": size * rng.gauss(5, 1), "w": weight}

    groups = {
        g: [
            row(t, 1e15, 1e-12 if g % 2 else 1.0) if t == g else row(t)
            for t in range(24)
            for _ in range(3)
        ]
        for g in range(15)
    }
    warehouse.load("sample", table_of(groups))
    assert_kept(judge_windows(warehouse, model_of(1, weighted=True), groups, window, window))


def test_a_window_of_two_holds_two_steps(warehouse):
    rows = load(warehouse, {"x": [1, 2, 3], "y": [1, 3, 4]})
    moments = Call("moments", rows, y="y", x="x", group_by={"step": "x"})
    fits = warehouse.rows(Call("fit_moments", moments, x="x", order_by="step", window=2).select())
    for step, slope in {1: None, 2: 2, 3: 1}.items():
        expect(one(fits, step=step), slope=slope)
