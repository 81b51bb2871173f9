"""The examples in the docs, built by dbt and compared with statsmodels and with the pages' tables.

test_examples.py builds them on each engine, and takes every frame here as a seed.
"""

import itertools
import json
import re

import duckdb
import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
import yaml
from pytest import approx
from scipy import stats
from scipy.signal import lfilter
from statsmodels.stats.api import anova_lm, durbin_watson, het_breuschpagan, multipletests
from statsmodels.stats.outliers_influence import variance_inflation_factor

from support.docs import assert_shown, files_on, outputs_on, write_files
from support.project import REPO, Project

PAGES = ["tutorial", "reading-a-result", "your-project", "recipes", "migrating", "reference"]
RNG = np.random.default_rng(0)
N = 120


def every(**columns):
    return pd.DataFrame(itertools.product(*columns.values()), columns=list(columns))


def shared_by(keys, spread):
    """A random number for each key."""
    return RNG.normal(0, spread, keys.max() + 1)[keys]


def sales_in(weeks, **elasticities):
    """Busy stores and busy weeks have higher prices, which hides part of the elasticity."""
    sales = every(product=elasticities, store=range(1, 31), week=weeks)
    demand = shared_by(sales.store, 0.25) + shared_by(sales.week, 0.15)
    sales["price"] = (4 * np.exp(0.3 * demand + RNG.normal(0, 0.2, len(sales)))).round(2)
    expected = 80 * np.exp(demand) * (sales.price / 4) ** sales["product"].map(elasticities)
    return sales.assign(units=(expected * RNG.lognormal(0, 0.15, len(sales))).round().astype(int))


BIOMASS = pd.read_csv(REPO / "seeds/biomass.csv")
SALES = sales_in(range(1, 9), jam=-1.5, tea=-1.5)
SALES.loc[[5, 300], "units"] = [0, 9]
RECENT_SALES = sales_in(range(9, 13), jam=-1.5, tea=-3)
PLANNED_PRICES = pd.DataFrame({"product": ["jam", "tea"], "price": [3.5, 4.5]})

ROLLOUT = every(store=range(30), week=range(1, 13)).eval("is_live = (store >= 15) & (week >= 7)")
ROLLOUT["revenue"] = RNG.normal(100 + ROLLOUT.store + 2 * ROLLOUT.week + 5 * ROLLOUT.is_live, 4)

EXPERIMENT = every(metric=["pages", "spend"], visitor=range(300))
EXPERIMENT["variant"] = ["banner", "control", "coupon"] * 200
EXPERIMENT["outcome_before"] = RNG.gamma(9, np.where(EXPERIMENT.metric == "spend", 4, 1))
EXPERIMENT["outcome"] = EXPERIMENT.outcome_before * RNG.gamma(25, 1 / 25, 600)
EXPERIMENT.loc[EXPERIMENT.eval("metric == 'spend' and variant == 'coupon'"), "outcome"] *= 1.12

USAGE = every(account="ab", t=range(N))
USAGE["day"] = pd.Timestamp("2026-01-01") + pd.to_timedelta(USAGE.t, "D")
USAGE["gigabytes"] = lfilter([1], [1, -0.6], RNG.normal(size=2 * N)) + 20
USAGE["gigabytes"] += 0.1 * USAGE.t * (USAGE.account == "a") - 3 * (USAGE.day.dt.day_of_week > 4)

