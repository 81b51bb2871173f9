"""What every figure shares: the style, a grid of panels, ticks, and SVG."""

import io
import math
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

import matplotlib.style
import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from numpy.typing import NDArray

from dbt_ols.core.sql import Row
from dbt_ols.core.wording import printable
from dbt_ols.report.content import MAX_POINTS

INK, GREY, BLUE, ORANGE = "#1f2933", "#616e7c", "#1f66ad", "#c2570c"
STYLE = {
    "text.parse_math": False,  # a name with two dollar signs is still a name
    "svg.fonttype": "none",  # the browser draws the text, in any script
    "font.sans-serif": ["DejaVu Sans", "Verdana"],
    "font.size": 9,
    "text.color": INK,
    "axes.titlesize": 9.5,
    "axes.titlelocation": "left",
    "axes.edgecolor": "#cbd2d9",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.color": "#eef1f4",
    "xtick.color": GREY,
    "ytick.color": GREY,
    "figure.labelsize": 10,
    "figure.constrained_layout.wspace": 0.05,
    "legend.frameon": False,
}


@dataclass(frozen=True)
class Screen:
    """The page has each figure once for each, since text that shrinks with it is unreadable."""

    name: str
    inches: float
    most_columns: int
    most_points: int

    def columns(self, n_panels: int) -> int:
        wanted = {1: 1, 2: 2, 4: 2}.get(n_panels, 3 if n_panels <= 9 else 4)
        return min(wanted, self.most_columns)

    def tick_intervals(self, n_panels: int) -> int:
        return round(1.2 * self.inches / self.columns(n_panels))


SCREENS = [Screen("wide", 10, 4, MAX_POINTS), Screen("narrow", 4, 1, 300)]


@contextmanager
def styled(screen: Screen) -> Iterator[None]:
    # The salt keeps the ids of a hidden figure apart from those of the visible one.
    style = STYLE | {"svg.hashsalt": screen.name}
    with matplotlib.style.context(["default", style]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        yield


def grid(
    screen: Screen, count: int, row_height: float, *, sharex: bool
) -> tuple[Figure, list[Axes]]:
    columns = screen.columns(count)
    rows = math.ceil(count / columns)
    figure = Figure(figsize=(screen.inches, 0.5 + rows * row_height), layout="constrained")
    panels = list(figure.subplots(rows, columns, sharex=sharex, sharey=True, squeeze=False).flat)
    for axes in panels if columns == 1 else []:
        axes.tick_params(labelbottom=True)  # the last panel's are a long way down
    for index in range(count, len(panels)):
        panels[index].remove()
        panels[index - columns].tick_params(labelbottom=True)
    return figure, panels[:count]


def legend(figure: Figure, screen: Screen, title: str | None = None) -> None:
    """One for all the panels. It is given its labels, since a level's may start with `_`."""
    artists = (artist for axes in figure.axes for artist in [*axes.lines, *axes.collections])
    entries = {str(artist.get_label()): artist for artist in artists}
    labels = [label for label in entries if not label.startswith("_child")]
    columns = 5 if screen.most_columns > 1 else 2
    handles = [entries[label] for label in labels]
    figure.legend(handles, labels, loc="outside upper right", ncols=columns, title=title)


def ticks(axis: Axis, is_time: bool, intervals: int) -> None:
    # A placeholder such as 9999-12-31 takes the axis past the last date that can be named.
    if is_time and np.abs(axis.get_view_interval()).max() < 1000 * 365:
        locator = AutoDateLocator(minticks=2, maxticks=6)  # type: ignore[no-untyped-call]
        axis.set_major_locator(locator)
        axis.set_major_formatter(ConciseDateFormatter(locator))  # type: ignore[no-untyped-call]
    else:
        axis.set_major_locator(MaxNLocator(intervals, steps=[1, 2, 5, 10]))


def values(rows: Sequence[Row], name: str) -> NDArray[np.float64]:
    """NULL becomes NaN, which is not drawn."""
    return np.array([row[name] for row in rows], dtype=float)


def short(text: str, width: int = 28) -> str:
    text = printable(text)
    return text if len(text) <= width else text[: width - 1] + "…"


def svg(figure: Figure) -> str:
    text = io.StringIO()
    figure.savefig(
        text, format="svg", metadata=dict.fromkeys(["Creator", "Date", "Format", "Type"])
    )
    return text.getvalue()[text.getvalue().index("<svg") :]
