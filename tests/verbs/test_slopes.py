"""`slopes`: the change in y for one more unit of a number, by level and at points of a curve."""

from datetime import date, timedelta

import numpy as np
import pytest

from support.averaging import Averaging
from support.calls import Call, Model
from support.experiment import ARMS, VISITORS
from support.figures import TEST_COLUMNS, expect, one
from support.messages import assert_refused

duckdb_only = pytest.mark.duckdb_only
ARGUMENTS = {
    "y": "y",
    "x": ["age", "arm", "before"],
    "categorical": {"arm": ARMS},
    "curves": {"age": {"degree": 2, "center": 30}},
    "interactions": [["age", "arm"]],
}
EPOCH, START = date(1970, 1, 1), date(2025, 3, 1)


@pytest.fixture(scope="module")
def model(warehouse):
    return Model(warehouse, VISITORS.to_dict("list"), **ARGUMENTS)


@pytest.mark.every_platform
def test_a_curve_has_a_slope_at_each_value_and_level(model):
    rows, oracle = (
        model.ask("slopes", of="age", by="arm", at=[25, 32.5]),
        Averaging(VISITORS, **ARGUMENTS),
    )
    assert list(rows[0]) == ["level", "x", *TEST_COLUMNS, "fit_status"]
    assert len(rows) == 6
    for arm in ARMS:
        for x in (25, 32.5):
            expect(one(rows, level=arm, x=x), 1e-8, **oracle.slope("age", x, arm=arm))


@duckdb_only
def test_a_plain_numbers_slope_is_its_coefficient(model):
    term = one(model.coefficients(level=0.8), term="before")
    row = one(model.ask("slopes", of="BEFORE", level=0.8))
    expect(row, level=None, x=None, **{name: term[name] for name in TEST_COLUMNS})


@duckdb_only
def test_values_may_be_dates_and_a_bend_has_the_slope_after_it(warehouse):
    days = np.arange(20)
    rows = {"day": [START + timedelta(int(n)) for n in days], "y": days + 2 * (days - 10).clip(0)}
    model = Model(warehouse, rows, y="y", x="day", curves={"day": {"bends": ["2025-03-11"]}})
    slopes = model.ask("slopes", of="day", at=["2025-03-10 12:00", "2025-03-11"])
    first = (START - EPOCH).days
    expect(one(slopes, x=first + 9.5), estimate=1, p_value=0, fit_status="perfect_fit")
    expect(one(slopes, x=first + 10), estimate=3)
    expect(one(model.ask("slopes", of="day", at="2025-04-01")), estimate=3)


@duckdb_only
def test_the_category_may_be_made_from_the_number_but_not_hidden_in_a_third_term(warehouse, model):
    terms = {"x": {"age": "age", "old": "age > 30"}, "categorical": {"old": [False, True]}}
    split = Model(warehouse, model.data, y="y", interactions=[["age", "old"]], **terms)
    young = VISITORS[VISITORS.age <= 30]
    row = one(split.ask("slopes", of="age", by="old"), level="false")
    expect(row, estimate=np.polyfit(young.age, young.y, 1)[0])

    x = {"age": "age", "arm": "arm", "age_in_b": "(arm = 'B')::int * age"}
    by_hand = Model(warehouse, model.data, y="y", x=x, categorical={"arm": ARMS})
    call = Call("slopes", by_hand.table, of="age", by="arm")
    assert_refused(warehouse, call, "age_in_b", "interactions")


@duckdb_only
@pytest.mark.parametrize(("verb", "argument"), [("slopes", "of"), ("line", "along")])
def test_a_square_made_by_hand_is_never_held_still(warehouse, model, verb, argument):
    x = {"age": "age", "square": "age * age", "before": "before"}
    by_hand = Model(warehouse, model.data, y="y", x=x)
    assert_refused(warehouse, Call(verb, by_hand.table, **{argument: "age"}), "square", "curves")
    assert by_hand.ask(verb, **{argument: "before"})


WRONG = {
    "no name": ({}, "`of`", "missing"),
    "a list of names": ({"of": ["age"]}, "`of`", "one name"),
    "unknown": ({"of": "height"}, "height", "age, arm, before"),
    "a category": ({"of": "arm"}, "compare"),
    "an interaction": ({"of": "age:arm"}, "not a numeric predictor"),
    "by a number": ({"of": "before", "by": "age"}, "categorical"),
    "a curve without values": ({"of": "age"}, "curve", "`at`"),
    "no values": ({"of": "age", "at": []}, "`at`"),
    "text": ({"of": "age", "at": ["30"]}, "without quotes"),
    "a date for a number": ({"of": "age", "at": ["2025-06-01"]}, "2025-06-01", "use a number"),
}


@duckdb_only
@pytest.mark.parametrize("case", WRONG.values(), ids=WRONG)
def test_a_wrong_question_is_refused(warehouse, model, case):
    assert_refused(warehouse, Call("slopes", model.table, **case[0]), *case[1:])
