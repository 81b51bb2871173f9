"""What is particular to Postgres."""

import datetime as dt
from decimal import Decimal

import pytest

from support.calls import Call, load
from support.figures import expect
from support.project import DbtError

pytestmark = [pytest.mark.postgres_only, pytest.mark.every_platform]

DAYS = [0, 1, 2, 3]
Y = [2.1, 3.9, 6.1, 7.9]  # The slope on DAYS is 1.96.
START = dt.datetime(2024, 3, 30, 12, 0, 0, 250)
TYPES = {
    "bigint": DAYS,
    "double": [float(day) for day in DAYS],
    "numeric": [Decimal("10000000000.1") + day for day in DAYS],
    "text": [f" {day}.0 " for day in DAYS],
    "date": [START.date() + dt.timedelta(day) for day in DAYS],
    "timestamp": [START + dt.timedelta(day) for day in DAYS],
    "timestamptz": [START.replace(tzinfo=dt.UTC) + dt.timedelta(day) for day in DAYS],
    "too small to square": [1e-200, 1.0, 2.0, 3.0],
}


@pytest.mark.parametrize("schema", ["public.", ""], ids=["looked up", "tested by row"])
@pytest.mark.parametrize("x", TYPES.values(), ids=TYPES)
def test_each_type_is_read_as_its_number(warehouse, x, schema):
    query = Call("fit", schema + load(warehouse, {"x": x, "y": Y}), y="y", x="x").select()
    assert ("cast(input_y as float8)" in warehouse.sql(query)) == bool(schema)
    expect(warehouse.rows(query)[0], 1e-9, slope=1.96, fit_status="ok")


def test_null_keys_of_two_types_match_by_a_hash(warehouse):
    table = load(warehouse, {"g": [None] * 4 + [1] * 4, "x": DAYS * 2, "y": Y * 2})
    warehouse.store("keyed", Call("fit", table, y="y", x="x", group_by="g").select())
    warehouse.store(
        "planned", "select nullif(i % 2, 0) as g, 1 as x from generate_series(1, 9999) i"
    )
    warehouse.execute("analyze keyed, planned")
    query = warehouse.sql(Call("predict", "keyed", "planned", x="x", group_by="g").select())
    assert {round(row["predicted"], 9) for row in warehouse.rows(query)} == {4.02}
    warehouse.execute("set enable_nestloop = off")
    plan = warehouse.arrow(f"explain {query}").column(0).to_pylist()
    warehouse.execute("reset enable_nestloop")
    assert any("Cond: (ARRAY[" in line for line in plan)


def test_a_fit_in_a_cte_needs_its_arguments(warehouse):
    table = load(warehouse, {"g": [1] * 4, "x": DAYS, "y": Y})
    fitted = f"with f as ({Call('fit', table, y='y', x='x', group_by='g').select()}) "
    with pytest.raises(DbtError, match="Pass the fit's `x` and `group_by`"):
        warehouse.sql(fitted + Call("coefficients", "f").select())
    query = fitted + Call("coefficients", "f", x="x", group_by="g").select() + " as c order by term"
    expect(warehouse.rows(query)[1], 1e-9, g=1, estimate=1.96)


def test_two_effects_are_refused_with_the_remedy(warehouse):
    with pytest.raises(DbtError, match="On postgres, absorb one"):
        warehouse.compile(Call("fit", "t", y="y", x="x", absorb=["a", "b"]).select())


def test_jit_is_off_for_the_models_own_transaction_alone(warehouse, tmp_path):
    project = warehouse.new_project(tmp_path)
    project.configure(models={"+materialized": "table"})
    fit = Call("fit", load(warehouse, {"x": DAYS, "y": Y}), y="y", x="x")
    project.models(
        fitted=fit.select("current_setting('jit') as jit"),
        later="select jit, current_setting('jit') as later from {{ ref('fitted') }}",
    )
    project.run("run")
    assert warehouse.read(project, "select * from later") == [{"jit": "off", "later": "on"}]
