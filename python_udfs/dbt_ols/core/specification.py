"""What to fit: the arguments as they were typed, and then as SQL on the columns of the data."""

import datetime
import re
import unicodedata
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal
from typing import Any, Self

import duckdb

from dbt_ols import macros
from dbt_ols.core import expressions
from dbt_ols.core.sql import Connection, column_types, identifier, literals, quoted
from dbt_ols.errors import Error, Option, cause

Expressions = str | Sequence[str] | Mapping[str, str]
Levels = Mapping[str, Iterable[object] | None]
Interactions = Sequence[Sequence[str]]
Curves = Mapping[str, Mapping[str, object]]

SINGLE_ROLES = ("y", "weights", "frequency", "order_by")
LIST_ROLES = ("x", "group_by", "absorb", "cluster")
TERM_OPTIONS = ("reference", "interactions", "curves")
STUDIES = ("backtest", "event_study")
WRONG_SQL = (duckdb.ParserException, duckdb.BinderException, duckdb.CatalogException)
SHORTEST_NUMERIC_NAME = 3  # beside a column, 2 is a number even if a column is called 2


@dataclass(frozen=True)
class Variable:
    """A column or an SQL expression. One that was typed without a name has none until resolved."""

    name: str
    sql: str

    def reads(self, columns: Iterable[str]) -> list[str]:
        mentioned = expressions.columns_in(self.sql)
        return [column for column in columns if column.lower() in mentioned]

    def is_column(self, column: str) -> bool:
        return self.sql.lower() in (identifier(column).lower(), quoted(column).lower())

    def fault(self, connection: Connection, relation: str) -> str | None:
        """Why DuckDB cannot evaluate this on the relation. No row is read."""
        try:
            column_types(connection, f"(select {expressions.enclosed(self.sql)} from {relation})")
        except WRONG_SQL as error:
            return cause(error)
        return None


