"""Each generic test passes and fails when it should, in one real `dbt build`."""

import pytest
import yaml

from support.calls import Call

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
            ref('fits'), "select 'up' as shop, x from (values (2), (9), (null)) as t (x)",
            x='x', group_by='shop', prefix='my ',
        ) }}
    """,
    "statuses": """
        select * from (values ('up', 'no_std_errors'), ('flat', 'not_converged'))
            as t (shop, fit_status)
    """,
    # The errors 3 and 4 give a difference the error 5.
    "today": """
        select * from (values
            ('up', 'x', 19e0, 3e0), ('flat', 'x', -21e0, 3e0), (null, 'x', 50e0, 3e0),
            ('new', 'x', 9e0, 3e0), ('grown', 'x', 9e0, 3e0), ('shrunk', 'x', null, null),
            ('exact', 'x', 0.30000000000000004e0, 0e0), ('up', 'z', 99e0, 3e0)
        ) as t (shop, term, estimate, std_error)
    """,
    "earlier": """
        select * from (values
            ('up', 'x', 0e0, 4e0), ('flat', 'x', 0e0, 4e0), (null, 'x', 0e0, 4e0),
            ('grown', 'x', 99e0, null), ('shrunk', 'x', 0e0, 4e0),
            ('exact', 'x', 0.3e0, 0e0), ('up', 'z', 0e0, 4e0)
        ) as t (shop, term, estimate, std_error)
    """,
    "groups_last": "select term, estimate, std_error, shop from {{ ref('today') }}",
}
UP, FLAT, NONE, ALL = "shop = 'up'", "shop = 'flat'", "shop = 'closed'", None
X = {"term": "x"}
EARLIER = X | {"compare_to": "ref('earlier')"}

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
    ("coefficient_stable", "today"): {
        "by_default": (UP, EARLIER, 0),
        "fallen": (FLAT, EARLIER, 1),
        "strict": (UP, EARLIER | {"max_z": 3.7}, 1),
        "lenient": (FLAT, EARLIER | {"max_z": 4.3}, 0),
        "other_term": (UP, EARLIER | {"term": "z"}, 1),
        "null_group": ("shop is null or shop = 'up'", EARLIER, 1),
        "new_groups": ("shop in ('up', 'new', 'grown')", EARLIER, 0),
        "only_new_groups": ("shop = 'new'", EARLIER, 1),
        "null": ("shop in ('up', 'shrunk')", EARLIER, 1),
        "rounding": ("shop = 'exact'", EARLIER, 0),
        "each_group": (ALL, EARLIER, 3),
        "no_group": (NONE, EARLIER, 1),
    },
    ("coefficient_stable", "groups_last"): {
        "named_groups": (ALL, EARLIER | {"group_by": "shop"}, 3),
    },
    ("coefficient_stable", "terms"): {
        "real_fit": (ALL, X | {"compare_to": "ref('terms')"}, 0),
    },
    ("fit_quality", "statuses"): {
        "unsound": (ALL, {}, 2),
        "no_std_errors_allowed": (ALL, {"statuses": "no_std_errors"}, 1),
        "both_allowed": (ALL, {"statuses": ["no_std_errors", "not_converged"]}, 0),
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
# The same, with the message in place of the number.
MISTAKES = {
    ("coefficient_near", "terms"): {
        "misspelt": (
            UP,
            {"term": "it's", "value": 1, "tolerance": 1},
            "`term` is 'it's', and no tested row has that term. Use one of: intercept, x.",
        ),
    },
    ("coefficient_stable", "today"): {
        "misspelt": (ALL, EARLIER | {"term": "X"}, "`term` is 'X', and no tested row has"),
    },
    ("coefficient_stable", "groups_last"): {
        "unmatched_groups": (ALL, EARLIER, "`compare_to` has 6 rows for one term. Keep one"),
    },
}


def outcomes(cases):
    return {
        f"{test}_{name}": outcome
        for (test, _), named in cases.items()
        for name, (*_, outcome) in named.items()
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


def with_tests(project, cases, models):
    """Failures are warnings, so that none skips a later model."""
    project.configure(models={"+materialized": "table"}, data_tests={"+severity": "warn"})
    project.models(**models)
    project.write("models/tests.yml", declared(cases))
    return project


def by_name(results):
    return {result.node.name: result for result in results}


@pytest.fixture(scope="module")
def built(warehouse, tmp_path_factory):
    project = with_tests(warehouse.new_project(tmp_path_factory.mktemp("tests")), CASES, MODELS)
    return project, by_name(project.run("build"))


@pytest.mark.every_platform
def test_the_number_of_failing_rows(built):
    found = {name: (built[1][name].status, built[1][name].failures) for name in outcomes(CASES)}
    assert found == {name: ("warn" if n else "pass", n) for name, n in outcomes(CASES).items()}


def test_a_failure_returns_the_offending_row(warehouse, built):
    project = built[0]
    stored = f"{project.schema}_dbt_test__audit.no_extrapolation_outside"
    offending = warehouse.read(project, "select * from plans where x = 6")
    assert warehouse.read(project, f"select * from {stored}") == offending


@pytest.mark.every_platform
def test_a_mistake_that_only_the_rows_show_is_named(built):
    project = with_tests(built[0], MISTAKES, MODELS)
    project.configure()  # Under `severity: warn`, dbt 2 makes a warning of an error too.
    results = by_name(project.invoke("test").result)
    for name, message in outcomes(MISTAKES).items():
        assert results[name].status == "error"
        assert message in results[name].message


@pytest.mark.every_platform
@pytest.mark.slow_on_spark
def test_no_rows_pass_only_under_the_empty_flag(warehouse, tmp_path):
    row = """select 'up' as shop, 'x' as term, 1e0 as estimate, 1e0 as std_error, 1e0 as p_value,
        'no_rows' as fit_status, true as is_extrapolation"""
    arguments = {
        "coefficient_near": X | {"value": 5, "tolerance": 1},
        "coefficient_between": X | {"min_value": 5},
        "coefficient_significant": X,
        "coefficient_stable": X | {"compare_to": "ref('emptied')"},
        "fit_quality": {},
        "no_extrapolation": {},
    }
    cases = {(test, "emptied"): {"empty": (ALL, given, 1)} for test, given in arguments.items()}
    models = {"one_row": row, "emptied": "select * from {{ ref('one_row') }}"}
    project = with_tests(warehouse.new_project(tmp_path), cases, models)
    project.run("compile")

    def statuses(*command):
        results = by_name(project.run(*command))
        return {results[name].status for name in outcomes(cases)}

    assert statuses("build", "--empty") == {"pass"}
    assert statuses("test") == {"warn"}


WRONG_ARGUMENTS = [
    ("coefficient_near", X | {"value": 1}, "`tolerance` is missing. Use a number"),
    ("coefficient_near", X | {"value": "1,5", "tolerance": 1}, "`value` is '1,5'. Use a"),
    ("coefficient_between", X, "`min_value` is None. Give `min_value`, `max_value` or both"),
    ("coefficient_significant", X | {"alpha": 5}, "`alpha` is 5. Use a number strictly"),
    ("coefficient_significant", {}, "`term` is missing. Name a term"),
    ("coefficient_stable", X, "`compare_to` is missing. Pass another table"),
    ("coefficient_stable", EARLIER | {"max_z": 0}, "`max_z` is 0. Use a number above 0"),
    ("fit_quality", {"statuses": "good"}, "`statuses` is 'good'. Choose from ok, perfect_fit"),
]


def test_a_wrong_argument_does_not_compile(project):
    for n, (test, arguments, _) in enumerate(WRONG_ARGUMENTS):
        call = Call(f"test_{test}", "a_model", **arguments)
        project.write(f"models/wrong_{n}.sql", f"{{{{ {call!r} if execute }}}}")
    results = by_name(project.invoke("run").result)
    for n, (test, _, message) in enumerate(WRONG_ARGUMENTS):
        assert f"dbt_ols.{test}: {message}" in results[f"wrong_{n}"].message
