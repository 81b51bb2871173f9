"""Where terms were dropped, a question has an answer only if it does not matter which."""

import pytest

from support.calls import Call, Model, load
from support.experiment import ARMS, VISITORS, without
from support.figures import TEST_COLUMNS, expect, nulls, one, where
from support.old_formats import released
from support.textbook import Textbook

duckdb_only = pytest.mark.duckdb_only
NOTHING = nulls(*TEST_COLUMNS, "mean", "reference_mean", "lift", "p_adjusted")
STORES = {
    "store": [1, 1, 2, 2, 3, 3, 4, 4],
    "region": ["north"] * 4 + ["south"] * 4,
    "y": [9, 11, 19, 21, 29, 31, 39, 41],
}
LEVELS = {"store": [1, 2, 3, 4], "region": ["north", "south"]}


def assert_only_pairs(rows, status, **differences):
    """A pair such as `of_2_1` has that difference, and every other pair has no figure."""
    assert len(rows) == 6
    for row in rows:
        estimate = differences.get(f"of_{row['compared_level']}_{row['reference_level']}")
        expect(row, fit_status=status, **{"estimate": estimate} if estimate else NOTHING)


@pytest.mark.parametrize(
    ("x", "verb"),
    [
        pytest.param(["region", "store"], "fit", marks=pytest.mark.every_platform),
        pytest.param(["store", "region"], "fit", marks=duckdb_only),
        pytest.param(["region", "store"], "moments", marks=duckdb_only),
    ],
)
def test_stores_are_compared_only_within_their_region(warehouse, x, verb):
    made = Call(verb, load(warehouse, STORES), y="y", x=x, categorical=LEVELS)
    warehouse.store("nested", (made if verb == "fit" else Call("fit_moments", made)).select())
    rows = warehouse.rows(Call("compare", "nested", by="store", pairs="all").select())
    assert_only_pairs(rows, "collinear", of_2_1=10, of_4_3=10)
    expect(one(rows, compared_level="4", reference_level="3"), std_error=2**0.5, mean=None)


@duckdb_only
def test_arms_are_compared_only_where_stores_link_them(warehouse):
    rows = {"store": [0, 0, 1, 1, 2, 2, 3, 3], "arm": list("ABABCDCD")}
    rows["y"] = [1, 3, 2, 5, 10, 17, 20, 26]
    terms = {"x": "arm", "categorical": {"arm": list("ABCD")}, "absorb": "store"}
    model = Model(warehouse, rows, y="y", **terms)
    assert_only_pairs(
        model.ask("compare", by="arm", pairs="all"), "collinear", of_B_A=2.5, of_D_C=6.5
    )
    # Every test of all the arms is one of B against A and of D against C.
    expect(one(model.ask("anova")), df=2, f_statistic=(2.5**2 + 6.5**2) / 2 / 0.25)


@duckdb_only
@pytest.mark.parametrize("names", [["age", "twice", "before"], ["before", "twice", "age"]])
def test_a_term_and_its_multiple_are_known_only_together(warehouse, names):
    x = {name: "2 * age" if name == "twice" else name for name in names}
    model = Model(warehouse, VISITORS.to_dict("list"), y="y", x=x)
    textbook = Textbook(VISITORS, "y", ["age", "before"])
    for name in ("age", "twice"):
        expect(one(model.ask("anova"), predictor=name), **nulls("df", "f_statistic", "vif"))
        expect(one(model.ask("slopes", of=name)), fit_status="collinear", **nulls(*TEST_COLUMNS))
    expect(one(model.ask("anova"), predictor="before"), 1e-8, **textbook.anova("before"))
    expect(one(model.ask("anova", tests={"t": ["age", "twice"]})), 1e-8, **textbook.anova("age"))
    both = one(model.ask("contrast", contrasts={"a year": {"age": 1, "twice": 2}}))
    expect(both, **textbook.contrast({"age": 1}))


@duckdb_only
def test_a_small_share_in_a_total_is_still_a_dependency(warehouse):
    x = {"age": "age", "fee": "before / 1e6", "w": "w", "total": "age + before / 1e6"}
    model = Model(warehouse, VISITORS.to_dict("list"), y="y", x=x)
    expect(one(model.ask("slopes", of="fee")), estimate=None)
    slope = Textbook(VISITORS, "y", ["age", "before", "w"]).contrast({"w": 1})
    expect(one(model.ask("slopes", of="w")), **slope)


@duckdb_only
def test_a_penalised_group_that_lacks_the_reference_compares_its_other_levels(warehouse):
    rows = without(spend="A").query("metric == 'spend'").to_dict("list")
    model = Model(warehouse, rows, y="y", x=["age", "arm"], categorical={"arm": ARMS}, ridge=0.5)
    pairs = model.ask("compare", by="arm", pairs="all")
    estimate = one(model.coefficients(), term="arm=C")["estimate"]
    expect(one(pairs, reference_level="B"), estimate=estimate)
    assert [row["estimate"] for row in where(pairs, reference_level="A")] == [None, None]


@duckdb_only
def test_format_2_does_not_say_why_a_term_was_dropped(warehouse):
    """Its groups are STORES as they are, all in one region, and those without the first store."""
    call = Call("compare", released("collinear_fit", 2), by="store", pairs="all")
    rows = warehouse.rows(call.select())
    assert_only_pairs(where(rows, g="nested"), "collinear")
    assert_only_pairs(where(rows, g="no reference"), "ok", of_3_2=10, of_4_2=20, of_4_3=10)
    assert None not in [row["p_value"] for row in where(rows, g="whole")]
