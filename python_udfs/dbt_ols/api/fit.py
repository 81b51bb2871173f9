"""The verbs as Python. Every figure comes from the macros' SQL, run on DuckDB."""

import html
import json
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from duckdb import DuckDBPyConnection, DuckDBPyRelation

from dbt_ols import macros
from dbt_ols.api import summary
from dbt_ols.api.data import Data, as_fitted_labels, rows_to_fit, rows_to_score
from dbt_ols.core import sql
from dbt_ols.core.interrupts import interrupting
from dbt_ols.core.rows import Rows
from dbt_ols.core.specification import Expressions, Levels, Specification, find
from dbt_ols.core.stored import StoredFit
from dbt_ols.errors import Error, Option, short_errors

StdErrors = Literal["classical", "hc0", "hc1", "hc2", "hc3", "cluster", "hac"]
Adjust = Literal["holm", "bh"] | None

ROW_NUMBER, ORIGINAL = "dbt_ols_row_number", "dbt_ols_original_"


def fit(
    data: Data,
    y: str,
    x: Expressions = (),
    *,
    group_by: Expressions = (),
    intercept: bool = True,
    weights: str | None = None,
    categorical: str | Sequence[str] | Levels = (),
    reference: Mapping[str, object] | None = None,
    absorb: Expressions = (),
    frequency: str | None = None,
    std_errors: StdErrors | None = None,
    cluster: str | Sequence[str] = (),
    order_by: str | None = None,
    lags: int | None = None,
    ridge: float | Sequence[float] | Mapping[str, float] | None = None,
    keep_totals: bool = False,
    connection: DuckDBPyConnection | None = None,
) -> "Fit":
    """Least squares for each group of `data`. The arguments are those of the `fit` macro.

    `data` is a pandas, Polars or Arrow table, a DuckDB relation, a path or a `File`.
    `categorical` may be just names, whose levels are looked up and sorted. `reference` maps such a
    name to the level that comes first. `keep_totals` fits rows that are labelled as totals.
    `connection` is where to work, in place of a new database in memory.
    Raises `Error` for a wrong call or bad data.
    """
    spec = Specification.of(
        y=y,
        x=x,
        group_by=group_by,
        intercept=None if intercept is True else intercept,
        weights=weights,
        categorical=categorical,
        absorb=absorb,
        frequency=frequency,
        std_errors=std_errors,
        cluster=cluster,
        order_by=order_by,
        lags=lags,
        ridge=ridge,
    )
    if not (spec.x or spec.categorical):
        raise Error("give a predictor, with ", Option("x"), " or ", Option("categorical"), ".")
    connection = connection or sql.connect()
    with interrupting(connection), short_errors():
        rows = rows_to_fit(connection, data, spec, keep_totals)
        spec = _with_levels(connection, rows, reference or {})
        query = f"select * from {macros.call('fit', rows.name, **spec.arguments())}"
        stored = StoredFit(connection, sql.store(connection, "fit", query), spec)
        return Fit(stored, rows, query)


