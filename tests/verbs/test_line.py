"""`line`: the fitted line and its bands, at even steps."""

from datetime import UTC, date, datetime, timedelta
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import pytest

from support.calls import Call, Model
from support.figures import BANDS, expect, one, where
from support.messages import assert_refused
from support.settings import time_zone
from support.textbook import Textbook

duckdb_only = pytest.mark.duckdb_only
Y = [1, 3, 4, 8, 9, 7]
ROWS = pd.DataFrame(
    {"g": [1] * 6 + [2] * 6, "a": [0.1, 0.2, 0.3, 0.4, 0.5, 0.7, *range(6)], "y": Y * 2}
)


@pytest.fixture(scope="module")
def model(warehouse):
    return Model(warehouse, ROWS.to_dict("list"), y="y", x="a", group_by="g")


def assert_drawn(rows, frame, steps, level=0.95, offset=0):
    textbook = Textbook(frame, "y", ["a"])
    table = textbook.result.get_prediction([[1, x] for x in steps]).summary_frame(1 - level)
    table = table.drop(columns="mean_se").set_axis(["predicted", *BANDS], axis=1)
    ordered = sorted(rows, key=lambda row: row["x"])
    for row, x, figures in zip(ordered, steps, table.to_dict("records"), strict=True):
        expect(row, x=x + offset, is_extrapolation=bool(x > frame.a.max()), **figures)
    return ordered


@pytest.mark.every_platform
@pytest.mark.slow_on_spark
def test_fifty_points_span_each_groups_range(model):
    rows = model.ask("line")
    figures = ["x", "x_time", "predicted", *BANDS, "is_extrapolation"]
    assert list(rows[0]) == ["g", *figures, "fit_status"]
    assert {(row["x_time"], row["fit_status"]) for row in rows} == {(None, "ok")}
    for g, frame in ROWS.groupby("g"):
        assert_drawn(where(rows, g=g), frame, np.linspace(frame.a.min(), frame.a.max(), 50))


@duckdb_only
def test_ahead_extends_the_range(model):
    rows = where(model.ask("line", points=4, ahead=10, level=0.8), g=2)
    assert_drawn(rows, ROWS[6:], [0, 5, 10, 15], 0.8)


STARTS = {
    "date": date(2025, 3, 1),
    "timestamp": datetime(2025, 3, 1, 6),
    "timestamp with a zone": datetime(2025, 6, 1, 6, tzinfo=UTC),
}


@duckdb_only
@pytest.mark.parametrize("start", STARTS.values(), ids=STARTS)
def test_a_line_over_time_has_its_times(warehouse, start):
    frame = pd.DataFrame({"a": range(0, 42, 7), "y": Y})
    rows = {"day": [start + timedelta(days) for days in frame.a], "y": Y}
    with time_zone(warehouse, "UTC"):
        line = Model(warehouse, rows, y="y", x="day").ask("line", points=19, ahead="13 weeks")
    first, steps = pd.to_datetime(start, utc=True), range(0, 127, 7)
    ordered = assert_drawn(line, frame, steps, offset=first.timestamp() / 86400)
    times = [pd.to_datetime(row["x_time"], utc=True) for row in ordered]
    assert times == [first + timedelta(days) for days in steps]


BY_G = {"x": ["a", "g"], "categorical": {"g": [1, 2]}, "interactions": [["a", "g"]]}


@pytest.mark.every_platform
def test_a_line_for_each_level_has_that_levels_own_slope(warehouse, model):
    rows = Model(warehouse, model.data, y="y", **BY_G).ask("line", by="g", points=2)
    assert list(rows[0])[:2] == ["level", "x"]
    assert len(rows) == 4
    for g, frame in ROWS.groupby("g"):
        for x in (0, 5):
            predicted = np.polyval(np.polyfit(frame.a, frame.y, 1), x)
            expect(one(rows, level=str(g), x=x), predicted=predicted, is_extrapolation=False)


@duckdb_only
def test_a_curve_over_time_is_what_predict_gives(warehouse):
    rows = {"day": [date(2025, 3, 1) + timedelta(n) for n in range(40)], "y": np.cos(range(40))}
    curves = {"day": {"degree": 2, "cycles": {"7 days": 1}}}
    model = Model(warehouse, rows, y="y", x="day", curves=curves)
    line = sorted(model.ask("line", points=47, ahead="1 week"), key=lambda row: row["x"])
    days = {"day": [date(2025, 3, 1) + timedelta(n) for n in range(47)]}
    for point, row in zip(line, model.predict(days, curves=curves), strict=True):
        assert abs(point["x_time"] - pd.Timestamp(row.pop("day"))) <= timedelta(microseconds=1)
        expect(point, 1e-8, **row)


WRONG = {
    "two predictors": ({"x": ["a", "g"]}, {}, "along"),
    "along no predictor": ({"x": "a"}, {"along": "b"}, "`x` has: a"),
    "along a category": (BY_G, {"along": "g"}, "`by`"),
    "by a number": (BY_G, {"by": "a"}, "categorical"),
    "a category": ({"x": "g", "categorical": {"g": [1, 2]}}, {}, "numeric"),
    "no points": ({"x": "a"}, {"points": 0}, "points"),
    "weeks of a number": ({"x": "a"}, {"ahead": "13 weeks"}, "ahead"),
    "unknown unit": ({"x": "a"}, {"ahead": "2 moons"}, "ahead"),
}


@duckdb_only
@pytest.mark.parametrize(("terms", "arguments", "word"), WRONG.values(), ids=WRONG)
def test_a_line_that_cannot_be_drawn_is_refused(warehouse, model, terms, arguments, word):
    fit = Model(warehouse, model.data, y="y", **terms).table
    assert_refused(warehouse, Call("line", fit, **arguments), word)


@pytest.mark.duckdb_only
def test_a_line_goes_ahead_by_the_connections_calendar(warehouse):
    tokyo = ZoneInfo("Asia/Tokyo")
    times = [datetime(2025, month, 1, tzinfo=tokyo).astimezone(UTC) for month in (1, 2, 3)]
    model = Model(warehouse, {"t": times, "y": [1, 3, 4]}, y="y", x="t")
    with time_zone(warehouse, "Asia/Tokyo"):
        rows = warehouse.rows(Call("line", model.table, ahead="1 month").select())
    assert max(row["x_time"] for row in rows) == datetime(2025, 3, 31, 15)
