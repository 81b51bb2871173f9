"""A made-up experiment with three arms, to put questions to."""

import numpy as np
import pandas as pd

from support.calls import Model
from support.textbook import Textbook

ARMS = ["A", "B", "C"]
TERMS = {"x": ["before", "arm", "age"], "categorical": {"arm": ARMS}}


def visitors(n=240):
    random = np.random.default_rng(11)
    frame = pd.DataFrame({"id": range(n), "metric": random.choice(["clicks", "spend", "time"], n)})
    frame["arm"], frame["before"] = random.choice(ARMS, n), random.normal(10, 2, n)
    frame["age"] = frame.before + random.normal(20, 3, n)
    frame["w"], frame["town"] = random.uniform(0.5, 2, n), random.integers(0, 12, n)
    signal = frame.before + 0.1 * frame.age + frame.arm.map({"A": 0, "B": 0.4, "C": 1.2})
    return frame.assign(y=signal + random.normal(0, frame.before / 6))


VISITORS = visitors()


def fit_by_metric(warehouse, rows=VISITORS, **options):
    """The stored fit, and each metric's Textbook."""
    arguments = TERMS | options | {"df": "conventional"}
    model = Model(warehouse, rows.to_dict("list"), y="y", group_by="metric", **arguments)
    return model, {
        metric: Textbook(own, "y", **TERMS | {"categorical": {"arm": arms_of(own)}} | options)
        for metric, own in rows.groupby("metric")
    }


def arms_of(rows):
    return sorted(set(rows.arm))


def without(**arm_by_metric):
    return VISITORS[VISITORS.arm != VISITORS.metric.map(arm_by_metric)]
