"""The recipes, built by dbt and compared with statsmodels and with the pages' tables."""

import re

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy import stats
from statsmodels.stats.api import anova_lm, durbin_watson, het_breuschpagan, multipletests
from statsmodels.stats.outliers_influence import variance_inflation_factor

from support.example_data import (
    EXPERIMENT,
    ORDERS,
    PEOPLE,
    PLANNED_PRICES,
    RECENT_SALES,
    ROLLOUT,
    SALES,
    USAGE,
    N,
)
from support.examples import (
    FORECAST,
    PRODUCTS,
    RECIPES,
    Examples,
    assert_equal,
    bands,
    demand,
    sold,
    text_of,
)


@pytest.fixture(scope="module")
def examples(tmp_path_factory):
    return Examples(tmp_path_factory.mktemp("docs"))


@pytest.fixture
def built(examples):
    return examples.frame


@pytest.mark.every_platform
@pytest.mark.parametrize("page", RECIPES)
def test_each_output_is_shown_as_it_is(examples, page):
    examples.assert_outputs_shown(page)


@pytest.mark.parametrize("page", RECIPES)
def test_each_recipe_is_short_and_is_in_the_index(page):
    text = text_of(f"docs/{page}.md")
    for block in re.findall(r"^```sql\n--.*?\n(.*?)^```", text, re.M | re.S):
        assert block.count("\n") <= 10, block
    for recipe in text.split("\n## ")[1:]:
        assert "```\n\n|" in recipe, f"no output is shown for {recipe}"
        anchor = re.sub(r"[^\w -]", "", recipe.partition("\n")[0]).lower().replace(" ", "-")
        assert f"({page}.md#{anchor})" in text_of("docs/recipes.md")


def with_interval(fit, term):
    return [fit.params[term], *fit.conf_int().loc[term]]


def clustered(column):
    return {"cov_type": "cluster", "cov_kwds": {"groups": column}, "use_t": True}


def trend(account, formula="gigabytes ~ t", days=N, **options):
    return smf.ols(formula, USAGE[(USAGE.account == account) & (USAGE.t < days)]).fit(**options)


def with_store_and_week(rows):
    """Estimate, interval and p-value. Stores are nested in the clusters, so K leaves them out."""
    errors = clustered(rows.store)
    errors["cov_kwds"]["use_correction"] = False
    fit = smf.ols("y ~ x + C(store) + C(week)", rows).fit(**errors)
    n, g, k = len(rows), rows.store.nunique(), 1 + rows.week.nunique()
    b, error = fit.params.x, np.sqrt(fit.cov_params().x.x * g / (g - 1) * (n - 1) / (n - k))
    return [b, *stats.t.interval(0.95, g - 1, b, error), 2 * stats.t.sf(abs(b) / error, g - 1)]


NEWEY_WEST = {"cov_type": "HAC", "cov_kwds": {"maxlags": 14, "use_correction": True}, "use_t": True}


def test_elasticity(built):
    fits = [smf.ols("y ~ x", rows).fit(**clustered(rows.store)) for rows in map(sold, PRODUCTS)]
    assert_equal(built("elasticity").iloc[:, 1:4], [with_interval(fit, "x") for fit in fits])


def test_elasticity_with_store_and_week_effects(built):
    expected = [with_store_and_week(sold(product))[:3] for product in PRODUCTS]
    assert_equal(built("store_elasticity").iloc[:, 1:4], expected)


def test_difference_in_differences(built):
    rows = ROLLOUT.assign(y=ROLLOUT.revenue, x=ROLLOUT.is_live.astype(int))
    assert_equal(built("rollout_effect").iloc[0, :4], with_store_and_week(rows))


def test_readout(built):
    lifts, p_values = [], []
    for _, rows in EXPERIMENT.groupby("metric"):
        formula = "outcome ~ C(variant, Treatment('control')) + center(outcome_before)"
        fit = smf.ols(formula, rows).fit(cov_type="HC1", use_t=True)
        b, covariance = fit.params.to_numpy(), fit.cov_params().to_numpy()
        for k in (1, 2):
            lift = b[k] / b[0]
            gradient = (np.eye(4)[k] - lift * np.eye(4)[0]) / b[0]
            error = np.sqrt(gradient @ covariance @ gradient)
            lifts.append([lift, *stats.t.interval(0.95, fit.df_resid, lift, error)])
            p_values.append(fit.pvalues.iloc[k])
    assert_equal(built("readout")[["lift", "lift_low", "lift_high"]], lifts)
    assert_equal(built("readout").p_adjusted, multipletests(p_values, method="holm")[1])


def test_treatment_effect(built):
    fit = smf.ols("spend ~ variant + earlier_spend", ORDERS).fit(**clustered(ORDERS.customer))
    expected = [figure.iloc[1] for figure in (fit.params, fit.bse, fit.pvalues)]
    assert_equal(built("treatment_effect").iloc[0, :3], expected)


