"""Rows of the verbs' tables, and the words and number formats that present them."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

import duckdb

from dbt_ols.command.quoting import identifier

Row = dict[str, Any]

STATUSES = {
    "no_rows": "No row has all the values that the model needs, so nothing was fitted.",
    "too_few_rows": "There are too few rows, or clusters, to tell how certain the estimates are.",
    "collinear": "A term is constant, or follows from earlier ones, so it was left out of the fit.",
    "perfect_fit": "The model meets every point exactly, so there is no scatter to test against.",
}
SPOILT_BY_ROUNDING = (
    "The terms so nearly follow from each other that rounding has spoilt the figures. Do not use"
    " them: remove such a term, raise any ridge penalty, or fit the rows if these were moments."
)


def explanation(fit: Row) -> str | None:
    """What a status other than `ok` means."""
    if fit["fit_status"] == "collinear" and fit["dropped_terms"] is None:
        return SPOILT_BY_ROUNDING
    return STATUSES.get(fit["fit_status"])


def stored_names(connection: duckdb.DuckDBPyConnection, fit: str) -> tuple[list[str], list[str]]:
    """A fit's predictors, as `name` or each `name=level`, and its groups. Names are lower case.

    They are stored as `x [r=e, r=n, x] and group_by [g]`, with a comma inside a name doubled.
    """
    [(text,)] = connection.execute(f"select max(_model.names) from {fit}").fetchall()
    x, _, groups = (text or "").removeprefix("x [")[:-1].partition("] and group_by [")

    def split(listed: str) -> list[str]:
        names = re.findall(r"((?:[^,]|,,)+)(?:, |\Z)", listed)
        return [name.replace(",,", ",") for name in names]

    return split(x), split(groups)


def fetch(connection: duckdb.DuckDBPyConnection, query: str) -> list[Row]:
    cursor = connection.execute(query)
    names = [column[0] for column in cursor.description]
    return [dict(zip(names, values, strict=True)) for values in cursor.fetchall()]


def group_order(groups: Sequence[str]) -> list[str]:
    """Sort keys that put 2 before 10, even where they are text."""
    columns = map(identifier, groups)
    return [key for c in columns for key in (f"try_cast(cast({c} as varchar) as double)", c)]


def group_label(groups: Sequence[str]) -> str:
    """SQL for a group's values as one text."""
    values = [f"coalesce(cast({identifier(name)} as varchar), '(missing)')" for name in groups]
    return " || ', ' || ".join(values) or "'all rows'"


def same_group(left: Iterable[str], right: Iterable[str]) -> str:
    pairs = zip(left, right, strict=True)
    return " and ".join(f"{a} is not distinct from {b}" for a, b in pairs) or "true"


def terms_of_group(coefficients: str, groups: Sequence[str], keys: Iterable[str]) -> str:
    """SQL for the list of one group's coefficients. No group's name can start with `_ols_`."""
    matches = same_group((f"_ols_term.{identifier(name)}" for name in groups), keys)
    terms = "list(_ols_term order by _ols_term.term_index)"
    return f"(select {terms} from {coefficients} as _ols_term where {matches})"


def percent(level: float) -> str:
    return f"{level * 100:.10g}%"


def number(value: float | None, digits: int = 6) -> str:
    return "-" if value is None else f"{value:.{digits}g}"


def p_value(value: float | None) -> str:
    return "<1e-99" if value is not None and value < 1e-99 else number(value, 3)


def coefficient_headings(level: float) -> list[str]:
    bounds = [f"{side} {percent(level)}" for side in ("Lower", "Upper")]
    return ["Estimate", "Std. error", "t", "Pr(>|t|)", *bounds]


def coefficient_cells(row: Row) -> list[str]:
    return [
        *(number(row["estimate"]), number(row["std_error"])),
        *(number(row["statistic"], 4), p_value(row["p_value"])),
        *(number(row["conf_low"]), number(row["conf_high"])),
    ]


def term_label(row: Row) -> str:
    reference = row["reference_level"]
    return str(row["term"]) + ("" if reference is None else f" (vs {reference})")
