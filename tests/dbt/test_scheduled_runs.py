"""The project of docs/scheduled-runs.md, run night after night by real dbt."""

import random
import signal
import subprocess
import sys
import time
from datetime import date, timedelta
from pathlib import Path

import duckdb
import pyarrow.parquet as pq
import pytest

from support.docs import files_on, write_files
from support.exact import ExactFit, Model
from support.project import DbtError

PAGE = "docs/scheduled-runs.md"
FIRST_DAY = date(2025, 1, 1)
PRODUCTS = ["tea", "jam", None]


class Shop:
    """The page's project, with a table of sales whose exact fits are known."""

    def __init__(self, project):
        self.project = project
        self.published = project.root / "demand.parquet"
        self.rng = random.Random(0)
        write_files(project, PAGE)
        self.query("""create table sales (
            product text, day date, price double, units double, loaded_at timestamp default now()
        )""")
        self.sell(range(4))

    def query(self, sql, parameters=None):
        with duckdb.connect(self.project.database) as connection:
            names = [name for name, *_ in connection.execute(sql, parameters).description]
            return [dict(zip(names, row, strict=True)) for row in connection.fetchall()]

    def sell(self, days, products=PRODUCTS):
        rows = [
            (product, FIRST_DAY + timedelta(day), price, self.rng.gauss(50 - 3 * price, 1))
            for day in days
            for product in products
            for price in (2, 3, 5)
        ]
        self.query(
            "insert into sales (product, day, price, units)"
            " select unnest(?), unnest(?), unnest(?), unnest(?)",
            [list(column) for column in zip(*rows, strict=True)],
        )

    def build(self, *options):
        self.project.run("build", *options, published=str(self.published))

    def refit(self, *options):
        self.project.run("run", "--select", "+demand_fit", *options)

    def edit(self, old, new):
        for name in ("models/daily_moments.sql", "models/demand_fit.sql"):
            self.project.write(name, files_on(PAGE)[name].replace(old, new))

    def exact(self, condition, *parameters):
        rows = self.query(f"select price, units as y from sales where {condition}", parameters)
        fit = ExactFit(Model(x=("price",)), rows)
        return {"n_obs": fit.n_obs, "slope": pytest.approx(fit.estimates["price"], rel=1e-9)}

    def exact_fits(self):
        return {p: self.exact("product is not distinct from ?", p) for p in PRODUCTS}

    def fits(self):
        rows = self.query("select product, n_obs, slope from demand_fit")
        return {row.pop("product"): row for row in rows}

    def published_fits(self, file=None):
        rows = pq.read_table(file or self.published).to_pylist()
        slopes = [row for row in rows if row["term"] == "price"]
        return {r["product"]: {"n_obs": r["n_obs"], "slope": r["estimate"]} for r in slopes}


@pytest.fixture
def shop(project):
    return Shop(project)


def test_new_late_and_corrected_rows_count_once(shop):
    shop.refit()
    shop.refit()
    assert shop.fits() == shop.exact_fits()

    shop.sell([4])
    shop.sell([0], products=[None])
    shop.query("""update sales set units = units + price, loaded_at = now()
        where day = '2025-01-02' and product is null""")
    shop.query("""update sales set product = 'tea', loaded_at = now()
        where day = '2025-01-03' and product = 'jam'""")
    shop.refit()
    assert shop.fits() == shop.exact_fits()


def test_unchanged_days_are_not_summed_again(shop):
    shop.refit()
    shop.sell([4])
    expected = shop.exact_fits()
    shop.query("update sales set units = 0 where day < '2025-01-05'")
    shop.refit()
    assert shop.fits() == expected


def with_levels(levels):
    return f"x={{'price': 'price'}}, categorical={{'price': {levels}}}"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        pytest.param("x='price'", "x=['price', 'price * price']", id="x"),
        pytest.param("x={'p': 'price'}", "x={'p': 'ln(price)'}", id="expression"),
        pytest.param(with_levels([2, 3, 5]), with_levels([2, 3, 5, 7]), id="levels"),
    ],
)
def test_a_changed_specification_needs_a_full_refresh(shop, before, after):
    shop.edit("x='price'", before)
    shop.refit()
    shop.sell([4])
    shop.edit("x='price'", after)
    with pytest.raises(DbtError, match=r"(?s)demand_fit.*rebuild the moments with --full-refresh"):
        shop.refit()
    shop.refit("--full-refresh")
    assert [fit["n_obs"] for fit in shop.fits().values()] == [15, 15, 15]


