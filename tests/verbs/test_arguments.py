"""A wrong call fails with a message that names the verb, the value and the remedy."""

import re

import pytest

from support.calls import Call, store
from support.figures import expect, one
from support.messages import assert_refused, rows_unless_refused
from support.project import DbtError


def fit(data="t", **changes):
    return Call("fit", data, **{"y": "y", "x": "a"} | changes)


def rolling(**changes):
    return Call("fit_moments", "m", x="a", **changes)


def in_order(*parts):
    return "(?s)" + ".*".join(map(re.escape, parts))


# A call, then what its message says after the verb's name.
WRONG_CALLS = {
    "empty x": (fit(x=[]), "`x` is []", "at least one predictor"),
    "empty x mapping": (Call("predict", "f", "t", x={}), "`x` is {}", "at least one predictor"),
    "blank x": (fit(x=" "), "`x` is ' '", "Pass a column or SQL expression"),
    "no x": (Call("moments", "t", y="y"), "`x` is missing", "at least one predictor"),
    "no y": (Call("residuals", "f", "t", x="a"), "`y` is missing", "Pass a column"),
    "several y": (fit(y=["u", "v"]), "`y` is ['u', 'v']", "as text"),
    "number as x": (fit(x=[1]), "`x` is 1", "as text"),
    "alias in x": (fit(x="ln(a) as b"), "`x` is 'ln(a) as b'", "A mapping gives a name"),
    "comma in x": (fit(x="a, b"), "`x` is 'a, b'", "its own string"),
    "unnamed x": (fit(x={"": "a"}), "`x` is {'': 'a'}", "Name each expression"),
    "no data": (fit(None), "`data` is None", "Pass a relation"),
    "no fit": (Call("coefficients"), "`fit` is missing", "Pass a relation"),
    "repeated x": (fit(x=["a", '"A"']), "`x` is ['a', '\"A\"']", "repeats 'a'", "rename"),
    "repeated group": (fit(group_by=["g", "G"]), "`group_by` is ['g', 'G']", "repeats 'g'"),
    "repeated term": (fit(x=["a", "a=1"], categorical={"a": [0, 1]}), "`x` is", "repeats 'a=1'"),
    "term named intercept": (fit(x="Intercept"), "`x` is 'Intercept'", "is taken. Rename it"),
    "level of 95": (Call("coefficients", "f", level=95), "`level` is 95", "such as 0.95"),
    "level of 1": (Call("predict", "f", "t", x="a", level=1), "`level` is 1", "strictly between"),
    "level of 0": (Call("evaluate", "f", "t", y="y", x="a", level=0), "`level` is 0", "strictly"),
    "level as text": (Call("coefficients", "f", level="95%"), "`level` is '95%'", "Use a number"),
    "unknown errors": (fit(std_errors="robust"), "`std_errors` is 'robust'", "hc0, hc1, hc2, hc3"),
    "no cluster": (fit(std_errors="cluster"), "`std_errors` is 'cluster'", "cluster='customer_id'"),
    "hc and cluster": (fit(std_errors="hc1", cluster="g"), "`std_errors` is 'hc1'", "leave"),
    "quoted intercept": (fit(intercept="false"), "`intercept` is 'false'", "without quotes"),
    "group of fit": (fit(group_by="slope"), "`group_by` is 'slope'", "{'my_slope': 'slope'}"),
    "group of a later verb": (fit(group_by=["Term"]), "`group_by` is ['Term']", "output column"),
    "private group": (fit(group_by="_ols_x"), "`group_by` is '_ols_x'", "Rename it"),
    "categorical number": (fit(categorical=3), "`categorical` is 3", "map each to its levels"),
    "categorical not in x": (fit(categorical={"b": [1, 2]}), "`categorical` is", "'b'", "['a']"),
    "one level": (fit(categorical={"a": ["n"]}), "`categorical['a']` is ['n']", "two or more"),
    "levels as text": (fit(categorical={"a": "ns"}), "`categorical['a']` is 'ns'", "two or more"),
    "repeated level": (fit(categorical={"a": [1, 2, 1.0]}), "`categorical['a']`", "repeats '1'"),
    "negative ridge": (fit(ridge=-1), "`ridge` is -1", "from 0"),
    "quoted ridge": (fit(ridge="0.1"), "`ridge` is '0.1'", "without quotes"),
    "ridge too long": (fit(ridge=[1, 2]), "`ridge` is [1, 2]", "one penalty for each of ['a']"),
    "ridge not in x": (fit(ridge={"b": 1}), "`ridge` is {'b': 1}", "'b' is not a name in `x`"),
    "prefix": (Call("predict", "f", "t", x="a", prefix=1), "`prefix` is 1", "such as 'model_'"),
    "window alone": (rolling(window=3), "`window` is 3", "order_by='day'"),
    "window of 0": (rolling(order_by="d", window=0), "`window` is 0", "whole number of 1 or more"),
    "window of 1.5": (rolling(order_by="d", window=1.5), "`window` is 1.5", "whole number"),
    "window unit": (rolling(order_by="d", window="2 moons"), "`window` is '2 moons'", "month"),
    "two orders": (rolling(order_by=["d", "e"]), "`order_by` is ['d', 'e']", "one column"),
    "order is a group": (rolling(order_by="d", group_by="D"), "`order_by` is 'd'", "Take it out"),
}


