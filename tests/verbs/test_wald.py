"""`contrast`, `anova`, and the details and adjusted p-values of `coefficients`."""

from dataclasses import replace

import pandas as pd
import pytest
import statsmodels.api as sm
from statsmodels.stats.multitest import multipletests

from support.averaging import Averaging
from support.calls import Call, Model, few_on_spark
from support.exact import ExactFit
from support.experiment import TERMS, VISITORS, fit_by_metric, without
from support.figures import INFERENCE, TEST_COLUMNS, expect, nulls, one, where
from support.messages import assert_refused
from support.panels import panels
from support.promise import judge_fit
from support.samples import model_of
from support.stores import STORES
from support.textbook import Textbook

duckdb_only = pytest.mark.duckdb_only
CONTRASTS = {
    "gap": {"arm=C": 1, "arm=B": -1},
    "it's typical": {"intercept": 1, "before": 10, "age": 30.5},
}
ERRORS = {
    "classical": {},
    "weighted hc3": {"weights": "w", "std_errors": "hc3"},
    "clusters": {"cluster": "town"},
}


@pytest.fixture(scope="module", params=few_on_spark(ERRORS, "clusters", is_quick=True))
def fitted(request, warehouse):
    return fit_by_metric(warehouse, **request.param)


def test_contrast(fitted):
    model, textbooks = fitted
    rows = model.ask("contrast", contrasts=CONTRASTS, level=0.9)
    assert list(rows[0]) == ["metric", "contrast", *TEST_COLUMNS, "fit_status"]
    for metric, textbook in textbooks.items():
        for name, multipliers in CONTRASTS.items():
            expect(one(rows, metric=metric, contrast=name), **textbook.contrast(multipliers, 0.9))


def test_anova(fitted):
    model, textbooks = fitted
    rows = model.ask("anova")
    figures = ["df", "df_test", "f_statistic", "p_value", "vif"]
    assert list(rows[0]) == ["metric", "predictor", *figures, "fit_status"]
    for metric, textbook in textbooks.items():
        for name in TERMS["x"]:
            expect(one(rows, metric=metric, predictor=name), 1e-8, **textbook.anova(name))


@pytest.mark.parametrize(
    "options", few_on_spark({"classical": {}, "hc3": {"std_errors": "hc3"}}, "hc3")
)
def test_anova_of_small_and_large_blocks(warehouse, options):
    """Each metric has its own number of zones, so one query tests blocks of 3, 4 and 6 terms."""
    rows = VISITORS.assign(
        zone=VISITORS.town % VISITORS.metric.map({"clicks": 4, "spend": 5, "time": 7})
    )
    terms = {"x": ["before", "zone"], "categorical": {"zone": list(range(7))}} | options
    arguments = {"y": "y", "group_by": "metric", "df": "conventional"} | terms
    tested = Model(warehouse, rows.to_dict("list"), **arguments).ask("anova")
    for metric, own in rows.groupby("metric"):
        textbook = Textbook(own, "y", **terms | {"categorical": {"zone": sorted(set(own.zone))}})
        for name in terms["x"]:
            expect(one(tested, metric=metric, predictor=name), 1e-8, **textbook.anova(name))


REFITTED = {
    "classical": {},
    "hc1": {"std_errors": "hc1", "weighted": True},
    "hac": {"std_errors": "hac", "order_by": "t", "lags": 1},
    "one effect": {"absorb": ["unit"]},
    "two effects": {"absorb": ["unit", "t"], "std_errors": "hc0"},
}


@duckdb_only
@pytest.mark.parametrize("options", REFITTED.values(), ids=REFITTED)
def test_a_contrast_is_the_coefficient_of_the_refit_with_another_reference(warehouse, options):
    model, groups = model_of(1, regions=True, **options), panels(30, 4)
    verdicts = judge_fit(warehouse, model, groups)
    call = Call("contrast", "judged", contrasts={"c": {"region=east": 1, "region=south": -1}})
    rows = warehouse.rows(call.select())
    refit = replace(model, categorical={"region": ["south", "north", "east", "west"]})
    complete = [g for g, v in verdicts.items() if v.status == "ok" and len(v.exact.slopes) == 4]
    assert len(complete) > 15
    for g in complete:
        exact, term = ExactFit(refit, groups[g]), "region=east"
        expect(one(rows, g=g), estimate=exact.estimates[term], std_error=exact.std_errors[term])


