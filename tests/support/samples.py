"""Seeded groups of rows that are hard on floating point, each in its own way."""

import math
import random

import pyarrow as pa

from support.specification import Model

REGIONS = {"region": ["north", "south", "east", "west"]}
LABELS = ("g", "id", "t", "c", "unit", "block", "copies")
TYPES = dict.fromkeys(LABELS, pa.int64()) | {"region": pa.string()}


def model_of(n_numbers, *, regions=False, weighted=False, **options):
    """A model on x1, x2, ... It may also use the columns `region`, `w` and, for clusters, `c`."""
    if options.get("std_errors") == "cluster":
        options.setdefault("cluster", "c")
    return Model(
        x=(*(f"x{k + 1}" for k in range(n_numbers)), *(REGIONS if regions else ())),
        categorical=REGIONS if regions else {},
        weights="w" if weighted else None,
        **options,
    )


# Above six terms, the macros keep their matrices in lists instead of columns.
EVERY_KIND_OF_MODEL = {
    "one term": model_of(1),
    "three terms": model_of(3),
    "six terms": model_of(6),
    "wide": model_of(8),
    "one term, no intercept": model_of(1, intercept=False),
    "no intercept": model_of(3, intercept=False),
    "weights": model_of(1, weighted=True),
    "weights and levels": model_of(2, weighted=True, regions=True),
    "wide, weights and levels": model_of(5, weighted=True, regions=True),
    "levels, no intercept": model_of(1, regions=True, intercept=False),
    "ridge": model_of(2, ridge=0.1),
    "ridge, levels, no intercept": model_of(2, ridge=0.1, regions=True, intercept=False),
    "wide ridge, weights": model_of(7, ridge=1e-6, weighted=True),
    "hc0": model_of(2, std_errors="hc0"),
    "hc1, weights, no intercept": model_of(2, std_errors="hc1", weighted=True, intercept=False),
    "hc2, weights and levels": model_of(2, std_errors="hc2", weighted=True, regions=True),
    "hc3, weights": model_of(2, std_errors="hc3", weighted=True),
    "wide hc3": model_of(7, std_errors="hc3"),
    "cluster": model_of(2, std_errors="cluster"),
    "wide cluster, weights and levels": model_of(
        4, std_errors="cluster", weighted=True, regions=True
    ),
}


def hard_groups(model, count, seed=0):
    """Group number → rows. Each group has a seed of its own, and so can be made again alone."""
    return {g: hard_group(model, random.Random(f"{seed}/{g}")) for g in range(count)}


def hard_group(model, rng):
    names = [name for name in model.x if name not in model.categorical]
    n_terms = len(model.x) + 3 * len(model.categorical)
    is_tiny = rng.random() < 0.15
    n = rng.randint(1, n_terms + 2) if is_tiny else rng.randint(n_terms + 3, n_terms + 30)

    numbers = small_integers if rng.random() < 0.15 else awkward_doubles
    regions = draw_regions(rng, n)
    effects = [REGIONS["region"].index(r) * bool(model.categorical) for r in regions]
    columns = dict(zip([*names, "y"], numbers(rng, len(names), effects), strict=True))
    n_clusters = rng.choice([1, 2, 3, 8, 8, 1000])
    decades = rng.choice([0, 1, 3, 6])
    columns |= {
        "region": regions,
        "c": [rng.randrange(n_clusters) for _ in range(n)],
        "w": [10 ** rng.uniform(-decades, decades) for _ in range(n)],
    }
    rows = [{name: column[i] for name, column in columns.items()} for i in range(n)]
    if rng.random() < 0.3:
        punch_holes(rng, rows)
    return rows


def small_integers(rng, n_columns, effects):
    """Ties, constants, exact dependence and exact fits come up by themselves."""
    span, noise = rng.choice([1, 2, 9]), rng.choice([0, 1, 1])
    xs = [[rng.randint(0, span) for _ in effects] for _ in range(n_columns)]
    if n_columns > 1 and rng.random() < 0.4:
        xs[-1] = [sum(row) for row in zip(*xs[:-1], strict=True)]
    slopes = [rng.randint(-2, 2) for _ in xs]
    y = [
        effect + rng.randint(0, noise) + sum(b * x[i] for b, x in zip(slopes, xs, strict=True))
        for i, effect in enumerate(effects)
    ]
    offsets = rng.choices([0, 0, 1e6, 1e12], k=n_columns + 1)
    return [[float(v + o) for v in c] for c, o in zip([*xs, y], offsets, strict=True)]


def awkward_doubles(rng, n_columns, effects):
    """Scales of 1e-30 to 1e30, offsets of up to 1e12 spreads, and any R² from 0 to 1."""
    is_scaled, is_shifted, is_tangled = (rng.random() < share for share in (0.5, 0.6, 0.3))

    def place(shape):
        scale = 10 ** rng.uniform(-30, 30) if is_scaled else 1.0
        offset = rng.choice([-1, 0, 1]) * 10 ** rng.uniform(0, 12) * is_shifted
        return [scale * (offset + z) for z in shape], scale, offset

    xs, signal = [], [float(effect) for effect in effects]
    has_no_intercept, shape = rng.random() < 0.2, None
    for _ in range(n_columns):
        fresh = draw_shape(rng, len(effects))
        if shape and is_tangled and rng.random() < 0.5:
            gap = 10 ** -rng.uniform(0, 8)
            fresh = [old + gap * new for old, new in zip(shape, fresh, strict=True)]
        shape = fresh if rng.random() < 0.98 else [0.1] * len(effects)
        x, scale, offset = place(shape)
        slope = rng.choice([0, 1, 1, 1]) * rng.gauss(0, 1)
        origin = 0 if has_no_intercept else offset
        signal = [s + slope * (v / scale - origin) for s, v in zip(signal, x, strict=True)]
        xs.append(x)

    noise = rng.choice([0, 1e3, 1, 1, *(10 ** -rng.uniform(0, 6.5) for _ in range(4))])
    y = [s + noise * z for s, z in zip(signal, draw_shape(rng, len(effects)), strict=True)]
    return [*xs, y if has_no_intercept else place(y)[0]]


def draw_shape(rng, n):
    """Normal values, or now and then skewed ones with outliers."""
    draw = rng.lognormvariate if rng.random() < 0.15 else rng.gauss
    return [draw(0, 2) for _ in range(n)]


def draw_regions(rng, n):
    """Any level may be missing, the reference included, or have a single row."""
    rare, *common = rng.sample(REGIONS["region"], rng.choice([2, 3, 4, 4]))
    return [rare, *rng.choices(common if rng.random() < 0.25 else [rare, *common], k=n - 1)]


def punch_holes(rng, rows):
    holes = {"w": [None, 0.0]} | {name: [None] for name in TYPES}
    for row in rng.sample(rows, rng.choice([1, len(rows) // 4, len(rows) // 4, len(rows)])):
        name = rng.choice(list(row))
        row[name] = rng.choice(holes.get(name, [None, math.nan, math.inf, -math.inf]))


def table_of(groups, **types):
    """The groups as one Arrow table, with the group in `g`. Other columns default to DOUBLE."""
    rows = [{"g": g, **row} for g, group in groups.items() for row in group]
    types = TYPES | types
    return pa.Table.from_pylist(rows, pa.schema({k: types.get(k, pa.float64()) for k in rows[0]}))
