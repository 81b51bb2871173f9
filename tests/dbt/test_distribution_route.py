"""Which models take their p-values from the UDFs, and which from SQL."""

import pytest
from scipy import special

from support.project import DbtError, Project
from support.steps import step_query

T_P_VALUE = "dbt_ols._with_t_p_value(inputs, 'statistic', 'df', 'answer')"
GIVEN = "(select 2e0 as statistic, 5 as df) as given"
ONE_ROW = f"select * from ({step_query(T_P_VALUE, GIVEN, statistic='', df='')}) as answers"
ONE_ROW_ANSWER = pytest.approx(2 * special.stdtr(5, -2))


def model(materialized, sql=ONE_ROW):
    return f"{{{{ config(materialized='{materialized}') }}}}{sql}"


def calling_udfs(results):
    return {r.node.name for r in results if "ols_t_p_value(" in r.node.compiled_code}


def test_only_stored_results_call_the_udfs(project):
    stored = {"table", "incremental", "external"}
    others = {"view", "ephemeral", "table_function", "custom"}
    project.models(**{f"as_{kind}": model(kind) for kind in stored | others})
    project.models(by_default=ONE_ROW, inlined=model("table", "from {{ ref('as_ephemeral') }}"))
    project.write("tests/singular.sql", ONE_ROW)
    project.write(
        "snapshots/history.sql",
        "{% snapshot as_snapshot %}"
        "{{ config(unique_key='df', strategy='check', check_cols='all') }}"
        f"{ONE_ROW}{{% endsnapshot %}}",
    )
    assert calling_udfs(project.run("compile")) == {f"as_{k}" for k in stored | {"snapshot"}}


@pytest.mark.parametrize("output", [{}, {"plugins": [{"module": "excel"}]}], ids=["none", "other"])
def test_a_profile_without_the_plugin_gets_sql(tmp_path, output):
    project = Project(tmp_path, **output)
    project.models(stored=model("table"))
    assert calling_udfs(project.run("run")) == set()


def test_the_var_forces_a_route_and_by_default_any_client_reads_both(project):
    project.models(stored=model("table"), viewed=model("view"))
    assert calling_udfs(project.run("run", dbt_ols_distributions="python")) == {"stored", "viewed"}
    assert calling_udfs(project.run("run", dbt_ols_distributions="sql")) == set()
    assert calling_udfs(project.run("run")) == {"stored"}
    for name in ("stored", "viewed"):
        assert project.read(name)[0]["answer"] == ONE_ROW_ANSWER

    forced = {"dbt_ols_distributions": "sql"}
    for variables in (forced, {"dbt_ols": forced}):
        project.configure(vars=variables)
        assert calling_udfs(project.run("compile")) == set()


def test_a_route_that_the_engine_lacks_is_refused(warehouse, tmp_path):
    project = warehouse.new_project(tmp_path)
    is_duckdb = warehouse.name == "duckdb"
    route, choices = ("scipy", "'python' or 'sql'") if is_duckdb else ("python", "'sql'")
    project.models(stored=model("table"))
    message = f"dbt_ols_distributions is '{route}'. On {warehouse.name}, set it to {choices},"
    with pytest.raises(DbtError, match=message):
        project.run("compile", dbt_ols_distributions=route)


def test_hooks_operations_unit_tests_and_show(project):
    project.write(
        "macros/store.sql",
        "{% macro store(name) %}{% call statement() %}"
        f"create view {{{{ name }}}} as {ONE_ROW}; commit"
        "{% endcall %}{% endmacro %}",
    )
    project.write(
        "dbt_project.yml",
        "name: consumer\nprofile: consumer\non-run-end: \"{{ store('by_hook') }}\"\n",
    )
    project.models(verdict=model("table", f"select answer < 0.2 as low from ({ONE_ROW})"))
    project.write(
        "models/unit.yml",
        "unit_tests: [{name: unit, model: verdict, given: [], expect: {rows: [{low: true}]}}]",
    )
    assert len(project.run("build")) == 3
    project.run("run-operation", "store", "--args", "{name: by_operation}")
    shown = project.run("show", "--inline", ONE_ROW)[0].agate_table
    assert float(shown[0]["answer"]) == ONE_ROW_ANSWER
    for name in ("by_hook", "by_operation"):
        assert project.read(name)[0]["answer"] == ONE_ROW_ANSWER
