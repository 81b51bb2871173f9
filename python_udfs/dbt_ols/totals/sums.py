"""How unlikely it is that some rows add up their neighbours by chance.

Evidence is counted in bits, so that 10 means about one chance in a thousand. 1 + 2 = 3 gives next
to none, and 12.41 + 7.35 = 19.76 gives much.
"""

import math
from array import array
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

NOISE = 1e-11  # of a column's largest value: sin(pi) is 1e-16, and stands for 0
MOST_DECIMALS = 6
MOST_PARTS = 12  # steps of a grid between its two closest values
ROUNDING = 1e-4  # of a figure that is shown to five digits
COARSEST_ROUNDING = 0.01  # 1,200 may stand for 1,207, and 1,000 does not stand for 1,400
BITS_PER_BLOCK = 2  # what a block must give before it counts for its total, and not against it
BITS_TO_GIVE_UP = -8
BITS_TO_LINK = 4
LARGER = 1.5  # than the other rows, on average, for totals that are not next to their rows
LARGEST = 1e150  # so that no sum overflows
MOST_LEVELS = 3  # of a rollup


class Run(NamedTuple):
    """One column of a row, or of a run of rows."""

    n: int = 0
    total: float = 0
    low: float = math.inf
    high: float = -math.inf

    @classmethod
    def of(cls, value: float | None) -> "Run":
        return cls() if value is None else cls(1, value, value, value)

    def extended(self, values: Any) -> "Run":
        """By a NumPy array."""
        low, high = float(values.min()), float(values.max())
        if not -LARGEST < low <= high < LARGEST:
            values = values[abs(values) < LARGEST]
            return self.extended(values) if len(values) else self
        total = self.total + float(values.sum())
        return Run(self.n + len(values), total, min(self.low, low), max(self.high, high))


class Column:
    """A column's runs in the order of the file. A place is an index of `runs`."""

    def __init__(self, runs: Sequence[Run]) -> None:
        self.runs = runs
        singles = [run.total if run.n == 1 else 0 for run in runs]
        noise = NOISE * max(map(abs, singles), default=0)
        self.values = [value if abs(value) > noise else 0 for value in singles]
        self.counts = [0, *accumulate(run.n for run in runs)]
        self.sums = [0, *accumulate(run.total for run in runs)]
        # In single precision, 0.1 + 0.2 is a repeat of 0.3.
        self.rounded = array("f", self.values)
        self.repeats = Counter(self.rounded)

    @cached_property
    def step(self) -> float:
        """What every value is a multiple of, such as 0.01, 9.99, 500 or a third."""
        sizes = sorted({0, *map(abs, self.values)})
        return max(_decimal_step(sizes), _grid_step(sizes))

    @cached_property
    def variety(self) -> float:
        """The most that a match can give: a few prices add up as often as small integers do."""
        counts = [count for value, count in self.repeats.items() if value]
        equal_pairs = sum(math.comb(count, 2) for count in counts)
        return 1 + math.log2(math.comb(sum(counts), 2) / equal_pairs) if equal_pairs else math.inf

    def sum_bits(self, place: int, block: range) -> float:
        value, n = self.values[place], self.counts[block.stop] - self.counts[block.start]
        if not value or n < 2:
            return 0
        gap, size = abs(self.sums[block.stop] - self.sums[block.start] - value), abs(value)
        slack = min(self.step * math.sqrt(n), size / 2)  # each row may have been rounded
        if gap > slack + size * COARSEST_ROUNDING or gap > slack + _own_rounding(size):
            return 0
        peak = max(map(abs, self._extremes(block)))
        # A repeated value among zeros, and each term of 1, 2, 4, 8, is about the sum of the rest.
        if not peak or min(abs(size - peak), abs(size - 2 * peak)) <= self.step / 2 + size * 1e-9:
            return 0
        return min(self._closeness(size, gap), self.variety) + 2 * max(0, math.log2(size / peak))

    def mean_bits(self, place: int, block: range) -> float:
        value, n = self.values[place], self.counts[block.stop] - self.counts[block.start]
        if not value or n < 2:
            return 0
        gap = abs((self.sums[block.stop] - self.sums[block.start]) / n - value)
        if gap > self.step + _own_rounding(abs(value)):
            return 0
        low, high = self._extremes(block)
        return self._closeness(high - low, gap) - 2  # most rows are fairly near the mean

    def run_of(self, places: Sequence[int]) -> Run:
        return Run(sum(self.runs[p].n for p in places), sum(self.values[p] for p in places))

    def is_larger(self, some: Run) -> bool:
        n_others, others = self.counts[-1] - some.n, self.sums[-1] - some.total
        if not (some.n and n_others > 0 and all(run.low >= 0 for run in self.runs)):
            return False
        return some.total / some.n > LARGER * others / n_others

    def rollup_bits(self, some: Run) -> float:
        """In whatever order, each level of a rollup adds up to all the plain rows."""
        others = self.sums[-1] - some.total
        gap = min(abs(some.total - levels * others) for levels in range(1, MOST_LEVELS + 1))
        if gap > some.total * 1e-7 or self.counts[-1] - some.n < 2:  # single precision
            return 0
        bits = self._closeness(some.total / math.sqrt(some.n), gap)
        return min(bits, self.variety) - math.log2(MOST_LEVELS)

    def rarity(self, place: int, totals: Sequence[int]) -> float:
        """A value that ordinary rows also have proves little, however many digits it has."""
        value = self.rounded[place]
        others = self.repeats[value] - sum(self.rounded[total] == value for total in totals)
        return math.log2(len(self.values) / others) if others else math.inf

    def shape(self, block: range) -> str:
        """The same for columns that are multiples of each other, and so add up together."""
        low, high = sorted(map(abs, self._extremes(block)))
        return f"{low / high:.3g}" if high else ""

    def _extremes(self, block: range) -> tuple[float, float]:
        runs = self.runs[block.start : block.stop]
        return min(run.low for run in runs), max(run.high for run in runs)

    def _closeness(self, spread: float, gap: float) -> float:
        return math.log2(spread / (2 * gap + self.step + spread * 1e-9)) if spread else 0


