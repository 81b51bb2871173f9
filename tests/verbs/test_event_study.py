"""`event_study`: the effect of a staggered rollout, by distance from the start."""

from datetime import date, timedelta

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from support.calls import Call, load
from support.event_loops import changes, effect
from support.figures import INFERENCE, TEST_COLUMNS, expect, nulls, one, where
from support.messages import assert_refused

duckdb_only = pytest.mark.duckdb_only
COLUMNS = {"y": "y", "unit": "unit", "period": "period", "treated": "live"}
NEVER = 1000


def rollout(starts, n_periods, rng, noise=1.0):
    """Units and periods have levels of their own. The effect is 2, and grows by 1 a period."""
    unit, period = (grid.ravel() for grid in np.indices((len(starts), n_periods)))
    since = period - np.asarray(starts)[unit]
    levels = rng.normal(0, 5, len(starts))[unit] + rng.normal(0, 5, n_periods)[period]
    y = levels + (since >= 0) * (2 + since) + rng.normal(0, noise, len(unit))
    return pd.DataFrame({"unit": unit, "period": period, "live": since >= 0, "y": y})


def study(warehouse, panel, **arguments):
    table = load(warehouse, pa.Table.from_pandas(panel, preserve_index=False))
    return Call("event_study", table, **COLUMNS | arguments)


def rows_of(warehouse, panel, **arguments):
    return warehouse.rows(study(warehouse, panel, **arguments).select())


def ragged_panel(rng):
    """Units miss rows and outcomes, some are treated from the first, and the dates are uneven."""
    n_periods = rng.integers(3, 12)
    starts = rng.choice([*range(n_periods), NEVER, NEVER], rng.choice([3, 8, 30]))
    panel = rollout(starts, n_periods, rng)
    days = np.cumsum(rng.integers(1, 9, n_periods))
    return panel.assign(
        unit="store " + panel.unit.astype(str),
        period=[date(2025, 1, 1) + timedelta(int(day)) for day in days[panel.period]],
        y=panel.y.where(rng.random(len(panel)) > 0.05),
    ).sample(frac=rng.choice([0.7, 1]), random_state=rng)


@pytest.mark.parametrize("pooled", [False, True])
@pytest.mark.parametrize("seed", [pytest.param(0, marks=pytest.mark.every_platform), 1, 2, 3])
def test_ragged_panels_match_plain_loops(warehouse, seed, pooled):
    rng = np.random.default_rng(seed)
    before, after, level = [(3, 2, 0.95), (0, 0, 0.8), (1, 4, 0.9), (4, 1, 0.99)][seed]
    panels = {region: ragged_panel(rng) for region in [*"abcdefghijk", None]}
    stacked = pd.concat(panel.assign(region=region) for region, panel in panels.items())
    rows = rows_of(
        warehouse,
        stacked,
        before=before,
        after=after,
        group_by="region",
        pooled=pooled,
        level=level,
    )

    phases = {"before": list(range(-before, -1)), "after": list(range(after + 1))}
    wanted = phases if pooled else {h: [h] for h in range(-before, after + 1)}
    label = "phase" if pooled else "periods_since"
    assert list(rows[0]) == ["region", label, "n_treated", *TEST_COLUMNS, "fit_status"]
    assert len(rows) == len(panels) * len(wanted)
    assert where(rows, fit_status="ok")
    for region, panel in panels.items():
        for name, distances in wanted.items():
            row = one(rows, region=region, **{label: name})
            expect(row, 1e-8, **effect(panel, distances, level))


@duckdb_only
@pytest.mark.parametrize("n_treated", [1, 6, 500])
def test_it_is_a_weighted_and_clustered_fit_of_the_changes(warehouse, n_treated):
    rng = np.random.default_rng(n_treated)
    panel = rollout([*rng.integers(1, 4, n_treated), *[NEVER] * 300], 5, rng)
    stacked = load(warehouse, changes(panel, [1]).to_dict("list"))
    fit = Call("fit", stacked, y="change", x="is_starter", weights="w", cluster="unit")
    fitted = one(warehouse.rows(Call("coefficients", fit).select()), term="is_starter")
    row = one(rows_of(warehouse, panel, before=0, after=1), periods_since=1)
    expect(row, 1e-8, **{name: fitted[name] for name in [*TEST_COLUMNS, "fit_status"]})


