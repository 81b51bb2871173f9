"""dbt in this process: quiet, offline, and deaf to the settings of the user's other projects."""

import os
import shutil
from collections.abc import Iterator
from contextlib import chdir, contextmanager
from pathlib import Path
from typing import Any

import duckdb

from dbt_ols.command.errors import DbtError

TEMPLATE = Path(__file__).parent / "template"
# The same as in the template's profile.
DUCKDB_SETTINGS: dict[str, Any] = {"autoinstall_known_extensions": False}
FLAGS = [
    *("--project-dir", ".", "--profiles-dir", ".", "--no-send-anonymous-usage-stats"),
    *("--log-level", "none", "--log-level-file", "none"),
    *("--no-write-json", "--no-partial-parse", "--no-populate-cache"),
]


def start_project(root: Path) -> None:
    """Make the empty folder `root` a project with no models, and with the package installed."""
    shutil.copytree(TEMPLATE, root, dirs_exist_ok=True, copy_function=shutil.copyfile)
    # A wheel has the macros inside it. An editable install runs from the repository.
    bundled = Path(__file__).parents[1] / "dbt_package"
    source = bundled if bundled.is_dir() else Path(__file__).parents[3]
    package = root / "dbt_packages" / "dbt_ols"
    shutil.copytree(source / "macros", package / "macros")
    shutil.copyfile(source / "dbt_project.yml", package / "dbt_project.yml")


def invoke(root: Path, *command: str, manifest: Any = None) -> Any:
    """dbt's result, or a DbtError for the first node that failed."""
    with chdir(root), _without_dbt_variables():
        # dbt takes seconds to import, which --help and a mistyped column need not wait for.
        from dbt.adapters.duckdb.connections import DuckDBConnectionManager
        from dbt.cli.main import dbtRunner

        outcome: Any = dbtRunner(manifest=manifest).invoke([*command, *FLAGS])
        DuckDBConnectionManager.close_all_connections()  # type: ignore[no-untyped-call]
    if outcome.exception:
        raise DbtError(outcome.exception)
    if not outcome.success:
        raise DbtError(next(r.message for r in outcome.result if r.status == "error"))
    return outcome.result


def tidy(root: Path) -> None:
    """Remove what a run leaves behind."""
    for name in ("target", "logs"):
        shutil.rmtree(root / name, ignore_errors=True)


def connect(database: Path) -> duckdb.DuckDBPyConnection:
    """A connection that cannot change the database."""
    connection = duckdb.connect(database, read_only=True, config=DUCKDB_SETTINGS)
    return connection.execute("set TimeZone = 'UTC'; set enable_progress_bar = false")


class Compiler:
    """Turns calls of the macros into SQL, for a connection that has the UDFs."""

    def __init__(self, root: Path) -> None:
        start_project(root)
        self.root = root
        self.manifest = invoke(root, "parse")

    def compile(self, template: str) -> str:
        model = "{{ config(materialized='table') }}" + template
        result = invoke(self.root, "compile", "--inline", model, manifest=self.manifest)
        self.manifest.nodes.pop(result[0].node.unique_id, None)
        return str(result[0].node.compiled_code)


@contextmanager
def _without_dbt_variables() -> Iterator[None]:
    hidden = {name: os.environ.pop(name) for name in list(os.environ) if name.startswith("DBT_")}
    try:
        yield
    finally:
        os.environ.update(hidden)
