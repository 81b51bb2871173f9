"""Absorbed effects against exact arithmetic on a dummy for every level."""

import itertools
import math
import random

import numpy as np
import pytest
from scipy.special import stdtrit

from support.calls import Call, few_on_spark
from support.figures import BANDS, DIAGNOSTICS, expect, one, where
from support.panels import panels
from support.promise import Verdict, assert_kept, judge_fit, owed
from support.samples import model_of, table_of

duckdb_only = pytest.mark.duckdb_only
ONE, TWO = {"absorb": ["unit"]}, {"absorb": ["unit", "t"]}
RICH = {"weighted": True, "regions": True}
CLUSTER, HAC = {"std_errors": "cluster"}, {"std_errors": "hac", "order_by": "t", "lags": 2}

MODELS = {
    "one": model_of(1, **ONE),
    "one, weights and levels": model_of(2, **ONE, **RICH),
    "one, hc0": model_of(2, **ONE, std_errors="hc0"),
    "one, hc1": model_of(1, **ONE, **RICH, std_errors="hc1"),
    "one, hc2": model_of(2, **ONE, weighted=True, std_errors="hc2"),
    "one, hc3": model_of(1, **ONE, regions=True, std_errors="hc3"),
    "one, its own clusters": model_of(2, **ONE, **CLUSTER, cluster="unit"),
    "one, nested in clusters": model_of(1, **ONE, **CLUSTER, cluster="block"),
    "one, across clusters": model_of(2, **ONE, **RICH, **CLUSTER),
    "one, two-way clusters": model_of(2, **ONE, **CLUSTER, cluster=["c", "unit"]),
    "one, hac": model_of(2, **ONE, **HAC, weighted=True),
    "one, frequency": model_of(2, **ONE, weighted=True, frequency="copies", std_errors="hc3"),
    "two": model_of(1, **TWO),
    "two, weights and levels": model_of(2, **TWO, **RICH),
    "two, hc0": model_of(2, **TWO, std_errors="hc0"),
    "two, hc1": model_of(2, **TWO, weighted=True, std_errors="hc1"),
    "two, first in clusters": model_of(2, **TWO, **CLUSTER, cluster="unit"),
    "two, second in clusters": model_of(1, **TWO, **RICH, **CLUSTER, cluster="t"),
    "two, two-way clusters": model_of(1, **TWO, **CLUSTER, cluster=["unit", "t"]),
    "two, hac": model_of(1, **TWO, **HAC),
    "two, frequency": model_of(2, **TWO, frequency="copies"),
}


def assert_mostly_ok(verdicts):
    assert_kept(verdicts)
    assert sum(verdict.status == "ok" for verdict in verdicts.values()) > len(verdicts) / 3


@pytest.mark.parametrize("model", few_on_spark(MODELS, "one, across clusters"))
def test_every_panel_is_the_fit_with_dummies(warehouse, model):
    assert_mostly_ok(judge_fit(warehouse, model, panels(40, copies=bool(model.frequency))))


LARGE = {
    "y by unit": [("y", "unit")],
    "x and y by unit": [("y", "unit"), ("x1", "unit")],
    "y by both": [("y", "unit"), ("y", "t")],
    "x and y by both": list(itertools.product(["x1", "y"], ["unit", "t"])),
}


@duckdb_only
@pytest.mark.parametrize(
    ("name", "large"),
    [
        *itertools.product(["one, weights and levels", "one, hc2", "two"], list(LARGE)[:2]),
        ("one, its own clusters", "x and y by unit"),
        ("two", "y by both"),
        ("two", "x and y by both"),
        ("two, hc1", "y by both"),
        ("two, first in clusters", "x and y by both"),
    ],
)
def test_effects_a_billion_times_the_variation_within(warehouse, name, large):
    assert_mostly_ok(judge_fit(warehouse, MODELS[name], panels(25, 1, large=LARGE[large])))


@duckdb_only
@pytest.mark.parametrize("size", [1e2, 1e3, 1e4, 1e6])
@pytest.mark.parametrize("name", ["one", "one, its own clusters", "two", "two, weights and levels"])
def test_effects_on_either_side_of_what_one_pass_can_hold(warehouse, name, size):
    large = LARGE["x and y by both" if name.startswith("two") else "x and y by unit"]
    assert_mostly_ok(judge_fit(warehouse, MODELS[name], panels(15, 4, large=large, size=size)))


