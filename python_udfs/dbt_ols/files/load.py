"""A file's rows in DuckDB, or a message with the line, the value and the remedy."""

import re
from contextlib import suppress

import duckdb
from duckdb import DuckDBPyRelation

from dbt_ols.core import expressions
from dbt_ols.core.rows import Rows
from dbt_ols.core.specification import Specification, UnknownColumnError
from dbt_ols.core.sql import Connection, column_types, identifier, store
from dbt_ols.core.totals import TotalError, may_be_total, refuse_totals
from dbt_ols.errors import Error, Option, cause
from dbt_ols.files import cells, kinds, labels, styles, text
from dbt_ols.files.cells import Kind
from dbt_ols.files.file import File
from dbt_ols.files.table import Table, find_table, reader_call

SAMPLE_ROWS = 10_000
IS_FILLED = "trim(concat(*columns(*))) <> ''"
MAY_BE_TOTAL = "dbt_ols_may_be_total"


def rows_to_fit(connection: Connection, file: File, spec: Specification, keep_totals: bool) -> Rows:
    """With only the columns that `spec` reads."""
    file.check()
    if not file.is_parquet:
        return _load_text(connection, file, spec, None, keep_totals)
    reader, spec = _parquet(connection, file, spec)
    types = column_types(connection, reader)
    if not keep_totals:
        refuse_totals(connection, reader, [name for name in types if types[name] == "VARCHAR"])
    query = _select(list(map(identifier, spec.reads(types))), reader)
    # A fit may scan its rows several times. Parquet is quick to scan, and CSV is not.
    return Rows(store(connection, "rows", query, "view"), spec, query, is_view=True)


def rows_to_score(
    connection: Connection, file: File, spec: Specification, fitted: Rows
) -> DuckDBPyRelation:
    """With all the file's columns. Those that were fitted have the same types again."""
    file.check()
    if file.is_parquet:
        return connection.sql(f"from {_parquet(connection, file, spec)[0]}")
    name = _load_text(connection, file, spec, fitted, keep_totals=True).name
    table = connection.table(name).to_arrow_table()
    connection.execute(f"drop table {name}")
    return connection.from_arrow(table)


def _parquet(connection: Connection, file: File, spec: Specification) -> tuple[str, Specification]:
    reader = reader_call("read_parquet", file.location, {})
    columns = list(column_types(connection, reader))
    # DuckDB renames the second of two columns whose names differ only in case.
    schema = reader.replace("read_parquet", "parquet_schema", 1).rpartition(",")[0] + ")"
    spec = spec.resolved(columns)
    spec.refuse_twins([name for (name,) in connection.sql(f"select name from {schema}").fetchall()])
    spec.check(connection, reader, columns)
    return reader, spec


def _load_text(
    connection: Connection, file: File, spec: Specification, fitted: Rows | None, keep_totals: bool
) -> Rows:
    def load(table: Table) -> Rows:
        try:
            return _load_table(connection, table, spec, fitted, keep_totals)
        except UnknownColumnError as error:
            raise Error(*error.args, *_header_hint(table)) from None

    names = spec.possible_columns()
    try:
        if original := text.in_place(file):
            with suppress(duckdb.InvalidInputException):  # DuckDB is strict about line ends
                return load(find_table(original, file, names))
        with text.tidy_copy(file) as copy:
            table = find_table(copy, file, names)
            try:
                return load(table)
            except duckdb.InvalidInputException:
                table.check_lines()
                raise
    except UnicodeError:
        raise file.not_text() from None


