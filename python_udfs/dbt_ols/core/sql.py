"""DuckDB connections, and any text as SQL that means that text and nothing more."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from itertools import count
from pathlib import Path
from typing import Any

import duckdb

from dbt_ols.udfs import register

Connection = duckdb.DuckDBPyConnection
Row = dict[str, Any]

GIVEN = "dbt_ols_given"
_NUMBERS = count(1)


def connect(database: Path | None = None) -> Connection:
    """A connection in UTC: to a file that cannot be changed, or for temporary tables in memory."""
    connection = _open(database) if database else _in_memory(os.getpid()).cursor()
    connection.execute("set TimeZone = 'UTC'; set enable_progress_bar = false")
    return connection


@cache
def _in_memory(_process: int) -> Connection:
    """Starting a database takes a tenth of a small fit. A forked process needs its own."""
    return _open(None)


def _open(database: Path | None) -> Connection:
    """It does not use the network."""
    config: dict[str, Any] = {"autoinstall_known_extensions": False}
    return duckdb.connect(database or ":memory:", read_only=database is not None, config=config)


def new_name(purpose: str) -> str:
    """A name for a temporary table, which several fits on one connection do not share."""
    return f"dbt_ols_{purpose}_{next(_NUMBERS)}"


def store(connection: Connection, purpose: str, query: str, kind: str = "table") -> str:
    """Keep a query as a temporary table or view, and give its name."""
    name = new_name(purpose)
    if "ols_products(" in query:
        register(connection)
    connection.execute(f"create temp {kind} {name} as {query}")
    return name


@contextmanager
def named(connection: Connection, relation: duckdb.DuckDBPyRelation) -> Iterator[str]:
    """The relation as a view, for as long as the block runs."""
    name = new_name("given")
    connection.register(name, relation)
    try:
        yield name
    finally:
        connection.unregister(name)


def over(
    connection: Connection, query: str, dbt_ols_given: duckdb.DuckDBPyRelation | None
) -> duckdb.DuckDBPyRelation:
    """A query that reads `GIVEN`. DuckDB finds that among the variables here, and keeps it."""
    return connection.sql(query)


def fetch(connection: Connection, query: str) -> list[Row]:
    cursor = connection.execute(query)
    names = [column[0] for column in cursor.description]
    return [dict(zip(names, values, strict=True)) for values in cursor.fetchall()]


def column_types(connection: Connection, relation: str) -> dict[str, str]:
    return {row[0]: row[1] for row in connection.execute(f"describe from {relation}").fetchall()}


def is_time(column_type: str) -> bool:
    return column_type.startswith(("DATE", "TIMESTAMP"))


def identifier(name: str) -> str:
    """Quoted only where it must be, since people read and edit a kept project's SQL."""
    if re.fullmatch(r"[A-Za-z][A-Za-z0-9_]*", name) and name.lower() not in _keywords():
        return name
    return quoted(name)


def quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


@cache
def _keywords() -> set[str]:
    query = "select keyword_name from duckdb_keywords() where keyword_category <> 'unreserved'"
    return {name for (name,) in connect().execute(query).fetchall()}


def literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def literals(texts: Iterable[str]) -> str:
    return ", ".join(map(literal, texts))


def natural_order(columns: Iterable[str]) -> list[str]:
    """Sort keys that put 2 before 10, even where they are text."""
    names = map(identifier, columns)
    return ascending(k for c in names for k in (f"try_cast(cast({c} as varchar) as double)", c))


def ascending(keys: Iterable[str]) -> list[str]:
    """Spelled out, since a user's connection may sort the other way by default."""
    return [f"{key} asc nulls last" for key in keys]


def same_values(left: Iterable[str], right: Iterable[str]) -> str:
    pairs = zip(left, right, strict=True)
    return " and ".join(f"{a} is not distinct from {b}" for a, b in pairs) or "true"
