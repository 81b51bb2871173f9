"""Rows, fits and moments that a call cannot use stop its query, with the cause and the remedy."""

import re
from datetime import date

import pytest

from support.calls import Call, Model, few_on_spark, load, store
from support.messages import assert_refused


def fit(data="t", **changes):
    return Call("fit", data, **{"y": "y", "x": "a"} | changes)


def in_order(*parts):
    return "(?s)" + ".*".join(map(re.escape, parts))


ROWS = {
    "g": ["1", "1", "1", "01", "01", "01"],
    "day": [date(2025, 1, d) for d in range(1, 7)],
    "a": [1, 2, 3, 4, 5, 6],
    "b": [2, 1, 5, 3, 4, 9],
    "kind": ["n", "s", "n", "s", "n", "w"],
    "typo": ["1", "2", "3", "4", "1,5", "6"],
    "y": [1, 3, 4, 8, 9, 7],
}


@pytest.fixture(scope="module")
def tables(warehouse):
    """`error_rows`, with `error_fit` and `error_moments` of y on a, by g."""
    warehouse.load("error_rows", ROWS)
    warehouse.store("error_fit", fit("error_rows", group_by="g").select())
    warehouse.store("error_moments", moments().select())


def moments(**changes):
    return Call("moments", "error_rows", **{"y": "y", "x": "a", "group_by": "day"} | changes)


def read(verb, fit="error_fit", data="error_rows", **changes):
    y = {} if verb == "predict" else {"y": "y"}
    return Call(verb, fit, data, **y | {"x": "a", "group_by": "g"} | changes)


def merge(source="error_moments", **changes):
    return Call("fit_moments", source, **{"x": "a"} | changes)


def rows_with(column):
    return f"select *, {column} from error_rows"


def rows_of(a="a", y="y"):
    return f"select g, {a} as a, {y} as y from error_rows"


TWICE = "select * from error_fit union all select * from error_fit where g = '01'"
LEVELS = {"x": "kind", "categorical": {"kind": ["n", "s"]}}
NOT_A_NUMBER = ("`typo` holds the ", " value '1,5', which is not a number", "decimal commas")
NOT_A_LEVEL = ("`kind` holds 'w', which is not one of its levels: n, s", "Add it to `categorical`")
NEGATIVE = ("the weight `a - 2` is -1", "cannot be negative")
MADE_WITH = "the fit was made with x [a] and group_by [g], but this call has "

WRONG_INPUTS = {
    "text in x": (fit("error_rows", x=["a", "typo"]), *NOT_A_NUMBER),
    "text in y": (fit("error_rows", y="typo", group_by="g"), *NOT_A_NUMBER),
    "text in weights": (fit("error_rows", weights="typo"), *NOT_A_NUMBER),
    "text in moments": (moments(x="typo"), *NOT_A_NUMBER),
    "text in predict": (read("predict", data=rows_of(a="typo")), "`a` holds the ", "'1,5'"),
    "text in residuals": (read("residuals", data=rows_of(y="typo")), "`y` holds the ", "'1,5'"),
    "text in evaluate": (read("evaluate", data=rows_of(y="typo")), "`y` holds the ", "'1,5'"),
    "undeclared category": (fit("error_rows", x="kind"), "`kind` holds the ", "`categorical`"),
    "unknown level": (fit("error_rows", **LEVELS), *NOT_A_LEVEL),
    "unknown level in moments": (moments(**LEVELS), *NOT_A_LEVEL),
    "negative weight": (fit("error_rows", weights="a - 2"), *NEGATIVE),
    "negative weight in moments": (moments(weights="a - 2"), *NEGATIVE),
    "negative weight in predict": (read("predict", weights="a - 2"), *NEGATIVE),
    "huge value": (fit("error_rows", x="a * 1e200"), "", "`a * 1e200`"),
    "huge error": (read("evaluate", data=rows_of(y="1e200")), "an error is too large to square"),
    "other x": (read("predict", x="b"), MADE_WITH + "x [b] and", "Pass the same `x`"),
    "more x": (read("residuals", x=["b", "a"]), MADE_WITH + "x [a, b] and"),
    "other levels": (read("predict", categorical={"a": [1, 2]}), MADE_WITH + "x [a=1, a=2] and"),
    "other group": (read("evaluate", group_by="kind"), MADE_WITH + "x [a] and group_by [kind]."),
    "no group": (read("predict", group_by=[]), MADE_WITH + "x [a]."),
    "group column gone": (
        read("predict", "select fit_status, _model from error_fit where g = '1'"),
        "the fit has no column `g`",
    ),
    "weights that the fit lacks": (read("residuals", weights="b"), "", "`weights`"),
    "two fits": (read("predict", TWICE), "the fit has 2 rows for the group (01)", "Filter it"),
    "two fits in evaluate": (read("evaluate", TWICE), "the fit has 2 rows for the group (01)"),
    "text key against an integer": (
        read("predict", group_by={"g": "a"}),
        "the group `g` is ",
        "text against a number",
        "Cast one",
    ),
    "taken name": (
        read("predict", data=rows_with("1 as Predicted")),
        "its input already has a column `predicted`",
        "pass a `prefix`",
    ),
    "taken prefixed name": (
        read("residuals", data=rows_with("'x' as my_leverage"), prefix="my_"),
        "its input already has a column `my_leverage`",
    ),
    "taken name in a fit": (
        Call("coefficients", "select *, 1 as estimate from error_fit"),
        "its input already has a column `estimate`",
        "Rename it",
    ),
    "other x in moments": (
        merge(x="b"),
        "some moments were made with x [a], but this call has x [b]",
        "--full-refresh",
    ),
    "group mapped twice": (
        merge(moments(group_by={"a": "a % 2"}), group_by={"A": "a%2"}),
        "`moments` has already computed `A` as a%2",
        "Pass its name alone",
    ),
    "text order": (merge(moments(group_by="g"), order_by="g"), "`g` is text", "Cast `order_by`"),
    "no model": (
        read("predict", "select f.* from error_rows left join error_fit as f on false"),
        "`_model` is NULL",
    ),
    "number window on dates": (
        merge(order_by="day", window=3),
        "`window` is 3, but `day` is ",
        "'28 days' for a date",
    ),
    "date window on numbers": (
        merge(order_by={"d": "day(day)"}, window="3 days"),
        "`window` is 3 days, but `d` is ",
        "Use a number",
    ),
}
ON_SPARK = ["text in x", "unknown level", "negative weight", "other x", "two fits", "taken name"]


