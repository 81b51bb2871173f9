"""`incremental_moments` gives the full fit after any change, and sums only the days that changed.

released/ holds the first release's recipe, and the table that it made of a new Shop's sales.
"""

import json
from pathlib import Path

import duckdb
import pyarrow.parquet as pq
import pytest

from support.docs import write_files
from support.project import DbtError
from support.shop import PAGE, PRODUCTS, Shop, day, line_through

MOMENTS = "models/daily_moments.sql"
RELEASED = Path(__file__).parent / "released"
DAYS = [*range(6), None]


@pytest.fixture
def shop(warehouse, tmp_path):
    return Shop(warehouse, tmp_path)


def some_sales(shop):
    return shop.rng.sample(shop.sales, shop.rng.randint(1, 3))


def a_days_sales(shop):
    return shop.where(day=shop.rng.choice(shop.sales)["day"])


def add_rows(shop):
    shop.sell(shop.rng.sample(DAYS, 2), shop.rng.sample(PRODUCTS, 2))


def add_a_row_with_an_old_time(shop):
    shop.sales.append(shop.rng.choice(shop.sales) | {"units": shop.rng.uniform(20, 50)})


def correct_rows(shop):
    shop.update(some_sales(shop), units=shop.rng.uniform(20, 50))


def change_product(shop):
    shop.update(a_days_sales(shop), product=shop.rng.choice(PRODUCTS))


def move_rows(shop):
    shop.update(some_sales(shop), day=day(shop.rng.choice(DAYS)))


def move_a_day_and_keep_its_times(shop):
    destination = day(shop.rng.choice(DAYS))
    for sale in a_days_sales(shop):
        sale["day"] = destination


def blank_the_day(shop):
    shop.update(some_sales(shop), day=None)


def correct_rows_without_a_day(shop):
    shop.update(shop.where(day=None)[:2], price=shop.rng.uniform(2, 6))


def delete_rows(shop):
    shop.delete(some_sales(shop))


def delete_a_day(shop):
    shop.sell([shop.rng.randint(6, 60)])  # So that every product keeps enough rows.
    shop.delete(shop.where(day=shop.sales[0]["day"]))


CHANGES = [
    add_rows,
    add_a_row_with_an_old_time,
    correct_rows,
    change_product,
    move_rows,
    move_a_day_and_keep_its_times,
    blank_the_day,
    correct_rows_without_a_day,
    delete_rows,
    delete_a_day,
]


def assert_current(shop):
    assert shop.fits() == shop.full_fits()
    stored = shop.read("select product, day, n_obs from daily_moments")
    keys = {(sale["product"], sale["day"]) for sale in shop.sales}
    assert len(stored) == len(keys)
    for row in stored:
        assert row["n_obs"] == len(shop.where(product=row["product"], day=row["day"]))


@pytest.mark.duckdb_only
def test_the_fit_is_the_full_fit_after_each_of_30_random_changes(shop):
    shop.sell([3, 4, None])
    shop.refit()
    for change in shop.rng.sample(CHANGES * 3, 30):
        change(shop)
        shop.refit()
        assert_current(shop)


@pytest.mark.every_platform
def test_every_kind_of_change_in_one_night_leaves_the_other_days_unread(shop):
    shop.sell([3, 4, None])
    shop.sell([99])
    shop.refit()
    untouched = shop.where(day=day(99))
    shop.delete(untouched)
    for change in CHANGES:
        change(shop)

    # Were that day summed again, these values would show.
    changed = shop.sales
    shop.sales = changed + [sale | {"units": 0} for sale in untouched]
    shop.refit()
    shop.sales = changed + untouched
    assert_current(shop)


@pytest.mark.every_platform
def test_without_updated_at_any_edit_is_seen(shop):
    shop.edit(MOMENTS, " updated_at='loaded_at',", "")
    shop.run("run", "--select", "daily_moments")
    first, second = shop.sales[:2]
    first["units"], second["units"] = second["units"], first["units"]
    shop.refit()
    assert_current(shop)


@pytest.mark.duckdb_only
def test_only_the_changed_days_rows_are_scanned_in_full(shop):
    shop.refit()
    with duckdb.connect(shop.project.database) as client:
        client.execute("""insert into sales
            select 'tea', date '2026-01-01' + (range // 10000)::int, range % 7, range % 11, now()
            from range(1000000)""")
    shop.project.run("run", "--select", "daily_moments")
    shop.project.run("compile", "--select", "daily_moments")
    compiled = (shop.project.root / "target/compiled/consumer" / MOMENTS).read_text()

    def rows_read_with_units(node):
        is_full = "units" in node.get("extra_info", {}).get("Projections", "")
        rows = node.get("operator_cardinality", node.get("intermediate_rows"))
        own = rows if is_full and "Table" in node["extra_info"] else 0
        return own + sum(map(rows_read_with_units, node.get("children", node.get("operator", []))))

    with duckdb.connect(shop.project.database) as client:
        client.execute("update sales set loaded_at = now() where day = '2026-02-01'")
        plan = client.execute(f"explain (analyze, format json) {compiled}").fetchone()[1]
    assert 10_000 <= rows_read_with_units(json.loads(plan)) <= 30_000