@pytest.mark.duckdb_only  # No engine is involved yet.
@pytest.mark.parametrize("case", WRONG_CALLS.values(), ids=WRONG_CALLS)
def test_a_wrong_call_does_not_compile(warehouse, case):
    call, start, *rest = case
    with pytest.raises(DbtError, match=in_order(f"dbt_ols.{call.verb}: {start}", *rest)):
        warehouse.compile(call.select())


@pytest.mark.duckdb_only
def test_a_misspelt_variable_does_not_pool_the_groups(warehouse):
    with pytest.raises(DbtError, match="`group_by` is missing"):
        warehouse.compile("{{ dbt_ols.fit('t', 'y', 'a', group_by=region) }}")


NOT_ONE_VALUE = {
    "star": ({"x": "*"}, "*"),
    "qualified star": ({"x": "t.*"}, "t.*"),
    "columns": ({"x": "columns('x.*')"}, "columns("),
    "columns in y": ({"y": "ln(COLUMNS('y|x'))"}, "columns("),
    "quoted pair": ({"cluster": '"a", "b"'}, "cluster"),
    "aggregate": ({"x": "sum(x)"}, "sum(x)"),
    "aggregate in y": ({"y": "y - avg(y)"}, "avg(y)"),
}


@pytest.mark.duckdb_only
@pytest.mark.parametrize(("changes", "shown"), NOT_ONE_VALUE.values(), ids=NOT_ONE_VALUE)
def test_an_expression_must_give_one_value_for_each_row(warehouse, four_points, changes, shown):
    assert_refused(
        warehouse, Call("fit", four_points.data, **four_points.specification | changes), shown
    )


@pytest.mark.duckdb_only
def test_a_window_too_long_to_hold_is_refused(warehouse, four_points):
    moments = store(warehouse, four_points.call("moments", four_points.data, group_by="a").select())
    call = four_points.call("fit_moments", moments, order_by="a", window=10**50)
    assert_refused(warehouse, call, "window")


@pytest.mark.duckdb_only
@pytest.mark.parametrize(
    "query",
    [
        "-- the rows\nselect * from {}",
        "/* the rows */ select * from {}",
        "select * from {};",
        "select * from {} -- the rows",
        "select* from {}",
    ],
)
def test_an_unusual_query_is_fitted_or_explained(warehouse, four_points, query):
    call = Call("fit", query.format(four_points.data), y="y", x="x")
    if rows := rows_unless_refused(warehouse, call, "`data`"):
        expect(one(rows), slope=1.96)


MANY = [f"x{i}" for i in range(30_000)]
TOO_MANY = {
    "51 numbers": ({"x": MANY[:51]}, "51", "50"),
    "202 levels": ({"categorical": {"x": MANY[:202]}}, "201", "200"),
    "201 levels, no intercept": ({"categorical": {"x": MANY[:201]}, "intercept": False}, "200"),
    "two categories": ({"x": ["a", "b"], "categorical": dict.fromkeys("ab", MANY[:102])}, "202"),
    "30,000 levels": ({"categorical": {"x": MANY}}, "200"),
    "three clusters": ({"cluster": ["a", "b", "x"]}, "cluster"),
}


@pytest.mark.duckdb_only
@pytest.mark.parametrize("case", TOO_MANY.values(), ids=TOO_MANY)
def test_the_limits_are_stated(warehouse, case):
    changes, *words = case
    assert_refused(warehouse, Call("fit", "t", **{"y": "y", "x": "x"} | changes), *words)


WRONG_OPTIONS = {
    "no lags": ({"std_errors": "hac", "order_by": "x"}, "lags", "1.3"),
    "no order": ({"std_errors": "hac", "lags": 2}, "order_by"),
    "negative lags": ({"std_errors": "hac", "order_by": "x", "lags": -1}, "lags"),
    "fractional lags": ({"std_errors": "hac", "order_by": "x", "lags": 1.5}, "lags"),
    "lags under hc1": ({"std_errors": "hc1", "order_by": "x", "lags": 2}, "hac"),
    "hac and clusters": (
        {"std_errors": "hac", "order_by": "x", "lags": 2, "cluster": "a"},
        "cluster",
    ),
    "fractional frequency": ({"frequency": "x / 2"}, "frequency"),
    "negative frequency": ({"frequency": "x - 2"}, "frequency"),
}


@pytest.mark.duckdb_only
@pytest.mark.parametrize("case", WRONG_OPTIONS.values(), ids=WRONG_OPTIONS)
def test_a_wrong_option_is_refused(warehouse, four_points, case):
    options, *words = case
    assert_refused(warehouse, Call("fit", four_points.data, y="y", x="x", **options), *words)
