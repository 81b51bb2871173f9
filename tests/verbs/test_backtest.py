"""`backtest`: each fold's errors, against a loop that refits with statsmodels."""

import re
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
import statsmodels.api as sm

from support.calls import Call, load
from support.figures import expect, nulls, one, where
from support.messages import assert_refused
from support.settings import time_zone

duckdb_only = pytest.mark.duckdb_only
ERRORS = ["mean_abs_error", "rmse", "mean_error", "r_squared", "interval_coverage"]
FIGURES = [*ERRORS, "baseline_rmse", "total_error"]


def backtest(warehouse, frame, **arguments):
    table = load(warehouse, pa.Table.from_pandas(frame, preserve_index=False))
    return Call("backtest", table, **{"y": "y", "x": "x", "order_by": "t"} | arguments)


def rows_of(warehouse, frame, **arguments):
    return warehouse.rows(backtest(warehouse, frame, **arguments).select())


def line(rows):
    return np.column_stack([np.ones(len(rows)), rows.x])


def refit(frame, bounds, design=line, level=0.95, weights=None, is_centred=True):
    """A fold's columns. `bounds` are where the stretch before begins, its origin, and its end."""
    before, stretch = (frame[(frame.t > bounds[k]) & (frame.t <= bounds[k + 1])] for k in (0, 1))
    earlier = frame[frame.t <= bounds[1]]
    fitted, scored = earlier.dropna(), stretch.dropna()
    if stretch.empty or earlier.empty:
        status = "no_rows" if stretch.empty else "no_fit"
        return {"n_obs": 0, "n_dropped": len(stretch), "fit_status": status, **nulls(*FIGURES)}
    if scored.empty or len(fitted) <= design(frame).shape[1]:
        return {}

    fit = sm.WLS(fitted.y, design(fitted), fitted[weights] if weights else 1).fit()
    forecast = fit.get_prediction(design(scored), weights=scored[weights] if weights else None)
    errors = scored.y - forecast.predicted_mean
    spread = ((scored.y - scored.y.mean() * is_centred) ** 2).sum()
    baseline_rmse = np.sqrt(((scored.y - before.y.mean()) ** 2).mean())
    return {
        "n_obs": len(scored),
        "n_dropped": len(stretch) - len(scored),
        "mean_abs_error": errors.abs().mean(),
        "rmse": np.sqrt((errors**2).mean()),
        "mean_error": errors.mean(),
        "r_squared": 1 - (errors**2).sum() / spread if spread else None,
        "interval_coverage": scored.y.between(*forecast.conf_int(True, 1 - level).T).mean(),
        "baseline_rmse": None if np.isnan(baseline_rmse) else baseline_rmse,
        "total_error": errors.sum(),
        "fit_status": "ok",
    }


def assert_refitted(rows, frame, horizon, folds, last=None, **options):
    last = frame.t.max() if last is None else last
    assert sorted(row["fold"] for row in rows) == list(range(1, folds + 1))
    for row in rows:
        bounds = [last - horizon * (folds - row["fold"] + k) for k in (2, 1, 0)]
        expect(row, 1e-8, **refit(frame, bounds, **options))
        assert type(last)(row["origin"]) == bounds[1]


def series(rng, times):
    x = rng.normal(50, 5, len(times))
    return pd.DataFrame({"t": times, "x": x, "y": rng.normal(3 + 2 * x, 4)})


def hours(steps):
    return pd.Timestamp("2023-10-29") + pd.to_timedelta(steps, "h")


# Name → the horizon, as it is written and as pandas subtracts it, and the times of steps 0 to 400.
AXES = {
    "integers": (30, 30, lambda steps: steps - 250),
    "long integers": (30, 30, lambda steps: steps + 2**60),
    "hours": ("36 hours", pd.Timedelta(hours=36), hours),
    "weeks": ("5 weeks", pd.Timedelta(weeks=5), lambda steps: hours(24 * steps)),
    "month ends": ("1 month", pd.DateOffset(months=1), lambda steps: hours(24 * steps + 24 * 60)),
}