@pytest.mark.duckdb_only
@pytest.mark.parametrize(
    ("old", "new", "factor"),
    [
        pytest.param("y='units'", "y='2 * units'", 2, id="y"),
        pytest.param("y='units'", "y=var('factor', 1) ~ ' * units'", 3, id="y by a var"),
        pytest.param("'product', 'day']", "'product', 'day', 'price']", 1, id="group_by"),
    ],
)
def test_a_new_specification_rebuilds_though_no_row_arrives(shop, old, new, factor):
    shop.refit()
    shop.edit(MOMENTS, old, new)
    shop.refit()
    shop.project.run("run", "--select", "+demand_fit", factor=factor)
    shop.sales = [sale | {"units": factor * sale["units"]} for sale in shop.sales]
    assert shop.fits() == shop.full_fits()


@pytest.mark.duckdb_only
@pytest.mark.every_platform
def test_new_code_upstream_rebuilds(shop):
    shop.project.models(
        scaled="select * replace (1 * units as units) from {{ source('shop', 'sales') }}",
        staged="{{ config(materialized='ephemeral') }} select * from {{ ref('scaled') }}",
    )
    shop.edit(MOMENTS, "source('shop', 'sales')", "ref('staged')")
    shop.refit()
    shop.edit("models/scaled.sql", "1 *", "12 *")
    shop.refit()
    shop.sales = [sale | {"units": 12 * sale["units"]} for sale in shop.sales]
    assert shop.fits() == shop.full_fits()


@pytest.mark.duckdb_only
def test_a_full_refresh_sums_every_day(shop):
    shop.refit()
    shop.sales[0]["units"] = 0
    shop.refit("--full-refresh")
    assert_current(shop)


@pytest.mark.duckdb_only
def test_an_emptied_table_fills_again(shop):
    shop.refit()
    shop.refit("--empty")
    assert shop.fits() == {}
    shop.refit()
    assert_current(shop)
    shop.sales = []
    shop.refit()
    assert_current(shop)


@pytest.mark.duckdb_only
def test_a_mapped_batch_and_weights(shop):
    groups = "{'product': 'product', 'the month': 'month(day)'}, weights='if(price < 6, 1, 0)'"
    shop.edit(MOMENTS, "['product', 'day']", groups)
    shop.edit(MOMENTS, "batch_by='day'", "batch_by='The Month'")
    shop.sell([40])
    shop.refit()
    shop.delete(shop.where(day=day(1)))
    shop.refit()
    assert shop.fits()["tea"] == line_through(
        [s for s in shop.where(product="tea") if s["price"] < 6]
    )


@pytest.mark.duckdb_only
def test_a_unit_test_sees_only_its_own_rows(shop):
    shop.refit()
    unit_test = {
        "name": "two_rows",
        "model": "daily_moments",
        "given": [{"input": "source('shop', 'sales')", "rows": [{"price": 1, "units": 2}] * 2}],
        "expect": {"rows": [{"n_obs": 2}]},
    }
    shop.project.write("models/unit_tests.yml", json.dumps({"unit_tests": [unit_test]}))
    assert [result.status for result in shop.run("test", "-s", "test_type:unit")] == ["pass"]


@pytest.fixture
def released(shop):
    """A shop that has run the first release's recipe."""
    shop.warehouse.write(
        shop.project, "daily_moments", pq.read_table(RELEASED / "daily_moments.parquet")
    )
    for path in RELEASED.glob("*.sql"):
        shop.project.write(f"models/{path.name}", path.read_text())
    return shop


@pytest.mark.duckdb_only
def test_the_released_recipe_keeps_adding_to_its_table(released):
    released.sell([0, 3])
    released.refit()
    assert_current(released)


@pytest.mark.duckdb_only
@pytest.mark.every_platform
def test_the_released_recipes_table_is_converted_by_one_run(released):
    released.delete(released.where(day=day(1)))
    write_files(released.project, PAGE, MOMENTS, "models/demand_fit.sql")
    released.refit()
    assert_current(released)


@pytest.mark.duckdb_only
@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("batch_by='day'", "batch_by='week'", "`batch_by` is 'week'.* are: product, day"),
        ("batch_by='day',", "", "`batch_by` is missing. Name the entry"),
        ("y='units'", "y='units', weights='1 / (current_date - day)'", "`weights`.*go stale"),
        ("x='price'", "x={'price': 'NOW () - day'}", "`x`.*go stale"),
        (") }}", ") }} {{ config(materialized='view') }}", "`materialized` is 'view'.*a table"),
    ],
)
def test_a_wrong_call_is_refused(shop, old, new, message):
    shop.edit(MOMENTS, old, new)
    with pytest.raises(DbtError, match=f"dbt_ols.incremental_moments: {message}"):
        shop.refit()
