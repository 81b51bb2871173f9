"""Two-way clusters, Newey-West and `frequency` against exact arithmetic."""

import random
from dataclasses import replace

import pytest

from support.calls import few_on_spark
from support.panels import panels
from support.promise import assert_kept, judge_fit, judge_query
from support.samples import EVERY_KIND_OF_MODEL, hard_groups, model_of, table_of

duckdb_only = pytest.mark.duckdb_only
RICH = {"weighted": True, "regions": True}
TWO_WAY = {"std_errors": "cluster", "cluster": ["c", "t"]}
HAC = {"std_errors": "hac", "order_by": "t"}
COUNTED = {"frequency": "copies"}

MODELS = {
    "two-way": model_of(1, **TWO_WAY),
    "two-way, weights and levels": model_of(2, **TWO_WAY, **RICH),
    "wide two-way, no intercept": model_of(7, **TWO_WAY, intercept=False),
    "hac": model_of(1, **HAC, lags=3),
    "hac, weights and levels": model_of(2, **HAC, **RICH, lags=1),
    "hac, more lags than periods": model_of(2, **HAC, lags=100, intercept=False),
    "wide hac": model_of(7, **HAC, lags=4),
    "frequency": model_of(1, **COUNTED),
    "frequency, two-way": model_of(1, **COUNTED, **TWO_WAY),
    "frequency, hac": model_of(2, **COUNTED, **HAC, lags=2),
    **{
        f"frequency, {name}": replace(EVERY_KIND_OF_MODEL[name], **COUNTED)
        for name in (
            *("weights and levels", "ridge", "hc1, weights, no intercept"),
            *("hc2, weights and levels", "hc3, weights", "cluster"),
        )
    },
}


def timed_groups(model, count):
    """Hard groups whose periods are unevenly spaced, shared or not, and now and then NULL."""
    rng, groups = random.Random(0), hard_groups(model, count, seed=5)
    for rows in groups.values():
        periods = rng.sample(range(-500, 500), rng.choice([1, 2, 5, 12, 12, 1000, 1000]))
        for row in rows:
            row["t"] = rng.choice(periods) if rng.random() < 0.98 else None
            if model.frequency:
                row["copies"] = rng.choice([1, 1, 2, 5, 300])
    return groups


@pytest.mark.parametrize(
    "model", few_on_spark(MODELS, "hac", "two-way", "frequency, hc3, weights", is_quick=True)
)
def test_every_group_is_right_or_flagged(warehouse, model):
    verdicts = judge_fit(warehouse, model, timed_groups(model, 200))
    assert_kept(verdicts)
    assert sum(verdict.status == "ok" for verdict in verdicts.values()) > 15


@duckdb_only
def test_no_lags_is_clustering_by_period(warehouse):
    """The groups have fewer periods than residual degrees of freedom, so the tests agree too."""
    clustered = model_of(1, weighted=True, std_errors="cluster", cluster="t")
    groups = {g: rows for g, rows in panels(60).items() if sum(map(clustered.is_usable, rows)) > 15}
    warehouse.load("sample", table_of(groups))
    query = model_of(1, weighted=True, **HAC, lags=0).call("fit", "sample", group_by="g")
    assert_kept(judge_query(warehouse, query, clustered, groups))


@duckdb_only
def test_a_negative_variance_is_null(warehouse):
    model = model_of(1, std_errors="cluster", cluster=["unit", "t"])
    verdicts = judge_fit(warehouse, model, panels(100))
    assert_kept(verdicts)
    negative = [v for v in verdicts.values() if None in v.exact.std_errors.values()]
    assert "no_std_errors" in {verdict.status for verdict in negative}


@duckdb_only
def test_moments_count_frequencies(warehouse):
    model = MODELS["frequency, weights and levels"]
    groups = timed_groups(model, 150)
    warehouse.load("sample", table_of(groups))
    warehouse.store("batches", model.call("moments", "sample", group_by=["g", "t"]))
    query = model.call("fit_moments", "batches", group_by="g")
    assert_kept(judge_query(warehouse, query, model, groups, has_rows=False))
