"""`dbt-ols report`: draw a fit that is already in a database."""

import re
import sys
from argparse import Namespace
from dataclasses import replace
from typing import Any

from dbt_ols import macros
from dbt_ols.command.progress import progress
from dbt_ols.command.signals import SIGNALS
from dbt_ols.core import sql
from dbt_ols.core.interrupts import interrupting
from dbt_ols.core.specification import (
    LIST_ROLES,
    SINGLE_ROLES,
    Specification,
    UnknownColumnError,
    Variable,
    find,
)
from dbt_ols.core.stored import StoredFit
from dbt_ols.errors import Error


def run(args: Namespace) -> str:
    if not args.database.is_file():
        raise Error(f"{args.database} is not a file.")
    if args.database.suffix.lower() in (".csv", ".parquet", ".xlsx"):
        raise Error(f"{args.database} is not a database. For a file, use `fit` with --out.")

    connection = sql.connect(args.database)
    with connection, interrupting(connection, SIGNALS), progress("Drawing the report"):
        from dbt_ols.report.page import write  # `fit` need not wait for matplotlib

        fit, fit_columns = _find_table(connection, args.fit)
        data, columns = _find_table(connection, args.data)
        stored = _stored_specification(connection, args.fit, fit, fit_columns)
        try:
            spec = _with_options(stored, args, columns)
            spec.check(connection, data, columns)
        except UnknownColumnError as error:
            hint = " Pass the --data that was fitted, or 'EXPRESSION as NAME' for a named term."
            raise Error(*error.args, hint) from None
        try:
            write(args.out, StoredFit(connection, fit, spec), data, args.level)
        except Error as error:
            # Advice to list a category is no use here: those are read from the fit.
            remedy = ". Check that you passed the --data, --y and --x that the fit had."
            raise Error(re.sub(r"[.,] [^.,]*`categorical`.*", remedy, str(error))) from None
    print(f"Wrote {args.out}", file=sys.stderr)
    return ""


def _stored_specification(
    connection: sql.Connection, name: str, table: str, columns: list[str]
) -> Specification:
    if not {"fit_status", "_model"} <= set(columns):
        raise Error(f"{name} is not a fit. Pass a table made by dbt_ols.fit.")
    [(text,)] = connection.execute(f"select max(_model.names) from {table}").fetchall()
    if text is None:
        raise Error(f"{name} has no rows, so there is nothing to draw.")
    spec = _named(Specification.of(**macros.call("_stored_arguments", text)))
    if not {name.lower() for name in spec.groups} <= set(map(str.lower, columns)):
        raise Error(f"the fit is grouped by {spec.groups}. Keep those columns in {name}.")
    return spec


def _named(spec: Specification) -> Specification:
    """As the macros name an expression that was given no name. Its SQL stays as it was stored."""

    def named(variable: Variable) -> Variable:
        return replace(variable, name=variable.name or variable.sql.replace('"', ""))

    single = {role: getattr(spec, role) for role in SINGLE_ROLES}
    roles: dict[str, Any] = {role: named(one) for role, one in single.items() if one}
    roles |= {role: list(map(named, getattr(spec, role))) for role in LIST_ROLES}
    return replace(spec, **roles, is_resolved=True)


def _with_options(stored: Specification, args: Namespace, columns: list[str]) -> Specification:
    """The macros check that a given expression is the fit's. Names are checked here."""
    options = {name: getattr(args, name) for name in ("y", "x", "group_by", "weights")}
    given = Specification.of(**options).resolved(columns)
    if not (given.y or stored.y):
        raise Error("this fit does not record its expressions. Pass --y and --x, or fit it again.")
    return replace(
        stored,
        y=given.y or stored.y,
        x=_matched("--x", stored.x, given.x),
        group_by=_matched("--group-by", stored.group_by, given.group_by),
        weights=given.weights or stored.weights,
    )


def _matched(flag: str, stored: list[Variable], given: list[Variable]) -> list[Variable]:
    """The given expressions under the fit's names, in its order."""
    names = [find(v.name, stored) or find(v.sql, stored) for v in given]
    if given and (len(names) != len(stored) or set(names) != set(stored)):
        raise Error(
            f"the fit was made with {flag} {[v.name for v in stored]}, and not"
            f" {[v.name for v in given]}. Pass one {flag} for each, or none."
        )
    expressions = {name: v.sql for name, v in zip(names, given, strict=True)}
    return [replace(v, sql=expressions.get(v, v.sql)) for v in stored]


def _find_table(connection: sql.Connection, text: str) -> tuple[str, list[str]]:
    """The SQL name and the columns of the table or view called `name` or `schema.name`."""
    tables = connection.execute(
        "select schema, name, database, column_names from (show all tables)"
    ).fetchall()
    found = [t for t in tables if text.lower() in (t[1].lower(), f"{t[0]}.{t[1]}".lower())]
    if len(found) != 1:
        names = ", ".join(f"{schema}.{name}" for schema, name, *_ in found or tables) or "none"
        problem = "names several tables" if found else "is not a table. The tables are"
        raise Error(f"{text!r} {problem}: {names}.")
    schema, name, database, columns = found[0]
    return ".".join(map(sql.identifier, (database, schema, name))), columns
