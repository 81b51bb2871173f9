"""Stored fits and moments are read back from Parquet: today's, and those of format version 1."""

import math
from statistics import fmean

import pytest
from scipy.special import stdtrit

from support.exact import ExactFit
from support.format_1 import EXACT, FORMAT_1, GROUPS, MODEL, ROBUST
from support.promise import assert_kept, judge_query

pytestmark = pytest.mark.duckdb_only


def write_samples(warehouse, folder):
    warehouse.store("sample", f"select * from '{FORMAT_1 / 'rows.parquet'}'")
    queries = {
        "fit": MODEL.call("fit", "sample", group_by="g"),
        "robust_fit": ROBUST.call("fit", "sample", group_by="g"),
        "moments": MODEL.call("moments", "sample", group_by=["g", "t"]),
    }
    for name, query in queries.items():
        warehouse.connection.sql(warehouse.sql(query)).write_parquet(f"{folder / name}.parquet")


@pytest.fixture(scope="module", params=["written now", "format 1"])
def stored(request, warehouse, tmp_path_factory):
    """A function from a file's name to the relation that reads it."""
    folder = FORMAT_1
    if request.param == "written now":
        folder = tmp_path_factory.mktemp("parquet")
        write_samples(warehouse, folder)
    return lambda name: f"read_parquet('{(FORMAT_1 if name == 'rows' else folder) / name}.parquet')"


def read_with(verb, warehouse, stored, fit="fit"):
    """Column → values, for the fitted rows in the order of EXACT, or for the groups."""
    query = MODEL.call(verb, stored(fit), stored("rows"), group_by="g")
    order = "order by g" if verb == "evaluate" else "where y is not null order by id"
    return warehouse.arrow(warehouse.sql(f"{query} {order}")).to_pydict()


def close_to(values):
    return pytest.approx(list(values), rel=1e-9)


@pytest.mark.parametrize(("name", "model"), [("fit", MODEL), ("robust_fit", ROBUST)])
def test_coefficients(warehouse, stored, name, model):
    assert_kept(judge_query(warehouse, f"select * from {stored(name)}", model, GROUPS))


def test_fit_moments(warehouse, stored):
    query = MODEL.call("fit_moments", stored("moments"), group_by="g")
    assert_kept(judge_query(warehouse, query, MODEL, GROUPS, has_rows=False))


def test_stored_moments_merge_with_new_ones(warehouse, stored):
    new = MODEL.call("moments", stored("rows"), group_by=["g", "t"])
    warehouse.store("batches", f"select * from {stored('moments')} union all {new}")
    query = MODEL.call("fit_moments", "batches", group_by="g")
    twice = {g: rows * 2 for g, rows in GROUPS.items()}
    assert_kept(judge_query(warehouse, query, MODEL, twice, has_rows=False))


def test_predict(warehouse, stored):
    got = read_with("predict", warehouse, stored)
    assert got["predicted"] == close_to(p for fit in EXACT for p in fit.predictions)
    assert got["pred_high"] == close_to(
        p + stdtrit(fit.df_residual, 0.975) * fit.sigma * math.sqrt((2 - slack) / row["w"])
        for fit in EXACT
        for row, p, slack in zip(fit.rows, fit.predictions, fit.slacks, strict=True)
    )
    assert set(got["is_extrapolation"]) == {False}


def test_predict_with_a_robust_covariance(warehouse, stored):
    """At x = 0 and the reference level, the band is the intercept's interval."""
    warehouse.store("origin", "select 0 as g, 0 as x1, 0 as x2, 'north' as region, 1 as w")
    [got] = warehouse.rows(ROBUST.call("predict", stored("robust_fit"), "origin", group_by="g"))
    fit = ExactFit(ROBUST, GROUPS[0])
    width = stdtrit(fit.df_residual, 0.975) * fit.std_errors["intercept"]
    assert got["conf_high"] == pytest.approx(fit.estimates["intercept"] + width, rel=1e-9)


def test_residuals(warehouse, stored):
    got = read_with("residuals", warehouse, stored)
    assert got["residual"] == close_to(e for fit in EXACT for e in fit.residuals)
    assert got["leverage"] == close_to(1 - slack for fit in EXACT for slack in fit.slacks)


def test_evaluate(warehouse, stored):
    got = read_with("evaluate", warehouse, stored)
    assert got["mean_abs_error"] == close_to(fmean(map(abs, fit.residuals)) for fit in EXACT)
    assert got["n_dropped"] == [fit.n_dropped for fit in EXACT]
