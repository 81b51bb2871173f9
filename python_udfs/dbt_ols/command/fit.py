"""`dbt-ols fit`: write a dbt project for a file, build it, and print its coefficients."""

import sys
from argparse import Namespace
from pathlib import Path

import duckdb

from dbt_ols.command import dbt, output, project
from dbt_ols.command.data_file import DataFile, is_parquet
from dbt_ols.command.errors import CommandError
from dbt_ols.command.folders import new_folder, scratch_folder
from dbt_ols.command.progress import progress
from dbt_ols.command.specification import Specification, UnknownVariableError, specify


def run(args: Namespace) -> str:
    if args.std_errors == "cluster" and args.cluster is None:
        raise CommandError("say what the clusters are, as in --cluster customer_id.")
    spec, query = plan(args)
    with new_folder(args.out) if args.out else scratch_folder() as root:
        with progress("Fitting"):
            dbt.start_project(root)
            # `fit` may scan its input several times. Parquet is quick to scan, and CSV is not.
            project.write_observations(
                root, query, "view" if is_parquet(args.file) else "table" if args.out else "memory"
            )
            project.write_regression(root, spec, _fit_options(args, spec), args.level)
            if args.out:
                project.write_residuals(root, spec)
            dbt.invoke(root, "run")
        with dbt.connect(root / project.DATABASE) as connection:
            table = _table(connection, spec, args)
            if args.out:
                _keep(connection, root, spec, args)
    return table


def plan(args: Namespace) -> tuple[Specification, str]:
    """What to fit, and the query that reads it."""
    if not args.file.is_file():
        raise CommandError(f"{args.file} is not a file.")
    file = DataFile(
        args.file, args.delimiter, args.decimal, args.encoding, args.skip, args.date_format
    )
    with duckdb.connect(config=dbt.DUCKDB_SETTINGS) as connection:
        columns = file.columns(connection)
        try:
            spec = specify(
                columns, args.y, args.x, args.group_by, args.weights, args.categorical, args.cluster
            )
            query = file.query(columns, spec)
            spec.check(connection, f"({query})")
        except UnknownVariableError as error:
            hint = (
                " If that is not the header, pass --skip for a title or --delimiter,"
                " and check that every line has as many fields."
            )
            raise error.listing(columns, "" if is_parquet(args.file) else hint) from error
    return spec, query


def _fit_options(args: Namespace, spec: Specification) -> dict[str, object]:
    options = {
        "intercept": None if args.intercept else False,
        "std_errors": args.std_errors,
        "cluster": spec.cluster and spec.cluster.sql,
        "ridge": args.ridge[0] if len(args.ridge) == 1 else args.ridge or None,
    }
    return {name: value for name, value in options.items() if value is not None}


def _table(connection: duckdb.DuckDBPyConnection, spec: Specification, args: Namespace) -> str:
    groups = [group.name for group in spec.groups]
    if args.format == "table":
        return output.as_text(connection, groups, _title(spec, args), args.level)
    return {"csv": output.as_csv, "json": output.as_json}[args.format](connection, groups)


def _title(spec: Specification, args: Namespace) -> str:
    notes = [
        not args.intercept and "no intercept",
        spec.weights and f"weighted by {spec.weights.name}",
        spec.cluster and f"standard errors clustered by {spec.cluster.name}",
        args.std_errors and not spec.cluster and f"{args.std_errors} standard errors",
        args.ridge and f"ridge {' '.join(map(str, args.ridge))}",
    ]
    return ", ".join([spec.formula, *(str(note) for note in notes if note)])


def _keep(
    connection: duckdb.DuckDBPyConnection, root: Path, spec: Specification, args: Namespace
) -> None:
    from dbt_ols.report.page import render

    page = render(connection, "fit", "observations", spec, args.level, _title(spec, args))
    (root / "report.html").write_text(page, encoding="utf-8")
    dbt.tidy(root)
    print(f"Wrote the project and {args.out / 'report.html'}", file=sys.stderr)
