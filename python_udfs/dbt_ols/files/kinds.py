"""The kind of value in each column that a model reads, from its role and its first rows."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace

from dbt_ols.files import cells
from dbt_ols.files.cells import Kind
from dbt_ols.files.file import File
from dbt_ols.specification import Specification, Variable
from dbt_ols.sql import Connection, identifier, literal

SQL_TYPES = {"number": "double", "text": "varchar"}


def choose(
    connection: Connection, sample: str, columns: list[str], spec: Specification, file: File
) -> dict[str, Kind]:
    """No later row can be rounded to such a kind, or merged by it."""
    kinds: dict[str, Kind] = {}
    likeliest: dict[str, Kind] = {}
    for name in columns:
        if is_label(name, spec):
            kinds[name], likeliest[name] = "text", "number"  # 01 is not 1
            continue
        likeliest[name], suits_all = _likeliest(connection, sample, identifier(name), file)
        is_quantity = any(v.is_column(name) for v in spec.numbers)
        kinds[name] = likeliest[name] if suits_all or is_quantity else "text"

    # An expression says what it needs: `ln(price)` a number, and `left(zip, 2)` text.
    for variable in spec.variables:
        if not any(map(variable.is_column, columns)):
            trials = _alternatives(kinds, likeliest, variable.reads(columns))
            kinds = next((k for k in trials if not variable.fault(connection, typed(k))), kinds)
    return kinds


def is_label(name: str, spec: Specification) -> bool:
    is_computed_with = any(v.reads([name]) for v in spec.numbers)
    return any(v.is_column(name) for v in spec.labels) and not is_computed_with


def of_type(column_type: str) -> Kind:
    """The kind that matches a column of the rows that were fitted."""
    patterns: dict[Kind, str] = {
        "number": "[A-Z]*INT|U?INTEGER|FLOAT|DOUBLE|DECIMAL.*",
        "date": "DATE",
        "timestamptz": "TIMESTAMP.*ZONE",
        "timestamp": "TIMESTAMP.*",
        "boolean": "BOOLEAN",
    }
    return next((k for k, p in patterns.items() if re.fullmatch(p, column_type)), "text")


def typed(kinds: Mapping[str, Kind]) -> str:
    """A relation with columns of these kinds, on which expressions can be tried."""
    items = (f"cast(null as {SQL_TYPES.get(k, k)}) as {identifier(n)}" for n, k in kinds.items())
    return f"(select {', '.join(items) or 1})"


def with_own_labels(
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


def _likeliest(connection: Connection, sample: str, column: str, file: File) -> tuple[Kind, bool]:
    """The kind that most of the values have, and whether all do."""
    candidates: list[Kind] = ["number", "date", "timestamp", "boolean"]
    if file.date_format:
        has_time = re.search("%-?[HI]", file.date_format)
        candidates = ["timestamp" if has_time else "date", "number", "boolean"]
    present = f"from {sample} where not {cells.is_missing(column, file)}"
    counts: dict[Kind, int] = {}
    for kind in candidates:
        query = f"select count({cells.parsed(column, kind, file)}), count(*) {present}"
        [(counts[kind], total)] = connection.execute(query).fetchall()
        if counts[kind] == total:
            break
    best = max(counts, key=counts.__getitem__) if any(counts.values()) else "number"
    suits_all = counts.get(best, 0) == total
    if best == "timestamp":
        query = f"select bool_or(regexp_full_match({column}, '{cells.UTC_OFFSET}')) {present}"
        best = "timestamptz" if connection.execute(query).fetchall()[0][0] else best
    return best, suits_all


def _alternatives(
    kinds: dict[str, Kind], likeliest: dict[str, Kind], reads: list[str]
) -> Iterator[dict[str, Kind]]:
    yield kinds
    for names in [*([name] for name in reads), reads]:
        yield kinds | {name: likeliest[name] for name in names}
    other: Kind
    for other in ("text", "date"):
        for name in reads:
            yield kinds | {name: other}