@duckdb_only
@pytest.mark.parametrize("effects", [["unit"], ["unit", "t"]], ids=["one", "two"])
def test_a_large_panel_keeps_a_strong_slope_and_a_weak_one(warehouse, effects):
    """Logged sales lie far from 0. In a balanced panel, demeaning is the fit with dummies."""
    rng = np.random.default_rng(8)
    shape = (2000, 100)
    price, noise = rng.normal(2, 0.1, shape) + rng.normal(0, 0.5, (2000, 1)), rng.normal(size=shape)
    sales = 10 - 1.5 * price + rng.normal(0, 1, (2000, 1)) + rng.normal(0, 0.2, shape)
    unit, t = np.indices(shape)
    columns = {"unit": unit, "t": t, "price": price, "noise": 50 + noise, "y": sales}
    warehouse.load("panel", {name: values.ravel() for name, values in columns.items()})

    def within(name):
        values = columns[name].astype(np.longdouble)
        for axis in (1, 0)[: len(effects)]:
            values = values - values.mean(axis, keepdims=True)
        return values.ravel()

    for x in ("price", "noise"):
        slope = (within(x) * within("y")).sum() / (within(x) ** 2).sum()
        fit = one(warehouse.rows(Call("fit", "panel", y="y", x=x, absorb=effects).select()))
        rss = ((within("y") - slope * within(x)) ** 2).sum()
        expect(fit, slope=float(slope), sigma=math.sqrt(rss / fit["df_residual"]))


@duckdb_only
def test_second_levels_with_one_hash_are_kept_apart(warehouse):
    """As 128-bit integers, -1 and 0 hash alike, so two kinds of unit would seem to be one."""
    assert one(warehouse.rows("select hash(-1::hugeint) = hash(0::hugeint) as alike"))["alike"]
    rng = random.Random(1)
    rows = [
        {"unit": unit, "t": t, "x1": rng.gauss(t, 1), "y": rng.gauss(3 * t, 1)}
        for unit in range(6)
        for t in (-(unit % 2), 1, 2)
    ]
    exact = judge_fit(warehouse, MODELS["two"], {0: rows})[0].exact
    warehouse.load("periods", table_of({0: rows}))
    call = Call("fit", "periods", y="y", x="x1", absorb={"unit": "unit", "t": "t::hugeint"})
    expect(one(warehouse.rows(call.select())), sigma=exact.sigma)


@duckdb_only
@pytest.mark.parametrize("effects", [ONE, TWO], ids=["one", "two"])
def test_a_term_that_the_effects_explain_is_dropped(warehouse, effects):
    def explained(row):
        return sum(3.0 ** (k + 1) * (row[e] or 0) ** 2 for k, e in enumerate(effects["absorb"]))

    groups = {g: [r | {"x1": explained(r)} for r in rows] for g, rows in panels(20, 2).items()}
    verdicts = judge_fit(warehouse, model_of(2, weighted=True, **effects), groups)
    assert_kept(verdicts)
    fits = warehouse.rows("select fit_status, dropped_terms from judged where df_residual > 0")
    assert len(where(fits, fit_status="collinear", dropped_terms="x1")) == len(fits) > 15


@duckdb_only
@pytest.mark.parametrize("length", [30, 3000])
def test_a_long_chain_is_right_or_not_converged(warehouse, length):
    """Unit i is in the periods i and i + 1. No loop closes, so each cell has its own mean."""
    rng = random.Random(0)
    rows = [
        {"unit": unit, "t": unit + step, "x1": x + unit, "y": 2 * x + rng.gauss(unit**1.5, 1)}
        for unit in range(length)
        for step in (0, 1)
        for x in (rng.gauss(0, 1), rng.gauss(0, 1))
    ]
    gaps = [
        (a["x1"] - b["x1"], a["y"] - b["y"]) for a, b in zip(rows[::2], rows[1::2], strict=True)
    ]
    slope = math.fsum(x * y for x, y in gaps) / math.fsum(x * x for x, _ in gaps)
    sigma = math.sqrt(math.fsum((y - slope * x) ** 2 / 2 for x, y in gaps) / (2 * length - 1))

    warehouse.load("sample", table_of({0: rows}))
    fit = one(warehouse.rows(MODELS["two"].call("fit", "sample")))
    if length > 30 and fit["fit_status"] == "not_converged":
        expect(fit, n_obs=len(rows), slope=None, sigma=None, r_squared=None, p_value=None)
    else:
        expect(fit, fit_status="ok", slope=slope, sigma=sigma, df_residual=2 * length - 1)


SCORED = ["one, weights and levels", "one, hc1", "two", "two, weights and levels"]


