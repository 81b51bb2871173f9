"""The biomass demo builds in a fresh copy, and its seed survives the edits that people make."""

import contextlib

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

from support.checkout import copy_checkout
from support.figures import BANDS, expect, one, printed, where
from support.project import REPO, DbtError, Project
from support.textbook import Textbook

SEED = pd.read_csv(REPO / "seeds" / "biomass.csv")
ROW_COUNTS = {
    "biomass_fit": 2,
    "biomass_coefficients": 4,
    "biomass_line": 100,
    "biomass_predictions": 8,
    "biomass_residuals": 40,
    "biomass_accuracy": 2,
}


class Demo(Project):
    """The repository's own project and profile, in a copy."""

    def __init__(self, root):
        self.root = copy_checkout(root)
        self.database = root / "target" / "biomass.duckdb"

    def invoke(self, *command, **options):
        with contextlib.chdir(self.root):  # The profile's path is relative.
            return super().invoke(*command, **options)

    def refit(self, seed):
        """Seed over the last build, and return the fit."""
        (self.root / "seeds" / "biomass.csv").write_bytes(seed.encode())
        self.run("build", "--select", "+biomass_fit", "--exclude-resource-type", "test")
        return self.read("biomass_fit")


def test_the_demo_builds_with_the_udfs_and_a_plain_client_reads_it(tmp_path):
    demo = Demo(tmp_path)
    results = {result.node.name: result for result in demo.run("build", "--warn-error")}

    assert results["printed_results_of_plant_a"].status == "pass"
    compiled = results["biomass_coefficients"].node.compiled_code
    assert "ols_t_p_value(" in compiled and "ols_t_critical(" in compiled
    assert {table: len(demo.read(table)) for table in ROW_COUNTS} == ROW_COUNTS
    for plant, slope in {"A": "1.04", "B": "1.14"}.items():
        row = one(demo.read("biomass_coefficients"), plant=plant, term="rain_l")
        expected = Textbook(SEED, f"plant{plant}kg", ["rainL"]).coefficients()[1]
        expect(row, **expected | {"term": "rain_l"})
        expect(row, estimate=printed(slope))
        assert_draws_the_line(where(demo.read("biomass_line"), plant=plant), f"plant{plant}kg")


def assert_draws_the_line(rows, y):
    steps = pd.DataFrame({"rainL": np.linspace(SEED.rainL.min(), SEED.rainL.max(), 50)})
    bands = smf.ols(f"{y} ~ rainL", SEED).fit().get_prediction(steps).summary_frame()
    expected = np.column_stack([steps, bands.drop(columns="mean_se")])
    drawn = pd.DataFrame(rows).sort_values("x")[["x", "predicted", *BANDS]]
    assert drawn.to_numpy() == pytest.approx(expected, rel=1e-9)


@pytest.mark.every_platform
def test_the_demos_own_tests_pass_without_the_udfs(warehouse, tmp_path):
    demo = Demo(tmp_path / "demo")
    if warehouse.name != "duckdb":  # On DuckDB, the demo's own profile serves.
        profiles = (warehouse.new_project(tmp_path / "profile").root / "profiles.yml").read_text()
        demo.write("profiles.yml", profiles.replace("consumer:", "dbt_ols_demo:", 1))
    statuses = [result.status for result in demo.run("build", dbt_ols_distributions="sql")]
    assert statuses.count("pass") == 9


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    """A copy that has been built before."""
    demo = Demo(tmp_path_factory.mktemp("demo"))
    demo.refit(csv(SEED))
    return demo


def csv(frame, **options):
    return frame.to_csv(index=False, **{"lineterminator": "\n"} | options)


def assert_fits(fits, frame):
    for plant in "AB":
        y = f"plant{plant}kg"
        expected = Textbook(frame.dropna(subset=[y, "rainL"]), y, ["rainL"]).fit()
        expect(one(fits, plant=plant), **expected)


WITH_HOLES = SEED.assign(plantAkg=SEED.plantAkg.drop(3), rainL=SEED.rainL.drop(7))

EDITS = {
    "byte order mark and CRLF": ("\ufeff" + csv(SEED, lineterminator="\r\n"), SEED),
    "blank rows": (csv(SEED).replace("\n", "\n\n,,\n", 3) + "\n\n", SEED),
    "NA cells": (csv(WITH_HOLES, na_rep="NA"), WITH_HOLES),
    "reordered columns": (csv(SEED[["rainL", "plantBkg", "plantAkg"]]), SEED),
}


@pytest.mark.parametrize(("seed", "rows"), EDITS.values(), ids=EDITS)
def test_an_edited_seed_gives_the_right_fit(demo, seed, rows):
    assert_fits(demo.refit(seed), rows)


def test_an_integer_column_may_gain_decimals(demo):
    demo.refit(csv(SEED.round().astype(int)))
    assert_fits(demo.refit(csv(SEED)), SEED)


def test_decimal_commas_are_named_as_the_cause(demo):
    with pytest.raises(DbtError, match=r"'(15,09|20,26)'.*decimal commas"):
        demo.refit(csv(SEED, decimal=","))


def test_dbt_refuses_a_seed_with_semicolons_and_the_last_fit_stays(demo):
    demo.refit(csv(SEED))
    with pytest.raises(DbtError, match="Row 0 has 4 values"):
        demo.refit(csv(SEED, sep=";", decimal=","))
    assert_fits(demo.read("biomass_fit"), SEED)
