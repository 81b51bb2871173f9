"""The command line."""

import math
import re
from argparse import Action, ArgumentParser, ArgumentTypeError, RawDescriptionHelpFormatter
from functools import partial
from pathlib import Path
from typing import Any

NAMES = """\
A column's name needs no SQL quotes, and may be in any letter case. Anything else is read as
an SQL expression, which `as` can name: --x 'ln(price) as log_price'."""


class _Once(Action):
    """Stores a value. argparse's own action would let a second one replace the first."""

    def __call__(
        self, parser: ArgumentParser, namespace: Any, value: Any, flag: Any = None
    ) -> None:
        given = vars(namespace).setdefault("given", set())
        if self.dest in given:
            parser.error(f"{flag} takes one value, and is given twice. Keep one.")
        given.add(self.dest)
        setattr(namespace, self.dest, value)


class _Mark(Action):
    """Appends a value. Before Python 3.13, argparse turns the mark -- into an empty list."""

    def __call__(self, _: Any, namespace: Any, value: Any, flag: Any = None) -> None:
        marks = getattr(namespace, self.dest) or []
        setattr(namespace, self.dest, [*marks, "--" if value == [] else value])


class _Version(Action):
    def __call__(self, parser: ArgumentParser, *_: Any, **__: Any) -> None:
        from importlib.metadata import version  # slow, so only on request

        print(f"dbt-ols {version('dbt-ols')}")
        parser.exit()


def parser() -> ArgumentParser:
    top = ArgumentParser(prog="dbt-ols", description="Linear regression with dbt and DuckDB.")
    top.add_argument("--version", action=_Version, nargs=0, help="show the version and exit")
    commands = top.add_subparsers(dest="command", required=True)
    for name, summary, add_arguments in (
        ("fit", "fit a CSV, Excel or Parquet file, and print the coefficients", _fit),
        ("report", "draw a stored fit as one HTML page", _report),
    ):
        command = commands.add_parser(
            name,
            help=summary,
            description=f"{summary[0].upper()}{summary[1:]}.\n\n{NAMES}",
            formatter_class=RawDescriptionHelpFormatter,
        )
        command.register("action", None, _Once)
        add_arguments(command)
    return top


def _fit(command: ArgumentParser) -> None:
    add = command.add_argument
    add("file", metavar="FILE", help="*.parquet, *.xlsx, any other name for CSV, or - for stdin")
    _model(command, needs_y=True)
    add("--categorical", **_repeated("X"), help="a category (repeatable)")
    add("--reference", **_repeated("NAME=LEVEL"), type=_pair, help="a category's baseline")
    add("--interaction", **_repeated("A:B"), type=_interaction, help="let A's effect vary with B")
    add("--absorb", **_repeated("X"), help="an effect with any number of levels (up to two)")
    add("--frequency", metavar="N", help="the number of rows that each row stands for")
    add("--no-intercept", dest="intercept", action="store_false", help="fit through the origin")
    kinds = ["classical", "hc0", "hc1", "hc2", "hc3", "cluster", "hac"]
    add("--std-errors", type=str.lower, choices=kinds, help="default: classical")
    add("--cluster", **_repeated("C"), help="cluster the standard errors by this (up to two)")
    add("--order-by", metavar="T", help="the time order, for --std-errors hac")
    add("--lags", type=int, metavar="N", help="how far errors are correlated, for --std-errors hac")
    add("--df", choices=["effective", "conventional"], help="conventional gives R's tests")
    add("--ridge", **_repeated("PENALTY"), type=_penalty, help="one penalty, or one per --x")
    add("--keep-totals", action="store_true", help="fit rows that are labelled as totals")
    add("--format", choices=["table", "csv", "json"], default="table", help="default: table")
    add("--details", action="store_true", help="add df_test, predictor and level to csv or json")
    add("--out", type=Path, metavar="DIR", help="keep a dbt project and report.html here")

    add = command.add_argument_group("curves, each repeatable").add_argument
    for key, value, summary in (
        ("degree", "N", "powers up to N: spend=2"),
        ("center", "POINT", "what the powers are taken about: year=2020"),
        ("knots", "POINTS", "a smooth curve: spend=0,2000,6000"),
        ("bends", "POINTS", "a change of slope at each: day=2025-06-01"),
        ("cycles", "PERIOD:PAIRS", "seasons: day=1year:3,7days:2"),
    ):
        add(f"--{key}", **_repeated(f"X={value}"), type=partial(_curve, key), help=summary)

    add = command.add_argument_group("reading CSV and Excel").add_argument
    add("--delimiter", metavar="CHAR", help=r"default: whichever of , ; \t | is in the header")
    add(
        "--decimal",
        choices=[".", ","],
        metavar="CHAR",
        help="'.' or ',', if the file does not show",
    )
    add("--missing", action=_Mark, metavar="MARK", help="a missing value's mark (repeatable)")
    add("--date-format", metavar="FORMAT", help="such as '%%d/%%m/%%Y', if the file does not show")
    add("--encoding", metavar="NAME", help="utf-8 (the default), cp1252, utf-16 or another")
    add("--skip-last", type=int, metavar="N", help="how many lines to leave out at the end")
    add("--sheet", metavar="NAME", help="default: the first that is shown")


def _report(command: ArgumentParser) -> None:
    add = command.add_argument
    add("database", type=Path, metavar="DATABASE", help="a DuckDB file, which is only read")
    add("--fit", required=True, metavar="TABLE", help="the result of dbt_ols.fit")
    add("--data", required=True, metavar="TABLE", help="the rows to draw")
    _model(command, needs_y=False)
    add("--out", type=Path, default="report.html", metavar="FILE", help="default: report.html")


def _model(command: ArgumentParser, *, needs_y: bool) -> None:
    add = command.add_argument
    add("--y", required=needs_y, help="the response")
    add("--x", **_repeated("X"), help="a predictor (repeatable)")
    add("--group-by", **_repeated("G"), help="a fit per value (repeatable)")
    add("--weights", metavar="W", help="precision weights")
    add("--level", type=_level, default=0.95, help="confidence level (default: 0.95)")


def _repeated(metavar: str) -> dict[str, Any]:
    return {"action": "append", "default": [], "metavar": metavar}


def _pair(text: str) -> tuple[str, str]:
    name, equals, level = text.partition("=")
    if not (name and equals):
        raise ArgumentTypeError(f"{text!r} is not NAME=LEVEL, such as region=north")
    return name, level


def _interaction(text: str) -> list[str]:
    names = re.split(r"(?<!:):(?!:)", text)  # :: is a cast
    if len(names) != 2 or not all(names):
        raise ArgumentTypeError(f"{text!r} is not two names, such as price:region")
    return [name.strip() for name in names]


def _curve(key: str, text: str) -> tuple[str, object]:
    """A predictor's name, and the value of `key` in its curve. The macros check the value."""
    name, _, given = text.rpartition("=")
    if not (name and given):
        raise ArgumentTypeError(f"{text!r} lacks a predictor or a value. Write NAME=VALUE")
    items = [item.strip() for item in given.split(",")]
    if key == "cycles":
        periods = (item.partition(":") for item in items)
        return name, {period: _value(pairs or "1") for period, _, pairs in periods}
    return name, _value(given) if key in ("degree", "center") else list(map(_value, items))


def _value(text: str) -> object:
    number = _number(text)
    return text if not math.isfinite(number) else int(number) if number.is_integer() else number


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
