"""`dbt-ols report`, on tables as a user's own models would build them."""

import html
import json
import os
import re
import shutil
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from numpy.testing import assert_allclose

from dbt_ols.macros import Macros
from dbt_ols.report import drawing
from support.command import call, command_fixture, drawn_fixture, page_text  # noqa: F401
from support.old_formats import released

MARKUP = "<i>$a^$</i>&"
MODELS = {
    "days": f"""
        select ['north', '{MARKUP}', null][i % 3 + 1] as region, i,
            date '2023-01-01' + 7 * i::int as day, 1 + i % 4 as w, (4 + i % 5 // 2)::double as size,
            100 + i * (i % 3) + 10 * sin(i) as predicted
        from range(90) as numbers(i)
    """,
    "trend": """from {{ dbt_ols.fit(
        ref('days'), y='predicted', x='day', group_by='region', weights='w') }}""",
    "several": """from {{ dbt_ols.fit(ref('days'), y='predicted',
        x={'root': 'sqrt(i)', 'size': 'size', 'w': 'w'}, categorical={'size': [5, 4, 6]}) }}""",
    "clashing": """from {{ dbt_ols.fit(ref('days'), y='predicted', x=['i', 'size'], absorb='w',
        categorical={'size': [4, 5, 6]}, curves={'i': {'degree': 2}},
        group_by={'x': 'i % 1', 'level': 'i % 1', 'mean': 'i % 1'}) }}""",
    "stamped": """select current_date as run_date, * exclude ("Odd, I"), "Odd, I"
        from {{ dbt_ols.fit(
        ref('days'), y='predicted', x={'i': 'i', 'R': "if(w > 2, 'N,', 's], t')"},
        group_by={'Odd, I': 'i % 2'}, categorical={'R': ['e', 'N,', 's], t']}) }}""",
    "early": "from {{ ref('days') }} where i < 30",
    "old_trend": """select * replace (struct_update(
        _model, version := 1, names := 'x [day] and group_by [region]') as _model)
        from {{ ref('trend') }}""",
    "empty": "from {{ ref('trend') }} limit 0",
    "keyless": "select * exclude (region) from {{ ref('trend') }}",
    "two_causes": """select 'a' as run, * replace ('collinear' as fit_status,
        if(region = 'north', 'day', null) as dropped_terms) from {{ ref('trend') }}""",
    "large": """
        select i % 150 as g, i as x, i + 1000 * sin(i) as y from range(180000) as numbers(i)
        union all values (-1, 1, 1), (-2, null, 1), (-3, 1, 1), (-3, 1, 2), (-3, 1, 4)
    """,
    "large_fit": "from {{ dbt_ols.fit(ref('large'), y='y', x='x', group_by='g') }}",
}
TREND = ["--fit", "trend", "--data", "main.DAYS", "--y", "predicted", "--x", "day"]


@pytest.fixture(scope="module")
def database(tmp_path_factory):
    path = tmp_path_factory.mktemp("report") / "test.duckdb"
    macros = Macros(ref=lambda name: name)
    with duckdb.connect(path) as connection:
        for name, model in MODELS.items():
            connection.execute(f"create table {name} as {macros.render(model)}")
    return path


@pytest.fixture
def days(database):
    with duckdb.connect(database, read_only=True) as connection:
        return connection.execute("from days").df()


def in_order(points):
    return np.array(sorted(map(tuple, points)))


def test_points_line_and_bands_match_statsmodels(command, database, days, drawn):
    before = database.read_bytes()
    command.output("report", database, *TREND[:4], "--level", "0.8")
    assert database.read_bytes() == before

    rows = days[days.region.isna()].assign(x=(days.day - pd.Timestamp(0)).dt.days)
    expected = smf.wls("predicted ~ x", rows, weights=rows.w).fit()
    panel = next(axes for axes in drawn[0].axes if "(missing)" in axes.get_title("left"))
    points, line = (artist.get_xydata() for artist in panel.lines)
    assert_allclose(in_order(points), rows[["x", "predicted"]])
    assert (line[0, 0], line[-1, 0]) == (rows.x.min(), rows.x.max())

    weights = np.full(len(line), rows.w.median())
    grid = pd.DataFrame({"x": line[:, 0]})
    bands = expected.get_prediction(grid, weights=weights).summary_frame(0.2)
    assert_allclose(line[:, 1], bands["mean"])
    for band, kind in zip(panel.collections, ["obs", "mean"], strict=True):
        edges = pd.DataFrame(band.get_paths()[0].vertices).groupby(0)[1].agg(["min", "max"])
        assert_allclose(edges, bands[[f"{kind}_ci_lower", f"{kind}_ci_upper"]])
    assert "2024" in [label.get_text() for label in panel.get_xticklabels()]
    assert f"{expected.params.x:.6g} {expected.bse.x:.6g}" in page_text()