@duckdb_only
def test_a_contrast_with_the_intercept_keeps_its_digits_far_from_zero(warehouse):
    rows = VISITORS.assign(x=VISITORS.town)
    model = Model(warehouse, rows.to_dict("list"), y="y", x={"x": "x + 1e9"})
    row = one(model.ask("contrast", contrasts={"at 3": {"intercept": 1, "x": 10**9 + 3}}))
    expect(row, **Textbook(rows, "y", ["x"]).contrast({"intercept": 1, "x": 3}))


@duckdb_only
def test_a_group_that_lacks_a_level(warehouse):
    model, textbooks = fit_by_metric(warehouse, without(clicks="C", spend="A"))
    rows = model.ask("contrast", contrasts=CONTRASTS)
    expect(one(rows, metric="clicks", contrast="gap"), fit_status="ok", **nulls(*TEST_COLUMNS))
    expect(one(rows, metric="spend", contrast="gap"), **textbooks["spend"].contrast({"arm=C": 1}))
    expect(one(rows, metric="spend", contrast="it's typical"), **nulls(*TEST_COLUMNS))
    for metric in ("clicks", "spend"):
        arm = one(model.ask("anova"), metric=metric, predictor="arm")
        expect(arm, 1e-8, **textbooks[metric].anova("arm"))
    typical = textbooks["clicks"].contrast(CONTRASTS["it's typical"])
    expect(one(rows, metric="clicks", contrast="it's typical"), **typical)


@pytest.mark.every_platform
def test_anova_tests_named_lists_of_terms(warehouse):
    model, textbooks = fit_by_metric(warehouse)
    rows = model.ask("anova", tests={"it's the arms": ["arm=C", "arm=B"], "one": ["age"]})
    assert len(rows) == 2 * len(textbooks)
    for metric, textbook in textbooks.items():
        expect(one(rows, metric=metric, predictor="it's the arms"), 1e-8, **textbook.anova("arm"))
        expect(one(rows, metric=metric, predictor="one"), 1e-8, **textbook.anova("age"))


@duckdb_only
def test_details_name_each_terms_predictor_and_level(warehouse):
    model, textbooks = fit_by_metric(warehouse)
    rows = where(model.coefficients(details=True), metric="time")
    assert list(rows[0])[-5:] == ["df_test", "predictor", "level", "n_obs", "fit_status"]
    assert {row["df_test"] for row in rows} == {textbooks["time"].df}
    assert {row["term"]: (row["predictor"], row["level"]) for row in rows} == {
        "intercept": (None, None),
        "before": ("before", None),
        "arm=B": ("arm", "B"),
        "arm=C": ("arm", "C"),
        "age": ("age", None),
    }


@duckdb_only
def test_a_group_may_have_the_name_of_a_column_that_was_not_asked_for(warehouse):
    rows = VISITORS.to_dict("list")
    model = Model(warehouse, rows, y="y", x="age", group_by={"level": "metric"})
    for verb in ("coefficients", "line"):
        assert {row["level"] for row in model.ask(verb)} == set(VISITORS.metric)
    assert_refused(warehouse, Call("coefficients", model.table, details=True), "level", "rename")


@duckdb_only
def test_a_term_that_rests_on_one_row_costs_only_the_tests_that_weight_it(warehouse):
    rows = VISITORS.assign(holiday=1.0 * (VISITORS.id == 7))
    arguments = TERMS | {"y": "y", "x": ["age", "arm", "holiday"], "std_errors": "hc1"}
    model, oracle = (
        Model(warehouse, rows.to_dict("list"), **arguments),
        Averaging(rows, **arguments),
    )
    contrasts = {"with": {"holiday": 1, "age": 1}, "without": {"arm=B": 1, "age": 1}}
    for row in model.ask("contrast", contrasts=contrasts):
        expect(row, 1e-8, fit_status="no_std_errors", **oracle.contrast(contrasts[row["contrast"]]))
        assert (row["p_value"] is None) == (row["contrast"] == "with")
    for row in model.ask("anova"):
        expect(row, 1e-7, **oracle.anova(row["predictor"]))
    expect(one(model.ask("slopes", of="holiday")), **nulls(*INFERENCE))
    assert None not in [row["lift_low"] for row in model.ask("compare", by="arm")]
    first = min(model.ask("line", along="age"), key=lambda row: row["x"])
    expect(first, 1e-8, **oracle.line(age=rows.age.min()))


