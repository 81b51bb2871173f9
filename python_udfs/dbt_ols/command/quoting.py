"""Any text, as SQL or Jinja that means that text and nothing more."""

import re
from functools import cache

import duckdb


def identifier(name: str) -> str:
    """Quoted only where it must be, since people read and edit the project's SQL."""
    if re.fullmatch(r"[A-Za-z][A-Za-z0-9_]*", name) and name.lower() not in _keywords():
        return name
    return '"' + name.replace('"', '""') + '"'


@cache
def _keywords() -> set[str]:
    query = "select keyword_name from duckdb_keywords() where keyword_category <> 'unreserved'"
    return {name for (name,) in duckdb.connect().execute(query).fetchall()}


def literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def jinja_value(value: object) -> str:
    """A Jinja literal. Braces in text are escaped, for dbt looks for tags even inside strings."""
    if isinstance(value, dict):
        entries = (f"{jinja_value(key)}: {jinja_value(item)}" for key, item in value.items())
        return "{" + ", ".join(entries) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(jinja_value, value)) + "]"
    if isinstance(value, str):
        return repr(value).replace("{", r"\x7b").replace("}", r"\x7d")
    return repr(value).lower()


def select_from_verb(verb: str, *jinja: str, **values: object) -> str:
    """A query that calls a macro, with `jinja` as written and `values` as named literals."""
    named = [f"{name}={jinja_value(value)}" for name, value in values.items()]
    arguments = sorted([*jinja, *named], key=lambda text: text.startswith("**"))  # these go last
    return "select * from {{ dbt_ols." + f"{verb}({', '.join(arguments)})" + " }}\n"


def jinja_text(text: str) -> str:
    """A template that renders as `text`."""
    return re.sub(r"\{+[{%#]|[%#]\}", lambda tag: "{{ " + jinja_value(tag[0]) + " }}", text)


def printable(text: str) -> str:
    """Control characters spelled out, so that a value cannot steer the terminal."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", lambda found: repr(found[0])[1:-1], text)