def test_several_predictors_with_a_named_expression_and_a_category(command, database, days, drawn):
    model = ["--y", "predicted", "--x", "size", "--x", "sqrt(i) as root", "--x", "w"]
    command.output("report", database, "--fit", "several", "--data", "days", *model)
    expected = smf.ols("predicted ~ np.sqrt(i) + C(size, Treatment(5)) + w", days).fit()
    fit, estimates, residuals = drawn[:3]
    for figure, y in ((fit, days.predicted), (residuals, expected.resid)):
        points = figure.axes[0].lines[0].get_xydata()
        assert_allclose(in_order(points), in_order(np.column_stack([expected.fittedvalues, y])))
    bars = [axes.collections[0].get_segments()[0][:, 0] for axes in estimates.axes]
    assert_allclose(in_order(bars), in_order(expected.conf_int().to_numpy()))
    assert "size=4 (vs 5)" in page_text()


def test_an_absent_reference_level_and_columns_in_any_order(command, database, days, drawn):
    model = ["--y", "predicted", "--x", "i", "--x", "if(w > 2, 'N,', 's], t') as r"]
    groups = ["--group-by", 'i % 2 as "odd, i"']
    command.output("report", database, "--fit", "stamped", "--data", "days", *model, *groups)
    for odd, panel in enumerate(drawn[0].axes):
        fit = smf.ols("predicted ~ i + C(w > 2)", days[days.i % 2 == odd]).fit()
        lines = {line.get_label(): line.get_xydata() for line in panel.lines}
        for level, w in (("N,", 3), ("s], t", 1)):
            assert_allclose(
                lines[level][:, 1], fit.predict(pd.DataFrame({"i": lines[level][:, 0], "w": w}))
            )
    assert "90 rows in 2 groups" in page_text() and len(drawn[0].axes) == 2


def test_the_fit_alone_says_what_to_draw(command, database, drawn):
    model = ["--y", "predicted", "--x", "size", "--x", "sqrt(i) as root", "--x", "w"]
    command.output("report", database, "--fit", "several", "--data", "days", *model)
    spelled_out = page_text()
    command.output("report", database, "--fit", "several", "--data", "days")
    assert page_text() == spelled_out and "predicted ~ root + size" in spelled_out


def test_a_group_may_have_the_name_of_a_questions_column(command, database, drawn):
    command.output("report", database, "--fit", "clashing", "--data", "days")
    for words in ("x, level, mean = 0, 0, 0", "5 vs 4", "Lowest baseline", "along i"):
        assert words in page_text()


def test_other_rows_than_the_fitted_ones_are_drawn_without_checks(command, database, drawn):
    command.output("report", database, "--fit", "several", "--data", "early")
    assert len(drawn[0].axes[0].lines[0].get_xdata()) == 30
    assert "There are no checks" in page_text()


def test_a_fit_from_the_first_release_needs_its_expressions(command, drawn):
    with duckdb.connect("old.duckdb") as old:
        old.execute(f"create table fit as from {released('fit')}")
        old.execute(f"create table data as from {released('rows')}")
        rows = old.execute("from data where g = 0").df().dropna(subset="y")
    call = ["report", "old.duckdb", "--fit", "fit", "--data", "data"]
    assert "Pass --y and --x" in command.error(*call)
    command.output(*call, "--y", "y", "--x", "x1", "--x", "x2", "--x", "region", "--weights", "w")
    fitted = smf.wls("y ~ x1 + x2 + region", rows, weights=rows.w).fit().fittedvalues
    assert_allclose(sorted(drawn[0].axes[0].lines[0].get_xdata()), sorted(fitted))


def test_a_first_release_fit_of_one_predictor_is_drawn_and_asks_for_a_refit(
    command, database, drawn
):
    command.output("report", database, "--fit", "old_trend", *TREND[2:], "--weights", "w")
    assert re.search("no figure of its own: .*refit.*Observed against predicted", page_text())


