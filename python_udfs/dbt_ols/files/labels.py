"""The labels in a file: their words, their totals, and those that may be one typed two ways."""

from dataclasses import replace

from dbt_ols.core.specification import Specification, Variable
from dbt_ols.core.sql import Connection, identifier, literal
from dbt_ols.core.totals import TOTAL, TotalError
from dbt_ols.errors import Error, Option
from dbt_ols.files.cells import Kind
from dbt_ols.files.table import Table

ASCII = "".join(map(chr, range(0x21, 0x7F)))
FULL_WIDTH = "".join(map(chr, range(0xFF01, 0xFF5F)))


def text_columns(connection: Connection, sample: str, columns: list[str]) -> list[str]:
    """Those that may label a total. The first always may, as when Total follows a list of years."""
    query = f"select bool_or(regexp_matches(columns(*), '\\pL\\pL')) from {sample}"
    [has_words] = connection.execute(query).fetchall()
    return [name for name, has in zip(columns, has_words, strict=True) if has or name == columns[0]]


def with_line(error: TotalError, table: Table, position: int) -> Error:
    """If totals only end the file, the remedy is to leave those lines out."""
    first = None
    for row in table.rows():
        label = "".join(row.cells[position:][:1]).strip()
        if label == error.label.strip() or TOTAL.fullmatch(label):
            first = first or row
        elif first and row.n_filled > 1:
            return Error(
                f"line {first.line}: ", *TotalError(error.column, first.cells[position]).args
            )
    if first is None:
        return error
    return Error(
        *(f"{first} is labelled as a total of other rows. Pass ", table.skipping_from(first)),
        *(" to leave it out, or ", Option("keep_totals", True), " if it is an observation."),
    )


def with_own_words(
    connection: Connection, sample: str, kinds: dict[str, Kind], spec: Specification
) -> Specification:
    """A Yes/No column that is computed with is a boolean, and is still shown as Yes and No."""

    def labelled(variable: Variable) -> Variable:
        if not any(kind == "boolean" and variable.is_column(n) for n, kind in kinds.items()):
            return variable
        column = variable.sql
        query = f"select try_cast(trim({column}) as boolean), mode(trim({column})) from {sample}"
        words = {True: "true", False: "false"}
        words |= dict(connection.execute(f"{query} group by 1").fetchall())
        yes, no = literal(words[True]), literal(words[False])
        return replace(
            variable, sql=f"case when {column} then {yes} when not {column} then {no} end"
        )

    x = [labelled(v) if v in spec.categories else v for v in spec.x]
    return replace(spec, x=x, group_by=list(map(labelled, spec.group_by)))


def refuse_lookalikes(
    connection: Connection, rows: str, kinds: dict[str, Kind], spec: Specification
) -> None:
    """Labels that differ only in letter case or width. To merge or split them would be a guess.

    A final full stop counts too in groups and categories, which are few. Among thousands of
    absorbed levels or clusters, such as merchants' names, it is ordinary.
    """
    for name, kind in kinds.items():
        if kind != "text" or not any(v.is_column(name) for v in spec.labels):
            continue
        column = identifier(name)
        narrow = f"translate(label, {literal(FULL_WIDTH)}, {literal(ASCII)})"
        plain = f"lower(if(strlen(label) = length(label), label, {narrow}))"
        is_few = any(v.is_column(name) for v in [*spec.group_by, *spec.categories])
        clashes = connection.execute(f"""
            select min(label), max(label) from (select distinct {column} as label from {rows})
            group by rtrim({plain}, '{"." if is_few else ""}')
            having count(*) > 1 order by 1 limit 1
        """).fetchall()
        for first, second in clashes:
            in_case = first.lower() == second.lower()
            merge = f"pass lower({column}) in place of the column" if in_case else "correct one"
            raise Error(
                f"`{name}` holds both {first!r} and {second!r}. To merge them, {merge}."
                f" To keep them apart, pass trim({column})."
            )
