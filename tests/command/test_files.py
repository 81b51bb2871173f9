"""Files as people save them give the clean file's rows, or a message with the cause."""

import datetime
import gzip
import re
import shlex
import unicodedata
from dataclasses import fields
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from dbt_ols import Error, File
from dbt_ols.api.data import rows_to_fit
from dbt_ols.command.arguments import parser
from dbt_ols.command.messages import in_shell_words
from dbt_ols.core import sql
from dbt_ols.core.specification import Specification
from dbt_ols.errors import short_errors
from support.command import BIN, call, command_fixture, write_workbook  # noqa: F401

CLEAN = "g,x,y\nsüd,1,2.5\nNA,2,-4\n01,3,NA\n1,4.25,7\n"
ROWS = [("süd", 1, 2.5), ("NA", 2, -4), ("01", 3, None), ("1", 4.25, 7)]
STATA = b"r\x02\x01\x00\x03\x00\x04\x00\x00\x00g\x00\x00x\x00\x00y\x00\xf0?"
SEMICOLONS = CLEAN.replace(",", ";")


@pytest.fixture
def read(tmp_path):
    """The rows that the command would fit, or else the command's message."""

    def read(content, *options, name="data.csv"):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        model = ["--x", "x", "--group-by", "g", *([] if "--y" in options else ["--y", "y"])]
        args = parser().parse_args(["fit", str(path), *model, *options])
        file = File(path, **{f.name: getattr(args, f.name) for f in fields(File)[1:]})
        roles = ("y", "x", "group_by", "categorical", "weights", "cluster", "absorb")
        spec = Specification.of(**{role: getattr(args, role) for role in roles})
        connection = sql.connect()
        try:
            with short_errors():
                rows = rows_to_fit(connection, file, spec, args.keep_totals)
            return connection.execute(f"from {rows.name}").fetchall()
        except Error as error:
            return in_shell_words(error)

    return read


@pytest.mark.parametrize(
    ("content", "options"),
    [
        pytest.param(CLEAN, [], id="clean"),
        pytest.param(SEMICOLONS, [], id="semicolons"),
        pytest.param(CLEAN.replace(",", "\t"), ["--delimiter", r"\t"], id="tabs"),
        pytest.param(CLEAN.replace(",", "~"), ["--delimiter", "~"], id="tildes"),
        pytest.param(SEMICOLONS.replace(".", ","), [], id="decimal commas"),
        pytest.param("\ufeff" + CLEAN, [], id="BOM"),
        pytest.param(CLEAN.replace("\n", "\r\n"), [], id="CRLF"),
        pytest.param(CLEAN.replace("\nNA", "\n\n,,\nNA") + ",,\n\n", [], id="blank rows"),
        pytest.param("Sales in 2024\n\n" + CLEAN, [], id="title"),
        pytest.param("Sales in 2024,,\n,,\n" + CLEAN, [], id="padded title, found"),
        pytest.param(CLEAN.replace("\n", ",\r\n").replace("y,", 'y,"a\nb"'), [], id="wrapped name"),
        pytest.param(CLEAN.replace("\nNA", "\r\n  \nNA"), [], id="untidy lines"),
        pytest.param(CLEAN.replace("\nNA", "\r\nNA"), [], id="mixed line ends"),
        pytest.param(CLEAN.replace("\nNA", "\n  \nNA"), [], id="line of spaces"),
        pytest.param(CLEAN.encode("cp1252"), ["--encoding", "cp1252"], id="cp1252"),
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
        ("g;x;y\na;1.234;1\nb;999;2\n", [], ["'1.234' can be read in two ways", "--decimal"]),
        ("g;x;y\na;1.25;1\nb;1,5;2\n", [], ["line 3: `x` holds '1,5'", "--decimal"]),
        ("g;x;y\na;1.25;1\n", ["--decimal", ","], ["`x` holds '1.25'"]),
        ("g,x,y\na,2024_01,1\n", [], ["`x` holds '2024_01'"]),
        ("g,x,y\na,north,1\n", [], ["`x` holds 'north'", "--categorical"]),
        ("g,x,y\na,01/02/2024,1\na,03/02/2024,2\n", [], ["'01/02/2024'", "--date-format"]),
        ("g,x,y\na,01-02-24,1\n", [], ["'01-02-24'", "--date-format"]),
        ("g,x,y\na,01/02/2024 10:00:00,1\n", [], ["'01/02/2024 10:00:00'", "--date-format"]),
        ("g,x,y\n0,a,1,2\n1,a,2,3\n", [], ["line 2 ('0,a,1,2')", "Name every column"]),
        (CLEAN.replace("NA,2", '"NA,2'), [], ["line 3", "quote that is not closed"]),
        (CLEAN + CLEAN, [], ["line 6", "repeats the header"]),
        (CLEAN + "süd.,1,2\n", [], ["both 'süd' and 'süd.'", "correct one"]),
        (CLEAN + "\uff2e\uff21,1,2\n", [], ["both 'NA' and '\uff2e\uff21'"]),
        ("", [], ["has no header line"]),
        (CLEAN, ["--sheet", "a"], ["--sheet does not apply to CSV"]),
        (CLEAN.replace("g,x,y", "g,rain,y"), [], ["'x' is not a column", "'g', 'rain', 'y'"]),
        (CLEAN, ["--x", "ln(x) + z"], ["'ln(x) + z' is not a column", "'g', 'x', 'y'"]),
        *[
            (CLEAN, [option, "x//10 as tens"], ["'x//10'", "floor(a / b)"])
            for option in ("--y", "--x", "--group-by", "--categorical", "--weights", "--cluster")
        ],
        (CLEAN, ["--x", "divide(x, 10)"], ["floor(a / b)"]),
        (CLEAN, ["--x", "X"], ["--x has 'x' twice"]),
        (
            CLEAN + "a,1\n",
            ["--delimiter", ","],
            ["line 6 ('a,1') has 2 fields, and the header has 3"],
        ),
        (CLEAN.encode("latin-1"), [], ["not UTF-8", "--encoding"]),
        (STATA, [], ["CSV, Excel (.xlsx) and Parquet"]),
        (STATA, ["--encoding", "cp1252"], ["CSV, Excel (.xlsx) and Parquet"]),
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
        ("1,2,3\r\n  \n1,2,4\r", ("1", 2, 4)),
        ('"a,b",2,3', ("a,b", 2, 3)),
        ("#1,2,3", ("#1", 2, 3)),
    ],
)
def test_a_new_form_after_100_000_rows_is_read_as_it_is(read, line, expected):
    assert read("g,x,y\n" + "1,2,3\n" * 100_000 + line + "\n")[-1] == expected


