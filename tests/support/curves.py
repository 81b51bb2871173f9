"""The columns of a curve, in exact arithmetic but for the sines and cosines."""

import math
from fractions import Fraction


def curve_columns(name, options, values):
    """Term → column, for numbers. A spline is written in truncated cubes, unlike the macros'."""
    xs, centre = [Fraction(value) for value in values], Fraction(options.get("center", 0))
    columns = {name: [x - centre for x in xs]}
    for power in range(2, options.get("degree", 1) + 1):
        columns[f"{name}^{power}"] = [(x - centre) ** power for x in xs]
    for bend in options.get("bends", []):
        columns[f"{name}>{bend}"] = [max(x - Fraction(bend), 0) for x in xs]
    knots = options.get("knots", [])
    for three in zip(knots, knots[1:], knots[2:], strict=False):
        columns[f"{name}~{three[1]}"] = [rounded_bend(x, *map(Fraction, three)) for x in xs]
    for period, pairs in sorted(options.get("cycles", {}).items()):
        for n in range(1, pairs + 1):
            turns = [n * x / Fraction(period) for x in xs]
            angle = f"({f'{n}*' if n > 1 else ''}{name}/{period})"
            columns[f"sin{angle}"] = [sine(turn) for turn in turns]
            columns[f"cos{angle}"] = [sine(turn + Fraction(1, 4)) for turn in turns]
    return columns


def rounded_bend(x, a, b, c):
    first, second, third = (max(x - knot, 0) ** 3 for knot in (a, b, c))
    return ((first - second) / (b - a) - (second - third) / (c - b)) / (3 * (c - a))


def sine(turn):
    return math.sin(2 * math.pi * (turn % 1)) if turn % Fraction(1, 2) else 0.0
