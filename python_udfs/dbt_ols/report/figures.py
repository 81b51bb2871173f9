"""The report's figures, as SVG."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from dbt_ols.core.specification import Specification
from dbt_ols.core.sql import Row
from dbt_ols.core.wording import number, percent, r_squared
from dbt_ols.report import drawing
from dbt_ols.report.content import Content, Lines, Panel
from dbt_ols.report.drawing import BLUE, GREY, INK, ORANGE, Screen, short, values

MAX_TERMS = 12
LEVEL_COLOURS = [BLUE, ORANGE, "#2f8f5b", "#8e4ec6", "#c62f6b", "#0e8f9e", "#8a6d1a", GREY]


def draw(content: Content, spec: Specification, level: float, screen: Screen) -> dict[str, str]:
    """Name → SVG, for the figures that have something to show."""
    if not content.panels:
        return {}
    panels = [replace(panel, points=panel.points[: screen.most_points]) for panel in content.panels]
    content = replace(content, panels=panels)
    with drawing.styled(screen):
        figures = {
            f"lines-{i}": _lines(content, lines, spec, level, screen)
            for i, lines in enumerate(content.lines)
            if lines.rows
        }
        if not content.has_points_on_line:
            figures["fit"] = _observed(content, spec, screen)
        figures["estimates"] = _estimates([panel.fit for panel in content.panels], spec, screen)
        figures["residuals"] = _residuals(content, spec, screen)
        return {name: drawing.svg(figure) for name, figure in figures.items()}


def _lines(
    content: Content, lines: Lines, spec: Specification, level: float, screen: Screen
) -> Figure:
    def one_line(axes: Axes, group: Panel) -> None:
        rows = lines.of(group)
        if content.has_points_on_line:
            _band(axes, rows, "pred", BLUE, 0.1, f"{percent(level)} prediction band")
            _points(axes, group.points, "x", "observed", label="observed")
        _band(axes, rows, "conf", BLUE, 0.22, f"{percent(level)} confidence band")
        _line(axes, rows, BLUE, "fitted line")

    def by_level(axes: Axes, group: Panel) -> None:
        for name, colour in zip(spec.labels_of(str(lines.by)), LEVEL_COLOURS, strict=False):
            rows = [row for row in lines.of(group) if row["level"] == name]
            _band(axes, rows, "conf", colour, 0.15)
            if content.has_points_on_line:
                own = [point for point in group.points if point["level"] == name]
                _points(axes, own, "x", "observed", colour, len(group.points))
            _line(axes, rows, colour, short(name))

    labels, times = (lines.along, spec.response), (lines.is_time, content.y_is_time)
    panel, height = by_level if lines.by else one_line, 1 if content.has_points_on_line else 0.75
    figure = _panels(content, spec, screen, panel, labels, times, height=height)
    # The bands of one tiny group must not flatten every panel.
    observed = np.concatenate([values(group.points, "observed") for group in content.panels])
    if spread := np.ptp(observed):
        low, high = figure.axes[0].get_ylim()
        figure.axes[0].set_ylim(
            max(low, observed.min() - spread), min(high, observed.max() + spread)
        )
    drawing.legend(figure, screen)
    return figure


def _line(axes: Axes, rows: list[Row], colour: str, label: str) -> None:
    axes.plot(values(rows, "x"), values(rows, "predicted"), color=colour, lw=1.8, label=label)


def _band(
    axes: Axes, rows: list[Row], kind: str, colour: str, alpha: float, label: str | None = None
) -> None:
    low, high = values(rows, f"{kind}_low"), values(rows, f"{kind}_high")
    if np.isfinite(low).any():
        axes.fill_between(
            values(rows, "x"), low, high, color=colour, alpha=alpha, lw=0, label=label
        )


def _observed(content: Content, spec: Specification, screen: Screen) -> Figure:
    def panel(axes: Axes, group: Panel) -> None:
        _points(axes, group.points, "predicted", "observed")
        predicted = values(group.points, "predicted")
        ends = [predicted.min(), predicted.max()]
        axes.plot(ends, ends, color=BLUE, lw=1.8)

    labels = (f"predicted {spec.response}", f"observed {spec.response}")
    return _panels(content, spec, screen, panel, labels, (content.y_is_time, content.y_is_time))


def _residuals(content: Content, spec: Specification, screen: Screen) -> Figure:
    def panel(axes: Axes, group: Panel) -> None:
        _points(axes, group.points, "predicted", "residual")
        axes.axhline(0, color=BLUE, lw=1.2)

    labels = (f"predicted {spec.response}", "residual")
    # On a shared axis, a group whose predictions barely vary would be a sliver.
    times = (content.y_is_time, False)
    return _panels(content, spec, screen, panel, labels, times, height=0.8, sharex=False)


def _estimates(fits: list[Row], spec: Specification, screen: Screen) -> Figure:
    """A panel per term, since each has its own unit, and a row per group."""
    names = [term["term"] for term in fits[0]["terms"]][:MAX_TERMS]
    figure, grid = drawing.grid(screen, len(names), 0.75 + 0.24 * len(fits), sharex=False)
    for index, (axes, name) in enumerate(zip(grid, names, strict=True)):
        terms = [fit["terms"][index] for fit in fits]
        estimate, low, high = (values(terms, c) for c in ("estimate", "conf_low", "conf_high"))
        rows = np.arange(len(fits))
        axes.axvline(0, color=GREY, lw=0.8, ls=":")
        axes.hlines(rows, low, high, color=BLUE, lw=1.8)
        axes.plot(estimate, rows, "o", color=BLUE, ms=5)
        axes.set_title(short(name, 22), weight="bold")
        axes.set_yticks(rows, [short(fit["label"], 20) if spec.groups else "" for fit in fits])
        axes.set_ylim(len(fits) - 0.4, -0.6)
        drawing.ticks(axes.xaxis, is_time=False, intervals=screen.tick_intervals(len(names)))
    figure.supylabel(short(", ".join(spec.groups), 16))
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
    figure, grid = drawing.grid(screen, count, height * row_inches, sharex=sharex)
    for axes, panel in zip(grid, content.panels, strict=True):
        draw_panel(axes, panel)
        _title(axes, panel.fit, spec, is_wide=is_wide)
    for axes in grid:
        drawing.ticks(axes.xaxis, times[0], screen.tick_intervals(count))
    drawing.ticks(grid[0].yaxis, times[1], 5)
    figure.supxlabel(short(labels[0], round(9 * screen.inches)))
    figure.supylabel(short(labels[1], 40))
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
        title = short(named if fits_in else fit["label"], 22)
        axes.set_title(title, weight="bold", pad=6 if is_wide else 19)


def _points(
    axes: Axes,
    points: list[Row],
    x: str,
    y: str,
    colour: str = INK,
    n_in_panel: int = 0,
    label: str | None = None,
) -> None:
    size, alpha = (4.5, 0.75) if max(len(points), n_in_panel) <= 200 else (2.2, 0.28)
    places = values(points, x), values(points, y)
    axes.plot(*places, "o", color=colour, ms=size, alpha=alpha, mew=0, label=label)
