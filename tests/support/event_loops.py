"""An event study by plain loops and one statsmodels fit for each distance."""

import numpy as np
import pandas as pd
import statsmodels.api as sm
from scipy import stats

from support.figures import INFERENCE, TEST_COLUMNS, nulls


def changes(panel, distances):
    """The rows to fit, for the mean of y over `distances`. `panel` has unit, period, live and y."""
    places = {period: place for place, period in enumerate(sorted(set(panel.period)))}
    units = []
    for unit, rows in panel.groupby("unit"):
        outcomes = {places[row.period]: row.y for row in rows.dropna().itertuples()}
        start = min((places[period] for period in rows.period[rows.live]), default=np.inf)
        if start > places[rows.period.min()]:
            units.append((unit, start, outcomes))

    stacked = []
    for t in {start for _, start, _ in units} - {np.inf}:
        starters, controls = {}, {}
        for unit, start, y in units:
            if all(t + h in y for h in [-1, *distances]):
                change = np.mean([y[t + h] for h in distances]) - y[t - 1]
                if start == t:
                    starters[unit] = change
                elif start > t + max(*distances, 0):
                    controls[unit] = change
        if starters and controls:
            mean, weight = np.mean(list(controls.values())), len(starters) / len(controls)
            stacked += [(unit, 1.0, change - mean, 1.0) for unit, change in starters.items()]
            stacked += [(unit, 0.0, change - mean, weight) for unit, change in controls.items()]
    return pd.DataFrame(stacked, columns=["unit", "is_starter", "change", "w"])


def effect(panel, distances, level=0.95):
    """The columns that `event_study` must give."""
    rows = changes(panel, distances) if distances else []
    if not len(rows):
        return {"n_treated": 0, "fit_status": "no_rows", **nulls(*TEST_COLUMNS)}
    design = np.column_stack([np.ones(len(rows)), rows.is_starter])
    model = sm.WLS(rows.change.to_numpy(), design, weights=rows.w.to_numpy())
    estimate = model.fit().params[1]
    figures = {"n_treated": int(rows.is_starter.sum()), "estimate": estimate, **nulls(*INFERENCE)}
    if distances == [-1]:
        return figures | {"fit_status": "ok"}
    if len(rows) == 2:
        return figures | {"fit_status": "too_few_rows"}

    shares = (rows.w * (design @ model.normalized_cov_params)[:, 1]) ** 2
    units = int(shares.sum() ** 2 / (shares.groupby(rows.unit).sum() ** 2).sum() + 0.5 + 1e-9)
    df = rows.unit.nunique() - 1 if units >= 200 else min(units, rows.unit.nunique()) - 1
    clusters = {"groups": pd.factorize(rows.unit)[0]}
    error = np.sqrt(abs(model.fit(cov_type="cluster", cov_kwds=clusters).cov_params()[1, 1]))
    if df == 0 or error < 1e-7:
        return figures | {"fit_status": "no_std_errors"}
    low, high = stats.t.interval(level, df, estimate, error)
    p_value = 2 * stats.t.sf(abs(estimate) / error, df)
    test = dict(zip(INFERENCE, [error, estimate / error, p_value, low, high], strict=True))
    return figures | test | {"fit_status": "ok"}
