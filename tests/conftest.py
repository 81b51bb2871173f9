import gc
import os
from importlib.metadata import version
from pathlib import Path

import pytest
from dbt_common.tests import enable_test_caching

from support.calls import Model, load
from support.postgres import Postgres, server
from support.project import PLUGIN, Project
from support.stores import STORES
from support.warehouse import DuckDB, Spark, Warehouse

# dbt keeps millions of objects alive, and frequent collections would mostly walk those.
gc.set_threshold(100_000)
# dbt then parses each macro's text once in a process, and not once for each project.
enable_test_caching()


def pytest_addoption(parser):
    parser.addoption("--engine", choices=["duckdb", "postgres", "spark"], default="duckdb")
    parser.addoption("--postgres", metavar="FOLDER", help="where initdb and pg_ctl are")
    parser.addoption("--dbt2", metavar="PROGRAM", help="run this dbt 2 in place of dbt-core")
    parser.addoption("--through-dbt", action="store_true", help="let dbt compile every query")
    parser.addoption("--all", action="store_true", help="set aside the choice of tests by -m")


def pytest_configure(config):
    Project.dbt2_program = config.getoption("--dbt2")
    Warehouse.through_dbt = config.getoption("--through-dbt") or bool(Project.dbt2_program)
    if config.getoption("--all"):
        config.option.markexpr = ""


def pytest_report_header():
    dbt = Project.dbt2_program or f"dbt-core {version('dbt-core')}"
    return f"{dbt}, dbt-duckdb {version('dbt-duckdb')}, duckdb {version('duckdb')}"


def applies(item, config):
    """A test follows `--engine` only through `warehouse`, and `--dbt2` also if marked to."""
    has_warehouse = "warehouse" in item.fixturenames
    engine = config.getoption("--engine")
    if item.get_closest_marker("other_platforms") and engine == "duckdb":
        return Warehouse.through_dbt
    for only in ("postgres", "spark"):
        if item.get_closest_marker(f"{only}_only"):
            return engine == only
    if engine == "spark" and item.get_closest_marker("not_on_spark"):
        return False
    if engine != "duckdb":
        return has_warehouse and not item.get_closest_marker("duckdb_only")
    if config.getoption("--dbt2"):
        follows = has_warehouse or item.get_closest_marker("every_platform")
        return follows and not item.get_closest_marker("dbt_core_only")
    return True


def pytest_collection_modifyitems(config, items):
    items[:] = [item for item in items if applies(item, config)]


@pytest.fixture(scope="session")
def warehouse(request, tmp_path_factory):
    root, engine = tmp_path_factory.mktemp("warehouse"), request.config.getoption("--engine")
    if engine == "postgres":
        with server(request.config.getoption("--postgres")) as output:
            yield Postgres(root, output)
    else:
        yield {"duckdb": DuckDB, "spark": Spark}[engine](root)


@pytest.fixture(scope="session")
def four_points(warehouse):
    """A stored fit of y on x, whose slope is 1.96. Its rows also have the keys a and b."""
    rows = {"x": [1, 2, 3, 4], "y": [2.1, 3.9, 6.1, 7.9], "a": [1, 1, 2, 2], "b": [1, 2, 1, 2]}
    return Model(warehouse, rows, y="y", x="x")


@pytest.fixture(scope="session")
def stores(warehouse):
    return load(warehouse, STORES.to_dict("list"))


@pytest.fixture
def project(tmp_path):
    """An empty DuckDB project with the package and the plugin."""
    return Project(tmp_path, plugins=PLUGIN)


@pytest.fixture(scope="session")
def reference():
    folder = os.environ.get("DBT_OLS_REFERENCE_DIR")
    if not folder:
        pytest.skip("set DBT_OLS_REFERENCE_DIR to the folder of the book, NIST and R data")
    return Path(folder).resolve()
