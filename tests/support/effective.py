"""Each term's effective degrees of freedom, from the definition in dense NumPy."""

import numpy as np
import pandas as pd

from support.textbook import design

MANY_UNITS = 200


def listed(names):
    return [names] if isinstance(names, str) else list(names or [])


def without_singletons(rows, absorb):
    while (
        is_alone := rows[absorb].apply(lambda level: ~level.duplicated(False)).any(axis=1)
    ).any():
        rows = rows[~is_alone]
    return rows


def effective_units(shares, rows, cluster, order_by, lags):
    if order_by:
        periods = shares.groupby(rows[order_by]).sum()
        apart = abs(np.subtract.outer(*[np.arange(len(periods))] * 2))
        squares = (np.maximum(0, 1 - apart / (lags + 1)) @ periods.to_numpy() * periods).sum()
    else:
        ways = [shares.groupby(rows[name]).sum() for name in listed(cluster)] or [shares]
        squares = pd.concat([(way**2).sum() for way in ways], axis=1).max(axis=1)
    return shares.sum() ** 2 / squares


def degrees_of_freedom(
    rows,
    x,
    categorical=None,
    intercept=True,
    weights=None,
    frequency=None,
    absorb=(),
    cluster=None,
    order_by=None,
    lags=None,
    **_,
):
    """Term → degrees of freedom, for `fit`'s arguments and a group's usable rows. 0 is one unit."""
    if frequency:
        rows = rows.loc[rows.index.repeat(rows[frequency])].reset_index()
    if absorb := listed(absorb):
        rows = without_singletons(rows, absorb)
    present = {
        name: [level for level in levels if level in set(rows[name])]
        for name, levels in (categorical or {}).items()
    }
    terms = design(rows, listed(x), present, intercept or bool(absorb))
    terms = terms.drop(columns="intercept") if absorb else terms
    dummies = [pd.get_dummies(rows[name], dtype=float) for name in absorb]
    root = np.sqrt(rows[weights].to_numpy() if weights else np.ones(len(rows)))
    matrix = np.hstack([terms, *dummies]) * root[:, None]
    pulls = (np.linalg.pinv(matrix, 1e-10) * root)[: terms.shape[1]]
    shares = pd.DataFrame(pulls.T**2, rows.index, terms.columns)

    limits = [rows[name].nunique() - 1 for name in listed(cluster or order_by)]
    limits += [] if cluster else [len(rows) - np.linalg.matrix_rank(matrix)]
    units = np.floor(effective_units(shares, rows, cluster, order_by, lags) + 0.5 + 1e-7)
    return {term: min(*limits, n - 1 if n < MANY_UNITS else np.inf) for term, n in units.items()}
