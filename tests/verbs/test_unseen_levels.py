"""A row with a level that its group's fit never saw gets no figures, and a status that says why."""

import itertools

import pytest

from support.calls import Model
from support.figures import expect, one

ARMS = {"arm": ["a", "b", "c"]}
# Group 1 never had the arm c.
FITTED = {
    "g": [0] * 6 + [1] * 4,
    "arm": [*"aabbcc", *"aabb"],
    "y": [1, 3, 4, 6, 7, 9, 1, 3, 4, 6],
}
NEW = {"g": [0, 0, 1, 1, 2], "arm": ["c", None, "c", "b", "a"], "y": [8, 8, 8, 6, 8]}


def outcomes(rows, *keys):
    return {
        tuple(row[key] for key in keys): (row["predicted"] is not None, row["fit_status"])
        for row in rows
    }


@pytest.fixture(scope="module")
def arms(warehouse):
    return Model(warehouse, FITTED, y="y", x="arm", categorical=ARMS, group_by="g")


@pytest.mark.parametrize(
    "verb", [pytest.param("predict", marks=pytest.mark.every_platform), "residuals"]
)
def test_only_a_level_that_is_there_can_be_unseen(arms, verb):
    assert outcomes(arms.ask(verb, data=NEW), "g", "arm") == {
        (0, "c"): (True, "ok"),
        (0, None): (False, "ok"),
        (1, "c"): (False, "unseen_level"),
        (1, "b"): (True, "ok"),
        (2, "a"): (False, "no_fit"),
    }


def test_a_level_that_was_not_listed_is_unseen(arms):
    expect(one(arms.predict({"g": [0], "arm": ["z"]})), predicted=None, fit_status="unseen_level")


def test_evaluate_says_that_it_left_such_a_row_out(arms):
    rows = arms.evaluate(NEW)
    expect(one(rows, g=0), n_obs=1, n_dropped=1, fit_status="ok")
    expect(one(rows, g=1), n_obs=1, n_dropped=1, rmse=1, fit_status="unseen_level")
    expect(one(rows, g=2), n_obs=0, fit_status="no_fit")


@pytest.mark.parametrize("missing", list(itertools.product("abc", "pq")), ids="".join)
def test_a_pair_of_levels_that_no_row_had_is_unseen(warehouse, missing):
    pairs = list(itertools.product("abc", "pq"))
    arm, side = zip(*[pair for pair in pairs if pair != missing] * 3, strict=True)
    data = {"arm": arm, "side": side, "y": [n * n for n in range(15)], "w": [0.1, 0.7, 3] * 5}
    terms = {"categorical": ARMS | {"side": ["p", "q"]}, "interactions": [["arm", "side"]]}
    model = Model(warehouse, data, y="y", x=["arm", "side"], weights="w", **terms)
    new = {"arm": [*"aabbcc"], "side": [*"pq"] * 3, "w": [1] * 6}
    assert outcomes(model.predict(new), "arm", "side") == {
        pair: (False, "unseen_level") if pair == missing else (True, "collinear") for pair in pairs
    }


@pytest.mark.duckdb_only
@pytest.mark.parametrize("verb", ["predict", "explain"])
def test_absorbed_levels_must_be_seen_and_linked(warehouse, verb):
    """Shops 1 and 2 share the weeks 1 and 2, and shops 3 and 4 the weeks 3 and 4."""
    data = {
        "shop": [1, 1, 2, 2, 3, 3, 4, 4] * 2,
        "week": [1, 2, 1, 2, 3, 4, 3, 4] * 2,
        "x": [n * n % 7 for n in range(16)],
        "y": [n**3 % 11 for n in range(16)],
    }
    model = Model(warehouse, data, y="y", x="x", absorb=["shop", "week"])
    new = {"shop": [1, 1, 9, 1, None], "week": [2, 3, 1, 9, 1], "x": [1] * 5}
    rows = [{"predicted": row.get("contribution")} | row for row in model.ask(verb, data=new)]
    assert outcomes(rows, "shop", "week") == {
        (1, 2): (True, "ok"),
        (1, 3): (False, "unseen_level"),
        (9, 1): (False, "unseen_level"),
        (1, 9): (False, "unseen_level"),
        (None, 1): (False, "ok"),
    }


def test_a_reader_may_leave_the_levels_to_the_stored_fit(arms):
    row = one(arms.predict({"g": [0], "arm": ["c"]}, categorical=["arm"], reference={"arm": "b"}))
    expect(row, predicted=8, fit_status="ok")
    assert len(arms.ask("coefficients", x="arm", categorical="arm", group_by="g")) == 6


@pytest.mark.every_platform
def test_any_text_is_a_level_of_its_own(warehouse):
    labels = ["", "%E", "%25", "a,b", "a;x=1", "it's", " ", "é\\n$1", "None"]
    data = {"k": labels * 2, "y": [n + miss for miss in (-1, 1) for n in range(len(labels))]}
    name = "k; (1,2) [=%]"
    model = Model(warehouse, data, y="y", x={name: "k"}, categorical={name: labels})
    predicted = {row["k"]: row["predicted"] for row in model.predict()}
    assert predicted == pytest.approx({label: n for n, label in enumerate(labels)})
