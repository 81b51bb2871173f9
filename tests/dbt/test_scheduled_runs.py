"""The recipes of docs/scheduled-runs.md, run night after night by real dbt."""

import signal
import subprocess
import sys
import time
from datetime import timedelta
from pathlib import Path

import pyarrow.parquet as pq
import pytest

from support.docs import assert_shown, outputs_on, write_files
from support.project import DbtError
from support.shop import MOMENTS, PAGE, PRODUCTS, Shop, day, line_through


def fits_in(coefficients):
    """Rows of coefficients, in the shape of `Shop.fits`."""
    fits = {}
    for row in coefficients:
        fit = fits.setdefault(row["product"], {"n_obs": row["n_obs"]})
        fit[row["term"].replace("price", "slope")] = row["estimate"]
    return fits


def published(shop, file=None):
    return fits_in(pq.read_table(file or shop.project.root / "demand.parquet").to_pylist())


def history(shop, condition):
    return shop.read(f"select * from demand_history where dbt_valid_to {condition} order by id")


@pytest.mark.every_platform
@pytest.mark.slow_on_spark
def test_the_page_shows_what_its_examples_give(warehouse, tmp_path):
    shop = Shop(warehouse, tmp_path, products=["tea", "jam"])
    shop.run("build")
    outputs = outputs_on(PAGE)
    assert len(outputs) == 5
    for name, shown in outputs.items():
        if (shop.project.root / name).exists():
            assert_shown(shown, shop.read(f"select {', '.join(shown[0])} from {Path(name).stem}"))


@pytest.mark.duckdb_only
def test_rolling_fit_of_all_products(shop):
    shop.sell([27, 28, 30, 60])
    shop.run("run", "--select", "+rolling_demand_fit")
    fits = shop.read("select day, n_obs, intercept, slope from rolling_demand_fit")
    assert {fit.pop("day"): fit for fit in fits} == {
        last: line_through([s for s in shop.sales if last - timedelta(28) < s["day"] <= last])
        for last in map(day, [0, 1, 2, 27, 28, 30, 60])
    }


@pytest.mark.duckdb_only
def test_the_archive_keeps_a_purged_day(shop):
    shop.run("run", "--select", "+archived_moments")
    purged = shop.where(day=day(0))
    shop.delete(purged)
    shop.sell([2, 3])
    shop.run("run", "--select", "+archived_moments", "--full-refresh")
    assert shop.fits_from("archived_moments") == shop.full_fits(shop.sales + purged)


@pytest.mark.duckdb_only
def test_a_bad_fit_is_not_published(shop):
    shop.run("build")
    good = shop.full_fits()
    for damage, test in [
        (lambda price: price, "coefficient_between"),
        (lambda _: None, "fit_quality"),
    ]:
        for sale in shop.where(product="tea"):
            shop.update([sale], units=damage(sale["price"]))
        with pytest.raises(DbtError, match=rf"{test}\w*: (Got 1 result|Fail)"):
            shop.run("build")
        assert published(shop) == good


@pytest.mark.duckdb_only
@pytest.mark.every_platform
def test_only_a_real_run_in_production_publishes_or_changes_history(shop):
    shop.run("build")
    good, current = shop.full_fits(), history(shop, "is null")
    shop.sell([3])
    shop.edit("models/sources.yml", "{{ target.schema }}", "main")
    for command in ["run --empty --target ci", "run --target ci", "build --empty"]:
        shop.run(*command.split())
        assert published(shop) == good
    assert published(shop, shop.project.root / "draft_ci.parquet") == shop.full_fits()
    assert history(shop, "is null") == current

    shop.run("build")
    assert published(shop) == shop.full_fits()


@pytest.mark.duckdb_only
def test_history_records_only_the_fits_that_changed(shop):
    shop.run("build")
    before = shop.full_fits()
    shop.sell([4], products=[None])
    shop.run("build")

    assert fits_in(history(shop, "is not null")) == {None: before[None]}
    assert len(history(shop, "is null")) == 2 * len(PRODUCTS)
    assert fits_in(history(shop, "is null")) == shop.full_fits()


@pytest.mark.duckdb_only
@pytest.mark.every_platform
def test_history_closes_a_term_that_is_removed(shop):
    shop.edit(MOMENTS, "x='price'", "x=['price', 'day']")
    shop.run("build", "--select", "+demand_history")
    assert {row["term"] for row in history(shop, "is null")} == {"intercept", "price", "day"}

    write_files(shop.project, PAGE)
    shop.run("build", "--select", "+demand_history")
    assert fits_in(history(shop, "is null")) == shop.full_fits()


@pytest.mark.duckdb_only
def test_history_takes_an_integer_product(shop):
    shop.edit(
        MOMENTS, "['product', 'day']", "{'product': 'nullif(ascii(product), 106)', 'day': 'day'}"
    )
    shop.run("build", "--select", "+demand_history")
    ids = {row["id"] for row in history(shop, "is null")}
    assert ids == {'[116,"intercept"]', '[116,"price"]', '[null,"intercept"]', '[null,"price"]'}


@pytest.mark.duckdb_only
def test_a_reader_of_the_parquet_file_neither_blocks_a_run_nor_sees_it(shop):
    shop.run("build")
    before = shop.full_fits()
    with (shop.project.root / "demand.parquet").open("rb") as held_open:
        shop.sell([4])
        shop.run("build")
        assert published(shop, held_open) == before
    assert published(shop) == shop.full_fits()


@pytest.mark.duckdb_only
@pytest.mark.dbt_core_only
def test_a_killed_run_leaves_whole_tables_and_the_next_run_is_right(shop):
    shop.refit()
    before, moments = shop.full_fits(), shop.read("from daily_moments order by day, product")
    shop.sell([0, 4])
    shop.load()

    # A hook holds dbt after it has replaced the table, and before it commits.
    marker = shop.project.root / "uncommitted.csv"
    hooks = [f"copy (select 1) to '{marker}'", "select sum(hash(range)) from range(1e12::bigint)"]
    shop.edit(MOMENTS, "select *", f"{{{{ config(post_hook={hooks}) }}}} select *")
    command = shop.project.arguments("build", "--select", "+demand_fit")
    with subprocess.Popen([Path(sys.executable).with_name("dbt"), *command]) as dbt:
        try:
            while not marker.exists() and dbt.poll() is None:
                time.sleep(0.05)
        finally:
            dbt.kill()
    assert dbt.returncode == -signal.SIGKILL
    assert shop.read("from daily_moments order by day, product") == moments
    assert shop.fits() == before

    write_files(shop.project, PAGE)
    shop.refit()
    assert shop.fits() == shop.full_fits()
