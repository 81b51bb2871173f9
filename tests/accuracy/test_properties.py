"""`fit` against exact arithmetic, on hundreds of very different groups in one table."""

import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support.promise import as_group_0, assert_kept, judge_fit, judge_query
from support.samples import EVERY_KIND_OF_MODEL, REGIONS, hard_groups, model_of, table_of

ALSO_ON_SPARK = {"one term", "wide", "weights and levels", "cluster"}


@pytest.mark.parametrize(
    "name",
    [
        pytest.param(name, marks=() if name in ALSO_ON_SPARK else pytest.mark.duckdb_only)
        for name in EVERY_KIND_OF_MODEL
    ],
)
def test_every_group_is_right_or_flagged(warehouse, name):
    model = EVERY_KIND_OF_MODEL[name]
    verdicts = judge_fit(warehouse, model, hard_groups(model, 400))
    assert_kept(verdicts)
    assert sum(verdict.status == "ok" for verdict in verdicts.values()) > 100


@pytest.mark.duckdb_only
@pytest.mark.parametrize("kind", ["classical", "hc0", "hc1", "hc2", "hc3", "cluster"])
def test_degenerate_designs_under_each_kind_of_standard_error(warehouse, kind):
    rng, regions = random.Random(0), REGIONS["region"]
    rows = [
        {"x1": 1e9 + rng.randrange(99), "x2": rng.random(), "y": rng.gauss(0, 1)}
        | {"w": rng.uniform(1, 9), "c": i % 10, "region": regions[i % 4]}
        for i in range(40)
    ]
    cases = {
        "zero weights": [row | {"w": 0.0} if row["c"] < 3 else row for row in rows],
        "missing level": [row for row in rows if row["region"] != "east"],
        "missing reference": [row for row in rows if row["region"] != "north"],
        "level with one row": [rows[3], *(row for row in rows if row["region"] != "west")],
        "fewer clusters than terms": [row | {"c": row["c"] % 3} for row in rows],
        "one cluster": [row | {"c": 0} for row in rows],
        "collinear": [row | {"x2": 2 * row["x1"] + 1} for row in rows],
    }
    model = model_of(2, weighted=True, regions=True, std_errors=kind)
    verdicts = judge_fit(warehouse, model, dict(enumerate(cases.values())))
    assert_kept(dict(zip(cases, verdicts.values(), strict=True)))


MAGNITUDES = st.floats(1e-30, 1e30) | st.floats(-1e30, -1e-30)
VALUES = MAGNITUDES | st.sampled_from([0.0, 1.0, 0.3, 0.1 + 0.2, None])
ROWS = st.lists(st.fixed_dictionaries(dict.fromkeys(["x1", "x2", "y"], VALUES)), min_size=1)


@pytest.mark.duckdb_only
@settings(derandomize=True, database=None, deadline=None, max_examples=25)
@given(st.lists(ROWS, min_size=5, max_size=10))
def test_any_mix_of_magnitudes_within_a_column(warehouse, groups):
    assert_kept(judge_fit(warehouse, model_of(2), dict(enumerate(groups))))


@pytest.mark.duckdb_only
def test_a_fit_without_groups_is_as_accurate(warehouse):
    model = model_of(2, weighted=True)
    query = as_group_0(model.call("fit", "sample"))
    for rows in hard_groups(model, 15).values():
        warehouse.load("sample", table_of({0: rows}))
        assert_kept(judge_query(warehouse, query, model, {0: rows}))


@pytest.mark.duckdb_only
def test_intercept_near_zero_far_from_the_data(warehouse):
    rng = random.Random(0)
    xs = [1e9 + i for i in range(3000)]
    groups = {
        g: [{"x1": x, "y": slope * x + rng.gauss(0, 5e-4)} for x in xs]
        for g, slope in enumerate([0.7, -0.9, 1.3])
    }
    assert_kept(judge_fit(warehouse, model_of(1), groups))


@pytest.mark.duckdb_only
@pytest.mark.parametrize("kind", ["hc0", "cluster"])
def test_robust_errors_where_two_rows_outweigh_the_rest(warehouse, kind):
    """The heavy rows' residuals are tiny. More than the promise is asked of their digits."""
    points = [(1, 1.1), (2, 2.3), (3, 2.9), (4, 4.7), (5, 5.2)]
    groups = {
        decades: [
            {"x1": x, "y": y, "c": x, "w": 10.0 ** (decades if x in (1, 5) else -decades)}
            for x, y in points
        ]
        for decades in range(6)
    }
    verdicts = judge_fit(warehouse, model_of(1, weighted=True, std_errors=kind), groups)
    assert_kept(verdicts)
    assert max(verdict.errors["std_error"] for verdict in verdicts.values()) < 1e-9


@pytest.mark.duckdb_only
def test_ridge_keeps_a_term_that_varies_in_its_last_places_only(warehouse):
    rows = [{"x1": 1e15 + x, "y": y} for x, y in [(0, 1), (0.125, 2), (0.25, 4), (0.5, 5)]]
    assert_kept(judge_fit(warehouse, model_of(1, ridge=1e-6), {0: rows}))