def test_levels_from_a_query_keep_their_reference(built):
    means = EXPERIMENT.query("metric == 'spend'").groupby("variant").outcome.mean()
    expected = [means.control, means.banner - means.control, means.coupon - means.control]
    assert_equal(built("variant_effects").estimate, expected)


def test_trend(built):
    expected = [with_interval(trend(account, **NEWEY_WEST), "t") for account in "ab"]
    assert_equal(built("usage_trend").iloc[:, 1:4], expected)


def test_forecast(built):
    expected = [bands(trend(account), {"t": [N + 29]}, 0.8)[FORECAST] for account in "ab"]
    assert_equal(built("usage_forecast")[FORECAST], expected)


def test_seasonal_forecast(built):
    fits = [trend(account, "gigabytes ~ t + C(t % 7)") for account in "ab"]
    expected = [bands(fit, {"t": np.arange(N, N + 7)}, 0.8)[FORECAST] for fit in fits]
    assert_equal(built("seasonal_forecast")[FORECAST], expected)


def test_chart(built):
    steps = np.linspace(0, N - 1 + 28, 50)
    chart = built("usage_chart").query("account == 'a'")
    assert_equal(chart.iloc[:, 2:7], bands(trend("a", **NEWEY_WEST), {"t": steps}))
    assert_equal((chart.x_time - USAGE.day[0]) / pd.Timedelta(days=1), steps)
    assert_equal(chart.is_extrapolation, steps > N - 1)


def test_back_transform(built):
    expected = []
    for product, price in PLANNED_PRICES.to_numpy():
        fit = demand(product)
        typical = np.exp(fit.predict(pd.DataFrame({"x": [np.log(price)]}))[0])
        expected.append([typical, typical * np.exp(fit.resid).mean()])
    assert_equal(built("planned_units")[["typical_units", "mean_units"]], expected)


def test_checks(built):
    fit = trend("a")
    influence = fit.get_influence()
    expected = [
        durbin_watson(fit.resid),
        het_breuschpagan(fit.resid, fit.model.exog)[1],
        stats.jarque_bera(fit.resid).pvalue,
        influence.cooks_distance[0].max(),
        np.sqrt(np.mean(influence.resid_press**2)),
    ]
    assert_equal(built("usage_checks").iloc[0, 1:], expected)


def test_predictors(built):
    fit = smf.ols("litres ~ age + height + weight + sex", PEOPLE).fit()
    table = anova_lm(fit, typ=2).iloc[:-1][["F", "PR(>F)"]]
    table["vif"] = [variance_inflation_factor(fit.model.exog, k) for k in range(1, 5)]
    assert_equal(built("lung_predictors").iloc[:, 1:], table.sort_index())


def test_held_out_accuracy(built):
    later = USAGE.query("account == 'a' and t >= 90").reset_index()
    forecast = bands(trend("a", days=90), later)
    errors = later.gigabytes - forecast.predicted
    covered = later.gigabytes.between(forecast.pred_low, forecast.pred_high)
    expected = [(errors**2).mean() ** 0.5, errors.mean(), covered.mean()]
    assert_equal(built("forecast_accuracy").iloc[0, 1:], expected)


def test_aic_on_the_same_rows(built):
    """R counts sigma as a parameter, and statsmodels does not."""
    fits = [smf.ols(f"litres ~ age + height{x}", PEOPLE.dropna()).fit() for x in ("+ weight", "")]
    assert_equal(built("lung_models")[["n_obs", "aic"]], [[fit.nobs, fit.aic + 2] for fit in fits])


def test_drift_alarm(examples, built):
    assert examples.build("elasticity_is_stable").status == "warn"
    expected = [demand("tea", sales).params.x for sales in (RECENT_SALES, SALES)]
    assert_equal(built("elasticity_is_stable")[["estimate", "compared_estimate"]], expected)


def test_percent_of_predicted(built):
    patients = PEOPLE[~PEOPLE.is_healthy]
    norm = smf.ols("litres ~ age + height + sex", PEOPLE[PEOPLE.is_healthy]).fit()
    expected = 100 * patients.litres / norm.predict(patients)
    assert_equal(built("lung_function").percent_of_predicted, expected)


def test_expressions_as_terms(built):
    people = PEOPLE.assign(age=PEOPLE.age - 50, height=PEOPLE.height - 170)
    b = smf.ols("litres ~ age * height + I(age ** 2)", people).fit().params
    expected = b[["age", "age:height", "I(age ** 2)", "height", "Intercept"]]
    assert_equal(built("lung_curve").estimate, expected)


def test_wide_output(built):
    b = smf.ols("litres ~ age + height", PEOPLE[PEOPLE.sex == "female"]).fit().params
    assert_equal(built("wide_coefficients").loc[0, ["intercept", "age", "height"]], b)
