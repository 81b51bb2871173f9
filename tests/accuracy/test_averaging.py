"""The questions on generated models, against NumPy: the averaging rule, and a test of rank."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest

from support.averaging import Averaging
from support.calls import Model
from support.figures import expect, one, where

pytestmark = pytest.mark.duckdb_only

LEVELS = {"arm": ["b", "a", "c"], "town": ["1", "2", "3", "4"]}
CURVES = [
    {},
    {"degree": 3, "center": 4},
    {"bends": [3, 6.5]},
    {"bends": [5], "cycles": {"7": 2}},
    {"knots": [1, 3, 6, 9]},
]
OPTIONS = [
    {},
    {"weights": "w"},
    {"std_errors": "hc1"},
    {"intercept": False},
    {"absorb": "store"},
    {"weights": "w", "std_errors": "hc1"},
]
TOWN_OF_STORE = np.array(list("11223344"))
# Ways in which a group's terms come to depend on each other.
FAULTS = {
    "none": lambda rows: rows,
    "no reference": lambda rows: rows[rows.arm != "b"],
    "no last level": lambda rows: rows[rows.arm != "c"],
    "no first town": lambda rows: rows[rows.town != "1"],
    "an empty cell": lambda rows: rows[(rows.arm != "a") | (rows.town != "3")],
    "an empty first cell": lambda rows: rows[(rows.arm != "b") | (rows.town != "3")],
    "an arm has a town to itself": lambda rows: rows[(rows.arm == "c") == (rows.town == "4")],
    "constant": lambda rows: rows.assign(v=2.3),
    "a multiple": lambda rows: rows.assign(v=0.7 * rows.u + 1),
    "set by town": lambda rows: rows.assign(v=rows.town.astype(float) ** 2 / 3),
    "set by arm": lambda rows: rows.assign(v=(rows.arm == "a") / 3),
    "short range": lambda rows: rows.assign(u=3.1 + rows.u / 3),
}


def generate(seed):
    """A table of groups, and the arguments of a fit."""
    random, n = np.random.default_rng(seed), 400
    options = dict(OPTIONS[seed % len(OPTIONS)])
    # Degrees of freedom depend on a spline's basis, and on which terms are kept.
    is_robust = "std_errors" in options
    curve = CURVES[random.integers(len(CURVES) - is_robust)]
    faults = (
        ["none"] if is_robust else [f for f in FAULTS if "knots" not in curve or f != "short range"]
    )
    names = [str(name) for name in random.permutation(["u", "v", "arm", "town"])]
    pairs = [list(pair) for pair in combinations(names, 2) if random.random() < 0.25]
    options |= {"curves": {"u": curve}} if curve else {}
    options |= {"interactions": pairs} if pairs else {}

    groups = []
    for fault in faults:
        rows = pd.DataFrame({"u": random.uniform(0, 10, n), "v": random.normal(3, 1, n)})
        rows["arm"], rows["store"] = random.choice(LEVELS["arm"], n), random.integers(0, 8, n)
        rows["town"], rows["w"] = TOWN_OF_STORE[rows.store], random.uniform(0.5, 2, n)
        rows = FAULTS[fault](rows)
        signal = 20 + np.sin(rows.u) + rows.v * (rows.arm == "a") + rows.store / 4
        groups.append(rows.assign(g=fault, y=signal + random.normal(0, 1, len(rows))))
    return pd.concat(groups), {"y": "y", "x": names, "categorical": LEVELS} | options


@pytest.fixture(scope="module", params=range(12))
def fitted(request, warehouse):
    """The stored fit, and each group's oracle."""
    rows, arguments = generate(request.param)
    model = Model(warehouse, rows.to_dict("list"), group_by="g", **arguments)
    return model, {g: Averaging(own, **arguments) for g, own in rows.groupby("g")}


def assert_rows(fitted, verb, arguments, count, expected):
    model, oracles = fitted
    rows = model.ask(verb, **arguments)
    assert len(rows) == count * len(oracles)
    for row in rows:
        figures = expected(oracles[row["g"]], row)
        if figures.get("p_value") and figures["p_value"] < 1e-6:
            del figures["p_value"]  # Its error is that of t², in the exponent.
        expect(row, 1e-6, **figures)


def test_slopes(fitted):
    assert_rows(
        fitted,
        "slopes",
        {"of": "u", "at": [2, 7.25], "by": "arm"},
        6,
        lambda oracle, row: oracle.slope("u", row["x"], arm=row["level"]),
    )
    assert_rows(fitted, "slopes", {"of": "v"}, 1, lambda oracle, _: oracle.slope("v", 0))


def test_compare(fitted):
    def expected(oracle, row):
        within = {"town": row["within_level"]} if "within_level" in row else {}
        return oracle.compare("arm", row["compared_level"], row["reference_level"], **within)

    assert_rows(fitted, "compare", {"by": "arm", "pairs": "all"}, 3, expected)
    assert_rows(fitted, "compare", {"by": "arm", "within": "town"}, 8, expected)


def test_line(fitted):
    assert_rows(
        fitted,
        "line",
        {"along": "u", "by": "arm", "points": 3, "ahead": 1},
        9,
        lambda oracle, row: oracle.line(u=row["x"], arm=row["level"]),
    )
    model, oracles = fitted
    for g, oracle in oracles.items():
        points = where(model.ask("line", along="u", points=2), g=g)
        for row, x in zip(
            sorted(points, key=lambda r: r["x"]), oracle.frame.u.agg(["min", "max"]), strict=True
        ):
            expect(row, 1e-6, x=x, **oracle.line(u=x))


def test_contrast(fitted):
    contrasts = {
        "gap": {"arm=a": 1, "arm=c": -1},
        "one": {"arm=c": 1},
        "together": {"u": 1, "v": 0.7},
        "towns": {"town=2": 1, "town=3": 1, "town=4": -2},
    }
    if "intercept" in fitted[1]["none"].terms:
        contrasts["point"] = {"intercept": 1, "arm=a": 1, "town=2": 1, "v": 2.3}
    assert_rows(
        fitted,
        "contrast",
        {"contrasts": contrasts},
        len(contrasts),
        lambda oracle, row: oracle.contrast(contrasts[row["contrast"]]),
    )


def test_anova(fitted):
    model, oracles = fitted
    for g, oracle in oracles.items():
        # A group that lacks a reference is tested as if the level had not been listed.
        levels = {
            name: [v for v in LEVELS[name] if v in set(oracle.frame[name])] for name in LEVELS
        }
        own = Averaging(oracle.frame, "y", oracle.x, levels, **oracle.options)
        for name in oracle.involving:
            figures = own.anova(name)
            del figures["p_value"]
            expect(one(model.ask("anova"), g=g, predictor=name), 1e-6, **figures)


def test_joint_tests(fitted):
    tests = {"numbers": ["u", "v"], "mixed": ["v", "arm=c", "town=3", "town=4"], "one": ["arm=c"]}
    assert_rows(
        fitted,
        "anova",
        {"tests": tests},
        3,
        lambda oracle, row: oracle.joint_test(tests[row["predictor"]]),
    )
