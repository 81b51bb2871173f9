"""Interactions, curves and the questions about them, in Python, the command and the report."""

import duckdb
import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from numpy.testing import assert_allclose
from pytest import approx

import dbt_ols
from support.command import command_fixture, drawn_fixture, page_text  # noqa: F401

REGIONS = ["west", "east", "north"]


@pytest.fixture(scope="module")
def sales():
    random = np.random.default_rng(3)
    t = np.arange(150)
    frame = pd.DataFrame(
        {
            "t": t,
            "day": pd.Timestamp("2025-01-01") + pd.to_timedelta(t, "D"),
            "Region": random.choice(REGIONS, 150),
            "arm": random.choice(["a", "b"], 150),
            "price": random.uniform(1, 9, 150),
        }
    )
    slope = frame.Region.map({"west": -1, "east": -2, "north": -3})
    season = 3 * np.sin(2 * np.pi * t / 7) + 0.2 * np.maximum(t - 59, 0)
    return frame.assign(units=50 + slope * frame.price + season + random.normal(size=150))


@pytest.fixture(scope="module")
def by_region(sales):
    """A slope for each region, with the names in another case, and each region's own line."""
    model = {"categorical": "region", "reference": {"REGION": "west"}}
    fit = dbt_ols.fit(sales, "units", "price", interactions=[("PRICE", "region")], **model)
    rows = sales.groupby("Region")
    return fit, {name: np.polyfit(part.price, part.units, 1) for name, part in rows}


def test_a_slope_and_a_line_for_each_level(sales, by_region):
    fit, lines = by_region
    slopes = fit.slopes("price", by="region").df()
    assert list(slopes.level) == REGIONS
    assert_allclose(slopes.estimate, [lines[name][0] for name in REGIONS])
    line = fit.line(points=2, by="region").df()
    ends = [sales.price.min(), sales.price.max()]
    assert_allclose(line.predicted, np.ravel([np.polyval(lines[name], ends) for name in REGIONS]))
    assert repr(fit).startswith("units ~ price + Region + price:Region\n")


def test_details_and_joint_tests(sales, by_region):
    fit, _ = by_region
    last = fit.coefficients(details=True).df().iloc[-1]
    assert (last.predictor, last.level, last.df_test) == ("price:Region", "north", 144)
    full, alike = (smf.ols(f"units ~ price {sign} Region", sales).fit() for sign in "*+")
    tests = {"differ": ["price:Region=east", "price:Region=north"]}
    assert fit.anova(tests).df().f_statistic[0] == approx(full.compare_f_test(alike)[0])
    assert list(fit.anova().df().predictor) == ["price", "Region", "price:Region"]


def test_each_rows_contributions_are_together_and_add_up(sales, by_region):
    fit, lines = by_region
    parts = fit.explain(sales.head(5)).df()
    assert list(parts.predictor) == ["baseline", "price", "Region", "price:Region"] * 5
    expected = [np.polyval(lines[row.Region], row.price) for row in sales.head(5).itertuples()]
    assert_allclose(parts.contribution.to_numpy().reshape(5, 4).sum(axis=1), expected)


def test_levels_compared_within_another_category(sales):
    model = {"categorical": ["arm", "Region"], "interactions": [["arm", "Region"]]}
    found = dbt_ols.fit(sales, "units", **model).compare("arm", within="region", scale="log").df()
    means = sales.groupby(["Region", "arm"]).units.mean().unstack()
    assert list(found.within_level) == list(means.index)
    assert_allclose(found.lift, np.expm1(means.b - means.a))


def test_the_slope_of_a_curve(sales):
    fit = dbt_ols.fit(sales, "units", "price", curves={"Price": {"degree": np.int64(2)}})
    slope = np.polyder(np.polyfit(sales.price, sales.units, 2))
    assert_allclose(
        fit.slopes("price", at=np.array([2, 5])).df().estimate, np.polyval(slope, [2, 5])
    )


def test_times_may_be_numpys_or_pandas_own(sales):
    bends = sales.day.to_numpy("datetime64[ns]")[[59]]
    fit = dbt_ols.fit(sales, "units", "day", curves={"day": {"bends": bends}})
    expected = smf.ols("units ~ t + np.maximum(t - 59, 0)", sales).fit()
    line = fit.line(points=2, ahead=pd.Timedelta(weeks=1)).df()
    assert_allclose(line.predicted, expected.predict(pd.DataFrame({"t": [0, 156]})))


