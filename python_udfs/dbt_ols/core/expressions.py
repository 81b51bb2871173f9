"""What a user's SQL expression is made of, according to the macros' tokeniser."""

from functools import lru_cache

from dbt_ols import macros


@lru_cache(maxsize=1000)
def tokens(sql: str) -> tuple[str, ...]:
    """Literals, quoted names, words and single marks, as they were typed."""
    return tuple(macros.call("_tokens", sql))


@lru_cache(maxsize=1000)
def columns_in(sql: str) -> frozenset[str]:
    """In lower case. Each part of `address.city` counts, since one of them is the column."""
    words = ["," if token == "." else token.lower() for token in tokens(sql)]
    return frozenset(_unquoted(words[place]) for place in macros.call("_column_places", words))


def enclosed(sql: str) -> str:
    """In parentheses that a trailing comment cannot swallow."""
    return f"({sql}\n)"


def split_alias(text: str) -> tuple[str, str | None]:
    """The two sides of `EXPRESSION as NAME`, or the text and None."""
    words = tokens(text)
    if len(words) < 3 or words[-2].lower() != "as":
        return text, None
    before_name = text.rpartition(words[-1])[0]
    return before_name.rpartition(words[-2])[0].strip(), _unquoted(words[-1])


def _unquoted(name: str) -> str:
    return name[1:-1].replace('""', '"') if name.startswith('"') else name
