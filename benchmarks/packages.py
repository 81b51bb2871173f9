"""The macros to time, compiled by real dbt: this checkout's, or another revision's."""

import io
import subprocess
import sys
import tarfile
from pathlib import Path
from typing import Any

from support.project import PLUGIN, REPO, DbtError, Project
from support.warehouse import Warehouse

REFUSED = "dbt did not compile the call"


def check_out(path_or_revision: str, folder: Path) -> Path:
    if Path(path_or_revision).is_dir():
        return Path(path_or_revision).resolve()
    command = ["git", "archive", path_or_revision]
    archive = subprocess.run(command, cwd=REPO, check=True, stdout=subprocess.PIPE).stdout
    with tarfile.open(fileobj=io.BytesIO(archive)) as files:
        files.extractall(folder, filter="data")
    return folder


def project_with(package: Path | None, root: Path, **output: Any) -> Any:
    """A project that installs `package`, or no package at all."""
    project: Any = Project(root, **output)
    installed = root / "dbt_packages" / "dbt_ols"
    for link in list(installed.iterdir()):
        link.unlink()
        if package:
            link.symlink_to(package / link.name)
    if not package:
        installed.rmdir()
        (root / "packages.yml").unlink()
    return project


def run_dbt(project: Any) -> None:
    """`dbt run` in a new process, as a scheduler starts it."""
    command = [Path(sys.executable).with_name("dbt"), *project.arguments("run")]
    subprocess.run(command, check=True, capture_output=True)


class _Dbt(Warehouse):  # type: ignore[misc]
    """It only compiles, by real dbt, since plain Jinja would render this checkout's macros."""

    name = "duckdb"
    through_dbt = True


class Compiler:
    def __init__(self, package: Path, root: Path, **output: Any) -> None:
        self.package = package
        output = output or {"path": ":memory:", "plugins": PLUGIN}
        self.dbt: Any = _Dbt(project_with(package, root, **output))

    def __call__(self, call: str, materialized: str = "table") -> str:
        """The SQL of a model that selects from `dbt_ols.<call>`, or SQL that fails in its place."""
        return self.model(model_of(call), materialized)

    def model(self, text: str, materialized: str = "table") -> str:
        try:
            return str(self.dbt.compile_with_dbt(text, materialized))
        except DbtError:
            return f"select error('{REFUSED}')"


def model_of(call: str) -> str:
    return f"select * from {{{{ dbt_ols.{call} }}}}"
