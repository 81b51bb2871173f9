"""The examples in the docs, built by dbt and compared with statsmodels."""

import re

import duckdb
import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from pytest import approx

from support.docs import files_on, write_files
from support.project import REPO, Project

RNG = np.random.default_rng(0)
N = 120
SALES = pd.DataFrame({"product": ["tea", "jam"] * (N // 2), "price": RNG.uniform(2, 9, N)})
SALES["units"] = 90 * SALES.price**-1.5 * RNG.lognormal(0, 0.2, N)
USAGE = pd.DataFrame({"account": "a", "day": pd.date_range("2026-01-01", periods=N), "t": range(N)})
USAGE["gigabytes"] = 5 + 0.1 * USAGE.t + RNG.normal(size=N)
ORDERS = pd.DataFrame({"customer": np.arange(N) // 4, "earlier_spend": RNG.uniform(0, 50, N)})
ORDERS["variant"] = np.where(ORDERS.customer % 2, "treatment", "control")
ORDERS["spend"] = ORDERS.earlier_spend + 3 * (ORDERS.customer % 2) + RNG.normal(0, 4, N)
PEOPLE = pd.DataFrame(
    {
        "person": range(N),
        "age": RNG.uniform(20, 80, N),
        "height": RNG.normal(170, 9, N),
        "sex": RNG.choice(["female", "male"], N),
        "is_healthy": np.arange(N) >= 10,
    }
).eval("litres = 0.04 * height - 0.03 * age - 2 + 0.3 * sin(person)")


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """Reads a model of one project that holds all the pages' files."""
    project = Project(tmp_path_factory.mktemp("docs"))
    for name, frame in {"sales": SALES, "usage": USAGE, "orders": ORDERS, "people": PEOPLE}.items():
        project.write(f"seeds/{name}.csv", frame.to_csv(index=False))
    for page in ["your-project", "recipes", "migrating"]:
        write_files(project, f"docs/{page}.md")
    project.run("build")
    with duckdb.connect(project.database, read_only=True) as client:
        yield lambda model: client.sql(f"from {model} order by all").df()


def demand(product):
    return smf.ols("np.log(units) ~ np.log(price)", SALES[SALES["product"] == product]).fit()


def test_a_shared_specification(built):
    tea = built("demand_coefficients").query("product == 'tea'")
    assert list(tea.estimate) == approx(list(demand("tea").params))
    standardised = [demand(p).get_influence().resid_studentized_internal for p in ("tea", "jam")]
    outliers = [r for r in np.concatenate(standardised) if abs(r) > 2]
    assert outliers and sorted(built("demand_outliers").std_residual) == approx(sorted(outliers))


def test_elasticity(built):
    jam, expected = built("elasticity").iloc[0], demand("jam")
    assert jam.elasticity == approx(expected.params.iloc[1])
    assert [jam.conf_low, jam.conf_high] == approx(list(expected.conf_int().iloc[1]))


def test_forecast(built):
    bands = (
        smf.ols("gigabytes ~ t", USAGE)
        .fit()
        .get_prediction(pd.DataFrame({"t": [N + 29]}))
        .summary_frame(0.2)
    )
    row = built("usage_forecast")[["predicted", "pred_low", "pred_high"]].iloc[0]
    assert list(row) == approx(list(bands[["mean", "obs_ci_lower", "obs_ci_upper"]].iloc[0]))


def test_treatment_effect(built):
    fit = smf.ols("spend ~ variant + earlier_spend", ORDERS).fit(
        cov_type="cluster", cov_kwds={"groups": ORDERS.customer}, use_t=True
    )
    expected = [figure.iloc[1] for figure in (fit.params, fit.bse, fit.pvalues)]
    assert list(built("treatment_effect").iloc[0]) == approx(expected)


def test_percent_of_predicted(built):
    patients = PEOPLE[~PEOPLE.is_healthy]
    norm = smf.ols("litres ~ age + height + sex", PEOPLE[PEOPLE.is_healthy]).fit()
    expected = 100 * patients.litres / norm.predict(patients)
    assert list(built("lung_function").percent_of_predicted) == approx(list(expected))


def test_expressions_as_terms(built):
    people = PEOPLE.assign(age=PEOPLE.age - 50)
    b = smf.ols("litres ~ age * height + I(age ** 2)", people).fit().params
    expected = b[["age", "age:height", "I(age ** 2)", "height", "Intercept"]]
    assert list(built("lung_curve").estimate) == approx(list(expected))


def test_held_out_accuracy(built):
    earlier, later = USAGE[USAGE.day < "2026-03-01"], USAGE[USAGE.day >= "2026-03-01"]
    errors = later.gigabytes - smf.ols("gigabytes ~ t", earlier).fit().predict(later)
    row = built("forecast_accuracy").iloc[0]
    assert [row.rmse, row.mean_error] == approx([(errors**2).mean() ** 0.5, errors.mean()])


def test_wide_and_long_output(built):
    b = smf.ols("litres ~ age + height", PEOPLE[PEOPLE.sex == "female"]).fit().params
    assert list(built("wide_coefficients").iloc[0][["intercept", "age", "height"]]) == approx(
        list(b)
    )
    long = built("long_output").query("sex == 'female'").set_index("variable_name").coefficient
    assert long.to_dict() == approx(b.rename({"Intercept": "const"}).to_dict())


def test_the_readme_shows_the_demos_own_models():
    for name, text in files_on("README.md").items():
        assert text == (REPO / name).read_text()


def test_the_reference_lists_each_verbs_columns(warehouse):
    columns = warehouse.compile(
        "{{ dbt_ols._output_columns().values() | map('join', '`, `') | join('\\n') }}"
    )
    page = (REPO / "docs/reference.md").read_text(encoding="utf-8")
    for listed in columns.splitlines():
        assert f"| `{listed}` |" in page


@pytest.mark.parametrize(
    "page", [REPO / "README.md", *sorted(REPO.glob("docs/*.md"))], ids=lambda p: p.name
)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(
        r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")
    ):
        text = (page.parent / path if path else page).read_text(encoding="utf-8")
        headings = [
            re.sub(r"[^\w -]", "", h).lower().replace(" ", "-")
            for h in re.findall(r"^#+ (.*)", text, re.M)
        ]
        assert not anchor or anchor in headings, (path, anchor)
