"""`residuals` of rows that the fit did not see."""

import pytest

from support.calls import Model
from support.figures import expect, nulls, one, printed


def test_a_row_beyond_the_fitted_range_is_standardised_as_a_new_row(four_points):
    row = one(four_points.residuals({"x": [9], "y": [18]}))
    expect(row, std_residual=printed("0.659975"), **nulls("leverage", "cooks_distance"))


@pytest.mark.duckdb_only
def test_a_row_within_range_but_of_leverage_above_one_is_a_new_row(warehouse):
    """y is a + b, plus or minus 1. a and b rise together, so no row is near the corner (0, 3)."""
    rows = {"a": [0, 1, 2, 3] * 2, "b": [0, 2, 1, 3] * 2, "y": [1, 4, 4, 7, -1, 2, 2, 5]}
    model = Model(warehouse, rows, y="y", x=["a", "b"])
    h, sigma = 1 / 8 + 2 * 1.5**2 / 2, (8 / 5) ** 0.5
    row = one(model.residuals({"a": [0], "b": [3], "y": [5]}))
    expect(row, std_residual=2 / sigma / (1 + h) ** 0.5, **nulls("leverage", "cooks_distance"))
