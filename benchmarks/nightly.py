"""A night's whole `dbt run` after one more day has arrived, with the scan that finds that day."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import duckdb

from benchmarks.cases import YEAR, Cases, Compiler, call, without_baseline
from benchmarks.measure import Contender, Job
from benchmarks.packages import model_of, project_with, run_dbt
from benchmarks.tables import Table

TABLE = "{{ config(materialized='table') }}"


def nightly_run(sql: Compiler) -> Cases:
    def incremental(name: str, updated_at: str | None) -> Contender:
        spec = {"y": "y", "x": "x1", "group_by": ["g", "day"], "batch_by": "day"}
        models = {
            "daily": model_of(
                call("incremental_moments", "sales.t", **spec, updated_at=updated_at)
            ),
            "fitted": TABLE + model_of("fit_moments(ref('daily'), group_by='g')"),
        }
        return Contender(name, _night, (sql.package, YEAR, models))

    full = {"fitted": TABLE + model_of(call("fit", "sales.t", y="y", x="x1", group_by="g"))}
    contenders = [
        incremental(
            "dbt_ols", "unit"
        ),  # random numbers, which scan no faster than times of loading
        incremental("without `updated_at`", None),
        Contender("a `dbt run` of the full `fit`", _night, (sql.package, YEAR, full)),
    ]
    yield "`incremental_moments` and refit, day 365 of 100M rows", without_baseline(contenders)


@contextmanager
def _night(package: Path, table: Table, models: dict[str, str]) -> Iterator[Job]:
    source = {"path": str(table.path.resolve()), "alias": "sales", "read_only": True}
    with tempfile.TemporaryDirectory() as folder:
        project = project_with(package, Path(folder), attach=[source])
        project.models(**models)
        run_dbt(project)

        def forget_the_last_day() -> None:
            with duckdb.connect(project.database) as db:
                db.execute("drop table fitted")
                if "daily" in models:
                    db.execute("delete from daily where day = (select max(day) from daily)")

        def slopes(_: None) -> list[float]:
            with duckdb.connect(project.database) as db:
                return [
                    row[0] for row in db.execute("select slope from fitted order by g").fetchall()
                ]

        yield Job(lambda: run_dbt(project), slopes, forget_the_last_day)


SECTIONS = [nightly_run]
