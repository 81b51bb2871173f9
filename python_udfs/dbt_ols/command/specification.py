"""What to fit: the options as typed, resolved against the columns of the data."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

import duckdb

from dbt_ols.command.errors import CommandError, cause
from dbt_ols.command.quoting import identifier

# The verbs refuse a group with one of these names. A test compares them with the macros' own list.
OUTPUT_COLUMNS = frozenset(
    """
    fit_status n_obs n_dropped df_residual intercept slope correlation r_squared adj_r_squared sigma
    f_statistic p_value log_likelihood aic bic dropped_terms _model term term_index estimate
    std_error statistic conf_low conf_high reference_level predicted pred_low pred_high
    is_extrapolation residual percent_of_predicted leverage std_residual cooks_distance
    mean_abs_error rmse mean_error interval_coverage _moments
    """.split()  # noqa: SIM905
)
WRONG_SQL = (duckdb.ParserException, duckdb.BinderException, duckdb.CatalogException)


@dataclass(frozen=True)
class Variable:
    """A column or an SQL expression. `reads` has the columns that it mentions."""

    name: str
    sql: str
    reads: tuple[str, ...]

    @property
    def column(self) -> str | None:
        return self.reads[0] if self.sql == identifier(self.reads[0]) else None


@dataclass(frozen=True)
class Specification:
    y: Variable
    x: list[Variable]
    groups: list[Variable]
    categorical: list[Variable]
    weights: Variable | None
    cluster: Variable | None

    @property
    def numbers(self) -> list[Variable]:
        return [v for v in (self.y, *self.x, self.weights) if v and v not in self.categorical]

    @property
    def labels(self) -> list[Variable]:
        return [v for v in (*self.groups, *self.categorical, self.cluster) if v]

    @property
    def formula(self) -> str:
        return f"{self.y.name} ~ {' + '.join(v.name for v in self.x)}"

    def check(self, connection: duckdb.DuckDBPyConnection, relation: str) -> None:
        """Have DuckDB bind each expression, so that a mistake is reported before any work."""
        for variable in self.numbers + self.labels:
            if not variable.column:
                try:
                    connection.execute(f"describe select ({variable.sql}) from {relation}")
                except WRONG_SQL as error:
                    raise UnknownVariableError(variable.sql, cause(error)) from error


class UnknownVariableError(CommandError):
    """Whoever knows the data catches this, to add the list of its columns."""

    def __init__(self, text: str, reason: str = "") -> None:
        detail = f", nor a valid expression ({reason.rstrip('.!')})" if reason else ""
        super().__init__(f"{text!r} is not a column{detail}.")
        self.is_expression = bool(reason)

    def listing(self, columns: Iterable[str], hint: str) -> CommandError:
        """`hint` is for a name that the data lacks."""
        listed = ", ".join(map(repr, columns))
        return CommandError(f"{self} The columns are {listed}.{'' if self.is_expression else hint}")


def specify(
    columns: Collection[str],
    y: str,
    x: Sequence[str],
    group_by: Sequence[str],
    weights: str | None,
    categorical: Sequence[str] = (),
    cluster: str | None = None,
) -> Specification:
    """A category that is not among `x` is added to it."""
    predictors = [_variable(text, columns, {"intercept"}, "x_") for text in x]
    categories = []
    for text in categorical:
        named = [v for v in predictors if v.name.lower() == text.lower()]
        categories.append(named[0] if named else _variable(text, columns, {"intercept"}, "x_"))
        if categories[-1] not in predictors:
            predictors.append(categories[-1])
    groups = [_variable(text, columns, OUTPUT_COLUMNS, "group_") for text in group_by]
    for option, variables in (("--x", predictors), ("--group-by", groups)):
        names = [v.name.lower() for v in variables]
        if repeated := [name for name in names if names.count(name) > 1]:
            raise CommandError(f"{option} has {repeated[0]!r} twice. Keep one.")
    return Specification(
        y=_variable(y, columns),
        x=predictors,
        groups=groups,
        categorical=categories,
        weights=None if weights is None else _variable(weights, columns),
        cluster=None if cluster is None else _variable(cluster, columns),
    )


def _variable(
    text: str, columns: Collection[str], taken: Collection[str] = (), prefix: str = ""
) -> Variable:
    """A column, or `EXPRESSION [as NAME]`. A name that the verbs have `taken` gets `prefix`."""
    body, name = text, None
    alias = re.fullmatch(r'(.+?)\s+as\s+(\w+|"[^"]+")\s*', text, re.IGNORECASE | re.DOTALL)
    if alias and not _column(text, columns):
        body, name = alias[1], alias[2].strip('"')

    reads: tuple[str, ...]
    if column := _column(body, columns):
        name, sql, reads = name or column, identifier(column), (column,)
    else:
        name, sql = name or body.strip().replace('"', ""), body.strip()
        reads = tuple(column for column in columns if _mentions(sql, column))
    if not reads:
        raise UnknownVariableError(text)
    return Variable(prefix + name if name.lower() in taken else name, sql, reads)


def _column(text: str, columns: Collection[str]) -> str | None:
    if text in columns:
        return text
    spelled = text.strip().lower()
    return next((c for c in columns if spelled in (c.lower(), f'"{c.lower()}"')), None)


def _mentions(sql: str, column: str) -> bool:
    word = re.escape(column.replace('"', '""'))
    return bool(re.search(rf"(?<!\w){word}(?!\w)", sql, re.IGNORECASE))
