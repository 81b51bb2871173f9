"""The kind of value in each column that a model reads, from its role and its first rows."""

import re
from collections.abc import Iterator, Mapping

from dbt_ols.core.specification import Specification
from dbt_ols.core.sql import Connection, identifier
from dbt_ols.files import cells
from dbt_ols.files.cells import Kind
from dbt_ols.files.file import File

SQL_TYPES = {"number": "double", "text": "varchar", "code": "varchar"}


def choose(
    connection: Connection, sample: str, columns: list[str], spec: Specification, file: File
) -> dict[str, Kind]:
    """No later row can be rounded to such a kind, or merged by it."""
    kinds: dict[str, Kind] = {}
    likeliest: dict[str, Kind] = {}
    for name in columns:
        likeliest[name], suits_all = _likeliest(connection, sample, identifier(name), file)
        if is_label(name, spec):
            # NA is a missing number among numbers, and may be a region among words.
            kinds[name] = "code" if suits_all and likeliest[name] != "boolean" else "text"
        else:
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


def as_fitted(kinds: dict[str, Kind], fitted_types: dict[str, str]) -> dict[str, Kind]:
    """The kinds that match the columns of the rows that were fitted."""
    patterns: dict[Kind, str] = {
        "number": "[A-Z]*INT|U?INTEGER|FLOAT|DOUBLE|DECIMAL.*",
        "date": "DATE",
        "timestamptz": "TIMESTAMP.*ZONE",
        "timestamp": "TIMESTAMP.*",
        "boolean": "BOOLEAN",
        "text": "(?s).*",
    }
    types = {name.lower(): kind for name, kind in fitted_types.items()}
    found = {
        name: next(
            k for k, pattern in patterns.items() if re.fullmatch(pattern, types[name.lower()])
        )
        for name in kinds
        if name.lower() in types
    }
    return {name: kind for name, kind in found.items() if (kind, kinds[name]) != ("text", "code")}


def typed(kinds: Mapping[str, Kind]) -> str:
    """A relation with columns of these kinds, on which expressions can be tried."""
    items = (f"cast(null as {SQL_TYPES.get(k, k)}) as {identifier(n)}" for n, k in kinds.items())
    return f"(select {', '.join(items) or 1})"


def _likeliest(connection: Connection, sample: str, column: str, file: File) -> tuple[Kind, bool]:
    """The kind that most of the values have, and whether all do."""
    candidates: list[Kind] = ["number", "date", "timestamp", "boolean"]
    if file.date_format:  # it comes first, since 20240131 is a number too
        has_time = re.search("%-?[HI]", file.date_format)
        candidates = ["timestamp" if has_time else "date", "number", "timestamp", "boolean"]
    present = f"from {sample} where not {cells.is_missing(column, file)}"
    counts: dict[Kind, int] = {}
    for kind in candidates:
        query = f"select count({cells.parsed(column, kind, file)}), count(*) {present}"
        [(counts[kind], total)] = connection.execute(query).fetchall()
        if counts[kind] == total:
            break
    best = max(counts, key=counts.__getitem__) if any(counts.values()) else "number"
    suits_all = counts.get(best, 0) == total > 0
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
