"""`dbt-ols report`: draw a fit that is already in a database."""

import sys
from argparse import Namespace

import duckdb

from dbt_ols.command import dbt
from dbt_ols.command.errors import CommandError
from dbt_ols.command.quoting import identifier
from dbt_ols.command.results import stored_names
from dbt_ols.command.specification import Specification, UnknownVariableError, specify


def run(args: Namespace) -> str:
    if not args.database.is_file():
        raise CommandError(f"{args.database} is not a file.")
    if args.database.suffix.lower() in (".csv", ".parquet"):
        raise CommandError(f"{args.database} is not a database. For a file, use `fit` with --out.")
    if not args.out.parent.is_dir():
        raise CommandError(f"there is no folder {args.out.parent} for --out.")
    if args.out.suffix.lower() not in (".html", ".htm"):
        raise CommandError(f"--out is {args.out}. Give a name that ends in .html.")

    with dbt.connect(args.database) as connection:
        fit, fit_columns = _find_table(connection, args.fit)
        data, columns = _find_table(connection, args.data)
        if not {"fit_status", "_model"} <= set(fit_columns):
            raise CommandError(f"{args.fit} is not a fit. Pass a table made by dbt_ols.fit.")
        predictors, groups = stored_names(connection, fit)
        if not predictors:
            raise CommandError(f"{args.fit} has no rows, so there is nothing to draw.")
        keys = [column for column in fit_columns if column.lower() in groups]
        if len(keys) < len(groups):
            raise CommandError(f"the fit is grouped by {groups}. Keep those columns in {args.fit}.")
        try:
            spec = specify(columns, args.y, args.x, args.group_by or keys, args.weights)
            spec.check(connection, data)
        except UnknownVariableError as error:
            hint = " For a name that the fit gave to an expression, pass 'EXPRESSION as NAME'."
            raise error.listing(columns, hint) from error
        _check_names(spec, predictors, keys)

        from dbt_ols.report.page import render

        page = render(connection, fit, data, spec, args.level, spec.formula)
    args.out.write_text(page, encoding="utf-8")
    print(f"Wrote {args.out}", file=sys.stderr)
    return ""


def _check_names(spec: Specification, predictors: list[str], groups: list[str]) -> None:
    """The macros check this too, but their remedy names arguments that `report` lacks."""
    given = [group.name for group in spec.groups]
    if set(map(str.lower, given)) != set(map(str.lower, groups)):
        raise CommandError(f"the fit is grouped by {groups}, and not by {given}. Mend --group-by.")
    names = [v.name.lower() for v in spec.x]
    pairs = [
        (name, key) for name in names for key in predictors if f"{key}=".startswith(f"{name}=")
    ]
    if {name for name, _ in pairs} != set(names) or {key for _, key in pairs} != set(predictors):
        raise CommandError(
            f"the fit was made with x [{', '.join(predictors)}]. Pass one --x for each predictor."
        )


def _find_table(connection: duckdb.DuckDBPyConnection, text: str) -> tuple[str, list[str]]:
    """The SQL name and the columns of the table or view called `name` or `schema.name`."""
    tables = connection.execute(
        "select schema, name, database, column_names from (show all tables)"
    ).fetchall()
    found = [t for t in tables if text.lower() in (t[1].lower(), f"{t[0]}.{t[1]}".lower())]
    if len(found) != 1:
        names = ", ".join(f"{schema}.{name}" for schema, name, *_ in found or tables) or "none"
        problem = "names several tables" if found else "is not a table. The tables are"
        raise CommandError(f"{text!r} {problem}: {names}.")
    schema, name, database, columns = found[0]
    return ".".join(map(identifier, (database, schema, name))), columns
