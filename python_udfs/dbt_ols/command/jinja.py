"""Any value or text, as Jinja that means that and nothing more."""

import re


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


def jinja_text(text: str) -> str:
    """A template that renders as `text`."""
    return re.sub(r"\{+[{%#]|[%#]\}", lambda tag: "{{ " + jinja_value(tag[0]) + " }}", text)
