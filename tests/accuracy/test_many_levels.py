"""Categories of up to 200 terms, alone and together, against statsmodels."""

import numpy as np
import pandas as pd
import pytest

from support.calls import Call, Model, few_on_spark, load, store
from support.figures import expect, one, where
from support.messages import assert_refused
from support.textbook import Textbook

LEVELS = {
    "week": list(range(1, 53)),
    "weekday": ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"],
    "region": ["north", "south", "east", "west"],
    "store": [f"store {n}" for n in range(200)],
}


def sales(n=1600):
    """Each half of the rows, `g`, has every level at least four times."""
    random = np.random.default_rng(4)
    frame = pd.DataFrame({"id": range(n), "g": np.arange(n) // (n // 2), "y": 0.0})
    for name, levels in LEVELS.items():
        codes = np.concatenate([random.permutation(n // 2) % len(levels) for _ in range(2)])
        frame[name] = np.array(levels)[codes]
        frame["y"] += random.normal(0, 1, len(levels))[codes]
    frame["price"], frame["w"] = random.normal(5, 1, n), random.uniform(0.5, 2, n)
    frame["customer"], frame["t"] = random.integers(0, 700, n), random.integers(0, 4, n)
    return frame.assign(y=frame.y + 30 - 2 * frame.price + random.normal(0, frame.price / 5))


SALES = sales()


def terms(*x):
    return {"x": list(x), "categorical": {name: LEVELS[name] for name in x if name in LEVELS}}


WEEKS, TOGETHER = terms("price", "week"), terms("weekday", "price", "week", "region")
MODELS = {
    "52 terms": WEEKS,
    "52 terms, hc1": WEEKS | {"std_errors": "hc1"},
    "only levels, no intercept": terms("week") | {"intercept": False, "std_errors": "hc2"},
    "together, weights": TOGETHER | {"weights": "w"},
    "together, hc3": TOGETHER | {"weights": "w", "std_errors": "hc3"},
    "together, clusters": TOGETHER | {"cluster": "customer"},
    "200 terms": terms("store", "price"),
}


@pytest.fixture(scope="module")
def table(warehouse):
    return load(warehouse, SALES.to_dict("list"))


@pytest.fixture(scope="module", params=few_on_spark(MODELS, "52 terms"))
def fitted(request, warehouse, table):
    textbooks = {g: Textbook(rows, "y", **request.param) for g, rows in SALES.groupby("g")}
    return Model(
        warehouse, table, y="y", group_by="g", df="conventional", **request.param
    ), textbooks


def assert_terms(rows, textbook):
    ordered = sorted(rows, key=lambda row: row["term_index"])
    for row, expected in zip(ordered, textbook.coefficients(), strict=True):
        expect(row, 1e-8, **expected)


def test_fit_and_coefficients(fitted):
    model, textbooks = fitted
    for g, textbook in textbooks.items():
        expect(one(model.fit, g=g), 1e-8, **textbook.fit())
        assert_terms(where(model.coefficients(), g=g), textbook)


@pytest.mark.parametrize("verb", ["predict", "residuals"])
def test_scoring(fitted, verb):
    model, textbooks = fitted
    expected = [row for textbook in textbooks.values() for row in getattr(textbook, verb)()]
    for row, figures in zip(model.read(verb).sort_by("id").to_pylist(), expected, strict=True):
        expect(row, 1e-8, **figures)


def test_evaluate(fitted):
    model, textbooks = fitted
    for g, textbook in textbooks.items():
        expect(one(model.evaluate(), g=g), 1e-8, **textbook.evaluate())


@pytest.mark.duckdb_only
@pytest.mark.parametrize(
    ("name", "window"), [("together, weights", None), ("52 terms", 3), ("200 terms", 3)]
)
def test_moments_and_their_windows(warehouse, table, name, window):
    options = MODELS[name]
    moments = store(warehouse, Call("moments", table, y="y", group_by="t", **options).select())
    shared = {key: options[key] for key in ("x", "categorical")}
    call = Call("fit_moments", moments, **shared, order_by="t", window=window)
    rows = warehouse.rows(Call("coefficients", store(warehouse, call.select())).select())
    for t in (2, 3):
        inside = SALES[SALES.t.between(t - (window or 4) + 1, t)]
        assert_terms(where(rows, t=t), Textbook(inside, "y", **options))


@pytest.mark.duckdb_only
def test_a_large_offset_and_a_category_that_repeats_another(warehouse, table):
    """Whole prices stay exact at the offset. The weeks explain the half of the year."""
    x = {"price": "round(price) + 1e12", "week": "week", "late": "week > 26"}
    levels = {"week": LEVELS["week"], "late": [False, True]}
    model = Model(
        warehouse, table, y="y", x=x, categorical=levels, std_errors="hc1", df="conventional"
    )
    textbook = Textbook(SALES.assign(price=SALES.price.round()), "y", **WEEKS, std_errors="hc1")
    expect(one(model.fit), fit_status="collinear", dropped_terms="late=true")
    for term in textbook.coefficients()[1:]:
        expect(one(model.coefficients(), term=term["term"]), 1e-8, **term)


RUNS = {
    "in order": [-3, -2, -1, 0, 1, 2, 3],
    "shuffled": [5, 2, 7, 1, 3, 6, 4],
    "with a gap": [1, 2, 3, 4, 5, 6, 8],
    "beyond an INT": [2**31 - 3 + step for step in range(7)],
}


@pytest.mark.parametrize("sql_type", ["bigint", "double", "decimal(12, 1)"])
@pytest.mark.parametrize("levels", RUNS.values(), ids=RUNS)
def test_whole_levels_are_found_in_any_type_and_order(warehouse, levels, sql_type):
    rows = SALES[:200].assign(day=[levels[n % 7] for n in range(200)])
    table = load(warehouse, rows.to_dict("list"))
    x = {"price": "price", "day": f"cast(nullif(day, {levels[-1]}) as {sql_type})"}
    model = Model(warehouse, table, y="y", x=x, categorical={"day": levels})
    kept = rows[rows.day != levels[-1]]
    textbook = Textbook(kept, "y", list(x), categorical={"day": levels[:-1]})
    for term in textbook.coefficients():
        expect(one(model.coefficients(), term=term["term"]), 1e-8, **term)

    x["day"] = f"cast(day + 1 as {sql_type})"
    shifted = Call("fit", table, y="y", x=x, categorical={"day": levels})
    assert_refused(warehouse, shifted, "which is not one of its levels")


def test_six_categories_share_one_key(warehouse):
    random = np.random.default_rng(5)
    levels = {name: list(range(6)) for name in "abcdef"}
    rows = SALES[:400].assign(**{name: random.integers(0, 6, 400) for name in levels})
    options = {"x": ["price", *levels], "categorical": levels}
    model = Model(
        warehouse, load(warehouse, rows.to_dict("list")), y="y", df="conventional", **options
    )
    assert_terms(model.coefficients(), Textbook(rows, "y", **options))
