"""The package's macro files, rendered by plain Jinja with a stand-in for dbt's context."""

import hashlib
import json
import re
from collections.abc import Callable
from contextvars import ContextVar
from functools import cache, partial
from pathlib import Path
from types import SimpleNamespace
from typing import Any, NoReturn

from jinja2 import Environment, FileSystemBytecodeCache, FunctionLoader

from dbt_ols.errors import Error, cause

_HERE = Path(__file__).parent
# A wheel has the dbt package inside it. An editable install runs from the repository.
PACKAGE = _HERE / "dbt_package" if (_HERE / "dbt_package").is_dir() else _HERE.parents[1]

_RUN: ContextVar[Callable[[str], list[Any]]] = ContextVar("run")
_MACRO = re.compile(r"\{%-?\s*macro\s+(\w+).*?\{%-?\s*endmacro\s*-?%\}", re.DOTALL)


class Macros:
    """The macros as a model on `adapter` sees them. `context` replaces parts of dbt's context."""

    def __init__(self, adapter: str = "duckdb", **context: object) -> None:
        self._adapter = adapter
        self._compiled: dict[str, Any] = {}
        self._environment = Environment(
            loader=FunctionLoader(lambda name: _sources()[name]),
            extensions=["jinja2.ext.do", "jinja2.ext.loopcontrols"],
            bytecode_cache=FileSystemBytecodeCache(pattern="dbt_ols_%s.cache"),
        )
        own = {
            "dbt_ols": _Namespace(self),
            "adapter": SimpleNamespace(type=lambda: adapter, dispatch=self._dispatch),
            "target": {"type": adapter},
        }
        self._environment.globals |= _dbt_context() | own | context

    def call(self, name: str, /, *arguments: object, **named: object) -> Any:
        if name not in self._compiled:
            self._compiled[name] = vars(self._environment.get_template(name).module)["exported"]
        try:
            return self._compiled[name](*arguments, **named)
        except _ReturnError as returned:
            return returned.args[0]

    def render(self, model: str) -> str:
        """The SQL of a model's text."""
        return self._environment.from_string(model).render()

    def _dispatch(self, macro_name: str, macro_namespace: str | None = None) -> Callable[..., Any]:
        own = f"{self._adapter}__{macro_name}"
        return partial(self.call, own if own in _sources() else f"default__{macro_name}")


def call(name: str, /, *arguments: object, **named: object) -> Any:
    """What `dbt_ols.<name>(...)` gives in a dbt model on DuckDB, without the plugin."""
    return _on_duckdb().call(name, *arguments, **named)


@cache
def output_columns() -> dict[str, list[str]]:
    """Verb → the columns that it adds."""
    return dict(call("_output_columns"))


def looked_up(run: Callable[[str], list[Any]], verb: str, data: str, given: dict[str, Any]) -> Any:
    """`given["categorical"]`, with the levels that it lacks. `run` gives the rows of a query."""
    token = _RUN.set(run)
    try:
        return call("_with_levels_looked_up", verb, data, given)["categorical"]
    finally:
        _RUN.reset(token)


def number_in(text: str) -> str:
    """SQL for the number that some text spells by the macros' rules, or NULL."""
    return str(call("_dialect")["functions"]["from_text"].format(text))


class _ReturnError(Exception):
    """How dbt's `return` leaves a macro."""


class _Namespace:
    def __init__(self, macros: Macros) -> None:
        self.__macros = macros

    def __getattr__(self, name: str) -> Callable[..., Any]:
        if name not in _sources():
            raise AttributeError(name)
        return partial(self.__macros.call, name)


@cache
def _sources() -> dict[str, str]:
    """Each macro is a template of its own, as in dbt, so only those in use are compiled."""
    texts = (p.read_text(encoding="utf-8") for p in PACKAGE.glob("macros/**/*.sql"))
    # Jinja exports no name that starts with an underscore.
    return {
        found[1]: f"{found[0]}{{% set exported = {found[1]} %}}"
        for text in texts
        for found in _MACRO.finditer(text)
    }


@cache
def _on_duckdb() -> Macros:
    return Macros(var={"_dbt_ols_products": True}.get)


def _dbt_context() -> dict[str, object]:
    return {
        "return": _return,
        "execute": True,
        "run_query": lambda sql: SimpleNamespace(rows=_RUN.get()(sql)),
        "exceptions": SimpleNamespace(raise_compiler_error=_refuse),
        "modules": SimpleNamespace(re=re),
        "var": lambda _name, default=None: default,
        "zip": lambda *sequences: zip(*sequences, strict=False),
        "local_md5": lambda text: hashlib.md5(text.encode(), usedforsecurity=False).hexdigest(),
        "tojson": lambda value, sort_keys=False: json.dumps(value, sort_keys=sort_keys),
        "fromjson": _from_json,
        "config": lambda **_: "",
        "flags": {},
        "invocation_args_dict": {},
        "model": {},
        "graph": {},
    }


def _return(value: object) -> NoReturn:
    raise _ReturnError(value)


def _refuse(message: str) -> NoReturn:
    raise Error(cause(message))


def _from_json(string: str, default: object = None) -> Any:
    try:
        return json.loads(string)
    except ValueError:
        return default
