"""Effective degrees of freedom against their definition, in seeded groups of many shapes."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from support.calls import Call, Model, load
from support.effective import degrees_of_freedom
from support.figures import expect, one, where

FEW, MANY = {"few": [0, 1, 2]}, {"many": list(range(8))}
HC1, CLUSTER, TWO_WAY = {"std_errors": "hc1"}, {"cluster": "c"}, {"cluster": ["c", "t"]}
HAC = {"std_errors": "hac", "order_by": "t", "lags": 2}
WEIGHTED, COUNTED = {"weights": "w"}, {"frequency": "copies"}
PLAIN = {"x": ["a", "event"]}
BY_LEVEL = {"x": ["a", "many"], "categorical": MANY}
TWO_BY_LEVEL = {"x": ["many", "a", "other"], "categorical": MANY | {"other": list(range(6))}}

MODELS = {
    "hc1": PLAIN | HC1,
    "hc0, weights, frequency": PLAIN | {"std_errors": "hc0"} | WEIGHTED | COUNTED,
    "hc3, no intercept": {"x": ["a", "b"], "std_errors": "hc3", "intercept": False},
    "clusters, levels, frequency": {"x": ["a", "few"], "categorical": FEW} | CLUSTER | COUNTED,
    "two-way, weights": PLAIN | TWO_WAY | WEIGHTED,
    "hac, weights, frequency": PLAIN | HAC | WEIGHTED | COUNTED,
    "hac, more lags than periods": {"x": ["a", "t"]} | HAC | {"lags": 10},
    "wide clusters": {"x": ["a", "b", "event", *(f"v{n}" for n in range(5))]} | CLUSTER,
    "one effect, hc1, weights": PLAIN | HC1 | WEIGHTED | {"absorb": "many"},
    "one effect, hac": PLAIN | HAC | {"absorb": "c"},
    "two effects, clusters": PLAIN | CLUSTER | {"absorb": ["c", "t"]},
    "by level, hc1": BY_LEVEL | HC1,
    "by level, hc1, weights, frequency": TWO_BY_LEVEL | HC1 | WEIGHTED | COUNTED,
    "by level, clusters, no intercept": TWO_BY_LEVEL | CLUSTER | {"intercept": False},
    "by level, two-way, weights": BY_LEVEL | TWO_WAY | WEIGHTED,
    "by level, hac, frequency": BY_LEVEL | HAC | COUNTED,
    "two by level, two-way": TWO_BY_LEVEL | TWO_WAY,
    "two by level, hac, weights": TWO_BY_LEVEL | HAC | WEIGHTED,
}


def skewed(random, count, size):
    """Each whole number below `count`, and then more of the lower ones."""
    shares = 1 / np.arange(1, count + 1)
    more = random.choice(count, size - count, p=shares / shares.sum())
    return random.permutation(np.r_[np.arange(count), more])


def group(g, size, clusters, periods):
    random = np.random.default_rng(g)
    columns = {name: random.normal(size=size) for name in ("y", "b", *(f"v{n}" for n in range(5)))}
    counts = {"few": 3, "many": 8, "other": 6, "c": clusters, "t": periods}
    return pd.DataFrame(
        columns
        | {name: skewed(random, count, size) for name, count in counts.items()}
        | {
            "g": g,
            "a": 5 + random.exponential(size=size) ** (1 + g % 3),
            "event": 1.0 * (np.arange(size) <= g % 5),
            "w": random.uniform(0.2, 3, size),
            "copies": random.integers(1, 4, size),
        }
    )


# The larger groups have terms on both sides of 200 units.
SHAPES = [(60, 6, 5), (80, 12, 9), (150, 30, 20)] * 3 + [(700, 40, 50), (1500, 30, 12)]
GROUPS = [group(g, *shape) for g, shape in enumerate(SHAPES)]


@pytest.fixture(scope="module")
def data(warehouse):
    return load(warehouse, pd.concat(GROUPS).to_dict("list"))


def assert_tests(fit, terms, expected):
    """Each term's interval and p-value, and the fit's F test, have the expected degrees."""
    for name, df in expected.items():
        term = one(terms, term=name)
        if df == 0:
            expect(term, std_error=None, p_value=None, conf_low=None, fit_status="no_std_errors")
        elif term["std_error"] is not None:
            width = term["std_error"] * stats.t.ppf(0.975, df)
            p_value = 2 * stats.t.sf(abs(term["statistic"]), df)
            expect(term, 1e-7, conf_low=term["estimate"] - width, p_value=p_value)
    slopes = [df for name, df in expected.items() if name != "intercept"]
    if min(slopes) == 0:
        expect(fit, f_statistic=None, p_value=None)
    elif fit["f_statistic"] is not None:
        expect(fit, 1e-7, p_value=stats.f.sf(fit["f_statistic"], len(slopes), min(slopes)))


def assert_groups(warehouse, data, groups, arguments):
    model = Model(warehouse, data, y="y", group_by="g", **arguments)
    terms = model.coefficients()
    testable = 0
    for g, rows in enumerate(groups):
        expected = degrees_of_freedom(rows, **arguments)
        assert_tests(one(model.fit, g=g), where(terms, g=g), expected)
        testable += np.count_nonzero(list(expected.values()))
    # A two-way variance can be negative.
    assert len(terms) - len(where(terms, std_error=None)) > 0.7 * testable > 0


MARKS = {
    "hac, weights, frequency": pytest.mark.every_platform,
    "by level, hc1": pytest.mark.every_platform,
    "two effects, clusters": pytest.mark.duckdb_only,
}


@pytest.mark.parametrize("name", [pytest.param(name, marks=MARKS.get(name, ())) for name in MODELS])
def test_each_term_has_its_own_degrees_of_freedom(warehouse, data, name):
    assert_groups(warehouse, data, GROUPS, MODELS[name])


@pytest.mark.duckdb_only
@pytest.mark.parametrize("errors", [HC1, HC1 | WEIGHTED, CLUSTER, TWO_WAY, HAC], ids=str)
def test_the_bound_spares_only_terms_with_many_units(warehouse, errors):
    """Even values and even units make the bound nearly tight."""
    groups = []
    for g, size in enumerate(range(400, 8000, 700)):
        random, row = np.random.default_rng(g), np.arange(size)
        columns = {"y": random.normal(size=size), "a": row % 2, "w": 1 + row % 3 / 100}
        columns |= {"many": np.minimum(row // 2 % 9, 7), "c": row // 2, "t": row // 3, "g": g}
        groups.append(pd.DataFrame(columns))
    assert_groups(warehouse, pd.concat(groups).to_dict("list"), groups, BY_LEVEL | errors)


@pytest.mark.duckdb_only
@pytest.mark.parametrize(
    "arguments", [BY_LEVEL | HC1, BY_LEVEL | CLUSTER | WEIGHTED, TWO_BY_LEVEL | CLUSTER], ids=str
)
def test_a_slope_for_each_level(warehouse, arguments):
    """The second group is nearly all of one level, from which the others are then measured."""
    groups = [group(0, 900, 30, 5), group(1, 900, 30, 5)]
    groups[1].loc[300:, "many"] = 3
    data = pd.concat(groups).to_dict("list")
    model = Model(warehouse, data, y="y", group_by="g", interactions=[["a", "many"]], **arguments)
    for g, rows in enumerate(groups):
        slopes = {f"a:many={level}": rows.a * (rows.many == level) for level in range(1, 8)}
        written_out = arguments | {"x": [*arguments["x"], *slopes]}
        expected = degrees_of_freedom(rows.assign(**slopes), **written_out)
        terms = where(model.coefficients(details=True), g=g)
        assert {term["term"]: term["df_test"] or 0 for term in terms} == expected


@pytest.mark.duckdb_only
@pytest.mark.parametrize("errors", [TWO_WAY, HAC], ids=str)
def test_more_terms_than_rows_have_columns_for(warehouse, errors):
    rows = group(0, 300, 20, 25).assign(wide=np.arange(300) % 66)
    arguments = {"x": ["a", "wide"], "categorical": {"wide": list(range(66))}, "absorb": "few"}
    assert_groups(warehouse, rows.to_dict("list"), [rows], arguments | errors)


@pytest.mark.parametrize("errors", [HC1, CLUSTER, HAC], ids=str)
def test_only_the_tests_differ_from_conventional_ones(warehouse, data, errors):
    effective, conventional = (
        Model(warehouse, data, y="y", group_by="g", df=df, **PLAIN, **errors)
        for df in ("effective", "conventional")
    )
    for term in effective.coefficients():
        same = one(conventional.coefficients(), g=term["g"], term=term["term"])
        if term["std_error"] is not None:
            expect(term, **{name: same[name] for name in ("estimate", "std_error", "statistic")})

    # The first group's event is on one row.
    expect(one(effective.fit, g=0), fit_status="no_std_errors")
    new = load(warehouse, {"g": [0, 3], "a": [6, 6], "event": [0, 0]})
    for row in effective.predict(new):
        same = one(conventional.predict(new), g=row["g"])
        assert row["pred_low"] is not None
        expect(row, conf_low=same["conf_low"], pred_low=same["pred_low"])


def test_an_unknown_rule_is_refused(warehouse):
    with pytest.raises(Exception, match="effective, conventional"):
        warehouse.compile(Call("fit", "t", y="y", x="x", df="satterthwaite").select())
