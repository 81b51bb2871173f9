import gc
import os
from pathlib import Path

import pytest

from support.project import PLUGIN, Project
from support.warehouse import DuckDB, Spark

# dbt keeps millions of objects alive, and frequent collections would mostly walk those.
gc.set_threshold(100_000)


def pytest_addoption(parser):
    parser.addoption("--engine", choices=["duckdb", "spark"], default="duckdb")


def pytest_collection_modifyitems(config, items):
    """On Spark, run the tests that use the `warehouse` and need nothing of DuckDB's."""
    if config.getoption("--engine") == "spark":
        items[:] = [
            item
            for item in items
            if "warehouse" in item.fixturenames and not item.get_closest_marker("duckdb_only")
        ]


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
