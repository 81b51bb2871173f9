"""`incremental_moments` gives the full fit after any change, and sums only the days that changed.

released/ holds the first release's recipe, and the table that it made of a new Shop's sales.
"""

import json
from datetime import date
from pathlib import Path

import duckdb
import pandas as pd
import pyarrow.parquet as pq
import pytest
import statsmodels.formula.api as smf

from support.docs import write_files
from support.figures import printed
from support.project import DbtError, Project
from support.shop import MOMENTS, PAGE, PRODUCTS, day, line_through

RELEASED = Path(__file__).parent / "released"
DAYS = [*range(6), None]
TRUSTING = ("batch_by='day'", "batch_by='day', updated_at='loaded_at'")


def some_sales(shop):
    return shop.rng.sample(shop.sales, shop.rng.randint(1, 3))


def a_days_sales(shop):
    return shop.where(day=shop.rng.choice(shop.sales)["day"])


def add_a_row_with_an_old_time(shop):
    shop.sales.append(shop.rng.choice(shop.sales) | {"units": shop.rng.uniform(20, 50)})


def move_a_day_and_keep_its_times(shop):
    destination = day(shop.rng.choice(DAYS))
    for sale in a_days_sales(shop):
        sale["day"] = destination


def delete_a_day(shop):
    shop.sell([shop.rng.randint(6, 60)])  # So that every product keeps enough rows.
    shop.delete(shop.where(day=shop.sales[0]["day"]))


ROW_CHANGES = [
    lambda shop: shop.sell(shop.rng.sample(DAYS, 2), shop.rng.sample(PRODUCTS, 2)),
    add_a_row_with_an_old_time,
    lambda shop: shop.update(some_sales(shop), units=shop.rng.uniform(20, 50)),
    lambda shop: shop.update(a_days_sales(shop), product=shop.rng.choice(PRODUCTS)),
    lambda shop: shop.update(some_sales(shop), day=day(shop.rng.choice(DAYS))),
    move_a_day_and_keep_its_times,
    lambda shop: shop.update(some_sales(shop), day=None),
    lambda shop: shop.update(shop.where(day=None)[:2], price=shop.rng.uniform(2, 6)),
    lambda shop: shop.delete(some_sales(shop)),
    delete_a_day,
]


class Staging:
    """A staging table of a shop's sales, whose logic is in its text, a macro and a var."""

    def __init__(self, shop):
        self.shop = shop
        self.divisor, self.factor, self.shift = 1, 1, 0
        self.type, self.day_type, self.names = "double", "date", ["price", "units"]

    def changes(self):
        def swap(name, first, second):
            return lambda _: setattr(self, name, second if getattr(self, name) == first else first)

        return [
            swap("divisor", 1, 1.2),
            swap("factor", 1, 2),
            swap("shift", 0, 10),
            swap("type", "double", "integer"),
            swap("day_type", "date", "varchar"),
            swap("names", ["price", "units"], ["units", "price"]),
        ]

    def run(self, *selection):
        self.shop.project.write(
            "macros/net.sql", f"{{% macro net() %}}price / {self.divisor}{{% endmacro %}}"
        )
        self.shop.project.models(
            staged=f"""{{{{ config(materialized='table') }}}}
            select product, day::{self.day_type} as day, loaded_at,
              {{{{ net() }}}} * {{{{ var('factor') }}}} as {self.names[0]},
              (units + {self.shift})::{self.type} as {self.names[1]}
            from {{{{ source('shop', 'sales') }}}}"""
        )
        self.shop.run("run", "--select", *selection, factor=self.factor)


def assert_current(shop, sales=None):
    sales = shop.sales if sales is None else sales
    assert shop.fits() == shop.full_fits(sales)
    keys = [(sale["product"], sale["day"]) for sale in sales]
    stored = shop.read("select product, day, n_obs from daily_moments")
    assert len(stored) == len(set(keys))
    assert all(row["n_obs"] == keys.count((row["product"], row["day"])) for row in stored)


