"""`fit_moments` with `cluster` and `lags` gives what `fit` gives on the rows."""

import numpy as np
import pytest

from support.calls import Call, load, store
from support.figures import expect, one

SIZE = 400
WIDE = ["a", *(f"v{n}" for n in range(7))]
LEVELS = {"x": ["a", "region"], "categorical": {"region": list(range(8))}}
WEEKS = {"cluster": "week"}

# The arguments of `moments` and `fit`, then those of `fit_moments` and `fit`.
CASES = {
    "clusters": ({"x": ["a", "event"]}, WEEKS),
    "lags": ({"x": ["a", "event"]}, WEEKS | {"lags": 2}),
    "an expression": ({"x": "a"}, {"cluster": "week % 5"}),
    "two ways, frequency": ({"x": "a", "frequency": "copies"}, {"cluster": ["week", "store"]}),
    "no intercept": ({"x": ["a", "v0"]}, WEEKS | {"intercept": False}),
    "a weight for each batch": ({"x": "a", "weights": "1 + store / 3"}, WEEKS),
    "a weight for each row": ({"x": "a", "weights": "w"}, WEEKS | {"df": "conventional"}),
    "far from zero": ({"x": {"a": "a + 1e9"}}, WEEKS),
    "wide, lags": ({"x": WIDE}, WEEKS | {"lags": 1}),
    "levels, two ways": (LEVELS, {"cluster": ["week", "store"]}),
}


@pytest.fixture(scope="module")
def data(warehouse):
    """Some rows have no week, and week 3 has no usable row. The event is in one week."""
    random = np.random.default_rng(0)
    week = random.integers(0, 25, SIZE)
    columns = {name: random.normal(size=SIZE) for name in WIDE}
    y = columns["a"] + random.normal(size=25)[week] + random.normal(size=SIZE)
    return load(
        warehouse,
        columns
        | {
            "g": np.arange(SIZE) % 2,
            "week": [int(w) or None for w in week],
            "store": random.integers(0, 9, SIZE),
            "region": random.integers(0, 8, SIZE),
            "event": 1.0 * (week == 7),
            "w": random.uniform(0.5, 2, SIZE),
            "copies": random.integers(1, 4, SIZE),
            "y": np.where(week == 3, np.nan, y),
        },
    )


def batches(data, **arguments):
    return Call("moments", data, y="y", group_by=["g", "week", "store"], **arguments)


@pytest.mark.parametrize(
    "name", [pytest.param(n, marks=[pytest.mark.every_platform] * (n == "lags")) for n in CASES]
)
def test_the_result_is_that_of_the_rows(warehouse, data, name):
    terms, errors = CASES[name]
    merged = Call("fit_moments", batches(data, **terms), group_by="g", **errors)
    if "lags" in errors:
        errors = {"std_errors": "hac", "order_by": "week", "lags": errors["lags"]}
    direct = Call("fit", data, y="y", group_by="g", **terms, **errors)
    ours, theirs = (store(warehouse, call.select()) for call in (merged, direct))

    for query, keys in [
        ("select * from {}", ["g"]),
        ("select * from {{{{ dbt_ols.coefficients('{}', group_by='g') }}}}", ["g", "term"]),
    ]:
        found, expected = (warehouse.rows(query.format(table)) for table in (ours, theirs))
        assert len(found) == len(expected)
        for row in expected:
            row.pop("_model", None)
            expect(one(found, **{key: row[key] for key in keys}), 1e-8, **row)
    assert any(term["p_value"] for term in found)


def test_weights_that_differ_within_a_batch_allow_only_conventional_tests(warehouse, data):
    with pytest.raises(Exception, match=r"differ in `weights`.*df='conventional'"):
        warehouse.rows(Call("fit_moments", batches(data, x="a", weights="w"), **WEEKS).select())


def test_periods_must_not_be_text(warehouse, data):
    call = Call("fit_moments", batches(data, x="a"), cluster="concat('w', week)", lags=1)
    with pytest.raises(Exception, match="is text"):
        warehouse.rows(call.select())


def test_diagnose_leaves_out_the_rows_without_a_cluster(warehouse, data):
    moments = Call("moments", data, y="y", x="a", group_by={"fortnight": "floor(week / 2)"})
    fit = Call("fit_moments", moments, cluster="fortnight")
    fitted = one(warehouse.rows(fit.select("n_obs")))
    expect(one(warehouse.rows(Call("diagnose", fit, data).select())), **fitted)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (WEEKS | {"order_by": "store"}, "running fit has classical errors"),
        (WEEKS | {"group_by": "week"}, "also in `group_by`"),
        ({"std_errors": "hac"}, "with `lags` Newey-West"),
        ({"lags": 2}, "Say what the periods are"),
        ({"cluster": ["week", "store"], "lags": 2}, "one group of the moments"),
        (WEEKS | {"lags": -1}, "as a whole number"),
        ({"cluster": ["g", "week", "store"]}, "one or two"),
    ],
)
def test_arguments_that_do_not_go_together(warehouse, arguments, message):
    with pytest.raises(Exception, match=message):
        warehouse.compile(Call("fit_moments", batches("t", x="a"), **arguments).select())
