"""Adapters other than those that are built in, and Spark as it comes."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow.parquet as pq
import pytest
import statsmodels.formula.api as smf

from dbt_ols import Error
from dbt_ols.macros import Macros
from support.docs import files_on
from support.project import Project
from support.warehouse import spark_output

FIT = "select * from {{ dbt_ols.fit('points', y='y', x='x') }}"
OFFLINE = ("--no-populate-cache", "--no-introspect")


@pytest.fixture
def postgres(tmp_path):
    """A dbt-postgres project. Its host is a folder without a socket, so it reaches no server."""
    login = {"host": str(tmp_path), "port": 5432, "user": "nobody", "password": ""}
    return Project(tmp_path, type="postgres", dbname="shop", schema="public", **login)


def test_a_postgres_project_that_calls_nothing_is_unaffected(postgres):
    postgres.models(plain="select 1 as one")
    postgres.run("parse", "--warn-error")
    assert postgres.run("compile", *OFFLINE)[0].node.compiled_code == "select 1 as one"


@pytest.mark.parametrize("adapter", ["snowflake", "redshift"])
def test_on_another_adapter_only_the_call_is_refused(adapter):
    assert "stand_in" in Macros(adapter, execute=False).render(FIT)
    with pytest.raises(Error, match=rf"this target uses {adapter}.*{adapter}__ols_dialect"):
        Macros(adapter).render(FIT)


def test_a_project_can_supply_a_dialect(postgres):
    dialect = files_on("docs/engines.md")["macros/ols_dialect.sql"]
    postgres.write("macros/ols_dialect.sql", dialect.replace("my_adapter", "postgres"))
    postgres.models(fit=FIT)
    compiled = postgres.run("compile", *OFFLINE)[0].node.compiled_code
    assert "named_struct(" in compiled and "struct_pack(" not in compiled


@pytest.mark.every_platform
@pytest.mark.spark_only
def test_a_robust_fit_runs_in_a_new_spark_with_its_default_memory(tmp_path):
    rng = np.random.default_rng(0)
    points = pd.DataFrame(rng.normal(size=(200, 3)), columns=["a", "b", "y"])
    points["g"] = points.index % 4
    output = spark_output(tmp_path)
    assert not any("memory" in name for name in output["server_side_parameters"])
    project = Project(tmp_path, **output)
    project.configure(models={"+materialized": "table"})
    project.write("seeds/points.csv", points.to_csv(index=False))
    project.models(
        terms="""select * from {{ dbt_ols.coefficients(dbt_ols.fit(
            ref('points'), y='y', x=['a', 'b'], group_by='g', std_errors='hc1'
        )) }}"""
    )

    dbt = Path(sys.executable).with_name("dbt")
    subprocess.run([dbt, *project.arguments("build")], cwd=tmp_path, check=False)

    for result in json.loads((tmp_path / "target/run_results.json").read_text())["results"]:
        assert result["status"] == "success", result["message"]
    terms = pq.read_table(tmp_path / "warehouse/terms").to_pandas().sort_values("term_index")
    for g, rows in points.groupby("g"):
        expected = smf.ols("y ~ a + b", rows).fit(cov_type="HC1").bse
        assert list(terms[terms.g == g].std_error) == pytest.approx(list(expected), rel=1e-7)
