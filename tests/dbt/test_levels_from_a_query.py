"""Levels that a consumer's own macro finds, as dbt_utils' does."""

import pytest
from pytest import approx

# As dbt_utils' macro behaves: no values while dbt parses, and `default` if there are no rows.
GET_COLUMN_VALUES = """
{% macro get_column_values(table, column, order_by='count(*) desc', default=none) %}
  {% if not execute %}{% do return(default or []) %}{% endif %}
  {% set query = 'select ' ~ column ~ ' from ' ~ table ~ ' group by 1 order by ' ~ order_by %}
  {% do return(run_query(query).columns[0].values() | list or default) %}
{% endmacro %}
"""
SALES = """
select * from (values
    ('north', 1), ('north', 3), ('east', 4), ('east', 6), ('south', 8), ('south', 9), ('south', 10)
) as sales (region, y)
"""
FIT = """
{% set north_first = "region <> 'north', region" %}
{% set levels = {'region': dbt_utils.get_column_values(ref('sales'), 'region', north_first)} %}
select * from {{ dbt_ols.fit(ref('sales'), y='y', x='region', categorical=levels) }}
"""


@pytest.fixture
def with_utils(warehouse, tmp_path):
    project = warehouse.new_project(tmp_path)
    project.configure(models={"+materialized": "table"})
    utils = project.add_package("dbt_utils")
    project.write(utils / "dbt_project.yml", "name: dbt_utils")
    project.write(utils / "macros/get_column_values.sql", GET_COLUMN_VALUES)
    project.models(
        sales=SALES,
        fit=FIT,
        predictions="select * from {{ dbt_ols.predict(ref('fit'), ref('sales')) }}",
        terms="select * from {{ dbt_ols.coefficients(ref('fit')) }}",
    )
    return project


@pytest.mark.duckdb_only
@pytest.mark.every_platform
def test_levels_from_a_query_build_empty_and_then_in_full(warehouse, with_utils):
    with_utils.run("build", "--empty")
    with_utils.run("build")
    rows = warehouse.read(with_utils, "select term, estimate from terms")
    estimates = {row["term"]: row["estimate"] for row in rows}
    assert estimates == approx({"intercept": 2, "region=east": 3, "region=south": 7})
    predictions = warehouse.read(with_utils, "select predicted from predictions order by y")
    assert [row["predicted"] for row in predictions] == approx([2, 2, 5, 5, 9, 9, 9])
