"""sqlfluff lints a consumer's models, with its dbt templater and without the plugin."""

import json
import subprocess
import sys

import pytest

from support.every_verb import MODELS, write_every_verb
from support.project import Project

# No size limit, because sqlfluff would skip a long model and pass.
SETTINGS = """
[sqlfluff]
dialect = duckdb
templater = dbt
max_line_length = 120
large_file_skip_byte_limit = 0
exclude_rules = ambiguous.column_count
"""
NIGHTLY = "incremental_moments(ref('points'), y='y', x='x', group_by='arm', batch_by='arm')"


@pytest.fixture(scope="module")
def linted(tmp_path_factory):
    """The project, and the codes of the rules that each model breaks."""
    project = write_every_verb(Project(tmp_path_factory.mktemp("linted")), "table")
    project.write(".sqlfluff", SETTINGS)
    project.models(
        nightly=f"select *\nfrom\n    {{{{ dbt_ols.{NIGHTLY} }}}}\n",
        numbers="select {{ dbt_ols.parse_number('x') }} as x\nfrom {{ ref('points') }}\n",
        untidy="select  slope\nfrom\n    {{ dbt_ols.fit(ref('points'), y='y', x='x') }}\n",
    )
    command = "sqlfluff lint models --format json --write-output lint.json"
    subprocess.run([sys.executable, "-m", *command.split()], cwd=project.root, check=False)
    files = json.loads((project.root / "lint.json").read_text())
    return project, {f["filepath"]: [v["code"] for v in f["violations"]] for f in files}


def test_only_the_users_own_faults_are_reported(linted):
    clean = {f"models/{name}.sql": [] for name in [*MODELS, "nightly", "numbers"]}
    assert linted[1] == clean | {"models/untidy.sql": ["LT01"]}


@pytest.mark.duckdb_only
@pytest.mark.dbt_core_only
def test_dbt_builds_the_real_fit_after_a_lint(warehouse, linted):
    project = linted[0]
    project.run("build", "--select", "+m_evaluate")
    _, figure, expected = MODELS["m_evaluate"]
    rows = warehouse.read(project, f"select {figure} as figure from m_evaluate")
    assert rows == [{"figure": pytest.approx(expected)}]


def test_no_dbt_command_is_taken_for_a_lint(project, monkeypatch):
    monkeypatch.setattr(sys, "argv", ["a_scheduler", "lint"])
    project.models(probe="select {{ dbt_ols._is_linting() }} as is_linting")
    for command in ("compile", "run", "build", "show --select probe"):
        assert "select False" in project.run(*command.split())[0].node.compiled_code
