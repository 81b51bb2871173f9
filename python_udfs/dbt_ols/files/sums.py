"""How unlikely it is that some rows add up their neighbours by chance.

Evidence is counted in bits, so that 10 means about one chance in a thousand. 1 + 2 = 3 gives next
to none, and 12.41 + 7.35 = 19.76 gives much.
"""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import accumulate, pairwise
from typing import NamedTuple

MOST_DECIMALS = 6
ROUNDING = 1e-4  # of a figure that is shown to five digits
COARSEST_ROUNDING = 0.01  # 1,200 may stand for 1,207, and 1,000 does not stand for 1,400
BITS_PER_BLOCK = 2  # what a block must give before it counts for its total, and not against it
BITS_TO_GIVE_UP = -8
BITS_TO_LINK = 4


class Run(NamedTuple):
    """One column of a row, or of a run of rows."""

    n: int = 0
    total: float = 0
    low: float = math.inf
    high: float = -math.inf


class Column:
    """A column's runs in the order of the file. A place is an index of `runs`."""

    def __init__(self, runs: Sequence[Run]) -> None:
        self.runs = runs
        self.values = [run.total if run.n == 1 else 0 for run in runs]
        self.counts = [0, *accumulate(run.n for run in runs)]
        self.sums = [0, *accumulate(run.total for run in runs)]
        self.repeats = Counter(self.values)

    @cached_property
    def step(self) -> float:
        """What every value is a multiple of, such as 0.01, 9.99 or 500."""
        for decimals in range(MOST_DECIMALS + 1):
            scale = 10.0**decimals
            if all(math.isclose(v * scale, round(v * scale), rel_tol=1e-14) for v in self.values):
                return math.gcd(*(round(v * scale) for v in self.values)) / scale
        return 0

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
        slack = self.step * math.sqrt(n)  # each row may have been rounded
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

    def rarity(self, place: int, totals: Sequence[int]) -> float:
        """A value that ordinary rows also have proves little, however many digits it has."""
        value = self.values[place]
        others = self.repeats[value] - sum(self.values[total] == value for total in totals)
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
