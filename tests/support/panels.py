"""Seeded panels of units and periods, for absorbed effects and for dependent errors."""

import random

from support.samples import REGIONS, punch_holes

SHAPES = ("balanced", "unbalanced", "staggered", "disconnected", "singletons")


def panels(count, seed=0, *, large=(), size=1e9, copies=False):
    """Group number → rows. `large` has the (column, effect) pairs with effects of `size`."""
    sizes = dict.fromkeys(large, size)
    return {
        g: panel(random.Random(f"{seed}/{g}"), SHAPES[g % len(SHAPES)], sizes, copies)
        for g in range(count)
    }


def cells_of(rng, shape):
    units, periods = rng.randint(4, 7), rng.randint(4, 6)
    grid = [(unit, t) for unit in range(units) for t in range(periods)]
    if shape == "unbalanced":
        return rng.choices(grid, k=len(grid))
    if shape == "staggered":
        return [(unit, t + unit // 2) for unit, t in grid]
    if shape == "disconnected":
        return [(unit, t + periods * (unit % 2)) for unit, t in grid if rng.random() < 0.9]
    if shape == "singletons":
        chain = [(units + 2, 0), (units + 2, periods + 2), (units + 3, periods + 2)]
        return [*grid, (units, 0), (0, periods), (units + 1, periods + 1), *chain]
    return grid


def panel(rng, shape, sizes, copies):
    """`c` is a cluster that crosses the units, and `block` one in which they are nested."""
    cells, decades = cells_of(rng, shape), rng.choice([0, 1, 2])
    effects = {
        (column, effect, level): rng.gauss(0, sizes.get((column, effect), 2))
        for column in ("x1", "x2", "y")
        for effect in ("unit", "t")
        for level in range(13)
    }
    rows = []
    for unit, t in cells:
        within = {"x1": rng.gauss(0, 1), "x2": rng.gauss(0, 3)}
        within["y"] = within["x1"] - 0.5 * within["x2"] + rng.gauss(0, 1 + abs(within["x1"]))
        rows.append(
            {k: v + effects[k, "unit", unit] + effects[k, "t", t] for k, v in within.items()}
            | {"unit": unit, "t": t, "c": rng.randrange(6), "block": unit // 2}
            | {"region": rng.choice(REGIONS["region"]), "w": 10 ** rng.uniform(-decades, decades)}
        )
    if rng.random() < 0.3:
        punch_holes(rng, rows)
    rng.shuffle(rows)
    return [row | {"copies": rng.choice([1, 1, 2, 7])} for row in rows] if copies else rows
