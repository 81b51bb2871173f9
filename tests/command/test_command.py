"""`dbt-ols fit`, against statsmodels and the book's printed results."""

import csv
import io
import os
import pty
import re
import shlex
import shutil
import signal
import subprocess
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from numpy.testing import assert_allclose
from statsmodels.stats.sandwich_covariance import cov_cluster, cov_hac

import dbt_ols
from dbt_ols.command.main import run
from support.command import BIN, BIOMASS, FIT_BIOMASS, call, command_fixture, drawn_fixture  # noqa: F401
from support.docs import files_on
from support.project import REPO

CONVENTIONAL = ["--df", "conventional"]  # the tests that statsmodels has


@pytest.fixture
def sales(tmp_path):
    random = np.random.default_rng(1)
    frame = pd.DataFrame(
        {
            "price": random.uniform(1, 9, 90),
            "size": random.choice([2, 10, 30], 90),
            "shop": random.integers(0, 12, 90),
            "volume": random.uniform(1, 5, 90),
        }
    )
    frame["units"] = 50 - 8 * np.log(frame.price) + frame["size"] / 3 + random.normal(size=90)
    frame.to_csv(tmp_path / "sales.csv", index=False)
    frame.to_parquet(tmp_path / "sales.parquet")
    return frame


def assert_same_fit(table, expected, level=0.95):
    """Row by row in order of size, since statsmodels orders and names its terms differently."""
    columns = ["estimate", "std_error", "p_value", "conf_low", "conf_high"]
    theirs = np.column_stack(
        [expected.params, expected.bse, expected.pvalues, expected.conf_int(1 - level)]
    )
    assert_allclose(table.sort_values("estimate")[columns], theirs[theirs[:, 0].argsort()], 1e-7)


def test_expressions_categories_weights_clusters_and_level(command, sales):
    table = command.table(
        *("fit", "sales.csv", "--y", "UNITS", "--x", "ln(price) as log_price"),
        *("--categorical", "size", "--weights", "volume", "--cluster", "shop", "--level", "0.9"),
        *CONVENTIONAL,
    )
    model = smf.wls("units ~ np.log(price) + C(size)", sales, weights=sales.volume)
    expected = model.fit(cov_type="cluster", cov_kwds={"groups": sales.shop}, use_t=True)
    assert list(table.term) == ["intercept", "log_price", "size=10", "size=30"]
    assert_same_fit(table, expected, 0.9)


def test_parquet_without_an_intercept_and_with_robust_errors(command, sales):
    table = command.table(
        *("fit", "sales.parquet", "--y", "units", "--x", "price", "--x", "size"),
        *("--categorical", "SIZE", "--no-intercept", "--std-errors", "HC3", *CONVENTIONAL),
    )
    expected = smf.ols("units ~ 0 + price + C(size)", sales).fit(cov_type="HC3", use_t=True)
    assert_same_fit(table, expected)


@pytest.mark.every_platform
@pytest.mark.dbt_core_only
def test_absorbed_effects_and_frequencies_in_a_kept_project(command, sales, drawn, monkeypatch):
    monkeypatch.setenv("DBT_TARGET", "of_another_project")
    monkeypatch.setenv("DBT_PROFILE", "of_another_project")
    table = command.table(
        *("fit", "sales.csv", "--y", "units", "--x", "price", "--absorb", "shop"),
        *("--absorb", "size", "--frequency", "ceil(volume)", "--out", "out"),
    )
    expanded = sales.loc[sales.index.repeat(np.ceil(sales.volume))]
    expected = smf.ols("units ~ price + C(shop) + C(size)", expanded).fit()
    figures = [(expected.params.price, expected.bse.price)]
    assert_allclose(table[["estimate", "std_error"]], figures)
    with duckdb.connect("out/regression.duckdb", read_only=True) as kept:
        assert_allclose(
            kept.sql("select estimate, std_error from coefficients").fetchall(), figures
        )
        assert kept.sql("select count(*) from effects").fetchall() == [(12 + 3,)]
        assert_allclose(
            sorted(kept.sql("from residuals").df().predicted), sorted(expected.predict(sales))
        )


def test_two_clusters(command, sales):
    model = ["fit", "sales.csv", "--y", "units", "--x", "price"]
    table = command.table(*model, "--cluster", "shop", "--cluster", "size")
    fit = smf.ols("units ~ price", sales).fit()
    shop, size, both = (
        cov_cluster(fit, groups.to_numpy(), use_correction=False)
        for groups in (sales.shop, sales["size"], 100 * sales.shop + sales["size"])
    )
    assert_allclose(table.std_error**2, np.diag(shop + size - both) * 3 / 2 * 89 / 88)


def test_newey_west_errors_follow_the_numbers_order_and_not_the_files(command, sales):
    sales.assign(t=range(90)).sample(frac=1, random_state=0).to_csv("series.csv")
    table = command.table(
        *("fit", "series.csv", "--y", "units", "--x", "price"),
        *("--std-errors", "hac", "--order-by", "t", "--lags", "4"),
    )
    covariance = cov_hac(smf.ols("units ~ price", sales).fit(), nlags=4, use_correction=True)
    assert_allclose(table.std_error**2, np.diag(covariance))


