"""Tables large enough to be split between threads, and for rounding errors to pile up.

Rows are repeated many times, which keeps the exact answer cheap. It is also the worst case:
the same rounding error is made again and again, so a plain sum drifts.
"""

import random

import pytest

from support.promise import as_group_0, assert_kept, judge_query
from support.samples import hard_groups, model_of, table_of

pytestmark = pytest.mark.duckdb_only


def load_copies(warehouse, groups, order="g"):
    warehouse.load("distinct_rows", table_of(groups))
    warehouse.store(
        "sample",
        f"""select * from (select *, unnest(range(copies::int)) as copy from distinct_rows)
        order by {order}""",
    )


@pytest.fixture
def set_threads(warehouse):
    yield lambda count: warehouse.connection.execute(f"set threads = {count}")
    warehouse.connection.execute("reset threads")


@pytest.mark.parametrize(
    ("threads", "order"), [(1, "g, y"), (1, "x1 desc"), (4, "g, y"), (4, "hash(copy, y, g)")]
)
def test_row_order_and_threads_change_nothing_beyond_rounding(
    warehouse, set_threads, threads, order
):
    model = model_of(2, weighted=True)
    groups = {g: [r | {"copies": 200} for r in rows] for g, rows in hard_groups(model, 150).items()}
    set_threads(threads)
    load_copies(warehouse, groups, order)
    assert_kept(judge_query(warehouse, model.call("fit", "sample", group_by="g"), model, groups))


def million_rows(offset, noise):
    """Errors come in opposite pairs, so the intercept and the slope of x2 are next to zero.

    They are then held to their standard errors, which a million rows make small.
    """
    rng = random.Random(0)
    points = [(offset + 0.1 * k, rng.random(), rng.gauss(0, noise)) for k in range(1, 11)]
    return [
        {"x1": x1, "x2": x2, "y": 0.7 * x1 + sign * error, "w": 0.1, "copies": 50_000}
        for x1, x2, error in points
        for sign in (-1, 1)
    ]


@pytest.mark.parametrize(("offset", "noise"), [(0, 0.1), (20, 0.1), (1e9, 0.1), (20, 1e-6)])
def test_a_million_rows_of_few_distinct_values(warehouse, offset, noise):
    groups = {0: million_rows(offset, noise)}
    load_copies(warehouse, groups)
    plain, robust = model_of(2), model_of(2, weighted=True, std_errors="hc1")
    for model in (plain, robust):
        grouped = model.call("fit", "sample", group_by="g")
        assert_kept(judge_query(warehouse, grouped, model, groups))
        assert_kept(judge_query(warehouse, as_group_0(model.call("fit", "sample")), model, groups))

    warehouse.store("batches", plain.call("moments", "sample", group_by="g"))
    merged = plain.call("fit_moments", "batches", group_by="g")
    assert_kept(judge_query(warehouse, merged, plain, groups, has_rows=False))
