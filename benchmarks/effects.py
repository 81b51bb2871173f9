"""Categories of many levels, and absorbed effects."""

from typing import Any

from benchmarks import peers
from benchmarks.cases import SALES, SMALL, Cases, Compiler, M, call, coefficients, terms
from benchmarks.measure import in_duckdb
from benchmarks.tables import Table

CATEGORIES = {
    "52 weeks": ["week"],
    "week, weekday and region": ["week", "weekday", "region"],
    "8 regions as text": ["region"],
    "200 shelves": ["shelf"],
}
ERRORS: dict[str, dict[str, Any]] = {
    "HC1": {"std_errors": "hc1"},
    "500 clusters": {"cluster": "store"},
}
PANELS = {
    "500 stores × 104 weeks": (SALES, ["store", "period"]),
    "110,000 units × 100 periods, 10% missing": (
        Table(
            11 * M,
            1,
            edit="x1, y, (i // 100)::int as unit, (i % 100)::int as period",
            keep="w < 1.4",
        ),
        ["unit", "period"],
    ),
    "100,000 × 1,000 at random": (
        Table(10 * M, 1000, edit="x1, y, customer, g as product"),
        ["customer", "product"],
    ),
    "200,000 units × 119 periods, staggered": (
        Table(
            10 * M,
            1,
            edit="x1, y, (i // 50)::int as unit, (hash(unit) % 70 + i % 50)::int as period",
        ),
        ["unit", "period"],
    ),
}


def categories(sql: Compiler) -> Cases:
    without = coefficients(sql, SALES, "the fit without them")
    for index, (name, columns) in enumerate(CATEGORIES.items()):
        work, spec = f"10M rows, 10 groups, {name}", terms(SALES, *columns)
        is_target = index < 2
        others = [peers.fixest(SALES, dummies=columns, groups=2)] if is_target else []
        yield work, [coefficients(sql, SALES, **spec), without, *others]
        if not is_target:
            continue
        classical = coefficients(sql, SALES, "classical fit", **spec)
        for errors, option in ERRORS.items():
            yield f"{work}: {errors}", [coefficients(sql, SALES, **spec, **option), classical]
        stored = f"create table fit as {sql(call('fit', 't', **spec))}"
        for verb, relations in [("evaluate", ["fit", "t"]), ("moments", ["t"])]:
            ours = in_duckdb("dbt_ols", SALES, sql(call(verb, *relations, **spec)), before=stored)
            yield f"{work}: `{verb}`", [ours, classical]


def one_effect(sql: Compiler) -> Cases:
    for levels, effect in [("500", "store"), ("100,000", "customer"), ("1M", "unit")]:
        for errors, cluster in [("", None), (", clustered by it", effect)]:
            spec: dict[str, Any] = {"group_by": [], "absorb": [effect], "cluster": cluster}
            others = [peers.fixest(SALES, **spec), peers.pyfixest(SALES, **spec)]
            yield f"10M rows, {levels} levels{errors}", [coefficients(sql, SALES, **spec), *others]

    spec = terms(SALES) | {"absorb": "customer"}
    fit = sql(call("fit", "t", **spec))
    for verb, query in {
        "evaluate": call("evaluate", "fit", "t", **spec),
        "predict": call("predict", "fit", "t", **spec),
        "effects": call("effects", "fit"),
    }.items():
        ours = in_duckdb("dbt_ols", SALES, sql(query), before=f"create table fit as {fit}")
        yield (
            f"`{verb}`, 10M rows, 10 groups, 100,000 levels",
            [ours, in_duckdb("the fit", SALES, fit)],
        )


def two_effects(sql: Compiler) -> Cases:
    for work, (table, effects) in PANELS.items():
        spec: dict[str, Any] = {"group_by": [], "absorb": effects}
        others = [peers.fixest(table, **spec), peers.pyfixest(table, **spec)]
        yield f"10M rows, {work}", [coefficients(sql, table, **spec), *others]
    spec = {"group_by": [], "absorb": ["store", "period"]}
    logs = coefficients(sql, SALES, y="10 + y / 30", x={"x1": "2 + x1 / 30"}, **spec)
    near = coefficients(sql, SALES, "values near 0", **spec)
    yield "10M rows, 500 stores × 104 weeks, values far from 0 as logs are", [logs, near]
    jobs = Table(10 * M, 1000, edit="x1, y, (hash(i) % 4000000)::int as worker, g as firm")
    spec = {"group_by": [], "absorb": ["worker", "firm"], "cluster": "firm"}
    ours = coefficients(sql, jobs, **spec)
    yield "10M rows, 4M workers × 1,000 firms, with singletons", [ours, peers.fixest(jobs, **spec)]
    small = coefficients(sql, SMALL, absorb=["customer % 10", "customer % 7"])
    yield "1,000 rows, 10 groups", [small, coefficients(sql, SMALL, "plain fit")]


SECTIONS = [categories, one_effect, two_effects]
