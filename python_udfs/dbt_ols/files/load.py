"""A file's rows in DuckDB, or a message with the line, the value and the option that works."""

from collections.abc import Mapping, Sequence

import duckdb

from dbt_ols import expressions
from dbt_ols.errors import Error, Option
from dbt_ols.files import cells, kinds
from dbt_ols.files.advice import refuse_bad_cell
from dbt_ols.files.cells import Kind
from dbt_ols.files.file import File
from dbt_ols.files.lookalikes import refuse_lookalikes
from dbt_ols.files.table import HEAD_LINES, Table, find_table, reader_call
from dbt_ols.files.text import as_text
from dbt_ols.files.totals import refuse_total_lines
from dbt_ols.rows import Rows
from dbt_ols.specification import Specification, UnknownColumnError
from dbt_ols.sql import Connection, column_types, identifier, new_name, store
from dbt_ols.totals.screen import screened
from dbt_ols.totals.suspects import Window
from dbt_ols.totals.verdict import refuse_totals

SAMPLE_ROWS = 10_000
IS_FILLED = "trim(concat(*columns(*))) <> ''"


def load(connection: Connection, file: File, spec: Specification, fitted: Rows | None) -> Rows:
    """Rows to fit have only the columns that `spec` reads. Rows to score have all the file's."""
    file.check()
    if file.is_parquet:
        return _load_parquet(connection, file, spec, fitted)
    with as_text(file) as text:
        table = find_table(text, file, spec.possible_columns())
        try:
            return _load_table(connection, table, file, spec, fitted)
        except UnknownColumnError as error:
            raise Error(*error.args, *_header_hint(table, file)) from None
        except duckdb.InvalidInputException:
            table.check_lines()
            raise


def _load_parquet(
    connection: Connection, file: File, spec: Specification, fitted: Rows | None
) -> Rows:
    reader = reader_call("read_parquet", file.location, {})
    columns = list(column_types(connection, reader))
    spec = spec.resolved(columns)
    spec.check(connection, reader, columns)
    if not file.keep_totals:
        refuse_totals(connection, reader, spec)
    query = _select(list(map(identifier, columns if fitted else spec.reads(columns))), reader)
    # A fit may scan its rows several times. Parquet is quick to scan, and CSV is not.
    return Rows(store(connection, "rows", query, "view"), spec, query, is_view=True)


def _load_table(
    connection: Connection, table: Table, file: File, spec: Specification, fitted: Rows | None
) -> Rows:
    try:
        table.check_lines(HEAD_LINES)
    except Error:
        # Under a line that is not the header, the missing name is the better clue.
        spec.resolved([cell.strip() for cell in table.header.cells if cell.strip()])
        raise
    sample = store(connection, "sample", f"from {table.reader()} limit {SAMPLE_ROWS}")
    columns = list(column_types(connection, sample))
    spec = spec.resolved(columns)
    _refuse_integer_division(spec)

    used = kinds.choose(connection, sample, spec.reads(columns), spec, file)
    if fitted:
        known = {n.lower(): t for n, t in column_types(connection, fitted.name).items()}
        used |= {name: kinds.of_type(known[name.lower()]) for name in used if name.lower() in known}
    else:
        spec = kinds.with_own_labels(connection, sample, used, spec)
    filled = f"(from {sample} where {IS_FILLED})"
    head = None if file.keep_totals else Window.read(connection, filled, columns, used, file)
    connection.execute(f"drop table {sample}")
    spec.check(connection, kinds.typed(used), columns)

    kept = columns if fitted else list(used)
    extras = _extras(head, file) if head and not head.is_last else {}
    aliases = {column: new_name("extra") for column in extras}
    query = _query(table, kept, used, file)
    try:
        # The extras are taken in the same scan, since a second would double the time.
        items = [f"{extras[column]} as {alias}" for column, alias in aliases.items()]
        name = store(connection, "rows", _query(table, kept, used, file, items))
    except duckdb.InvalidInputException:
        refuse_bad_cell(connection, table, used, spec, file)
        raise
    if head:
        items = [*map(identifier, used), *(f"{a} as {identifier(c)}" for c, a in aliases.items())]
        refuse_total_lines(connection, table, head, f"({_select(items, name)})", file)
    for alias in aliases.values():
        connection.execute(f"alter table {name} drop column {alias}")
    for column, kind in used.items():
        if kind == "text" and any(v.is_column(column) for v in spec.labels):
            refuse_lookalikes(connection, name, column)
    return Rows(name, spec, None if table.text.is_copy else query)


def _extras(head: Window, file: File) -> dict[str, str]:
    """SQL for each column that only the search for totals reads."""
    labels, figures = screened(head)
    return {
        name: cells.parsed(identifier(name), "number", file)
        if name in head.figures
        else identifier(name)
        for name in labels + figures
        if name not in head.used
    }


def _query(
    table: Table,
    columns: list[str],
    used: Mapping[str, Kind],
    file: File,
    extras: Sequence[str] = (),
) -> str:
    items = [
        f"{cells.converted(name, used[name], file)} as {identifier(name)}"
        if name in used
        else identifier(name)
        for name in columns
    ]
    return _select([*items, *extras], table.reader()) + (
        "-- Leave out the blank rows that spreadsheets save. The first test is the quick one.\n"
        f"where {identifier(columns[0])} >= '!' or {IS_FILLED}\n"
    )


def _select(items: list[str], source: str) -> str:
    return "select\n    " + ",\n    ".join(items) + f"\nfrom {source}\n"


def _header_hint(table: Table, file: File) -> list[object]:
    hint: list[object] = [f" If line {table.header.line} is not the header, pass ", Option("skip")]
    if not file.is_workbook:
        return [*hint, " or ", Option("delimiter"), "."]
    from dbt_ols.files.workbook import sheet_names

    return [*hint, ", or ", Option("sheet"), f" with one of {sheet_names(file)}."]


def _refuse_integer_division(spec: Specification) -> None:
    """On a DOUBLE, DuckDB's `//` and its other name `divide` keep the fraction."""
    for variable in spec.variables:
        if expressions.parts(variable.sql).functions & {"//", "divide"}:
            raise Error(
                f"{variable.sql!r} would not round, as this file's numbers are read as DOUBLE."
                " Write floor(a / b) in place of a // b."
            )
