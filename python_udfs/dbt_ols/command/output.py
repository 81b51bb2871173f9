"""The coefficient table, for people and for programs."""

import csv
import io
import json
import math
import re
from collections.abc import Sequence

import duckdb

from dbt_ols.command import results
from dbt_ols.command.quoting import identifier, printable
from dbt_ols.command.results import Row, fetch, number

MAX_GROUPS = 50


def as_text(
    connection: duckdb.DuckDBPyConnection, groups: Sequence[str], title: str, level: float
) -> str:
    keys = [f"_ols_fit.{identifier(name)}" for name in groups]
    fits = fetch(
        connection,
        f"""
        select * exclude (_model), {results.group_label(groups)} as _ols_label,
            {results.terms_of_group("coefficients", groups, keys)} as _ols_terms
        from (from fit order by {_order(groups, "n_obs")} limit {MAX_GROUPS}) as _ols_fit
        order by {_order(groups, "n_obs")}
        """,
    )
    lines = [title]
    for fit in fits:
        lines += ["", f"{', '.join(groups)} = {fit['_ols_label']}"] if groups else [""]
        lines += [*_table(fit["_ols_terms"], level), *_summary(fit)]

    counts = dict(
        connection.execute(
            "select fit_status, count(*) from fit group by 1 order by 2 desc, 1"
        ).fetchall()
    )
    if not counts:
        lines += ["", "The file has no rows."]
    elif sum(counts.values()) > MAX_GROUPS:
        statuses = ", ".join(f"{count:,} {status}" for status, count in counts.items())
        lines += ["", f"These are the first {MAX_GROUPS} groups of {sum(counts.values()):,}"]
        lines[-1] += f" ({statuses}). --format csv prints them all."
    return "".join(printable(line) + "\n" for line in lines)


def _table(terms: list[Row], level: float) -> list[str]:
    rows = [["", *results.coefficient_headings(level)]]
    rows += [[printable(results.term_label(t)), *results.coefficient_cells(t)] for t in terms]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    heading, *body = (
        "  ".join([name.ljust(widths[0]), *map(str.rjust, cells, widths[1:])])
        for name, *cells in rows
    )
    rule = "─" * len(heading)
    return [rule, heading, rule, *body, rule]


def _summary(fit: Row) -> list[str]:
    dropped = f" ({fit['n_dropped']:,} dropped)" if fit["n_dropped"] else ""
    figures = {"R²": "r_squared", "adjusted R²": "adj_r_squared", "σ": "sigma"}
    parts = [f"n = {fit['n_obs']:,}{dropped}"]
    parts += [f"{name} = {number(fit[c], 4)}" for name, c in figures.items() if fit[c] is not None]
    lines = [", ".join([*parts, f"status: {fit['fit_status']}"])]
    if explanation := results.explanation(fit):
        lines.append(explanation)
    return lines


def as_csv(connection: duckdb.DuckDBPyConnection, groups: Sequence[str]) -> str:
    cursor = connection.execute(_coefficients(groups))
    rows = [[column[0] for column in cursor.description], *cursor.fetchall()]
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(map(_inert, row) for row in rows)
    return text.getvalue()


def _inert(cell: object) -> object:
    """Text that a spreadsheet would take for a formula gets an apostrophe. A number needs none."""
    is_formula = isinstance(cell, str) and re.match(r"\s*[=+\-@]|[\t\r]", cell)
    if is_formula and not re.fullmatch(r"[+-](\d+\.?\d*|\.\d+)([eE][+-]?\d+)?", str(cell)):
        return f"'{cell}"
    return cell


def as_json(connection: duckdb.DuckDBPyConnection, groups: Sequence[str]) -> str:
    rows = fetch(connection, _coefficients(groups))
    for row in rows:
        # JSON has no NaN or infinity. A statistic is never one, but a group key can be.
        row |= {
            g: str(row[g]) for g in groups if type(row[g]) is float and not math.isfinite(row[g])
        }
    lines = (json.dumps(row, default=str, ensure_ascii=False) for row in rows)
    return "[\n" + ",\n".join(lines) + "\n]\n"


def _coefficients(groups: Sequence[str]) -> str:
    return f"from coefficients order by {_order(groups, 'term_index')}"


def _order(groups: Sequence[str], last: str) -> str:
    return ", ".join([*results.group_order(groups), last])
