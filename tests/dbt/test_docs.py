"""The guides and the reference: their examples, built by dbt, their tables and their links."""

import itertools
import json
import re

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
import yaml
from pytest import approx

from support.docs import assert_shown, files_on, outputs_on, write_files
from support.example_data import (
    BIOMASS,
    PEOPLE,
)
from support.examples import (
    FORECAST,
    GUIDES,
    PRODUCTS,
    Examples,
    assert_equal,
    bands,
    demand,
    text_of,
)
from support.project import REPO


@pytest.fixture(scope="module")
def examples(tmp_path_factory):
    return Examples(tmp_path_factory.mktemp("docs"))


@pytest.fixture
def built(examples):
    return examples.frame


@pytest.mark.every_platform
@pytest.mark.parametrize("page", GUIDES)
def test_each_output_is_shown_as_it_is(examples, page):
    examples.assert_outputs_shown(page)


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


def test_long_output(built):
    b = smf.ols("litres ~ age + height", PEOPLE[PEOPLE.sex == "female"]).fit().params
    long = built("long_output").query("sex == 'female'").set_index("variable_name").coefficient
    assert long.to_dict() == approx(b.rename({"Intercept": "const"}).to_dict())


def test_the_references_examples(built):
    fit = smf.ols("litres ~ age + height", PEOPLE).fit()
    test = fit.t_test("10 * age + 5 * height")
    assert_equal(built("older_and_taller").iloc[0, 1:], [*test.effect, *test.conf_int()[0]])
    pieces = fit.params[1:] * ([70, 180] - PEOPLE[["age", "height"]].mean())
    explained = built("why_so_few_litres").set_index("predictor").contribution
    assert_equal(explained[["baseline", "age", "height"]], [PEOPLE.litres.mean(), *pieces])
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
    project.run("compile", "--write-json")
    manifest = json.loads(text_of(project.root / "target/manifest.json"))
    found = manifest["nodes"]["model.consumer.mine"]["columns"]

    section = text_of("docs/reference.md").split("\n## Columns\n")[1].split("\n## ")[0]
    glossary = re.findall(r"^\| `(\w+)` \| (.*) \|$", section, re.M)
    assert sorted(glossary) == [(name, found[name]["description"].strip()) for name in names]
    assert text_of("macros/_columns.md").count("{% docs ") == len(names)


@pytest.mark.parametrize(
    "page",
    [REPO / "README.md", REPO / "CHANGELOG.md", *sorted(REPO.glob("docs/**/*.md"))],
    ids=lambda p: p.name,
)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text_of(page)):
        headings = [
            re.sub(r"[^\w -]", "", h).lower().replace(" ", "-")
            for h in re.findall(r"^#+ (.*)", text_of(page.parent / path if path else page), re.M)
        ]
        assert not anchor or anchor in headings, (path, anchor)
