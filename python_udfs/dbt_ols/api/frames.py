"""A pandas, Polars or Arrow table as Arrow columns that DuckDB reads exactly."""

from collections.abc import Collection
from typing import Any

import pyarrow as pa
from duckdb import DuckDBPyRelation

from dbt_ols.core.sql import Connection, literals, quoted
from dbt_ols.errors import Error

MOST_ORDERED_LABELS = 1000  # an ENUM is spelled out in each query


def column_names(frame: Any) -> list[str]:
    if hasattr(frame, "collect_schema"):
        return list(frame.collect_schema())
    return list(map(str, frame.columns if hasattr(frame, "iloc") else frame.schema.names))


def as_frame(data: Any) -> Any:
    """Any other source of Arrow data is read now, since a stream can be read only once."""
    if (hasattr(data, "iloc") and hasattr(data, "columns")) or hasattr(data, "collect_schema"):
        return data
    is_series = hasattr(data, "dtype")
    if is_series or not (hasattr(data, "__arrow_c_stream__") or hasattr(data, "to_table")):
        raise Error(
            f"the data is of type {type(data).__name__}. Pass a pandas, Polars or Arrow table,"
            " a DuckDB relation, or a path."
        )
    return data.to_table() if hasattr(data, "to_table") else pa.table(data)


def as_arrow(frame: Any, used: Collection[str]) -> pa.Table:
    """The `used` columns are copies, so that editing the frame cannot change a fit's rows."""
    names = column_names(frame)
    if hasattr(frame, "iloc"):
        columns = [_from_pandas(frame.iloc[:, i], name in used) for i, name in enumerate(names)]
    elif hasattr(frame, "collect_schema"):
        columns = list(map(_from_polars, frame.lazy().collect().iter_columns()))
    else:
        columns = frame.columns
    for i, name in enumerate(names):
        if name in used and not is_text(columns[i].type):
            chunks = getattr(columns[i], "chunks", [columns[i]])
            columns[i] = pa.concat_arrays(chunks) if chunks else columns[i]
    return pa.table(columns, names)


def as_relation(connection: Connection, table: pa.Table) -> DuckDBPyRelation:
    """An ordered category becomes an ENUM, which keeps its order."""
    relation = connection.from_arrow(table)
    casts = []
    for name, column in zip(relation.columns, table.columns, strict=True):
        if getattr(column.type, "ordered", False) and is_text(column.type) and len(column):
            labels = column.unify_dictionaries().chunk(0).dictionary
            if 0 < len(labels) <= MOST_ORDERED_LABELS:
                enum = f"enum({literals(labels.to_pylist())})"
                casts.append(f"cast({quoted(name)} as {enum}) as {quoted(name)}")
    return relation.project(f"* replace ({', '.join(casts)})") if casts else relation


def labels(frame: Any, table: pa.Table) -> pa.Table:
    """The columns of text, and a pandas index, where `df.loc["Total"]` puts its label."""
    found = dict(zip(table.column_names, table.columns, strict=True))
    if hasattr(frame, "iloc"):
        for level in map(frame.index.get_level_values, range(frame.index.nlevels)):
            if level.dtype.kind == "O":
                found[f"{level.name or 'index'}"] = _from_pandas(level.to_series(), False)
    return pa.table({name: column for name, column in found.items() if is_text(column.type)})


def is_text(kind: pa.DataType) -> bool:
    return "string" in str(kind.value_type if pa.types.is_dictionary(kind) else kind)[:12]


def _from_pandas(column: Any, is_used: bool) -> pa.Array:
    """A column that has no exact Arrow type is read as text, in which the macros find numbers."""
    import pandas as pd

    kind = column.dtype
    if isinstance(kind, pd.SparseDtype):
        return _from_pandas(column.sparse.to_dense(), is_used)
    if isinstance(kind, pd.CategoricalDtype):
        values = _from_pandas(kind.categories.to_series(), is_used)
        values = values.combine_chunks() if isinstance(values, pa.ChunkedArray) else values
        codes = column.cat.codes.to_numpy()
        return pa.DictionaryArray.from_arrays(codes, values, mask=codes < 0, ordered=True)
    if isinstance(kind, pd.PeriodDtype | pd.IntervalDtype):
        return _as_text(column)
    if kind == "float16":
        column = column.astype(float)
    try:
        # Finding each NaN costs a scan, which a column that is only passed along can do without.
        values = pa.array(column, from_pandas=is_used or kind != "float64")
    except (pa.ArrowException, OverflowError, UnicodeError):
        return _as_text(column)
    # Arrow takes the type of the first value, and would cut a later datetime to its date.
    is_dates = kind == "object" and pa.types.is_date(values.type)
    if is_dates and any(hasattr(value, "hour") for value in column.dropna()):
        return pa.array(pd.to_datetime(column))
    return _as_text(column) if pa.types.is_decimal256(values.type) else values


def _as_text(column: Any) -> pa.Array:
    texts = [str(value).encode(errors="replace") for value in column]
    return pa.array(texts, pa.string(), mask=column.isna().to_numpy())


def _from_polars(column: Any) -> pa.Array:
    import polars as pl

    if str(column.dtype) in ("Int128", "UInt128"):
        fits = column.cast(pl.Decimal(38, 0), strict=False)
        column = fits if fits.null_count() == column.null_count() else column.cast(pl.String)
    elif column.dtype == pl.Object:
        column = pl.Series([None if value is None else str(value) for value in column])
    values = column.to_arrow()
    if column.dtype == pl.Enum:
        return pa.DictionaryArray.from_arrays(values.indices, values.dictionary, ordered=True)
    return values