def test_missing_standard_errors_get_their_reason_and_remedy(command):
    Path("d.csv").write_text("k,y\na,1\na,2\na,4\nb,6\n")
    text = command.output("fit", "d.csv", "--y", "y", "--categorical", "k", "--std-errors", "hc3")
    assert re.search(r"status: no_std_errors\n.*alone decides a term.*Merge rare levels", text)


def test_a_date_is_both_predictor_and_cluster(command, sales):
    sales.assign(day=pd.to_datetime(sales.shop, unit="D")).to_csv("days.csv")
    table = command.table(
        "fit", "days.csv", "--y", "units", "--x", "day", "--cluster", "day", *CONVENTIONAL
    )
    model = smf.ols("units ~ shop", sales)
    assert_same_fit(
        table, model.fit(cov_type="cluster", cov_kwds={"groups": sales.shop}, use_t=True)
    )


def test_a_penalty_lost_in_rounding_is_not_called_a_dropped_term(sales, drawn):
    fit = dbt_ols.fit(sales, "units", ["price", "size", "price + size"], ridge=1e-14)
    for text in (fit.summary(), fit._repr_html_()):
        assert "rounding has spoilt the figures" in text and "raise any ridge penalty" in text
        assert "left out of the fit" not in text


def test_a_ridge_penalty_for_each_predictor(command, sales):
    table = command.table(
        *("fit", "sales.csv", "--y", "units", "--x", "price", "--x", "size"),
        *("--ridge", "0.5", "--ridge", "20"),
    )
    design = np.column_stack([np.ones(90), sales.price, sales["size"]])
    penalised = design.T @ design + 90 * np.diag([0, 0.5, 20])
    assert_allclose(table.estimate, np.linalg.solve(penalised, design.T @ sales.units))


def test_the_table_explains_flags_and_says_what_it_leaves_out(command):
    rows = [f"{g},{x},{x * x + g}" for g in range(2, 62) for x in (1, 2, 3)]
    Path("many.csv").write_text("\n".join(["g,x,y", "1,5,1", "1,5,2", "1,5,4", "1,5,NA", *rows]))
    text = command.output("fit", "many.csv", "--y", "y", "--x", "x", "--group-by", "g")
    assert re.findall(r"^g = (\d+)$", text, re.MULTILINE) == [str(g) for g in range(1, 51)]
    assert re.search(r"n = 3 \(1 dropped\).*status: collinear\nA term is constant", text)
    assert "first 50 groups of 61 (60 ok, 1 collinear)" in text


def test_awkward_text_stays_text_in_a_project_that_dbt_builds_alone(command, drawn, tmp_path):
    x, category = """=it's {{ 1 / 0 }} "a\\b" {% x""", "select"
    keys = ["-1", "01", "1", "=1+1", "@{# é #}"]
    frame = pd.DataFrame(
        [
            {"term": key, x: i, category: level, "predicted": -(k + 1) * i + 5 * j}
            for k, key in enumerate(keys)
            for i in range(3)
            for j, level in enumerate(["NA", "null", "{{ 'o' }}"])
        ]
    )
    data, out = tmp_path / "it's {{ [a] }}*.csv", tmp_path / "new" / "{{ o[u]t }}'"
    frame.to_csv(data, index=False)
    printed = command.output(
        *("fit", data, "--y", "predicted", f"--x={x}", "--categorical", category),
        *("--reference", "select=null"),
        *("--group-by", "term", "--format", "csv", "--out", out),
    )
    slopes = [row for row in csv.DictReader(io.StringIO(printed)) if row["term"] == "'" + x]
    assert [row["group_term"] for row in slopes] == ["-1", "01", "1", "'=1+1", "'@{# é #}"]
    assert_allclose([float(row["estimate"]) for row in slopes], [-1, -2, -3, -4, -5])
    assert {path.name for path in out.iterdir()} == {
        *("README.md", "report.html", "regression.duckdb", "dbt_project.yml", "profiles.yml"),
        *("models", "dbt_packages", "packages.yml", "vendor", ".gitignore"),
    }

    frame.assign(predicted=frame.predicted * 2).iloc[:, ::-1].to_csv(data, index=False)
    shutil.rmtree(out / "dbt_packages")
    call(BIN / "dbt", "deps", cwd=out)
    call(BIN / "dbt", "build", "--warn-error", cwd=out)
    with duckdb.connect(out / "regression.duckdb", read_only=True) as plain:
        query = "select term, estimate from coefficients where group_term = '01' and term_index > 0"
        assert dict(plain.execute(query).fetchall()) == pytest.approx(
            {x: -4, "select=NA": -10, "select={{ 'o' }}": 10}
        )
        assert plain.execute("select count(model_predicted) from residuals").fetchall() == [(45,)]


