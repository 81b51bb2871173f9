"""The verbs that read a stored fit or stored moments."""

from benchmarks import peers
from benchmarks.cases import (
    FIVE_TERMS,
    ORDINARY,
    SMALL,
    YEAR,
    Cases,
    Compiler,
    M,
    call,
    shape,
    terms,
    without_baseline,
)
from benchmarks.measure import Contender, in_duckdb
from benchmarks.tables import Table

# Columns that cost about what the verb's do. {0} is the prediction.
BY_HAND = {
    "predict": """t.*, {0} as predicted, {0} - sigma, {0} + sigma, {0} - 2 * sigma,
        {0} + 2 * sigma, x1 > 10, fit_status""",
    "residuals": """t.*, {0} as predicted, y - ({0}), 100 * y / ({0}), x1 / sigma,
        (y - ({0})) / sigma, x1 * y / sigma, fit_status""",
    "evaluate": """g, count(y), count(*), avg(abs(y - ({0}))) as mean_abs_error,
        sqrt(avg((y - ({0})) * (y - ({0})))), avg(y - ({0})), var_pop(y),
        avg((abs(y - ({0})) < 2 * sigma)::int), any_value(fit_status)""",
}


def scoring(sql: Compiler) -> Cases:
    for table in [ORDINARY, FIVE_TERMS, SMALL]:
        spec = terms(table)
        stored = f"create table fit as {sql(call('fit', 't', **spec))}"
        slopes = ", ".join(f"max(estimate) filter (term = '{x}') as b_{x}" for x in table.x)
        lines = f"""{stored}; create table lines as
            select g, intercept, sigma, fit_status, columns('^b_') from fit
            join (select g, {slopes} from ({sql("coefficients('fit')")}) group by g) using (g)"""
        line = " + ".join(["intercept", *(f"b_{x} * {x}" for x in table.x)])
        for verb, columns in BY_HAND.items():
            figure = "mean_abs_error" if verb == "evaluate" else "predicted"
            answer = f"select avg({figure}) from result group by g order by g"
            join = f"select {columns.format(line)} from t left join lines using (g)"
            join += " group by g" if verb == "evaluate" else ""
            own = {name: value for name, value in spec.items() if (verb, name) != ("predict", "y")}
            ours = in_duckdb("dbt_ols", table, sql(call(verb, "fit", "t", **own)), answer, stored)
            contenders = [ours, in_duckdb("hand-written join", table, join, answer, lines)]
            yield f"`{verb}`, {shape(table)}", without_baseline(contenders, verb == "residuals")

        evaluate = in_duckdb(
            "`evaluate`", table, sql(call("evaluate", "fit", "t", **spec)), before=stored
        )
        for work, order_by in [("`diagnose`", None), ("`diagnose` in order", "w")]:
            query = sql(call("diagnose", "fit", "t", **spec, order_by=order_by))
            yield (
                f"{work}, {shape(table)}",
                [in_duckdb("dbt_ols", table, query, before=stored), evaluate],
            )


def explaining(sql: Compiler) -> Cases:
    """`explain` writes a row for each predictor and the baseline, where `predict` writes one."""
    for table in [ORDINARY, FIVE_TERMS]:
        spec = terms(table)
        stored = f"create table fit as {sql(call('fit', 't', **spec))}"
        queries = {"dbt_ols": "explain", "`predict`": "predict"}
        yield (
            f"`explain`, {len(table.x) + 1} rows for each of {shape(table)}",
            [
                in_duckdb(name, table, sql(call(verb, "fit", "t", **spec)), before=stored)
                for name, verb in queries.items()
            ],
        )


def questions(sql: Compiler) -> Cases:
    for table in [Table(5 * M, 100_000), SMALL]:
        arms = {"x": {"x1": "x1", "arm": "customer % 3"}, "categorical": {"arm": [0, 1, 2]}}
        crossed = arms | {"interactions": [["x1", "arm"]]}
        curved = crossed | {"curves": {"x1": {"degree": 2}}}
        models = {
            "`line`": {},
            "`slopes`, by level": crossed,
            "`slopes`, of a curve at 5 values": curved,
            "`line`, of a curve": curved,
        }
        for work, question in {
            "`coefficients`": call("coefficients", "fit"),
            "`coefficients`, adjusted": call("coefficients", "fit", adjust="bh"),
            "`contrast`": call("contrast", "fit", contrasts={"gap": {"arm=2": 1, "arm=1": -1}}),
            "`compare`": call("compare", "fit", by="arm"),
            "`compare`, all pairs": call("compare", "fit", by="arm", pairs="all"),
            "`anova`": call("anova", "fit"),
            "`slopes`, by level": call("slopes", "fit", of="x1", by="arm"),
            "`slopes`, of a curve at 5 values": call("slopes", "fit", of="x1", at=[*range(5)]),
            "`line`": call("line", "fit"),
            "`line`, of a curve": call("line", "fit", points=10),
        }.items():
            fit = sql(call("fit", "t", **terms(table) | models.get(work, arms)))
            queries = {"dbt_ols": question}
            if work != "`coefficients`":
                queries["`coefficients`"] = call("coefficients", "fit")
            stored = f"create table fit as {fit}"
            yield (
                f"{work}, {table.groups:,} groups",
                [
                    in_duckdb(name, table, sql(query), before=stored)
                    for name, query in queries.items()
                ],
            )


def scheduled_runs(sql: Compiler) -> Cases:
    def moments(days: str) -> str:
        return sql(f"moments({f'(select * from t where {days})'!r}, 'y', 'x1', ['g', 'day'])")

    full_fit = sql("fit('t', 'y', 'x1', 'g')")
    for table in [ORDINARY, SMALL]:
        ours = in_duckdb("dbt_ols", table, sql(call("moments", "t", **terms(table))))
        yield f"`moments`, {shape(table)}", [ours, in_duckdb("`fit`", table, full_fit)]

    stored = f"create table stored as {moments('true')}"
    last_day = "day = date '2026-12-31'"
    refit = sql("fit_moments('(from stored union all from result)', 'x1', 'g')")
    nightly = f"{moments(last_day)}; create table refit as {refit}"
    nightly += "; drop table result; alter table refit rename to result"
    before = f"{stored}; delete from stored where {last_day}"
    yield (
        "Add day 365 and refit",
        [
            in_duckdb("dbt_ols", YEAR, nightly, peers.slopes(["g"]), before),
            in_duckdb("full `fit`", YEAR, full_fit, peers.slopes(["g"])),
        ],
    )

    def rolling(name: str, window: str | None, answer: str | None = None) -> Contender:
        query = call("fit_moments", "stored", x="x1", group_by="g", order_by="day", window=window)
        return in_duckdb(name, YEAR, sql(query), answer, stored)

    yield (
        "28-day rolling fit on 365,000 moments",
        [
            rolling("dbt_ols", "28 days", peers.slopes(["g", "day"])),
            peers.statsmodels_rolling(YEAR, 28),
            peers.pandas_rolling(YEAR, 28),
            rolling("224-day window", "224 days"),
            rolling("expanding window", None),
        ],
    )


SECTIONS = [scoring, explaining, questions, scheduled_runs]
