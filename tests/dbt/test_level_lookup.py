"""Levels that are looked up, when `categorical` only names a category."""

from datetime import date
from decimal import Decimal

import pyarrow as pa
import pytest

from support.calls import Call, Model, load, store
from support.figures import expect, one
from support.messages import assert_refused
from support.project import DbtError


@pytest.fixture(autouse=True)
def render_beside_the_rows(warehouse, monkeypatch):
    """dbt's own database lacks the tables that a test loads. One test builds a project."""
    monkeypatch.setattr(warehouse, "through_dbt", False)


# The values of a column, and the levels that they give.
COLUMNS = {
    "text": (["south", "it's", None, "north"], ["it's", "north", "south"]),
    "numbers in text": (["10", "b", "9", "01", "1"], ["01", "1", "9", "10", "b"]),
    "integers": ([10, -1, 9, 2**60 + 1], ["-1", "9", "10", str(2**60 + 1)]),
    "doubles": ([2.0, float("nan"), 0.1, 1e10], ["0.1", "2", "10000000000"]),
    "floats": (pa.array([0.7, 0.1], pa.float32()), ["0.1", "0.7"]),
    "decimals": ([Decimal("10.00"), Decimal("1.50")], ["1.5", "10"]),
    "booleans": ([True, False], ["false", "true"]),
    "dates": ([date(2025, 1, 2), date(2024, 5, 1)], ["2024-05-01", "2025-01-02"]),
}


def levels_of(model, name):
    terms = sorted(model.coefficients(), key=lambda row: row["term_index"])
    own = [row for row in terms if row["term"].startswith(f"{name}=")]
    return [own[0]["reference_level"], *(row["term"].partition("=")[2] for row in own)]


@pytest.mark.parametrize("case", COLUMNS.values(), ids=COLUMNS)
def test_levels_are_sorted(warehouse, case):
    values, levels = case
    data = {"k": values, "y": [float(n) for n in range(len(values))]}
    assert levels_of(Model(warehouse, data, y="y", x="k", categorical="k"), "k") == levels


@pytest.mark.every_platform
def test_several_categories_with_a_reference(warehouse):
    data = {"a": [3, 1, 2] * 4, "b": ["u", "v"] * 6, "y": [float(n * n) for n in range(12)]}
    x = {"a": "a", "big": "upper(b)"}
    model = Model(warehouse, data, y="y", x=x, categorical=["big", "a"], reference={"a": "2.0"})
    assert (levels_of(model, "a"), levels_of(model, "big")) == (["2", "1", "3"], ["U", "V"])


@pytest.mark.parametrize(
    ("n_levels", "words"), [(1, "has 1. Leave it out"), (300, "has 300. Move")]
)
def test_too_few_or_many_levels_are_refused(warehouse, n_levels, words):
    table = load(warehouse, {"k": list(range(n_levels)), "y": [1.0] * n_levels})
    assert_refused(warehouse, Call("fit", table, y="y", x="k", categorical=["k"]), words)


SALES = """
select i % 3 as day, i % 7 as price, case i % 2 when 0 then 'north' else 'south' end as region,
  (1 + i % 2) * (i % 7) + i % 5 / 10 as y
from range(70) as t(i)
"""
TERMS = """y='y', x=['price', 'region'], categorical=['region'], reference={'region': 'south'},
  interactions=[['price', 'region']]"""


def model(call):
    return "{{ config(materialized='table') }} select * from {{ dbt_ols." + call + " }}"


@pytest.mark.duckdb_only
@pytest.mark.every_platform
@pytest.mark.slow_on_spark
def test_a_project_compiles_and_builds_from_an_empty_database(warehouse, tmp_path):
    project = warehouse.new_project(tmp_path)
    project.models(
        sales=SALES,
        sales_fit=model(f"fit(ref('sales'), {TERMS})"),
        filtered_fit=model(f"fit('select * from ' ~ ref('sales') ~ ' where day < 9', {TERMS})"),
        scored=model("predict(ref('sales_fit'), ref('sales'))"),
        sums=model(f"moments(ref('sales'), group_by='day', {TERMS})"),
        merged=model("fit_moments(ref('sums'))"),
        terms=model("coefficients(ref('merged'))"),
    )
    project.run("compile")
    project.run("run", "--empty")
    project.run("run")

    for name in ("sales_fit", "filtered_fit", "merged"):
        expect(warehouse.read(project, f"from {name}")[0], fit_status="ok", df_residual=66)
    expect(one(warehouse.read(project, "from terms"), term="price:region=north"), estimate=-1)
    rows = warehouse.read(project, "from scored where region = 'south' and price = 3")
    expect(rows[0], predicted=6.2)


@pytest.mark.duckdb_only
@pytest.mark.parametrize(
    ("opening", "data"),
    [
        ("with recent as (select * from {{ ref('sales') }})", "'recent'"),
        ("with a as (select 1), recent as (from {{ ref('sales') }})", "'select * from recent'"),
        ("", "ref('inlined')"),
    ],
    ids=["a CTE", "a query of one", "an ephemeral model"],
)
def test_a_cte_is_refused_with_the_remedy(warehouse, tmp_path, opening, data):
    project = warehouse.new_project(tmp_path)
    project.models(
        sales=SALES,
        inlined="{{ config(materialized='ephemeral') }}" + SALES,
        sales_fit=opening + model(f"fit({data}, {TERMS})"),
    )
    with pytest.raises(DbtError, match=r"cannot read the CTE \w+. Pass a ref\(\) to a table"):
        project.run("run")


@pytest.mark.every_platform
def test_fit_moments_finds_the_levels_in_the_stored_moments(warehouse):
    table = load(warehouse, {"k": ["b", "a", "c"] * 2, "y": [1.0, 2.0, 6.0, 3.0, 4.0, 8.0]})
    terms = {"x": "k", "categorical": ["k"]}
    moments = store(
        warehouse, Call("moments", table, y="y", reference={"k": "c"}, **terms).select()
    )
    expect(warehouse.rows(Call("fit_moments", moments, **terms).select())[0], intercept=7)
