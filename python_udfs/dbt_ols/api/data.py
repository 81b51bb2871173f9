"""Whatever Python users call data, as rows on a connection."""

import os
from typing import Any, Protocol

import duckdb
from duckdb import DuckDBPyRelation

from dbt_ols.core.rows import Rows
from dbt_ols.core.specification import Specification
from dbt_ols.core.sql import GIVEN, Connection, column_types, identifier, named, new_name
from dbt_ols.core.totals import refuse_totals
from dbt_ols.files import load as files
from dbt_ols.files.file import File


class ArrowStream(Protocol):
    """pandas, Polars and Arrow tables all have this method."""

    def __arrow_c_stream__(self, requested_schema: Any = None) -> Any: ...


Data = ArrowStream | DuckDBPyRelation | File | str | os.PathLike[str]


def rows_to_fit(connection: Connection, data: Data, spec: Specification, keep_totals: bool) -> Rows:
    """They last as long as the connection. Of a file or a query, only `spec`'s columns are kept."""
    if isinstance(data, File | str | os.PathLike):
        return files.rows_to_fit(connection, _file(data), spec, keep_totals)
    if isinstance(data, DuckDBPyRelation):
        spec = spec.resolved(data.columns)
        used = data.project(", ".join(map(identifier, spec.reads(data.columns))))
        relation = _on_connection(connection, used)
    else:
        relation, spec = _from_frame(connection, data, spec, keep_totals)
    name = new_name("rows")
    connection.register(name, relation)
    spec.check(connection, name, relation.columns)
    return Rows(name, spec)


def rows_to_score(
    connection: Connection, data: Data, spec: Specification, fitted: Rows
) -> DuckDBPyRelation:
    """With every column. Nothing is left on the connection, so they go when the relation does."""
    if isinstance(data, File | str | os.PathLike):
        return files.rows_to_score(connection, _file(data), spec, fitted)
    if isinstance(data, DuckDBPyRelation):
        relation = _on_connection(connection, data)
    else:
        from dbt_ols.api import frames  # a file's fit need not wait for pyarrow

        frame = frames.as_frame(data)
        names = frames.column_names(frame)
        spec.refuse_twins(names)
        relation = frames.as_relation(connection, frames.as_arrow(frame, spec.reads(names)))
    with named(connection, relation) as name:
        spec.check(connection, name, relation.columns)
    return relation


def as_fitted_labels(
    connection: Connection, given: DuckDBPyRelation, fitted: Rows
) -> dict[str, str]:
    """Column → SQL for its label in the fit. A CSV file's store '01' is the number 1 in pandas."""
    types = {name.lower(): kind for name, kind in column_types(connection, fitted.name).items()}
    found = {}
    for name, kind in zip(given.columns, given.types, strict=True):
        is_label = any(v.is_column(name) for v in fitted.spec.labels)
        if is_label and types.get(name.lower()) == "VARCHAR" and kind.id not in ("varchar", "enum"):
            column, own = identifier(name), f"{GIVEN}.{identifier(name)}"
            # An integer's cast would round the label '1.4'.
            as_kind = "decimal(38, 9)" if "int" in kind.id else kind
            label = f"""
                select if(count(*) = 1, min(label), null)
                from (select distinct {column} as label from {fitted.name})
                where try_cast(label as {as_kind}) = {own}
            """
            found[column] = f"coalesce(({label}), cast({own} as varchar))"
    return found


def _file(data: File | str | os.PathLike[str]) -> File:
    return data if isinstance(data, File) else File(data)


def _on_connection(connection: Connection, data: DuckDBPyRelation) -> DuckDBPyRelation:
    try:
        with named(connection, data):
            return data
    except duckdb.InvalidInputException:  # it belongs to another connection
        return connection.from_arrow(data.to_arrow_table())


def _from_frame(
    connection: Connection, data: Any, spec: Specification, keep_totals: bool
) -> tuple[DuckDBPyRelation, Specification]:
    from dbt_ols.api import frames

    frame = frames.as_frame(data)
    names = frames.column_names(frame)
    spec = spec.resolved(names)
    used = spec.reads(names)
    is_query = hasattr(frame, "collect_schema") and not hasattr(frame, "__len__")
    table = frames.as_arrow(frame.select(used) if is_query else frame, used)
    if not keep_totals and not is_query and (labels := frames.labels(frame, table)).num_columns:
        relation = connection.from_arrow(labels)
        with named(connection, relation) as name:
            refuse_totals(connection, name, relation.columns)
    return frames.as_relation(connection, table), spec
