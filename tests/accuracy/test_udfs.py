"""Registering and calling the Python UDFs. Their accuracy is tested with the macros'."""

import gc
import json
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import duckdb
import numpy as np
import pyarrow as pa
import pytest
from scipy import stats

import dbt_ols
from dbt_ols import udfs
from support.project import PLUGIN, Project

CALL = "select ols_t_p_value(2, 5) as p"
ANSWER = [(pytest.approx(2 * stats.t.sf(2, 5)),)]


@pytest.fixture(scope="module")
def connection():
    with duckdb.connect() as connection:
        dbt_ols.register(connection)
        yield connection


def test_many_batches_with_nulls_match_scipy(connection):
    columns = connection.sql("""
        select *, ols_t_p_value(x, df) as t, ols_f_p_value(x, df1, df) as f,
            ols_t_critical(0.9, df) as one_level, ols_t_critical(level, df) as many_levels
        from (
            select i % 89 / 10 as x, i % 3 + 1 as df1, nullif(i % 37, 0) as df,
                (i % 7 + 1) / 8 as level
            from range(5000) as numbers(i)
        )
    """).to_arrow_table()
    x, df1, df, level = (columns[name].to_numpy() for name in ("x", "df1", "df", "level"))
    expected = {
        "t": 2 * stats.t.sf(x, df),
        "f": stats.f.sf(x, df1, df),
        "one_level": stats.t.ppf(0.95, df),
        "many_levels": stats.t.ppf((1 + level) / 2, df),
    }
    for name, values in expected.items():
        np.testing.assert_allclose(columns[name].to_numpy(), values, rtol=1e-10)
        assert columns[name].null_count == columns["df"].null_count


@pytest.mark.parametrize(
    "call",
    [
        "ols_t_p_value(null, 1)",
        "ols_t_p_value('nan'::double, 5)",
        "ols_t_p_value(2, 0)",
        "ols_t_p_value(2, -1)",
        "ols_t_critical(null, 5)",
        "ols_t_critical(0.95, 0)",
        "ols_t_critical(1, 5)",
        "ols_t_critical(95, 5)",
        "ols_t_critical(-0.5, 5)",
        "ols_f_p_value(null, 1, 5)",
        "ols_f_p_value(-1, 1, 5)",
        "ols_f_p_value(-1e9, 1, 5)",
        "ols_f_p_value(2, 0, 5)",
        "ols_f_p_value(2, 1, 0)",
    ],
)
def test_what_is_undefined_is_null(connection, call):
    assert connection.sql(f"select {call}").fetchall() == [(None,)]


def test_an_empty_batch_gives_an_empty_result():
    empty = pa.chunked_array([], pa.float64())
    assert len(udfs.ols_t_p_value(empty, empty)) == 0
    assert len(udfs.ols_t_critical(empty, empty)) == 0
    assert len(udfs.ols_f_p_value(empty, empty, empty)) == 0


def test_registering_twice_and_from_several_threads(tmp_path):
    together = threading.Barrier(4)

    def register_and_call(connection):
        together.wait()
        dbt_ols.register(connection)
        dbt_ols.register(connection)
        return connection.sql(CALL).fetchall()

    first, second = (duckdb.connect(tmp_path / "shared.duckdb") for _ in range(2))
    with first, second, ThreadPoolExecutor(4) as pool:
        connections = [first, second, first.cursor(), second.cursor()]
        assert list(pool.map(register_and_call, connections)) == [ANSWER] * 4


def test_the_udfs_outlive_the_cursor_that_registered_them():
    with duckdb.connect() as connection:
        with connection.cursor() as cursor:
            dbt_ols.register(cursor)
        del cursor
        gc.collect()
        assert connection.sql(CALL).fetchall() == ANSWER


@pytest.mark.every_platform
@pytest.mark.dbt_core_only
def test_the_plugin_serves_four_dbt_threads(tmp_path):
    project = Project(tmp_path, plugins=PLUGIN, threads=4)
    sql = "{{ config(materialized='table') }} select ols_t_p_value(i, 5) as p from range(9999) r(i)"
    project.models(**{f"model_{number}": sql for number in range(8)})
    assert len(project.run("run")) == 8


def modules_after_dbt_run(project, setup=""):
    """Which of the plugin and SciPy a dbt run imports, and from which file."""
    script = f"""
import json, sys
from dbt.cli.main import dbtRunner
{setup}
assert dbtRunner().invoke({project.arguments("run")!r}).success
print(json.dumps({{name: vars(module).get("__file__") for name, module in sys.modules.items()
    if name in ("dbt_ols.plugin", "scipy")}}))
"""
    command = [sys.executable, "-c", script]
    return json.loads(subprocess.check_output(command, cwd=project.root))


def test_a_run_that_calls_no_udf_does_not_import_scipy(project):
    project.models(plain="{{ config(materialized='table') }} select 1 as one")
    assert set(modules_after_dbt_run(project)) == {"dbt_ols.plugin"}


def test_the_plugin_loads_from_the_dbt_package_alone(tmp_path):
    folder = "dbt_packages/dbt_ols/python_udfs"
    project = Project(tmp_path, plugins=PLUGIN, module_paths=[folder])
    fit = "dbt_ols.fit('(values (1, 3), (2, 5), (3, 8)) as points (x, y)', 'y', 'x')"
    project.models(stored=f"{{{{ config(materialized='table') }}}} from {{{{ {fit} }}}}")
    uninstall = "sys.path = [entry for entry in sys.path if not entry.endswith('python_udfs')]"
    modules = modules_after_dbt_run(project, setup=uninstall)
    assert "scipy" in modules
    assert folder in modules["dbt_ols.plugin"]
