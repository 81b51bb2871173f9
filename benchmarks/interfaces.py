"""What users wait for outside the engine: the UDFs, the Python API, the report and the command."""

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import dbt_ols
from benchmarks.cases import ORDINARY, Cases, Compiler, M, coefficients, shape
from benchmarks.measure import Contender, Job, in_duckdb
from benchmarks.tables import Table
from dbt_ols.core.stored import forget_queries

STATSMODELS_SCRIPT = """
import sys, pandas, statsmodels.formula.api as smf
rows = getattr(pandas, f"read_{sys.argv[1].split('.')[-1]}")(sys.argv[1])
print(smf.ols("y ~ x1", rows).fit().summary2().tables[1])
"""


def udfs(_: Compiler) -> Cases:
    for table in [Table(1000, 1000), Table(M, 1000)]:
        query = "select sum(ols_t_p_value(x1, g + 1)) from t"
        ours = in_duckdb("dbt_ols", table, query, "from result")
        yield f"{table.rows:,} p-values", [ours, Contender("scipy.stats", _scipy, (table,))]


@contextmanager
def _scipy(table: Table) -> Iterator[Job]:
    from scipy.stats import t

    rows = table.open().table("t").fetchnumpy()
    yield Job(lambda: [2 * t.sf(rows["x1"], rows["g"] + 1).sum()])


def api(sql: Compiler) -> Cases:
    """Each run is a later fit in one process, from a pandas frame to the coefficients."""
    for table in [Table(20, 1), Table(1000, 1, 5), ORDINARY]:
        yield (
            f"`dbt_ols.fit`, {table.rows:,} rows in pandas, terms: {table.terms}",
            [
                Contender("dbt_ols", _api, (table,)),
                Contender("statsmodels", _statsmodels, (table,)),
            ],
        )
    yield (
        "The same `dbt_ols.fit` again, on 1,000 new rows",
        [
            Contender("dbt_ols", _on_new_rows, (True,)),
            Contender("rendered each time", _on_new_rows, (False,)),
        ],
    )
    # DuckDB has no statistics of a frame, and so plans its joins differently.
    panel = replace(ORDINARY, edit="x1, y, g as store, customer % 104 as week")
    on_a_table = coefficients(sql, panel, "on a table", group_by=[], absorb=["store", "week"])
    yield (
        "`dbt_ols.fit`, 10M rows in pandas, two effects",
        [Contender("dbt_ols", _api, (panel, "store", "week")), on_a_table],
    )


@contextmanager
def _api(table: Table, *effects: str) -> Iterator[Job]:
    rows = table.open().table("t").df()
    yield Job(
        lambda: dbt_ols.fit(rows, "y", table.x, absorb=list(effects)).coefficients().df(),
        lambda found: list(found.estimate),
    )


@contextmanager
def _on_new_rows(keeps_sql: bool) -> Iterator[Job]:
    rows = Table(2000, 1).open().table("t").df()

    def coefficients() -> object:
        if not keeps_sql:
            forget_queries()
        return dbt_ols.fit(rows.sample(1000), "y", "x1").coefficients().df()

    yield Job(coefficients, lambda _: None)


@contextmanager
def _statsmodels(table: Table) -> Iterator[Job]:
    from statsmodels.formula.api import ols

    rows = table.open().table("t").df()

    def estimates() -> object:
        fit = ols(f"y ~ {' + '.join(table.x)}", rows).fit()
        return fit.conf_int().assign(estimate=fit.params, std_error=fit.bse, p_value=fit.pvalues)

    yield Job(estimates, lambda found: list(found.estimate))


def report(_: Compiler) -> Cases:
    for table in [Table(20, 1), ORDINARY]:
        contenders = [Contender("dbt_ols", _report, (table, True))]
        yield (
            f"The report, {shape(table)}",
            [*contenders, Contender("its fit", _report, (table, False))],
        )


@contextmanager
def _report(table: Table, draws: bool) -> Iterator[Job]:
    rows = table.open().table("t").df()

    def fit() -> dbt_ols.Fit:
        return dbt_ols.fit(rows, "y", table.x, group_by=table.keys)

    fitted = fit()
    with tempfile.TemporaryDirectory() as folder:
        yield Job(
            (lambda: fitted.report(f"{folder}/report.html")) if draws else fit, lambda _: None
        )


def command(_: Compiler) -> Cases:
    # The rule on totals reads a column of text, even one that the model does not.
    labelled = replace(ORDINARY, edit="* replace ('store ' || g as g)")
    for table, file_format, note in [
        (Table(20, 1), "csv", ""),
        (ORDINARY, "csv", ""),
        (ORDINARY, "parquet", ""),
        (labelled, "parquet", ", with text labels"),
    ]:
        file = str(table.export(file_format))
        ours = [str(Path(sys.executable).with_name("dbt-ols")), "fit", file, "--y=y", "--x=x1"]
        theirs = [sys.executable, "-c", STATSMODELS_SCRIPT, file]
        yield (
            f"`dbt-ols fit`, {table.rows:,} rows of {file_format}{note}",
            [
                Contender("dbt_ols", _process, (ours,)),
                Contender("a pandas and statsmodels script", _process, (theirs,)),
            ],
        )


@contextmanager
def _process(arguments: list[str]) -> Iterator[Job]:
    yield Job(lambda: subprocess.run(arguments, check=True, capture_output=True), lambda _: None)


SECTIONS = [udfs, api, report, command]