def _load_table(
    connection: Connection, table: Table, spec: Specification, fitted: Rows | None, keep: bool
) -> Rows:
    header = [cell.strip() for cell in table.header.cells]
    try:
        sample = store(connection, "sample", f"from {table.reader()} limit {SAMPLE_ROWS}")
    except duckdb.InvalidInputException:
        spec.resolved(header)  # under a line that is no header, the missing name is the better clue
        raise
    try:
        columns = list(column_types(connection, sample))
        spec = spec.resolved(columns)
        spec.refuse_twins(header)
        _refuse_integer_division(spec)
        computed = [name for name in spec.reads(columns) if not kinds.is_label(name, spec)]
        file = styles.with_styles(connection, sample, computed, table.file, table.delimiter)
        used = kinds.choose(connection, sample, spec.reads(columns), spec, file)
        if fitted:
            used |= kinds.as_fitted(used, column_types(connection, fitted.name))
        else:
            spec = labels.with_own_words(connection, sample, used, spec)
        searched = [] if keep else labels.text_columns(connection, sample, columns)
    finally:
        connection.execute(f"drop table {sample}")
    spec.check(connection, kinds.typed(used), columns)

    items = [
        f"{cells.converted(name, used[name], file)} as {identifier(name)}"
        if name in used
        else identifier(name)
        for name in (columns if fitted else used)
    ]
    rest = (
        "-- Leave out the blank rows that spreadsheets save. The first test is the quick one.\n"
        f"where {identifier(columns[0])} >= '!' or {IS_FILLED}\n"
    )
    # Labels of totals are looked for in the same scan, since a second would double the time.
    flag = f"{' or '.join(['false', *map(may_be_total, searched)])} as {MAY_BE_TOTAL}"
    try:
        name = store(connection, "rows", _select([*items, flag], table.reader()) + rest)
    except duckdb.InvalidInputException as error:
        _refuse_totals(connection, table, columns, [] if keep else columns)
        _refuse_cell(table, columns, used, spec, cause(error).rstrip("."), file)
        raise
    if connection.execute(f"from {name} where {MAY_BE_TOTAL} limit 1").fetchall():
        _refuse_totals(connection, table, columns, searched)
    connection.execute(f"alter table {name} drop column {MAY_BE_TOTAL}")
    if not fitted:
        labels.refuse_lookalikes(connection, name, used, spec)
    return Rows(name, spec, None if table.text.is_copy else _select(items, table.reader()) + rest)


def _select(items: list[str], source: str) -> str:
    return "select\n    " + ",\n    ".join(items) + f"\nfrom {source}\n"


def _refuse_totals(
    connection: Connection, table: Table, columns: list[str], searched: list[str]
) -> None:
    try:
        refuse_totals(connection, f"(from {table.reader()} where {IS_FILLED})", searched)
    except TotalError as error:
        raise labels.with_line(error, table, columns.index(error.column)) from None


def _refuse_cell(
    table: Table,
    columns: list[str],
    used: dict[str, Kind],
    spec: Specification,
    problem: str,
    file: File,
) -> None:
    """Adds the line and a remedy, if the `problem` is one that `cells.converted` raised."""
    found = re.fullmatch(r"`(.*?)` holds '(.*)', which is not .*", problem)
    if not found or found[1] not in used:
        return
    name, value = found.groups()
    row = table.row_with(columns.index(name), value)
    missing = Option("missing", [*file.missing_marks, value] if file.missing else value)
    remedy: list[object] = ["Correct it, or if it marks a missing value, pass ", missing, "."]
    if row and row.cells == table.header.cells:
        remedy = ["The line repeats the header. Delete it."]
    elif row and row.n_filled == 1:
        remedy = ["If the table ends above that line, pass ", table.skipping_from(row), "."]
    elif used[name] == "number" and not file.decimal and re.fullmatch(r"\W*\d[\d.,]+\W*", value):
        remedy = list(styles.DECIMAL_ADVICE)
    elif re.search(r"\d[-/.]\w+[-/.]\d", value):
        remedy = ["Correct it, or pass its ", Option("date_format"), "."]
    elif any(v.is_column(name) for v in spec.x):
        remedy += [" If the column is a category, pass ", Option("categorical", name), "."]
    raise Error(f"line {row.line}: " if row else "", f"{problem}. ", *remedy) from None


def _header_hint(table: Table) -> list[object]:
    if not table.file.is_workbook:
        return [" If another mark separates the columns, pass ", Option("delimiter"), "."]
    from dbt_ols.files.workbook import sheet_names

    return [
        " For another sheet, pass ",
        Option("sheet"),
        f" with one of {sheet_names(table.file)}.",
    ]


def _refuse_integer_division(spec: Specification) -> None:
    """On a DOUBLE, DuckDB's `//` and its other name `divide` keep the fraction."""
    for variable in spec.variables:
        words = ["quoted" if w[0] in "'\"" else w for w in expressions.tokens(variable.sql)]
        if re.search(r"/ /|\bdivide \(", " ".join(words), re.IGNORECASE):
            raise Error(
                f"{variable.sql!r} would not round, as this file's numbers are read as DOUBLE."
                " Write floor(a / b) in place of a // b."
            )