def test_common_group_names_and_a_placeholder_date_do_not_upset_the_report(command):
    groups = ["c", "g", "label", "place", "terms", "key_0"]
    days = {"2024-01-01": 1, "2024-01-02": 3, "9999-12-31": 2}
    pd.DataFrame({"x": days.keys(), "y": days.values()} | dict.fromkeys(groups, "a")).to_csv(
        "d.csv"
    )
    fit = dbt_ols.fit("d.csv", "y", "x", group_by=groups)
    assert "c, g, label, place, terms, key_0 = a, a, a, a, a, a" in fit.summary()
    assert "n = 3, slope" in fit._repr_html_()


def test_a_folder_with_files_is_left_alone(command):
    Path("mine").mkdir()
    Path("mine/notes.txt").write_text("keep")
    assert "not an empty folder" in command.error(*FIT_BIOMASS, "--out", "mine")
    assert [path.read_text() for path in Path("mine").iterdir()] == ["keep"]


@pytest.mark.parametrize(
    ("options", "out", "message"),
    [
        (["--weights", "5 - price"], "empty", "Weights cannot be negative"),
        (["--categorical", "volume > 0"], "new/deep", "A category needs two or more levels"),
    ],
)
def test_a_failure_is_one_line_and_leaves_nothing(command, sales, options, out, message):
    Path("empty").mkdir()
    before = sorted(Path().rglob("*"))
    model = ["--y", "units", "--x", "price", *options]
    assert message in command.error("fit", "sales.csv", *model, "--out", out)
    assert sorted(Path().rglob("*")) == before


@pytest.mark.parametrize("option", ["--y", "--weights", "--level"])
def test_an_option_with_one_value_cannot_be_given_twice(command, option):
    with pytest.raises(SystemExit, match="2"):
        command.output(*FIT_BIOMASS, option, "0.9", option, "0.9")
    assert f"{option} takes one value" in command.capture.readouterr().err


def test_r_squared_through_the_origin_is_called_uncentred(command, sales):
    text = command.output("fit", "sales.csv", "--y", "units", "--x", "price", "--no-intercept")
    assert f"uncentred R² = {smf.ols('units ~ 0 + price', sales).fit().rsquared:.4g}," in text


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--std-errors", "hac"], "--order-by is missing"),
        (["--std-errors", "cluster"], "as in --cluster 'customer_id'"),
        (["--absorb", "rainL > 9", "--no-intercept"], "--no-intercept is given"),
        (["--frequency", "rainL"], "use --weights"),
    ],
)
def test_the_macros_remedies_are_given_as_flags(command, options, message):
    assert message in command.error(*FIT_BIOMASS, *options)


def test_a_missing_file(command):
    assert "none.csv is not a file" in command.error("fit", "none.csv", "--y", "y", "--x", "x")


def test_a_closed_pipe_is_quiet_and_standard_input_is_kept_in_the_project(tmp_path):
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run(
        [BIN / "dbt-ols", "fit", "-", "--y", "y", "--x", "x", "--out", tmp_path / "out"],
        input=b"x,y\n1,2\n2,4.1\n3,5.8\n4,8.3\n",
        stdout=writer,
        stderr=subprocess.PIPE,
    )
    os.close(writer)
    assert done.returncode == 141
    assert done.stderr.decode() == f"Wrote the project and {tmp_path / 'out/report.html'}\n"
    with duckdb.connect(tmp_path / "out/regression.duckdb", read_only=True) as kept:
        assert kept.execute("select slope from fit").fetchall() == [(pytest.approx(2.06),)]


def test_a_terminal_shows_progress_and_ctrl_c_leaves_nothing(tmp_path):
    terminal, stderr = pty.openpty()
    endless = "rainL + (select max(hash(i)) from range(1e15::bigint) as numbers(i))"
    process = subprocess.Popen(
        [BIN / "dbt-ols", *FIT_BIOMASS, "--x", endless, "--out", tmp_path / "out"], stderr=stderr
    )
    os.close(stderr)
    shown = b""
    try:
        while b"Fitting" not in shown:
            shown += os.read(terminal, 1000)
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == -signal.SIGINT
    finally:
        process.kill()
    with pytest.raises(OSError):  # the terminal's last writer has gone
        while True:
            shown += os.read(terminal, 1000)
    os.close(terminal)
    assert re.fullmatch(rb"(\r\x1b\[K(Fitting\.\.\. \d+ s)?)+", shown)
    assert list(tmp_path.iterdir()) == []


def test_the_examples_in_the_manual_print_what_it_shows(command, drawn):
    Path("seeds").mkdir()
    Path("seeds/biomass.csv").write_bytes(BIOMASS.read_bytes())
    Path("prices.csv").write_text(files_on("docs/command.md")["prices.csv"])
    manual = (REPO / "docs/command.md").read_text(encoding="utf-8")
    examples = re.findall(r"^\$ dbt-ols (.*)\n((?:(?!```|\$ ).*\n)*)", manual, re.M)
    assert len(examples) == manual.count("$ dbt-ols") > 0
    for line, shown in examples:
        run(shlex.split(line))
        printed = command.capture.readouterr()
        assert printed.err + printed.out == shown
