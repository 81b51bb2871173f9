"""Absorbed effects under very uneven weights: each group is right, or `not_converged`."""

import csv
import random
from collections import defaultdict
from pathlib import Path

import pytest

from support.figures import expect, one
from support.promise import assert_kept, judge_fit
from support.samples import model_of

pytestmark = pytest.mark.duckdb_only

TWO = model_of(1, absorb=["unit", "t"], weighted=True)
MODELS = {
    "one": model_of(1, absorb=["unit"], weighted=True),
    "two": TWO,
    "two, hc1": model_of(1, absorb=["unit", "t"], weighted=True, std_errors="hc1"),
}


def judge_converged(warehouse, model, groups):
    """The groups that have figures, once those are found right and the others blank."""
    verdicts = judge_fit(warehouse, model, groups)
    for fit in warehouse.rows("select * from judged where fit_status = 'not_converged'"):
        expect(fit, n_obs=len(groups[fit["g"]]), slope=None, sigma=None, p_value=None)
        del verdicts[fit["g"]]
    assert_kept(verdicts)
    return set(verdicts)


def panel_of(rng, cells):
    """A row for each (unit, t, weight). The effects may dwarf the rest, and so may a light row."""
    size, is_wild = rng.choice([0, 1, 1e4, 1e9]), rng.random() < 0.5
    effects = defaultdict(lambda: rng.gauss(0, size))
    heaviest = max(w for _, _, w in cells)
    rows = []
    for unit, t, w in cells:
        x = rng.gauss(0, 1)
        y = x + rng.gauss(0, min((heaviest / w) ** 0.5, 1e10) if is_wild else 1)
        x, y = (v + effects[k, "unit", unit] + effects[k, "t", t] for k, v in enumerate((x, y)))
        rows.append({"unit": unit, "t": t, "x1": x, "y": y, "w": w})
    return rows


def bridged(rng, ratio):
    """Blocks of heavy rows in a chain, with one or two light rows from each to the next."""
    cells = []
    for start in range(0, 3 * rng.randint(2, 4), 3):
        block = range(start, start + 3)
        cells += [(unit, t, rng.uniform(1, 2)) for unit in block for t in block]
        bridges = range(rng.randint(1, 2) if start else 0)
        cells += [(start + k, start - 1 - k, 1 / ratio) for k in bridges]
    return panel_of(rng, cells)


def scattered(rng, ratio):
    cells = [(rng.randrange(7), rng.randrange(6), ratio ** rng.random()) for _ in range(30)]
    return panel_of(rng, cells)


def fading(rng, ratio):
    """Older periods count for less and less."""
    return panel_of(rng, [(unit, t, ratio ** (-t / 5)) for unit in range(5) for t in range(6)])


@pytest.mark.parametrize("model", MODELS.values(), ids=MODELS)
def test_any_weights_are_right_or_flagged(warehouse, model):
    cases = [
        (shape, ratio)
        for shape in (bridged, scattered, fading)
        for ratio in (1e3, 1e6, 1e9, 1e12, 1e16, 1e20)
        for _ in range(3)
    ]
    groups = {g: shape(random.Random(g), ratio) for g, (shape, ratio) in enumerate(cases)}
    converged = judge_converged(warehouse, model, groups)
    owed = {g for g, (shape, ratio) in enumerate(cases) if ratio <= 1e6 or shape is fading}
    assert converged >= (owed if len(model.absorb) == 2 else set(groups))


def test_one_light_row_between_heavy_blocks_fails_no_other_group(warehouse):
    panels = defaultdict(list)
    with (Path(__file__).parents[1] / "data/uneven_weights.csv").open() as lines:
        for line in csv.DictReader(lines):
            numbers = {"x1": float(line["x"]), "y": float(line["y"]), "w": float(line["w"])}
            panels[line["panel"]].append({"unit": int(line["a"]), "t": int(line["b"]), **numbers})
    even = [row | {"w": 1.0} for row in panels["refused"]]
    judge_converged(warehouse, TWO, dict(enumerate([even, *panels.values()])))
    expect(one(warehouse.rows("select * from judged"), g=0), fit_status="ok")