def test_rolling_fit_of_all_products(shop):
    shop.sell([27, 28, 30, 60])
    shop.project.run("run", "--select", "+rolling_demand_fit")
    fits = {r.pop("day"): r for r in shop.query("select day, n_obs, slope from rolling_demand_fit")}
    days = [row["day"] for row in shop.query("select distinct day from sales")]
    assert fits == {d: shop.exact("day between ? and ?", d - timedelta(27), d) for d in days}


def test_a_forecast_uses_only_earlier_days(shop):
    shop.project.run("run", "--select", "+demand_forecast")
    rows = shop.query("select day, price, predicted, fit_status from demand_forecast")
    assert len(rows) == 36
    for row in rows:
        earlier = shop.query("select price, units as y from sales where day < ?", [row["day"]])
        if earlier:
            line = ExactFit(Model(x=("price",)), earlier).estimates
            assert row["predicted"] == pytest.approx(
                line["intercept"] + line["price"] * row["price"]
            )
        else:
            assert (row["predicted"], row["fit_status"]) == (None, "no_fit")


def test_history_takes_an_integer_product(shop):
    shop.query("alter table sales alter product type int using if(product = 'tea', 1, null)")
    shop.project.run("build", "--select", "+demand_history")
    ids = {row["id"] for row in shop.query("select id from demand_history")}
    assert ids == {'[1,"intercept"]', '[1,"price"]', '[null,"intercept"]', '[null,"price"]'}


def test_a_bad_fit_is_not_published(shop):
    shop.build()
    good = shop.exact_fits()
    for damage, test in [("100 - units", "coefficient_between"), ("null", "fit_quality")]:
        shop.query(f"update sales set units = {damage}, loaded_at = now() where product = 'tea'")
        with pytest.raises(DbtError, match=rf"{test}\w*: Got 1 result"):
            shop.build()
        assert shop.published_fits() == good


def test_history_records_only_the_fits_that_changed(shop):
    shop.build()
    before = shop.exact_fits()
    shop.sell([4], products=[None])
    shop.build()

    history = "select product, n_obs, estimate as slope from demand_history where term = 'price'"
    closed = shop.query(f"{history} and dbt_valid_to is not null")
    current = shop.query(f"{history} and dbt_valid_to is null")
    assert closed == [{"product": None, **before[None]}]
    assert len(current) == len(PRODUCTS)
    assert {row.pop("product"): row for row in current} == shop.exact_fits()


def test_a_reader_of_the_parquet_file_neither_blocks_a_run_nor_sees_it(shop):
    shop.build()
    before = shop.exact_fits()
    with shop.published.open("rb") as held_open:
        shop.sell([4])
        shop.build()
        assert shop.published_fits(held_open) == before
    assert shop.published_fits() == shop.exact_fits()


def test_a_killed_run_leaves_whole_tables_and_the_next_run_is_right(shop):
    shop.refit()
    before, moments = shop.exact_fits(), shop.query("from daily_moments order by day, product")
    shop.sell([0, 4])

    # A hook holds dbt after the delete and the insert, and before their commit.
    marker = shop.project.root / "uncommitted.csv"
    hooks = [f"copy (select 1) to '{marker}'", "select sum(hash(range)) from range(1e12::bigint)"]
    shop.edit("unique_key='day'", f"unique_key='day', post_hook={hooks}")
    command = shop.project.arguments("build", "--select", "+demand_fit")
    with subprocess.Popen([Path(sys.executable).with_name("dbt"), *command]) as dbt:
        try:
            while not marker.exists() and dbt.poll() is None:
                time.sleep(0.05)
        finally:
            dbt.kill()
    assert dbt.returncode == -signal.SIGKILL
    assert shop.query("from daily_moments order by day, product") == moments
    assert shop.fits() == before

    write_files(shop.project, PAGE)
    shop.refit()
    assert shop.fits() == shop.exact_fits()
