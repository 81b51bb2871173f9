"""How a file writes numbers and dates. A style is taken only if the other would not read them."""

from dataclasses import replace

from dbt_ols.core.sql import Connection, identifier
from dbt_ols.errors import Error, Option
from dbt_ols.files import cells
from dbt_ols.files.file import File

DATES = [
    *(
        mark.join(order)
        for mark in "/.-"
        for order in map(str.split, ["%d %m %Y", "%m %d %Y", "%d %m %y", "%m %d %y", "%y %m %d"])
    ),
    *("%Y-%m", "%Y/%m", "%m/%Y", "%Y.%m.%d", "%d-%b-%y", "%d %b %y", "%b-%Y", "%b %d %Y"),
]
TIMES = ["", " %H:%M", " %H:%M:%S", " %I:%M %p", " %I:%M:%S %p"]
DECIMAL_ADVICE = (
    *("Pass ", Option("decimal", ","), " if the file has decimal commas, or "),
    *(Option("decimal", "."), " if it has decimal points."),
)


def with_styles(
    connection: Connection, sample: str, columns: list[str], file: File, delimiter: str
) -> File:
    """`columns` are those that the model computes with."""
    texts = ", ".join(map(identifier, columns))
    every_cell = f"(select distinct unnest([{texts}]::varchar[]) as cell from {sample})"
    if file.decimal is None:
        file = replace(file, decimal=_decimal(connection, every_cell, file, delimiter))
    if file.date_format is None:
        file = replace(file, date_format=_date_format(connection, every_cell, file))
    return file


def _decimal(connection: Connection, every_cell: str, file: File, delimiter: str) -> str | None:
    """Without one, 1.719 has a decimal point and 1,719 is refused."""
    point, comma = (cells.parsed("cell", "number", replace(file, decimal=mark)) for mark in ".,")
    [(has_points, has_commas, in_doubt)] = connection.execute(f"""
        select bool_or(point is not null and comma is null),
            bool_or(comma is not null and point is null),
            min(cell) filter (point <> comma)
        from (select cell, {point} as point, {comma} as comma from {every_cell})
    """).fetchall()
    # In a workbook only text can have a decimal comma, and says nothing of the numbers beside it.
    if has_points != has_commas and not (has_commas and file.is_workbook):
        return "." if has_points else ","
    if in_doubt and not has_points and delimiter == ";":
        raise Error(f"the number {in_doubt!r} can be read in two ways. ", *DECIMAL_ADVICE)
    return None


def _date_format(connection: Connection, every_cell: str, file: File) -> str | None:
    """The one that reads the most of the cells that are dates in no usual form."""
    usual = cells.parsed("cell", "number", file), cells.parsed("cell", "timestamp", file)
    is_other = " and ".join([r"regexp_matches(cell, '\d\d')", *(f"{u} is null" for u in usual)])
    others = f"(from {every_cell} where {is_other} and length(cell) between 6 and 30)"
    [(example,)] = connection.execute(f"select min(cell) from {others}").fetchall()
    if example is None:
        return None
    formats = [date + time for date in DATES for time in TIMES]
    counts = ", ".join(f"count({cells.formatted_time('cell', [text])})" for text in formats)
    [read] = connection.execute(f"select {counts} from {others}").fetchall()
    best = [text for text, count in zip(formats, read, strict=True) if count == max(read) > 0]
    if len(best) > 1:
        options = [part for text in best for part in (" or ", Option("date_format", text))][1:]
        raise Error(f"dates like {example!r} can be read in several ways. Pass ", *options, ".")
    return best[0] if best else None
