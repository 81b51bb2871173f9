"""Weights, categories, groups and robust errors together, in each verb, against statsmodels."""

import numpy as np
import pandas as pd
import pytest

from support.calls import Model, few_on_spark, load
from support.figures import DIAGNOSTICS, expect, nulls, one, where
from support.sales import (
    CLUSTERED,
    GROUPED,
    HC0,
    HC1,
    HC2,
    HC3,
    NARROW,
    ONE,
    ORIGIN,
    SALES,
    WEIGHTED,
    WIDE,
    arrow,
    groups_of,
)
from support.textbook import Textbook

COMBINATIONS = {
    "one weighted": ONE | WEIGHTED | GROUPED,
    "one weighted hc2 origin": ONE | WEIGHTED | HC2 | ORIGIN,
    "one clustered": ONE | CLUSTERED | GROUPED,
    "two levels hc1": {"x": ["size"], "categorical": {"size": [20, 10]}} | HC1,
    "narrow origin": NARROW | ORIGIN | GROUPED,
    "narrow weighted hc0": NARROW | WEIGHTED | HC0,
    "narrow weighted hc3": NARROW | WEIGHTED | HC3 | GROUPED,
    "narrow weighted clustered origin": NARROW | WEIGHTED | CLUSTERED | ORIGIN | GROUPED,
    "wide weighted origin": WIDE | WEIGHTED | ORIGIN,
    "wide weighted hc1": WIDE | WEIGHTED | HC1 | GROUPED,
    "wide hc2": WIDE | HC2 | GROUPED,
    "wide hc3 origin": WIDE | HC3 | ORIGIN,
    "wide weighted clustered": WIDE | WEIGHTED | CLUSTERED | GROUPED,
}


@pytest.fixture(scope="module")
def table(warehouse):
    return load(warehouse, arrow(SALES))


@pytest.fixture(scope="module", params=few_on_spark(COMBINATIONS, "wide weighted clustered"))
def combination(request, warehouse, table):
    """A stored fit, and each group's key, row ids and expected results."""
    options = {name: value for name, value in request.param.items() if name != "group_by"}
    groups = [
        (key, rows.id, Textbook(rows, "y", **options)) for key, rows in groups_of(request.param)
    ]
    return Model(warehouse, table, y="y", df="conventional", **request.param), groups


def test_fit(combination):
    model, groups = combination
    for key, _, textbook in groups:
        expect(one(model.fit, **key), 1e-7, **textbook.fit())


def test_coefficients(combination):
    model, groups = combination
    for key, _, textbook in groups:
        terms = sorted(where(model.coefficients(level=0.9), **key), key=lambda t: t["term_index"])
        for term, expected in zip(terms, textbook.coefficients(0.9), strict=True):
            expect(term, 1e-8, **expected)


def test_predict(combination):
    model, groups = combination
    rows = model.predict(level=0.8)
    for _, ids, textbook in groups:
        for id_, expected in zip(ids, textbook.predict(0.8), strict=True):
            expect(one(rows, id=id_), 1e-8, is_extrapolation=False, **expected)


def test_residuals(combination):
    model, groups = combination
    rows = model.residuals()
    for _, ids, textbook in groups:
        for id_, expected in zip(ids, textbook.residuals(), strict=True):
            expect(one(rows, id=id_), 1e-8, **expected)


def test_evaluate(combination):
    model, groups = combination
    for key, _, textbook in groups:
        expect(one(model.evaluate(level=0.8), **key), 1e-8, **textbook.evaluate(0.8))


@pytest.mark.duckdb_only
def test_a_row_without_a_weight_or_a_cluster_is_dropped(warehouse):
    rows = SALES.astype({"customer": "Int64"})
    rows.loc[:3, "w"] = [0, np.nan, np.inf, 0]
    rows.loc[3:5, "customer"] = None
    rows.loc[0, ["customer", "x1"]] = [99, 1000]  # Neither a cluster nor part of the range.
    model = Model(warehouse, arrow(rows), y="y", df="conventional", **ONE, **WEIGHTED, **CLUSTERED)

    textbook = Textbook(SALES[6:], "y", **ONE, **WEIGHTED, **CLUSTERED)
    expect(one(model.fit), n_dropped=6, **textbook.fit())
    beyond = one(model.predict(), id=0)
    expect(beyond, is_extrapolation=True, **nulls("pred_low", "pred_high"))
    expect(one(model.residuals(), id=0), predicted=beyond["predicted"], **nulls(*DIAGNOSTICS))


@pytest.mark.duckdb_only
def test_fifty_terms(warehouse):
    random = np.random.default_rng(50)
    x = [f"x{i}" for i in range(50)]
    rows = pd.DataFrame(random.normal(1, 2, (120, 50)), columns=x)
    rows = rows.assign(y=rows.sum(axis=1) + random.normal(0, 9, 120), id=rows.index)
    model, textbook = Model(warehouse, arrow(rows), y="y", x=x), Textbook(rows, "y", x)

    expect(one(model.fit), 1e-8, **textbook.fit())
    for term in textbook.coefficients():
        expect(one(model.coefficients(), term=term["term"]), 1e-8, **term)
    predictions = model.predict()
    for id_, expected in enumerate(textbook.predict()):
        expect(one(predictions, id=id_), 1e-8, **expected)
