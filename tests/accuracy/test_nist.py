"""Correct digits on NIST's Statistical Reference Datasets for linear least squares."""

import pytest

from support.nist import score_nist

ESTIMATE_DIGITS = {
    "norris": 12,
    "pontius": 12,
    "noint1": 13,
    "noint2": 14,
    "longley": 12,
    "wampler1": 9,
    "wampler2": 12,
    "wampler3": 9,
    "wampler4": 7,
    "wampler5": 5.5,
}
EXACT_FITS = {"wampler1", "wampler2"}


@pytest.fixture(scope="module")
def scores(warehouse, reference):
    return score_nist(warehouse, reference / "nist")


@pytest.mark.parametrize(("name", "digits"), ESTIMATE_DIGITS.items())
def test_certified_values_are_reproduced(scores, name, digits):
    score = scores[name]
    assert score.status == ("perfect_fit" if name in EXACT_FITS else "ok")
    assert score.estimates >= digits
    assert score.std_errors >= 9.5
    assert score.sigma >= 9.5


def test_filip_is_flagged_or_right(scores):
    filip = scores["filip"]
    assert filip.status == "collinear" or min(filip.estimates, filip.std_errors) >= 5
