"""Totals in a pandas, Polars or Arrow table."""

from typing import Any

from dbt_ols.specification import Specification
from dbt_ols.sql import Connection, new_name
from dbt_ols.totals.suspects import FIRST_COLUMNS, WINDOW_ROWS
from dbt_ols.totals.verdict import refuse_totals


def refuse_frame_totals(connection: Connection, frame: Any, spec: Specification) -> None:
    # The last rows are sliced off here, as DuckDB would scan every row to reach them.
    if hasattr(frame, "iloc"):
        frame = _as_saved(frame)
        last_rows = frame.tail(WINDOW_ROWS)
    elif hasattr(frame, "slice") and hasattr(frame, "__len__"):
        last_rows = frame.slice(max(0, len(frame) - WINDOW_ROWS))
    else:
        return  # a lazy frame is a query, which would be run again for each question
    rows, tail = new_name("search"), new_name("tail")
    try:
        connection.register(rows, frame)
        connection.register(tail, last_rows)
        refuse_totals(connection, rows, spec, tail)
    finally:
        connection.unregister(rows)
        connection.unregister(tail)


def _as_saved(frame: Any) -> Any:
    """A pandas frame with the labels of its index first, as in a file. No figure is copied."""
    from pandas.api.types import infer_dtype

    index, frame = frame.index, frame.copy(deep=False)
    frame.index = range(len(frame))
    for labels in map(index.get_level_values, reversed(range(index.nlevels))):
        # DuckDB cannot read periods or intervals, and unnamed numbers are only positions.
        kind = getattr(labels, "categories", labels).inferred_type
        if kind.startswith(("string", "mixed")) or (labels.name and labels.dtype.kind in "iuf"):
            frame.insert(0, new_name("index"), labels)
    for position, dtype in enumerate(frame.dtypes.iloc[:FIRST_COLUMNS]):
        # DuckDB takes the type from a sample, and would fail at a Total below years.
        if dtype == "object" and infer_dtype(column := frame.iloc[:, position]).startswith("mixed"):
            frame.isetitem(position, column.astype("string"))
    return frame
