"""What holds for every question to a fit: on degenerate groups, in views, and from moments."""

import copy

import duckdb
import pandas as pd
import pytest

from support.calls import Model, store
from support.experiment import TERMS, VISITORS
from support.figures import expect, nulls, where
from support.promise import is_finite

pytestmark = pytest.mark.duckdb_only

# A verb's arguments, the terms of its fit, and figures that need a residual variance.
QUESTIONS = {
    "contrast": ({"contrasts": {"c": {"arm=B": 1, "age": 2}}}, TERMS, ["std_error", "p_value"]),
    "compare": ({"by": "arm", "pairs": "all"}, TERMS, ["p_value", "p_adjusted", "lift_low"]),
    "anova": ({}, TERMS, ["f_statistic", "p_value"]),
    "diagnose": ({"order_by": "id"}, TERMS, ["max_cooks_distance"]),
    "slopes": ({"of": "age", "by": "arm", "at": [30]}, TERMS, ["std_error", "p_value"]),
    "line": ({"points": 3}, {"x": ["age"]}, ["conf_low", "pred_high"]),
}
SOME = VISITORS[:40]
SAMPLES = {
    ("ok", "ordinary"): SOME,
    ("no_rows", "no y"): SOME.assign(y=float("nan")),
    ("too_few_rows", "one row"): SOME[:1],
    ("too_few_rows", "two rows"): SOME[:2],
    ("collinear", "constant age"): SOME.assign(age=7.0),
    ("perfect_fit", "exact"): SOME.assign(y=2 * SOME.age),
    ("perfect_fit", "zero y"): SOME.assign(y=0.0),
    ("ok", None): SOME.assign(y=1e-30 * SOME.y),
}
ROWS = pd.concat(frame.assign(status=status) for (status, _), frame in SAMPLES.items()).to_dict(
    "list"
)
ROWS["sample"] = [name for (_, name), frame in SAMPLES.items() for _ in frame.index]


def fitted(warehouse, verb, **options):
    return Model(
        warehouse, ROWS, y="y", group_by=["status", "sample"], **QUESTIONS[verb][1], **options
    )


def assert_same(rows, expected):
    def labels(row):
        return [value for value in row.values() if isinstance(value, str)], row.get("x")

    rows, expected = (sorted(where(r, sample="ordinary"), key=labels) for r in (rows, expected))
    assert expected
    for row, figures in zip(rows, expected, strict=True):
        expect(row, **figures)


@pytest.mark.parametrize("errors", ["classical", "hc1"])
@pytest.mark.parametrize("verb", QUESTIONS)
def test_a_degenerate_group_has_nulls_and_its_status(warehouse, verb, errors):
    arguments, _, inference = QUESTIONS[verb]
    rows = fitted(warehouse, verb, std_errors=errors).ask(verb, **arguments)
    assert {(row["fit_status"], row["sample"]) for row in rows} == set(SAMPLES)
    assert all(map(is_finite, rows))
    for row in rows:
        if row["status"] in ("no_rows", "too_few_rows"):
            expect(row, **nulls(*inference))
        elif row["status"] == "ok":
            assert None not in [row[name] for name in inference], row


@pytest.mark.parametrize("verb", ["contrast", "compare", "slopes"])
def test_a_group_without_rows_has_no_estimate_even_through_the_origin(warehouse, verb):
    rows = fitted(warehouse, verb, intercept=False).ask(verb, **QUESTIONS[verb][0])
    assert {row["estimate"] for row in where(rows, status="no_rows")} == {None}


@pytest.mark.parametrize("verb", QUESTIONS)
def test_ridge_claims_no_inference(warehouse, verb):
    arguments, _, inference = QUESTIONS[verb]
    rows = fitted(warehouse, verb, ridge=0.5).ask(verb, **arguments)
    assert {row[name] for row in rows for name in inference} == {None}


@pytest.mark.parametrize("verb", QUESTIONS)
def test_a_view_and_a_fit_from_moments_give_the_same_answer(warehouse, verb):
    arguments, model = QUESTIONS[verb][0], fitted(warehouse, verb)
    expected = model.ask(verb, **arguments)

    data = [model.data] if verb == "diagnose" else []
    view = warehouse.sql(model.call(verb, model.table, *data, **arguments).select(), "view")
    with duckdb.connect() as client:  # It has none of the package's functions.
        for name in (model.table, model.data):
            client.from_arrow(warehouse.arrow(f"select * from {name}")).create(name)
        assert_same(client.sql(view).to_arrow_table().to_pylist(), expected)

    merged = copy.copy(model)
    moments = model.call("moments", model.data, group_by=["status", "sample", "town"])
    merged.table = store(warehouse, model.call("fit_moments", moments).select())
    assert_same(merged.ask(verb, **arguments), expected)