@pytest.mark.duckdb_only
def test_the_fit_is_the_full_fit_after_each_of_30_random_changes(shop):
    """One model trusts `updated_at`, and the other does not. Some nights leave a model out."""
    staging = Staging(shop)
    shop.sell([3, 4, None])
    shop.edit(MOMENTS, "source('shop', 'sales')", "ref('staged')")
    shop.project.models(trusting=(shop.project.root / MOMENTS).read_text().replace(*TRUSTING))
    moments = ["daily_moments", "trusting"]
    staging.run("staged", *moments)

    changes = ROW_CHANGES * 2 + staging.changes() * 2
    for night, change in enumerate(shop.rng.sample(changes, len(changes))):
        change(shop)
        if night % 4 == 0:
            staging.run(*moments)
        staging.run("staged", *moments)
        staged = shop.read("from staged")
        for table in moments:
            assert shop.fits_from(table) == shop.full_fits(staged), (night, table)
            stored = shop.read(f"select distinct day from {table}")
            assert {row["day"] for row in stored} == {row["day"] for row in staged}


@pytest.mark.every_platform
def test_updated_at_sees_every_kind_of_change_and_spares_the_other_days(shop):
    shop.edit(MOMENTS, *TRUSTING)
    shop.sell([3, 4, None, *range(90, 100)])
    shop.run("run", "--select", "daily_moments")
    spared = [sale for sale in shop.sales if sale["day"] and sale["day"] >= day(90)]
    shop.delete(spared)
    for change in ROW_CHANGES:
        change(shop)

    # Were day 98 read again, these values would show.
    changed = shop.sales
    shop.sales = changed + [s | {"units": 0} if s["day"] == day(98) else s for s in spared]
    shop.refit()
    assert_current(shop, changed + spared)

    if shop.warehouse.name == "duckdb":
        shop.refit("--full-refresh")
        assert_current(shop)


@pytest.mark.every_platform
def test_a_failed_run_loses_no_sums_and_show_reads_them(shop):
    shop.edit(MOMENTS, "y='units'", "y='units', weights='sign(units)'")
    shop.run("run", "--select", "daily_moments")
    first, second = shop.sales[:2]
    first["units"], second["units"] = second["units"], -first["units"]
    with pytest.raises(DbtError, match="cannot be negative"):
        shop.run("run", "--select", "daily_moments")

    second["units"] *= -1
    (run, _) = shop.refit()
    assert "_ols_kept" in run.node.compiled_code
    assert_current(shop)
    shop.project.run("show", "--select", "daily_moments")


S = """select date '2025-01-01' + (i % 3)::int as day, timestamp '2025-02-01' as loaded_at,
  100 + 7 * i % 50 as price, 50 - 0.3 * (7 * i % 50) + i % 4 as units from range(12) as t (i)"""


class Nightly:
    """The moments of `staged`, which is `columns` of twelve rows whose slope is −0.25755."""

    def __init__(self, root, arguments, **output):
        self.project = Project(root, **output)
        self.project.configure(models={"+materialized": "table"})
        call = f"ref('staged'), y='units', group_by='day', batch_by='day', {arguments}"
        self.project.models(
            moments=f"select * from {{{{ dbt_ols.incremental_moments({call}) }}}}",
            fit="select * from {{ dbt_ols.fit_moments(ref('moments')) }}",
        )

    def slope(self, columns=None, *options, **variables):
        if columns:
            self.project.models(staged=f"select day, loaded_at, {columns} from ({S})")
        self.project.run("build", *options, **variables)
        with duckdb.connect(self.project.database) as client:
            return client.execute("select slope from fit").fetchone()[0]


@pytest.mark.duckdb_only
def test_updated_at_does_not_hide_a_change_of_logic_upstream(tmp_path):
    nightly = Nightly(tmp_path, "x='price', updated_at='loaded_at'")
    net = "{%% macro net() %%} price / %s {%% endmacro %%}"
    rates = "rate,note\n%s," + "x" * 100_000 + "\n" + ("1," + "x" * 100_000 + "\n") * 11
    nightly.project.write("macros/net.sql", net % 1)
    nightly.project.write("seeds/rates.csv", rates % 1)
    rate = "{{ var('factor', 1) }} * (select max(rate) from {{ ref('rates') }})"
    assert nightly.slope(f"units, {{{{ net() }}}} * {rate} as price") == printed("-0.25755")
    assert nightly.slope(None, "--exclude", "rates", factor=2) == printed("-0.12878")
    nightly.project.write("macros/net.sql", net % 1.2)
    assert nightly.slope(None, "--exclude", "rates") == printed("-0.30906")
    nightly.project.write("seeds/rates.csv", rates % 6)  # dbt does not hash a seed over 1 MiB.
    assert nightly.slope() == printed("-0.05151")

    assert nightly.slope("units, price / 100 as price", "-s", "moments+") == printed("-0.05151")
    assert nightly.slope(None, "--exclude", "rates") == printed("-25.755")


