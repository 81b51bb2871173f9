"""A verb finds each row's own group, rows and baseline again, however the fit was written."""

from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from statsmodels.stats.diagnostic import het_breuschpagan

from support.calls import Call, Model, load
from support.figures import expect, one
from support.messages import assert_refused
from support.settings import time_zone

pytestmark = pytest.mark.duckdb_only

RNG = np.random.default_rng(5)
ROWS = pd.DataFrame(
    {
        "id": range(120),
        "store": np.arange(120) % 4,
        "day": [date(2025, 1, 1) + timedelta(i // 2) for i in range(120)],
        "arm": RNG.choice(["A", "B", "C"], 120),
        "kind": RNG.choice(["p", "q"], 120),
        "x": RNG.uniform(2, 8, 120),
        "z": RNG.normal(size=120),
    }
)
ROWS["y"] = 3 * ROWS.store + ROWS.id // 30 + ROWS.x * (2 + RNG.normal(0, 0.3, 120))


@pytest.fixture(scope="module")
def table(warehouse):
    return load(warehouse, ROWS.to_dict("list"))


REGROUPED = {
    "literals": (
        {"store": "store + 1"},
        "case when store = 1 then '10%' when store = 2 then 'store' else '30%' end",
        ROWS.store.clip(upper=2),
    ),
    "interval": (
        {"day": "day + 1"},
        "date_trunc('month', day - interval 1 day)",
        [day.month for day in ROWS.day],
    ),
    "extract": (
        {"day": "day", "month": "month(day) + 5"},
        "extract(month from day) -- month",
        [day.month for day in ROWS.day],
    ),
    "quoted": ({"Shop No": "store // 2"}, '"shop no" * 2', ROWS.store // 2),
}


@pytest.mark.parametrize(("first", "second", "groups"), REGROUPED.values(), ids=REGROUPED)
def test_a_group_of_merged_moments_is_found_on_the_rows(warehouse, table, first, second, groups):
    moments = Call("moments", table, y="y", x="x", group_by=first)
    predict = Call("predict", Call("fit_moments", moments, group_by={"b": second}), table)
    got = [row["predicted"] for row in warehouse.rows(f"{predict.select()} order by id")]
    lines = [
        sm.OLS(rows.y, sm.add_constant(rows.x)).fit().fittedvalues
        for _, rows in ROWS.groupby(np.array(groups))
    ]
    assert got == pytest.approx(list(pd.concat(lines).sort_index()))


@pytest.mark.parametrize("role", ["group_by", "absorb"])
def test_a_window_function_does_not_regroup_new_rows(warehouse, table, role):
    fit = Call("fit", table, y="y", x="x", **{role: {"half": "ntile(2) over (order by id)"}})
    assert_refused(warehouse, Call("predict", fit, table), "window function")


@pytest.mark.parametrize(
    "errors",
    [{"cluster": "nullif(id, 7)"}, {"std_errors": "hac", "order_by": "nullif(id, 7)", "lags": 1}],
    ids=["cluster", "hac"],
)
def test_diagnose_drops_the_rows_that_the_fit_did(warehouse, table, errors):
    kept = ROWS[ROWS.id != 7]
    influence = sm.OLS(kept.y, sm.add_constant(kept.x)).fit().get_influence()
    spec = {"y": "y", "x": "x"} | errors
    for given in ({}, spec):
        diagnose = Call("diagnose", Call("fit", table, **spec), table, **given)
        row = one(warehouse.rows(diagnose.select()))
        expect(row, n_obs=119, loo_rmse=np.sqrt(np.mean(influence.resid_press**2)))


def test_diagnose_refuses_one_row_too_many(warehouse):
    rows = "(select i, sin(i) as x, i % 2 as y from range({}) as numbers (i))"
    fit = Call("fit", rows.format(50_000), y="y", x="x")
    assert_refused(warehouse, Call("diagnose", fit, rows.format(50_001)), "`evaluate`")


@pytest.mark.parametrize("x", [["x"], ["x", "z"], ["kind", "x"]], ids=str)
def test_breusch_pagan_has_a_constant_though_the_fit_has_none(warehouse, table, x):
    levels = {"kind": ["p", "q"]} if "kind" in x else {}
    fit = Call("fit", table, y="y", x=x, categorical=levels, intercept=False)
    design = pd.get_dummies(ROWS[x], dtype=float)
    residuals = sm.OLS(ROWS.y, design).fit().resid
    with_constant = sm.add_constant(design.drop(columns="kind_p", errors="ignore"))
    row = one(warehouse.rows(Call("diagnose", fit, table).select()))
    expect(row, 1e-7, breusch_pagan_p=het_breuschpagan(residuals, with_constant)[1])


def test_a_contrast_never_takes_another_baseline_without_an_intercept(warehouse, table):
    levels = {"kind": ["p", "q"], "arm": ["A", "B", "C"]}
    data = f"select * from {table} where arm <> 'A'"
    fit = Call("fit", data, y="y", x=["kind", "arm"], categorical=levels, intercept=False)
    contrasts = {"at A": {"kind=p": 1}, "at C": {"kind=p": 1, "arm=C": 1}}
    rows = warehouse.rows(Call("contrast", fit, contrasts=contrasts).select())
    kept = ROWS[ROWS.arm != "A"]
    design = pd.get_dummies(kept[["kind", "arm"]], dtype=float).drop(columns="arm_B")
    b = sm.OLS(kept.y, design).fit().params
    expect(one(rows, contrast="at A"), estimate=None)
    expect(one(rows, contrast="at C"), estimate=b.kind_p + b.arm_C)


def test_a_line_goes_ahead_by_the_connections_calendar(warehouse):
    tokyo = ZoneInfo("Asia/Tokyo")
    times = [datetime(2025, month, 1, tzinfo=tokyo).astimezone(UTC) for month in (1, 2, 3)]
    model = Model(warehouse, {"t": times, "y": [1, 3, 4]}, y="y", x="t")
    with time_zone(warehouse, "Asia/Tokyo"):
        rows = warehouse.rows(Call("line", model.table, ahead="1 month").select())
    assert max(row["x_time"] for row in rows) == datetime(2025, 3, 31, 15)


@pytest.mark.parametrize("form", [Decimal, str])
@pytest.mark.parametrize(("start", "step"), [("1000000000000", "0.01"), ("0", "1e-25")])
def test_decimals_keep_their_digits_as_numbers_and_as_text(warehouse, form, start, step):
    x = [form(Decimal(start) + i * Decimal(step)) for i in range(6)]
    model = Model(warehouse, {"x": x, "y": [1, 2.3, 2.9, 4.2, 4.8, 6.1]}, y="y", x="x")
    expect(one(model.fit), fit_status="ok", slope=0.98 / float(step), sigma=0.042**0.5)
    expect(one(model.residuals(), y=1), residual=-0.1)
