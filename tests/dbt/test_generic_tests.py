"""Each generic test passes and fails when it should, in one real `dbt build`."""

import duckdb
import pytest
import yaml

from support.calls import Call
from support.project import DbtError, Project

# "up" has slope 1.5 with p = 0.029 and R² = 0.84, from 5 of 6 rows. "flat" has no slope.
MODELS = {
    "sales": """
        select * from (values
            ('up', 1, 1), ('up', 2, 3), ('up', 3, 5), ('up', 4, 4), ('up', 5, 8), ('up', 6, null),
            ('flat', 1, 1), ('flat', 1, 2), ('flat', 1, 4)
        ) as sales (shop, x, y)
    """,
    "fits": "select * from {{ dbt_ols.fit(ref('sales'), y='y', x='x', group_by='shop') }}",
    "constant_fit": "select * from {{ dbt_ols.fit(ref('sales'), y='5', x='x') }}",
    "terms": "select * from {{ dbt_ols.coefficients(ref('fits')) }}",
    "plans": """
        select * from {{ dbt_ols.predict(ref('fits'), ref('sales'), x='x', group_by='shop') }}
    """,
    "prefixed": """
        select * from {{ dbt_ols.predict(
            ref('fits'), "select 'up' as shop, unnest([2, 9, null]) as x",
            x='x', group_by='shop', prefix='my ',
        ) }}
    """,
}
UP, FLAT, NONE, ALL = "shop = 'up'", "shop = 'flat'", "shop = 'closed'", None
X = {"term": "x"}

# By test: the model it runs on, then its cases as (`where`, arguments, number of failing rows).
CASES = {
    ("coefficient_near", "terms"): {
        "within": (UP, X | {"value": 1.45, "tolerance": 0.06}, 0),
        "exponent_as_text": (UP, X | {"value": 1.5, "tolerance": "1e-9"}, 0),
        "negative": (UP, {"term": "intercept", "value": -0.3, "tolerance": 1e-9}, 0),
        "above": (UP, X | {"value": 1.45, "tolerance": 0.04}, 1),
        "below": (UP, X | {"value": 1.55, "tolerance": 0.04}, 1),
        "null": (ALL, X | {"value": 1.5, "tolerance": 100}, 1),
        "no_group": (NONE, X | {"value": 1.5, "tolerance": 100}, 1),
        "no_term": (UP, {"term": "it's", "value": 1.5, "tolerance": 100}, 1),
    },
    ("coefficient_between", "terms"): {
        "inside": (UP, X | {"min_value": 1, "max_value": 2}, 0),
        "only_min": (UP, X | {"min_value": 0}, 0),
        "only_max": (UP, X | {"max_value": 2}, 0),
        "too_low": (UP, X | {"min_value": 1.6, "max_value": 2}, 1),
        "too_high_for_zero": (UP, X | {"max_value": 0}, 1),
        "each_group": (ALL, {"term": "intercept", "min_value": 50}, 2),
        "null": (FLAT, X | {"min_value": -100}, 1),
        "no_group": (NONE, X | {"min_value": -100}, 1),
    },
    ("coefficient_significant", "terms"): {
        "by_default": (UP, X, 0),
        "not_by_default": (UP, {"term": "intercept"}, 1),
        "strict": (UP, X | {"alpha": 0.01}, 1),
        "null": (FLAT, X, 1),
        "no_group": (NONE, X, 1),
    },
    ("fit_quality", "fits"): {
        "by_default": (UP, {}, 0),
        "collinear": (ALL, {}, 1),
        "collinear_allowed": (ALL, {"statuses": ["ok", "collinear"]}, 0),
        "good_enough": (UP, {"min_obs": 5, "min_r_squared": 0.83, "max_dropped_share": 0.17}, 0),
        "few_rows": (UP, {"min_obs": 6}, 1),
        "poor_fit": (UP, {"min_r_squared": 0.85}, 1),
        "many_dropped": (UP, {"max_dropped_share": 0.16}, 1),
        "any_dropped": (UP, {"max_dropped_share": 0}, 1),
        "no_group": (NONE, {}, 1),
    },
    ("fit_quality", "constant_fit"): {
        "perfect": (ALL, {}, 0),
        "null": (ALL, {"min_r_squared": 0}, 1),
    },
    ("no_extrapolation", "plans"): {
        "inside": ("y is not null", {}, 0),
        "outside": (ALL, {}, 1),
        "no_group": (NONE, {}, 1),
    },
    ("no_extrapolation", "prefixed"): {
        "prefixed_inside": ("x = 2", {"prefix": "my "}, 0),
        "prefixed_outside": ("x = 9", {"prefix": "my "}, 1),
        "null": ("x is null", {"prefix": "my "}, 1),
    },
}
FAILURES = {
    f"{test}_{name}": failures
    for (test, _), cases in CASES.items()
    for name, (*_, failures) in cases.items()
}


def declared(cases):
    """The YAML that puts each case on its model."""
    tests = {}
    for (test, model), named in cases.items():
        for name, (where, arguments, _) in named.items():
            config = {"where": where, "store_failures": name == "outside"}
            entry = {"name": f"{test}_{name}", "arguments": arguments, "config": config}
            tests.setdefault(model, []).append({f"dbt_ols.{test}": entry})
    return yaml.safe_dump({"models": [{"name": m, "data_tests": t} for m, t in tests.items()]})


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """The project and its results. Failures are warnings, so that none skips a later model."""
    project = Project(tmp_path_factory.mktemp("generic_tests"))
    project.write(
        "dbt_project.yml",
        "name: consumer\nprofile: consumer\n"
        "models: {+materialized: table}\ndata_tests: {+severity: warn}\n",
    )
    project.models(**MODELS)
    project.write("models/tests.yml", declared(CASES))
    return project, {result.node.name: result for result in project.run("build")}


@pytest.mark.parametrize(("name", "failures"), FAILURES.items())
def test_the_number_of_failing_rows(built, name, failures):
    result = built[1][name]
    assert (result.status, result.failures) == ("warn" if failures else "pass", failures)


def test_a_failure_returns_the_offending_row(built):
    with duckdb.connect(built[0].database, read_only=True) as client:
        stored = client.table("main_dbt_test__audit.no_extrapolation_outside")
        assert stored.columns == client.table("plans").columns
        assert stored.select("shop, x").fetchall() == [("up", 6)]


@pytest.mark.duckdb_only
@pytest.mark.parametrize(
    ("test", "arguments", "message"),
    [
        ("coefficient_near", X | {"value": 1}, "`tolerance` is missing. Use a number"),
        ("coefficient_near", X | {"value": "1,5", "tolerance": 1}, "`value` is '1,5'. Use a"),
        ("coefficient_between", X, "`min_value` is None. Give `min_value`, `max_value` or both"),
        ("coefficient_significant", X | {"alpha": 5}, "`alpha` is 5. Use a number strictly"),
        ("fit_quality", {"statuses": "good"}, "`statuses` is 'good'. Choose from ok, perfect_fit"),
    ],
)
def test_a_wrong_argument_does_not_compile(warehouse, test, arguments, message):
    call = Call(f"test_{test}", "a_model", **arguments)
    with pytest.raises(DbtError, match=f"dbt_ols.{test}: {message}"):
        # dbt hides the message of an inline query that fails while it is parsed.
        warehouse.compile(f"{{{{ {call!r} if execute }}}}")
