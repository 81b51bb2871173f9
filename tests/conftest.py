import gc
import os
import zlib
from importlib.metadata import version
from pathlib import Path

import pytest

from support.project import PLUGIN, Project
from support.warehouse import DuckDB, Spark

# dbt keeps millions of objects alive, and frequent collections would mostly walk those.
gc.set_threshold(100_000)


def pytest_addoption(parser):
    parser.addoption("--engine", choices=["duckdb", "spark"], default="duckdb")
    parser.addoption("--dbt2", metavar="PROGRAM", help="run this dbt 2 in place of dbt-core")
    parser.addoption(
        "--one-in",
        type=int,
        default=1,
        metavar="N",
        help="run the tests marked every_platform, and a fixed one in N of the others",
    )


def pytest_configure(config):
    Project.dbt2_program = config.getoption("--dbt2")


def pytest_report_header():
    dbt = Project.dbt2_program or f"dbt-core {version('dbt-core')}"
    return f"{dbt}, dbt-duckdb {version('dbt-duckdb')}, duckdb {version('duckdb')}"


def applies(item, config):
    """A test follows `--engine` only through `warehouse`, and `--dbt2` also if marked to."""
    has_warehouse = "warehouse" in item.fixturenames
    is_spark = config.getoption("--engine") == "spark"
    if item.get_closest_marker("spark_only"):
        return is_spark
    if is_spark:
        return has_warehouse and not item.get_closest_marker("duckdb_only")
    if config.getoption("--dbt2"):
        follows = has_warehouse or item.get_closest_marker("every_platform")
        return follows and not item.get_closest_marker("dbt_core_only")
    return True


def is_sampled(item, config):
    is_drawn = zlib.crc32(item.nodeid.encode()) % config.getoption("--one-in") == 0
    return is_drawn or item.get_closest_marker("every_platform")


def pytest_collection_modifyitems(config, items):
    items[:] = [item for item in items if applies(item, config) and is_sampled(item, config)]


@pytest.fixture(scope="session")
def warehouse(request, tmp_path_factory):
    engine = {"duckdb": DuckDB, "spark": Spark}[request.config.getoption("--engine")]
    return engine(tmp_path_factory.mktemp("warehouse"))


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