@pytest.fixture(scope="module")
def many(warehouse):
    """Twelve towns, and one more without a p-value."""
    rows = VISITORS.assign(town=VISITORS.town.where(VISITORS.id > 0, 99))
    return Model(warehouse, rows.to_dict("list"), y="y", x="age", group_by="town")


@pytest.mark.parametrize(
    "case", few_on_spark({"holm": ("holm",) * 2, "bh": ("bh", "fdr_bh")}, "bh")
)
def test_coefficients_adjusts_each_term_over_the_groups(many, case):
    adjust, method = case
    for term in ("intercept", "age"):
        *tested, untested = sorted(
            where(many.coefficients(adjust=adjust), term=term), key=lambda row: row["town"]
        )
        expected = multipletests([row["p_value"] for row in tested], method=method)[1]
        assert [row["p_adjusted"] for row in tested] == pytest.approx(list(expected), rel=1e-12)
        expect(untested, town=99, p_adjusted=None)


@duckdb_only
@pytest.mark.parametrize(("adjust", "factor"), [("holm", 3), ("bh", 1)])
def test_equal_p_values_are_adjusted_alike(warehouse, many, adjust, factor):
    thrice = f"select * from {many.table} cross join range(3) where town = 0"
    rows = where(warehouse.rows(Call("coefficients", thrice, adjust=adjust).select()), term="age")
    expected = min(1, factor * rows[0]["p_value"])
    assert [row["p_adjusted"] for row in rows] == pytest.approx([expected] * 3, rel=1e-12)


@duckdb_only
def test_p_adjusted_appears_only_when_asked_for(many):
    plain, adjusted = (many.read("coefficients", adjust=a).column_names for a in (None, "holm"))
    assert [name for name in adjusted if name != "p_adjusted"] == plain


WRONG = {
    "unknown term": ("contrast", {"contrasts": {"c": {"agee": 1}}}, "agee", "intercept"),
    "no contrasts": ("contrast", {"contrasts": {}}, "contrasts"),
    "no names": ("contrast", {"contrasts": {"age": 1}}, "contrasts"),
    "text multiplier": ("contrast", {"contrasts": {"c": {"age": "one"}}}, "contrasts"),
    "level": ("contrast", {"contrasts": {"c": {"age": 1}}, "level": 95}, "level"),
    "adjust": ("coefficients", {"adjust": "sidak"}, "sidak", "holm", "bh"),
    "details": ("coefficients", {"details": "yes"}, "details", "true"),
    "tests in a list": ("anova", {"tests": ["age"]}, "tests", "map"),
    "a test of no list": ("anova", {"tests": {"t": "age"}}, "tests", "list"),
    "a test of an unknown term": ("anova", {"tests": {"t": ["agee"]}}, "agee", "age"),
    "a test of the intercept": ("anova", {"tests": {"t": ["intercept"]}}, "contrast"),
}


@duckdb_only
@pytest.mark.parametrize("case", WRONG.values(), ids=WRONG)
def test_a_wrong_question_is_refused(warehouse, many, case):
    verb, arguments, *words = case
    assert_refused(warehouse, Call(verb, many.table, **arguments), *words)


@pytest.mark.duckdb_only
def test_a_contrast_never_takes_another_baseline_without_an_intercept(warehouse, stores):
    levels = {"kind": ["p", "q"], "arm": ["A", "B", "C"]}
    data = f"select * from {stores} where arm <> 'A'"
    fit = Call("fit", data, y="y", x=["kind", "arm"], categorical=levels, intercept=False)
    contrasts = {"at A": {"kind=p": 1}, "at C": {"kind=p": 1, "arm=C": 1}}
    rows = warehouse.rows(Call("contrast", fit, contrasts=contrasts).select())
    kept = STORES[STORES.arm != "A"]
    design = pd.get_dummies(kept[["kind", "arm"]], dtype=float).drop(columns="arm_B")
    b = sm.OLS(kept.y, design).fit().params
    expect(one(rows, contrast="at A"), estimate=None)
    expect(one(rows, contrast="at C"), estimate=b.kind_p + b.arm_C)
