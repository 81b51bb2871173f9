"""The one kind of error that a user can mend, in words for Python or for the shell."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import duckdb


@dataclass(frozen=True)
class Option:
    """An argument that a message recommends. The command spells it as a flag."""

    name: str
    value: object = None

    def __str__(self) -> str:
        return f"`{self.name}`" if self.value is None else f"{self.name}={self.value!r}"


class Error(ValueError):
    """A wrong call or bad data. The text names the cause and the remedy."""

    def __str__(self) -> str:
        return self.spelled(lambda options: ", ".join(map(str, options)))

    def spelled(self, spell: Callable[[list[Option]], str]) -> str:
        """The arguments are text, an `Option`, or a list of options that go together."""
        parts = ([part] if isinstance(part, Option) else part for part in self.args)
        return "".join(part if isinstance(part, str) else spell(part) for part in parts)


def cause(message: object) -> str:
    """The line of DuckDB's or dbt's message that says what went wrong."""
    for line in str(message).splitlines():
        if line.strip() and not re.fullmatch(r"\s*\w+ Error( in .*)?", line):
            return re.sub(r"^\s*([\w ]+ Error: )?(dbt_ols\.\w+: )?", "", line)
    return type(message).__name__


@contextmanager
def short_errors() -> Iterator[None]:
    """DuckDB's errors quote the query, which the user did not write."""
    try:
        yield
    except duckdb.Error as error:
        raise Error(cause(error)) from None
