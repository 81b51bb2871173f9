"""The charts of a backtest and of an event study."""

import html
from itertools import islice

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from dbt_ols.core.specification import Specification
from dbt_ols.core.sql import Row
from dbt_ols.core.wording import moment, percent
from dbt_ols.report import drawing
from dbt_ols.report.content import MAX_PANELS
from dbt_ols.report.drawing import BLUE, GREY, SCREENS, short, values


def chart(groups: dict[str, list[Row]], spec: Specification, step: str) -> Figure:
    """`groups` has the rows under each group's label."""
    shown = dict(islice(groups.items(), MAX_PANELS)) or {"": []}
    with drawing.styled(SCREENS[0]):
        figure, grid = drawing.grid(SCREENS[0], len(shown), 3.2, sharex=step != "fold")
        for axes, (label, rows) in zip(grid, shown.items(), strict=True):
            if step == "fold":
                _errors(axes, rows, is_wide=len(shown) <= 2)
            else:
                _effects(axes, rows, step, spec.options["level"])
            axes.set_title(short(label) if spec.groups else "", weight="bold")
        across = (
            "start of the stretch that is predicted"
            if step == "fold"
            else "periods since the start"
        )
        up = "typical error in" if step == "fold" else "effect on"
        figure.supxlabel("" if step == "phase" else across)
        figure.supylabel(short(f"{up} {spec.response}", 40))
        drawing.legend(figure, SCREENS[0])
    return figure


def as_html(figure: Figure, table: str) -> str:
    with drawing.styled(SCREENS[0]):
        svg = drawing.svg(figure).replace("<svg ", '<svg style="max-width: 100%; height: auto" ', 1)
    return f"{svg}<pre>{html.escape(table)}</pre>"


def _errors(axes: Axes, rows: list[Row], *, is_wide: bool) -> None:
    folds = values(rows, "fold")
    axes.plot(folds, values(rows, "rmse"), "o-", color=BLUE, lw=1.8, label="the model")
    baseline = "baseline: the mean of the stretch before"
    axes.plot(folds, values(rows, "baseline_rmse"), "o--", color=GREY, lw=1.2, label=baseline)
    named = rows[:: len(rows) // (7 if is_wide else 3) + 1]
    origins = [moment(row["origin"]) for row in named]
    axes.set_xticks(values(named, "fold"), origins)
    axes.update_datalim([(1, 0)])  # errors are compared by their heights


def _effects(axes: Axes, rows: list[Row], step: str, level: float) -> None:
    if step == "phase":
        places = [-1 if row[step] == "before" else 0 for row in rows]
        axes.set_xticks([-1, 0], ["before", "after"])
        axes.set_xlim(-1.5, 0.5)
    else:
        places = [row[step] for row in rows]
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.axhline(0, color=GREY, lw=0.8)
    axes.axvline(-0.5, color=GREY, lw=0.8, ls=":")
    low, high = values(rows, "conf_low"), values(rows, "conf_high")
    axes.plot(places, values(rows, "estimate"), "o", color=BLUE, ms=5, label="estimate")
    axes.vlines(places, low, high, color=BLUE, lw=1.8, label=f"{percent(level)} interval")
