"""Files as people save them give the clean file's rows, or a message with the cause."""

import datetime
from pathlib import Path

import duckdb
import pandas as pd
import pytest

from dbt_ols.command import fit
from dbt_ols.command.arguments import parser
from dbt_ols.command.errors import CommandError, explain

CLEAN = "g,x,y\nsüd,1,2.5\nNA,2,-4\n01,3,NA\n1,4.25,7\n"
ROWS = [("süd", 1, 2.5), ("NA", 2, -4), ("01", 3, None), ("1", 4.25, 7)]
SEMICOLONS = CLEAN.replace(",", ";")


@pytest.fixture
def read(tmp_path):
    """The rows that the command's project would fit, or else the command's message."""

    def read(content, *options, name="data.csv"):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        model = ["--y", "y", "--x", "x", "--group-by", "g"]
        try:
            _, query = fit.plan(parser().parse_args(["fit", str(path), *model, *options]))
            return duckdb.connect().execute(f"set TimeZone = 'UTC'; {query}").fetchall()
        except CommandError as error:
            return str(error)
        except duckdb.Error as error:
            return explain(error)

    return read


@pytest.mark.parametrize(
    ("content", "options"),
    [
        pytest.param(CLEAN, [], id="clean"),
        pytest.param(SEMICOLONS, [], id="semicolons"),
        pytest.param(CLEAN.replace(",", "\t"), ["--delimiter", r"\t"], id="tabs"),
        pytest.param(CLEAN.replace(",", "~"), ["--delimiter", "~"], id="tildes"),
        pytest.param(SEMICOLONS.replace(".", ","), ["--decimal", ","], id="decimal commas"),
        pytest.param("\ufeff" + CLEAN, [], id="BOM"),
        pytest.param(CLEAN.replace("\n", "\r\n"), [], id="CRLF"),
        pytest.param(CLEAN.replace("\nNA", "\n\n,,\nNA") + ",,\n\n", [], id="blank rows"),
        pytest.param("Sales in 2024\n\n" + CLEAN, [], id="title"),
        pytest.param("Sales in 2024,,\n" + CLEAN, ["--skip", "1"], id="padded title"),
        pytest.param(CLEAN.replace("g,x,y", "G,X,Y"), [], id="capitals"),
        pytest.param(CLEAN.replace(",NA", ", n/A "), [], id="another mark"),
        pytest.param(CLEAN.encode("latin-1"), ["--encoding", "latin-1"], id="latin-1"),
        pytest.param(CLEAN.encode("utf-16"), ["--encoding", "utf-16"], id="utf-16"),
    ],
)
def test_ordinary_forms_give_the_same_rows(read, content, options):
    assert read(content, *options) == ROWS


@pytest.mark.parametrize(
    ("content", "options", "words"),
    [
        (SEMICOLONS.replace(".", ","), [], ["`x` holds '4,25'", "--decimal"]),
        ("g;x;y\na;1.234;1\nb;999;2\n", ["--decimal", ","], ["`x` holds '1.234'"]),
        ("g,x,y\na,2024_01,1\n", [], ["`x` holds '2024_01'"]),
        ("g,x,y\na,north,1\n", [], ["`x` holds 'north'", "--categorical"]),
        ("g,x,y\na,01/02/2024,1\na,03/02/2024,2\n", [], ["'01/02/2024'", "--date-format"]),
        ("g,x,y\na,01-02-24,1\n", [], ["'01-02-24'", "--date-format"]),
        ("g,x,y\na,01/02/2024 10:00:00,1\n", [], ["'01/02/2024 10:00:00'", "--date-format"]),
        ("Sales in 2024,,\n" + CLEAN, [], ["'Sales in 2024'", "--skip"]),
        (CLEAN.replace("g,x,y", "g,rain,y"), [], ["'x' is not a column", "'g', 'rain', 'y'"]),
        (CLEAN, ["--x", "ln(x) + z"], ["'ln(x) + z' is not a column", "'g', 'x', 'y'"]),
        *[
            (CLEAN, [option, "x//10 as tens"], ["'x//10'", "floor(a / b)"])
            for option in ("--y", "--x", "--group-by", "--categorical", "--weights", "--cluster")
        ],
        (CLEAN, ["--x", "divide(x, 10)"], ["floor(a / b)"]),
        (CLEAN, ["--x", "X"], ["--x has 'x' twice"]),
        (CLEAN + "a,1\n", ["--delimiter", ","], ["as many fields"]),
        (CLEAN.encode("latin-1"), [], ["not UTF-8", "--encoding"]),
        (CLEAN, ["--encoding", "morse"], ["--encoding takes"]),
    ],
)
def test_a_doubtful_file_is_refused_with_the_cause(read, content, options, words):
    message = read(content, *options)
    assert [word for word in words if word not in message] == [], message
    assert "\n" not in message


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("1,2,2.6", ("1", 2, 2.6)),
        ("01,2,NA", ("01", 2, None)),
        ('"a,b",2,3', ("a,b", 2, 3)),
        ("#1,2,3", ("#1", 2, 3)),
    ],
)
def test_a_new_form_after_100_000_rows_is_read_as_it_is(read, line, expected):
    assert read("g,x,y\n" + "1,2,3\n" * 100_000 + line + "\n")[-1] == expected


def test_a_late_short_line_is_named(read):
    assert "line 100002 has 2 fields" in read("g,x,y\n" + "1,2,3\n" * 100_000 + "1,2\n1,2,3\n")


@pytest.mark.parametrize(
    ("text", "options", "expected"),
    [
        ("2024-02-01", [], datetime.date(2024, 2, 1)),
        ("01/02/2024", ["--date-format", "%d/%m/%Y"], datetime.date(2024, 2, 1)),
        ("01/02/2024", ["--date-format", "%m/%d/%Y"], datetime.date(2024, 1, 2)),
        ("1.2.2024 6:30", ["--date-format", "%d.%m.%Y %H:%M"], pd.Timestamp("2024-02-01 06:30Z")),
        ("2024-02-01T08:30:00+02:00", [], pd.Timestamp("2024-02-01 06:30Z")),
        ("true", [], True),
    ],
)
def test_times_and_booleans(read, text, options, expected):
    assert read(f"g,x,y\na,{text},1\na,NA,2\n", *options) == [("a", expected, 1), ("a", None, 2)]


def test_slashes_in_quotes_are_not_a_division(read):
    options = ["--x", "a//b", "--x", 'ln("a//b")', "--categorical", "g = 'ftp://a'"]
    assert read("g,x,y,a//b\na,1,2,3\n", *options) == [("a", 1, 2, 3)]


@pytest.mark.parametrize(
    "options", [["--cluster", "x"], ["--group-by", "y"], ["--x", "ln(z)", "--categorical", "z"]]
)
def test_a_label_that_is_computed_with_is_a_number(read, options):
    rows = read("g;x;y;z\n01;1,5;2,5;3,5\n1;NA;NA;NA\n", "--decimal", ",", *options)
    assert rows[0] == ("01", 1.5, 2.5, 3.5)[: 4 if "z" in options else 3]
    assert set(rows[1]) == {"1", None}


def test_a_heading_may_look_like_a_missing_value(read):
    assert read("g,x,y,NA\na,1,2,3\n", "--x", "na") == [("a", 1, 2, 3)]


def test_a_path_is_neither_a_pattern_nor_a_partition(read, tmp_path):
    folder = Path("g=other")
    read("g,x,y\nwrong,0,0\n", name=folder / "it's 1a.csv")
    assert read(CLEAN, name=folder / "it's [1]*.csv") == ROWS