@dataclass(frozen=True)
class Specification:
    """`categorical` has the levels of names in `x`, and `options` the plain arguments of `fit`."""

    y: Variable | None
    x: list[Variable]
    group_by: list[Variable] = field(default_factory=list)
    absorb: list[Variable] = field(default_factory=list)
    cluster: list[Variable] = field(default_factory=list)
    weights: Variable | None = None
    frequency: Variable | None = None
    order_by: Variable | None = None
    categorical: dict[str, list[object] | None] = field(default_factory=dict)
    reference: dict[str, object] = field(default_factory=dict)
    interactions: list[list[str]] = field(default_factory=list)
    curves: dict[str, dict[str, object]] = field(default_factory=dict)
    options: dict[str, Any] = field(default_factory=dict)
    verb: str = "fit"
    is_resolved: bool = False

    @classmethod
    def of(cls, verb: str = "fit", /, **given: Any) -> Self:
        """From the keyword arguments of `fit`."""
        categorical = given.pop("categorical", None)
        single = {n: _one(n, given.pop(n, None)) for n in SINGLE_ROLES}
        lists = {n: _many(n, given.pop(n, None)) for n in LIST_ROLES}
        if not isinstance(categorical, Mapping):
            categorical = {v.sql: None for v in _many("categorical", categorical)}
        levels = {name: _listed(name, values) for name, values in categorical.items()}
        terms = {n: plain(given.pop(n)) for n in TERM_OPTIONS if n in given}
        roles: dict[str, Any] = single | lists | {n: value for n, value in terms.items() if value}
        options = {name: plain(value) for name, value in given.items() if value is not None}
        return cls(**roles, categorical=levels, options=options, verb=verb)

    @property
    def response(self) -> str:
        return self.y.name if self.y else "y"

    @property
    def is_logarithm(self) -> bool:
        """Whether the whole of y is one."""
        tokens = [token.lower() for token in expressions.tokens(self.y.sql)] if self.y else []
        return bool(tokens and macros.call("_log_base", tokens))

    @property
    def categories(self) -> list[Variable]:
        return [v for v in self.x if v.name in self.categorical]

    @property
    def numbers(self) -> list[Variable]:
        """Those whose values are quantities. `order_by` is one, so that 10 comes after 2."""
        x = [v for v in self.x if v.name not in self.categorical]
        return [v for v in (self.y, *x, self.weights, self.frequency, self.order_by) if v]

    @property
    def labels(self) -> list[Variable]:
        return [*self.group_by, *self.categories, *self.absorb, *self.cluster]

    @property
    def variables(self) -> list[Variable]:
        return self.numbers + self.labels

    @property
    def groups(self) -> list[str]:
        return [group.name for group in self.group_by]

    def labels_of(self, name: str) -> list[str]:
        """The levels of a category as the verbs spell them, with the reference first."""
        name = category.name if (category := find(name, self.categories)) else name
        labels = macros.call("_labels", self.categorical.get(name) or [])
        first = macros.call("_labels", [self.reference.get(name)])
        return sorted(labels, key=lambda label: label not in first)

    def level_place(self, name: str, column: str) -> str:
        """SQL for the place of a column's label among those of the category `name`."""
        return f"list_position([{literals(self.labels_of(name))}]::varchar[], {column})"

    def reads(self, columns: Collection[str]) -> list[str]:
        read = {column for v in self.variables for column in v.reads(columns)}
        return [column for column in columns if column in read]

    def possible_columns(self) -> set[str]:
        """The `spelling` of every name that may be a column, before the columns are known."""
        texts = [v.sql for v in self.variables] + list(self.categorical)
        texts += [expressions.split_alias(text)[0] for text in texts]
        texts += [name for text in texts for name in expressions.columns_in(text)]
        return set(map(spelling, texts))

    def for_reading(self, *roles: str) -> Self:
        """Only the predictors, groups and effects, and these of the other roles."""
        others = set(SINGLE_ROLES) - set(roles)
        blanks: dict[str, Any] = dict.fromkeys(others)
        return replace(self, cluster=[], options={}, **blanks)

    def arguments(self) -> dict[str, Any]:
        """As keyword arguments of the macros."""
        clusters = [v.sql for v in self.cluster]
        arguments = {
            "y": self.y and self.y.sql,
            **{role: {v.name: v.sql for v in getattr(self, role)} for role in ("x", "group_by")},
            "categorical": self.categorical,
            **{name: getattr(self, name) for name in TERM_OPTIONS},
            "absorb": {v.name: v.sql for v in self.absorb},
            "weights": self.weights and self.weights.sql,
            "frequency": self.frequency and self.frequency.sql,
            "cluster": clusters[0] if len(clusters) == 1 else clusters,
            "order_by": self.order_by and self.order_by.sql,
        }
        return {name: value for name, value in arguments.items() if value} | self.options

    def resolved(self, columns: Collection[str]) -> Self:
        """With every name given and quoted. A category that is not among `x` is added to it."""
        if self.is_resolved:
            return self
        x = [_resolve(v, columns, {"intercept"}, "x_") for v in self.x]
        categorical = {}
        for text, levels in self.categorical.items():
            category = find(text, x) or _resolve(Variable("", text), columns, {"intercept"}, "x_")
            if category not in x:
                x.append(category)
            categorical[category.name] = levels
        taken = _added_columns(self.verb)
        groups = [_resolve(v, columns, taken, "group_") for v in self.group_by]
        absorb = [_resolve(v, columns) for v in self.absorb]
        for role, variables in (("x", x), ("group_by", groups), ("absorb", absorb)):
            names = [v.name.lower() for v in variables]
            if repeated := [name for name in names if names.count(name) > 1]:
                raise Error(Option(role), f" has {repeated[0]!r} twice. Keep one.")
        spec = replace(
            self,
            y=self.y and _resolve(self.y, columns),
            x=x,
            group_by=groups,
            absorb=absorb,
            cluster=[_resolve(v, columns) for v in self.cluster],
            weights=self.weights and _resolve(self.weights, columns),
            frequency=self.frequency and _resolve(self.frequency, columns),
            order_by=self.order_by and _resolve(self.order_by, columns),
            categorical=categorical,
            **{option: _with_names(getattr(self, option), x) for option in TERM_OPTIONS},
            is_resolved=True,
        )
        spec.refuse_twins(columns)
        return spec

    def refuse_twins(self, columns: Collection[str]) -> None:
        """SQL cannot tell `t` from `T`, and would read whichever comes first."""
        first: dict[str, str] = {}
        for column in self.reads(columns):
            if (twin := first.setdefault(column.lower(), column)) != column:
                raise Error(
                    f"the columns {twin!r} and {column!r} differ only in letter case, which SQL"
                    " ignores. Rename one of them."
                )

    def check(self, connection: Connection, relation: str, columns: Collection[str]) -> None:
        """Have DuckDB bind each expression, so that a mistake is reported before any work."""
        for variable in self.variables:
            is_column = any(map(variable.is_column, variable.reads(columns)))
            if not is_column and (fault := variable.fault(connection, relation)):
                raise UnknownColumnError.of(variable.sql, columns, fault)


class UnknownColumnError(Error):
    """Whoever knows where the columns came from may catch this, to add a hint."""

    @classmethod
    def of(cls, text: str, columns: Collection[str], fault: str = "") -> Error:
        problem = f"{text!r} is not a column"
        if fault:
            problem += f", nor a valid expression ({fault.rstrip('.!')})"
        if len(pair := re.split(r"\s*(?<!:):(?!:)\s*", text)) == 2:
            remedy = Option("interactions", [pair])
            return Error(
                f"{text!r} is not a column. Give each in ", Option("x"), ", and pass ", remedy, "."
            )
        lower = text.lower()
        awkward = [
            column
            for column in columns
            if column != identifier(column)
            and column.lower() in lower
            and quoted(column).lower() not in lower
        ]
        if awkward:
            example = quoted(max(awkward, key=len))
            return Error(f"{problem}. Inside an expression, write the name as {example}.")
        return cls(f"{problem}. The columns are {', '.join(map(repr, columns))}.")


