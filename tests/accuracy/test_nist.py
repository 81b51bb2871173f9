"""Correct digits on NIST's Statistical Reference Datasets for linear least squares."""

import pytest

from support.nist import score_nist

# The fewest correct digits among the estimates, and among the standard errors.
DIGITS = {
    "norris": (12, 11),
    "pontius": (12, 13),
    "noint1": (13, 13),
    "noint2": (14, 13.5),
    "longley": (12, 13),
    "wampler1": (9, 15),
    "wampler2": (12, 15),
    "wampler3": (9, 10.3),
    "wampler4": (7, 10.3),
    "wampler5": (5.5, 10.3),
}
EXACT_FITS = {"wampler1", "wampler2"}


@pytest.fixture(scope="module")
def scores(warehouse, reference):
    return score_nist(warehouse, reference / "nist")


@pytest.mark.parametrize(("name", "digits"), DIGITS.items())
def test_certified_values_are_reproduced(scores, name, digits):
    score = scores[name]
    assert score.status == ("perfect_fit" if name in EXACT_FITS else "ok")
    assert score.estimates >= digits[0]
    assert score.std_errors >= digits[1]
    assert score.sigma >= 9.5


def test_filip_is_flagged_or_right(scores):
    filip = scores["filip"]
    assert filip.status == "collinear" or min(filip.estimates, filip.std_errors) >= 5
