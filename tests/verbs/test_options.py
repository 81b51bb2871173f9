"""Weights, categories, robust errors and ridge, alone and together, against statsmodels."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from support.calls import Model, few_on_spark, load
from support.figures import BANDS, DIAGNOSTICS, INFERENCE, LIKELIHOOD, expect, nulls, one, where
from support.textbook import Textbook, design

LEVELS = {"region": ["north", "east", "south"], "size": [20, 10]}

# Above six terms, the macros keep their matrices in lists instead of columns.
ONE = {"x": ["x1"]}
NARROW = {"x": ["x2", "region", "x1", "size"], "categorical": LEVELS}
WIDE = {"x": ["x5", "size", "x1", "x2", "region", "x3", "x4"], "categorical": LEVELS}

WEIGHTED = {"weights": "w"}
GROUPED = {"group_by": "shop"}
ORIGIN = {"intercept": False}
CLUSTERED = {"cluster": "customer"}
HC0, HC1, HC2, HC3 = ({"std_errors": f"hc{n}"} for n in range(4))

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


def sales(n=150):
    """Noise that grows with x1 and is shared by a customer's rows, so that each option matters."""
    random = np.random.default_rng(7)
    frame = pd.DataFrame({f"x{i}": random.normal(i, 1 + i / 2, n) for i in range(1, 6)})
    customer = random.integers(0, 20, n)
    frame = frame.assign(
        id=range(n),
        shop=random.choice(["a", "b"], n),
        region=random.choice(LEVELS["region"], n),
        size=random.choice(LEVELS["size"], n),
        w=random.lognormal(0, 1, n),
        customer=customer,
    )
    noise = random.normal(0, 1 + frame.x1.abs()) + random.normal(0, 2, 20)[customer]
    return frame.assign(y=4 + 2 * frame.x1 - frame.x2 + 3 * (frame.region == "east") + noise)


SALES = sales()


def arrow(frame):
    return pa.Table.from_pandas(frame, preserve_index=False)


@pytest.fixture(scope="module")
def table(warehouse):
    return load(warehouse, arrow(SALES))


def groups_of(specification):
    """Each group's key and rows."""
    if "group_by" not in specification:
        return [({}, SALES)]
    return [({"shop": shop}, rows) for shop, rows in SALES.groupby("shop")]


@pytest.fixture(scope="module", params=few_on_spark(COMBINATIONS, "wide weighted clustered"))
def combination(request, warehouse, table):
    """A stored fit, and each group's key, row ids and expected results."""
    options = {name: value for name, value in request.param.items() if name != "group_by"}
    groups = [
        (key, rows.id, Textbook(rows, "y", **options)) for key, rows in groups_of(request.param)
    ]
    return Model(warehouse, table, y="y", **request.param), groups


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
    model = Model(warehouse, arrow(rows), y="y", **ONE, **WEIGHTED, **CLUSTERED)

    textbook = Textbook(SALES[6:], "y", **ONE, **WEIGHTED, **CLUSTERED)
    expect(one(model.fit), n_dropped=6, **textbook.fit())
    beyond = one(model.predict(), id=0)
    expect(beyond, is_extrapolation=True, **nulls("pred_low", "pred_high"))
    expect(one(model.residuals(), id=0), predicted=beyond["predicted"], **nulls(*DIAGNOSTICS))


@pytest.mark.duckdb_only
@pytest.mark.parametrize("errors", [HC3, CLUSTERED], ids=["hc3", "clustered"])
def test_robust_errors_are_those_of_the_fit_without_a_collinear_term(warehouse, table, errors):
    x = {"x1": "x1", "twice": "2 * x1", "x2": "x2"}
    model = Model(warehouse, table, y="y", x=x, **errors)
    textbook = Textbook(SALES, "y", ["x1", "x2"], **errors)
    expect(one(model.fit), **textbook.fit() | {"fit_status": "collinear", "dropped_terms": "twice"})
    expect(one(model.coefficients(), term="twice"), estimate=None, **nulls(*INFERENCE))
    for term in textbook.coefficients():
        expect(one(model.coefficients(), term=term["term"]), **term)


