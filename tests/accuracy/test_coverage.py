"""Intervals cover the truth about as often as they claim. Each share is good to about 0.5%."""

import pytest

from support import coverage, false_findings

pytestmark = pytest.mark.duckdb_only


def test_the_interval_of_a_lift(warehouse):
    assert list(coverage.of_lift(warehouse).values()) == pytest.approx([0.95, 0.95], abs=0.02)


def test_a_trend_with_independent_errors(warehouse):
    classical, newey_west = coverage.of_trend(warehouse, 0).values()
    assert classical == pytest.approx(0.95, abs=0.02)
    assert newey_west == pytest.approx(0.95, abs=0.02)


def test_newey_west_mends_most_of_what_autocorrelation_costs_a_trend(warehouse):
    """The classical error is a third of the true one: √((1 − 0.8) / (1 + 0.8))."""
    classical, newey_west = coverage.of_trend(warehouse, 0.8).values()
    assert classical == pytest.approx(0.49, abs=0.04)
    assert 0.89 < newey_west < 0.95


@pytest.mark.parametrize(
    ("design", "conventional", "effective"),
    [
        ("1 of 50 stores treated", 0.79, None),
        ("An event on 3 of 200 rows", 0.23, 0.05),
        ("A trend over 365 days, correlation 0", 0.09, 0.05),
    ],
)
def test_false_findings(warehouse, design, conventional, effective):
    """Each share is of 600 simulations, and is held to three of its standard errors."""

    def about(share):
        return share and pytest.approx(share, abs=3 * (share * (1 - share) / 600) ** 0.5)

    found = false_findings.share_found(warehouse, design, 600)
    assert found == (about(conventional), about(effective))


def test_the_drift_alarm_seldom_fires_without_drift(warehouse):
    assert false_findings.share_alarmed(warehouse, 500, 13, cluster="week") <= 0.02
    assert false_findings.share_alarmed(warehouse, 500, 13) > 0.05
