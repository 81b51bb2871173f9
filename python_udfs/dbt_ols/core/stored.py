"""A fit in a table, and the queries that read it."""

import json
import re
from dataclasses import dataclass
from functools import lru_cache

from dbt_ols import macros
from dbt_ols.core.specification import Specification, plain
from dbt_ols.core.sql import Connection, identifier, natural_order
from dbt_ols.core.wording import unit_noun

KEPT_QUERIES = 64
TEMPORARY = re.compile(r"\bdbt_ols_(?:rows|fit|report)_\d+\b")


def verb_sql(verb: str, *relations: str, **arguments: object) -> str:
    """What a verb's macro gives. Rendering is slow, so it is done once for any tables."""
    tables = list(dict.fromkeys(TEMPORARY.findall(" ".join(relations))))
    general = [TEMPORARY.sub(lambda m: f"dbt_ols_slot_{tables.index(m[0])}", r) for r in relations]
    query = _rendered(verb, *general, arguments=json.dumps(plain(arguments), default=str))
    for place, table in enumerate(tables):
        query = query.replace(f"dbt_ols_slot_{place}", table)
    return query


@lru_cache(maxsize=KEPT_QUERIES)
def _rendered(verb: str, *relations: str, arguments: str) -> str:
    return str(macros.call(verb, *relations, **json.loads(arguments)))


forget_queries = _rendered.cache_clear


@dataclass(frozen=True)
class StoredFit:
    connection: Connection
    table: str
    spec: Specification

    def ask(self, verb: str, **arguments: object) -> str:
        """The SQL of a verb that reads only the fit."""
        return verb_sql(verb, self.table, **arguments)

    def coefficients(self, level: float) -> str:
        """With each term's degrees of freedom, where it has its own."""
        details = {"details": True} if unit_noun(self.spec) else {}
        return self.ask("coefficients", level=level, **details)

    def score(self, verb: str, data: str, spec: Specification, **arguments: object) -> str:
        """The SQL of a verb that reads the fit, and `spec` on rows."""
        return verb_sql(verb, self.table, data, **spec.arguments(), **arguments)

    def in_order(self, relation: str, *last: str) -> str:
        """A query for the relation's rows, by group and then by `last`."""
        keys = [*natural_order(self.spec.groups), *last]
        return f"from {relation}" + (f" order by {', '.join(keys)}" if keys else "")

    def group_label(self) -> str:
        """SQL for a group's values as one text."""
        names = map(identifier, self.spec.groups)
        values = [f"coalesce(cast({name} as varchar), '(missing)')" for name in names]
        return " || ', ' || ".join(values) or "'all rows'"
