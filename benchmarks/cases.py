"""What is timed. A section yields (work, contenders), and the first contender is dbt_ols."""

from collections.abc import Callable, Iterator
from typing import Protocol

from benchmarks import peers
from benchmarks.measure import Contender, in_duckdb
from benchmarks.tables import Table

Cases = Iterator[tuple[str, list[Contender]]]
M = 1_000_000
ORDINARY = Table(10 * M, 1000)
YEAR = Table(
    100 * M, 1000, edit=f"g, x1, y, date '2026-01-01' + (i * 365 // {100 * M})::int as day"
)


class Compiler(Protocol):
    def __call__(self, call: str, materialized: str = "table") -> str:
        """The SQL of a model that selects from `dbt_ols.<call>`."""


def one_predictor(sql: Compiler) -> Cases:
    def against_regr(
        table: Table, keys: list[str], source: str = "t", x: str = "x1"
    ) -> list[Contender]:
        fit = sql(f"fit({source!r}, 'y', 'x1', {keys})")
        ours = in_duckdb("dbt_ols", table, fit, peers.slopes(keys))
        return [ours, peers.regr(table, keys, source, x)]

    for rows, groups in [(10 * M, 1), (10 * M, 1000), (10 * M, M), (1000, 10)]:
        table, keys = Table(rows, groups), ["g"] if groups > 1 else []
        yield _shape(table), [*against_regr(table, keys), peers.floor(table, keys)]
    yield _shape(YEAR), against_regr(YEAR, ["g"])

    for work, edit, keys, x in [
        ("a text key", "* replace ('store number ' || g as g)", ["g"], "x1"),
        ("two keys", "* replace (g // 40 as g), 'shelf ' || g % 40 as h", ["g", "h"], "x1"),
        ("skewed groups", "* replace (floor(pow(1000, w - 0.5))::int as g)", ["g"], "x1"),
        ("rows sorted by group", "* replace ((i // 10000)::int as g)", ["g"], "x1"),
        ("5% NULLs", "* replace (case when w > 0.55 then x1 end as x1)", ["g"], "x1"),
        (
            "a DATE predictor",
            "* replace (date '2026-01-01' + (36 * x1)::int as x1)",
            ["g"],
            "x1 - date '1970-01-01'",
        ),
    ]:
        yield f"{_shape(ORDINARY)}: {work}", against_regr(Table(10 * M, 1000, 1, edit), keys, x=x)
    parquet = f"read_parquet('{ORDINARY.parquet}')"
    yield f"{_shape(ORDINARY)}: Parquet", against_regr(ORDINARY, ["g"], parquet)


def coefficient_tables(sql: Compiler) -> Cases:
    for table in [
        Table(10 * M, 1),
        ORDINARY,
        Table(5 * M, 1000, 5),
        # Even groups, since polars-ds panics on one with too few rows.
        Table(5 * M, 200_000, 5, "* replace ((i % 200000)::int as g)"),
        Table(2 * M, 1000, 10),
        Table(M, 100, 20),
        Table(200_000, 1, 50),
    ]:
        others = [peers.statsmodels(table)] if table.groups <= 1000 else []
        floor = peers.floor(table, _keys(table))
        yield _shape(table), [_coefficients(sql, table), peers.polars_ds(table), *others, floor]


def reading_a_fit(sql: Compiler) -> Cases:
    for table in [ORDINARY, Table(10 * M, 1000, 5)]:
        names = f"x={table.x}, group_by='g'"
        slopes = [f"_model.terms[{k + 2}].estimate as b_{x}" for k, x in enumerate(table.x)]
        fit = sql(f"fit('t', 'y', {names})")
        before = f"""create table fit as {fit};
            create table lines as
            select g, intercept, sigma, fit_status, {", ".join(slopes)} from fit"""
        line = " + ".join(["intercept", *(f"b_{x} * {x}" for x in table.x)])
        by_hand = {
            "predict": """t.*, {0} as predicted, {0} - sigma, {0} + sigma, {0} - 2 * sigma,
                {0} + 2 * sigma, x1 > 10, fit_status""",
            "residuals": """t.*, {0} as predicted, y - ({0}), 100 * y / ({0}), x1 / sigma,
                (y - ({0})) / sigma, x1 * y / sigma, fit_status""",
            "evaluate": """g, count(y), count(*), avg(abs(y - ({0}))) as mean_abs_error,
                sqrt(avg((y - ({0})) * (y - ({0})))), avg(y - ({0})), var_pop(y),
                avg((abs(y - ({0})) < 2 * sigma)::int), any_value(fit_status)""",
        }
        for verb, columns in by_hand.items():
            y = "" if verb == "predict" else "'y', "
            figure = "mean_abs_error" if verb == "evaluate" else "predicted"
            answer = f"select avg({figure}) from result group by g order by g"
            join = f"select {columns.format(line)} from t left join lines using (g)"
            join += " group by g" if verb == "evaluate" else ""
            ours = sql(f"{verb}('fit', 't', {y}{names})")
            yield (
                f"`{verb}`, {_shape(table)}",
                [
                    in_duckdb("dbt_ols", table, ours, answer, before),
                    in_duckdb("hand-written join", table, join, answer, before),
                ],
            )