def test_the_command_takes_curves_and_interactions_and_keeps_them_in_the_project(
    command, sales, drawn
):
    sales.to_csv("sales.csv")
    table = command.table(
        *("fit", "sales.csv", "--y", "units", "--x", "day", "--x", "price", "--out", "out"),
        *("--categorical", "region", "--interaction", "price:region", "--degree", "price=2"),
        *("--bends", "day=2025-03-01", "--cycles", "day=7days:1", "--details"),
    )
    season = "np.sin(2 * np.pi * t / 7) + np.cos(2 * np.pi * t / 7)"
    formula = f"units ~ t + np.maximum(t - 59, 0) + {season} + (price + I(price**2)) * Region"
    expected = smf.ols(formula, sales).fit()
    [bend] = table.query("term == 'day>2025-03-01'").itertuples()
    assert (bend.predictor, bend.estimate) == (
        "day",
        approx(expected.params["np.maximum(t - 59, 0)"]),
    )
    with duckdb.connect("out/regression.duckdb", read_only=True) as kept:
        found = kept.sql("select predicted from residuals order by day").df()
    assert_allclose(found.predicted, expected.fittedvalues)

    command.output("report", "out/regression.duckdb", "--fit", "fit", "--data", "observations")
    assert "units along price, by Region" in page_text() and "units along day" in page_text()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--knots", "price=5,2,8"], "the curve of price is"),
        (["--bends", "price=2", "--bends", "price=3"], "--bends names 'price' twice"),
        (["--x", "price:arm"], "pass --interaction price:arm."),
        (["--interaction", "price:arm"], "'arm' is not a name in --x"),
    ],
)
def test_a_wrong_term_is_named_in_the_commands_words(command, sales, options, message):
    sales.to_csv("sales.csv")
    assert message in command.error("fit", "sales.csv", "--y", "units", "--x", "price", *options)


@pytest.mark.every_platform
@pytest.mark.dbt_core_only
def test_the_report_draws_a_line_through_each_levels_points(sales, by_region, drawn, tmp_path):
    fit, lines = by_region
    fit.report(tmp_path / "report.html")
    [panel] = drawn[0].axes
    for name, points, line in zip(REGIONS, panel.lines[::2], panel.lines[1::2], strict=True):
        assert_allclose(sorted(points.get_ydata()), sorted(sales.units[sales.Region == name]))
        assert_allclose(line.get_ydata(), np.polyval(lines[name], line.get_xdata()))
        assert (line.get_label(), line.get_color()) == (name, points.get_color())


def test_the_report_draws_a_curve_with_its_band_beside_other_terms(sales, drawn, tmp_path):
    fit = dbt_ols.fit(sales, "units", ["price", "t"], curves={"price": {"degree": 2}})
    fit.report(tmp_path / "report.html")
    [panel] = drawn[0].axes
    grid = pd.DataFrame({"price": panel.lines[0].get_xdata(), "t": sales.t.mean()})
    model = smf.ols("units ~ price + I(price**2) + t", sales).fit()
    expected = model.get_prediction(grid).summary_frame()
    edges = pd.DataFrame(panel.collections[0].get_paths()[0].vertices).groupby(0)[1]
    assert_allclose(panel.lines[0].get_ydata(), expected["mean"])
    assert_allclose(edges.agg(["min", "max"]), expected[["mean_ci_lower", "mean_ci_upper"]])


def test_the_report_calls_a_doubling_a_lift_of_100_percent(command, drawn):
    spend = pd.DataFrame({"arm": list("aaabbb"), "spend": [9, 10, 11, 18, 20, 22]})
    dbt_ols.fit(spend, "ln(spend)", categorical="arm").report("report.html")
    assert "+100.0% +59.3% to +151.1%" in page_text() and "is a logarithm" in page_text()


@pytest.mark.parametrize(
    ("n_treated", "words"),
    [
        (1, "`live` rests on one cluster, so it has no test."),
        (3, "`live` rests on about 3 clusters"),
    ],
)
def test_a_term_that_rests_on_few_units_is_named(command, drawn, n_treated, words):
    store, week = np.divmod(np.arange(400), 8)
    y = np.random.default_rng(0).normal(size=400)
    frame = pd.DataFrame({"store": store, "live": (store < n_treated) & (week > 3), "y": y})
    fit = dbt_ols.fit(frame, "y", "live", cluster="store")
    fit.report("report.html")
    assert words in repr(fit) and words in page_text()

    frame.to_csv("d.csv")
    model = [
        "fit",
        "d.csv",
        "--y",
        "y",
        "--x",
        "live",
        "--cluster",
        "store",
        "--df",
        "conventional",
    ]
    clusters = {"cov_type": "cluster", "cov_kwds": {"groups": store}, "use_t": True}
    assert_allclose(
        command.table(*model).p_value, smf.ols("y ~ live", frame).fit(**clusters).pvalues
    )
    assert "rests on" not in command.output(*model)
