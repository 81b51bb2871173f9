"""The other ways to get the same figures. Those outside DuckDB start with their data in memory."""

import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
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


def floor(table: Table) -> Contender:
    columns = ", ".join([*table.keys, "count(*)", *(f"sum({name})" for name in [*table.x, "y"])])
    return in_duckdb("floor", table, f"select {columns} from t group by all")


def polars_ds(table: Table) -> Contender:
    return Contender("polars-ds", _polars_ds, (table,))


@contextmanager
def _polars_ds(table: Table) -> Iterator[Job]:
    import polars_ds as pds

    frame = table.open().table("t").select("g", *table.x, "y").pl().rechunk()
    report = pds.lin_reg_report(*table.x, target="y", add_bias=True).alias("report")
    frame.head(5000).select(report)
    if not table.keys:
        yield Job(lambda: frame.select(report), lambda fit: [fit["report"][0]["std_err"]])
        return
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

    groups = _groups(table, table.keys, ["customer"])
    std_error(groups[0][:5000])
    yield Job(lambda: [std_error(rows) for rows in groups])


def pyfixest(
    table: Table,
    group_by: Sequence[str] = (),
    absorb: Sequence[str] = (),
    std_errors: str = "iid",
    cluster: str | None = None,
) -> Contender:
    covariance = {"CRV1": cluster} if cluster else std_errors.replace("hc", "HC")
    columns = [*absorb, *filter(None, [cluster])]
    arguments = (table, group_by, columns, _formula(table.x, absorb), covariance)
    return Contender("pyfixest", _pyfixest, arguments)


@contextmanager
def _pyfixest(
    table: Table, keys: list[str], columns: list[str], formula: str, covariance: Any
) -> Iterator[Job]:
    from pyfixest import feols

    def std_error(rows: Any) -> float:
        options: dict[str, Any] = {"copy_data": False, "store_data": False, "fixef_rm": "none"}
        return float(feols(formula, rows, vcov=covariance, **options).se()["x1"])

    groups = _groups(table, keys, columns)
    std_error(groups[0][:100_000].copy())
    yield Job(lambda: [std_error(rows) for rows in groups])


def _formula(terms: Sequence[str], absorb: Sequence[str]) -> str:
    return "y ~ " + " | ".join(" + ".join(part) for part in (terms, absorb) if part)


def _frame(table: Table, columns: Sequence[str], condition: str = "true") -> Any:
    names = dict.fromkeys([*table.x, "y", *columns])
    return table.open().table("t").filter(condition).select(*names).df()


def _groups(table: Table, keys: Sequence[str], columns: Sequence[str]) -> list[Any]:
    frame = _frame(table, [*keys, *columns])
    return [rows for _, rows in frame.groupby("g")] if keys else [frame]


def fixest(
    table: Table,
    group_by: Sequence[str] = ("g",),
    absorb: Sequence[str] = (),
    dummies: Sequence[str] = (),
    slopes: Sequence[str] = (),
    groups: int | None = None,
    **errors: Any,
) -> Contender:
    """`errors` are `fit`'s arguments. With `groups`, only so many are fitted."""
    cluster, order_by = errors.get("cluster") or [], errors.get("order_by")
    blocks = [order_by] if order_by else [cluster] if isinstance(cluster, str) else cluster
    covariance = f"~ {' + '.join(blocks)}" if blocks else "'iid'"
    if errors.get("std_errors") == "hc1":
        covariance = "'hetero'"
    if order_by:
        covariance = f"DK({errors['lags']}) {covariance}"
    by_level = [f"i({name}, x1, ref = 0)" for name in slopes]
    formula = _formula([*table.x, *(f"i({name})" for name in dummies), *by_level], absorb)
    columns = [*group_by, *absorb, *dummies, *blocks]
    arguments = (table, columns, f"g < {groups}" if groups else "true", formula, covariance)
    if groups:
        name = f"fixest, scaled from {groups} groups"
        return Contender(name, _fixest, arguments, groups / table.groups)
    return Contender("fixest", _fixest, arguments)


@contextmanager
def _fixest(
    table: Table, columns: list[str], condition: str, formula: str, covariance: str
) -> Iterator[Job]:
    with tempfile.TemporaryDirectory() as folder:
        for name, column in _frame(table, columns, condition).items():
            if column.dtype.kind == "f":
                column.to_numpy().tofile(f"{folder}/{name}.double")
            else:
                column.factorize(sort=True)[0].astype("int32").tofile(f"{folder}/{name}.integer")
        command = [
            "Rscript",
            str(Path(__file__).with_name("fixest.R")),
            folder,
            formula,
            covariance,
        ]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as r:

            def reply() -> list[bytes]:
                assert r.stdout
                if not (line := r.stdout.readline()):
                    raise RuntimeError("R stopped")
                return list(line.split())

            def run() -> list[float]:
                assert r.stdin
                r.stdin.write(b"fit\n")
                r.stdin.flush()
                return list(map(float, reply()))

            reply()
            yield Job(run)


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
