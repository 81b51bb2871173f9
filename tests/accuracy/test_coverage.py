"""Intervals cover the truth about as often as they claim. Each share is good to about 0.5%."""

import pytest

from support import coverage

pytestmark = pytest.mark.duckdb_only


def test_the_interval_of_a_lift(warehouse):
    assert list(coverage.of_lift(warehouse).values()) == pytest.approx([0.95, 0.95], abs=0.02)


def test_a_trend_with_independent_errors(warehouse):
    classical, newey_west = coverage.of_trend(warehouse, 0).values()
    assert classical == pytest.approx(0.95, abs=0.02)
    assert 0.88 < newey_west < 0.96


def test_newey_west_mends_most_of_what_autocorrelation_costs_a_trend(warehouse):
    """The classical error is a third of the true one: √((1 − 0.8) / (1 + 0.8))."""
    classical, newey_west = coverage.of_trend(warehouse, 0.8).values()
    assert classical == pytest.approx(0.49, abs=0.04)
    assert 0.84 < newey_west < 0.95