def options(sql: Compiler) -> Cases:
    def plain(table: Table) -> Contender:
        return _coefficients(sql, table, name="plain fit", answers=False)

    delicate = Table(10 * M, 1000, edit="* replace (x1 + 1e9 as x1, x1 + u / 1e4 as y)")
    yield "Every group needs both extra passes", [_coefficients(sql, delicate), plain(ORDINARY)]
    yield "Weights", [_coefficients(sql, ORDINARY, "weights='w'"), plain(ORDINARY)]
    yield "HC1", [_coefficients(sql, ORDINARY, "std_errors='hc1'"), plain(ORDINARY)]

    table = Table(10 * M, 1)
    for work, option, for_statsmodels, for_pyfixest in [
        ("HC1", "std_errors='hc1'", "HC1", "HC1"),
        ("HC3", "std_errors='hc3'", "HC3", "HC3"),
        ("100,000 clusters", "cluster='customer'", "cluster", {"CRV1": "customer"}),
    ]:
        others = [peers.statsmodels(table, for_statsmodels), peers.pyfixest(table, for_pyfixest)]  # type: ignore[arg-type]
        yield f"{work}, one group", [_coefficients(sql, table, option), plain(table), *others]

    table = Table(10 * M, M)
    routes = [("dbt_ols", "view"), ("Python UDFs", "table")]
    call = "coefficients(dbt_ols.fit('t', 'y', 'x1', 'g'))"
    answer = "select avg(p_value) from result"
    yield (
        "Distributions in SQL, 1,000,000 groups",
        [in_duckdb(name, table, sql(call, kind), answer) for name, kind in routes],
    )


def scheduled_runs(sql: Compiler) -> Cases:
    def moments(days: str) -> str:
        return sql(f"moments({f'(select * from t where {days})'!r}, 'y', 'x1', ['g', 'day'])")

    stored = f"create table stored as {moments('true')}"
    last_day = "day = date '2026-12-31'"
    refit = sql("fit_moments('(from stored union all from today)', 'x1', 'g')")
    nightly = f"{moments(last_day)}; create table refit as {refit.replace('today', 'result')}"
    nightly += "; drop table result; alter table refit rename to result"
    before = f"{stored}; delete from stored where {last_day}"
    yield (
        "Add day 365 and refit",
        [
            in_duckdb("dbt_ols", YEAR, nightly, peers.slopes(["g"]), before),
            in_duckdb("full `fit`", YEAR, sql("fit('t', 'y', 'x1', 'g')"), peers.slopes(["g"])),
        ],
    )

    def rolling(name: str, days: int, answer: str | None = None) -> Contender:
        call = f"fit_moments('stored', 'x1', 'g', order_by='day', window='{days} days')"
        return in_duckdb(name, YEAR, sql(call), answer, stored)

    yield (
        "28-day rolling fit",
        [
            rolling("dbt_ols", 28, peers.slopes(["g", "day"])),
            peers.statsmodels_rolling(YEAR, 28),
            peers.pandas_rolling(YEAR, 28),
            rolling("224-day window", 224),
        ],
    )


def memory_limit(sql: Compiler) -> Cases:
    fit = sql("fit('(from t union all from t)', 'y', 'x1', 'g')")
    limit = "set memory_limit = '500MB'; set temp_directory = ''"
    yield "200M rows within 500 MB, no spilling", [in_duckdb("dbt_ols", YEAR, fit, before=limit)]


def _coefficients(
    sql: Compiler, table: Table, option: str = "", name: str = "dbt_ols", answers: bool = True
) -> Contender:
    query = sql(f"coefficients(dbt_ols.fit('t', 'y', {table.x}, {_keys(table)}, {option}))")
    answer = f"select std_error from result where term = 'x1' order by {'g' if _keys(table) else 1}"
    return in_duckdb(name, table, query, answer if answers else None)


def _keys(table: Table) -> list[str]:
    return ["g"] if table.groups > 1 else []


def _shape(table: Table) -> str:
    rows = f"{table.rows // M}M" if table.rows >= M else f"{table.rows:,}"
    terms = f"{table.terms} terms, " if table.terms > 1 else ""
    return f"{terms}{rows} rows, {table.groups:,} group{'s' if table.groups > 1 else ''}"


SECTIONS: list[Callable[[Compiler], Cases]] = [
    one_predictor,
    coefficient_tables,
    reading_a_fit,
    options,
    scheduled_runs,
    memory_limit,
]
