"""The package's macro files, rendered by plain Jinja with a stand-in for dbt's context."""

import hashlib
import json
import re
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from types import SimpleNamespace
from typing import Any, NoReturn

from jinja2 import DictLoader, Environment, FileSystemBytecodeCache

from dbt_ols.errors import Error, cause

_HERE = Path(__file__).parent
# A wheel has the dbt package inside it. An editable install runs from the repository.
PACKAGE = _HERE / "dbt_package" if (_HERE / "dbt_package").is_dir() else _HERE.parents[1]
LEVELS = _HERE / "levels.sql"

_MACRO = re.compile(r"\{%-?\s*macro\s+(\w+).*?\{%-?\s*endmacro\s*-?%\}", re.DOTALL)


def call(name: str, /, *arguments: object, **named: object) -> Any:
    """What `dbt_ols.<name>(...)` gives in a dbt model on DuckDB, without the plugin."""
    try:
        return _macro(name)(*arguments, **named)
    except _ReturnError as returned:
        return returned.args[0]


@cache
def output_columns() -> dict[str, list[str]]:
    """Verb → the columns that it adds."""
    return dict(call("_output_columns"))


class _ReturnError(Exception):
    """How dbt's `return` leaves a macro."""


class _Namespace:
    def __getattr__(self, name: str) -> Callable[..., Any]:
        if name not in _sources():
            raise AttributeError(name)
        return partial(call, name)


@cache
def _sources() -> dict[str, str]:
    """Each macro is a template of its own, as in dbt, so only those in use are compiled."""
    texts = (p.read_text(encoding="utf-8") for p in [*PACKAGE.glob("macros/**/*.sql"), LEVELS])
    # Jinja exports no name that starts with an underscore.
    return {
        found[1]: f"{found[0]}{{% set exported = {found[1]} %}}"
        for text in texts
        for found in _MACRO.finditer(text)
    }


@cache
def _macro(name: str) -> Any:
    return vars(_environment().get_template(name).module)["exported"]


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=DictLoader(_sources()),
        extensions=["jinja2.ext.do", "jinja2.ext.loopcontrols"],
        bytecode_cache=FileSystemBytecodeCache(pattern="dbt_ols_%s.cache"),
    )
    environment.globals |= {
        "dbt_ols": _Namespace(),
        "return": _return,
        "execute": True,
        "adapter": SimpleNamespace(type=lambda: "duckdb", dispatch=_dispatch),
        "exceptions": SimpleNamespace(raise_compiler_error=_refuse),
        "modules": SimpleNamespace(re=re),
        "var": lambda _name, default=None: default,
        "zip": lambda *sequences: zip(*sequences, strict=False),
        "local_md5": lambda text: hashlib.md5(text.encode(), usedforsecurity=False).hexdigest(),
        "tojson": lambda value, sort_keys=False: json.dumps(value, sort_keys=sort_keys),
        "fromjson": _from_json,
        "config": lambda **_: "",
        "target": {"type": "duckdb"},
        "flags": {},
        "invocation_args_dict": {},
        "model": {},
        "graph": {},
    }
    return environment


def _return(value: object) -> NoReturn:
    raise _ReturnError(value)


def _refuse(message: str) -> NoReturn:
    raise Error(cause(message))


def _dispatch(macro_name: str, macro_namespace: str | None = None) -> Callable[..., Any]:
    own = f"duckdb__{macro_name}"
    return partial(call, own if own in _sources() else f"default__{macro_name}")


def _from_json(string: str, default: object = None) -> Any:
    try:
        return json.loads(string)
    except ValueError:
        return default