@dataclass(frozen=True, repr=False, eq=False)
class Fit:
    """The result of `fit`. Each verb is a method that returns a DuckDB relation."""

    stored: StoredFit
    rows: Rows
    sql: str

    def table(self) -> DuckDBPyRelation:
        """One row per group: the table that the `fit` macro makes."""
        return self._relation(self.stored.in_order(self.stored.table))

    def coefficients(self, level: float = 0.95, adjust: Adjust = None) -> DuckDBPyRelation:
        """One row per group and term."""
        options = {} if adjust is None else {"adjust": adjust}
        return self._ask("coefficients", sql.ascending(["term_index"]), level=level, **options)

    def predict(
        self,
        data: Data,
        *,
        weights: str | None = None,
        level: float = 0.95,
        prefix: str = "",
    ) -> DuckDBPyRelation:
        """Each row of `data`, in its order, with the prediction and both bands."""
        spec = self._with_weights(self.stored.spec.for_reading(), weights)
        return self._each_row("predict", data, spec, level=level, prefix=prefix)

    def residuals(self, data: Data | None = None, *, prefix: str = "") -> DuckDBPyRelation:
        """Each row of `data`, or of the fitted rows, in its order, with its residual."""
        spec = self.stored.spec.for_reading("y", "weights", "frequency")
        return self._each_row("residuals", data, spec, prefix=prefix)

    def evaluate(
        self,
        data: Data | None = None,
        *,
        weights: str | None = None,
        level: float = 0.95,
    ) -> DuckDBPyRelation:
        """One row per group: how well the fit predicts `data`, or the fitted rows."""
        spec = self._with_weights(self.stored.spec.for_reading("y", "frequency"), weights)
        return self._each_group("evaluate", data, spec, level=level)

    def diagnose(
        self, data: Data | None = None, *, order_by: str | None = None
    ) -> DuckDBPyRelation:
        """One row per group: checks of the assumptions, on the fitted rows."""
        fitted = self.stored.spec
        spec = fitted.for_reading("y", "weights", "frequency", "order_by")
        # The fit dropped each row that has no cluster or no period.
        spec = replace(spec, cluster=[fitted.order_by] if fitted.order_by else fitted.cluster)
        if order_by is not None:
            spec = replace(spec, order_by=Specification.of(order_by=order_by).order_by)
        return self._each_group("diagnose", data, spec)

    def effects(self) -> DuckDBPyRelation:
        """One row per group, absorbed effect and level."""
        return self._ask("effects", ["effect asc", *sql.natural_order(["level"])])

    def contrast(
        self, contrasts: Mapping[str, Mapping[str, float]], level: float = 0.95
    ) -> DuckDBPyRelation:
        """One row per group and weighted sum of terms: `{"gap": {"arm=B": 1, "arm=C": -1}}`."""
        order = [_position("contrast", list(contrasts))]
        return self._ask("contrast", order, contrasts=contrasts, level=level)

    def compare(
        self,
        by: str,
        pairs: Literal["reference", "all"] = "reference",
        adjust: Adjust = "holm",
        level: float = 0.95,
    ) -> DuckDBPyRelation:
        """One row per group and pair of levels of the category `by`."""
        order = sql.natural_order(["reference_level", "compared_level"])
        return self._ask("compare", order, by=by, pairs=pairs, adjust=adjust, level=level)

    def anova(self) -> DuckDBPyRelation:
        """One row per group and predictor: the test that all its terms are 0."""
        return self._ask("anova", [_position("predictor", [v.name for v in self.stored.spec.x])])

    def line(
        self, points: int = 50, ahead: float | str | None = None, level: float = 0.95
    ) -> DuckDBPyRelation:
        """The fitted line of one numeric predictor and its bands, at even steps."""
        return self._ask("line", ["x asc"], points=points, ahead=ahead, level=level)

    def summary(self, level: float = 0.95) -> str:
        """The table that `print` shows."""
        with interrupting(self.stored.connection), short_errors():
            return summary.as_text(self.stored, level)

    def report(self, path: str | os.PathLike[str], level: float = 0.95) -> None:
        """Write the fit, its checks and its tables as one HTML page."""
        from dbt_ols.report.page import write

        write(Path(path), self.stored, self.rows.name, level)

    def __repr__(self) -> str:
        return self.summary().rstrip("\n")

    def _repr_html_(self) -> str:
        """The frame keeps the page's styles out of the notebook."""
        from dbt_ols.report.page import render

        page = html.escape(render(self.stored, self.rows.name, 0.95))
        style = "width: 100%; height: 48rem; border: 0"
        return (
            f'<iframe sandbox title="Regression report" style="{style}" srcdoc="{page}"></iframe>'
        )

    def _ask(self, verb: str, order: list[str], **arguments: object) -> DuckDBPyRelation:
        return self._relation(self.stored.in_order(self.stored.ask(verb, **arguments), *order))

    def _each_row(
        self, verb: str, data: Data | None, spec: Specification, **arguments: object
    ) -> DuckDBPyRelation:
        """Python users line results up by position, and a join may shuffle its rows."""
        given, relabelled = self._given(data, spec)
        kept = [f"{column} as {ORIGINAL}{i}" for i, column in enumerate(relabelled)]
        rows = self._rows(given, relabelled, f"row_number() over () as {ROW_NUMBER}", *kept)
        scored = self.stored.score(verb, rows, spec, **arguments)
        extras = ", ".join([ROW_NUMBER, *(f"{ORIGINAL}{i}" for i in range(len(kept)))])
        originals = {column: f"{ORIGINAL}{i}" for i, column in enumerate(relabelled)}
        columns = f"* exclude ({extras}) {_replacing(originals)}"
        return self._relation(f"select {columns} from {scored} order by {ROW_NUMBER} asc", given)

    def _each_group(
        self, verb: str, data: Data | None, spec: Specification, **arguments: object
    ) -> DuckDBPyRelation:
        given, relabelled = self._given(data, spec)
        scored = self.stored.score(verb, self._rows(given, relabelled), spec, **arguments)
        return self._relation(self.stored.in_order(scored), given)

    def _given(
        self, data: Data | None, spec: Specification
    ) -> tuple[DuckDBPyRelation | None, dict[str, str]]:
        if data is None:
            return None, {}
        connection = self.stored.connection
        with interrupting(connection), short_errors():
            given = rows_to_score(connection, data, spec, self.rows)
            return given, as_fitted_labels(connection, given, self.rows)

    def _rows(self, given: DuckDBPyRelation | None, relabelled: dict[str, str], *extra: str) -> str:
        columns = ", ".join([f"* {_replacing(relabelled)}", *extra])
        return f"(select {columns} from {self.rows.name if given is None else sql.GIVEN})"

    def _relation(self, query: str, given: DuckDBPyRelation | None = None) -> DuckDBPyRelation:
        with short_errors():
            return sql.over(self.stored.connection, query, given)

    @staticmethod
    def _with_weights(spec: Specification, weights: str | None) -> Specification:
        return replace(spec, weights=Specification.of(weights=weights).weights)


def _with_levels(
    connection: DuckDBPyConnection, rows: Rows, reference: Mapping[str, object]
) -> Specification:
    spec = rows.spec
    unlisted = [v for v in spec.categories if spec.categorical[v.name] is None]
    first = {}
    for name, level in reference.items():
        if not (category := find(name, unlisted)):
            raise Error(
                Option("reference"),
                f" names {name!r}, which is not a category whose levels are looked up. Pass ",
                Option("categorical", name),
                ".",
            )
        first[category] = str(level).lower() if isinstance(level, bool) else str(level)
    found = {}
    for category in unlisted:
        query = macros.call("levels_query", rows.name, category.sql, first.get(category))
        found[category.name] = json.loads(connection.execute(query).fetchall()[0][0])
    return replace(spec, categorical=spec.categorical | found)


def _replacing(columns: Mapping[str, str]) -> str:
    items = ", ".join(f"{value} as {column}" for column, value in columns.items())
    return f"replace ({items})" if items else ""


def _position(column: str, names: list[str]) -> str:
    return f"list_position([{sql.literals(names)}], {column}) asc"
