"""What the report needs from macros that have no `line` or `_stored_arguments` yet."""

import re
from typing import Any

from dbt_ols import macros
from dbt_ols.sql import identifier
from dbt_ols.stored import StoredFit


def has(verb: str) -> bool:
    return verb in macros.output_columns()


def line(fit: StoredFit, points: int, level: float) -> str:
    if has("line"):
        return fit.ask("line", points=points, level=level)
    groups = {name: identifier(name) for name in fit.spec.groups}
    x = f"_model.lows[1] + (_model.highs[1] - _model.lows[1]) * _ols_step / {points - 1} as x"
    columns = ", ".join([*groups.values(), x, "x as x_time"])
    steps = f"select {columns} from {fit.table}, range({points}) as steps (_ols_step)"
    return fit.ask("predict", data=steps, x={fit.spec.x[0].name: "x"}, group_by=groups, level=level)


def stored_arguments(text: str) -> dict[str, Any]:
    if has("line"):
        return dict(macros.call("_stored_arguments", text))
    x, _, groups = text.removeprefix("x [")[:-1].partition("] and group_by [")

    def split(listed: str) -> list[str]:
        return [n.replace(",,", ",") for n in re.findall(r"((?:[^,]|,,)+)(?:, |\Z)", listed)]

    levels: dict[str, list[str]] = {}
    for name, _, label in (key.partition("=") for key in split(x)):
        levels.setdefault(name, []).extend([label] if label else [])
    categorical = {
        name: [int(t) if t.isdigit() else t for t in labels]
        for name, labels in levels.items()
        if labels
    }
    return {"x": list(levels), "categorical": categorical, "group_by": split(groups)}