@pytest.fixture(scope="module", params=few_on_spark({n: MODELS[n] for n in SCORED}, SCORED[0]))
def scored(request, warehouse):
    """The exact fits of the groups that are `ok`, and each verb's rows."""
    model, ids = request.param, itertools.count()
    groups = {g: [r | {"id": next(ids)} for r in rows] for g, rows in panels(20, 3).items()}
    verdicts = judge_fit(warehouse, model, groups)
    outputs = {
        verb: warehouse.rows(model.call(verb, "judged", "sample", group_by="g"))
        for verb in ("predict", "residuals", "evaluate")
    }
    outputs["effects"] = warehouse.rows("select * from {{ dbt_ols.effects('judged') }}")
    assert len(outputs["predict"]) == len(outputs["residuals"]) == next(ids)
    fits = {g: verdict.exact for g, verdict in verdicts.items() if verdict.status == "ok"}
    assert len(fits) > 10
    return fits, outputs


def expected_row(exact, i):
    """What `predict` and `residuals` add to the fitted row i."""
    model, predicted, slack = exact.model, exact.predictions[i], exact.slacks[i]
    figures = dict.fromkeys([*BANDS, *DIAGNOSTICS])
    figures |= {"predicted": predicted, "residual": exact.residuals[i]}
    if len(model.absorb) == 2:
        return figures
    scale = exact.sigma / math.sqrt(exact.rows[i]["w"] if model.weights else 1)
    figures["leverage"] = 1 - slack
    if slack:
        figures["std_residual"] = standard = exact.residuals[i] / scale / math.sqrt(slack)
        figures["cooks_distance"] = (
            standard**2 * (1 - slack) / slack / (exact.n_obs - exact.df_residual)
        )
    if model.std_errors == "classical":
        for band, share in [("conf", 1 - slack), ("pred", 2 - slack)]:
            width = stdtrit(exact.df_residual, 0.975) * scale * math.sqrt(share)
            figures |= {f"{band}_low": predicted - width, f"{band}_high": predicted + width}
    return figures


def test_rows_are_scored_as_with_dummies(scored):
    fits, outputs = scored
    predictions, residuals = ({r["id"]: r for r in outputs[v]} for v in ("predict", "residuals"))
    verdicts = {g: Verdict(exact, "ok") for g, exact in fits.items()}
    for g, exact in fits.items():
        for i, row in enumerate(exact.rows):
            got = residuals[row["id"]] | predictions[row["id"]]
            tolerance = owed(exact.inflation / (exact.slacks[i] or 1))
            for name, value in expected_row(exact, i).items():
                verdicts[g].compare(name, got[name], value, tolerance, 1, row["id"])
    assert_kept(verdicts)


def test_evaluate_includes_the_effects(scored):
    fits, outputs = scored
    complete = {g: exact for g, exact in fits.items() if not exact.n_dropped}
    assert complete
    for g, exact in complete.items():
        errors, n = exact.residuals, exact.n_obs
        figures = {
            "mean_abs_error": sum(map(abs, errors)) / n,
            "rmse": math.hypot(*errors) / n**0.5,
        }
        expect(one(outputs["evaluate"], g=g), n_obs=n, **figures)


def components_of(rows):
    """The rows, in lists that share no unit and no period."""
    components = []
    for row in rows:
        linked = [
            c for c in components if any(r["unit"] == row["unit"] or r["t"] == row["t"] for r in c)
        ]
        components = [c for c in components if c not in linked]
        components.append([row, *itertools.chain(*linked)])
    return components


def test_effects_add_up_to_the_predictions(scored):
    fits, outputs = scored
    for g, exact in fits.items():
        model, rows = exact.model, exact.rows
        listed = where(outputs["effects"], g=g, fit_status="ok")
        counts = {(e, str(level)): sum(c) for (e, level), c in model.dummies(rows).items()}
        assert len(listed) == len(counts)
        assert {(r["effect"], r["level"]): r["n_obs"] for r in listed} == counts

        effects = {(r["effect"], r["level"]): r["estimate"] for r in listed}
        design = model.design(rows)
        rebuilt = [
            sum(b * design[term][i] for term, b in exact.estimates.items())
            + sum(effects[name, str(row[name])] for name in model.absorb)
            for i, row in enumerate(rows)
        ]
        assert rebuilt == pytest.approx(exact.predictions, rel=1e-9, abs=1e-9)
        for component in components_of(rows) if len(model.absorb) == 2 else []:
            weights = [row["w"] if model.weights else 1 for row in component]
            total = math.fsum(
                w * effects["t", str(row["t"])] for w, row in zip(weights, component, strict=True)
            )
            assert total / sum(weights) == pytest.approx(0, abs=1e-9)
