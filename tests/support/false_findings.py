"""How often a 5% test finds an effect that is not there. Each simulation is a group."""

from functools import partial

import numpy as np
import pandas as pd
from scipy.signal import lfilter

from support.calls import Call, Model
from support.coverage import replicated

STORES, WEEKS = 50, 12


def drifting(random, shape, correlation):
    """Series in which each error has this correlation with the last."""
    shocks = random.normal(size=shape)
    shocks[..., 0] /= np.sqrt(1 - correlation**2)
    return lfilter([1], [1, -correlation], shocks)


def treated_stores(random, count, treated):
    shop, week = np.divmod(np.arange(STORES * WEEKS), WEEKS)
    columns = {
        "store": shop,
        "week": week,
        "x": 1.0 * ((shop < treated) & (week >= WEEKS / 2)),
        "y": random.normal(size=(count, STORES * WEEKS)),
    }
    return columns, {"absorb": ["store", "week"], "cluster": "store"}


def event_on_rows(random, count, rows):
    columns = {"x": 1.0 * (np.arange(200) < rows), "y": random.normal(size=(count, 200))}
    return columns, {"std_errors": "hc1"}


def series(random, count, x, correlation, lags):
    columns = {
        "day": np.arange(len(x)),
        "x": x,
        "y": drifting(random, (count, len(x)), correlation),
    }
    return columns, {"std_errors": "hac", "order_by": "day", "lags": lags}


def trend(periods, correlation, lags):
    return partial(series, x=np.arange(periods), correlation=correlation, lags=lags)


def event_on_days(days):
    x = 1.0 * np.isin(np.arange(365), range(180, 180 + days))
    return partial(series, x=x, correlation=0, lags=25)


def uneven_clusters(random, count):
    """The largest cluster has 200 rows, the next 100, and the smallest 4. x is set by cluster."""
    shop = np.repeat(np.arange(STORES), 200 // np.arange(1, STORES + 1))
    x, shock = random.normal(size=(2, count, STORES))[:, :, shop]
    columns = {"store": shop, "x": x, "y": shock + random.normal(size=shock.shape)}
    return columns, {"cluster": "store"}


DESIGNS = {
    **{
        f"{n} of 50 stores treated": partial(treated_stores, treated=n)
        for n in (1, 2, 3, 5, 10, 25)
    },
    **{f"An event on {n} of 200 rows": partial(event_on_rows, rows=n) for n in (1, 2, 3, 5, 10)},
    **{f"An event on {n} of 365 days": event_on_days(n) for n in (1, 7)},
    **{f"A trend over 365 days, correlation {r}": trend(365, r, 25) for r in (0, 0.5, 0.8)},
    "A trend over 52 weeks, correlation 0.8": trend(52, 0.8, 9),
    "50 clusters of very uneven size": uneven_clusters,
}


def share_found(warehouse, name, count):
    """The conventional and the effective share of false findings. None means no test."""
    columns, errors = DESIGNS[name](np.random.default_rng(3), count)
    data = replicated(warehouse, count, **columns)

    def share(df):
        model = Model(warehouse, data, y="y", x="x", group_by="g", df=df, **errors)
        p_values = [row["p_value"] for row in model.coefficients() if row["term"] == "x"]
        assert len(p_values) == count
        return None if set(p_values) == {None} else np.mean(np.array(p_values) < 0.05)

    return share("conventional"), share("effective")


def share_alarmed(warehouse, count, recent_weeks, **errors):
    """The share of products whose slope moves by four standard errors, though none drifts."""
    random, (week, _) = np.random.default_rng(4), np.divmod(np.arange(52 * 10), 10)
    x, shock = random.normal(0, [[[0.2]], [[0.1]]], (2, count, 52))[:, :, week]
    y = random.normal(shock - 1.5 * x, 0.1)
    data = replicated(warehouse, count, week=week, x=x, y=y)
    moments = Call("moments", data, y="y", x="x", group_by=["g", "week"])
    stretches = {"g": "g", "is_recent": f"week >= {52 - recent_weeks}"}
    fit = Call("fit_moments", moments, group_by=stretches, **errors)
    terms = pd.DataFrame(warehouse.rows(Call("coefficients", fit).select()))
    slopes = terms[terms.term == "x"].pivot(index="g", columns="is_recent")
    moved = abs(slopes.estimate[True] - slopes.estimate[False])
    return 1 - np.mean(moved <= 4 * np.hypot(slopes.std_error[True], slopes.std_error[False]))
