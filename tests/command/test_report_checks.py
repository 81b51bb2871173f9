"""The report's checks, comparisons and effects, on data with one known fault at a time."""

import html
import re

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy.stats import norm

import dbt_ols
from support.command import drawn_fixture  # noqa: F401

N = 400
RANDOM = np.random.default_rng(3)
X = np.linspace(1, 9, N)
NOISE = RANDOM.permutation(norm.ppf(np.linspace(0.002, 0.998, N)))
DAYS = pd.date_range("2024-01-01", periods=N)


@pytest.fixture
def page(tmp_path, drawn):
    def page(columns, **model):
        dbt_ols.fit(pd.DataFrame(columns), y="y", **model).report(tmp_path / "page.html")
        return (tmp_path / "page.html").read_text(encoding="utf-8")

    return page


def warnings(page):
    return re.findall(r'<li class="warning">(.*?) <small>', page)


def text(page):
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", page)).split())


def test_a_sound_model_has_no_warning(page):
    shown = page({"x": DAYS, "y": X + NOISE}, x="x")
    assert warnings(shown) == [] and shown.count("No sign that") == 3
    fit = smf.ols("y ~ x", pd.DataFrame({"x": X, "y": X + NOISE})).fit()
    error = np.sqrt(np.mean(fit.get_influence().resid_press ** 2))
    assert f"miss a new row by about {error:.3g}." in shown


@pytest.mark.parametrize(
    ("x", "y", "finding"),
    [
        (X, X + X * NOISE, "wider in some places.*use hc3"),
        (X, X + np.exp(NOISE / 2), "mostly above the prediction"),
        (X, X - np.exp(NOISE / 2), "mostly below the prediction"),
        (DAYS, X + np.convolve(NOISE, np.ones(3), "same"), "by x tend to miss the same way"),
        ([*X, 60], [*(X + NOISE), 50], "One row pulls the fit"),
    ],
)
def test_a_fault_is_named_with_its_remedy(page, x, y, finding):
    assert any(re.search(finding, warning) for warning in warnings(page({"x": x, "y": y}, x="x")))


def test_errors_that_allow_for_a_fault_are_not_advised_again(page):
    shown = page({"x": X, "y": X + X * NOISE}, x="x", std_errors="hc3")
    assert "These standard errors allow for that" in shown and "use hc3" not in shown


def test_a_categorys_levels_are_compared(page):
    rows = pd.DataFrame({"k": ["a", "a", "<b>", "<b>"], "y": [1, 2, 4, 6]})
    shown = page(rows, categorical="k", reference={"k": "a"})
    low, high = smf.ols("y ~ I(k != 'a')", rows).fit().conf_int().iloc[1]
    assert re.search(rf"<b> vs a 3.5 {low:.4g} to {high:.4g} \S+ \+233.3%", text(shown))
    assert "<b>" not in shown


def test_a_category_that_another_term_reads_says_why_it_is_not_compared(page):
    rows = {"k": ["a", "b"] * (N // 2), "x": X, "y": X + NOISE}
    shown = page(rows, x=["x", "x * (k = 'b')::int"], categorical="k")
    assert re.search("There is no comparison: .*contrast", text(shown))


def test_a_weighted_trend_in_a_time_zone_has_both_bands(page, drawn):
    shown = page({"x": DAYS.tz_localize("Asia/Tokyo"), "y": X + NOISE, "w": X}, x="x", weights="w")
    assert len(drawn[0].axes[0].collections) == 2 and "of median weight" in shown


def test_absorbed_effects_are_summarised(page):
    rows = pd.DataFrame({"shop": ["p", "q", "r", "s"] * (N // 4), "x": X})
    rows["y"] = X + rows.shop.map({"p": 5, "q": -20, "r": 9, "s": 40}) + NOISE
    shown = text(page(rows, x="x", absorb="shop"))
    b = smf.ols("y ~ 0 + shop + x", rows).fit().params
    assert f"shop 4 {b['shop[q]']:.4g} (q) {b[:4].median():.4g} {b['shop[s]']:.4g} (s)" in shown
    within = rows[["x", "y"]] - rows.groupby("shop").transform("mean")
    assert f"{within.corr().x.y ** 2:.4g}" in shown and "y ~ x, absorbing shop" in shown
