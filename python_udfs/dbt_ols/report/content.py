"""What the report shows. The macros compute it, and SQL cuts it down to size."""

from dataclasses import dataclass

import duckdb

from dbt_ols import register
from dbt_ols.command.dbt import Compiler
from dbt_ols.command.quoting import identifier, select_from_verb
from dbt_ols.command.results import (
    Row,
    fetch,
    group_label,
    group_order,
    same_group,
    stored_names,
    terms_of_group,
)
from dbt_ols.command.specification import Specification

MAX_PANELS = 12
MAX_POINTS = 1000  # per panel
MAX_TABLE_GROUPS = 100
MAX_NAMED_GROUPS = 10  # per status
LINE_STEPS = 60


@dataclass
class Panel:
    """One group. `points` has x, observed, predicted and residual; `line` has `predict`'s rows."""

    fit: Row
    n_rows: int
    points: list[Row]
    line: list[Row]

    @property
    def is_sampled(self) -> bool:
        return self.n_rows > len(self.points)


@dataclass
class Content:
    statuses: list[Row]  # one per explanation: its counts, and some groups as `examples`
    fits: list[Row]  # the largest groups, each with its label and its terms
    panels: list[Panel]
    has_line: bool
    x_is_time: bool
    y_is_time: bool


def gather(
    connection: duckdb.DuckDBPyConnection,
    compiler: Compiler,
    fit: str,
    data: str,
    spec: Specification,
    level: float,
) -> Content:
    """`fit` and `data` are the SQL names of tables. All that this adds is temporary."""
    register(connection)
    groups = [group.name for group in spec.groups]
    keys = [f"key_{i}" for i in range(len(groups))]

    def store(name: str, template: str) -> None:
        connection.execute(f"create temp table {name} as {compiler.compile(template)}")

    store("_terms", select_from_verb("coefficients", fit=fit, level=level))
    _rank_groups(connection, fit, groups, keys)
    types = _select_rows(connection, data, spec, keys)

    arguments = {
        "fit": fit,
        "x": {v.name: f"x_{i}" for i, v in enumerate(spec.x)},
        "group_by": dict(zip(groups, keys, strict=True)),
        "categorical": (categorical := _levels(stored_names(connection, fit)[0], spec, types)),
        "weights": "w" if spec.weights else None,
    }
    has_line = len(spec.x) == 1 and not categorical
    residuals = select_from_verb("residuals", data="_rows", y="y", **arguments)
    store("_samples", _sample(residuals, _days("x_0", types["x_0"]) if has_line else "0", keys))
    lines = []
    if has_line:
        store("_lines", select_from_verb("predict", data=_grid(keys), level=level, **arguments))
        lines = fetch(connection, "from _lines order by x_0")

    fits = _fits(connection, groups, keys)
    samples = {row["place"]: row for row in fetch(connection, "from _samples")}
    panels = [
        Panel(row, sample["n_rows"], sample["points"], [r for r in lines if r["place"] == place])
        for row in fits
        if (sample := samples.get(place := row["place"]))
    ]
    statuses = _statuses(connection, fit, groups)
    return Content(statuses, fits, panels, has_line, _is_time(types["x_0"]), _is_time(types["y"]))


def _rank_groups(
    connection: duckdb.DuckDBPyConnection, fit: str, groups: list[str], keys: list[str]
) -> None:
    """`_groups` has the largest groups, with `place` 1 for the largest of all."""
    renamed = "".join(f"{identifier(g)} as {key}, " for g, key in zip(groups, keys, strict=True))
    largest_first = ", ".join(["n_obs desc", *group_order(groups)])
    connection.execute(f"""
        create temp table _groups as
        select {renamed} {group_label(groups)} as label,
            row_number() over (order by {largest_first}) as place,
            fit_status, n_obs, n_dropped,
            slope, r_squared, adj_r_squared, sigma, f_statistic, p_value
        from (from {fit} order by {largest_first} limit {MAX_TABLE_GROUPS})
    """)


