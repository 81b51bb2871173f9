"""What a model costs before any row is read: DuckDB's planning, and dbt's own work."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path

from benchmarks.cases import Cases, Compiler, call, terms
from benchmarks.measure import Contender, Job, in_duckdb
from benchmarks.packages import model_of, project_with, run_dbt
from benchmarks.tables import Table
from support.project import PLUGIN

TABLES = [Table(1000, 10, size) for size in (1, 5, 20, 50)]
ROWS = "(select i % 10 as g, i % 7 as x, i % 13 as y from range(200) as numbers (i))"


def planning(sql: Compiler) -> Cases:
    for table in TABLES:
        fit = sql(call("fit", "t", **terms(table)))
        yield f"Terms: {table.terms}", [in_duckdb("dbt_ols", table, fit, action="prepare p as")]


def dbt_compile(sql: Compiler) -> Cases:
    empty = Contender("a model without a verb", _compile, (sql.package, "select * from t"))
    for table in TABLES:
        model = model_of(f"coefficients(dbt_ols.{call('fit', 't', **terms(table))})")
        yield f"Terms: {table.terms}", [Contender("dbt_ols", _compile, (sql.package, model)), empty]


@contextmanager
def _compile(package: Path, model: str) -> Iterator[Job]:
    """A whole `dbt compile` of one model, in a process that has parsed the project."""
    with tempfile.TemporaryDirectory() as folder:
        dbt, runs = Compiler(package, Path(folder)).dbt, count()
        yield Job(lambda: dbt.compile_with_dbt(f"{model} limit {next(runs)}"), lambda _: None)


def dbt_run(sql: Compiler) -> Cases:
    regr = f"select g, regr_slope(y, x) as slope from {ROWS} group by g"
    fit = model_of(call("fit", ROWS, y="y", x="x", group_by="g"))
    ours, theirs = {"fitted": fit}, {"fitted": regr}
    yield (
        "A warm `dbt run` of one small fit",
        [
            Contender("dbt_ols", _run, (sql.package, ours, PLUGIN)),
            Contender("`regr_slope`, without the package", _run, (None, theirs, [])),
            Contender("dbt_ols without the plugin", _run, (sql.package, ours, [])),
        ],
    )

    ours, theirs = {}, {}
    for n in range(16):
        ours |= {f"fit_{n}": fit, f"terms_{n}": model_of(f"coefficients(ref('fit_{n}'))")}
        theirs |= {f"fit_{n}": regr, f"terms_{n}": f"select * from {{{{ ref('fit_{n}') }}}}"}
    yield (
        "A warm `dbt run` of 16 small fits and their coefficients",
        [
            Contender("dbt_ols", _run, (sql.package, ours, PLUGIN)),
            Contender("`regr_slope`, without the package", _run, (None, theirs, [])),
        ],
    )


@contextmanager
def _run(
    package: Path | None, models: dict[str, str], plugins: list[dict[str, str]]
) -> Iterator[Job]:
    """Each run is a new process. The first run, which parses every file, is not among them."""
    with tempfile.TemporaryDirectory() as folder:
        project = project_with(package, Path(folder), plugins=plugins)
        project.configure(models={"+materialized": "table"})
        project.models(**models)
        run_dbt(project)
        yield Job(lambda: run_dbt(project))


SECTIONS = [planning, dbt_compile, dbt_run]
