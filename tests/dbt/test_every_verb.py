"""Every verb as a model, built by dbt on each engine with its default settings."""

import pytest
from pytest import approx

from support.every_verb import MODELS, write_every_verb
from support.project import PLUGIN, Project

pytestmark = pytest.mark.every_platform

WITH_PLUGIN = [pytest.mark.duckdb_only, pytest.mark.dbt_core_only]
BUILDS = [
    pytest.param(("table", []), id="tables"),
    pytest.param(("view", PLUGIN), id="views", marks=pytest.mark.slow_on_spark),
    pytest.param(("table", PLUGIN), id="tables with the plugin", marks=WITH_PLUGIN),
]


@pytest.fixture(scope="module", params=BUILDS)
def built(request, warehouse, tmp_path_factory):
    materialized, plugins = request.param
    root = tmp_path_factory.mktemp("verbs")
    is_duckdb = warehouse.name == "duckdb"
    project = (
        Project(root, plugins=plugins, threads=4) if is_duckdb else warehouse.new_project(root)
    )
    results = write_every_verb(project, materialized).invoke("build").result
    return project, {result.node.name: result for result in results}


@pytest.mark.parametrize("name", MODELS)
def test_a_client_with_default_settings_reads_the_right_figure(warehouse, built, name):
    project, results = built
    assert results[name].status == "success", results[name].message
    _, figure, expected = MODELS[name]
    rows = warehouse.read(project, f"select {figure} as figure from {name}")
    assert rows == [{"figure": approx(expected, rel=1e-7)}]


@pytest.mark.duckdb_only
def test_an_empty_database_compiles_documents_and_builds_empty(warehouse, tmp_path):
    project = write_every_verb(Project(tmp_path, plugins=PLUGIN), "table")
    if project.dbt2_program:
        project.run("compile")
    else:
        project.run("docs", "generate", "--write-json")
        assert (project.root / "target" / "catalog.json").exists()
    assert len(list(project.root.glob("target/compiled/consumer/models/*.sql"))) == len(MODELS)
    assert not project.database.exists() or project.read("information_schema.tables") == []

    project.run("build", "--empty")
    for name in ("m_predict", "m_residuals", "m_moments", "m_coefficients"):
        assert project.read(name) == []
    for name in ("m_fit", "m_fit_moments", "m_evaluate"):  # Without groups, there is always a row.
        assert [row["fit_status"] for row in project.read(name)] == ["no_rows"]