def _select_rows(
    connection: duckdb.DuckDBPyConnection, data: str, spec: Specification, keys: list[str]
) -> dict[str, str]:
    """`_rows` has the rows of the groups that get a panel. Gives the types of its columns.

    They have new names, so that none of the user's can clash with a column that a verb adds.
    """
    sql = {"y": spec.y.sql, "w": spec.weights.sql if spec.weights else "1"}
    sql |= {f"x_{i}": v.sql for i, v in enumerate(spec.x)}
    sql |= {key: v.sql for key, v in zip(keys, spec.groups, strict=True)}
    connection.execute(f"""
        create temp view _rows as
        select d.*, g.place
        from (select {", ".join(f"({s}) as {name}" for name, s in sql.items())} from {data}) as d
        join _groups as g on {same_group((f"d.{k}" for k in keys), (f"g.{k}" for k in keys))}
        where g.place <= {MAX_PANELS}
    """)
    return {row[0]: row[1] for row in connection.execute("describe _rows").fetchall()}


def _levels(
    stored: list[str], spec: Specification, types: dict[str, str]
) -> dict[str, list[object]]:
    """The fit's categories, with every level that it lists, whether or not a row had it."""
    names = {v.name.lower() for v in spec.x}
    categorical: dict[str, list[object]] = {}
    for i, variable in enumerate(spec.x):
        prefix = variable.name.lower() + "="
        labels = [
            key[len(prefix) :] for key in stored if key.startswith(prefix) and key not in names
        ]
        # The level 4 matches the value 4.0 only if it is given as a number.
        is_fraction = types[f"x_{i}"].startswith(("DOUBLE", "FLOAT", "DECIMAL"))
        if labels:
            categorical[variable.name] = [
                _as_number(label) if is_fraction else label for label in labels
            ]
    return categorical


def _as_number(label: str) -> object:
    """The number that the macros would label so, if there is one."""
    value = float(label)
    number = int(value) if value.is_integer() else value
    return number if str(number) == label else label


def _is_time(kind: str) -> bool:
    return kind.startswith(("DATE", "TIMESTAMP"))


def _days(column: str, kind: str) -> str:
    """A position on an axis. The macros and matplotlib both count time in days since 1970."""
    return f"epoch({column}) / 86400" if _is_time(kind) else f"try_cast({column} as double)"


def _sample(residuals: str, x: str, keys: list[str]) -> str:
    """One row per panel: its extent, and a sample of its usable rows that is the same each time."""
    return f"""
        select place, {"".join(f"any_value({key}) as {key}, " for key in keys)}
            count(*) as n_rows, min(x) as low, max(x) as high, median(weight) as w,
            min_by(
                struct_pack(x, observed := predicted + residual, predicted, residual),
                lot, {MAX_POINTS}
            ) as points
        from (
            select *, {x} as x, try_cast(w as double) as weight,
                hash(row_number() over ()) as lot
            from ({residuals})
            where residual is not null and weight > 0
        )
        group by place
    """


def _grid(keys: list[str]) -> str:
    """Evenly spaced values of the predictor, across each panel's rows."""
    x = f"low + (high - low) * step / {LINE_STEPS} as x_0"
    columns = ", ".join(["place", "w", x, *keys])
    return f"(select {columns} from _samples, range({LINE_STEPS + 1}) as steps(step))"


def _fits(connection: duckdb.DuckDBPyConnection, groups: list[str], keys: list[str]) -> list[Row]:
    terms = terms_of_group("_terms", groups, (f"_ols_group.{key}" for key in keys))
    order = ", ".join([*group_order(keys), "place"])
    query = f"select *, {terms} as terms from _groups as _ols_group order by {order}"
    return fetch(connection, query)


def _statuses(connection: duckdb.DuckDBPyConnection, fit: str, groups: list[str]) -> list[Row]:
    example = f"{group_label(groups)} || coalesce(' (without ' || dropped_terms || ')', '')"
    return fetch(
        connection,
        f"""
        select fit_status, count(*) as n_groups, sum(n_obs) as n_obs, sum(n_dropped) as n_dropped,
            min({example}, {MAX_NAMED_GROUPS}) as examples, min(dropped_terms) as dropped_terms
        from {fit}
        group by fit_status, fit_status = 'collinear' and dropped_terms is null
        order by count(*) desc, fit_status, min(dropped_terms)
        """,
    )
