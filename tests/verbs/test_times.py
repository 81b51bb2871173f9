"""Timestamps keep their digits, and time zones neither move a figure nor multiply a row."""

import random
from datetime import UTC, date, datetime, timedelta
from zoneinfo import ZoneInfo

import pyarrow as pa
import pytest
from dateutil.relativedelta import relativedelta

from support.calls import Call, Model, few_on_spark, load, store
from support.figures import expect, one
from support.messages import assert_refused
from support.settings import duckdb_setting, time_zone

duckdb_only = pytest.mark.duckdb_only
Y = [1, 2.3, 2.9, 4.2, 4.8, 6.1]
SLOPE, STD_ERROR, SIGMA = 0.98, 0.0024**0.5, 0.042**0.5  # Per step: 0.168 is left over 4 df.
NOON = datetime(2025, 3, 30, 12)
NEW_YORK = "America/New_York"


def ticks(step, zone=None):
    """Six times, and the days between two of them."""
    return [NOON.replace(tzinfo=zone) + i * step for i in range(6)], step / timedelta(1)


def assert_the_line(warehouse, model, step):
    expect(one(model.fit), fit_status="ok", slope=SLOPE / step, sigma=SIGMA)
    expect(one(model.coefficients(), term="x"), std_error=STD_ERROR / step)
    expect(one(model.residuals(), y=1), residual=-0.1)
    merged = model.call("fit_moments", model.call("moments", model.data, group_by={"b": "y > 3"}))
    expect(one(warehouse.rows(merged.select())), slope=SLOPE / step, sigma=SIGMA)


CLOSE = {
    "seconds": ticks(timedelta(seconds=1)),
    "milliseconds": ticks(timedelta(milliseconds=1)),
    "milliseconds with a zone": ticks(timedelta(milliseconds=1), UTC),
}
CLOSER = {
    "microseconds": ticks(timedelta(microseconds=1)),
    "big integers": ([1_700_000_000_000_000_000 + 100 * i for i in range(6)], 100),
    "integers a few doubles apart": (
        [1_700_000_000_000_000_000 + 10**5 * i for i in range(6)],
        1e5,
    ),
}


@pytest.mark.parametrize("case", few_on_spark(CLOSE, "milliseconds"))
def test_close_timestamps_keep_their_digits(warehouse, case):
    x, step = case
    assert_the_line(warehouse, Model(warehouse, {"x": x, "y": Y}, y="y", x="x"), step)


@duckdb_only
@pytest.mark.parametrize(("x", "step"), CLOSER.values(), ids=CLOSER)
def test_values_closer_than_a_double_holds_are_right_or_flagged(warehouse, x, step):
    model = Model(warehouse, {"x": x, "y": Y}, y="y", x="x")
    if one(model.fit)["fit_status"] == "collinear":
        expect(one(model.fit), slope=None)
    else:
        assert_the_line(warehouse, model, step)


@duckdb_only
def test_a_timestamp_with_a_zone_counts_as_days_in_utc(warehouse):
    x = [datetime(1970, 1, 11, 12, tzinfo=UTC) + timedelta(days) for days in range(3)]
    with time_zone(warehouse, "Asia/Kolkata"):
        model = Model(warehouse, {"x": x, "y": [10.5, 11.5, 12.5]}, y="y", x="x")
    expect(one(model.fit), intercept=0, slope=1)


def window_counts(warehouse, keys, window, copies=1):
    """Each key's `n_obs`, in order."""
    rows = {"t": keys * copies, "x": range(len(keys) * copies)}
    moments = Call("moments", load(warehouse, rows), y="x * x", x="x", group_by="t")
    fits = Call(
        "fit_moments", store(warehouse, moments.select()), x="x", order_by="t", window=window
    )
    return [row["n_obs"] for row in warehouse.rows(f"{fits.select('n_obs')} order by t asc")]


def local(zone, times):
    return [time.replace(tzinfo=ZoneInfo(zone)).astimezone(UTC) for time in times]


