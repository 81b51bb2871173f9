"""Data that is ready for the macros."""

from dataclasses import dataclass, replace
from typing import Any

from dbt_ols import macros
from dbt_ols.core.specification import Specification
from dbt_ols.core.sql import Connection


@dataclass(frozen=True)
class Rows:
    """`name` is a table or view, and `spec` is resolved against its columns.

    `query` reads the same rows from their file again, where DuckDB can do that by itself.
    """

    name: str
    spec: Specification
    query: str | None = None
    is_view: bool = False

    def with_levels(self, connection: Connection) -> Specification:
        """`spec`, with the levels of each category that does not list them."""
        if None not in self.spec.categorical.values():
            return self.spec

        def run(query: str) -> list[Any]:
            return connection.execute(query).fetchall()

        levels = macros.looked_up(run, self.spec.verb, self.name, self.spec.arguments())
        return replace(self.spec, categorical=levels)
