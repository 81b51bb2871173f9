"""The project of docs/scheduled-runs.md, with its sales kept in Python to check fits by."""

import contextlib
import itertools
import random
from datetime import date, datetime, timedelta
from pathlib import Path

import numpy as np
import pyarrow as pa
import pytest

from support.docs import files_on, write_files

PAGE = "docs/scheduled-runs.md"
MOMENTS = "models/daily_moments.sql"
PRODUCTS = ["tea", "jam", None]
SCHEMA = pa.schema(
    {
        "product": pa.string(),
        "day": pa.date32(),
        "price": pa.float64(),
        "units": pa.float64(),
        "loaded_at": pa.timestamp("us", "UTC"),
    }
)


def day(number):
    return None if number is None else date(2025, 1, 1) + timedelta(number)


def line_through(sales):
    """The figures that a fit of these rows must have."""
    slope, intercept = np.polyfit([s["price"] for s in sales], [s["units"] for s in sales], 1)
    figures = {"n_obs": len(sales), "intercept": intercept, "slope": slope}
    return pytest.approx(figures, rel=1e-9)


class Shop:
    """Change `sales` at will: each run loads them afresh."""

    def __init__(self, warehouse, root, products=PRODUCTS):
        self.warehouse = warehouse
        self.project = warehouse.new_project(root)
        self.project.name_targets("prod", "ci")
        self.rng = random.Random(0)
        self.minutes = itertools.count()
        self.sales = []
        self.sell(range(3), products)
        shown = files_on(PAGE)
        for_duckdb = ("published_demand", "demand_history", "archived_moments")
        names = [n for n in shown if warehouse.name == "duckdb" or Path(n).stem not in for_duckdb]
        write_files(self.project, PAGE, *names)

    def now(self):
        return datetime(2025, 6, 1) + timedelta(minutes=next(self.minutes))

    def sell(self, days, products=PRODUCTS):
        loaded_at = self.now()
        for number, product, price in itertools.product(days, products, (2, 3, 4, 6)):
            units = round(self.rng.gauss(50 - 3 * price, 1), 1)
            values = (product, day(number), price, units, loaded_at)
            self.sales.append(dict(zip(SCHEMA.names, values, strict=True)))

    def where(self, **values):
        return [sale for sale in self.sales if values.items() <= sale.items()]

    def update(self, sales, **values):
        for sale in sales:
            sale.update({"loaded_at": self.now()} | values)

    def delete(self, sales):
        self.sales = [sale for sale in self.sales if sale not in sales]

    def edit(self, name, old, new):
        text = (self.project.root / name).read_text()
        assert old in text
        self.project.write(name, text.replace(old, new))

    def load(self):
        self.warehouse.write(self.project, "sales", pa.Table.from_pylist(self.sales, SCHEMA))

    def run(self, *command, **variables):
        self.load()
        with contextlib.chdir(self.project.root):  # The published file's path is relative.
            return self.project.run(*command, **variables)

    def refit(self, *options):
        return self.run("run", "--select", "+demand_fit", *options)

    def read(self, sql):
        return self.warehouse.read(self.project, sql)

    def fits(self, fit="demand_fit"):
        rows = self.read(f"select product, n_obs, intercept, slope from {fit}")
        return {row.pop("product"): row for row in rows}

    def fits_from(self, moments):
        merge = f"{{{{ dbt_ols.fit_moments('{moments}', x='price', group_by='product') }}}}"
        return self.fits(self.warehouse.compile(merge, "view"))

    def full_fits(self, sales=None):
        sales = self.sales if sales is None else sales
        products = {sale["product"] for sale in sales}
        return {p: line_through([s for s in sales if s["product"] == p]) for p in products}
