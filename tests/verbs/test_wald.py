"""`contrast`, `anova` and adjusted p-values."""

from dataclasses import replace

import pandas as pd
import pytest
import statsmodels.api as sm
from statsmodels.stats.multitest import multipletests

from support.calls import Call, Model, few_on_spark
from support.exact import ExactFit
from support.experiment import TERMS, VISITORS, fit_by_metric, without
from support.figures import TEST_COLUMNS, expect, nulls, one, where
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
    tested = Model(warehouse, rows.to_dict("list"), y="y", group_by="metric", **terms).ask("anova")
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
    for metric in ("clicks", "spend"):
        expect(one(rows, metric=metric, contrast="gap"), fit_status="ok", **nulls(*TEST_COLUMNS))
        arm = one(model.ask("anova"), metric=metric, predictor="arm")
        expect(arm, 1e-8, **textbooks[metric].anova("arm"))
    typical = textbooks["clicks"].contrast(CONTRASTS["it's typical"])
    expect(one(rows, metric="clicks", contrast="it's typical"), **typical)


@duckdb_only
def test_a_dropped_term_is_not_tested(warehouse):
    model = Model(warehouse, VISITORS.to_dict("list"), y="y", x={"age": "age", "twice": "2 * age"})
    rows = model.ask("anova")
    expect(one(rows, predictor="twice"), fit_status="collinear", f_statistic=None, p_value=None)
    expect(one(rows, predictor="age"), **Textbook(VISITORS, "y", ["age"]).anova("age"))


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
