"""The verbs as Python. Every figure comes from the macros' SQL, run on DuckDB."""

import html
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from duckdb import DuckDBPyConnection, DuckDBPyRelation

from dbt_ols.api import summary
from dbt_ols.api.data import Data, as_fitted_labels, rows_to_fit, rows_to_score
from dbt_ols.core import sql
from dbt_ols.core.interrupts import interrupting
from dbt_ols.core.rows import Rows
from dbt_ols.core.specification import (
    Curves,
    Expressions,
    Interactions,
    Levels,
    Specification,
    find,
)
from dbt_ols.core.stored import StoredFit, verb_sql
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
    interactions: Interactions = (),
    curves: Curves | None = None,
    absorb: Expressions = (),
    frequency: str | None = None,
    std_errors: StdErrors | None = None,
    cluster: str | Sequence[str] = (),
    order_by: str | None = None,
    lags: int | None = None,
    df: Literal["effective", "conventional"] | None = None,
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
        reference=reference,
        interactions=interactions,
        curves=curves,
        absorb=absorb,
        frequency=frequency,
        std_errors=std_errors,
        cluster=cluster,
        order_by=order_by,
        lags=lags,
        df=df,
        ridge=ridge,
    )
    if not (spec.x or spec.categorical):
        raise Error("give a predictor, with ", Option("x"), " or ", Option("categorical"), ".")
    connection = connection or sql.connect()
    with interrupting(connection), short_errors():
        rows = rows_to_fit(connection, data, spec, keep_totals)
        spec = rows.with_levels(connection)
        query = f"select * from {verb_sql('fit', rows.name, **spec.arguments())}"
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

    def coefficients(
        self, level: float = 0.95, adjust: Adjust = None, details: bool = False
    ) -> DuckDBPyRelation:
        """One row per group and term. `details` adds `df_test`, `predictor` and `level`."""
        return self._ask(
            "coefficients", ["term_index"], level=level, adjust=adjust, details=details
        )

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

    def explain(self, data: Data | None = None, *, prefix: str = "") -> DuckDBPyRelation:
        """What each predictor adds to the prediction for each row of `data`, or fitted row."""
        spec = self.stored.spec
        parts = ["baseline", *self._predictors(), *(v.name for v in spec.absorb)]
        order = _position(sql.identifier(f"{prefix}predictor"), parts)
        return self._each_row("explain", data, spec.for_reading(), order, prefix=prefix)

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
        return self._ask("effects", ["effect", "try_cast(level as double)", "level"])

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
        *,
        within: str | None = None,
        scale: Literal["log", "linear"] | None = None,
    ) -> DuckDBPyRelation:
        """One row per group and pair of levels of the category `by`, and level of `within`."""
        order = self._level_order(within, "within_level")
        order += self._level_order(by, "reference_level") + self._level_order(by, "compared_level")
        options = {"by": self._name(by), "within": self._name(within), "scale": scale}
        return self._ask("compare", order, pairs=pairs, adjust=adjust, level=level, **options)

    def slopes(
        self,
        of: str,
        by: str | None = None,
        at: Sequence[object] | None = None,
        level: float = 0.95,
    ) -> DuckDBPyRelation:
        """The change in y per unit of `of`: for each group, level of `by` and value in `at`."""
        order = [*self._level_order(by, "level"), "x"]
        return self._ask("slopes", order, of=self._name(of), by=self._name(by), at=at, level=level)

    def anova(self, tests: Mapping[str, Sequence[str]] | None = None) -> DuckDBPyRelation:
        """One row per group and predictor or name in `tests`: a test that all its terms are 0."""
        order = _position("predictor", list(map(str, tests or self._predictors())))
        return self._ask("anova", [order], tests=tests)

    def line(
        self,
        points: int = 50,
        ahead: float | str | None = None,
        level: float = 0.95,
        *,
        along: str | None = None,
        by: str | None = None,
    ) -> DuckDBPyRelation:
        """The fitted line and its bands at even steps of `along`, for each level of `by`."""
        order = [*self._level_order(by, "level"), "x"]
        names = {"along": self._name(along), "by": self._name(by)}
        return self._ask("line", order, points=points, ahead=ahead, level=level, **names)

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

    def _name(self, given: str | None) -> str | None:
        """A predictor's name in the fit, however it was typed."""
        found = isinstance(given, str) and find(given, self.stored.spec.x)
        return found.name if found else given

    def _predictors(self) -> list[str]:
        spec = self.stored.spec
        return [*(v.name for v in spec.x), *map(":".join, spec.interactions)]

    def _level_order(self, category: str | None, column: str) -> list[str]:
        return [self.stored.spec.level_place(str(category), column)] if category else []

    def _ask(self, verb: str, order: list[str], **arguments: object) -> DuckDBPyRelation:
        query = self.stored.ask(verb, **arguments)
        return self._relation(self.stored.in_order(query, *sql.ascending(order)))

    def _each_row(
        self, verb: str, data: Data | None, spec: Specification, *order: str, **arguments: object
    ) -> DuckDBPyRelation:
        """Python users line results up by position, and a join may shuffle its rows."""
        given, relabelled = self._given(data, spec)
        kept = [f"{column} as {ORIGINAL}{i}" for i, column in enumerate(relabelled)]
        rows = self._rows(given, relabelled, f"row_number() over () as {ROW_NUMBER}", *kept)
        scored = self.stored.score(verb, rows, spec, **arguments)
        extras = ", ".join([ROW_NUMBER, *(f"{ORIGINAL}{i}" for i in range(len(kept)))])
        originals = {column: f"{ORIGINAL}{i}" for i, column in enumerate(relabelled)}
        columns = f"* exclude ({extras}) {_replacing(originals)}"
        keys = ", ".join(sql.ascending([ROW_NUMBER, *order]))
        return self._relation(f"select {columns} from {scored} order by {keys}", given)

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


def _replacing(columns: Mapping[str, str]) -> str:
    items = ", ".join(f"{value} as {column}" for column, value in columns.items())
    return f"replace ({items})" if items else ""


def _position(column: str, names: list[str]) -> str:
    return f"list_position([{sql.literals(names)}], {column})"