@duckdb_only
@pytest.mark.parametrize("n_treated", [5, 40])
def test_the_pooled_interval_holds_a_growing_effect(warehouse, n_treated):
    rng = np.random.default_rng(0)
    panels = []
    for draw in range(1000):
        panel = rollout([*rng.integers(5, 13, n_treated), *[NEVER] * (60 - n_treated)], 17, rng)
        drift = rng.normal(0, 0.5, (60, 17)).cumsum(axis=1).ravel()
        panels.append(panel.assign(draw=draw, y=panel.y + drift))
    rows = pd.DataFrame(
        rows_of(warehouse, pd.concat(panels), after=4, group_by="draw", pooled=True)
    )
    for phase, truth in {"before": 0, "after": 4}.items():
        found = rows[rows.phase == phase]
        held = ((found.conf_low <= truth) & (truth <= found.conf_high)).mean()
        assert 0.92 <= held <= 0.98


def test_without_noise_the_effect_is_exact_though_every_unit_is_treated(warehouse):
    panel = rollout([3, 5, 7] * 6, 10, np.random.default_rng(0), noise=0)
    rows = rows_of(warehouse, panel, before=2, after=4)
    expect(one(rows, periods_since=-2), std_error=0, p_value=None, fit_status="perfect_fit")
    expect(one(rows, periods_since=-1), estimate=0, fit_status="ok", **nulls(*INFERENCE))
    for h in range(4):
        row = one(rows, periods_since=h)
        expect(row, estimate=2 + h, std_error=0, p_value=0, fit_status="perfect_fit")
    expect(one(rows, periods_since=4), n_treated=0, estimate=None, fit_status="no_rows")


def test_rows_without_a_unit_or_period_and_values_that_are_not_finite_are_left_out(warehouse):
    panel = rollout([2, 3, NEVER] * 5, 6, np.random.default_rng(0))
    panel.loc[3, "y"] = np.inf
    strays = pd.DataFrame({"unit": [None, None, 1], "period": [9, 9, None], "live": True, "y": 1})
    for unit in ["unit", "coalesce(unit, cast('NaN' as float))"]:
        frame = pd.concat([panel, strays]).convert_dtypes()
        rows = rows_of(warehouse, frame, unit=unit, before=0, after=1)
        expect(one(rows, periods_since=1), **effect(panel.drop(3), [1]))


def test_no_rows_give_a_status_for_each_distance(warehouse):
    rows = rows_of(warehouse, rollout([1], 3, np.random.default_rng(0))[:0], before=1, after=1)
    found = sorted((row["periods_since"], row["n_treated"], row["fit_status"]) for row in rows)
    assert found == [(h, 0, "no_rows") for h in (-1, 0, 1)]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"treated": "live and period < 3"}, ["switches off", "unit 0 in period 3", "stay true"]),
        ({"period": "least(period, 2)"}, ["more than one row", "group_by"]),
        ({"unit": "unit % 2"}, ["more than one row"]),
        (
            {"treated": "nullif(live, false)"},
            ["is missing", "coalesce(nullif(live, false), false)"],
        ),
        ({"treated": "period"}, ["true or false"]),
        ({"period": "cast(period as string)"}, ["is text", "cast `period`"]),
        ({"y": "y * 1e200"}, ["too large"]),
        ({"y": "y * 1e-200"}, ["too small"]),
        ({"y": "'many'"}, ["not a number"]),
        ({"before": -1}, ["`before`", "whole number"]),
        ({"after": 1001}, ["`after`", "1,000"]),
        ({"after": "8 weeks"}, ["`after`", "periods"]),
        ({"pooled": "true"}, ["`pooled`"]),
        ({"level": 95}, ["`level`"]),
        ({"unit": ["unit", "period"]}, ["`unit`"]),
        ({"group_by": {"n_treated": "unit"}}, ["output column", "rename"]),
    ],
)
def test_bad_input_is_refused(warehouse, arguments, words):
    panel = rollout([2, 3, NEVER, NEVER], 5, np.random.default_rng(0))
    assert_refused(warehouse, study(warehouse, panel, **arguments), *words)