# What `staged` selects on two nights. DuckDB alone would hash the two nights' rows alike.
ALIKE = {
    "decimal": ("units, price::int as price", "units, (price / 100)::decimal(9, 2) as price"),
    "names": ("price, units", "price as units, units as price"),
    "hugeint": tuple(f"units, if(price < 110, {n}, price)::hugeint as price" for n in (0, -1)),
}


@pytest.mark.duckdb_only
@pytest.mark.parametrize(("before", "after"), ALIKE.values(), ids=ALIKE)
def test_other_values_with_the_same_bits_are_summed_again(tmp_path, before, after):
    nightly = Nightly(tmp_path, "x='price'")
    nightly.project.configure(
        models={"+materialized": "table", "consumer": {"staged": {"+materialized": "ephemeral"}}}
    )
    nightly.slope(before)
    [(expected,)] = duckdb.sql(
        f"select regr_slope(units, price) from (select {after} from ({S}))"
    ).fetchall()
    assert nightly.slope(after) == pytest.approx(expected)


@pytest.mark.duckdb_only
@pytest.mark.parametrize("trust", ["", "updated_at='loaded_at'"])
def test_an_expression_that_reads_the_clock_is_summed_again(tmp_path, trust):
    """The slope of a time against its own age is −1 only if every day is summed at once."""
    age = "epoch(get_current_timestamp()) - epoch(day)"
    nightly = Nightly(tmp_path, f"x={{'age': '{age}'}}, {trust}")
    nightly.slope("epoch(day) as units")
    with duckdb.connect(nightly.project.database) as client:
        client.execute("insert into staged values (?, now(), 1735948800)", [date(2025, 1, 4)])
    assert nightly.slope(None, "-s", "moments+") == pytest.approx(-1, rel=1e-9)


@pytest.mark.duckdb_only
@pytest.mark.dbt_core_only
def test_a_catalog_that_drops_the_old_table_first(tmp_path):
    nightly = Nightly(tmp_path, "x='price'", is_ducklake=True)
    nightly.slope("units, price")
    with pytest.raises(DbtError, match="not a number"):
        nightly.slope("units, 'cheap' as price")
    with duckdb.connect(nightly.project.database) as client:
        assert client.execute("select sum(n_obs) from moments").fetchone() == (12,)
    assert nightly.slope("units, 2 * price as price") == printed("-0.12878")


@pytest.mark.duckdb_only
def test_updated_at_leaves_most_rows_values_unread(shop):
    shop.edit(MOMENTS, *TRUSTING)
    shop.load()
    with duckdb.connect(shop.project.database) as client:
        client.execute("""insert into sales
            select 'tea', date '2026-01-01' + (range // 10000)::int, range % 7, range % 11, now()
            from range(1000000)""")
    shop.project.run("run", "--select", "daily_moments")
    (compiled,) = shop.project.run("compile", "--select", "daily_moments")

    def rows_read_with_units(node):
        is_full = "units" in node.get("extra_info", {}).get("Projections", "")
        rows = node.get("operator_cardinality", node.get("intermediate_rows"))
        own = rows if is_full and "Table" in node["extra_info"] else 0
        return own + sum(map(rows_read_with_units, node.get("children", node.get("operator", []))))

    with duckdb.connect(shop.project.database) as client:
        client.execute("update sales set loaded_at = now() where day = '2026-02-01'")
        explain = f"explain (analyze, format json) {compiled.node.compiled_code}"
        plan = client.execute(explain).fetchone()[1]
    # The changed day is read for its checksum and in two passes, and three days as samples.
    assert 10_000 <= rows_read_with_units(json.loads(plan)) <= 60_000


