"""The rules of `absorb` and `effects`. Their arithmetic is judged in accuracy/test_absorbed.py."""

from datetime import date, timedelta
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest

from support.calls import Call, Model
from support.figures import expect, one
from support.messages import assert_refused
from support.project import DbtError
from support.textbook import Textbook

pytestmark = pytest.mark.duckdb_only

# Shops 0 and 1 are open in the weeks 0 to 2, and shops 2 and 3 in the weeks 3 to 5.
CELLS = [(shop, week + 3 * (shop // 2)) for shop in range(4) for week in range(3)] * 2
random = np.random.default_rng(5)
SALES = pd.DataFrame(CELLS, columns=["shop", "week"]).assign(x=random.normal(size=24), g="a")
SALES["y"] = SALES.x + SALES.shop - SALES.week + random.normal(size=24)
BY_SHOP = Textbook(SALES, "y", ["x", "shop"], categorical={"shop": [0, 1, 2, 3]})
SLOPE = BY_SHOP.coefficients()[1]


@pytest.fixture(scope="module")
def shops(warehouse):
    return Model(warehouse, SALES.to_dict("list"), y="y", x="x", absorb="shop", group_by="g")


@pytest.fixture(scope="module")
def both(warehouse, shops):
    return Model(warehouse, shops.data, y="y", x="x", absorb=["shop", "week"])


def test_the_summary_is_that_of_dummies_but_tests_the_slopes_alone(shops):
    own = {"intercept": None, "slope": SLOPE["estimate"], "correlation": None}
    own |= {"f_statistic": SLOPE["statistic"] ** 2, "p_value": SLOPE["p_value"]}
    expect(one(shops.fit), **BY_SHOP.fit() | own)
    expect(one(shops.coefficients()), term_index=1, **SLOPE)


def test_only_an_absorbed_fit_has_within_r_squared(warehouse, shops):
    plain = Model(warehouse, shops.data, y="y", x="x", group_by="g")
    assert [name for name in one(shops.fit) if name != "within_r_squared"] == list(one(plain.fit))
    assert "within_r_squared" in one(shops.fit)


def test_effects_has_the_groups_and_then_its_columns(shops):
    schema = shops.read("effects").schema
    assert schema.names == ["g", "effect", "level", "estimate", "n_obs", "fit_status"]
    assert [str(kind) for kind in schema.types[2:5]] == ["string", "double", "int64"]


def test_effects_and_errors_under_curves_and_interactions(warehouse):
    rows = SALES.assign(arm=["a", "b"] * 12, square=SALES.x**2)
    rows = rows.assign(
        **{name: rows[name[:-2]] * (rows.arm == "b") for name in ("x_b", "square_b")}
    )
    levels = {"arm": ["a", "b"]}
    x = ["x", "square", "arm", "x_b", "square_b", "shop"]
    result = Textbook(rows, "y", x, categorical=levels | {"shop": [0, 1, 2, 3]}).result

    terms = {"curves": {"x": {"degree": 2}}, "interactions": [["x", "arm"]], "categorical": levels}
    model = Model(warehouse, rows.to_dict("list"), y="y", x=["x", "arm"], absorb="shop", **terms)
    slope = one(model.coefficients(), term="x^2:arm=b")
    expect(slope, estimate=result.params["square_b"], std_error=result.bse["square_b"])
    for shop in range(4):
        estimate = result.params["intercept"] + result.params.get(f"shop={shop}", 0)
        expect(one(model.ask("effects"), level=str(shop)), estimate=estimate)


LEVELS = {
    "text": (["a", "A", "", "NA"], "NA"),
    "codes that spell one number": (["1", "1.0", "+1", "01"], "01"),
    "date": ([date(2025, 1, 1) + timedelta(k) for k in range(4)], "2025-01-04"),
    "decimal": ([Decimal(k) / 4 for k in (2, 4, 5, 7)], "1.75"),
    "integers that share a double": ([2**60 + k for k in range(4)], str(2**60 + 3)),
}


@pytest.mark.parametrize(("levels", "last"), LEVELS.values(), ids=LEVELS)
def test_levels_may_be_of_any_type(warehouse, levels, last):
    rows = SALES.to_dict("list") | {"key": [levels[shop] for shop in SALES.shop]}
    model = Model(warehouse, rows, y="y", x="x", absorb={"outlet": "key"})
    expect(one(model.coefficients()), **SLOPE)
    estimates = BY_SHOP.result.params
    effect = one(model.ask("effects"), effect="outlet", level=last)
    expect(effect, estimate=estimates["intercept"] + estimates["shop=3"], n_obs=6)
    expect(one(model.predict(), x=SALES.x[0]), **BY_SHOP.predict()[0])


def test_an_unseen_level_is_not_predicted(shops):
    new = {"g": ["a"] * 3, "shop": [0, 9, None], "x": [0.0] * 3, "y": [1.0] * 3}
    predicted = {0: BY_SHOP.result.params["intercept"], 9: None, None: None}
    for shop, value in predicted.items():
        expect(one(shops.predict(new), shop=shop), predicted=value)
        expect(one(shops.residuals(new), shop=shop), residual=value and 1 - value)
    expect(one(shops.evaluate(new)), n_obs=1, n_dropped=2)


def test_levels_of_different_components_are_not_predicted(both):
    pairs = {(0, 1): True, (3, 5): True, (0, 4): False, (2, 0): False, (0, 9): False}
    shop, week = zip(*pairs, strict=True)
    rows = both.predict({"shop": shop, "week": week, "x": [0.0] * 5})
    assert {(r["shop"], r["week"]): r["predicted"] is not None for r in rows} == pairs
    expect(one(both.fit), df_residual=24 - 1 - (4 + 6 - 2))


@pytest.mark.parametrize("name", ["shops", "both"])
def test_a_view_gives_the_figures_of_a_table(warehouse, request, name):
    model = request.getfixturevalue(name)
    query = Call("coefficients", Call("fit", model.data, **model.specification)).select()
    expect(one(warehouse.rows(query, "view")), **one(model.coefficients()))


def test_no_usable_row(warehouse, both):
    empty = Model(warehouse, f"select * from {both.data} where false", **both.specification)
    expect(one(empty.fit), fit_status="no_rows", n_obs=0, slope=None, within_r_squared=None)
    assert {row["predicted"] for row in empty.predict(both.data)} == {None}


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"absorb": "shop", "intercept": False}, ["absorb", "intercept"]),
        ({"absorb": ["shop", "week", "g"]}, ["absorb"]),
        ({"absorb": ["shop", "week"], "std_errors": "hc2"}, ["hc2"]),
        ({"absorb": ["shop", "week"], "std_errors": "hc3"}, ["hc3"]),
    ],
    ids=["no intercept", "three effects", "two with hc2", "two with hc3"],
)
def test_a_wrong_fit_is_refused(warehouse, shops, changes, words):
    assert_refused(warehouse, Call("fit", shops.data, y="y", x="x", **changes), *words)


def test_moments_does_not_take_absorb(project):
    project.models(batches=Call("moments", "t", y="y", x="x", absorb="shop").select())
    with pytest.raises(DbtError, match="absorb"):
        project.run("compile")


@pytest.mark.parametrize("absorb", [[], "week"], ids=["none", "another"])
def test_scoring_needs_the_fits_effects(warehouse, shops, absorb):
    assert_refused(warehouse, shops.call("predict", shops.table, shops.data, absorb=absorb), "shop")