def test_each_cause_of_collinear_is_explained_with_its_groups(command, database, drawn):
    command.output("report", database, *TREND[2:], "--fit", "two_causes")
    assert re.search(
        r"collinear in 2 groups\. [^.]*rounding has spoilt.*region: \(missing\);"
        r".*collinear in 1 group\. A term is constant[^:]*region: north \(without day\)",
        page_text(),
    )


def test_a_large_fit_is_cut_down_and_its_flags_are_explained(command, database, monkeypatch):
    drawn, to_svg = [], drawing.svg
    monkeypatch.setattr(drawing, "svg", lambda figure: drawn.append(figure) or to_svg(figure))
    model = ["--y", "y", "--x", "x", "--group-by", "g"]
    command.output("report", database, "--fit", "large_fit", "--data", "large", *model)
    assert [len(axes.lines[0].get_xdata()) for axes in drawn[0].axes] == [1000] * 12
    assert np.mean(drawn[0].axes[0].lines[0].get_xdata()) == pytest.approx(90_000, rel=0.03)
    assert Path("report.html").stat().st_size < 5e6
    text = page_text()
    for words in [
        "180,004 rows in 153 groups",
        "The figures and checks show 12 groups",
        "more than 1,000 rows shows a random sample",
        "the 100 largest groups",
        "collinear in 1 group. A term is constant",
        "g: -3 (without x)",
        "no_rows in 1 group",
        "too_few_rows in 1 group",
    ]:
        assert words in text


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--fit", "nothing"], "The tables are: main.clashing, main.days"),
        (["--fit", "days"], "days is not a fit"),
        (["--y", "sales"], "The columns are 'region', 'i', 'day'"),
        (["--group-by", "size"], "made with --group-by ['region'], and not ['size']"),
        (["--fit", "empty"], "empty has no rows"),
        (["--fit", "keyless"], "grouped by ['region']. Keep those columns"),
        (["--y", "w"], "predicted"),
        (["--x", "day + 1 as day"], "day + 1"),
        (["--data", "large"], "'day' is not a column"),
        (["--x", "i"], "the fit was made with --x ['day'], and not ['i']"),
        (["--out", "test.duckdb"], "ends in .html"),
    ],
)
def test_a_wrong_call_is_one_line_and_writes_nothing(command, database, options, message):
    usual = dict(zip(TREND[::2], TREND[1::2], strict=True))
    arguments = usual | dict([options])
    printed = command.error("report", database, *sum(arguments.items(), ()))
    assert message in printed and "categorical" not in printed
    assert list(Path().iterdir()) == []


@pytest.mark.parametrize("width", [1000, 375])
def test_a_browser_shows_the_page_and_its_text_as_text(command, database, tmp_path, width):
    chromium = shutil.which("chromium") or pytest.skip("needs chromium on PATH")
    command.output("report", database, *TREND)
    # The page allows no script, so a second page holds it in a frame and looks in.
    Path("probe.html").write_text(
        f'<body><iframe src="report.html" width="{width}"'
        """ onload="
        const page = contentDocument, all = selector => [...page.querySelectorAll(selector)];
        document.body.textContent = JSON.stringify({
            heights: all('svg').map(svg => svg.getBoundingClientRect().height).filter(Boolean),
            letters: all('svg text').map(text => text.getBoundingClientRect())
                .map(box => box.height).filter(Boolean),
            labels: all('#lines-0 text, #quality td').map(node => node.textContent),
            foreign: all('i, script, link, [src], [href]').length,
            overflows: page.documentElement.scrollWidth > width,
        })"></iframe>"""
    )
    dumped = call(
        *(chromium, "--headless", "--disable-gpu", "--disable-quic", "--no-first-run"),
        *("--disable-background-networking", "--disable-component-update", "--disable-sync"),
        *(["--no-sandbox"] if os.geteuid() == 0 else []),
        *(f"--user-data-dir={tmp_path / 'profile'}", "--allow-file-access-from-files"),
        *("--dump-dom", (tmp_path / "probe.html").as_uri()),
        timeout=120,
    )
    seen = json.loads(html.unescape(re.search(r"<body>(.*)</body>", dumped, re.DOTALL)[1]))
    assert len(seen["heights"]) == 3 and min(seen["heights"]) > 100
    assert {MARKUP, f"region = {MARKUP}", "95% confidence band"} <= set(seen["labels"])
    assert (seen["foreign"], seen["overflows"]) == (0, False)
    assert min(seen["letters"]) >= 10
