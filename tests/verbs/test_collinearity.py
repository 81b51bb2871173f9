"""A term that the others determine is dropped and named, and no other is."""

import pytest

from support.calls import Model, few_on_spark, stack
from support.figures import INFERENCE, expect, nulls, one, printed, where

A, B, Y = [1, 2, 3, 4, 5], [2, 1, 5, 3, 4], [1, 3, 4, 8, 9]
TRIPLES = {
    "c = a + b": [(a, b, a + b, y) for a, b, y in zip(A, B, Y, strict=True)],
    "b = 0": [(a, 0, c, y) for a, c, y in zip(A, B, Y, strict=True)],
    "cubic": [
        (x, x**2, x**3, 3 - 0.01 * x + 2e-5 * x**2 - 2e-8 * x**3) for x in range(0, 800, 100)
    ],
}


@pytest.fixture(scope="module", params=few_on_spark({"plain": None, "weights of 1": "1"}, "plain"))
def triples(request, warehouse):
    rows = stack(("a", "b", "c", "y"), TRIPLES)
    return Model(warehouse, rows, y="y", x=list("abc"), group_by="sample", weights=request.param)


def test_a_dependent_term_is_dropped_and_named(triples):
    expect(one(triples.fit, sample="c = a + b"), fit_status="collinear", dropped_terms="c")
    terms = where(triples.coefficients(), sample="c = a + b")
    expect(one(terms, term="intercept"), estimate=-0.8125)
    expect(one(terms, term="a"), estimate=2.34375, std_error=printed("0.256745"))
    expect(one(terms, term="b"), estimate=-0.40625)
    expect(one(terms, term="c"), estimate=None, **nulls(*INFERENCE))


def test_a_fit_with_a_dropped_term_predicts(triples):
    row = one(triples.predict({"sample": ["c = a + b"], "a": [6], "b": [2], "c": [8]}))
    expect(row, predicted=12.4375, pred_low=printed("7.3416"), pred_high=printed("17.5334"))


def test_an_all_zero_predictor_spares_the_others(triples):
    terms = where(triples.coefficients(), sample="b = 0")
    for term, estimate in {"intercept": -0.8125, "a": 2.34375, "b": None, "c": -0.40625}.items():
        expect(one(terms, term=term), estimate=estimate)


def test_powers_of_very_different_size_are_all_kept(triples):
    terms = where(triples.coefficients(), sample="cubic")
    for term, estimate in {"intercept": 3, "a": -0.01, "b": 2e-5, "c": -2e-8}.items():
        expect(one(terms, term=term), estimate=estimate)
