"""The recipes, built by dbt and compared with statsmodels and with the pages' tables."""

import re

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from scipy import stats
from scipy.linalg import toeplitz
from scipy.signal import lfilter
from statsmodels.stats.api import anova_lm, durbin_watson, het_breuschpagan, multipletests
from statsmodels.stats.outliers_influence import variance_inflation_factor

from support.event_loops import effect
from support.example_data import (
    CALENDAR,
    CHAIN_SALES,
    DAILY_ORDERS,
    EXPERIMENT,
    MARKETING,
    ORDERS,
    PEOPLE,
    PLANNED_PRICES,
    REGIONAL_SALES,
    ROLLOUT,
    TRAFFIC,
    USAGE,
    VISITORS,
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


def term_df(fit, term, units=None, lags=0):
    """A term's degrees of freedom, where its errors are alike within `units`, by default rows."""
    shares = pd.Series(fit.model.pinv_wexog[fit.model.exog_names.index(term)] ** 2)
    totals = shares.to_numpy() if units is None else shares.groupby(np.array(units)).sum().values
    nearness = toeplitz(np.maximum(0, 1 - np.arange(len(totals)) / (lags + 1)))
    n_units = round(totals.sum() ** 2 / (totals @ nearness @ totals))
    conventional = min(len(totals) - 1, fit.df_resid)
    return conventional if n_units >= 200 else min(n_units - 1, conventional)


def with_interval(fit, term, units=None, lags=0):
    b, df = fit.params[term], term_df(fit, term, units, lags)
    return [b, *stats.t.interval(0.95, df, b, fit.bse[term])]


def clustered(column):
    return {"cov_type": "cluster", "cov_kwds": {"groups": column}, "use_t": True}


def trend(account, formula="gigabytes ~ t", days=N, **options):
    return smf.ols(formula, USAGE[(USAGE.account == account) & (USAGE.t < days)]).fit(**options)


def with_store_and_week(rows):
    """Estimate and interval. Stores are nested in the clusters, so K leaves them out."""
    errors = clustered(rows.store)
    errors["cov_kwds"]["use_correction"] = False
    fit = smf.ols("y ~ x + C(store) + C(week)", rows).fit(**errors)
    n, g, k = len(rows), rows.store.nunique(), 1 + rows.week.nunique()
    b, error = fit.params.x, np.sqrt(fit.cov_params().x.x * g / (g - 1) * (n - 1) / (n - k))
    return [b, *stats.t.interval(0.95, term_df(fit, "x", rows.store), b, error)]


HC1 = {"cov_type": "HC1", "use_t": True}
NEWEY_WEST = {"cov_type": "HAC", "cov_kwds": {"maxlags": 14, "use_correction": True}, "use_t": True}


def test_elasticity(built):
    expected = [
        with_interval(smf.ols("y ~ x", rows).fit(**clustered(rows.store)), "x", rows.store)
        for rows in map(sold, PRODUCTS)
    ]
    assert_equal(built("elasticity").iloc[:, 1:4], expected)


def test_elasticity_with_store_and_week_effects(built):
    expected = [with_store_and_week(sold(product)) for product in PRODUCTS]
    assert_equal(built("store_elasticity").iloc[:, 1:4], expected)


def test_a_staggered_rollout(built):
    panel = ROLLOUT.set_axis(["unit", "period", "live", "y"], axis=1)
    figures = ["n_treated", "estimate", "conf_low", "conf_high"]
    pooled = built("rollout_effect").set_index("phase")
    by_week = built("rollout_by_week").set_index("periods_since")
    for row, distances, truth in [
        (pooled.loc["before"], [-3, -2], 0),
        (pooled.loc["after"], [0, 1, 2, 3, 4], 8),
        (by_week.loc[0], [0], 4),
        (by_week.loc[4], [4], 12),
    ]:
        expected = effect(panel, distances)
        assert_equal(row[figures], [expected[name] for name in figures])
        assert row.conf_low < truth < row.conf_high


def test_conversion(built):
    rates = VISITORS.groupby("variant").converted.mean()
    fit = smf.ols("I(1 * converted) ~ variant", VISITORS).fit(**HC1)
    expected = [*rates, *with_interval(fit, "variant[T.new]"), rates.new / rates.control - 1]
    assert_equal(built("conversion").iloc[0, :6], expected)


def test_a_ratio_metric_has_the_delta_methods_interval(built):
    ratios, shares = [], []
    for _, arm in VISITORS.groupby("variant"):
        ratios.append(arm.clicks.sum() / arm.sessions.sum())
        shares.append(((arm.clicks - ratios[-1] * arm.sessions) ** 2).sum() / arm.clicks.sum() ** 2)
    n, lift = len(VISITORS), ratios[1] / ratios[0] - 1
    error = (1 + lift) * np.sqrt(sum(shares) * n / (n - 2))
    found = built("clicks_per_session").iloc[0]
    assert_equal(found.iloc[:3], [*ratios, lift])
    assert_equal(found.iloc[3:5], stats.t.interval(0.95, n - 2, lift, error))


def test_cuped(built):
    fits = [smf.ols(f"spend ~ variant{x}", VISITORS).fit(**HC1) for x in ("+ spend_before", "")]
    found = built("cuped")
    assert_equal(found.iloc[:, 1:4], [with_interval(fit, "variant[T.new]") for fit in fits])
    widths = found.conf_high - found.conf_low
    assert widths[0] < widths[1] / 2


def test_effects_by_segment(built):
    fit = smf.ols("spend ~ variant * device + spend_before", VISITORS).fit(**HC1)
    tests = fit.t_test([[0, 1, 0, 0, 0], [0, 1, 0, 1, 0]])
    assert_equal(built("segment_effects").iloc[:, 1:4], np.c_[tests.effect, tests.conf_int()])


def test_elasticity_by_region(built):
    model = smf.ols("np.log(units) ~ 0 + region + region:np.log(price)", REGIONAL_SALES)
    found = built("regional_elasticity")
    assert_equal(found.elasticity, model.fit().params[3:])
    assert all((found.conf_low < [-1, -2, -1.2]) & (found.conf_high > [-1, -2, -1.2]))


def seasonal_terms(days):
    t = (days.day - pd.Timestamp("2025-03-01")).dt.days
    waves = [wave(2 * np.pi * k * t / 365.25) for k in (1, 2, 3) for wave in (np.sin, np.cos)]
    return np.column_stack([np.ones(len(t)), t, t.clip(lower=0), days.is_holiday, *waves])


def orders_forecast(fitted, days):
    fit = sm.OLS(fitted.orders, seasonal_terms(fitted)).fit()
    frame = fit.get_prediction(seasonal_terms(days)).summary_frame(0.2)
    return frame[["mean", "obs_ci_lower", "obs_ci_upper"]].to_numpy()


def test_forecast_with_a_bend_a_season_and_holidays(built):
    expected = orders_forecast(DAILY_ORDERS, CALENDAR[CALENDAR.day >= "2025-12-30"])
    assert_equal(built("orders_forecast")[FORECAST], expected)


def test_backtest(built):
    expected = []
    for start in range(len(DAILY_ORDERS) - 4 * 56, len(DAILY_ORDERS), 56):
        earlier, stretch = DAILY_ORDERS[:start], DAILY_ORDERS[start : start + 56]
        predicted, low, high = orders_forecast(earlier, stretch).T
        misses = [stretch.orders - guess for guess in (predicted, earlier.orders[-56:].mean())]
        rmses = [np.sqrt(np.mean(miss**2)) for miss in misses]
        expected.append([*rmses, misses[0].sum(), stretch.orders.between(low, high).mean()])
    assert_equal(built("orders_backtest").iloc[:, 2:6], expected)


def with_adstock(decay):
    return MARKETING.assign(tv_adstock=lfilter([1], [1, -decay], MARKETING.tv))


def test_adstock_finds_the_decay(built):
    formula = "revenue ~ tv_adstock + search + price"
    expected = [smf.ols(formula, with_adstock(d)).fit().aic + 2 for d in (0.2, 0.4, 0.6, 0.8)]
    assert_equal(built("adstock_decay").aic, expected)
    assert np.argmin(expected) == 2


MIX = with_adstock(0.6)
SPLINE = "cr(search, knots=[20], lower_bound=2, upper_bound=50)"
MIX_FIT = smf.ols(f"revenue ~ 0 + {SPLINE} + tv_adstock + price", MIX).fit()


def mix_change(start, **changes):
    """The change in each week's prediction from `start` to the same rows with `changes`."""
    return MIX_FIT.predict(start.assign(**changes)) - MIX_FIT.predict(start)


def test_diminishing_returns(built):
    at = MIX[:4].assign(search=np.array([5, 20, 35, 50]) - 5e-4)
    expected = mix_change(at, search=at.search + 1e-3) / 1e-3
    assert_equal(built("marginal_returns").marginal_return, expected)
    assert expected.is_monotonic_decreasing


def test_contributions(built):
    expected = [-mix_change(MIX, **{channel: 0}).sum() for channel in ("search", "tv_adstock")]
    assert_equal(built("channel_contributions").revenue, expected)


def test_what_drove_the_change(built):
    first, second = MIX[:52], MIX[52:]
    names = ["price", "search", "tv_adstock"]
    expected = [mix_change(first, **{name: second[name].to_numpy()}).mean() for name in names]
    assert_equal(built("revenue_drivers").change, expected)


def test_anomaly_alerts(built):
    outage = TRAFFIC.index[TRAFFIC.day == "2026-03-12"][0]
    fit = smf.ols("orders ~ visits", TRAFFIC[outage - 28 : outage]).fit()
    expected = bands(fit, TRAFFIC.loc[[outage]], 0.999)[FORECAST]
    assert_equal(built("order_alerts")[FORECAST], expected)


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
            df = term_df(fit, fit.params.index[k])
            lifts.append([lift, *stats.t.interval(0.95, df, lift, error)])
            p_values.append(2 * stats.t.sf(abs(fit.tvalues.iloc[k]), df))
    assert_equal(built("readout")[["lift", "lift_low", "lift_high"]], lifts)
    assert_equal(built("readout").p_adjusted, multipletests(p_values, method="holm")[1])


def test_treatment_effect(built):
    fit = smf.ols("spend ~ variant + earlier_spend", ORDERS).fit(**clustered(ORDERS.customer))
    term = "variant[T.treatment]"
    p_value = 2 * stats.t.sf(fit.tvalues[term], term_df(fit, term, ORDERS.customer))
    expected = [fit.params[term], fit.bse[term], p_value]
    assert_equal(built("treatment_effect").iloc[0, :3], expected)


def test_levels_from_a_query_keep_their_reference(built):
    means = EXPERIMENT.query("metric == 'spend'").groupby("variant").outcome.mean()
    expected = [means.control, means.banner - means.control, means.coupon - means.control]
    assert_equal(built("variant_effects").estimate, expected)


def test_trend(built):
    expected = [with_interval(trend(account, **NEWEY_WEST), "t", lags=14) for account in "ab"]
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
    expected = []
    for weeks in ("week > 39", "week <= 39"):
        rows = sold("tea", CHAIN_SALES.query(weeks))
        fit = smf.ols("y ~ x", rows).fit(cov_type="cluster", cov_kwds={"groups": rows.week})
        expected += [fit.params.x, fit.bse.x]
    columns = ["estimate", "std_error", "compared_estimate", "compared_std_error"]
    assert_equal(built("elasticity_is_stable")[columns], expected)


def test_percent_of_predicted(built):
    patients = PEOPLE[~PEOPLE.is_healthy]
    norm = smf.ols("litres ~ age + height + sex", PEOPLE[PEOPLE.is_healthy]).fit()
    expected = 100 * patients.litres / norm.predict(patients)
    assert_equal(built("lung_function").percent_of_predicted, expected)


def test_a_polynomial_and_an_interaction(built):
    b = smf.ols("litres ~ I(age - 50) + I((age - 50) ** 2) + height * sex", PEOPLE).fit().params
    order = ["I(age - 50)", "I((age - 50) ** 2)", "height", "height:sex[T.male]"]
    assert_equal(built("lung_curve").estimate, b[[*order, "Intercept", "sex[T.male]"]])


def test_wide_output(built):
    b = smf.ols("litres ~ age + height", PEOPLE[PEOPLE.sex == "female"]).fit().params
    assert_equal(built("wide_coefficients").loc[0, ["intercept", "age", "height"]], b)
