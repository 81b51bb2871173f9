"""However the rows are split into batches, `fit_moments` gives the fit of all the rows."""

import random

import pytest

from support.promise import as_group_0, assert_kept, judge_query
from support.samples import EVERY_KIND_OF_MODEL, hard_groups, model_of, table_of

duckdb_only = pytest.mark.duckdb_only


def split_into_batches(rows, rng):
    """The rows with a batch `t`: one batch, one a row, or some, of sorted or of mixed rows."""
    count = rng.choice([1, 2, 5, len(rows)])
    if rng.random() < 0.5:
        rows = sorted(rows, key=lambda row: row["x1"] or 0)
    batched = [row | {"t": i * count // len(rows)} for i, row in enumerate(rows)]
    without_usable_rows = [rows[0] | {"t": t, "y": None} for t in (-1, count) if rng.random() < 0.3]
    return batched + without_usable_rows


def store_batches(warehouse, model, groups):
    """Split the groups, and store their moments as `batches`."""
    groups = {g: split_into_batches(rows, random.Random(g)) for g, rows in groups.items()}
    warehouse.load("sample", table_of(groups))
    warehouse.store("batches", model.call("moments", "sample", group_by=["g", "t"]))
    return groups


def judge_merged(warehouse, model, groups):
    query = model.call("fit_moments", "batches", group_by="g")
    return judge_query(warehouse, query, model, groups, has_rows=False)


@pytest.mark.parametrize(
    "name",
    [
        pytest.param(name, marks=() if name == "weights and levels" else duckdb_only)
        for name, model in EVERY_KIND_OF_MODEL.items()
        if model.std_errors == "classical"
    ],
)
def test_merged_batches_are_right_or_flagged(warehouse, name):
    model = EVERY_KIND_OF_MODEL[name]
    groups = store_batches(warehouse, model, hard_groups(model, 300, seed=2))
    verdicts = judge_merged(warehouse, model, groups)
    assert_kept(verdicts)
    assert sum(verdict.status == "ok" for verdict in verdicts.values()) > 75


@duckdb_only
def test_merged_batches_keep_the_range_of_each_predictor(warehouse):
    model = model_of(2, weighted=True)
    groups = store_batches(warehouse, model, hard_groups(model, 100))
    warehouse.store("merged", model.call("fit_moments", "batches", group_by="g"))

    probes = {}
    for g, rows in groups.items():
        if usable := [row for row in rows if model.is_usable(row)]:
            probes[g] = [
                usable[0] | {name: edge + nudge * outwards * (abs(edge) or 1), "c": nudge > 0}
                for name in model.x
                for extreme, outwards in [(min, -1), (max, 1)]
                for edge in [extreme(row[name] for row in usable)]
                for nudge in (0, 3e-16)
            ]
    warehouse.load("probes", table_of(probes, c="bool"))
    rows = warehouse.rows(model.call("predict", "merged", "probes", group_by="g"))
    assert [row["is_extrapolation"] for row in rows] == [row["c"] for row in rows]


@duckdb_only
def test_every_column_is_that_of_a_direct_fit(warehouse):
    model, rng = model_of(1, weighted=True), random.Random(0)

    def rows(xs, y):
        return [{"x1": 1e9 + x, "y": y(x), "w": rng.uniform(0.5, 2)} for x in xs]

    groups = {
        "ok": rows(range(20), lambda x: rng.gauss(x, 3)),
        "perfect_fit": rows(range(20), lambda x: 2 * x),
        "collinear": rows([7] * 20, lambda x: rng.random()),
        "too_few_rows": rows([1, 2], lambda x: x * x),
        "no_rows": rows(range(5), lambda x: None),
    }
    store_batches(warehouse, model, dict(enumerate(groups.values())))
    direct, merged = (
        warehouse.rows(f"select * exclude (_model) from ({query}) order by g")
        for query in (
            model.call("fit", "sample", group_by="g"),
            model.call("fit_moments", "batches", group_by="g"),
        )
    )
    assert [fit["fit_status"] for fit in merged] == list(groups)
    for got, expected in zip(merged, direct, strict=True):
        figures = {k: pytest.approx(v, rel=1e-9) for k, v in expected.items() if type(v) is float}
        assert got == expected | figures


@duckdb_only
def test_groups_roll_up_into_one_fit(warehouse):
    model, rng = model_of(2, regions=True), random.Random(0)
    groups = {
        g: [
            {"x1": 1e12 + rng.gauss(g, 1), "x2": rng.random(), "y": rng.gauss(g, 1), "region": r}
            for r in rng.choices(model.categorical["region"], k=3)
        ]
        for g in range(20)
    }
    everything = [row for rows in store_batches(warehouse, model, groups).values() for row in rows]
    query = as_group_0(model.call("fit_moments", "batches"))
    assert_kept(judge_query(warehouse, query, model, {0: everything}, has_rows=False))
