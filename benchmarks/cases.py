"""What the sections share. A section yields (work, contenders), and the first is dbt_ols."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from benchmarks.measure import Contender, in_duckdb
from benchmarks.packages import Compiler
from benchmarks.tables import Table, draw

__all__ = ["ORDINARY", "Cases", "Compiler", "M"]

Cases = Iterator[tuple[str, list[Contender]]]
M = 1_000_000

ORDINARY, ONE_GROUP = Table(10 * M, 1000), Table(10 * M, 1)
SMALL, FIVE_TERMS = Table(1000, 10), Table(5 * M, 1000, 5)
YEAR = Table(
    100 * M,
    1000,
    edit=f"g, x1, y, date '2026-01-01' + (i * 365 // n)::int as day, {draw('unit', M)} as unit",
)

LEVELS: dict[str, list[Any]] = {
    "week": list(range(52)),
    "weekday": list(range(7)),
    "region": [f"region {number}" for number in range(8)],
    "shelf": list(range(200)),
}
COUNTS = {"week": 52, "weekday": 7, "shelf": 200, "store": 500, "period": 104, "unit": M}
SALES = Table(
    10 * M,
    10,
    edit=", ".join(
        [
            f"*, 'region ' || {draw('region', 8)} as region, i::int as tick",
            f"{draw('day', 3650)} as day, 1 + {draw('copies', 5)} as copies",
            *(f"{draw(name, count)} as {name}" for name, count in COUNTS.items()),
        ]
    ),
)


def call(verb: str, *relations: str, **arguments: Any) -> str:
    listed = [*map(repr, relations), *(f"{name}={value!r}" for name, value in arguments.items())]
    return f"{verb}({', '.join(listed)})"


def terms(table: Table, *categories: str) -> dict[str, Any]:
    """The specification of y on the table's predictors and the categories, by its groups."""
    levels = {name: LEVELS[name] for name in categories}
    return {"y": "y", "x": [*table.x, *levels], "group_by": table.keys, "categorical": levels}


def coefficients(
    sql: Compiler, table: Table, name: str = "dbt_ols", before: str = "", **options: Any
) -> Contender:
    """A fit and its tests. Under another name it is a yardstick, whose figures may differ."""
    specification = terms(table) | options
    query = sql(f"coefficients(dbt_ols.{call('fit', 't', **specification)})")
    order = ", ".join(specification["group_by"]) or 1
    answer = f"select std_error from result where term = 'x1' order by {order}"
    return in_duckdb(name, table, query, answer if name == "dbt_ols" else None, before)


def without_baseline(contenders: list[Contender], is_alike: bool = True) -> list[Contender]:
    """For a case that is so like another that a second revision would only repeat its ratio."""
    return [replace(contenders[0], wants_baseline=not is_alike), *contenders[1:]]


def shape(table: Table) -> str:
    rows = f"{table.rows // M}M" if table.rows >= M else f"{table.rows:,}"
    terms = f"{table.terms} terms, " if table.terms > 1 else ""
    return f"{terms}{rows} rows, {table.groups:,} group{'s' if table.groups > 1 else ''}"
