"""`--out`: a dbt project that makes the same fit, as a person would write it."""

import os
import shutil
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path

from dbt_ols import macros
from dbt_ols.api.fit import Fit
from dbt_ols.command.jinja import jinja_text, jinja_value
from dbt_ols.core.sql import column_types, literal
from dbt_ols.errors import Error

TEMPLATE = Path(__file__).parent / "template"
VIEW = "{{ config(materialized='view') }}\n\n"
COPY = "observations.parquet"
LONGEST_CALL = 60  # characters; a longer one has an argument to a line


def build_project(root: Path, fit: Fit, level: float, details: bool) -> None:
    """Fill the folder `root`, and have dbt build its database."""
    shutil.copytree(TEMPLATE, root, dirs_exist_ok=True, copy_function=shutil.copyfile)
    # `dbt deps` empties dbt_packages, so packages.yml must name a copy outside it.
    package = root / "vendor" / "dbt_ols"
    shutil.copytree(macros.PACKAGE / "macros", package / "macros")
    shutil.copyfile(macros.PACKAGE / "dbt_project.yml", package / "dbt_project.yml")
    shutil.copytree(package, root / "dbt_packages" / "dbt_ols")

    # `residuals` adds columns to the data's own, and refuses to hide one.
    columns = {name.lower() for name in column_types(fit.stored.connection, fit.rows.name)}
    prefix = {"prefix": "model_"} if columns & set(macros.output_columns()["residuals"]) else {}
    spec = fit.stored.spec
    # The levels are looked up again on each run, since the file may have gained one.
    arguments = spec.arguments() | (
        {"categorical": list(spec.categorical)} if spec.categories else {}
    )
    shown = {"level": level} | ({"details": True} if details else {})
    files = {
        "models/observations.sql": _observations(root, fit),
        "models/fit.sql": _model("fit", ["observations"], arguments),
        "models/coefficients.sql": _model("coefficients", ["fit"], shown),
        "models/residuals.sql": VIEW + _model("residuals", ["fit", "observations"], prefix),
    }
    if spec.absorb:
        files["models/effects.sql"] = _model("effects", ["fit"], {})
    for name, text in files.items():
        (root / name).parent.mkdir(exist_ok=True)
        (root / name).write_text(text, encoding="utf-8")
    _run_dbt(root)


def _observations(root: Path, fit: Fit) -> str:
    if fit.rows.query:
        return (VIEW if fit.rows.is_view else "") + jinja_text(fit.rows.query)
    fit.stored.connection.execute(f"copy {fit.rows.name} to {literal(str(root / COPY))}")
    return f"-- A copy of the rows that were fitted.\nselect * from read_parquet('{COPY}')\n"


def _model(verb: str, models: list[str], arguments: Mapping[str, object]) -> str:
    items = [f"ref('{name}')" for name in models]
    items += [f"{name}={jinja_value(value)}" for name, value in arguments.items()]
    listed = ", ".join(items)
    if len(listed) > LONGEST_CALL:
        listed = "".join(f"\n    {item}," for item in items) + "\n"
    return "select * from {{ " + f"dbt_ols.{verb}({listed})" + " }}\n"


def _run_dbt(root: Path) -> None:
    """Quiet, offline, and deaf to the settings of the user's other projects."""
    dbt = [sys.executable, "-P", "-m", "dbt.cli.main", "run", "--quiet", "--no-use-colors"]
    flags = ["--profiles-dir", ".", "--no-send-anonymous-usage-stats", "--no-write-json"]
    done = subprocess.run(
        [*dbt, *flags, "--log-level-file", "none"],
        cwd=root,
        env={name: value for name, value in os.environ.items() if not name.startswith("DBT_")},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
    )
    if done.returncode:
        said = " ".join((done.stdout or done.stderr).split())
        raise Error(f"dbt could not build the project for --out: {said}")
    for name in ("target", "logs"):
        shutil.rmtree(root / name, ignore_errors=True)
