"""For a cell that cannot be read: its line, its value, and the options that would read it."""

from dataclasses import replace
from typing import Any

from dbt_ols.errors import Error, Option
from dbt_ols.files import cells
from dbt_ols.files.cells import Kind
from dbt_ols.files.file import File
from dbt_ols.files.table import Record, Table
from dbt_ols.files.totals import totals_error
from dbt_ols.specification import Specification
from dbt_ols.sql import Connection, column_types, identifier, literals
from dbt_ols.totals.suspects import wording

MOST_VALUES = 2000  # per column
MOST_MARKS = 3
NUMBER_STYLES: list[dict[str, Any]] = [
    {"decimal": ","},
    *({"thousands": mark} for mark in ", '"),
    *({"decimal": ",", "thousands": mark} for mark in ". "),
]
DATE_FORMATS = [
    date + time
    for date in [
        *(
            mark.join(order)
            for year in ("%Y", "%y")
            for mark in "/.-"
            for order in (("%d", "%m", year), ("%m", "%d", year))
        ),
        *("%Y-%m", "%Y/%m", "%m/%Y", "%Y.%m.%d", "%d-%b-%y", "%d %b %y", "%b-%y", "%b-%Y"),
        *("%d %b %Y", "%b %d %Y", "%B %d %Y"),
    ]
    for time in ("", " %H:%M", " %H:%M:%S", " %I:%M %p", " %I:%M:%S %p")
]


def refuse_bad_cell(
    connection: Connection, table: Table, kinds: dict[str, Kind], spec: Specification, file: File
) -> None:
    """Raises if there is such a cell. It reads the file again, so it is for after a failure."""

    def values(name: str, condition: str = "true") -> list[str]:
        column = identifier(name)
        where = f"not {cells.is_missing(column, file)} and {condition}"
        query = f"select {column} from {table.reader()} where {where} limit {MOST_VALUES}"
        return list(dict.fromkeys(value for (value,) in connection.execute(query).fetchall()))

    unread = {
        name: values(name, f"{cells.parsed(identifier(name), kind, file)} is null")
        for name, kind in kinds.items()
        if kind != "text"
    }
    name = next((name for name in unread if unread[name]), None)
    if name is None:
        return
    value, kind = unread[name][0], kinds[name]
    row = _row_with(table, list(column_types(connection, table.reader())).index(name), value)
    if row and (error := totals_error(table, row, file)):
        raise error

    seen = {other: values(other) + unread[other] for other in unread}
    numbers = [text for other in seen if kinds[other] == "number" for text in seen[other]]
    ways = _number_styles(connection, value, numbers, file) if kind == "number" else []
    if not ways and (ways := _date_formats(connection, value, seen[name], file)):
        kind = "date"
    is_predictor = any(v.is_column(name) for v in spec.x)
    is_all_text = set(seen[name]) == set(unread[name])

    remedy: list[object]
    if ways:
        remedy = ["Pass ", *[part for way in ways for part in (" or ", way)][1:], " to read it."]
    elif is_all_text and is_predictor:
        remedy = ["If the column is a category, pass ", Option("categorical", name), "."]
    elif is_all_text:
        remedy = ["Name a column of numbers, or pass ", Option("date_format"), " for dates."]
    elif row and row.cells == table.header.cells:
        remedy = ["The line repeats the header. Delete it."]
    elif wording(value):
        remedy = ["The row looks like a total. Delete every such row."]
    else:
        marks = unread[name] if len(unread[name]) <= MOST_MARKS else [value]
        marks = list(dict.fromkeys([*file.missing_marks, *map(str.strip, marks)]))
        missing = Option("missing", marks[0] if len(marks) == 1 else marks)
        remedy = ["Correct it, or if it marks a missing value, pass ", missing, "."]
    wanted = f"like {file.date_format}" if file.date_format and kind != "number" else None
    place = f"line {row.line}: " if row else ""
    problem = f"{place}`{name}` holds {value!r}, which is not {wanted or cells.noun(kind)}. "
    raise Error(problem, *remedy)


def _row_with(table: Table, position: int, value: str) -> Record | None:
    wanted = [value.strip()]
    rows = table.rows()
    return next((r for r in rows if [c.strip() for c in r.cells[position:][:1]] == wanted), None)


def _number_styles(
    connection: Connection, value: str, column: list[str], file: File
) -> list[list[Option]]:
    """The shortest of the best: 1,719 alone suits both a decimal comma and a thousands comma."""
    plain = replace(file, decimal=None, thousands=None)
    styles = _best(connection, value, column, "number", plain, NUMBER_STYLES)
    return [style for style in styles if len(style) == len(styles[0])]


def _date_formats(
    connection: Connection, value: str, column: list[str], file: File
) -> list[list[Option]]:
    styles = [{"date_format": text} for text in DATE_FORMATS]
    return _best(connection, value, column, "timestamp", file, styles)


def _best(
    connection: Connection,
    value: str,
    column: list[str],
    kind: Kind,
    file: File,
    styles: list[dict[str, Any]],
) -> list[list[Option]]:
    """Of the styles that read `value`, those that read the most of `column`."""

    def counts(texts: list[str], styles: list[dict[str, Any]]) -> tuple[int, ...]:
        items = [f"count({cells.parsed('cell', kind, replace(file, **s))})" for s in styles]
        query = f"select {', '.join(items)} from unnest([{literals(texts)}]) as texts (cell)"
        return connection.execute(query).fetchall()[0] if styles else ()

    fitting = [style for style, count in zip(styles, counts([value], styles), strict=True) if count]
    scores = counts(column, fitting)
    best = [style for style, score in zip(fitting, scores, strict=True) if score == max(scores)]
    return [[Option(*option) for option in style.items()] for style in best]
