"""What a user's SQL expression is made of, according to DuckDB's own parser."""

import json
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import duckdb

from dbt_ols.sql import ask_duckdb, literal


@dataclass(frozen=True)
class Parts:
    """In lower case. Text that does not parse has neither."""

    columns: frozenset[str]
    functions: frozenset[str]


@lru_cache(maxsize=1000)
def parts(sql: str) -> Parts:
    columns: set[str] = set()
    functions: set[str] = set()

    def visit(node: dict[str, Any]) -> None:
        columns.update(name.lower() for name in node.get("column_names", []))
        if "function_name" in node:
            functions.add(node["function_name"].lower())

    [(tree,)] = ask_duckdb(f"select json_serialize_sql({literal(f'select {enclosed(sql)}')})")
    json.loads(tree, object_hook=visit)
    return Parts(frozenset(columns), frozenset(functions))


def enclosed(sql: str) -> str:
    """In parentheses that a trailing comment cannot swallow."""
    return f"({sql}\n)"


def split_alias(text: str) -> tuple[str, str | None]:
    """The two sides of `EXPRESSION as NAME`, or the text and None."""
    tokens = _tokens(text)
    if len(tokens) < 3 or tokens[-2].strip().lower() != "as":
        return text, None
    name = tokens[-1].strip()
    unquoted = name[1:-1].replace('""', '"') if name.startswith('"') else name
    return "".join(tokens[:-2]).strip(), unquoted


def bare_words(sql: str) -> set[str]:
    """Each token as typed. A quoted name keeps its quotes."""
    return {token.strip() for token in _tokens(sql)}


def _tokens(text: str) -> list[str]:
    """Each with the space that follows it."""
    data = text.encode()
    starts = [start for start, _ in duckdb.tokenize(text)]
    return [data[a:b].decode() for a, b in zip(starts, [*starts[1:], len(data)], strict=False)]
