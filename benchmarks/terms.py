"""Interactions and curves."""

from typing import Any

from benchmarks import peers
from benchmarks.cases import ORDINARY, Cases, Compiler, M, call, coefficients
from benchmarks.measure import in_duckdb
from benchmarks.tables import Table, draw

REGIONS = Table(
    10 * M, 10, edit=f"*, {draw('region', 50)} as region, {draw('store', 500)} as store"
)
DAYS = Table(10 * M, 1000, edit="*, date '2024-01-01' + (100 * x1)::int as day")

STD_ERRORS = "select std_error from result where term = 'x1' order by g"
YEARS = "(day - date '1970-01-01') / 365.25"


def _cube(knot: int) -> str:
    return " * ".join([f"greatest(x1 - {knot}, 0)"] * 3)


# The table, the predictor, its curve, and the same terms by hand.
CURVES: dict[str, tuple[Table, str, dict[str, Any], list[str]]] = {
    "a cubic": (
        ORDINARY,
        "x1",
        {"degree": 3, "center": 5},
        [" * ".join(["(x1 - 5)"] * power) for power in (1, 2, 3)],
    ),
    "two bends": (
        ORDINARY,
        "x1",
        {"bends": [3, 6]},
        ["x1", "greatest(x1 - 3, 0)", "greatest(x1 - 6, 0)"],
    ),
    "a spline of four knots": (
        ORDINARY,
        "x1",
        {"knots": [1, 3, 6, 9]},
        ["x1"]
        + [f"({_cube(k)} - {_cube(9)}) / {9 - k} - ({_cube(6)} - {_cube(9)}) / 3" for k in (1, 3)],
    ),
    "three yearly cycles": (
        DAYS,
        "day",
        {"cycles": {"1 year": 3}},
        ["day"] + [f"{f}({2 * n} * pi() * {YEARS})" for n in (1, 2, 3) for f in ("sin", "cos")],
    ),
}


def slopes_by_level(sql: Compiler) -> Cases:
    category = {"x": ["x1", "region"], "categorical": {"region": list(range(50))}}
    choices: dict[str, dict[str, Any]] = {
        "1 group": {"group_by": []},
        "1 group, HC1": {"group_by": [], "std_errors": "hc1"},
        "1 group, 500 clusters": {"group_by": [], "cluster": "store"},
        "10 groups": {"group_by": ["g"]},
    }
    for work, options in choices.items():
        spec: dict[str, Any] = category | options
        fit = call("fit", "t", y="y", interactions=[["x1", "region"]], **spec)
        # fixest gets a fifth of the rows, so its figures are ours only for whole groups.
        answer = STD_ERRORS if spec["group_by"] else None
        yield (
            f"A slope for each of 50 levels, 10M rows, {work}",
            [
                in_duckdb("dbt_ols", REGIONS, sql(f"coefficients(dbt_ols.{fit})"), answer),
                coefficients(sql, REGIONS, "the category alone", **spec),
                peers.fixest(REGIONS, dummies=["region"], slopes=["region"], groups=2, **options),
            ],
        )


def curves(sql: Compiler) -> Cases:
    for work, (table, x, curve, by_hand) in CURVES.items():
        fits = {
            "dbt_ols": call("fit", "t", y="y", x=x, group_by="g", curves={x: curve}),
            "its terms by hand": call("fit", "t", y="y", x=by_hand, group_by="g"),
        }
        answer = "select sigma from result order by g"
        yield (
            f"10M rows, 1,000 groups: {work}",
            [in_duckdb(name, table, sql(fit), answer) for name, fit in fits.items()],
        )


SECTIONS = [slopes_by_level, curves]
