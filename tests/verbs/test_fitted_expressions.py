"""A fit is read with the expressions that it was made with, or not at all."""

import math

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm

from support.calls import Call, Model, few_on_spark, load, store
from support.figures import expect, one
from support.messages import assert_refused
from support.stores import STORES
from support.textbook import Textbook

duckdb_only = pytest.mark.duckdb_only
SALES = pd.DataFrame(
    {
        "price": [1.0, 2, 3, 4, 5, 6],
        "units": [90, 52, 31, 26, 18, 17],
        "days": [1, 2, 3, 3, 2, 1],
        "visits": [5, 1, 1, 2, 9, 4],
        "r": ["North", "north", "North", "a b", "ab", "north"],
    }
)
LOGS = SALES.assign(p=SALES.price.map(math.log), log_units=SALES.units.map(math.log))
TEXTBOOK = Textbook(LOGS, "log_units", ["p"], weights="days")


@pytest.fixture(scope="module")
def demand(warehouse):
    rows = SALES.to_dict("list")
    return Model(warehouse, rows, y="ln(units)", x={"p": "ln(price)"}, weights="days")


OTHER_X = {"x": {"p": "log10(price)"}}, "ln(price)", "log10(price)"
OTHER_Y = {"y": "units + 1"}, "ln(units)", "units + 1"
MISMATCHES = {
    "x in predict": ("predict", *OTHER_X),
    "x in residuals": ("residuals", *OTHER_X),
    "x in evaluate": ("evaluate", *OTHER_X),
    "x in diagnose": ("diagnose", *OTHER_X),
    "x as another column": ("predict", {"x": {"p": "visits"}}, "ln(price)", "visits"),
    "y in residuals": ("residuals", *OTHER_Y),
    "y in evaluate": ("evaluate", *OTHER_Y),
    "y in diagnose": ("diagnose", *OTHER_Y),
    "y without its logarithm": ("evaluate", {"y": "units"}, "ln(units)"),
    "weights in residuals": ("residuals", {"weights": "visits"}, "days", "visits"),
}


@pytest.mark.parametrize("case", few_on_spark(MISMATCHES, "x in predict"))
def test_another_expression_is_refused_and_both_are_shown(warehouse, demand, case):
    verb, changes, *words = case
    assert_refused(warehouse, demand.call(verb, demand.table, demand.data, **changes), *words)


@duckdb_only
def test_spacing_and_letter_case_do_not_matter(demand):
    rows = demand.residuals(y="LN( Units )", x={"p": "Ln (\n price)"}, weights=" DAYS")
    expect(one(rows, price=1), **TEXTBOOK.residuals()[0])


@duckdb_only
def test_a_terms_name_reads_it_ready_made(demand):
    expect(one(demand.predict({"p": [0.0], "days": [1]}, x="p")), **TEXTBOOK.predict()[0])


@duckdb_only
def test_predict_may_take_other_weights(demand):
    expected = TEXTBOOK.predict()[1]
    expect(one(demand.predict({"price": [2], "n": [2]}, weights="n")), **expected)


LITERALS = {"letter case": ("r = 'North'", "r = 'north'"), "spacing": ("r = 'a b'", "r = 'ab'")}


@duckdb_only
@pytest.mark.parametrize(("first", "second"), LITERALS.values(), ids=LITERALS)
def test_string_literals_are_compared_exactly(warehouse, demand, first, second):
    model = Model(warehouse, demand.data, y="units", x={"k": first})
    call = model.call("predict", model.table, model.data, x={"k": second})
    assert_refused(warehouse, call, first[4:], second[4:])

    one_way, other_way = (
        store(warehouse, model.call("moments", model.data, x={"k": k}).select())
        for k in (first, second)
    )
    both = f"select * from {one_way} union all select * from {other_way}"
    assert_refused(warehouse, Call("fit_moments", both, x="k"))


@duckdb_only
def test_moments_are_fitted_with_their_own_expressions(warehouse, demand):
    moments = store(warehouse, Call("moments", demand.data, y="units", x="price").select())
    call = Call("fit_moments", moments, x={"price": "ln(price + 1)"})
    assert_refused(warehouse, call, "ln(price + 1)")


@duckdb_only
def test_a_fit_from_moments_keeps_their_expressions(warehouse, demand):
    moments = store(warehouse, demand.call("moments", demand.data).select())
    merged = store(warehouse, Call("fit_moments", moments, x="p").select())
    rows = warehouse.rows(demand.call("residuals", merged, demand.data).select())
    expect(one(rows, price=1), **TEXTBOOK.residuals()[0])
    for changes, *words in (OTHER_X, OTHER_Y):
        assert_refused(warehouse, demand.call("evaluate", merged, demand.data, **changes), *words)


@duckdb_only
def test_group_by_may_be_mapped_freely(warehouse):
    rows = {"day": [1] * 3 + [2] * 3, "x": [1, 2, 3] * 2, "y": [1, 2, 3, 10, 20, 30]}
    model = Model(warehouse, rows, y="y", x="x", group_by="day")
    predictions = model.predict(group_by={"day": "day - 1"})
    expect(one(predictions, day=2, x=3), predicted=3)
    expect(one(predictions, day=1, x=3), fit_status="no_fit")


