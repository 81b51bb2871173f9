"""Inputs that invite a plausible wrong figure get the right one, a status or a message."""

import pytest

from support.calls import Call, Model, few_on_spark, load, store
from support.figures import INFERENCE, expect, nulls, one, printed
from support.messages import assert_refused, rows_unless_refused

duckdb_only = pytest.mark.duckdb_only
LINE = {"x": [1, 2, 3, 4], "y": [2.1, 3.9, 6.1, 7.9]}
NOISY = [1, 3, 4, 8, 9, 7]


@pytest.fixture(scope="module")
def line(warehouse):
    return Model(warehouse, LINE | {"a": [1, 1, 2, 2], "b": [1, 2, 1, 2]}, y="y", x="x")


def test_a_row_beyond_the_fitted_range_is_standardised_as_a_new_row(line):
    row = one(line.residuals({"x": [9], "y": [18]}))
    expect(row, std_residual=printed("0.659975"), **nulls("leverage", "cooks_distance"))


@duckdb_only
def test_a_row_within_range_but_of_leverage_above_one_is_a_new_row(warehouse):
    """y is a + b, plus or minus 1. a and b rise together, so no row is near the corner (0, 3)."""
    rows = {"a": [0, 1, 2, 3] * 2, "b": [0, 2, 1, 3] * 2, "y": [1, 4, 4, 7, -1, 2, 2, 5]}
    model = Model(warehouse, rows, y="y", x=["a", "b"])
    h, sigma = 1 / 8 + 2 * 1.5**2 / 2, (8 / 5) ** 0.5
    row = one(model.residuals({"a": [0], "b": [3], "y": [5]}))
    expect(row, std_residual=2 / sigma / (1 + h) ** 0.5, **nulls("leverage", "cooks_distance"))


CHANGING = {
    "sample": "select i % 97 as x, i % 13 as y from range(100000) as n (i) using sample 200 rows",
    "random x": "select random() as x, i % 13 as y from range(200) as n (i)",
    "random y": "select i % 97 as x, random() as y from range(200) as n (i)",
}


@duckdb_only
@pytest.mark.parametrize("errors", [{"std_errors": "hc1"}, {"cluster": "x > 0.5"}], ids=str)
@pytest.mark.parametrize("query", CHANGING.values(), ids=CHANGING)
def test_as_many_rows_but_other_ones_are_refused(warehouse, query, errors):
    warehouse.connection.execute(f"create or replace view changing as {query}")
    assert_refused(warehouse, Call("fit", "changing", y="y", x="x", **errors), "different rows")


NOT_ONE_VALUE = {
    "star": ({"x": "*"}, "*"),
    "qualified star": ({"x": "t.*"}, "t.*"),
    "columns": ({"x": "columns('x.*')"}, "columns("),
    "columns in y": ({"y": "ln(COLUMNS('y|x'))"}, "columns("),
    "quoted pair": ({"cluster": '"a", "b"'}, "cluster"),
    "aggregate": ({"x": "sum(x)"}, "sum(x)"),
    "aggregate in y": ({"y": "y - avg(y)"}, "avg(y)"),
}


@duckdb_only
@pytest.mark.parametrize(("changes", "shown"), NOT_ONE_VALUE.values(), ids=NOT_ONE_VALUE)
def test_an_expression_must_give_one_value_for_each_row(warehouse, line, changes, shown):
    assert_refused(warehouse, Call("fit", line.data, **line.specification | changes), shown)


@duckdb_only
def test_a_window_too_long_to_hold_is_refused(warehouse, line):
    moments = store(warehouse, line.call("moments", line.data, group_by="a").select())
    call = line.call("fit_moments", moments, order_by="a", window=10**50)
    assert_refused(warehouse, call, "window")


@pytest.mark.parametrize("text", few_on_spark({t: t for t in ("+-1", "-+1", "--1")}, "+-1"))
def test_two_signs_are_not_a_number(warehouse, text):
    data = load(warehouse, LINE | {"x": ["1", "2", "3", text]})
    assert_refused(warehouse, Call("fit", data, y="y", x="x"), text)