def test_a_late_short_line_is_named(read):
    assert "line 100002 ('1,2') has 2 fields" in read(
        "g,x,y\n" + "1,2,3\n" * 100_000 + "1,2\n1,2,3\n"
    )


@pytest.mark.parametrize(
    ("text", "options", "expected"),
    [
        ("2024-02-01", [], datetime.date(2024, 2, 1)),
        ("01/02/2024", ["--date-format", "%d/%m/%Y"], datetime.date(2024, 2, 1)),
        ("01/02/2024", ["--date-format", "%m/%d/%Y"], datetime.date(2024, 1, 2)),
        ("1.2.2024 6:30", ["--date-format", "%d.%m.%Y %H:%M"], pd.Timestamp("2024-02-01 06:30")),
        ("2024-02-01T08:30:00+02:00", [], pd.Timestamp("2024-02-01 06:30Z")),
        ("2025-03-01 09:10:11 -0400", [], pd.Timestamp("2025-03-01 13:10:11Z")),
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


@pytest.fixture
def fit(command):
    """Fits lines separated by ` / `: term → estimate, or with `refused` the message."""

    def fit(lines, *options, refused=False, model=("--y", "y", "--x", "x")):
        Path("data.csv").write_text(re.sub(" /(?= )", "\n", lines).replace("\n ", "\n") + "\n")
        if refused:
            return command.error("fit", "data.csv", *model, *options)
        table = command.table("fit", "data.csv", *model, *options)
        return dict(zip(table.term, table.estimate, strict=True))

    return fit


FOUR = "x,y / 1,2 / 2,4.1 / 3,5.8 / 4,8.3"
NAMED = "k,x,y / a,1,2 / b,2,4.1 / c,3,5.8 / d,4,8.3"
MARKED = "x,y / 1,2 / 2,{} / 3,5.8 / 4,8.3 / 5,9.9"
MONTHS = np.polyfit([0, 31, 60], [1, 2, 4], 1)[0]


@pytest.mark.parametrize(
    ("lines", "place", "option", "slope"),
    [
        (f"{FOUR} / / Source: a survey", "line 7 ('Source: a survey')", "--skip-last 1", 2.06),
        (f"{FOUR} / / Source / / A survey", "line 7 ('Source')", "--skip-last 3", 2.06),
        (f"{FOUR} / , / Source: a survey,", "line 7: `x` holds 'Source", "--skip-last 1", 2.06),
        (f"{FOUR} / Total,20.2", "line 6 ('Total,20.2')", "--skip-last 1", 2.06),
        (f"{NAMED} / Total,,20.2 / ,,", "line 6 ('Total,,20.2')", "--skip-last 2", 2.06),
        (NAMED.replace("d,", "Total,"), "line 5 ('Total,", "--keep-totals", 2.06),
        (MARKED.format("?"), "line 3: `y` holds '?'", "--missing '?'", 2.011429),
        (MARKED.format("--"), "line 3: `y` holds '--'", "--missing=--", 2.011429),
        ('x,y / 1,"1,719" / 2,"2,720"', "line 2: `y` holds '1,719'", "--decimal .", 1001),
        ('x,y / 1,"1,719" / 2,"2,720"', "line 2: `y` holds '1,719'", "--decimal ,", 1.001),
        (
            "x,y / 1/1/2024,1 / 2/1/2024,2 / 3/1/2024,4",
            "'1/1/2024'",
            "--date-format %m/%d/%Y",
            MONTHS,
        ),
    ],
)
def test_the_message_names_the_line_and_the_option_that_works(fit, lines, place, option, slope):
    message = fit(lines, refused=True)
    assert place in message and f" {option}" in message
    assert fit(lines, *shlex.split(option))["x"] == approx(slope, abs=5e-7)


@pytest.mark.parametrize(
    ("lines", "slope"),
    [
        (f"A survey, / , / {FOUR}", 2.06),
        (f"sep=; / {FOUR.replace(',', ';')}", 2.06),
        (FOUR.replace(",", ", "), 2.06),
        *[(MARKED.format(mark), 2.011429) for mark in ("#N/A", "#DIV/0!", "#VALUE!")],
        ("x,y / 5%,2 / 7.5%,3.1 / 9%,5 / 12%,6.2", 62.822384),
        ("x,y / 1 Jan 2024,1 / 1 February 2024,2 / 01-Mar-2024,4", MONTHS),
        ("k,x,y / a,1,2 / b,2,4 / c,3,6", 2),
        ("x;y / 3,5;1.204,5 / 3,2;1.310,0 / 4,1;987,5 / 2,9;1.450,25", -379.976190),
        ('x,y / 1,"1,719.0" / 2,"2,719.5"', 1000.5),
        ("x,y / 1,1 719 / 2,2\xa0719.5", 1000.5),
        ("x,y / 2024-01,1 / 2024-02,2 / 2024-03,4", MONTHS),
        ("x,y / 1/13/24,1 / 2/13/24,2 / 3/13/24,4", MONTHS),
        ("x,y / 13.1.2024 6:30,1 / 13.2.2024 6:30,2 / 13.3.2024 6:30,4", MONTHS),
    ],
)
def test_a_file_that_is_not_in_doubt_needs_no_option(fit, lines, slope):
    assert fit(lines)["x"] == approx(slope, abs=5e-7)


def test_skip_last_counts_blank_lines_too(read):
    assert read(CLEAN + "\nA note\n\nAnother\n", "--skip-last", "4") == ROWS


@pytest.mark.parametrize(
    ("text", "options", "value"),
    [
        *[(text, [], 2.71) for text in ("$2.71", "€2.71", "2.71 €", " +2.71", "271%", "£ 2.71")],
        *[(text, [], -2.71) for text in ("-$2.71", "$-2.71", "($2.71)", "−2.71", "-2.71e+00")],
        ("$1,234,719.5", [], 1234719.5),
        ("1'719", [], 1719),
        ("1.719", ["--decimal", ","], 1719),
        ("2,5 %", [], 0.025),
        ("-999.0", ["--missing=-999"], None),
    ],
)
def test_numbers_as_spreadsheets_show_them(read, text, options, value):
    assert read(f'g,x,y\na,"{text}",1\n', *options) == [("a", approx(value), 1)]


@pytest.mark.parametrize("text", ["1,5", "0,719", "1,71,9", "+-1", "5%%", "$", "(1", "1 2"])
def test_text_that_only_looks_like_a_number_is_refused(read, text):
    assert f"line 2: `x` holds {text!r}" in read(f'g,x,y\na,"{text}",1\n', "--decimal", ".")


def test_an_ambiguous_date_gets_both_readings(read):
    assert "--date-format %d/%m/%Y or --date-format %m/%d/%Y." in read("g,x,y\na,01/02/2024,1\n")


def test_a_short_year_is_never_the_year_23(read):
    message = read("g,x,y\na,1/5/23,1\n", "--date-format", "%m/%d/%Y")
    assert "`x` holds '1/5/23'" in message and "--date-format" in message


def test_a_spreadsheet_error_is_counted_as_dropped(command):
    Path("d.csv").write_text(MARKED.format("#N/A").replace(" / ", "\n"))
    assert "n = 4 (1 dropped)" in command.output("fit", "d.csv", "--y", "y", "--x", "x")


@pytest.mark.every_platform
@pytest.mark.dbt_core_only
def test_a_late_bad_value_is_named_with_its_line(read):
    content = 'Title\ng,x,y\n"two\nlines",2,3\n' + "1,2,3\n" * 30_000 + "1,?,3\n1,2,3\n"
    assert "line 30005: `x` holds '?'" in read(content)


def test_spellings_that_look_alike_are_one_group(read):
    names = ["süd", " süd", "süd ", unicodedata.normalize("NFD", "süd")]
    assert read("g,x,y\n" + "".join(f'"{name}",1,2\n' for name in names)) == [("süd", 1, 2)] * 4


def test_groups_that_differ_in_case_are_merged_or_kept_only_on_request(command):
    Path("d.csv").write_text("g,x,y\nnorth,1,2\nNORTH,2,3\n")
    model = ["fit", "d.csv", "--y", "y", "--x", "x", "--group-by"]
    assert re.search(r"'NORTH' and 'north'.*lower\(g\).*trim\(g\)", command.error(*model, "g"))
    assert set(command.table(*model, "lower(g)").n_obs) == {2}
    assert set(command.table(*model, "trim(g)").n_obs) == {1}


def test_a_full_stop_tells_absorbed_levels_apart(read):
    rows = read("g,x,y,k\na,1,2,BLUE CAFE CO\na,2,3,BLUE CAFE CO.\n", "--absorb", "k")
    assert [row[3] for row in rows] == ["BLUE CAFE CO", "BLUE CAFE CO."]


def test_a_category_alone_and_its_reference(fit):
    lines, model = "k,y / a,1 / a,2 / b,4 / b,6", ("--y", "y", "--categorical", "k")
    assert fit(lines, model=model) == approx({"intercept": 1.5, "k=b": 3.5})
    assert fit(lines, "--reference", "K=b", model=model) == approx({"intercept": 5, "k=a": -3.5})
    message = fit(lines, "--reference", "k=c", model=model, refused=True)
    assert "the --reference of k is 'c'" in message and "Choose one of: a, b" in message
    assert "--categorical" in fit(
        lines, "--reference", "y=1", model=(*model, "--x", "y"), refused=True
    )


@pytest.mark.parametrize(
    ("x", "name"),
    [("ln(1970)", '"1970"'), ("y / 1970", '"1970"'), ("ln(Adj Close)", '"Adj Close"')],
)
def test_a_name_that_needs_quotes_is_shown_with_them(fit, x, name):
    lines = "1970,1990,Adj Close,y / 1,2,1,1 / 2,5,2,1"
    assert name in fit(lines, model=("--y", "1990", "--x", x), refused=True)
    slope = fit(lines, model=("--y", "1990", "--x", f"ln({name}) as x"))["x"]
    assert slope == approx(3 / np.log(2))


@pytest.mark.parametrize(
    "term", ["x * k::int", "x * (k = 'Yes')::int", "if(lower(k) = 'yes', x, 0)"]
)
def test_yes_and_no_keep_their_labels_when_another_term_reads_them(fit, term):
    lines = "k,x,y / No,1,2 / No,2,3 / Yes,1,7 / Yes,2,10"
    found = fit(lines, "--categorical", "k", "--x", f"{term} as both")
    assert found == approx({"intercept": 1, "x": 1, "both": 2, "k=Yes": 3})


def test_an_expression_gets_the_kind_of_value_that_it_needs(read):
    assert read("g,x,y,zip\na,1,2,01234\n", "--categorical", "left(zip, 2)")[0][3] == "01234"
    assert read("g,x,y,p\na,1,2,$3\n", "--x", "ln(p)")[0][3] == 3
    assert read("g,x,y,p\na,1,2,3\na,1,2,A\n", "--x", "p = 'A'")[1][3] == "A"
    assert "--missing '?'" in read("g,x,y,p\na,1,2,3\na,1,2,?\n", "--x", "ln(p)")
    assert read("g,x,y,d\na,1,2,13/01/2024\n", "--x", "year(d)")[0][3] == datetime.date(2024, 1, 13)


def test_blank_and_repeated_names(read):
    assert read(",g,x,y,x\n0,a,1,2,3\n", "--x", "column0", "--x", "x_1") == [(0, "a", 1, 2, 3)]


def test_a_compressed_file(read):
    assert read(gzip.compress(CLEAN.encode()), name="data.csv.gz") == ROWS


SALES = [
    ["Sales in 2024"],
    [],
    ["g", "x", "y"],
    ["01", datetime.date(2024, 2, 1), 1.2345678901234e-12],
    [1, datetime.date(2024, 2, 2), "#DIV/0!"],
    ["EU", datetime.date(2024, 2, 3), "5%"],
]


@pytest.mark.every_platform
@pytest.mark.dbt_core_only
def test_a_workbook_keeps_its_text_dates_and_every_digit(read, tmp_path):
    write_workbook(tmp_path / "book.xlsx", Notes=[["Read me"]], Sales=SALES)
    content = (tmp_path / "book.xlsx").read_bytes()
    assert read(content, "--sheet", "sales", name="a.xlsx") == [
        ("01", datetime.date(2024, 2, 1), 1.2345678901234e-12),
        ("1", datetime.date(2024, 2, 2), None),
        ("EU", datetime.date(2024, 2, 3), 0.05),
    ]
    assert "--sheet with one of ['Notes', 'Sales']" in read(content, name="a.xlsx")
    assert "choose one of ['Notes', 'Sales']" in read(content, "--sheet", "s", name="a.xlsx")
    assert "Save it again" in read(CLEAN, name="a.xlsx")


@pytest.fixture
def read_workbook(read, tmp_path):
    def read_workbook(*options, **sheets):
        write_workbook(tmp_path / "book.xlsx", **sheets)
        return read((tmp_path / "book.xlsx").read_bytes(), *options, name="a.xlsx")

    return read_workbook


def test_the_first_table_that_a_workbook_shows_is_read(read_workbook):
    sheets = {
        "Hidden": [list("gxy"), ["old", 1, 2]],
        "Chart": [],
        "Sales": [list("gxy"), ["a", 3, 4]],
    }
    assert read_workbook(**sheets) == [("a", 3, 4)]
    assert read_workbook("--sheet", "hidden", **sheets) == [("old", 1, 2)]


def test_merged_cells_durations_and_new_error_values(read_workbook):
    hours = datetime.timedelta(hours=6)
    rows = [list("gxy"), ["a", hours, 1], ["^", 5 * hours, "#SPILL!"], [None, hours, 2]]
    assert read_workbook(Sales=rows) == [("a", 0.25, 1), ("a", 1.25, None), (None, 0.25, 2)]


def test_a_formula_without_its_value_is_named(read_workbook):
    message = read_workbook(Sales=[list("gxy"), ["a", 1, "=B2*2"]])
    assert "cell C2 has a formula whose value was never stored" in message


def test_a_decimal_comma_in_text_leaves_a_workbooks_own_numbers_alone(read_workbook):
    rows = [list("gxy"), ["a", 1.234, "2,5"]]
    assert "--decimal ," in read_workbook(Sales=rows)
    assert read_workbook("--decimal", ",", Sales=rows) == [("a", 1.234, 2.5)]


def test_a_message_gives_the_row_that_excel_shows(read_workbook):
    rows = [[], *SALES, ["a\nb", None, "?"], ["c", None, 1]]
    assert "line 8: `y` holds '?'" in read_workbook(Sales=rows)
