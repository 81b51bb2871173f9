"""The package in someone else's dbt project: installing it, and feeding its verbs."""

import contextlib
import json
import shutil

import duckdb
import pandas as pd
import pytest
import yaml

from support.checkout import copy_checkout, git
from support.figures import expect, one
from support.project import PLUGIN, Project
from support.textbook import Textbook

SALES = pd.DataFrame({"shop": "a", "x": [1, 2, 3, 4, 5, 6], "y": [1, 3, 2, 6, 5, 9]})
TEXTBOOK = Textbook(SALES, "y", ["x"])
SALES_SQL = "select 'a' as shop, unnest([1, 2, 3, 4, 5, 6]) as x, unnest([1, 3, 2, 6, 5, 9]) as y"

# The specification is written once, and passed to each verb with **.
SPECIFICATION = "{% macro spec() %}{% do return({'x': 'x', 'group_by': 'shop'}) %}{% endmacro %}"


def verb(call):
    return f"select * from {{{{ dbt_ols.{call} }}}}"


def fit_of(data):
    return verb(f"fit({data}, y='y', **spec())")


def stored_as(materialized, sql):
    return f"{{{{ config(materialized='{materialized}') }}}}\n{sql}"


EXPECTED = {
    "fit": [TEXTBOOK.fit()],
    "coefficients": TEXTBOOK.coefficients(),
    "predict": TEXTBOOK.predict(),
}


def consumer(root, **output):
    project = Project(root, **output)
    project.write("macros/spec.sql", SPECIFICATION)
    project.models(sales=stored_as("table", SALES_SQL))
    return project


@pytest.mark.parametrize("route", ["git", "local"])
def test_installing_brings_the_macros_and_no_node_or_warning(tmp_path, route):
    package = copy_checkout(tmp_path / "package")
    entry = {"local": str(package)}
    if route == "git":
        for command in ("init", "add .", "commit -m Release", "tag v1"):
            git(package, *command.split())
        entry = {"git": package.as_uri(), "revision": "v1"}
    project = consumer(tmp_path / "consumer")
    shutil.rmtree(project.root / "dbt_packages")
    project.write("packages.yml", yaml.safe_dump({"packages": [entry]}))
    project.models(fit=fit_of("ref('sales')"))

    with contextlib.chdir(project.root):  # `dbt deps` changes the working directory.
        project.run("deps", "--warn-error")
        project.run("build", "--warn-error", "--write-json")

    manifest = json.loads((project.root / "target" / "manifest.json").read_text())
    assert set(manifest["nodes"]) == {"model.consumer.sales", "model.consumer.fit"}
    assert not manifest["exposures"] and not manifest["disabled"]
    expect(one(project.read("fit")), 1e-7, **TEXTBOOK.fit())


FEEDS = {
    "from_source": fit_of("source('shop', 'orders')"),
    "from_parquet": fit_of("\"read_parquet('\" ~ var('files') ~ \"')\""),
    "from_ephemeral": fit_of("ref('ephemeral_sales')"),
    "from_cte": f"with data as (select * from {{{{ ref('sales') }}}}) {fit_of(repr('data'))}",
    "from_moments": verb("fit_moments(dbt_ols.moments(ref('sales'), y='y', **spec()), **spec())"),
    "after_ephemeral_fit": verb("predict(ref('ephemeral_fit'), ref('ephemeral_sales'), **spec())"),
    "after_nested_fit": verb(
        "predict(dbt_ols.fit(ref('sales'), y='y', **spec()), ref('sales'), **spec())"
    ),
    "after_cte_fit": f"""
        with model as ({fit_of("ref('sales')")}), inputs as (select * from {{{{ ref('sales') }}}})
        {verb("predict('model', 'inputs', **spec())")}
    """,
    "nested_terms": verb("coefficients(dbt_ols.fit(ref('sales'), y='y', **spec()))"),
    "fit_of_residuals": verb(
        "fit(dbt_ols.residuals(ref('from_source'), ref('sales'), y='y', **spec()),"
        " y='predicted + residual', **spec())"
    ),
}
UNIT_TEST = """
unit_tests:
  - name: a_line_is_recovered
    model: nested_terms
    given:
      - input: ref('sales')
        rows: [{shop: b, x: 1, y: 3}, {shop: b, x: 2, y: 5}, {shop: b, x: 3, y: 7}]
    expect:
      rows: [{shop: b, term: intercept, estimate: 1}, {shop: b, term: x, estimate: 2}]
"""


@pytest.fixture(scope="module")
def fed(tmp_path_factory):
    """A project that feeds the verbs every kind of relation, with the results of building it."""
    project = consumer(tmp_path_factory.mktemp("fed"), plugins=PLUGIN, threads=4)
    with duckdb.connect(project.database) as client:
        client.sql(SALES_SQL).create("orders")
    SALES[:2].to_parquet(project.root / "early.parquet")
    SALES[2:].to_parquet(project.root / "late.parquet")
    project.write(
        "models/sources.yml", "sources: [{name: shop, schema: main, tables: [{name: orders}]}]"
    )
    project.write("models/unit_tests.yml", UNIT_TEST)
    project.models(
        ephemeral_sales=stored_as("ephemeral", "select * from {{ ref('sales') }}"),
        ephemeral_fit=stored_as("ephemeral", fit_of("ref('ephemeral_sales')")),
        **{name: stored_as("table", sql) for name, sql in FEEDS.items()},
    )
    results = project.invoke("build", files=str(project.root / "*.parquet")).result
    return project, {result.node.name: result for result in results}


@pytest.mark.parametrize("name", FEEDS)
def test_any_kind_of_relation_feeds_a_verb(fed, name):
    project, results = fed
    assert results[name].status == "success", results[name].message
    kind = {"after": "predict", "nested": "coefficients"}.get(name.partition("_")[0], "fit")
    for row, figures in zip(project.read(name), EXPECTED[kind], strict=True):
        expect(row, 1e-7, **figures)


def test_a_dbt_unit_test_runs_the_verbs_on_its_own_rows(fed):
    result = fed[1]["a_line_is_recovered"]
    assert result.status == "pass", result.message