def spelling(name: str) -> str:
    """What is left of a name without the differences that nobody sees or means."""
    return " ".join(unicodedata.normalize("NFC", name).lower().split())


def find(name: str, variables: Iterable[Variable]) -> Variable | None:
    wanted = spelling(name)
    return next((v for v in variables if wanted in (spelling(v.name), spelling(v.sql))), None)


def _with_names(given: Any, x: list[Variable]) -> Any:
    """A mapping's keys, or the texts in lists, as `x` names them. The macros refuse any other."""
    if isinstance(given, dict):
        return {_with_names(name, x): value for name, value in given.items()}
    if isinstance(given, list):
        return [_with_names(item, x) for item in given]
    found = isinstance(given, str) and find(given, x)
    return found.name if found else given


def _added_columns(verb: str) -> set[str]:
    """Any verb may read a fit, and none reads a study."""
    columns = macros.output_columns()
    verbs = columns.keys() - {*STUDIES} | {verb}
    return {name for verb in verbs for name in columns[verb]}


def _resolve(
    typed: Variable, columns: Collection[str], taken: Collection[str] = (), prefix: str = ""
) -> Variable:
    """A column, or `EXPRESSION [as NAME]`. A name that the verbs have `taken` gets `prefix`."""
    body, alias = typed.sql, None
    if not _column(body, columns):
        body, alias = expressions.split_alias(body)
    if column := _column(body, columns):
        name, sql = column, identifier(column)
    else:
        name, sql = body.strip().replace('"', ""), body.strip()
        _check_reads(Variable(name, sql), columns)
    name = typed.name or alias or name
    return Variable(prefix + name if name.lower() in taken else name, sql)


def _check_reads(variable: Variable, columns: Collection[str]) -> None:
    reads = variable.reads(columns)
    for word in sorted(_whole_words(variable.sql) & set(columns)):
        if word.isdigit() and (not reads or len(word) >= SHORTEST_NUMERIC_NAME):
            raise Error(
                f"in {variable.sql!r}, {word} is a number. Write {quoted(word)} for the column of"
                f" that name, or {word}.0 for the number."
            )
    if not reads:
        raise UnknownColumnError.of(variable.sql, columns)


def _whole_words(sql: str) -> set[str]:
    """The tokens, less the digits on either side of a decimal point."""
    words = ["", *expressions.tokens(sql), ""]
    return {word for i, word in enumerate(words[1:-1]) if "." not in (words[i], words[i + 2])}


def _column(text: str, columns: Collection[str]) -> str | None:
    if text in columns:
        return text
    wanted = spelling(text)
    return next((c for c in columns if wanted in (spelling(c), spelling(quoted(c)))), None)


def _one(role: str, text: object) -> Variable | None:
    if text is not None and not isinstance(text, str):
        raise Error(
            Option(role),
            f" is of type {type(text).__name__}. Pass a column's name or SQL, as text.",
        )
    return None if text is None else Variable("", text)


def _many(role: str, given: Any) -> list[Variable]:
    if isinstance(given, Mapping):
        return [Variable(str(name), v.sql) for name, t in given.items() if (v := _one(role, t))]
    is_list = isinstance(given, Iterable) and not isinstance(given, str)
    return [v for text in (given if is_list else [given]) if (v := _one(role, text))]


def _listed(name: str, levels: Iterable[object] | None) -> list[object] | None:
    if levels is None:
        return None
    if isinstance(levels, str) or not isinstance(levels, Iterable):
        raise Error(
            f"the levels of {name!r} are not a list. To choose only the first, pass ",
            Option("reference", {name: levels}),
            ".",
        )
    return list(map(plain, levels))


def plain(value: Any) -> Any:
    """An argument as the macros take it: NumPy's values become Python's, and a time its text."""
    if isinstance(value, Mapping):
        return {plain(key): plain(item) for key, item in value.items()}
    if type(value).__module__ == "numpy" and value.dtype.kind == "M":
        return plain(value.astype("datetime64[us]").tolist())  # nanoseconds would give an integer
    if hasattr(value, "tolist"):
        return plain(value.tolist())
    if isinstance(value, Iterable) and not isinstance(value, str):
        return list(map(plain, value))
    if isinstance(value, datetime.timedelta):
        return f"{value.total_seconds():.15g} seconds" if value.seconds else f"{value.days} days"
    if isinstance(value, Decimal):
        return float(value)
    return str(value) if isinstance(value, datetime.date) else value