@pytest.mark.every_platform
def test_a_monthly_window_holds_one_month_in_berlin(warehouse):
    months = local("Europe/Berlin", [datetime(2025, month, 1) for month in range(1, 13)])
    with time_zone(warehouse, "Europe/Berlin"):
        assert window_counts(warehouse, months, "1 month", copies=10) == [10] * 12


@duckdb_only
def test_28_days_are_28_days_across_both_clock_changes(warehouse):
    days = local(NEW_YORK, [datetime(2025, 1, 1) + timedelta(k) for k in range(365)])
    with time_zone(warehouse, NEW_YORK):
        assert window_counts(warehouse, days, "28 days") == [min(k + 1, 28) for k in range(365)]


LENGTHS = {
    "1 day": relativedelta(days=1),
    "2 weeks": relativedelta(weeks=2),
    "1 month": relativedelta(months=1),
    "1 quarter": relativedelta(months=3),
    "24 hours": timedelta(hours=24),
}


@duckdb_only
@pytest.mark.parametrize("window", LENGTHS)
@pytest.mark.parametrize("zone", [NEW_YORK, "Europe/Berlin", "Australia/Lord_Howe", "Asia/Kolkata"])
def test_windows_count_days_on_the_local_calendar_and_hours_on_the_clock(warehouse, zone, window):
    rng, length = random.Random(zone), LENGTHS[window]
    grid = [datetime(2025, 1, 1, hour) + timedelta(k) for k in range(365) for hour in (0, 12, 23)]
    walls = sorted(rng.sample(grid, 900))
    keys = local(zone, walls)
    axis = keys if isinstance(length, timedelta) else walls
    starts = [end - length for end in axis]
    expected = [sum(t > start for t in axis[: i + 1]) for i, start in enumerate(starts)]
    with time_zone(warehouse, zone):
        assert window_counts(warehouse, keys, window) == expected


@duckdb_only
@pytest.mark.parametrize(("window", "counts"), [(None, [1, 2, 3, 4, 5]), (2, [1, 2, 2, 2, 2])])
def test_a_descending_default_order_changes_nothing(warehouse, window, counts):
    with duckdb_setting(warehouse, "default_order", "desc"):
        assert window_counts(warehouse, [1, 2, 3, 4, 5], window) == counts


DAYS = [date(2025, 11, day) for day in range(1, 7)]
WALLS = [datetime(2025, 11, 2, hour) for hour in range(6)]
INSTANTS = [datetime(2025, 11, 2, 4 + hour, tzinfo=UTC) for hour in range(6)]
MIXED = {
    "zone, then dates": (INSTANTS, DAYS),
    "zone, then none": (INSTANTS, WALLS),
    "none, then a zone": (WALLS, INSTANTS),
    "dates, then a zone": (DAYS, INSTANTS),
}


@pytest.mark.parametrize("role", few_on_spark({"x": "x", "group_by": "group_by"}, "x"))
@pytest.mark.parametrize("case", few_on_spark(MIXED, "zone, then dates"))
def test_a_time_zone_on_one_side_only_is_refused(warehouse, case, role):
    fitted, new = ({"moment": times, "a": range(6), "y": Y} for times in case)
    with time_zone(warehouse, NEW_YORK):
        model = Model(warehouse, fitted, **{"y": "y", "x": "a", role: "moment"})
        call = model.call("predict", model.table, load(warehouse, new))
        assert_refused(warehouse, call, "moment", "zone")


@duckdb_only
def test_hourly_keys_keep_each_row_once_at_the_clock_change(warehouse):
    rows = {"hour": pa.array(INSTANTS * 3), "x": [k // 6 for k in range(18)]}
    rows["y"] = [k // 6 * (k % 6) for k in range(18)]
    with time_zone(warehouse, NEW_YORK):
        model = Model(warehouse, rows, y="y", x="x", group_by="hour")
    with time_zone(warehouse, "Europe/Berlin"):
        errors = [row["residual"] for row in model.residuals()]
    assert errors == pytest.approx([0] * 18, abs=1e-12)
