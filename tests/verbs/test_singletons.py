"""Absorbed levels with one row say nothing about the errors, and change no figure about them."""

from pathlib import Path

import pandas as pd
import pytest

from support.calls import Model, on_duckdb
from support.figures import expect, one

FOLDER = Path(__file__).parents[1] / "data" / "singletons"
JOBS = pd.read_csv(FOLDER / "jobs.csv").reset_index(names="row")
FIXEST = pd.read_csv(FOLDER / "fixest.csv", index_col="name")
LINE = {"y": "y", "x": "tenure"}
ONE, TWO = {"absorb": "worker"}, {"absorb": ["worker", "firm"]}
CASES = {
    "one_hc1": ONE | {"std_errors": "hc1"},
    "one_own_clusters": ONE | {"cluster": "worker"},
    "one_crossed_clusters": ONE | {"cluster": "firm", "weights": "hours"},
    "two_hc1": TWO | {"std_errors": "hc1", "weights": "hours"},
    "two_own_clusters": TWO | {"cluster": "worker"},
    "two_nested_without_singletons": TWO | {"cluster": "town"},
    "two_crossed_clusters": TWO | {"cluster": "year"},
    "two_two_way_clusters": TWO | {"cluster": ["worker", "firm"]},
    "two_hac": TWO | {"std_errors": "hac", "order_by": "year", "lags": 2},
}


def without_singletons(rows, effects):
    while not (is_shared := sum(~rows.duplicated(e, keep=False) for e in effects) == 0).all():
        rows = rows[is_shared]
    return rows


@pytest.mark.parametrize(
    "name",
    [
        pytest.param("one_hc1", marks=pytest.mark.every_platform),
        *(on_duckdb(name) for name in CASES if name != "one_hc1"),
    ],
)
def test_errors_are_those_of_fixest(warehouse, name):
    model = Model(warehouse, JOBS.to_dict("list"), **LINE, **CASES[name], df="conventional")
    expect(one(model.fit), fit_status="ok", n_obs=len(JOBS))
    expect(one(model.coefficients()), 1e-8, **FIXEST.loc[name])


@pytest.mark.parametrize("effects", [["worker"], on_duckdb(["worker", "firm"])], ids=["one", "two"])
def test_diagnose_is_that_of_the_other_rows(warehouse, effects):
    def diagnose(rows):
        model = Model(warehouse, rows.to_dict("list"), **LINE, absorb=effects)
        return one(model.ask("diagnose", order_by="row"))

    shared = without_singletons(JOBS, effects)
    expected = diagnose(shared)
    assert expected["n_obs"] == len(shared) < len(JOBS)
    assert expected["kurtosis"] and expected["durbin_watson"]
    assert (expected["loo_rmse"] is None) == (len(effects) == 2)
    expect(diagnose(JOBS), **expected)


@pytest.mark.duckdb_only
@pytest.mark.parametrize("effects", [["row"], ["row", "firm"]], ids=["one", "two"])
def test_nothing_but_singletons_is_too_few_rows(warehouse, effects):
    model = Model(warehouse, JOBS.to_dict("list"), **LINE, absorb=effects, cluster="town")
    expect(one(model.fit), fit_status="too_few_rows", n_obs=len(JOBS))
    expect(one(model.ask("diagnose")), n_obs=0, kurtosis=None, fit_status="too_few_rows")
