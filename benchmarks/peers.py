"""The other ways to get the same figures. The Python ones start with their data in memory."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from benchmarks.measure import Contender, Job, in_duckdb
from benchmarks.tables import Table


def regr(table: Table, keys: list[str], source: str = "t", x: str = "x1") -> Contender:
    return in_duckdb("`regr_*`", table, regr_query(keys, source, x), slopes(keys, "count"))


def regr_query(keys: list[str], source: str = "t", x: str = "x1") -> str:
    """The seven aggregates from which a slope's standard error could be worked out."""
    names = ["slope", "intercept", "r2", "count", "sxx", "syy", "avgx"]
    columns = ", ".join([*keys, *(f"regr_{name}(y, {x}) as {name}" for name in names)])
    return f"select {columns} from {source} group by all"


def slopes(keys: list[str], n_obs: str = "n_obs") -> str:
    return f"select slope from result where {n_obs} > 2 order by {', '.join(keys) or 1}"


def floor(table: Table, keys: list[str]) -> Contender:
    columns = ", ".join([*keys, "count(*)", *(f"sum({name})" for name in [*table.x, "y"])])
    return in_duckdb("floor", table, f"select {columns} from t group by all")


def polars_ds(table: Table) -> Contender:
    return Contender("polars-ds", _polars_ds, (table,))


@contextmanager
def _polars_ds(table: Table) -> Iterator[Job]:
    import polars_ds as pds

    frame = table.open().table("t").select("g", *table.x, "y").pl()
    report = pds.lin_reg_report(*table.x, target="y", add_bias=True).alias("report")
    yield Job(
        run=lambda: frame.group_by("g").agg(report),
        answer=lambda fits: [row[0]["std_err"] for row in fits.sort("g")["report"]],
    )


def statsmodels(table: Table, covariance: str = "nonrobust") -> Contender:
    return Contender("statsmodels", _statsmodels, (table, covariance))


@contextmanager
def _statsmodels(table: Table, covariance: str) -> Iterator[Job]:
    import statsmodels.api as sm

    def std_error(rows: Any) -> float:
        options = {"groups": rows["customer"]} if covariance == "cluster" else None
        model = sm.OLS(rows["y"].to_numpy(), sm.add_constant(rows[table.x].to_numpy()))
        fit = model.fit(cov_type=covariance, cov_kwds=options, use_t=True)
        fit.pvalues, fit.conf_int()
        return float(fit.bse[1])

    frame = table.open().table("t").df()
    yield Job(lambda: [std_error(rows) for rows in _groups(table, frame)])


def pyfixest(table: Table, covariance: str | dict[str, str]) -> Contender:
    return Contender("pyfixest", _pyfixest, (table, covariance))


@contextmanager
def _pyfixest(table: Table, covariance: str | dict[str, str]) -> Iterator[Job]:
    from pyfixest import feols

    frame = table.open().table("t").df()
    formula = f"y ~ {' + '.join(table.x)}"
    yield Job(
        lambda: [
            feols(formula, rows, vcov=covariance, copy_data=False, store_data=False).se()["x1"]
            for rows in _groups(table, frame)
        ]
    )


def _groups(table: Table, frame: Any) -> list[Any]:
    return [frame] if table.groups == 1 else [rows for _, rows in frame.groupby("g")]


def pandas_rolling(table: Table, days: int) -> Contender:
    return Contender("pandas rolling sums", _pandas_rolling, (table, days))


@contextmanager
def _pandas_rolling(table: Table, days: int) -> Iterator[Job]:
    """Slope, standard error and p-value from raw daily sums, which large offsets would ruin."""
    from scipy.special import stdtr

    daily = (
        table.open()
        .sql("""
            select g, day, count(*) as n, sum(x1) as x, sum(y) as y,
                sum(x1 * x1) as xx, sum(x1 * y) as xy, sum(y * y) as yy
            from t group by all order by all""")
        .df()
        .set_index("day")
    )

    def run() -> Any:
        sums = daily.groupby("g").rolling(f"{days}D").sum()
        xx = sums.xx - sums.x**2 / sums.n
        slope = (sums.xy - sums.x * sums.y / sums.n) / xx
        rss = sums.yy - sums.y**2 / sums.n - slope**2 * xx
        t = slope / (rss / (sums.n - 2) / xx) ** 0.5
        return sums.assign(slope=slope, p_value=2 * stdtr(sums.n - 2, -t.abs()))

    yield Job(run, lambda fits: fits.slope.to_numpy())


def statsmodels_rolling(table: Table, days: int, groups: int = 5) -> Contender:
    name = f"statsmodels, scaled from {groups} groups"
    return Contender(name, _statsmodels_rolling, (table, days, groups), groups / table.groups)


@contextmanager
def _statsmodels_rolling(table: Table, days: int, groups: int) -> Iterator[Job]:
    import numpy as np
    import statsmodels.api as sm

    frame = table.open().sql(f"select g, day, x1, y from t where g < {groups} order by all").df()

    def run() -> list[float]:
        fitted = []
        for _, rows in frame.groupby("g"):
            day, y, x = rows.day.to_numpy(), rows.y.to_numpy(), sm.add_constant(rows.x1.to_numpy())
            for last in np.unique(day):
                ends = np.searchsorted(day, [last - np.timedelta64(days, "D"), last], "right")
                fit = sm.OLS(y[slice(*ends)], x[slice(*ends)]).fit()
                fit.pvalues  # noqa: B018 - computed on first use
                fitted.append(fit.params[1])
        return fitted

    yield Job(run)
