"""Data that is ready for the macros."""

from dataclasses import dataclass

from dbt_ols.core.specification import Specification


@dataclass(frozen=True)
class Rows:
    """`name` is a table or view, and `spec` is resolved against its columns.

    `query` reads the same rows from their file again, where DuckDB can do that by itself.
    """

    name: str
    spec: Specification
    query: str | None = None
    is_view: bool = False
