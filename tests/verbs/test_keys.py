"""Keys and levels of any type or collation: each row comes back once, or the call is refused."""

import itertools
import random
from math import e

import pytest

from support.calls import Call, Model, load, store
from support.figures import expect, one
from support.messages import rows_unless_refused

pytestmark = pytest.mark.duckdb_only

# Values that some of a family's types tell apart and others do not.
FAMILIES = {
    "text": (
        ["a", "A", "á", "b", "B"],
        ["k", "k collate nocase", "k collate noaccent"],
    ),
    "huge": (
        [str(2**100 + k) for k in range(5)],
        ["k::hugeint", "k::uhugeint", "k::decimal(38, 0)", "k::double"],
    ),
    "large": (
        [str(2**60 + k) for k in range(5)],
        ["k::bigint", "k::ubigint", "k::double", "k"],
    ),
    "small": (["1", "01", "2", "3", "4"], ["k::tinyint", "k::decimal(4, 1)", "k::float", "k"]),
    "times": (
        [f"2025-11-02 0{hour}:00:00.00000{hour % 2}" for hour in range(5)],
        ["k::timestamp", "k::timestamp_s", "k::timestamp::date"],
    ),
}
PAIRS = [
    pytest.param(values, *pair, id=f"{name}: {pair[0]}, {pair[1]}")
    for name, (values, kinds) in FAMILIES.items()
    for pair in itertools.product(kinds, repeat=2)
]


@pytest.mark.parametrize(("values", "in_fit", "in_data"), PAIRS)
def test_no_row_is_multiplied_or_lost(warehouse, values, in_fit, in_data):
    rng = random.Random(in_fit + in_data)
    keys = [*values, None] * 4
    rows = {"k": keys, "id": range(24), "x": [rng.random() for _ in keys]}
    source = load(warehouse, rows | {"y": [rng.random() for _ in keys]})
    for name, key in {"keyed_rows": in_fit, "keyed_data": in_data}.items():
        warehouse.store(name, f"select {key} as g, id, x, y from {source}")
    spec = {"y": "y", "x": "x", "group_by": "g"}
    warehouse.store("keyed_fit", Call("fit", "keyed_rows", **spec).select())

    scored = rows_unless_refused(warehouse, Call("residuals", "keyed_fit", "keyed_data", **spec))
    totals = rows_unless_refused(warehouse, Call("evaluate", "keyed_fit", "keyed_data", **spec))
    assert scored is None or sorted(row["id"] for row in scored) == list(range(24))
    assert totals is None or sum(row["n_obs"] + row["n_dropped"] for row in totals) == 24
    if in_fit == in_data:
        assert {row["fit_status"] for row in scored + totals} == {"ok"}


def test_a_collated_level_of_an_effect_multiplies_no_row(warehouse):
    rows = {"k": ["a", "A"] * 3, "x": [1, 2, 3, 5, 8, 9], "y": [1, 3, 4, 8, 9, 7]}
    model = Model(warehouse, rows, y="y", x="x", absorb="k")
    data = store(warehouse, f"select k collate nocase as k, x from {model.data}")
    scored = rows_unless_refused(warehouse, model.call("predict", model.table, data))
    assert scored is None or sorted(row["x"] for row in scored) == rows["x"]


@pytest.mark.every_platform
def test_collated_groups_and_levels_keep_their_collation_through_two_effects(warehouse):
    """In a balanced panel of 2 by 2, the slope is a ratio of differences in differences."""
    rows = {"g": "gGgG", "unit": "aAbB", "t": "pqPQ"}
    data = load(warehouse, {k: list(v) for k, v in rows.items()} | {"x": [1, 2, 3, 8]})
    keys = ", ".join(f"{name} collate nocase as {name}" for name in rows)
    twice = store(warehouse, f"select {keys}, x, x * x + e as y from {data}, range(2) as noise (e)")
    model = Model(warehouse, twice, y="y", x="x", group_by="g", absorb=["unit", "t"])
    expect(one(model.fit), fit_status="ok", df_residual=4, slope=(64 - 9 - 4 + 1) / (8 - 3 - 2 + 1))


@pytest.mark.parametrize("verb", ["fit", "moments"])
@pytest.mark.parametrize(
    ("levels", "texts"), [([1, 2], ["1", "2", "01"]), ([1.1, 1.2], ["1.1", "1.2", "1.10"])], ids=str
)
def test_texts_that_spell_one_number_are_not_one_level(warehouse, verb, levels, texts):
    data = load(warehouse, {"k": texts * 2, "y": [1, 5, 100, 3, 9, 200]})
    call = Call(verb, data, y="y", x="k", categorical={"k": levels})
    if rows := rows_unless_refused(warehouse, call):
        expect(one(rows), n_obs=4)


def test_another_spelling_is_not_predicted_as_the_level(warehouse):
    model = Model(
        warehouse, {"k": [1, 2] * 2, "y": [1, 5, 3, 9]}, y="y", x="k", categorical={"k": [1, 2]}
    )
    call = model.call("predict", model.table, load(warehouse, {"k": ["01", "1"]}))
    if rows := rows_unless_refused(warehouse, call):
        expect(one(rows, k="01"), predicted=None)
        expect(one(rows, k="1"), predicted=2)


def test_two_keys_and_an_expression_without_an_intercept(warehouse):
    rows = {"k": ["a"] * 6, "n": [1, 1, 1, 2, 2, 2], "x": [1, e, e**2] * 2, "y": [1, 3, 5] * 2}
    model = Model(warehouse, rows, y="y - 1", x="ln(x)", group_by=["k", "n"], intercept=False)
    for n in (1, 2):
        expect(one(model.fit, k="a", n=n), intercept=None, slope=2)


def test_two_keys_give_two_fits(warehouse):
    rows = {"k": ["a"] * 6, "n": [1, 1, 1, 2, 2, 2], "x": [1, 2, 3] * 2, "y": [3, 5, 7] * 2}
    model = Model(warehouse, rows, y="y", x="x", group_by=["k", "n"])
    for n in (1, 2):
        expect(one(model.fit, k="a", n=n), intercept=1, slope=2, n_obs=3)