@pytest.mark.duckdb_only
def test_a_new_specification_rebuilds_though_no_row_arrives(shop):
    shop.edit(MOMENTS, *TRUSTING)
    shop.edit(MOMENTS, "y='units'", "y=var('factor', 1) ~ ' * units'")
    shop.refit()
    shop.run("run", "--select", "+demand_fit", factor=3)
    assert_current(shop, [sale | {"units": 3 * sale["units"]} for sale in shop.sales])
    shop.edit(MOMENTS, "'product', 'day']", "'product', 'day', 'price']")
    shop.refit()
    assert shop.fits() == shop.full_fits()


@pytest.mark.duckdb_only
@pytest.mark.every_platform
def test_new_code_upstream_rebuilds_a_day_that_is_no_sample(shop):
    shop.sell([3, 4])
    shop.project.models(
        scaled="""select * replace (if(day = '2025-01-02', 1, 1) * units as units)
            from {{ source('shop', 'sales') }}""",
        staged="{{ config(materialized='ephemeral') }} select * from {{ ref('scaled') }}",
    )
    shop.edit(MOMENTS, "source('shop', 'sales')", "ref('staged')")
    shop.edit(MOMENTS, *TRUSTING)
    shop.refit()
    shop.edit("models/scaled.sql", "1, 1", "12, 1")
    shop.refit()
    assert_current(shop, shop.read("from scaled"))


@pytest.mark.duckdb_only
def test_an_emptied_table_fills_again(shop):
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
    cheap = [sale for sale in shop.where(product="tea") if sale["price"] < 6]
    assert shop.fits()["tea"] == line_through(cheap)


@pytest.mark.duckdb_only
@pytest.mark.every_platform
def test_curves_interactions_and_a_new_level_reach_the_short_form(shop):
    terms = """x=['price', 'product'], categorical='product', reference={'product': 'tea'},
        interactions=[['price', 'product']], curves={'price': {'degree': 2}}"""
    shop.edit(MOMENTS, "x='price', group_by=['product', 'day']", f"{terms}, group_by='day'")
    shop.edit("models/demand_fit.sql", ", group_by='product'", "")
    shop.project.models(
        scored="select * from {{ dbt_ols.residuals(ref('demand_fit'), source('shop', 'sales')) }}"
    )
    shop.run("run", "--select", "+scored")
    shop.sell([3], products=["rum", "tea"])
    shop.run("run", "--select", "+scored")

    rows = pd.DataFrame(shop.read("from scored where product is not null"))
    expected = smf.ols("units ~ (price + I(price**2)) * product", rows).fit().resid
    assert list(rows.residual) == pytest.approx(list(expected), abs=1e-9)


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


@pytest.mark.duckdb_only
@pytest.mark.every_platform
def test_the_released_recipe_keeps_adding_to_its_table_and_one_run_converts_it(shop):
    table = pq.read_table(RELEASED / "daily_moments.parquet")
    shop.warehouse.write(shop.project, "daily_moments", table)
    for path in RELEASED.glob("*.sql"):
        shop.project.write(f"models/{path.name}", path.read_text())
    shop.sell([0, 3])
    shop.refit()
    assert_current(shop)

    shop.delete(shop.where(day=day(1)))
    write_files(shop.project, PAGE, MOMENTS, "models/demand_fit.sql")
    shop.refit()
    assert_current(shop)


WRONG_CALLS = [
    ("batch_by='day'", "batch_by='week'", "`batch_by` is 'week'.* are: product, day"),
    (", batch_by='day'", "", "`batch_by` is missing. Name the entry"),
    ("y='units'", "y='units', weights='count(*) over ()'", "`weights`.*window function"),
    (") }}", ") }} {{ config(materialized='view') }}", "`materialized` is 'view'.*a table"),
]


@pytest.mark.duckdb_only
def test_a_wrong_call_is_refused(shop):
    text = (shop.project.root / MOMENTS).read_text()
    for n, (old, new, _) in enumerate(WRONG_CALLS):
        shop.project.write(f"models/wrong/call_{n}.sql", text.replace(old, new))
    with pytest.raises(DbtError) as raised:
        shop.run("run", "--select", "wrong")
    for _, _, message in WRONG_CALLS:
        raised.match(f"dbt_ols.incremental_moments: {message}")
