"""Every verb as a model, built by dbt on each engine with its default settings."""

import pytest
from pytest import approx

from support.every_verb import MODELS, write_every_verb

pytestmark = pytest.mark.every_platform


@pytest.fixture(scope="module", params=["table", "view"])
def built(request, warehouse, tmp_path_factory):
    project = warehouse.new_project(tmp_path_factory.mktemp("verbs"))
    results = write_every_verb(project, request.param).invoke("build").result
    return project, {result.node.name: result for result in results}


@pytest.mark.parametrize("name", MODELS)
def test_a_client_with_default_settings_reads_the_right_figure(warehouse, built, name):
    project, results = built
    assert results[name].status == "success", results[name].message
    _, figure, expected = MODELS[name]
    rows = warehouse.read(project, f"select {figure} as figure from {name}")
    assert rows == [{"figure": approx(expected, rel=1e-7)}]


@pytest.mark.duckdb_only
def test_every_verb_builds_empty(warehouse, tmp_path):
    project = write_every_verb(warehouse.new_project(tmp_path), "table")
    project.run("build", "--empty")
    assert warehouse.read(project, "select * from m_predict") == []
