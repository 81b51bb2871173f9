"""The command line."""

import math
from argparse import ArgumentParser, ArgumentTypeError, RawDescriptionHelpFormatter
from importlib.metadata import version
from pathlib import Path

NAMES = """\
A column's name needs no SQL quotes, and may be in any letter case. Anything else is read as
an SQL expression, which `as` can name: --x 'ln(price) as log_price'."""


def parser() -> ArgumentParser:
    top = ArgumentParser(prog="dbt-ols", description="Linear regression with dbt and DuckDB.")
    top.add_argument("--version", action="version", version=f"dbt-ols {version('dbt-ols')}")
    commands = top.add_subparsers(dest="command", required=True)
    for name, summary, add_arguments in (
        ("fit", "fit a CSV or Parquet file, and print the coefficients", _fit),
        ("report", "draw a stored fit as one HTML page", _report),
    ):
        add_arguments(
            commands.add_parser(
                name,
                help=summary,
                description=f"{summary[0].upper()}{summary[1:]}.\n\n{NAMES}",
                formatter_class=RawDescriptionHelpFormatter,
            )
        )
    return top


def _fit(command: ArgumentParser) -> None:
    add = command.add_argument
    add("file", type=Path, metavar="FILE", help="CSV, or Parquet if named *.parquet or *.pq")
    _model(command)
    add("--categorical", action="append", default=[], metavar="X", help="a category (repeatable)")
    add("--no-intercept", dest="intercept", action="store_false", help="fit through the origin")
    kinds = ["classical", "hc0", "hc1", "hc2", "hc3", "cluster"]
    add("--std-errors", type=str.lower, choices=kinds, help="default: classical")
    add("--cluster", metavar="C", help="cluster the standard errors by this")
    add("--ridge", type=_penalty, action="append", default=[], help="one penalty, or one per --x")
    add("--format", choices=["table", "csv", "json"], default="table", help="default: table")
    add("--out", type=Path, metavar="DIR", help="keep the dbt project and report.html here")

    add = command.add_argument_group("reading CSV").add_argument
    add("--delimiter", metavar="CHAR", help=r"such as ';' or '\t' (default: DuckDB finds it)")
    add("--decimal", choices=[".", ","], metavar="CHAR", help="'.' (the default) or ','")
    add("--encoding", metavar="NAME", help="utf-8 (the default), utf-16 or latin-1")
    add("--skip", type=int, metavar="N", help="the number of lines above the header")
    add("--date-format", metavar="FORMAT", help="such as '%%d/%%m/%%Y' (default: year first)")


def _report(command: ArgumentParser) -> None:
    add = command.add_argument
    add("database", type=Path, metavar="DATABASE", help="a DuckDB file, which is only read")
    add("--fit", required=True, metavar="TABLE", help="the result of dbt_ols.fit")
    add("--data", required=True, metavar="TABLE", help="the rows to draw")
    _model(command)
    add("--out", type=Path, default="report.html", metavar="FILE", help="default: report.html")


def _model(command: ArgumentParser) -> None:
    add = command.add_argument
    add("--y", required=True, help="the response")
    add("--x", required=True, action="append", help="a predictor (repeatable)")
    add("--group-by", action="append", default=[], metavar="G", help="a fit per value (repeatable)")
    add("--weights", metavar="W", help="precision weights")
    add("--level", type=_level, default=0.95, help="confidence level (default: 0.95)")


def _level(text: str) -> float:
    if not 0 < _number(text) < 1:
        raise ArgumentTypeError(f"{text!r} is not a number between 0 and 1, such as 0.95")
    return float(text)


def _penalty(text: str) -> float:
    if not 0 <= _number(text) < math.inf:
        raise ArgumentTypeError(f"{text!r} is not a number of 0 or more, such as 0.1")
    return float(text)


def _number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return math.nan