def _decimal_step(sizes: list[float]) -> float:
    for decimals in range(MOST_DECIMALS + 1):
        scale = 10.0**decimals
        if all(math.isclose(v * scale, round(v * scale), rel_tol=1e-14) for v in sizes):
            return math.gcd(*(round(v * scale) for v in sizes)) / scale
    return 0


def _grid_step(sizes: list[float]) -> float:
    """0, 1/3, 2/3, 1 has many digits, and adds up as readily as 0, 1, 2, 3."""
    top = sizes[-1]
    gap = min((b - a for a, b in pairwise(sizes) if b - a > top * NOISE), default=0)
    for parts in range(1, MOST_PARTS + 1) if gap and len(sizes) > 3 else ():
        step = top / round(parts * top / gap)
        if all(abs(math.remainder(v, step)) < step / 100 for v in sizes):
            return step
    return 0


def _own_rounding(size: float) -> float:
    """A total may be shown with fewer digits than its rows."""
    digits, exponent = f"{size:.12e}".split("e")
    last_digit = 10.0 ** (int(exponent) + 2 - len(digits.rstrip("0")))
    return max(size * ROUNDING, min(last_digit / 2, size * COARSEST_ROUNDING))


def blocks_between(totals: Sequence[int], n_places: int) -> list[list[range]]:
    """The block of each total: if totals close their blocks, and if they open them."""
    between = [range(a + 1, b) for a, b in pairwise([-1, *totals, n_places])]
    return [between[:-1], between[1:]]


def evidence(
    columns: Sequence[Column], totals: Sequence[int], blocks: Sequence[range], means: bool = False
) -> float:
    """Bits for the rows at `totals` being the sums, or also the `means`, of their `blocks`."""
    found = 0.0
    for place, block in zip(totals, blocks, strict=True):
        if not block:
            continue  # a grand total, next to a subtotal
        shapes: dict[str, float] = {}
        for column in columns:
            bits = max(column.sum_bits(place, block), means and column.mean_bits(place, block))
            if bits > 1:
                shape, bits = column.shape(block), min(bits, column.rarity(place, totals))
                shapes[shape] = max(shapes.get(shape, 0), bits - 1)
        found += sum(shapes.values()) - BITS_PER_BLOCK * (len(block) > 1 or bool(shapes))
        if found < BITS_TO_GIVE_UP:
            break
    return found


def chain(column: Column) -> Iterator[int]:
    """Each place that adds up those since the last: three at least, as 3, 5, 8 is a series."""
    start = 0
    for place in range(len(column.runs)):
        if place - start > 2 and column.sum_bits(place, range(start, place)) > BITS_TO_LINK:
            yield place
            start = place + 1
