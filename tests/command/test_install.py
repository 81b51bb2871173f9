"""The package as users install it. `test_udfs.py` covers the route through `module_paths`."""

import json
import shutil
import sys
from pathlib import Path

import duckdb
import pytest

from support.command import BIOMASS, call
from support.project import PLUGIN, REPO, Project

PIP = [sys.executable, "-m", "pip"]


@pytest.fixture
def checkout(tmp_path):
    """A repository with the working tree's files, committed or not."""
    root = tmp_path / "checkout"
    names = call("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=REPO)
    for name in filter(lambda name: (REPO / name).is_file(), names.split("\0")):
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(REPO / name, root / name)
    call("git", "init", cwd=root)
    call("git", "add", ".", cwd=root)
    author = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
    call("git", *author, "-c", "commit.gpgsign=false", "commit", "-m", "Copy", cwd=root)
    return root


def wheel_from_sdist(checkout):
    call(sys.executable, "-m", "build", "--no-isolation", checkout)
    return next(checkout.glob("dist/*.whl"))


def git_url(checkout):
    return f"git+{checkout.as_uri()}"


def new_environment(root, requirement):
    """Installs only dbt-ols. It borrows the dependencies, which would take minutes to install."""
    call(sys.executable, "-m", "venv", "--without-pip", root)
    python = root / "bin" / "python"
    borrowed = [entry for entry in sys.path if Path(entry).name == "site-packages"]
    (next(root.glob("lib/*/site-packages")) / "borrowed.pth").write_text("\n".join(borrowed))
    options = ["--no-index", "--no-deps", "--no-build-isolation", "--ignore-installed"]
    call(*PIP, "--python", python, "install", *options, requirement)
    return python


@pytest.mark.parametrize("distribution", [wheel_from_sdist, git_url])
def test_an_install_runs_the_command_and_the_api_and_serves_as_the_plugin(
    tmp_path, checkout, distribution, monkeypatch
):
    monkeypatch.delenv("PYTHONPATH", raising=False)
    python = new_environment(tmp_path / "env", distribution(checkout))
    shutil.rmtree(checkout)
    where = call(python, "-c", "import dbt_ols; print(dbt_ols.__file__)", cwd=tmp_path)
    assert Path(where).is_relative_to(tmp_path / "env")

    shutil.copy(BIOMASS, tmp_path)
    arguments = ["fit", "biomass.csv", "--y", "plantBkg", "--x", "rainL", "--format", "json"]
    printed = call(python.with_name("dbt-ols"), *arguments, "--out", "kept", cwd=tmp_path)
    assert round(json.loads(printed)[1]["estimate"], 2) == 1.14
    assert "<svg" in (tmp_path / "kept/report.html").read_text(encoding="utf-8")

    script = "import dbt_ols; print(dbt_ols.fit('biomass.csv', 'plantAkg', 'rainL'))"
    assert "1.04218" in call(python, "-c", script, cwd=tmp_path)

    project = Project(tmp_path / "separate", plugins=PLUGIN)
    project.models(p="{{ config(materialized='table') }} select ols_t_p_value(1, 1) as p")
    call(python, "-m", "dbt.cli.main", *project.arguments("run"), cwd=project.root)
    with duckdb.connect(project.database, read_only=True) as connection:
        assert connection.execute("from p").fetchall() == [(pytest.approx(0.5),)]
