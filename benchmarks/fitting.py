"""`fit` and its options."""

from typing import Any

from benchmarks import peers
from benchmarks.cases import (
    FIVE_TERMS,
    ONE_GROUP,
    ORDINARY,
    SALES,
    SMALL,
    YEAR,
    Cases,
    Compiler,
    M,
    call,
    coefficients,
    shape,
    without_baseline,
)
from benchmarks.measure import Contender, in_duckdb
from benchmarks.tables import Table

# One table holds the ordinary rows in every form, since a query reads only its own columns.
FORMS = Table(
    10 * M,
    1000,
    edit="""*, 'store number ' || g as name, g // 40 as aisle, 'shelf ' || g % 40 as shelf,
        floor(pow(1000, w - 0.5))::int as skewed, (i * 1000 // n)::int as sorted,
        case when w > 0.55 then x1 end as gappy, x1::decimal(9, 2) as price,
        x1::decimal(9, 2)::varchar as typed, date '2026-01-01' + (36 * x1)::int as day,
        timestamp '2026-01-01' + to_seconds((3e6 * x1)::int) as instant""",
)


def _against_regr(
    sql: Compiler, table: Table, keys: list[str], x: str = "x1", number: str = "", source: str = "t"
) -> list[Contender]:
    ours = in_duckdb(
        "dbt_ols", table, sql(call("fit", source, y="y", x=x, group_by=keys)), peers.slopes(keys)
    )
    return [ours, peers.regr(table, keys, source, number or x)]


def one_predictor(sql: Compiler) -> Cases:
    for table in [ONE_GROUP, ORDINARY, Table(10 * M, M), SMALL, YEAR]:
        contenders = [*_against_regr(sql, table, table.keys), peers.floor(table)]
        yield shape(table), without_baseline(contenders, table is YEAR)


def input_types(sql: Compiler) -> Cases:
    for work, keys in {
        "a text key": ["name"],
        "two keys": ["aisle", "shelf"],
        "skewed groups": ["skewed"],
        "rows sorted by group": ["sorted"],
    }.items():
        yield f"{shape(FORMS)}: {work}", without_baseline(_against_regr(sql, FORMS, keys))
    for work, x, number in [
        ("5% NULLs", "gappy", "gappy"),
        ("a DECIMAL predictor", "price", "price"),
        ("a text predictor", "typed", "typed::double"),
        ("a DATE predictor", "day", "day - date '1970-01-01'"),
        ("a TIMESTAMP predictor", "instant", "epoch(instant) / 86400"),
    ]:
        yield f"{shape(FORMS)}: {work}", _against_regr(sql, FORMS, ["g"], x, number)
    parquet = f"read_parquet('{ORDINARY.parquet}')"
    contenders = _against_regr(sql, ORDINARY, ["g"], source=parquet)
    yield f"{shape(ORDINARY)}: Parquet", without_baseline(contenders)

    numbers = {"dbt_ols": "{{ dbt_ols.parse_number('typed') }}", "a cast": "typed::double"}
    queries = {name: sql.model(f"select sum({n}) from t") for name, n in numbers.items()}
    yield (
        "`parse_number`, 10M rows",
        [in_duckdb(name, FORMS, query, "from result") for name, query in queries.items()],
    )


def coefficient_tables(sql: Compiler) -> Cases:
    for table in [
        ONE_GROUP,
        ORDINARY,
        FIVE_TERMS,
        # Even groups, since polars-ds panics on one with too few rows.
        Table(5 * M, 200_000, 5, "* replace ((i % (n // 25))::int as g)"),
        Table(2 * M, 1000, 10),
        Table(M, 100, 20),
        Table(200_000, 1, 50),
        Table(2 * M, 1, 24),
        Table(2 * M, 1, 45),
    ]:
        others = [peers.statsmodels(table)] if table.groups <= 1000 else []
        yield (
            shape(table),
            [coefficients(sql, table), peers.polars_ds(table), *others, peers.floor(table)],
        )