@pytest.mark.parametrize(
    "axis",
    [pytest.param("weeks", marks=pytest.mark.every_platform), *sorted(set(AXES) - {"weeks"})],
)
def test_ragged_groups_match_a_loop_of_refits(warehouse, axis):
    """Groups start late, end early and have gaps, and some rows lack x, y or their time."""
    written, horizon, to_times = AXES[axis]
    rng = np.random.default_rng(list(AXES).index(axis))
    groups = {str(start): series(rng, to_times(np.arange(start, 401))) for start in (0, 350)}
    for name in [*"abcdefghij", None]:
        start, end, gap = *sorted(rng.integers(100, 400, 2)), rng.integers(200, 400)
        steps = rng.integers(start, end + 1, rng.choice([12, 150]))
        group = series(rng, to_times(np.append(steps[abs(steps - gap) > 25], start)))
        holes = {column: group[column].where(rng.random(len(group)) > 0.05) for column in "xy"}
        groups[name] = group.assign(**holes)
    frame = pd.concat(group.assign(g=name) for name, group in groups.items())
    frame = pd.concat([frame.assign(is_timed=True), frame[:3].assign(is_timed=False)])
    order_by = "case when is_timed then t end"
    rows = rows_of(
        warehouse, frame, order_by=order_by, horizon=written, folds=7, group_by="g", level=0.8
    )

    assert list(rows[0]) == ["g", "fold", "origin", "n_obs", "n_dropped", *FIGURES, "fit_status"]
    assert {"ok", "no_rows", "no_fit"} <= {row["fit_status"] for row in rows}
    for name, group in groups.items():
        assert_refitted(where(rows, g=name), group, horizon, 7, frame.t.max(), level=0.8)


@pytest.fixture(scope="module")
def shop():
    rng = np.random.default_rng(0)
    frame = series(rng, np.repeat(np.arange(60), 8))
    frame = frame.assign(shelf=frame.index % 8, w=rng.uniform(0.5, 3, len(frame)))
    return frame.assign(y=frame.y + frame.shelf, copies=rng.integers(0, 4, len(frame)))


def shelves(rows):
    return np.eye(8)[rows.shelf]


def waves(rows):
    angles = 2 * np.pi * np.outer(rows.t, range(1, 8)) / 20
    return np.column_stack([line(rows), rows.t, np.sin(angles), np.cos(angles)])


SHELVES = {"x": ["x", "shelf"], "categorical": {"shelf": list(range(8))}}
MODELS = {
    "weights": ({"weights": "w"}, {"weights": "w"}),
    "no intercept": ({"intercept": False}, {"design": lambda r: r[["x"]], "is_centred": False}),
    "a category": (SHELVES, {"design": lambda r: np.c_[shelves(r), r.x]}),
    "slopes by level": (
        SHELVES | {"interactions": [["x", "shelf"]], "reference": {"shelf": 3}},
        {"design": lambda r: np.c_[shelves(r), shelves(r) * r[["x"]].to_numpy()]},
    ),
    "a wide curve": ({"x": ["x", "t"], "curves": {"t": {"cycles": {20: 7}}}}, {"design": waves}),
}


@pytest.mark.parametrize("name", MODELS)
def test_it_takes_the_options_of_fit(warehouse, shop, name):
    arguments, options = MODELS[name]
    assert_refitted(
        rows_of(warehouse, shop, horizon=7, folds=3, **arguments), shop, 7, 3, **options
    )


def test_a_frequency_gives_the_figures_of_the_expanded_table(warehouse, shop):
    rows = rows_of(warehouse, shop, horizon=7, frequency="copies")
    assert_refitted(rows, shop.loc[shop.index.repeat(shop.copies)], 7, 6)


def test_a_ridge_penalty_grows_with_each_folds_rows(warehouse, shop):
    for row in rows_of(warehouse, shop, horizon=10, folds=3, ridge=20):
        fitted = shop[shop.t <= row["origin"]]
        stretch = shop[shop.t.between(row["origin"] + 1, row["origin"] + 10)]
        slope = np.cov(fitted.x, fitted.y, ddof=0)[0, 1] / (fitted.x.var(ddof=0) + 20)
        errors = stretch.y - fitted.y.mean() - slope * (stretch.x - fitted.x.mean())
        expect(row, total_error=errors.sum(), interval_coverage=None, fit_status="ok")


