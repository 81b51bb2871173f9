"""`predict` and `residuals` against exact arithmetic, row by row, on hard groups."""

import itertools
import math
from dataclasses import dataclass

import pytest
from scipy.special import stdtrit

from support.promise import (
    Verdict,
    assert_kept,
    is_finite,
    judge_fit,
    may_be_perfect,
    owed,
)
from support.samples import EVERY_KIND_OF_MODEL, hard_groups


@dataclass
class Scored:
    n_rows: int
    fits: dict
    predictions: list
    residuals: list

    def check_rows(self, outputs, check):
        """Call `check(verdict, output, i)` on each fitted row of the groups that have noise."""
        by_id = {row["id"]: row for row in outputs}
        verdicts = {
            g: Verdict(fit.exact, fit.status)
            for g, fit in self.fits.items()
            if fit.exact.df_residual and not may_be_perfect(fit.exact)
        }
        assert len(verdicts) > 100
        for verdict in verdicts.values():
            for i, row in enumerate(verdict.exact.rows):
                check(verdict, by_id[row["id"]], i)
        assert_kept(verdicts)


@pytest.fixture(
    scope="module",
    params=[
        "weights and levels",
        pytest.param("one term", marks=pytest.mark.duckdb_only),
        pytest.param("no intercept", marks=pytest.mark.duckdb_only),
        pytest.param("wide", marks=pytest.mark.duckdb_only),
    ],
)
def scored(request, warehouse):
    model, ids = EVERY_KIND_OF_MODEL[request.param], itertools.count()
    groups = {
        g: [row | {"id": next(ids)} for row in rows]
        for g, rows in hard_groups(model, 200, seed=1).items()
    }
    fits = judge_fit(warehouse, model, groups)
    outputs = (
        warehouse.rows(model.call(verb, "judged", "sample", group_by="g"))
        for verb in ("predict", "residuals")
    )
    return Scored(next(ids), fits, *outputs)


def weight_of(exact, i):
    return exact.rows[i][exact.model.weights] if exact.model.weights else 1.0


def spread_of_y(exact, i):
    """The root of the total sum of squares, at this row's weight."""
    return math.sqrt(exact.tss / weight_of(exact, i))


def last_places(value, tolerance):
    """A yardstick that allows for the rounding of a figure at a large offset to one double."""
    return 2 * math.ulp(value) / tolerance


def test_each_row_comes_back_once(scored):
    for outputs in (scored.predictions, scored.residuals):
        assert sorted(row["id"] for row in outputs) == list(range(scored.n_rows))


def test_no_figure_is_nan_or_infinite(scored):
    inputs = {"y", *(f"x{k}" for k in range(1, 9))}
    for row in scored.predictions + scored.residuals:
        assert is_finite({name: row[name] for name in row.keys() - inputs}), row


def test_residuals_and_leverage_keep_their_digits_at_any_offset(scored):
    def check(verdict, got, i):
        exact, tolerance = verdict.exact, owed(verdict.exact.inflation)
        spread = spread_of_y(exact, i)
        verdict.compare("residual", got["residual"], exact.residuals[i], tolerance, spread)
        verdict.compare("leverage", got["leverage"], 1 - exact.slacks[i], tolerance, 1)

    scored.check_rows(scored.residuals, check)


def test_predictions_and_bands_are_right_to_their_last_places(scored):
    def check(verdict, got, i):
        exact, tolerance = verdict.exact, owed(verdict.exact.inflation)
        predicted, leverage = exact.predictions[i], 1 - exact.slacks[i]
        spread = exact.sigma * math.sqrt((1 + leverage) / weight_of(exact, i))
        width = stdtrit(exact.df_residual, 0.975) * spread
        for name, expected in [("predicted", predicted), ("pred_high", predicted + width)]:
            # Compared as a gap, so that a large offset does not widen the tolerance.
            yardstick = spread_of_y(exact, i) + 10 * width + last_places(expected, tolerance)
            verdict.compare(name, got[name] - expected, 0.0, tolerance, yardstick)
        verdict.require(got["is_extrapolation"] is False, "a fitted row is out of range")

    scored.check_rows(scored.predictions, check)