def options(sql: Compiler) -> Cases:
    delicate = Table(10 * M, 1000, edit="* replace (x1 + 1e9 as x1, x1 + u / 1e4 as y)")
    plain = coefficients(sql, ORDINARY, "plain fit")
    yield "Every group needs the rescue passes", [coefficients(sql, delicate), plain]

    choices: dict[str, dict[str, Any]] = {
        "weights": {"weights": "w"},
        "frequency": {"frequency": "1 + customer % 5"},
        "no intercept": {"intercept": False},
        "ridge": {"ridge": 0.1},
        "HC0": {"std_errors": "hc0"},
        "HC2": {"std_errors": "hc2"},
    }
    robust: dict[str, dict[str, Any]] = {
        "HC1": {"std_errors": "hc1"},
        "HC3": {"std_errors": "hc3"},
        "clusters": {"cluster": "customer % 100"},
    }
    for table, chosen in [
        (ORDINARY, choices | robust),
        (Table(2 * M, 100, 11), robust),
        (SMALL, robust),
    ]:
        plain = coefficients(sql, table, "plain fit")
        for work, option in chosen.items():
            contenders = [coefficients(sql, table, **option), plain]
            is_alike = work in ("no intercept", "ridge", "HC0", "HC2")
            yield f"{shape(table)}: {work}", without_baseline(contenders, is_alike)

    plain = coefficients(sql, ONE_GROUP, "plain fit")
    for work, option, covariance in [
        ("HC1", robust["HC1"], "HC1"),
        ("HC3", robust["HC3"], "HC3"),
        ("100,000 clusters", {"cluster": "customer"}, "cluster"),
    ]:
        peer = peers.statsmodels(ONE_GROUP, covariance)  # pyfixest takes over thrice as long
        contenders = [coefficients(sql, ONE_GROUP, **option), plain, peer]
        yield f"{shape(ONE_GROUP)}: {work}", without_baseline(contenders)

    routes = [("dbt_ols", "view"), ("Python UDFs", "table")]
    nested = "coefficients(dbt_ols.fit('t', 'y', 'x1', 'g'))"
    answer = "select avg(p_value) from result"
    yield (
        "Distributions in SQL, 1,000,000 groups",
        [in_duckdb(name, Table(10 * M, M), sql(nested, kind), answer) for name, kind in routes],
    )


def degrees_of_freedom(sql: Compiler) -> Cases:
    for table in [Table(10 * M, 1000, 5), Table(10 * M, 100, 11)]:
        for work, option in [
            ("HC1", {"std_errors": "hc1"}),
            ("clusters", {"cluster": "customer % 100"}),
        ]:
            conventional = coefficients(sql, table, "conventional", df="conventional", **option)
            yield f"{shape(table)}: {work}", [coefficients(sql, table, **option), conventional]

    batches = sql("moments('t', 'y', 'x1', {'g': 'g', 'week': 'customer % 104'})")
    merges = {"dbt_ols": ", cluster='week'", "classical errors": ""}
    yield (
        "104,000 stored batches, clustered by week",
        without_baseline(
            [
                in_duckdb(
                    name,
                    ORDINARY,
                    sql(f"fit_moments('batches', 'x1', 'g'{option})"),
                    before=f"create table batches as {batches}",
                )
                for name, option in merges.items()
            ]
        ),
    )


def dependent_errors(sql: Compiler) -> Cases:
    def hac(order_by: str, lags: int) -> dict[str, Any]:
        return {"std_errors": "hac", "order_by": order_by, "lags": lags}

    for work, keys, option, has_peer in [
        ("500 stores × 104 weeks as clusters", [], {"cluster": ["store", "period"]}, True),
        (
            "100,000 customers × 104 weeks as clusters",
            [],
            {"cluster": ["customer", "period"]},
            True,
        ),
        ("Newey-West, 3,650 days, 28 lags", [], hac("day", 28), True),
        ("Newey-West, 3,650 days, 1,000 lags", [], hac("day", 1000), True),
        ("Newey-West, 3,650 days, 28 lags, 10 groups", ["g"], hac("day", 28), True),
        ("Newey-West, a period for each row, 28 lags", [], hac("tick", 28), True),
        ("Newey-West, a period for each row, 1,000 lags", [], hac("tick", 1000), False),
    ]:
        ours = coefficients(sql, SALES, group_by=keys, **option)
        others = [peers.fixest(SALES, group_by=keys, **option)] if has_peer else []
        yield (
            f"10M rows: {work}",
            [ours, coefficients(sql, SALES, "plain fit", group_by=keys), *others],
        )


def memory_limit(sql: Compiler) -> Cases:
    fit = sql("fit('(from t union all from t)', 'y', 'x1', 'g')")
    limit = "set memory_limit = '500MB'; set temp_directory = ''"
    limited = in_duckdb("dbt_ols", YEAR, fit, before=limit)
    yield "200M rows within 500 MB, no spilling", without_baseline([limited])
    absorbed = coefficients(
        sql, YEAR, before="set memory_limit = '2GB'", group_by=[], absorb="unit"
    )
    yield "100M rows and an effect of 1M levels within 2 GB", [absorbed]


SECTIONS = [
    one_predictor,
    input_types,
    coefficient_tables,
    options,
    degrees_of_freedom,
    dependent_errors,
    memory_limit,
]
