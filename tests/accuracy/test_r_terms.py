"""Curves, interactions and effective degrees of freedom, against R on public data."""

from functools import cache

import pytest

from support.calls import Call, Model, load
from support.figures import one
from support.r_cases import assert_figures, read_cases, read_table

SOME = ("fit", "coefficients", "predict")
CURVED = (*SOME, "anova", "explain")
STEPS = {
    "df_three_treated": ("fit", "coefficients"),
    "df_singletons_clustered": ("fit", "coefficients"),
    "df_singletons_hc1": ("fit", "coefficients"),
    "df_rare_levels": SOME,
    "df_trend": SOME,
    "slope_by_level": (*CURVED, "slopes", "compare", "line"),
    "effect_by_segment": (*CURVED, "compare", "slopes"),
    "cubic": (*CURVED, "slopes", "line"),
    "spline": (*CURVED, "slopes", "line"),
    "bend_and_season": CURVED,
    "backtest": ("backtest",),
    "event_study": ("event_study",),
    "event_study_pooled": ("event_study",),
}


@pytest.fixture(scope="module")
def cases(reference):
    return read_cases(reference / "terms")


@pytest.fixture(scope="module")
def answer(warehouse, cases):
    """The rows that a verb gives in a case. Each case is fitted once."""

    @cache
    def fitted(name):
        return Model(warehouse, read_table(cases[name]), **cases[name]["fit"])

    def rows(name, verb, arguments):
        if verb in ("backtest", "event_study"):
            data = load(warehouse, read_table(cases[name]))
            return warehouse.rows(Call(verb, data, **cases[name]["fit"]).select())
        model = fitted(name)
        if verb == "fit":
            return model.fit
        if verb in ("predict", "explain"):
            return warehouse.rows(
                Call(verb, model.table, model.data, **model.specification).select()
            )
        return model.ask(verb, **arguments)

    return rows


@pytest.mark.parametrize(("name", "verb"), [(n, verb) for n in STEPS for verb in STEPS[n]])
def test_a_step_matches_r(cases, answer, name, verb):
    step = one(cases[name]["steps"], verb=verb)
    rows = answer(name, verb, step["arguments"])
    # R's figures cover only some rows and terms of these verbs.
    if verb not in ("coefficients", "predict", "explain", "event_study"):
        assert len(rows) == len(step["rows"])
    assert_figures(rows, step)


def test_no_step_is_left_out(cases):
    listed = {name: tuple(step["verb"] for step in case["steps"]) for name, case in cases.items()}
    assert listed == STEPS
