"""Backtests and event studies, beside the ways to get them in Python."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from benchmarks.cases import Cases, Compiler, M, call, terms
from benchmarks.measure import Contender, Job, in_duckdb
from benchmarks.tables import Table

FOLDS, HORIZON, DAYS = 24, 28, 1095
REFITTED_GROUPS = 50
HISTORY = Table(10 * M, 1000, edit=f"g, x1, y, date '2024-01-01' + (i * {DAYS} // n)::int as day")

# Six units in ten start in one of the periods from 6 to 33. The others, whose start is 0, never do.
ROLLOUT = Table(
    3_600_000,
    1,
    edit="""(i // 36)::int as unit, (1 + i % 36)::int as period,
        if(hash(unit) % 10 < 6, 6 + hash(unit + 1) % 28, 0)::int as start,
        start between 1 and period as is_live, y + is_live::int as y""",
)


def backtests(sql: Compiler) -> Cases:
    spec = terms(HISTORY)
    backtest = call("backtest", "t", **spec, order_by="day", horizon=f"{HORIZON} days", folds=FOLDS)
    refitted = f"statsmodels, scaled from {REFITTED_GROUPS} groups"
    yield (
        f"`backtest`, {FOLDS} folds, 10M rows, 1,000 groups",
        [
            in_duckdb(
                "dbt_ols", HISTORY, sql(backtest), "select rmse from result order by g, fold"
            ),
            in_duckdb("one plain fit", HISTORY, sql(call("fit", "t", **spec))),
            Contender(refitted, _refits, (HISTORY,), REFITTED_GROUPS / HISTORY.groups),
        ],
    )


@contextmanager
def _refits(table: Table) -> Iterator[Job]:
    import numpy as np
    import statsmodels.api as sm

    def errors(rows: Any) -> Iterator[float]:
        design, y = sm.add_constant(rows["x1"].to_numpy()), rows["y"].to_numpy()
        age = rows["age"].to_numpy()
        for origin in range(FOLDS * HORIZON, 0, -HORIZON):
            earlier, stretch = age >= origin, (age < origin) & (age >= origin - HORIZON)
            forecast = sm.OLS(y[earlier], design[earlier]).fit().get_prediction(design[stretch])
            forecast.conf_int(obs=True)
            yield float(np.sqrt(np.mean((y[stretch] - forecast.predicted_mean) ** 2)))

    query = f"select *, (select max(day) from t) - day as age from t where g < {REFITTED_GROUPS}"
    groups = [rows for _, rows in table.open().sql(query).df().groupby("g")]
    list(errors(groups[0]))
    yield Job(lambda: [rmse for rows in groups for rmse in errors(rows)])


def event_studies(sql: Compiler) -> Cases:
    """`lpdid` weights the cohorts otherwise, so its figures are not compared."""
    spec = {"y": "y", "unit": "unit", "period": "period", "treated": "is_live"}
    ours = in_duckdb("dbt_ols", ROLLOUT, sql(call("event_study", "t", **spec)))
    peer = Contender("pyfixest's `lpdid`", _lpdid, (ROLLOUT,))
    yield "`event_study`, 100,000 units × 36 periods, 28 starts", [ours, peer]


@contextmanager
def _lpdid(table: Table) -> Iterator[Job]:
    from pyfixest import lpdid

    def study(rows: Any) -> Any:
        return lpdid(
            rows,
            "y",
            "unit",
            "period",
            "start",
            {"CRV1": "unit"},
            -4,
            8,
            never_treated=0,
            att=False,
        )

    frame = table.open().table("t").select("y", "unit", "period", "start").df()
    study(frame[:36_000].copy())
    yield Job(lambda: study(frame), lambda _: None)


SECTIONS = [backtests, event_studies]