@duckdb_only
@pytest.mark.parametrize("verb", ["fit", "moments", "predict", "residuals", "evaluate"])
@pytest.mark.parametrize("column", ["_ols_input_1", "_ols_mask", "_OLS_Status"])
def test_a_column_with_a_private_name_is_refused_or_unread(warehouse, line, verb, column):
    warehouse.store("private_names", f"select *, 1 as {column} from {line.data}")
    if verb in ("fit", "moments"):
        # These keep none of the data's columns, so the name cannot matter.
        results = [Call(verb, data, y="y", x="x").select() for data in ("private_names", line.data)]
        assert warehouse.rows(results[0]) == warehouse.rows(results[1])
    else:
        assert_refused(warehouse, Call(verb, line.table, "private_names", y="y", x="x"), "_ols_")


@duckdb_only
def test_too_small_a_penalty_gives_no_estimates(warehouse):
    a = [1e6 * k for k in (1.0, 2.3, 3.1, 4.7, 5.2, 6.9)]
    rows = {"a": a, "b": [2 * value for value in a], "y": NOISY}
    model = Model(warehouse, rows, y="y", x=["a", "b"], ridge=0.1)
    expect(one(model.fit), fit_status="collinear", intercept=None)
    assert [row["estimate"] for row in model.coefficients()] == [None] * 3
    assert {row["predicted"] for row in model.predict()} == {None}


WITHOUT_ERRORS = {
    "hc3 with a level of one row": (list("aaaaab"), {"std_errors": "hc3"}, 5, 2),
    "clusters that are the levels": (list("aaabbb"), {"cluster": "k"}, 8 / 3, 16 / 3),
}


@pytest.mark.parametrize("case", few_on_spark(WITHOUT_ERRORS, "hc3 with a level of one row"))
def test_missing_standard_errors_have_a_status(warehouse, case):
    k, errors, intercept, slope = case
    rows = {"k": k, "y": NOISY}
    model = Model(warehouse, rows, y="y", x="k", categorical={"k": ["a", "b"]}, **errors)
    expect(one(model.fit), fit_status="no_std_errors", intercept=intercept, p_value=None)
    row = one(model.coefficients(), term="k=b")
    expect(row, fit_status="no_std_errors", estimate=slope, **nulls(*INFERENCE))


@duckdb_only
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
def test_an_unusual_query_is_fitted_or_explained(warehouse, line, query):
    call = Call("fit", query.format(line.data), y="y", x="x")
    if rows := rows_unless_refused(warehouse, call, "`data`"):
        expect(one(rows), slope=1.96)


@duckdb_only
@pytest.mark.parametrize("columns", ["slope, intercept", "* exclude (_model)"])
def test_a_table_that_is_not_a_whole_fit_is_explained(warehouse, line, columns):
    part = store(warehouse, f"select {columns} from {line.table}")
    assert_refused(warehouse, Call("coefficients", part), "fit")


@duckdb_only
def test_a_fit_stored_as_csv_is_explained(warehouse, line, tmp_path):
    warehouse.connection.table(line.table).write_csv(str(tmp_path / "fit.csv"))
    assert_refused(warehouse, Call("coefficients", f"read_csv('{tmp_path}/fit.csv')"), "_model")


MANY = [f"x{i}" for i in range(30_000)]
TOO_MANY = {
    "51 numbers": ({"x": MANY[:51]}, "51", "50"),
    "202 levels": ({"categorical": {"x": MANY[:202]}}, "201", "200"),
    "201 levels, no intercept": ({"categorical": {"x": MANY[:201]}, "intercept": False}, "200"),
    "two categories": ({"x": ["a", "b"], "categorical": dict.fromkeys("ab", MANY[:102])}, "202"),
    "30,000 levels": ({"categorical": {"x": MANY}}, "200"),
    "three clusters": ({"cluster": ["a", "b", "x"]}, "cluster"),
}


@duckdb_only
@pytest.mark.parametrize("case", TOO_MANY.values(), ids=TOO_MANY)
def test_the_limits_are_stated(warehouse, case):
    changes, *words = case
    assert_refused(warehouse, Call("fit", "t", **{"y": "y", "x": "x"} | changes), *words)