LINE = {"x": [1, 2, 3, 4], "y": [2.1, 3.9, 6.1, 7.9]}
WINDOWS = {
    "x": {"y": "y", "x": {"c": "x - avg(x) over ()"}},
    "y": {"y": "y - min(y) OVER(order by x)", "x": "x"},
}


@duckdb_only
@pytest.mark.parametrize(
    ("verb", "role"),
    [
        *((verb, "x") for verb in ("predict", "residuals", "evaluate", "diagnose", "moments")),
        *((verb, "y") for verb in ("evaluate", "moments")),
    ],
)
def test_a_window_function_is_refused_outside_fit(warehouse, verb, role):
    model = Model(warehouse, LINE, **WINDOWS[role])
    expect(one(model.fit), slope=1.96)
    relations = [model.data] if verb == "moments" else [model.table, model.data]
    assert_refused(warehouse, model.call(verb, *relations), "window", "upstream")


@duckdb_only
def test_a_term_that_a_window_made_is_read_ready_made(warehouse):
    model = Model(warehouse, LINE, **WINDOWS["x"])
    expect(one(model.predict({"c": [1.5]}, x="c")), predicted=7.94)


@duckdb_only
def test_the_word_over_in_a_literal_or_a_name_is_no_window(warehouse):
    rows = LINE | {"note": ["over (", "b", "over (", "b"], "left over (kg)": LINE["x"]}
    model = Model(warehouse, rows, y="y", x={"k": "note = 'over ('", "kg": '"left over (kg)"'})
    expect(one(model.predict(), x=4), predicted=7.9)


@duckdb_only
def test_every_verb_accepts_the_whole_specification(warehouse, demand):
    spec = demand.specification | {"cluster": "visits", "std_errors": "cluster", "intercept": True}
    spec["df"] = "conventional"  # As statsmodels tests.
    fit = store(warehouse, Call("fit", demand.data, **spec).select())
    textbook = Textbook(LOGS, "log_units", ["p"], weights="days", cluster="visits")

    def read(verb, *data, **own):
        return warehouse.rows(Call(verb, fit, *data, **spec, **own).select())

    slope = textbook.coefficients()[1]
    expect(one(read("coefficients"), term="p"), **slope)
    expect(one(read("predict", demand.data), price=1), **textbook.predict()[0])
    expect(one(read("residuals", demand.data), price=1), **textbook.residuals()[0])
    expect(one(read("evaluate", demand.data)), **textbook.evaluate())
    expect(one(read("contrast", contrasts={"c": {"p": 1}})), std_error=slope["std_error"])
    expect(one(read("anova")), p_value=slope["p_value"])
    expect(one(read("diagnose", demand.data)), n_obs=6)
    expect(one(read("line", points=2), x=0), predicted=textbook.predict()[0]["predicted"])


def test_a_nested_verb_needs_no_specification(warehouse, demand):
    nested = Call("fit", demand.data, **demand.specification)
    rows = warehouse.rows(Call("residuals", nested, demand.data).select())
    expect(one(rows, price=1), **TEXTBOOK.residuals()[0])


@duckdb_only
def test_a_plain_table_needs_its_specification(warehouse, demand):
    plans = load(warehouse, {"price": [1]})
    assert_refused(warehouse, Call("predict", demand.table, plans), "`x`")


REGROUPED = {
    "literals": (
        {"store": "store + 1"},
        "case when store = 1 then '10%' when store = 2 then 'store' else '30%' end",
        STORES.store.clip(upper=2),
    ),
    "interval": (
        {"day": "day + 1"},
        "date_trunc('month', day - interval 1 day)",
        [day.month for day in STORES.day],
    ),
    "extract": (
        {"day": "day", "month": "month(day) + 5"},
        "extract(month from day) -- month",
        [day.month for day in STORES.day],
    ),
    "quoted": ({"Shop No": "store // 2"}, '"shop no" * 2', STORES.store // 2),
}


@pytest.mark.duckdb_only
@pytest.mark.parametrize(("first", "second", "groups"), REGROUPED.values(), ids=REGROUPED)
def test_a_group_of_merged_moments_is_found_on_the_rows(warehouse, stores, first, second, groups):
    moments = Call("moments", stores, y="y", x="x", group_by=first)
    predict = Call("predict", Call("fit_moments", moments, group_by={"b": second}), stores)
    got = [row["predicted"] for row in warehouse.rows(f"{predict.select()} order by id")]
    lines = [
        sm.OLS(rows.y, sm.add_constant(rows.x)).fit().fittedvalues
        for _, rows in STORES.groupby(np.array(groups))
    ]
    assert got == pytest.approx(list(pd.concat(lines).sort_index()))


@pytest.mark.duckdb_only
@pytest.mark.parametrize("role", ["group_by", "absorb"])
def test_a_window_function_does_not_regroup_new_rows(warehouse, stores, role):
    fit = Call("fit", stores, y="y", x="x", **{role: {"half": "ntile(2) over (order by id)"}})
    assert_refused(warehouse, Call("predict", fit, stores), "window function")
