"""`dbt-ols fit`: fit a file with the Python API, and print its coefficients."""

import sys
from argparse import Namespace
from contextlib import nullcontext
from dataclasses import fields

from dbt_ols.api import fit as api
from dbt_ols.command import formats
from dbt_ols.command.folder import new_folder
from dbt_ols.command.progress import progress
from dbt_ols.command.project import build_project
from dbt_ols.command.signals import SIGNALS
from dbt_ols.core import sql
from dbt_ols.core.interrupts import interrupting
from dbt_ols.core.specification import spelling
from dbt_ols.errors import Error, Option
from dbt_ols.files.file import File

PASSED_ON = (
    *("y", "x", "group_by", "intercept", "weights", "categorical", "absorb", "frequency"),
    *("std_errors", "cluster", "order_by", "lags", "df", "keep_totals"),
)


def run(args: Namespace) -> str:
    reference = dict(args.reference)
    if len(reference) < len(args.reference):
        raise Error(Option("reference"), " names a category twice. Keep one.")
    file = File(args.file, **{f.name: getattr(args, f.name) for f in fields(File)[1:]})

    connection = sql.connect()
    with (
        interrupting(connection, SIGNALS),
        new_folder(args.out) if args.out else nullcontext() as root,
    ):
        with progress("Fitting"):
            fit = api.fit(
                file,
                **{name: getattr(args, name) for name in PASSED_ON},
                reference=reference,
                interactions=args.interaction,
                curves=_curves(args),
                ridge=args.ridge[0] if len(args.ridge) == 1 else args.ridge or None,
                connection=connection,
            )
            text = _printed(fit, args)
        if root:
            with progress("Building the project"):
                fit.report(root / "report.html", args.level)
                build_project(root, fit, args.level, args.details)
            print(f"Wrote the project and {args.out / 'report.html'}", file=sys.stderr)
    return text


def _curves(args: Namespace) -> dict[str, dict[str, object]]:
    curves: dict[str, dict[str, object]] = {}
    for key in ("degree", "center", "knots", "bends", "cycles"):
        for name, value in getattr(args, key):
            curve = curves.setdefault(spelling(name), {})
            if key in curve:
                raise Error(Option(key), f" names {name!r} twice. List its values with commas.")
            curve[key] = value
    return curves


def _printed(fit: api.Fit, args: Namespace) -> str:
    if args.format == "table":
        return fit.summary(args.level)
    write = {"csv": formats.as_csv, "json": formats.as_json}[args.format]
    return write(fit.coefficients(args.level, details=args.details))
