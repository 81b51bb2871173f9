"""Scoring rows under curves and interactions, against dense linear algebra, and `explain`."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from scipy.special import stdtrit

from support.calls import Call, Model, load
from support.figures import expect, one, where
from support.messages import assert_refused

LEVELS = {"arm": ["a", "b", "c"], "size": [1, 2, 3]}
SQUARE = {"u": {"degree": 2, "center": 1}}
MODELS = {
    "numbers": {"x": ["u", "v"], "interactions": [["u", "v"]]},
    "a slope by level": {"x": ["u", "arm", "v"], "interactions": [["u", "arm"]]},
    "a curve by level": {"x": ["arm", "u"], "interactions": [["arm", "u"]], "curves": SQUARE},
    "pairs of levels": {"x": ["arm", "size"], "interactions": [["size", "arm"]]},
    "everything": {
        "x": ["v", "arm", "u", "size"],
        "interactions": [["u", "arm"], ["arm", "size"], ["size", "v"], ["v", "u"]],
        "curves": SQUARE,
        "weights": "w",
    },
    "no intercept": {
        "x": ["u", "arm", "size"],
        "interactions": [["u", "arm"], ["arm", "size"]],
        "intercept": False,
    },
    "no constant": {"x": ["u", "v"], "curves": SQUARE, "intercept": False},
    "one effect": {
        "x": ["u", "arm", "size"],
        "interactions": [["u", "arm"], ["arm", "size"]],
        "absorb": ["shop"],
        "weights": "w",
    },
    "two effects": {"x": ["u", "arm"], "interactions": [["u", "arm"]], "absorb": ["shop", "week"]},
}


def draw(seed, n=150):
    """In group 0 the arms are even. In group 1, b has most of the rows."""
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame({"g": seed, "u": rng.normal(1, 1, n), "v": rng.normal(20, 3, n)})
    frame["arm"] = rng.choice(LEVELS["arm"], n, p=[0.2, 0.6, 0.2] if seed else None)
    frame[["size", "shop", "week"]] = rng.integers(1, 4, (n, 3))
    frame["w"] = rng.uniform(0.5, 2, n)
    frame["y"] = frame.u * (frame.arm == "b") + frame.shop + frame.v / 5 + rng.normal(size=n)
    return frame.assign(id=range(n))


GROUPS = [draw(0), draw(1)]
DATA = pa.Table.from_pandas(pd.concat(GROUPS), preserve_index=False)


def dummies(column, skip):
    return pd.get_dummies(column).to_numpy(float)[:, skip:]


def parts_of(frame, x, interactions=(), curves=(), intercept=True, absorb=(), **_):
    """Predictor, interaction or effect → its columns."""
    parts = {}
    for name in x:
        value = frame[[name]].to_numpy()
        if name in LEVELS:
            parts[name] = dummies(frame[name], 1)
        else:
            parts[name] = np.hstack([value - 1, (value - 1) ** 2]) if name in curves else value
    for a, b in interactions:
        parts[f"{a}:{b}"] = np.hstack([parts[a] * parts[b][:, [k]] for k in range(len(parts[b].T))])
    if not intercept and "arm" in x:
        parts["arm"] = dummies(frame.arm, 0)
    return parts | {name: dummies(frame[name], 1) for name in absorb}


class Dense:
    def __init__(self, frame, options):
        parts = parts_of(frame, **options)
        constant = np.ones((len(frame), int(options.get("intercept", True))))
        x = np.hstack([*parts.values(), constant])
        self.w = frame.w.to_numpy() if "weights" in options else np.ones(len(frame))
        inverse = np.linalg.inv(x.T * self.w @ x)
        slopes = inverse @ (x.T * self.w @ frame.y)
        self.predicted = x @ slopes
        self.residual = frame.y.to_numpy() - self.predicted
        self.spread = np.einsum("ij,jk,ik->i", x, inverse, x)
        df = len(frame) - len(x.T)
        self.unit = stdtrit(df, 0.975) * np.sqrt(self.w @ self.residual**2 / df)

        self.contributions = {
            "baseline": np.full(len(x), np.average(self.predicted, weights=self.w))
        }
        ends = np.cumsum([len(columns.T) for columns in parts.values()])
        for (name, columns), end in zip(parts.items(), ends, strict=True):
            centred = columns - np.average(columns, axis=0, weights=self.w)
            self.contributions[name] = centred @ slopes[end - len(columns.T) : end]


def case(name):
    marks = [pytest.mark.duckdb_only] if name == "two effects" else []
    return pytest.param(name, marks=marks)


@pytest.fixture(scope="module", params=map(case, MODELS))
def fitted(request, warehouse):
    options = MODELS[request.param]
    levels = {name: LEVELS[name] for name in options["x"] if name in LEVELS}
    model = Model(warehouse, DATA, y="y", group_by="g", categorical=levels, **options)
    return model, [Dense(frame, options) for frame in GROUPS]


def by_group(model, verb, **changes):
    rows = model.read(verb, **changes).to_pandas().sort_values("id")
    return [rows[rows.g == g] for g in range(len(GROUPS))]


def assert_close(got, expected):
    np.testing.assert_allclose(got.to_numpy(float), expected, rtol=1e-8, atol=1e-8)


def test_predictions_and_bands(fitted):
    model, expected = fitted
    for rows, dense in zip(by_group(model, "predict"), expected, strict=True):
        assert_close(rows.predicted, dense.predicted)
        assert not rows.is_extrapolation.any()
        if len(model.specification.get("absorb", [])) < 2:
            width = dense.unit * np.sqrt(dense.spread + 1 / dense.w)
            assert_close(rows.pred_high, dense.predicted + width)


def test_residuals_and_leverage(fitted):
    model, expected = fitted
    for rows, dense in zip(by_group(model, "residuals"), expected, strict=True):
        assert_close(rows.residual, dense.residual)
        if len(model.specification.get("absorb", [])) < 2:
            assert_close(rows.leverage, dense.w * dense.spread)


def test_evaluate(fitted):
    model, expected = fitted
    for g, dense in enumerate(expected):
        rmse = np.sqrt(np.mean(dense.residual**2))
        expect(one(model.evaluate(), g=g), rmse=rmse, fit_status="ok")


def test_contributions_are_centred_terms_times_their_estimates(fitted):
    model, expected = fitted
    for rows, dense in zip(by_group(model, "explain"), expected, strict=True):
        assert set(rows.predictor) == set(dense.contributions)
        for name, contribution in dense.contributions.items():
            assert_close(rows[rows.predictor == name].contribution, contribution)
        assert_close(rows.groupby("id").contribution.sum(), dense.predicted)


@pytest.mark.every_platform
def test_a_nested_fit_is_explained_in_the_short_form(warehouse):
    """y is 1 + x in arm a, and 2 + 3x in arm b. The terms' means are 1, ½ and ½."""
    data = load(warehouse, {"x": [0, 1, 2] * 2, "arm": [*"aaabbb"], "y": [1, 2, 3, 2, 5, 8]})
    terms = {"categorical": {"arm": ["a", "b"]}, "interactions": [["x", "arm"]]}
    fit = Call("fit", data, y="y", x=["x", "arm"], **terms)
    rows = warehouse.rows(Call("explain", fit, "select 4 as x, 'b' as arm", prefix="m_").select())
    got = {row["m_predictor"]: row["m_contribution"] for row in rows}
    assert got == pytest.approx({"baseline": 3.5, "x": 3, "arm": 0.5, "x:arm": 7})


