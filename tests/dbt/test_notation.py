"""The notation of the stages refuses a mistake as it compiles, and the compiled SQL can be read."""

import re

import pytest

from support.calls import Call
from support.project import DbtError
from support.steps import step_query

pytestmark = pytest.mark.duckdb_only

# Two terms and y, in two groups. The matrix a is 1 2 / 2 3 on the terms.
COLUMNS = {"key_1": "", "weight": "", "value": "i", "slope": "k", "a": "i,j"}
AS_COLUMNS = """(select unnest([1, 1, 2]) as key_1, 2 as weight, 1 as value_1, 2 as value_2,
    unnest([3, 5, 9]) as value_y, 10 as slope_1, 20 as slope_2,
    1 as a_1_1, 2 as a_1_2, 3 as a_2_2, 4 as a_1_y, 5 as a_2_y, 6 as a_y_y)"""
AS_LISTS = f"""(select key_1, weight, [value_1, value_2, value_y] as value, [10, 20] as slope,
    [1, 2, 3, 4, 5, 6] as a from {AS_COLUMNS})"""
each_form = pytest.mark.parametrize("listed", [False, True], ids=["columns", "lists"])


def answers(warehouse, step, listed, keys=()):
    query = step_query(step, AS_LISTS if listed else AS_COLUMNS, 2, listed, keys, **COLUMNS)
    found = [row["answer"] for row in warehouse.rows(query)]
    return sorted(found, key=lambda answer: (answer is None, answer))


def derived(formula, target="answer"):
    return f"dbt_ols._derive(inputs, 'step', {{{target!r}: {formula!r}}})"


MISTAKES = {
    "misspelt name": (derived("weigth * 2"), "there is no column weigth"),
    "unknown array": (derived("nosuch[1]"), "there is no column nosuch"),
    "vector as a matrix": (derived("value[1,2]"), "does not match value[i]"),
    "matrix as a vector": (derived("a[1]"), "does not match a[i,j]"),
    "subscript on a number": (derived("weight[1]"), "does not match weight[]"),
    "cell past the end": (derived("slope[3]"), "there is no cell slope[3]"),
    "y of the terms": (derived("slope[y]"), "slope has no cell for y"),
    "unknown index": (derived("slope[q]"), "slope[q] has an unknown index"),
    "index that nothing sets": (derived("slope[m]"), "nothing sets the index m"),
    "unknown constant": (derived("TRUSTED_EROR"), "there is no column TRUSTED_EROR"),
    "stray brace": (derived("product{m: slope[m]}"), "a brace belongs to no sum"),
    "unknown subscript": (derived("1", "answer[q]"), "answer[q] cannot be defined"),
    "name of a cell": (derived("1", "slope_1"), "slope_1 is named like a cell"),
    "aggregate as text": (
        "dbt_ols._sum_rows(inputs, {'answer': 'avg(value[y])'})",
        "answer is not an aggregate that can be merged",
    ),
    "aggregate with no merge": (
        "dbt_ols._sum_rows(inputs, {'answer': ('variance', 'value[y]')})",
        "answer is not an aggregate that can be merged",
    ),
    "unknown aggregate": (
        "dbt_ols._aggregate(inputs, 'step', {'answer': ('avg', 'value[y]')})",
        "answer must be (kind, formula)",
    ),
    "stage without its input": ("dbt_ols._stage(inputs, 'weight rss')", "there is no column rss"),
    "stage with another shape": ("dbt_ols._stage(inputs, 'slope[i]')", "no column slope[i]"),
    "union without a column": (
        "dbt_ols._union([(" + derived("1") + ", none), (inputs, none)], 'both', ['answer'])",
        "there is no column answer",
    ),
}


@each_form
@pytest.mark.parametrize(("step", "message"), MISTAKES.values(), ids=MISTAKES)
def test_a_mistake_does_not_compile(warehouse, step, message, listed):
    with pytest.raises(DbtError, match=re.escape(message)):
        answers(warehouse, step, listed)


FORMULAS = {
    "sum{m: sum{k: a[m,k]}}": [8, 8, 8],
    "sum{m: slope[m] * sum{k: a[k,m] * value[k]}}": [210, 210, 210],
    "sum{i: a[y,i]} + sum{m < 2: slope[m]}": [25, 25, 25],
    "rank() over (order by value[y] desc) * weight": [2, 4, 6],
    "cast(any{i: value[i] > 4} as int)": [0, 1, 1],
    "sum{x in array(1, 2, 3) where x > 1: x * weight}": [10, 10, 10],
    "max{i: value[i]} - min{m: slope[m]}": [-7, -5, -1],
    "first{x in one_to(9) where x > value[y]: x}": [4, 6, None],
    "size(chain{n in one_to(3): zeros(n)})": [6, 6, 6],
    "let{twice = 2 * weight: twice * twice}": [16, 16, 16],
    "fold{product = 1e0, x in array(2e0, 3e0): product * x + weight}": [14, 14, 14],
    "place_of(sorted(array(9, 5, 3)), value[y]) + triangle(3)": [7, 8, 9],
    "length('weigth[1] {}') + weight": [14, 14, 14],
}


@each_form
@pytest.mark.parametrize(("formula", "expected"), FORMULAS.items(), ids=FORMULAS)
def test_a_formula_means_what_it_says(warehouse, formula, expected, listed):
    assert answers(warehouse, derived(formula), listed) == expected


@each_form
@pytest.mark.parametrize(
    ("kind", "whole", "by_group"),
    [("exact_sum", 17, [8, 9]), ("min", 3, [3, 9]), ("max", 9, [5, 9]), ("count", 3, [1, 2])],
)
def test_an_aggregate_is_merged_as_its_kind_says(warehouse, kind, whole, by_group, listed):
    sums = f"dbt_ols._sum_rows(inputs, {{'total[i]': ({kind!r}, 'value[i]')}})"
    step = f"dbt_ols._derive({sums}, 'last', {{'answer': 'total[y]'}})"
    assert answers(warehouse, step, listed) == [whole]
    assert answers(warehouse, step, listed, keys=["key_1"]) == by_group


CALLS = {
    "one term": Call("fit", "t", y="units", x="price", group_by="shop"),
    "wide": Call("fit", "t", y="y", x=[f"x{k}" for k in range(20)], std_errors="hc3"),
    "levels": Call("fit", "t", y="y", x="k", categorical={"k": list(range(52))}, cluster="c"),
    "absorbed": Call("fit", "t", y="y", x="x", absorb=["a", "b"]),
    "predict": Call("predict", "f", "t", x=["x", "k"], categorical={"k": ["a", "b"]}),
    "compare": Call("compare", "f", by="k"),
    "window": Call("fit_moments", "m", x="x", order_by="day", window="1 month"),
}


@pytest.mark.parametrize("materialized", ["table", "view"])
@pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)
def test_the_sql_opens_with_the_call_and_has_short_lines(warehouse, call, materialized):
    lines = warehouse.compile(call.select(), materialized).splitlines()
    assert lines[1] == f"-- dbt_ols.{call.verb}"
    assert max(lines, key=len)[160:] == ""


def test_a_fit_names_its_terms_and_its_passes(warehouse):
    sql = warehouse.compile(CALLS["one term"].select())
    assert '1 "price"' in sql
    assert re.findall(r"^-- (Pass \d(?:, normally empty)?)", sql, re.MULTILINE) == [
        "Pass 1",
        "Pass 2, normally empty",
        "Pass 3, normally empty",
    ]
