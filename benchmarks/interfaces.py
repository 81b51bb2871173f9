"""What users wait for outside the engine: dbt's compilation, the UDFs and the command."""

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path

from benchmarks.cases import ORDINARY, Cases, Compiler, M
from benchmarks.measure import Contender, Job, in_duckdb
from benchmarks.tables import Table

STATSMODELS_SCRIPT = """
import sys, pandas, statsmodels.formula.api as smf
rows = getattr(pandas, f"read_{sys.argv[1].split('.')[-1]}")(sys.argv[1])
print(smf.ols("y ~ x1", rows).fit().summary2().tables[1])
"""


def compilation(_: Compiler) -> Cases:
    empty = Contender("a model without a verb", _compilation, (0,))
    for terms in [1, 5, 20, 50]:
        yield f"Terms: {terms}", [Contender("dbt_ols", _compilation, (terms,)), empty]


@contextmanager
def _compilation(terms: int) -> Iterator[Job]:
    """A whole `dbt compile` of one model, in a process that has parsed the project."""
    from support.warehouse import DuckDB

    with tempfile.TemporaryDirectory() as folder:
        dbt, runs = DuckDB(Path(folder)), count()
        call = f"dbt_ols.coefficients(dbt_ols.fit('t', 'y', {Table(0, 0, terms).x}, 'g'))"
        source = f"{{{{ {call} }}}}" if terms else "t"
        yield Job(lambda: dbt.compile(f"select {next(runs)}, * from {source}"), lambda _: None)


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


def command(_: Compiler) -> Cases:
    for table, file_format in [(Table(20, 1), "csv"), (ORDINARY, "csv"), (ORDINARY, "parquet")]:
        file = str(table.export(file_format))
        ours = [str(Path(sys.executable).with_name("dbt-ols")), "fit", file, "--y=y", "--x=x1"]
        theirs = [sys.executable, "-c", STATSMODELS_SCRIPT, file]
        yield (
            f"`dbt-ols fit`, {table.rows:,} rows of {file_format}",
            [
                Contender("dbt_ols", _process, (ours,)),
                Contender("a pandas and statsmodels script", _process, (theirs,)),
            ],
        )


@contextmanager
def _process(arguments: list[str]) -> Iterator[Job]:
    yield Job(lambda: subprocess.run(arguments, check=True, capture_output=True), lambda _: None)


SECTIONS = [compilation, udfs, command]
