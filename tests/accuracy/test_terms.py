"""Fits with interactions and curves, against exact arithmetic."""

import math
import random
from dataclasses import replace

import pytest

from support.promise import assert_kept, judge_fit, judge_query
from support.samples import REGIONS, table_of
from support.specification import Model

LEVELS = REGIONS | {"week": [3, 1, 2, 4, 5, 6, 7], "shop": [1, 2, 3, 4, 5, 6], "arm": [0, 1]}


def model(x, interactions="", **options):
    """`model('x1 week', 'x1:week')`. A category of over five levels is summed by level."""
    names = x.split()
    return Model(
        x=tuple(names),
        categorical={name: LEVELS[name] for name in names if name in LEVELS},
        interactions=[pair.split(":") for pair in interactions.split()],
        **options,
    )


SLOPES = model("x1 x2 week", "x1:week")
TWO_WAYS = model("week x1 x2 shop", "week:x1 x2:shop")
MODELS = {
    "two numbers": model("x1 x2", "x1:x2"),
    "a slope for each of a few levels": model("x1 region", "x1:region", weights="w"),
    "a few pairs of levels": model("arm x1 region", "arm:region"),
    "pairs of levels, no intercept": model("week arm x1", "arm:week", intercept=False),
    "pairs of levels, hc3": model("week arm x1", "week:arm x1:arm", std_errors="hc3"),
    "slopes": SLOPES,
    "slopes, weights": replace(SLOPES, weights="w"),
    "slopes, frequency, hc1": replace(SLOPES, frequency="copies", std_errors="hc1"),
    "slopes, no intercept": replace(SLOPES, intercept=False),
    "slopes, weights, hc2": replace(SLOPES, weights="w", std_errors="hc2"),
    "slopes, clusters": replace(SLOPES, std_errors="cluster", cluster="c"),
    "slopes, hac": replace(SLOPES, std_errors="hac", order_by="t", lags=2),
    "slopes, absorbed": replace(SLOPES, absorb=["unit"], std_errors="cluster", cluster="c"),
    "slopes, ridge": replace(SLOPES, ridge=0.1),
    "slopes two ways, hc3": replace(TWO_WAYS, std_errors="hc3"),
    "slopes two ways, two clusters": replace(TWO_WAYS, std_errors="cluster", cluster=["c", "t"]),
    "powers": model("z x1", curves={"z": {"degree": 4, "center": 10}}),
    "bends and cycles": model("z", curves={"z": {"bends": [5, 12.5], "cycles": {4: 2, 7.5: 1}}}),
    "spline, hc1": model("z x1", curves={"z": {"knots": [2, 6, 11, 18]}}, std_errors="hc1"),
    "curve times number": model("z x1", "z:x1", curves={"z": {"degree": 2}}, absorb=["unit"]),
    "a curve for each level, hc2": model(
        "z week", "z:week", curves={"z": {"bends": [9]}}, std_errors="hc2"
    ),
}


def group(rng):
    """Levels may be missing or rare, and one may have nearly all the weight."""
    n, noise = rng.choice([12, 60, 90, 90]), rng.choice([1, 1, 1e-3])
    offset, heavy = rng.choice([0, 0, 3, 100, 1e4]), rng.choice([1, 1, 1e3, 1e7])
    first, last = rng.choice([(0, 20), (0, 20), (0, 20), (0, 4), (14, 20)])
    present = {
        name: rng.sample(levels, rng.choice([len(levels), len(levels), 2]))
        for name, levels in LEVELS.items()
    }
    present["week"] += present["week"][:1] * rng.choice([0, 0, 25])
    is_whole, rows = rng.random() < 0.3, []
    for _ in range(n):
        row = {name: rng.choice(levels) for name, levels in present.items()}
        x1, x2 = rng.gauss(0, 1), rng.gauss(0, 5)
        z = float(rng.randint(first, last)) if is_whole else rng.uniform(first, last)
        row |= {"x1": offset + x1, "x2": x2, "z": z}
        row |= {"y": x1 * row["week"] + x2 + max(z - 9, 0) + rng.gauss(0, noise)}
        row |= {"w": rng.uniform(1, 3) * (heavy if row["week"] == present["week"][0] else 1)}
        row |= {name: rng.randint(1, most) for name, most in LARGEST.items()}
        rows.append(row)
    if rng.random() < 0.2:
        for row in rng.sample(rows, 5):
            row[rng.choice(["week", "arm", "x1", "z", "y", "w"])] = None
        rng.choice(rows)["z"] = math.inf
    return rows


LARGEST = {"c": 25, "t": 20, "unit": 4}
GROUPS = {g: group(random.Random(g)) for g in range(30)}
COUNTED = {g: [row | {"copies": row["unit"]} for row in rows] for g, rows in GROUPS.items()}


@pytest.mark.parametrize(
    "name",
    [
        pytest.param(name, marks=pytest.mark.every_platform if name in chosen else ())
        for chosen in [{"slopes", "bends and cycles"}]
        for name in MODELS
    ],
)
def test_every_group_is_right_or_flagged(warehouse, name):
    groups = COUNTED if MODELS[name].frequency else GROUPS
    verdicts = judge_fit(warehouse, MODELS[name], groups)
    assert_kept(verdicts)
    assert sum(verdict.status == "ok" for verdict in verdicts.values()) >= 5


@pytest.mark.parametrize(
    "name", [name for name, m in MODELS.items() if m.std_errors == "classical" and not m.absorb]
)
def test_moments_merge_to_the_same_fit(warehouse, name):
    """Each batch has only some of the levels."""
    chosen = MODELS[name]
    warehouse.load("sample", table_of(GROUPS))
    warehouse.store("batches", chosen.call("moments", "sample", group_by=["g", "unit"]))
    merged = chosen.call("fit_moments", "batches", group_by="g")
    assert_kept(judge_query(warehouse, merged, chosen, GROUPS, has_rows=False))


@pytest.mark.duckdb_only
def test_slopes_by_level_of_very_many_rows(warehouse):
    """Standard errors shrink with the rows, until one pass no longer gives the digits."""
    weeks = {"week": list(range(16))}
    chosen = replace(model("x1 week", "x1:week", frequency="copies"), categorical=weeks)
    rng, groups = random.Random(0), {}
    for g in range(28):
        pairs = [(n % 16, rng.uniform(0, 10)) for n in range(80)]
        groups[g] = [
            {"week": week, "x1": x, "y": x + rng.uniform(0, 6), "copies": 3000 * 2 ** (g // 2)}
            for week, x in pairs
        ]
    verdicts = judge_fit(warehouse, chosen, groups)
    assert_kept(verdicts)
    assert max(verdict.errors["estimate"] for verdict in verdicts.values()) < 1e-10