def test_a_reader_finds_the_levels_of_interactions_in_the_stored_fit(warehouse):
    options = MODELS["everything"]
    model = Model(warehouse, DATA, y="y", group_by="g", categorical=LEVELS, **options)
    groups = by_group(model, "residuals", categorical=list(LEVELS))
    for rows, frame in zip(groups, GROUPS, strict=True):
        assert_close(rows.residual, Dense(frame, options).residual)


def test_a_row_without_a_prediction_has_no_contributions(warehouse):
    model = Model(warehouse, DATA, y="y", x=["u", "arm"], categorical={"arm": LEVELS["arm"]})
    rows = model.read("explain", {"u": [None, 1.0], "arm": ["a", "z"]}).to_pylist()
    got = {(row["arm"], row["fit_status"], row["contribution"]) for row in rows}
    assert (len(rows), got) == (6, {("a", "ok", None), ("z", "unseen_level", None)})


def test_explain_refuses_a_predictor_named_like_its_baseline(warehouse):
    data = load(warehouse, DATA)
    fit = Call("fit", data, y="y", x={"baseline": "u"})
    assert_refused(warehouse, Call("explain", fit, data), "baseline", "rename")


def test_extrapolation_is_judged_on_the_predictor(warehouse):
    """The square and the product leave their ranges while u and v stay inside theirs."""
    data = {"u": [-3, -2, -1, 1, 2, 3, 3, -3], "v": [1, 2, 9, 8, 3, 1, 2, 2], "y": [*range(8)]}
    terms = {"curves": {"u": {"degree": 2}}, "interactions": [["u", "v"]]}
    model = Model(warehouse, data, y="y", x=["u", "v"], **terms)
    rows = model.predict({"u": [0, 3, 3.5, -3.5, 0], "v": [2, 9, 1, 1, 10]})
    flagged = {(row["u"], row["v"]) for row in where(rows, is_extrapolation=True)}
    assert flagged == {(3.5, 1), (-3.5, 1), (0, 10)}


@pytest.mark.parametrize(
    "change",
    [
        {"curves": {"u": {"degree": 2, "center": 2}}},
        {"curves": {"u": {"degree": 3, "center": 1}}},
        {"interactions": []},
        {"interactions": [["v", "arm"]]},
    ],
    ids=["centre", "degree", "no interaction", "another interaction"],
)
def test_readers_and_merges_refuse_other_curves_and_interactions(warehouse, change):
    terms = {"x": ["u", "v", "arm"], "categorical": {"arm": LEVELS["arm"]}}
    terms |= {"curves": SQUARE, "interactions": [["u", "arm"]]}
    model = Model(warehouse, DATA, y="y", **terms)
    assert_refused(warehouse, model.call("predict", model.table, model.data, **change), "curves")
    moments = Call("moments", model.data, y="y", **terms)
    assert_refused(warehouse, Call("fit_moments", moments, **terms | change), "curves")


def test_a_curve_with_the_default_centre_of_dates_refuses_their_numbers(warehouse):
    days = pa.array(range(20_000, 20_006), pa.int32())
    data = {"day": days.cast(pa.date32()), "y": [1, 4, 9, 16, 25, 37]}
    model = Model(warehouse, data, y="y", x="day", curves={"day": {"degree": 2}})
    numbers = load(warehouse, {"day": days})
    assert_refused(warehouse, model.call("predict", model.table, numbers), "another centre")