def refused(warehouse, case, columns):
    call, start, *rest = case
    sql = f"select {columns} from ({warehouse.compile(call.select())}) as result"
    with pytest.raises(Exception, match=in_order(f"dbt_ols.{call.verb}: {start}", *rest)):
        warehouse.rows(sql)


@pytest.mark.parametrize("case", few_on_spark(WRONG_INPUTS, *ON_SPARK, is_quick=True))
def test_a_wrong_input_stops_even_a_count(warehouse, tables, case):
    refused(warehouse, case, "count(*)")


@pytest.mark.parametrize("case", few_on_spark(WRONG_INPUTS, "other x"))
def test_a_wrong_input_stops_a_query_for_one_column(warehouse, tables, case):
    refused(warehouse, case, "a" if case[0].verb in ("predict", "residuals") else "n_obs")


@pytest.mark.duckdb_only
@pytest.mark.parametrize("change", [{"y": "b"}, {"x": {"a": "b"}}, {"weights": "b"}], ids=str)
def test_moments_of_different_specifications_are_not_merged(warehouse, tables, change):
    other = store(warehouse, moments(**change).select())
    mixed = merge(f"select * from error_moments union all select * from {other}")
    case = (mixed, "the moments come from different specifications", "--full-refresh")
    refused(warehouse, case, "count(*)")


def from_the_future(table, column):
    return f"select * replace (struct_update({column}, version := 4) as {column}) from {table}"


@pytest.mark.duckdb_only
@pytest.mark.parametrize(
    ("call", "column"),
    [
        (Call("coefficients", from_the_future("error_fit", "_model")), "_model"),
        (read("predict", from_the_future("error_fit", "_model")), "_model"),
        (merge(from_the_future("error_moments", "_moments")), "_moments"),
    ],
    ids=["coefficients", "predict", "fit_moments"],
)
def test_an_unknown_format_version_is_refused(warehouse, tables, call, column):
    refused(warehouse, (call, f"`{column}` has format version 4", "Upgrade dbt_ols"), "count(*)")


@pytest.mark.duckdb_only
def test_keys_that_compare_equal_to_the_datas_never_multiply_its_rows(warehouse):
    """As DOUBLE, the data's one key equals both of the fit's."""
    keys = [2**60, 2**60 + 1]
    model = Model(warehouse, ROWS | {"g": keys * 3}, y="y", x="a", group_by="g")
    data = load(warehouse, {"g": [float(2**60)], "a": [1]})
    with pytest.raises(Exception, match=in_order("dbt_ols.predict: the ", "group")):
        model.predict(data)


@pytest.mark.duckdb_only
@pytest.mark.parametrize(
    ("verb", "options"),
    [
        ("fit", {"x": "i + 1e12", "y": "i % 7"}),
        ("fit", {"x": "i % 5", "y": "i % 7", "std_errors": "hc1"}),
        ("fit", {"x": "i % 5", "y": "i % 7", "cluster": "i % 11"}),
        ("moments", {"x": "i % 5", "y": "i % 7"}),
    ],
    ids=["recentred", "robust", "clustered", "moments"],
)
def test_rows_that_change_between_passes_are_refused(warehouse, verb, options):
    """The chance that 50 groups all keep their sizes is below 1e-70."""
    sample = "select i from range(50000) as numbers (i) where random() < 0.5"
    call = Call(verb, sample, group_by={"g": "i % 50"}, **options)
    refused(warehouse, (call, "`data` gave different rows", "Store it"), "count(*)")


CHANGING = {
    "sample": "select i % 97 as x, i % 13 as y from range(100000) as n (i) using sample 200 rows",
    "random x": "select random() as x, i % 13 as y from range(200) as n (i)",
    "random y": "select i % 97 as x, random() as y from range(200) as n (i)",
}


@pytest.mark.duckdb_only
@pytest.mark.parametrize("errors", [{"std_errors": "hc1"}, {"cluster": "x > 0.5"}], ids=str)
@pytest.mark.parametrize("query", CHANGING.values(), ids=CHANGING)
def test_as_many_rows_but_other_ones_are_refused(warehouse, query, errors):
    warehouse.connection.execute(f"create or replace view changing as {query}")
    assert_refused(warehouse, Call("fit", "changing", y="y", x="x", **errors), "different rows")


@pytest.mark.duckdb_only
@pytest.mark.parametrize("columns", ["slope, intercept", "* exclude (_model)"])
def test_a_table_that_is_not_a_whole_fit_is_explained(warehouse, four_points, columns):
    part = store(warehouse, f"select {columns} from {four_points.table}")
    assert_refused(warehouse, Call("coefficients", part), "fit")


@pytest.mark.duckdb_only
def test_a_fit_stored_as_csv_is_explained(warehouse, four_points, tmp_path):
    warehouse.connection.table(four_points.table).write_csv(str(tmp_path / "fit.csv"))
    assert_refused(warehouse, Call("coefficients", f"read_csv('{tmp_path}/fit.csv')"), "_model")
