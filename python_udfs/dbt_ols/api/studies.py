"""Backtests and event studies: each is one table, with a chart."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from duckdb import DuckDBPyConnection, DuckDBPyRelation

from dbt_ols.api import summary
from dbt_ols.api.data import Data, rows_to_fit
from dbt_ols.core import sql, wording
from dbt_ols.core.interrupts import interrupting
from dbt_ols.core.specification import (
    Curves,
    Expressions,
    Interactions,
    Levels,
    Specification,
    plain,
)
from dbt_ols.core.sql import Row, fetch
from dbt_ols.core.stored import StoredFit, verb_sql
from dbt_ols.errors import short_errors

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def backtest(
    data: Data,
    y: str,
    x: Expressions,
    order_by: str,
    horizon: float | str,
    *,
    folds: int = 6,
    level: float = 0.95,
    group_by: Expressions = (),
    categorical: str | Sequence[str] | Levels = (),
    reference: Mapping[str, object] | None = None,
    interactions: Interactions = (),
    curves: Curves | None = None,
    weights: str | None = None,
    frequency: str | None = None,
    intercept: bool = True,
    ridge: float | Sequence[float] | Mapping[str, float] | None = None,
    keep_totals: bool = False,
    connection: DuckDBPyConnection | None = None,
) -> "Study":
    """How well a model would have forecast each of the last `folds` stretches of length `horizon`.

    The other arguments are those of `fit`.
    """
    spec = Specification.of(
        "backtest",
        y=y,
        x=x,
        order_by=order_by,
        horizon=horizon,
        folds=folds,
        level=level,
        group_by=group_by,
        categorical=categorical,
        reference=reference,
        interactions=interactions,
        curves=curves,
        weights=weights,
        frequency=frequency,
        intercept=intercept,
        ridge=ridge,
    )
    connection = connection or sql.connect()
    with interrupting(connection), short_errors():
        rows = rows_to_fit(connection, data, spec, keep_totals)
        spec = rows.with_levels(connection)
        title = f"Backtest of {wording.title(spec)}, {plain(horizon)} ahead by {order_by}"
        return _study(connection, spec, rows.name, spec.arguments(), title, "fold")


def event_study(
    data: Data,
    y: str,
    unit: str,
    period: str,
    treated: str,
    *,
    before: int = 4,
    after: int = 8,
    group_by: Expressions = (),
    pooled: bool = False,
    level: float = 0.95,
    keep_totals: bool = False,
    connection: DuckDBPyConnection | None = None,
) -> "Study":
    """The effect on `y` of a change that units got at different times, by periods since its start.

    `data` has at most one row per `unit` and `period`, and `treated` stays true once it is.
    """
    # Each column is read as that of the nearest role in a fit: a unit is a label, as a cluster is.
    spec = Specification.of(
        "event_study", y=y, x=treated, cluster=unit, order_by=period, group_by=group_by, level=level
    )
    connection = connection or sql.connect()
    with interrupting(connection), short_errors():
        rows = rows_to_fit(connection, data, spec, keep_totals)
        spec, arguments = rows.spec, rows.spec.arguments()
        for own, role in (("unit", "cluster"), ("period", "order_by")):
            arguments[own] = arguments.pop(role, None)
        arguments["treated"] = next(iter(arguments.pop("x", {}).values()), None)
        arguments |= {"before": before, "after": after, "pooled": pooled}
        title = f"Effect of {treated} on {spec.response}"
        step = "phase" if pooled else "periods_since"
        return _study(connection, spec, rows.name, arguments, title, step)


@dataclass(frozen=True, repr=False, eq=False)
class Study:
    """The result of `backtest` or `event_study`. A group has a row for each `step`."""

    stored: StoredFit
    sql: str
    title: str
    step: str

    def table(self) -> DuckDBPyRelation:
        """The table that the macro makes, in order."""
        return self.stored.connection.sql(self._in_order())

    def chart(self) -> "Figure":
        """A matplotlib figure with a panel for each of the first groups."""
        from dbt_ols.report.studies import chart

        return chart(self._groups(), self.stored.spec, self.step)

    def __repr__(self) -> str:
        return summary.study_as_text(self.title, self._groups(), self.stored.spec, self.step)

    def _repr_html_(self) -> str:
        from dbt_ols.report.studies import as_html

        return as_html(self.chart(), repr(self))

    def _in_order(self) -> str:
        way = "desc" if self.step == "phase" else "asc"  # before, then after
        return self.stored.in_order(self.stored.table, f"{self.step} {way}")

    def _groups(self) -> dict[str, list[Row]]:
        """The rows of the groups that are shown, and one more if there is one."""
        fit = self.stored
        n_steps = f"(select count(distinct {self.step}) from {fit.table})"
        query = f"select *, {fit.group_label()} as _ols_label {self._in_order()}"
        groups: dict[str, list[Row]] = {}
        for row in fetch(fit.connection, f"{query} limit {summary.MAX_GROUPS + 1} * {n_steps}"):
            groups.setdefault(row["_ols_label"], []).append(row)
        return groups


def _study(
    connection: DuckDBPyConnection,
    spec: Specification,
    rows: str,
    arguments: Mapping[str, object],
    title: str,
    step: str,
) -> Study:
    query = f"select * from {verb_sql(spec.verb, rows, **arguments)}"
    table = sql.store(connection, "study", query)
    return Study(StoredFit(connection, table, spec), query, title, step)
