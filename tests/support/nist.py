"""NIST's reference regressions, fitted under default settings and scored in correct digits."""

import csv
import json
import math
from dataclasses import dataclass

from support.samples import model_of, table_of


@dataclass
class Score:
    """The fewest correct digits among a set's figures of each kind."""

    status: str
    estimates: float
    std_errors: float
    sigma: float


def correct_digits(got, certified):
    """NIST's log relative error, or absolute where the value is 0. It certifies 15 digits."""
    if got is None:
        return 0.0
    error = abs(got - float(certified)) / (abs(float(certified)) or 1)
    return -math.log10(min(max(error, 1e-15), 1))


def read_rows(path, degree):
    with path.open() as file:
        rows = [{name: float(text) for name, text in row.items()} for row in csv.DictReader(file)]
    if "x" not in rows[0]:
        return rows
    return [{"y": r["y"], **{f"x{k}": r["x"] ** k for k in range(1, degree + 1)}} for r in rows]


def score_nist(warehouse, folder):
    """Name → Score. Sets with the same model share a query, as its groups."""
    certified = json.loads((folder / "certified.json").read_text())
    by_shape = {}
    for name, facts in certified.items():
        rows = read_rows(folder / f"{name}.csv", facts["degree"])
        by_shape.setdefault((len(rows[0]) - 1, facts["intercept"]), {})[name] = rows

    scores = {}
    for (size, intercept), sets in by_shape.items():
        warehouse.load("sample", table_of(dict(enumerate(sets.values()))))
        model = model_of(size, intercept=intercept)
        warehouse.store("judged", model.call("fit", "sample", group_by="g"))
        fits = warehouse.rows("select fit_status, sigma from judged order by g")
        terms = warehouse.rows("select * from {{ dbt_ols.coefficients('judged') }}")
        for g, (name, fit) in enumerate(zip(sets, fits, strict=True)):
            own = sorted((row for row in terms if row["g"] == g), key=lambda row: row["term_index"])
            scores[name] = Score(
                fit["fit_status"],
                fewest_digits(own, "estimate", certified[name]["estimates"]),
                fewest_digits(own, "std_error", certified[name]["std_errors"]),
                correct_digits(fit["sigma"], certified[name]["residual_sd"]),
            )
    return scores


def fewest_digits(rows, column, certified):
    return min(correct_digits(row[column], c) for row, c in zip(rows, certified, strict=True))
