"""How often 95% intervals cover the truth. Each replication is a group of one seeded table."""

import numpy as np
from scipy.signal import lfilter

from support.calls import Model, load

REPLICATIONS = 2000
DAYS, LAGS, CORRELATIONS = 365, 25, (0, 0.5, 0.8)
VISITORS, LIFT, SLOPE = 400, 0.1, 0.02


def replicated(warehouse, count=REPLICATIONS, **columns):
    """A table of the columns, which have a row for each replication, numbered by `g`."""
    columns["g"] = np.arange(count)[:, None]
    flat = (column.ravel() for column in np.broadcast_arrays(*columns.values()))
    return load(warehouse, dict(zip(columns, flat, strict=True)))


def share_covering(rows, truth, prefix):
    assert len(rows) == REPLICATIONS
    return np.mean([row[f"{prefix}_low"] <= truth <= row[f"{prefix}_high"] for row in rows])


def of_trend(warehouse, correlation):
    """Kind of errors → coverage of the slope."""
    shocks = np.random.default_rng(1).normal(size=(REPLICATIONS, DAYS))
    shocks[:, 0] /= np.sqrt(1 - correlation**2)
    day = np.arange(DAYS)
    data = replicated(warehouse, day=day, y=SLOPE * day + lfilter([1], [1, -correlation], shocks))
    kinds = {
        "classical": {},
        f"Newey-West, {LAGS} lags": {"std_errors": "hac", "order_by": "day", "lags": LAGS},
    }

    def coverage(errors):
        terms = Model(warehouse, data, y="y", x="day", group_by="g", **errors).coefficients()
        return share_covering([row for row in terms if row["term"] == "day"], SLOPE, "conf")

    return {kind: coverage(errors) for kind, errors in kinds.items()}


def of_lift(warehouse):
    """Kind of errors → coverage of the lift, with skewed spending and a covariate."""
    random, shape = np.random.default_rng(2), (REPLICATIONS, VISITORS)
    arm, before = np.arange(VISITORS) % 2, random.gamma(9, 1, shape)
    y = before * (1 + LIFT * arm) * random.gamma(4, 1 / 4, shape)
    data = replicated(warehouse, arm=arm, before=before, y=y)
    terms = {"x": ["arm", "before"], "categorical": {"arm": [0, 1]}, "group_by": "g"}

    def coverage(kind):
        model = Model(warehouse, data, y="y", std_errors=kind, **terms)
        return share_covering(model.ask("compare", by="arm"), LIFT, "lift")

    return {kind: coverage(kind) for kind in ("classical", "hc1")}
