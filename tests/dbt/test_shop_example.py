"""The shop example builds in a fresh copy, finds the truths behind its data, and is as shown."""

import contextlib
import re

import duckdb
import numpy as np
import pytest

from support.checkout import copy_checkout
from support.docs import assert_shown, table_of
from support.figures import one
from support.project import Project

BAD_MODEL = """
{% macro revenue_model() %}
    {% do return({'y': 'ln(revenue)', 'x': 'day', 'curves': {'day': {'degree': 8}}}) %}
{% endmacro %}
"""


class ShopExample(Project):
    def __init__(self, root):
        self.root = copy_checkout(root) / "examples" / "shop"
        self.database = self.root / "target" / "shop.duckdb"

    def invoke(self, *command, **options):
        with contextlib.chdir(self.root):  # The profile's and the package's paths are relative.
            return super().invoke(*command, **options)

    def rows(self, query):
        with duckdb.connect(self.database, read_only=True) as client:
            return client.sql(query).to_arrow_table().to_pylist()


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    example = ShopExample(tmp_path_factory.mktemp("checkout"))
    example.run("deps")
    example.run("build", "--warn-error")
    return example


def test_the_readme_shows_its_tables(shop):
    text = (shop.root / "README.md").read_text(encoding="utf-8")
    _, *tables = re.findall(r"(?:^\|.*\n)+", text, re.M)
    for name, table in zip(
        ["elasticities", "revenue_backtest", "card_effect"], tables, strict=True
    ):
        assert_shown(table_of(table), shop.rows(f"from {name}"))


def test_the_estimates_are_near_the_constants_of_the_generator(shop):
    for row in shop.rows("from elasticities"):
        truth = {"coffee": -0.8, "jam": -1.6, "tea": -1.2}[row["product"]]
        assert row["elasticity"] == pytest.approx(truth - (row["region"] == "south") / 2, abs=0.1)
    after = one(shop.rows("from card_effect"), phase="after")
    lift = np.expm1(np.minimum(0.02 + 0.01 * np.arange(9), 0.08).mean())
    assert after["lift_low"] < lift < after["lift_high"]


def test_another_night_adds_days_and_a_failed_backtest_keeps_the_forecast(shop):
    forecast = shop.rows("from revenue_forecast order by day")
    shop.write("macros/revenue_model.sql", BAD_MODEL)
    selected = ["--select", "+daily_moments", "+revenue_forecast"]
    results = shop.invoke("build", *selected, last_day="2026-01-04").result
    statuses = {result.node.name: result.status for result in results}
    assert statuses["forecast_beats_its_baseline"] == "fail"
    assert shop.rows("from revenue_forecast order by day") == forecast
    added = one(shop.rows("select sum(n_obs) as n from daily_moments where day > '2025-12-28'"))
    assert added["n"] == 7 * 36 * 3
