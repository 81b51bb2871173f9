"""A fit or a study as text, for people."""

from itertools import islice

from dbt_ols.core import wording
from dbt_ols.core.specification import Specification
from dbt_ols.core.sql import Row, fetch, identifier, same_values
from dbt_ols.core.stored import StoredFit
from dbt_ols.core.wording import number, printable

MAX_GROUPS = 50
BACKTEST = {"rmse": "RMSE", "baseline_rmse": "Baseline RMSE", "total_error": "Total error"}


def as_text(fit: StoredFit, level: float) -> str:
    groups = fit.spec.groups
    lines = [wording.title(fit.spec)]
    for row in _first_groups(fit, level):
        lines += ["", f"{', '.join(groups)} = {row['_ols_label']}"] if groups else [""]
        lines += [*_table(row["_ols_terms"], level), *_quality(fit, row)]

    query = f"select fit_status, count(*) from {fit.table} group by 1 order by 2 desc, 1 asc"
    counts = dict(fit.connection.execute(query).fetchall())
    if not counts:
        lines += ["", "The data has no rows."]
    elif sum(counts.values()) > MAX_GROUPS:
        statuses = ", ".join(f"{count:,} {status}" for status, count in counts.items())
        lines += ["", f"These are the first {MAX_GROUPS} groups of {sum(counts.values()):,}"]
        lines[-1] += f" ({statuses}). The coefficients table has them all, as does --format csv."
    return "".join(printable(line) + "\n" for line in lines)


def study_as_text(title: str, groups: dict[str, list[Row]], spec: Specification, step: str) -> str:
    lines = [title]
    for label, rows in islice(groups.items(), MAX_GROUPS):
        lines += ["", f"{', '.join(spec.groups)} = {label}"] if spec.groups else [""]
        if step == "fold":
            table = [["Fold", "After", "n", *BACKTEST.values()]]
            table += [
                [str(r[step]), wording.moment(r["origin"]), f"{r['n_obs'] or 0:,}"]
                + [number(r[column], 4) for column in BACKTEST]
                for r in rows
            ]
        else:
            headings = wording.coefficient_headings(spec.options["level"])
            table = [["Periods since" * (step != "phase"), "Treated", *headings]]
            table += [
                [str(r[step]), f"{r['n_treated']:,}", *wording.coefficient_cells(r)] for r in rows
            ]
        statuses = ["Status", *(row["fit_status"] for row in rows)]
        lines += _ruled([[*cells, status] for cells, status in zip(table, statuses, strict=True)])
    if len(groups) > MAX_GROUPS:
        lines += ["", f"These are the first {MAX_GROUPS} groups. table() has them all."]
    return "\n".join(map(printable, lines if groups else [*lines, "", "The data has no rows."]))


def _first_groups(fit: StoredFit, level: float) -> list[Row]:
    """Each with its label and its terms. No group's name can start with `_ols_`."""
    first = f"({fit.in_order(fit.table)} limit {MAX_GROUPS})"
    coefficients = StoredFit(fit.connection, first, fit.spec).coefficients(level)
    names = list(map(identifier, fit.spec.groups))
    matches = same_values((f"_ols_term.{n}" for n in names), (f"_ols_group.{n}" for n in names))
    terms = "list(_ols_term order by _ols_term.term_index asc)"
    return fetch(
        fit.connection,
        f"""
        select * exclude (_model), {fit.group_label()} as _ols_label,
            (select {terms} from {coefficients} as _ols_term where {matches}) as _ols_terms
        {fit.in_order(f"{first} as _ols_group")}
        """,
    )


def _table(terms: list[Row], level: float) -> list[str]:
    rows = [["", *wording.coefficient_headings(level)]]
    rows += [[printable(wording.term_label(t)), *wording.coefficient_cells(t)] for t in terms]
    return _ruled(rows)


def _ruled(rows: list[list[str]]) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    heading, *body = (
        "  ".join([name.ljust(widths[0]), *map(str.rjust, cells, widths[1:])])
        for name, *cells in rows
    )
    rule = "─" * len(heading)
    return [rule, heading, rule, *body, rule]


def _quality(fit: StoredFit, row: Row) -> list[str]:
    dropped = f" ({row['n_dropped']:,} dropped)" if row["n_dropped"] else ""
    figures = wording.quality(fit.spec).items()
    parts = [f"n = {row['n_obs']:,}{dropped}"]
    parts += [f"{name} = {number(row[c], 4)}" for name, c in figures if row[c] is not None]
    lines = [", ".join([*parts, f"status: {row['fit_status']}"])]
    if explanation := wording.explanation(row):
        lines.append(explanation)
    return lines + wording.few_units(fit.spec, row["_ols_terms"])
