"""The generated tables that the examples in the docs read. Each frame is a seed."""

import itertools

import numpy as np
import pandas as pd
from scipy.signal import lfilter

from support.project import REPO

RNG = np.random.default_rng(0)
N = 120


def every(**columns):
    return pd.DataFrame(itertools.product(*columns.values()), columns=list(columns))


def shared_by(keys, spread):
    """A random number for each key."""
    return RNG.normal(0, spread, keys.max() + 1)[keys]


def sales_in(weeks, **elasticities):
    """Busy stores and busy weeks have higher prices, which hides part of the elasticity."""
    sales = every(product=elasticities, store=range(1, 31), week=weeks)
    demand = shared_by(sales.store, 0.25) + shared_by(sales.week, 0.15)
    sales["price"] = (4 * np.exp(0.3 * demand + RNG.normal(0, 0.2, len(sales)))).round(2)
    expected = 80 * np.exp(demand) * (sales.price / 4) ** sales["product"].map(elasticities)
    return sales.assign(units=(expected * RNG.lognormal(0, 0.15, len(sales))).round().astype(int))


BIOMASS = pd.read_csv(REPO / "seeds/biomass.csv")
SALES = sales_in(range(1, 9), jam=-1.5, tea=-1.5)
SALES.loc[[5, 300], "units"] = [0, 9]
RECENT_SALES = sales_in(range(9, 13), jam=-1.5, tea=-3)
PLANNED_PRICES = pd.DataFrame({"product": ["jam", "tea"], "price": [3.5, 4.5]})

ROLLOUT = every(store=range(30), week=range(1, 13)).eval("is_live = (store >= 15) & (week >= 7)")
ROLLOUT["revenue"] = RNG.normal(100 + ROLLOUT.store + 2 * ROLLOUT.week + 5 * ROLLOUT.is_live, 4)

EXPERIMENT = every(metric=["pages", "spend"], visitor=range(300))
EXPERIMENT["variant"] = ["banner", "control", "coupon"] * 200
EXPERIMENT["outcome_before"] = RNG.gamma(9, np.where(EXPERIMENT.metric == "spend", 4, 1))
EXPERIMENT["outcome"] = EXPERIMENT.outcome_before * RNG.gamma(25, 1 / 25, 600)
EXPERIMENT.loc[EXPERIMENT.eval("metric == 'spend' and variant == 'coupon'"), "outcome"] *= 1.12

USAGE = every(account="ab", t=range(N))
USAGE["day"] = pd.Timestamp("2026-01-01") + pd.to_timedelta(USAGE.t, "D")
USAGE["gigabytes"] = lfilter([1], [1, -0.6], RNG.normal(size=2 * N)) + 20
USAGE["gigabytes"] += 0.1 * USAGE.t * (USAGE.account == "a") - 3 * (USAGE.day.dt.day_of_week > 4)

ORDERS = pd.DataFrame({"customer": np.arange(2 * N) // 4})
ORDERS["earlier_spend"] = 30 + shared_by(ORDERS.customer, 8)
ORDERS["variant"] = np.where(ORDERS.customer % 2, "treatment", "control")
ORDERS["spend"] = RNG.normal(ORDERS.earlier_spend + 3 * (ORDERS.customer % 2), 4)
ORDERS["spend"] += shared_by(ORDERS.customer, 2)

PEOPLE = pd.DataFrame({"person": range(N), "sex": ["female", "male"] * (N // 2)})
PEOPLE["is_healthy"] = PEOPLE.person >= 3
PEOPLE["age"], PEOPLE["height"] = RNG.uniform(20, 80, N), RNG.normal(170, 9, N)
PEOPLE["weight"] = (PEOPLE.height - RNG.normal(95, 6, N)).where(PEOPLE.person % 6 > 0)
PEOPLE["litres"] = RNG.normal(0.04 * PEOPLE.height - 0.03 * PEOPLE.age - 2, 0.25)
PEOPLE.loc[0, "litres"] *= 0.7

SEEDS = {name.lower(): v for name, v in list(globals().items()) if isinstance(v, pd.DataFrame)}
