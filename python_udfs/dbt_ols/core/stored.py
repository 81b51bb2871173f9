"""A fit in a table, and the queries that read it."""

from dataclasses import dataclass

from dbt_ols import macros
from dbt_ols.core.specification import Specification, plain
from dbt_ols.core.sql import Connection, identifier, natural_order


@dataclass(frozen=True)
class StoredFit:
    connection: Connection
    table: str
    spec: Specification

    def ask(self, verb: str, **arguments: object) -> str:
        """The SQL of a verb that reads only the fit."""
        return str(macros.call(verb, self.table, **plain(arguments)))

    def score(self, verb: str, data: str, spec: Specification, **arguments: object) -> str:
        """The SQL of a verb that reads the fit, and `spec` on rows."""
        return str(macros.call(verb, self.table, data, **spec.arguments(), **plain(arguments)))

    def in_order(self, relation: str, *last: str) -> str:
        """A query for the relation's rows, by group and then by `last`."""
        keys = [*natural_order(self.spec.groups), *last]
        return f"from {relation}" + (f" order by {', '.join(keys)}" if keys else "")

    def group_label(self) -> str:
        """SQL for a group's values as one text."""
        names = map(identifier, self.spec.groups)
        values = [f"coalesce(cast({name} as varchar), '(missing)')" for name in names]
        return " || ', ' || ".join(values) or "'all rows'"
