"""Robust covariances from each row's exact influence on the estimates.

An influence is a list of integers over a shared divisor. Sums within a cluster are exact, and are
rounded only before they are multiplied.
"""

from collections import defaultdict

import numpy as np


def count_levels(rows, *names):
    return len({tuple(row[name] for name in names) for row in rows})


def is_nested(rows, effect, cluster):
    return count_levels(rows, effect, cluster) == count_levels(rows, effect)


def count_parameters(fit):
    """K in the factor (n − 1) / (n − K)."""
    model, rows = fit.model, [fit.rows[i] for i in fit.shared]
    clusters = model.blocks if model.cluster else []
    counted = [e for e in model.absorb if not any(is_nested(rows, e, c) for c in clusters)]
    return len(fit.terms) + bool(model.absorb) + sum(count_levels(rows, e) - 1 for e in counted)


def totals_by(fit, *names):
    """The summed influences for each value of the columns, in the order of the values."""
    influences, divisor = fit.influences
    totals = defaultdict(int)
    for i in fit.shared:
        totals[tuple(fit.rows[i][name] for name in names)] += influences[i] * fit.copies[i]
    return np.array([totals[key] / divisor for key in sorted(totals)], float)


def row_by_row(fit):
    kind, (influences, divisor) = fit.model.std_errors, fit.influences
    scores = (influences / divisor).astype(float)[fit.shared]
    copies, slacks = np.array(fit.copies)[fit.shared], np.array(fit.slacks)[fit.shared]
    weights = copies / slacks ** {"hc2": 1, "hc3": 2}.get(kind, 0)
    return scores.T * weights @ scores * (copies.sum() / fit.df_residual if kind == "hc1" else 1)


def robust_parts(fit):
    """The matrices that add up to the covariance, or none where it is undefined."""
    model = fit.model
    if not model.blocks:
        is_undefined = model.std_errors in ("hc2", "hc3") and fit.least_slack == 0
        return [] if is_undefined else [row_by_row(fit)]

    n = sum(fit.copies[i] for i in fit.shared)
    spare = n - count_parameters(fit)
    if fit.n_clusters == 1 or spare <= 0:
        return []
    totals = [totals_by(fit, name) for name in model.blocks]
    parts = [each.T @ each for each in totals]
    if len(totals) == 2:
        pairs = totals_by(fit, *model.blocks)
        parts.append(-pairs.T @ pairs)
    for lag in range(1, min(model.lags or 0, fit.n_clusters - 1) + 1):
        lagged = totals[0][lag:].T @ totals[0][:-lag]
        parts.append((1 - lag / (model.lags + 1)) * (lagged + lagged.T))
    return [fit.n_clusters / (fit.n_clusters - 1) * (n - 1) / spare * part for part in parts]
