"""Whatever Python users call data, as a table or view on a connection."""

import copy
import os
from dataclasses import replace
from typing import Any, Protocol

import duckdb

from dbt_ols.errors import Error
from dbt_ols.files.file import File
from dbt_ols.files.load import load as load_file
from dbt_ols.rows import Rows
from dbt_ols.specification import Specification
from dbt_ols.sql import Connection, column_types, identifier, new_name
from dbt_ols.totals.frames import refuse_frame_totals


class ArrowStream(Protocol):
    """pandas, Polars and Arrow tables all have this method."""

    def __arrow_c_stream__(self, requested_schema: Any = None) -> Any: ...


Data = ArrowStream | duckdb.DuckDBPyRelation | File | str | os.PathLike[str]


def load(
    connection: Connection,
    data: Data,
    spec: Specification,
    fitted: Rows | None = None,
    keep_totals: bool = False,
) -> Rows:
    """`fitted` is given when the rows are to be scored, and then every column is kept."""
    if isinstance(data, str | os.PathLike):
        data = File(data)
    if isinstance(data, File):
        file = replace(data, keep_totals=True) if keep_totals else data
        return load_file(connection, file, spec, fitted)

    name, frame = new_name("rows"), None
    if isinstance(data, duckdb.DuckDBPyRelation):
        used = data.columns if fitted else spec.resolved(data.columns).reads(data.columns)
        _register_relation(connection, name, data.project(", ".join(map(identifier, used))))
    else:
        frame = _register_table(connection, name, data)
    columns = list(column_types(connection, name))
    spec = spec.resolved(columns)
    spec.check(connection, name, columns)
    # A relation is the user's own SQL, and its rows have no order.
    if frame is not None and not keep_totals:
        refuse_frame_totals(connection, frame, spec)
    return Rows(name, spec)


def _register_relation(connection: Connection, name: str, data: duckdb.DuckDBPyRelation) -> None:
    try:
        connection.register(name, data)
    except duckdb.InvalidInputException:  # it belongs to another connection
        connection.register(name, data.to_arrow_table())


def _register_table(connection: Connection, name: str, data: Any) -> Any:
    # A stream can be read only once, and a frame may be edited before its fit is drawn.
    if hasattr(data, "__arrow_c_stream__") and not hasattr(data, "__len__"):
        import pyarrow

        table = pyarrow.table(data)
    else:
        table = copy.copy(data)
    try:
        connection.register(name, table)
    except duckdb.InvalidInputException:
        raise Error(
            f"the data is of type {type(data).__name__}. Pass a pandas, Polars or Arrow table,"
            " a DuckDB relation, or a path."
        ) from None
    return table