ORDERS = pd.DataFrame({"customer": np.arange(2 * N) // 4})
ORDERS["earlier_spend"] = 30 + shared_by(ORDERS.customer, 8)
ORDERS["variant"] = np.where(ORDERS.customer % 2, "treatment", "control")
ORDERS["spend"] = RNG.normal(ORDERS.earlier_spend + 3 * (ORDERS.customer % 2), 4)
ORDERS["spend"] += shared_by(ORDERS.customer, 2)

PEOPLE = pd.DataFrame({"person": range(N), "sex": ["female", "male"] * (N // 2)})
PEOPLE["is_healthy"] = PEOPLE.person >= 3
PEOPLE["age"], PEOPLE["height"] = RNG.uniform(20, 80, N), RNG.normal(170, 9, N)
PEOPLE["weight"] = (PEOPLE.height - RNG.normal(95, 6, N)).where(PEOPLE.person % 6 > 0)
PEOPLE["litres"] = RNG.normal(0.04 * PEOPLE.height - 0.03 * PEOPLE.age - 2, 0.25)
PEOPLE.loc[0, "litres"] *= 0.7

GET_COLUMN_VALUES = """
{% macro get_column_values(table, column, order_by='count(*) desc', default=none) %}
  {% if not execute %}{% do return(default) %}{% endif %}
  {% set query = 'select ' ~ column ~ ' from ' ~ table ~ ' group by 1 order by ' ~ order_by %}
  {% do return(run_query(query).columns[0].values() | list) %}
{% endmacro %}
"""


def text_of(path):
    return (REPO / path).read_text(encoding="utf-8")


class Examples(Project):
    """One project with all the pages' files, even those marked "(DuckDB only)" or the like."""

    def __init__(self, root):
        super().__init__(root)
        self.page = self.root / "pages.txt"
        text = "\n".join(text_of(f"docs/{page}.md") for page in PAGES)
        self.write(self.page, re.sub(r"^(-- \S+\.sql) \(.*\)$", r"\1", text, flags=re.M))
        write_files(self, self.page)
        for name, frame in globals().items():
            if isinstance(frame, pd.DataFrame):
                self.write(f"seeds/{name.lower()}.csv", frame.to_csv(index=False))
        utils = self.add_package("dbt_utils")
        self.write(utils / "dbt_project.yml", "name: dbt_utils\n")
        self.write(utils / "macros/get_column_values.sql", GET_COLUMN_VALUES)
        self.configure(models={"+materialized": "table"})
        self.results = {result.node.name: result for result in self.run("build")}

    def rows(self, name):
        """Those of a model, or those that a test returns."""
        is_test = name == "elasticity_is_stable"
        query = self.results[name].node.compiled_code if is_test else f"from {name}"
        with duckdb.connect(self.database, read_only=True) as client:
            return client.sql(query).order("all").to_arrow_table().to_pylist()


@pytest.fixture(scope="module")
def examples(tmp_path_factory):
    return Examples(tmp_path_factory.mktemp("docs"))


@pytest.fixture
def built(examples):
    return lambda model: pd.DataFrame(examples.rows(model))


@pytest.mark.every_platform
def test_each_output_is_shown_as_it_is(examples):
    """A table that ends in a row of "…" shows some of the rows."""
    outputs = outputs_on(examples.page)
    recipes = re.findall(r"^-- (models/\w+(?<!_fit)\.sql)", text_of("docs/recipes.md"), re.M)
    assert set(recipes) - set(outputs) == {"models/recent_coefficients.sql"}
    for path, shown in outputs.items():
        rows = examples.rows(path[7:-4] if path.endswith(".sql") else "elasticity_is_stable")
        if "…" in shown[-1].values():
            shown = shown[:-1]
            rows = rows[: len(shown)]
        assert_shown(shown, rows)


def assert_equal(found, expected):
    __tracebackhide__ = True
    assert np.ravel(found).astype(float) == approx(np.ravel(expected).astype(float), rel=1e-7)


def with_interval(fit, term):
    return [fit.params[term], *fit.conf_int().loc[term]]


def bands(fit, rows, level=0.95):
    frame = fit.get_prediction(pd.DataFrame(rows)).summary_frame(1 - level).drop(columns="mean_se")
    return frame.set_axis(["predicted", "conf_low", "conf_high", "pred_low", "pred_high"], axis=1)


def clustered(column):
    return {"cov_type": "cluster", "cov_kwds": {"groups": column}, "use_t": True}


def sold(product, sales=SALES):
    rows = sales[(sales["product"] == product) & (sales.units > 0)]
    return rows.assign(y=np.log(rows.units), x=np.log(rows.price))


def demand(product, sales=SALES):
    return smf.ols("y ~ x", sold(product, sales)).fit()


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
FORECAST = ["predicted", "pred_low", "pred_high"]
PRODUCTS = ["jam", "tea"]


def test_the_tutorial(built):
    fit = smf.ols("plantAkg ~ rainL", BIOMASS).fit()
    assert_equal(
        built("biomass_fit").loc[0, ["slope", "r_squared"]], [fit.params.rainL, fit.rsquared]
    )
    assert_equal(built("biomass_predictions")[FORECAST], bands(fit, {"rainL": [12, 35]})[FORECAST])
    steps = np.linspace(BIOMASS.rainL.min(), BIOMASS.rainL.max(), 50)
    assert_equal(built("biomass_chart").iloc[:50, 2:], bands(fit, {"rainL": steps}))


def test_a_failed_test_keeps_the_tutorials_chart(project):
    write_files(project, "docs/tutorial.md")
    project.write("seeds/biomass.csv", text_of("seeds/biomass.csv"))
    stricter = files_on("docs/tutorial.md")["models/biomass.yml"].replace("0.25", "0.5")
    project.write("models/biomass.yml", stricter)
    results = project.invoke("build").result
    assert [result.failures for result in results if result.status == "fail"] == [1]
    assert "biomass_chart" in [result.node.name for result in results if result.status == "skipped"]


def test_a_stored_fit_and_its_readers(built):
    assert_equal(built("demand_coefficients").estimate, [demand(p).params for p in PRODUCTS])
    standardised = [demand(p).get_influence().resid_studentized_internal for p in PRODUCTS]
    outliers = [r for r in np.concatenate(standardised) if abs(r) > 3]
    assert outliers
    assert_equal(sorted(built("demand_outliers").std_residual), sorted(outliers))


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
    assert examples.results["elasticity_is_stable"].status == "warn"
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


def test_wide_and_long_output(built):
    b = smf.ols("litres ~ age + height", PEOPLE[PEOPLE.sex == "female"]).fit().params
    assert_equal(built("wide_coefficients").loc[0, ["intercept", "age", "height"]], b)
    long = built("long_output").query("sex == 'female'").set_index("variable_name").coefficient
    assert long.to_dict() == approx(b.rename({"Intercept": "const"}).to_dict())


def test_the_references_examples(built):
    fit = smf.ols("litres ~ age + height", PEOPLE).fit()
    test = fit.t_test("10 * age + 5 * height")
    assert_equal(built("older_and_taller").iloc[0, 1:], [*test.effect, *test.conf_int()[0]])
    expected = demand("tea").predict(pd.DataFrame({"x": [np.log(4.5)]}))
    assert_equal(built("tea_plans").predicted, expected)


def test_the_readme_shows_the_demos_own_models(examples):
    for name, text in files_on("README.md").items():
        assert text == text_of(name)
    shown = outputs_on("README.md")["models/biomass_coefficients.sql"]
    assert_shown(shown, examples.rows("biomass_coefficients"))


@pytest.fixture(scope="module")
def columns(warehouse):
    return json.loads(warehouse.compile("{{ tojson(dbt_ols._output_columns()) }}"))


def test_the_reference_lists_each_verbs_columns(columns):
    opening = text_of("docs/reference.md").split("\n## ")[0]
    rows = re.findall(r"^\| (`.*`) \| .* \| (`.*`) \|$", opening, re.M)
    listed = {v: re.findall(r"\w+", row) for verbs, row in rows for v in re.findall(r"\w+", verbs)}
    assert listed == columns


@pytest.mark.every_platform
@pytest.mark.duckdb_only
def test_a_consumer_gets_the_glossary_from_the_doc_blocks(columns, project):
    names = sorted(set(itertools.chain(*columns.values())))
    described = [{"name": n, "description": f"{{{{ doc('dbt_ols_{n}') }}}}"} for n in names]
    project.models(mine="select 1 as id")
    project.write(
        "models/mine.yml", yaml.dump({"models": [{"name": "mine", "columns": described}]})
    )
    project.run("compile")
    manifest = json.loads(text_of(project.root / "target/manifest.json"))
    found = manifest["nodes"]["model.consumer.mine"]["columns"]

    section = text_of("docs/reference.md").split("\n## Columns\n")[1].split("\n## ")[0]
    glossary = re.findall(r"^\| `(\w+)` \| (.*) \|$", section, re.M)
    assert sorted(glossary) == [(name, found[name]["description"].strip()) for name in names]
    assert text_of("macros/_columns.md").count("{% docs ") == len(names)


@pytest.mark.parametrize(
    "page",
    [REPO / "README.md", REPO / "CHANGELOG.md", *sorted(REPO.glob("docs/*.md"))],
    ids=lambda p: p.name,
)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text_of(page)):
        headings = [
            re.sub(r"[^\w -]", "", h).lower().replace(" ", "-")
            for h in re.findall(r"^#+ (.*)", text_of(page.parent / path if path else page), re.M)
        ]
        assert not anchor or anchor in headings, (path, anchor)
