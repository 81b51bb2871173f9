"""The docs' examples, built by dbt, and figures from statsmodels to compare them with."""

import re
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
import statsmodels.formula.api as smf
from pytest import approx

from support.docs import assert_shown, files_on, outputs_on, write_files
from support.example_data import SALES, SEEDS
from support.project import REPO, Project

GUIDES = ["tutorial", "reading-a-result", "your-project", "migrating", "reference"]
RECIPES = [f"recipes/{page.stem}" for page in sorted(REPO.glob("docs/recipes/*.md"))]
DRIFT_TEST = "elasticity_is_stable"
FORECAST = ["predicted", "pred_low", "pred_high"]
PRODUCTS = ["jam", "tea"]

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
    """One project with all the pages' files, even those marked "(DuckDB only)" or the like.

    A page is built when one of its models is first read.
    """

    def __init__(self, root):
        super().__init__(root)
        self.pages = {page: self.root / f"{page}.txt" for page in GUIDES + RECIPES}
        for page, copy in self.pages.items():
            text = text_of(f"docs/{page}.md")
            self.write(copy, re.sub(r"^(-- \S+\.sql) \(.*\)$", r"\1", text, flags=re.M))
            write_files(self, copy)
        for name, frame in SEEDS.items():
            self.write(f"seeds/{name}.csv", frame.to_csv(index=False))
        utils = self.add_package("dbt_utils")
        self.write(utils / "dbt_project.yml", "name: dbt_utils\n")
        self.write(utils / "macros/get_column_values.sql", GET_COLUMN_VALUES)
        self.configure(models={"+materialized": "table"})
        self.results = {}

    def build(self, name):
        """The result of a model or test, from a build of the page that shows it."""
        if name not in self.results:
            shows_it = re.compile(rf"^-- models/{name}\.sql| name: {name}$", re.M)
            page = next(copy for copy in self.pages.values() if shows_it.search(text_of(copy)))
            models = [f"+{Path(path).stem}" for path in files_on(page) if path.endswith(".sql")]
            tests = [f"+{DRIFT_TEST}"] if DRIFT_TEST in text_of(page) else []
            selected = ["--indirect-selection", "cautious", "--select", *models, *tests]
            results = self.run("build", *selected)
            self.results |= {result.node.name: result for result in results}
        return self.results[name]

    def rows(self, name):
        """Those of a model, or those that a test returns."""
        node = self.build(name).node
        query = node.compiled_code if name == DRIFT_TEST else f"from {name}"
        with duckdb.connect(self.database, read_only=True) as client:
            return client.sql(query).order("all").to_arrow_table().to_pylist()

    def frame(self, name):
        return pd.DataFrame(self.rows(name))

    def assert_outputs_shown(self, page):
        """A table that ends in a row of "…" shows the first rows."""
        for path, shown in outputs_on(self.pages[page]).items():
            rows = self.rows(Path(path).stem if path.endswith(".sql") else DRIFT_TEST)
            if "…" in shown[-1].values():
                shown = shown[:-1]
                rows = rows[: len(shown)]
            assert_shown(shown, rows)


def assert_equal(found, expected):
    __tracebackhide__ = True
    assert np.ravel(found).astype(float) == approx(np.ravel(expected).astype(float), rel=1e-7)


def bands(fit, rows, level=0.95):
    frame = fit.get_prediction(pd.DataFrame(rows)).summary_frame(1 - level).drop(columns="mean_se")
    return frame.set_axis(["predicted", "conf_low", "conf_high", "pred_low", "pred_high"], axis=1)


def sold(product, sales=SALES):
    rows = sales[(sales["product"] == product) & (sales.units > 0)]
    return rows.assign(y=np.log(rows.units), x=np.log(rows.price))


def demand(product, sales=SALES):
    return smf.ols("y ~ x", sold(product, sales)).fit()