def test_a_level_is_unseen_until_a_fold_is_fitted_on_it(warehouse, shop):
    frame = shop[(shop.shelf > 0) | (shop.t >= 40)]
    rows = rows_of(warehouse, frame, horizon=10, folds=3, **SHELVES)
    expect(one(rows, fold=1), n_obs=70, n_dropped=0, fit_status="ok")
    expect(one(rows, fold=2), n_obs=70, n_dropped=10, fit_status="unseen_level")
    expect(one(rows, fold=3), n_obs=80, n_dropped=0, fit_status="ok")


def test_a_fold_with_too_little_behind_it_gets_a_status(warehouse):
    frame = pd.DataFrame({"t": range(6), "x": range(6), "y": [1, 3, 5, 8, 9, 11]})
    rows = sorted(rows_of(warehouse, frame, horizon=1, folds=7), key=lambda row: row["fold"])
    statuses = ["no_rows", "no_fit", "too_few_rows", "too_few_rows", "perfect_fit", "ok", "ok"]
    assert [row["fit_status"] for row in rows] == statuses
    expect(rows[4], total_error=1, baseline_rmse=3, interval_coverage=0)
    empty = rows_of(warehouse, frame[:0], horizon=1, folds=2)
    assert [(row["n_obs"], row["fit_status"]) for row in empty] == [(0, "no_rows")] * 2


def test_a_huge_later_value_leaves_no_trace_in_earlier_folds(warehouse, shop):
    frame = shop.assign(x=shop.x + 1e8, y=shop.y.where(shop.t < 59, 1e30))
    rows = rows_of(warehouse, frame, horizon=10, folds=3)
    expected = refit(frame.assign(x=frame.x - 1e8), [29, 39, 49])
    expect(one(rows, fold=2), 1e-8, **expected)


@duckdb_only
def test_the_origin_has_the_type_of_the_order(warehouse):
    """The clocks in Berlin went forward on 30 March, so that day's stretch has 23 hours."""
    times = pd.date_range(end=datetime(2025, 3, 31, 22, tzinfo=UTC), periods=200, freq="h")
    frame = series(np.random.default_rng(0), times)
    with time_zone(warehouse, "Europe/Berlin"):
        zoned = one(rows_of(warehouse, frame, horizon="1 day", folds=2), fold=1)
        dated = one(rows_of(warehouse, frame, order_by="t::date", horizon="2 days", folds=1))
    expect(zoned, origin=datetime(2025, 3, 30, tzinfo=ZoneInfo("Europe/Berlin")), n_obs=23)
    expect(dated, origin=datetime(2025, 3, 30).date(), n_obs=25)


def test_the_rows_are_read_as_often_for_any_number_of_folds(warehouse):
    def reads(folds):
        call = Call("backtest", "the_rows", y="y", x="x", order_by="t", horizon=7, folds=folds)
        return len(re.findall(r"\bfrom\b", warehouse.sql(call.select())))

    assert reads(1) == reads(100)


@duckdb_only
@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"horizon": "7 days"}, ["`horizon` is 7 days", "`t` is bigint", "use a number"]),
        ({"order_by": "date '2025-01-01' + t::int"}, ["`horizon` is 7", "is date", "'28 days'"]),
        ({"order_by": "now()"}, ["`horizon` is 7", "is timestamp"]),
        ({"order_by": "t / 2"}, ["is double", "integer `order_by`"]),
        ({"order_by": "'week ' || t"}, ["is varchar"]),
        ({"order_by": ["t", "x"]}, ["`order_by`"]),
        ({"horizon": 0}, ["`horizon`", "1 or more"]),
        ({"horizon": "a while"}, ["`horizon`", "units"]),
        ({"horizon": "500 years"}, ["`horizon`", "too far"]),
        ({"folds": 0}, ["`folds`", "1 to 100"]),
        ({"folds": 101}, ["`folds`", "1 to 100"]),
        ({"level": 80}, ["`level`"]),
        ({"fold": 3}, ["`fold`", "folds"]),
        ({"absorb": "shelf"}, ["`absorb`"]),
        ({"group_by": {"origin": "shelf"}}, ["output column", "rename"]),
        ({"x": "lag(y) over (order by t)"}, ["window function", "upstream"]),
        ({"weights": "-w"}, ["negative"]),
        ({"y": "'many'"}, ["not a number"]),
    ],
)
def test_bad_input_is_refused(warehouse, shop, arguments, words):
    assert_refused(warehouse, backtest(warehouse, shop, **{"horizon": 7} | arguments), *words)