@pytest.mark.duckdb_only
@pytest.mark.parametrize("terms", [NARROW, WIDE], ids=["narrow", "wide"])
def test_fewer_clusters_than_terms_give_errors_but_no_wald_test(warehouse, terms):
    rows = SALES.assign(customer=SALES.customer % 3)
    model = Model(warehouse, arrow(rows), y="y", **terms, **CLUSTERED)
    expect(one(model.fit), fit_status="ok", f_statistic=None, p_value=None)
    for term in Textbook(rows, "y", **terms, **CLUSTERED).coefficients():
        expect(one(model.coefficients(), term=term["term"]), 1e-8, **term)


@pytest.mark.duckdb_only
@pytest.mark.parametrize("errors", [HC2, HC3], ids=["hc2", "hc3"])
def test_a_row_of_leverage_one_leaves_hc2_and_hc3_undefined(warehouse, errors):
    rows = SALES.assign(region=["south"] + ["north", "east"] * 74 + ["east"])
    model = Model(warehouse, arrow(rows), y="y", **NARROW, **errors)
    expect(one(model.fit), fit_status="no_std_errors", f_statistic=None, p_value=None)
    for term in Textbook(rows, "y", **NARROW).coefficients():
        row = one(model.coefficients(), term=term["term"])
        expect(row, estimate=term["estimate"], **nulls(*INFERENCE))


def ridge_estimates(rows, x, ridge, categorical=None, intercept=True, weights=None, **_):
    """(X'WX + n·diag(penalties))⁻¹·X'Wy, with the model matrix."""
    if not isinstance(ridge, dict):
        ridge = dict(zip(x, np.broadcast_to(ridge, len(x)), strict=True))
    matrix = design(rows, x, categorical, intercept)
    penalties = [ridge.get(term.partition("=")[0], 0) for term in matrix]
    weighted = matrix.mul(rows[weights] if weights else 1, axis=0).T
    equations = weighted @ matrix + len(rows) * np.diag(penalties)
    return pd.Series(np.linalg.solve(equations, weighted @ rows.y), matrix.columns), matrix


RIDGES = {
    "one": ONE | {"ridge": 0.5},
    "narrow by list": NARROW | WEIGHTED | GROUPED | {"ridge": [0.1, 2, 0, 1e-3]},
    "narrow by name": NARROW | ORIGIN | {"ridge": {"region": 0.2, "x1": 3}},
    "wide": WIDE | WEIGHTED | GROUPED | {"ridge": 0.3},
}


@pytest.mark.parametrize("options", few_on_spark(RIDGES, "narrow by list"))
def test_ridge_matches_its_closed_form_and_claims_no_inference(warehouse, table, options):
    model = Model(warehouse, table, y="y", **options)
    predictions = model.predict()
    for key, rows in groups_of(options):
        estimates, matrix = ridge_estimates(rows, **options)
        no_tests = nulls("f_statistic", "p_value", *LIKELIHOOD)
        expect(one(model.fit, **key), fit_status="ok", **no_tests)
        for term, estimate in estimates.items():
            row = one(model.coefficients(), **key, term=term)
            expect(row, estimate=estimate, **nulls(*INFERENCE))
        for id_, predicted in (matrix @ estimates).items():
            expect(one(predictions, id=id_), predicted=predicted, **nulls(*BANDS))


@pytest.mark.duckdb_only
def test_ridge_keeps_dependent_and_constant_terms_and_reports_the_true_r_squared(warehouse):
    rows = SALES.assign(twin=SALES.x1, fixed=3.0)
    options = {"x": ["x1", "twin", "fixed"], "ridge": 0.5}
    model = Model(warehouse, arrow(rows), y="y", **options)
    estimates, matrix = ridge_estimates(rows, **options)
    r_squared = 1 - (rows.y - matrix @ estimates).var() / rows.y.var()
    expect(one(model.fit), fit_status="ok", dropped_terms=None, r_squared=r_squared)
    for term, estimate in estimates.round(12).items():
        expect(one(model.coefficients(), term=term), estimate=estimate)


@pytest.mark.duckdb_only
def test_a_penalty_of_zero_is_least_squares(warehouse, table):
    model = Model(warehouse, table, y="y", **ONE, ridge=0)
    expect(one(model.fit), **Textbook(SALES, "y", **ONE).fit())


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
