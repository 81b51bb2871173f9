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

# Stores start in week 4, 6 or 8, or never. The effect is 4 in the first week and grows by 2 a week.
ROLLOUT = every(store=range(30), week=range(1, 13))
_since = ROLLOUT.week - np.array([4, 6, 8, 99, 99])[ROLLOUT.store % 5]
ROLLOUT["is_live"] = _since >= 0
_effect = ROLLOUT.is_live * (4 + 2 * _since)
ROLLOUT["revenue"] = RNG.normal(100 + ROLLOUT.store + 2 * ROLLOUT.week + _effect, 2)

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


def regional_sales(rng):
    """Demand has an elasticity of −1 in the north, −2 in the south and −1.2 in the west."""
    sales = every(store=range(60), week=range(10))
    sales["region"] = np.array(["north", "south", "west"])[sales.store % 3]
    sales["price"] = rng.lognormal(1.4, 0.2, len(sales)).round(2)
    elasticity = np.array([-1, -2, -1.2])[sales.store % 3]
    noise = rng.lognormal(rng.normal(0, 0.1, 60)[sales.store], 0.15)
    return sales.assign(units=(80 * (sales.price / 4) ** elasticity * noise).round().astype(int))


def visitors(rng, n=2000):
    """The new page raises conversion and clicks, and adds 4 to spend, but only on mobile."""
    is_new, is_mobile = rng.random((2, n)) < 0.5
    before, sessions = rng.gamma(4, 10, n), rng.geometric(0.25, n)
    columns = {
        "variant": np.where(is_new, "new", "control"),
        "device": np.where(is_mobile, "mobile", "desktop"),
        "converted": rng.random(n) < 0.1 + 0.04 * is_new,
        "sessions": sessions,
        "clicks": rng.poisson(sessions * rng.gamma(3, 0.2, n) * (1 + 0.15 * is_new)),
        "spend_before": before.round(2),
        "spend": (before * rng.gamma(25, 1 / 25, n) + 4 * is_new * is_mobile).round(2),
    }
    return pd.DataFrame(columns)


def orders_by_day(rng, calendar):
    """Growth quickens in March 2025. Orders peak in December, and a holiday loses 60."""
    days = calendar[calendar.day < "2026-01-01"]
    t, since_bend = ((days.day - pd.Timestamp(day)).dt.days for day in ("2023-01-01", "2025-03-01"))
    trend = 200 + 0.05 * t + 0.2 * since_bend.clip(lower=0)
    season = 40 * np.cos(2 * np.pi * (t + 15) / 365.25)
    return days.assign(orders=rng.normal(trend + season - 60 * days.is_holiday, 10).round())


def marketing(rng):
    """TV keeps 0.6 of its effect from week to week, and search has diminishing returns."""
    week = np.arange(1, 105)
    tv = (rng.random(104) < 0.3) * rng.uniform(20, 60, 104).round()
    search, price = rng.uniform(0, 40 + week / 5).round(), (10 + week / 104 + rng.random(104))
    expected = 1000 + 1.5 * lfilter([1], [1, -0.6], tv) + 120 * (1 - np.exp(-search / 25))
    columns = {"week": week, "tv": tv, "search": search, "price": price.round(2)}
    return pd.DataFrame(columns | {"revenue": rng.normal(expected - 40 * price, 10).round()})


def traffic(rng):
    """One visit in twenty ends in an order, but on 12 March the checkout was down for hours."""
    day, visits = pd.date_range("2026-01-01", periods=90), rng.integers(2000, 6000, 90)
    orders = rng.normal(0.05 * visits, 10) * np.where(day == "2026-03-12", 0.6, 1)
    return pd.DataFrame({"day": day, "visits": visits, "orders": orders.round().astype(int)})


def chain_sales(rng):
    """All stores share each week's price and shock. Tea's elasticity doubles after week 39."""
    sales = every(product=["jam", "tea"], store=range(1, 11), week=range(1, 53))
    change, shock = rng.normal(0, [[0.2], [0.1]], (2, 53))[:, sales.week]
    elasticity = np.where((sales["product"] == "tea") & (sales.week > 39), -3, -1.5)
    units = 80 * np.exp(rng.normal(shock + elasticity * change, 0.1))
    return sales.assign(price=(4 * np.exp(change)).round(2), units=units.round().astype(int))


CALENDAR = pd.DataFrame({"day": pd.date_range("2023-01-01", "2026-03-31")})
CALENDAR["is_holiday"] = CALENDAR.day.dt.strftime("%m-%d").isin(["01-01", "05-01", "12-25"])
DAILY_ORDERS = orders_by_day(np.random.default_rng(1), CALENDAR)
REGIONAL_SALES = regional_sales(np.random.default_rng(0))
VISITORS = visitors(np.random.default_rng(0))
MARKETING = marketing(np.random.default_rng(0))
CHAIN_SALES = chain_sales(np.random.default_rng(0))
TRAFFIC = traffic(np.random.default_rng(0))

SEEDS = {name.lower(): v for name, v in list(globals().items()) if isinstance(v, pd.DataFrame)}
