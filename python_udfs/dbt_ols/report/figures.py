"""The report's figures, as SVG."""

import io
import math
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import matplotlib.style
import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from numpy.typing import NDArray

from dbt_ols.core.specification import Specification
from dbt_ols.core.sql import Row
from dbt_ols.core.wording import number, percent, printable, r_squared
from dbt_ols.report.content import MAX_POINTS, Content, Panel

MAX_TERMS = 12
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


def draw(content: Content, spec: Specification, level: float, screen: Screen) -> dict[str, str]:
    """Name → SVG, for the figures that have something to show."""
    if not content.panels:
        return {}
    panels = [replace(panel, points=panel.points[: screen.most_points]) for panel in content.panels]
    content = replace(content, panels=panels)
    # The salt keeps the ids of a hidden figure apart from those of the visible one.
    style = STYLE | {"svg.hashsalt": screen.name}
    with matplotlib.style.context(["default", style]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figures = {
            "fit": _lines(content, spec, level, screen)
            if content.has_line
            else _observed(content, spec, screen),
            "estimates": _estimates([panel.fit for panel in content.panels], spec, screen),
            "residuals": _residuals(content, spec, screen),
        }
        return {name: _svg(figure) for name, figure in figures.items()}


def _lines(content: Content, spec: Specification, level: float, screen: Screen) -> Figure:
    def panel(axes: Axes, group: Panel) -> None:
        x = _values(group.line, "x")
        for band, name, alpha in (("pred", "prediction", 0.1), ("conf", "confidence", 0.22)):
            low, high = (_values(group.line, f"{band}_{side}") for side in ("low", "high"))
            if np.isfinite(low).any():
                label = f"{percent(level)} {name} band"
                axes.fill_between(x, low, high, color=BLUE, alpha=alpha, lw=0, label=label)
        _points(axes, group, "x", "observed", label="observed")
        axes.plot(x, _values(group.line, "predicted"), color=BLUE, lw=1.8, label="fitted line")

    times = (content.x_is_time, content.y_is_time)
    figure = _panels(content, spec, screen, panel, (spec.x[0].name, spec.response), times)
    # The bands of one tiny group must not flatten every panel.
    observed = np.concatenate([_values(group.points, "observed") for group in content.panels])
    if spread := np.ptp(observed):
        low, high = figure.axes[0].get_ylim()
        figure.axes[0].set_ylim(
            max(low, observed.min() - spread), min(high, observed.max() + spread)
        )
    entries = {
        label: handle
        for axes in figure.axes
        for handle, label in zip(*axes.get_legend_handles_labels(), strict=True)
    }
    columns = 4 if screen.most_columns > 1 else 2
    figure.legend(
        [*entries.values()][::-1], [*entries][::-1], loc="outside upper right", ncols=columns
    )
    return figure


def _observed(content: Content, spec: Specification, screen: Screen) -> Figure:
    def panel(axes: Axes, group: Panel) -> None:
        _points(axes, group, "predicted", "observed")
        predicted = _values(group.points, "predicted")
        ends = [predicted.min(), predicted.max()]
        axes.plot(ends, ends, color=BLUE, lw=1.8)

    labels = (f"predicted {spec.response}", f"observed {spec.response}")
    return _panels(content, spec, screen, panel, labels, (content.y_is_time, content.y_is_time))


def _residuals(content: Content, spec: Specification, screen: Screen) -> Figure:
    def panel(axes: Axes, group: Panel) -> None:
        _points(axes, group, "predicted", "residual")
        axes.axhline(0, color=BLUE, lw=1.2)

    labels = (f"predicted {spec.response}", "residual")
    # On a shared axis, a group whose predictions barely vary would be a sliver.
    times = (content.y_is_time, False)
    return _panels(content, spec, screen, panel, labels, times, height=0.8, sharex=False)


def _estimates(fits: list[Row], spec: Specification, screen: Screen) -> Figure:
    """A panel per term, since each has its own unit, and a row per group."""
    names = [term["term"] for term in fits[0]["terms"]][:MAX_TERMS]
    figure, grid = _grid(screen, len(names), 0.75 + 0.24 * len(fits), sharex=False)
    for index, (axes, name) in enumerate(zip(grid, names, strict=True)):
        terms = [fit["terms"][index] for fit in fits]
        estimate, low, high = (_values(terms, c) for c in ("estimate", "conf_low", "conf_high"))
        rows = np.arange(len(fits))
        axes.axvline(0, color=GREY, lw=0.8, ls=":")
        axes.hlines(rows, low, high, color=BLUE, lw=1.8)
        axes.plot(estimate, rows, "o", color=BLUE, ms=5)
        axes.set_title(_short(name, 22), weight="bold")
        axes.set_yticks(rows, [_short(fit["label"], 20) if spec.groups else "" for fit in fits])
        axes.set_ylim(len(fits) - 0.4, -0.6)
        _ticks(axes.xaxis, is_time=False, intervals=screen.tick_intervals(len(names)))
    figure.supylabel(_short(", ".join(spec.groups), 16))
    return figure


def _panels(
    content: Content,
    spec: Specification,
    screen: Screen,
    draw_panel: Callable[[Axes, Panel], None],
    labels: tuple[str, str],
    times: tuple[bool, bool],
    *,
    height: float = 1.0,
    sharex: bool = True,
) -> Figure:
    """A panel per group, on one vertical scale."""
    count = len(content.panels)
    panel_inches = screen.inches / screen.columns(count)
    is_wide = panel_inches >= 5
    row_inches = {1: 4.2, 2: 3.4}.get(count, 2.4) if is_wide else 2.4
    figure, grid = _grid(screen, count, height * row_inches, sharex=sharex)
    for axes, panel in zip(grid, content.panels, strict=True):
        draw_panel(axes, panel)
        _title(axes, panel.fit, spec, is_wide=is_wide)
    for axes in grid:
        _ticks(axes.xaxis, times[0], screen.tick_intervals(count))
    _ticks(grid[0].yaxis, times[1], 5)
    figure.supxlabel(_short(labels[0], round(9 * screen.inches)))
    figure.supylabel(_short(labels[1], 40))
    return figure


def _title(axes: Axes, fit: Row, spec: Specification, *, is_wide: bool) -> None:
    """The group in bold, and its figures beside or below it."""
    is_ok = fit["fit_status"] == "ok"
    notes = [f"n = {fit['n_obs']:,}"]
    notes += [f"slope {number(fit['slope'], 3)}"] if is_wide and fit["slope"] is not None else []
    notes += [f"{r_squared(spec)} = {number(fit['r_squared'], 3)}" if is_ok else fit["fit_status"]]
    axes.annotate(
        ", ".join(notes),
        (1 if is_wide else 0, 1),
        (0, 6),
        xycoords="axes fraction",
        textcoords="offset points",
        ha="right" if is_wide else "left",
        color=GREY if is_ok else ORANGE,
    )
    if spec.groups:
        named = f"{spec.groups[0]} = {fit['label']}"
        fits_in = len(spec.groups) == 1 and len(named) <= 22
        title = _short(named if fits_in else fit["label"], 22)
        axes.set_title(title, weight="bold", pad=6 if is_wide else 19)


def _grid(
    screen: Screen, count: int, row_height: float, *, sharex: bool
) -> tuple[Figure, list[Axes]]:
    columns = screen.columns(count)
    rows = math.ceil(count / columns)
    figure = Figure(figsize=(screen.inches, 0.5 + rows * row_height), layout="constrained")
    grid = list(figure.subplots(rows, columns, sharex=sharex, sharey=True, squeeze=False).flat)
    for axes in grid if columns == 1 else []:
        axes.tick_params(labelbottom=True)  # the last panel's are a long way down
    for index in range(count, len(grid)):
        grid[index].remove()
        grid[index - columns].tick_params(labelbottom=True)
    return figure, grid[:count]


def _points(axes: Axes, panel: Panel, x: str, y: str, label: str | None = None) -> None:
    size, alpha = (4.5, 0.75) if len(panel.points) <= 200 else (2.2, 0.28)
    values = _values(panel.points, x), _values(panel.points, y)
    axes.plot(*values, "o", color=INK, ms=size, alpha=alpha, mew=0, label=label)


def _ticks(axis: Axis, is_time: bool, intervals: int) -> None:
    # A placeholder such as 9999-12-31 takes the axis past the last date that can be named.
    if is_time and np.abs(axis.get_view_interval()).max() < 1000 * 365:
        locator = AutoDateLocator(minticks=2, maxticks=6)  # type: ignore[no-untyped-call]
        axis.set_major_locator(locator)
        axis.set_major_formatter(ConciseDateFormatter(locator))  # type: ignore[no-untyped-call]
    else:
        axis.set_major_locator(MaxNLocator(intervals, steps=[1, 2, 5, 10]))


def _values(rows: Sequence[Row], name: str) -> NDArray[np.float64]:
    """NULL becomes NaN, which is not drawn."""
    return np.array([row[name] for row in rows], dtype=float)


def _short(text: str, width: int = 28) -> str:
    text = printable(text)
    return text if len(text) <= width else text[: width - 1] + "…"


def _svg(figure: Figure) -> str:
    text = io.StringIO()
    figure.savefig(
        text, format="svg", metadata=dict.fromkeys(["Creator", "Date", "Format", "Type"])
    )
    return text.getvalue()[text.getvalue().index("<svg") :]
