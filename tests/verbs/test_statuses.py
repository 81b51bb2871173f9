"""Each `fit_status`, what is filled under it, and groups that lack a level or a fit."""

from math import isfinite

import duckdb
import pandas as pd
import pytest

from support.calls import Model, few_on_spark, stack
from support.figures import BANDS, DIAGNOSTICS, INFERENCE, LIKELIHOOD, expect, nulls, one, where
from support.textbook import Textbook

A, B, NOISY = [1, 2, 3, 4, 5, 6], [2, 1, 5, 3, 4, 9], [1, 3, 4, 8, 9, 7]
SPREAD = ("r_squared", "adj_r_squared", "sigma", "f_statistic", "p_value", *LIKELIHOOD)


def rows(a, b, y):
    return [(float(p), float(q), r) for p, q, r in zip(a, b, y, strict=True)]


SAMPLES = {
    "ok": rows(A, B, NOISY),
    "no usable row": rows(A, B, [None] * 6),
    "one row": rows([1], [2], [5]),
    "two rows": rows([1, 2], [4, 1], [3, 5]),
    "three rows": rows([1, 2, 3], [0, 1, 0], [3, 8, 7]),
    "constant a": rows([0.1] * 6, B, NOISY),
    "b follows a": rows(A, [0.1 * a + 0.7 for a in A], NOISY),
    "both constant": rows([3] * 6, [0] * 6, NOISY),
    "exact": rows(A, B, [0.1 + 0.3 * a for a in A]),
    "exact and collinear": rows(A, A, [0.1 + 0.3 * a for a in A]),
    "constant y": rows(A, B, [0.7] * 6),
    "zero y": rows(A, B, [0] * 6),
}


@pytest.fixture(scope="module")
def model(warehouse):
    data = stack(("a", "b", "y"), SAMPLES)
    return Model(warehouse, data, y="y", x=["a", "b"], group_by="sample")


def textbook(sample, x):
    return Textbook(pd.DataFrame(SAMPLES[sample], columns=["a", "b", "y"]), "y", x)


def term(model, sample, name):
    return one(model.coefficients(), sample=sample, term=name)


@pytest.mark.parametrize("verb", ["fit", "coefficients", "predict", "residuals", "evaluate"])
@pytest.mark.every_platform
@pytest.mark.slow_on_spark
def test_every_verb_reports_the_first_status_that_applies_and_no_nan(model, verb):
    result = model.fit if verb == "fit" else model.read(verb).to_pylist()
    assert {(row["sample"], row["fit_status"]) for row in result} == {
        ("ok", "ok"),
        ("no usable row", "no_rows"),
        ("one row", "too_few_rows"),
        ("two rows", "too_few_rows"),
        ("three rows", "too_few_rows"),
        ("constant a", "collinear"),
        ("b follows a", "collinear"),
        ("both constant", "collinear"),
        ("exact and collinear", "collinear"),
        ("exact", "perfect_fit"),
        ("constant y", "perfect_fit"),
        ("zero y", "perfect_fit"),
    }
    assert all(isfinite(v) for row in result for v in row.values() if isinstance(v, float))


def test_ok_fills_everything(model):
    expect(one(model.fit, sample="ok"), n_dropped=0, **textbook("ok", ["a", "b"]).fit())


def test_no_rows_fills_only_the_counts(model):
    sample = "no usable row"
    empty = nulls("intercept", "slope", "correlation", "dropped_terms", *SPREAD)
    expect(one(model.fit, sample=sample), n_obs=0, n_dropped=6, df_residual=0, **empty)
    for name in ("intercept", "a", "b"):
        expect(term(model, sample, name), n_obs=0, **nulls("estimate", *INFERENCE))
    expect(one(model.predict(), sample=sample, a=1), **nulls("predicted", *BANDS))
    expect(one(model.evaluate(), sample=sample), n_obs=0, n_dropped=6, rmse=None)


@pytest.mark.parametrize(
    ("sample", "estimates"),
    [("one row", (5, None, None)), ("two rows", (1, 2, None)), ("three rows", (1, 2, 3))],
)
def test_too_few_rows_fills_the_estimates_that_are_determined(model, sample, estimates):
    expect(one(model.fit, sample=sample), df_residual=0, **nulls(*SPREAD))
    for name, estimate in zip(("intercept", "a", "b"), estimates, strict=True):
        expect(term(model, sample, name), estimate=estimate, **nulls(*INFERENCE))
    y = SAMPLES[sample][0][-1]
    expect(one(model.predict(), sample=sample, a=1), predicted=y, **nulls(*BANDS))
    residual = one(model.residuals(), sample=sample, a=1)
    expect(residual, residual=0, leverage=1, std_residual=None, cooks_distance=None)


@pytest.mark.parametrize(
    ("sample", "kept", "dropped"), [("constant a", "b", "a"), ("b follows a", "a", "b")]
)
def test_collinear_is_the_fit_without_the_term(model, sample, kept, dropped):
    without = textbook(sample, [kept])
    flagged = {"fit_status": "collinear", "dropped_terms": dropped, **nulls("slope", "correlation")}
    expect(one(model.fit, sample=sample), **without.fit() | flagged)
    expect(term(model, sample, dropped), **nulls("estimate", *INFERENCE))
    for expected in without.coefficients():
        expect(term(model, sample, expected["term"]), **expected)
    expect(one(model.predict(), sample=sample, y=1), **without.predict()[0])
    expect(one(model.residuals(), sample=sample, y=1), **without.residuals()[0])


def test_with_every_term_dropped_the_mean_is_left(model):
    fit = one(model.fit, sample="both constant")
    y = pd.Series(NOISY)
    expect(fit, dropped_terms="a,b", intercept=y.mean(), sigma=y.std(), df_residual=5)
    expect(fit, r_squared=0, adj_r_squared=0, f_statistic=None, p_value=None)
    expect(term(model, "both constant", "intercept"), std_error=y.sem())


@pytest.mark.parametrize("sample", ["exact", "exact and collinear"])
def test_a_perfect_fit_has_no_error(model, sample):
    fit = one(model.fit, sample=sample)
    expect(fit, r_squared=1, adj_r_squared=1, f_statistic=None, p_value=0, **nulls(*LIKELIHOOD))
    slope = term(model, sample, "a")
    expect(slope, estimate=0.3, conf_low=0.3, conf_high=0.3, statistic=None)
    assert fit["sigma"] == slope["std_error"] == slope["p_value"] == 0
    expect(one(model.predict(), sample=sample, a=2), **dict.fromkeys(BANDS, 0.7))
    expect(one(model.residuals(), sample=sample, a=2), residual=0, std_residual=None)
    expect(one(model.evaluate(), sample=sample), rmse=0, r_squared=1, interval_coverage=1)


def test_a_perfect_fit_does_not_call_a_zero_estimate_significant(model):
    expect(term(model, "exact", "b"), estimate=0, std_error=0, p_value=None)
    expect(term(model, "constant y", "a"), estimate=0, std_error=0, p_value=None)
    expect(term(model, "constant y", "intercept"), estimate=0.7, p_value=0)
    expect(term(model, "zero y", "intercept"), estimate=0, p_value=None)


@pytest.mark.parametrize("sample", ["constant y", "zero y"])
def test_constant_y_has_no_r_squared(model, sample):
    expect(one(model.fit, sample=sample), sigma=0, r_squared=None, adj_r_squared=None, p_value=None)
    expect(one(model.evaluate(), sample=sample), rmse=0, r_squared=None)


@pytest.mark.duckdb_only
def test_a_wide_model_treats_degenerate_groups_as_a_narrow_one_does(warehouse, model):
    zeros = dict.fromkeys("cdefg", "0")
    wide = Model(warehouse, model.data, y="y", x={"a": "a", "b": "b"} | zeros, group_by="sample")
    for narrow in model.fit:
        figures = {name: narrow[name] for name in ("n_obs", "df_residual", "intercept", *SPREAD)}
        rounded = {name: value and round(value, 12) for name, value in figures.items()}
        expect(one(wide.fit, sample=narrow["sample"]), **rounded)


@pytest.mark.duckdb_only
@pytest.mark.parametrize(
    "errors", [{"std_errors": "hc1"}, {"cluster": "b + y"}], ids=["hc1", "cr1"]
)
def test_robust_errors_keep_every_group_and_its_status(warehouse, model, errors):
    robust = Model(warehouse, model.data, **model.specification, **errors)
    for classical in model.fit:
        expect(one(robust.fit, sample=classical["sample"]), fit_status=classical["fit_status"])
    expect(term(robust, "exact", "a"), estimate=0.3, std_error=0, statistic=None, p_value=0)
    expect(term(robust, "three rows", "a"), estimate=2, **nulls(*INFERENCE))


@pytest.mark.duckdb_only
def test_one_cluster_is_too_few(warehouse):
    model = Model(warehouse, {"a": A, "y": NOISY}, y="y", x="a", cluster="'only'")
    slope = textbook("ok", ["a"]).fit()["slope"]
    expect(one(model.fit), fit_status="too_few_rows", slope=slope, f_statistic=None, p_value=None)
    expect(one(model.coefficients(), term="a"), estimate=slope, **nulls(*INFERENCE))
    expect(one(model.predict(), a=1), **nulls(*BANDS))


@pytest.mark.duckdb_only
def test_without_an_intercept_a_constant_is_an_ordinary_term_or_response(warehouse, model):
    origin = Model(warehouse, model.data, **model.specification, intercept=False)
    for sample in ("constant a", "constant y"):
        frame = pd.DataFrame(SAMPLES[sample], columns=["a", "b", "y"])
        expected = Textbook(frame, "y", ["a", "b"], intercept=False).fit()
        expect(one(origin.fit, sample=sample), **expected)
    expect(one(origin.fit, sample="both constant"), fit_status="collinear", dropped_terms="b")


@pytest.mark.duckdb_only
def test_values_too_small_to_square_are_not_a_perfect_fit(warehouse):
    try:
        fit = one(Model(warehouse, {"a": A, "y": NOISY}, y="y * 1e-70", x="a").fit)
    except duckdb.InvalidInputException as error:
        assert "Rescale" in str(error)
    else:
        expect(fit, fit_status="ok", slope=1e-70 * textbook("ok", ["a"]).fit()["slope"])


EMPTY = {"plain": {}, "robust": {"std_errors": "hc3"}, "clustered": {"cluster": "b"}}


@pytest.mark.parametrize("options", few_on_spark(EMPTY, "plain"))
def test_ungrouped_empty_input_gives_one_row(warehouse, model, options):
    empty = Model(warehouse, f"select * from {model.data} where false", y="y", x="a", **options)
    expect(one(empty.fit), fit_status="no_rows", n_obs=0, n_dropped=0, slope=None)


@pytest.mark.duckdb_only
def test_grouped_empty_input_gives_no_row_and_no_fit(warehouse, model):
    empty = Model(warehouse, f"select * from {model.data} where false", **model.specification)
    assert empty.fit == empty.coefficients() == empty.predict() == empty.evaluate() == []
    assert {row["fit_status"] for row in empty.predict(model.data)} == {"no_fit"}


@pytest.mark.parametrize(
    "verb",
    few_on_spark({verb: verb for verb in ("predict", "residuals", "evaluate")}, "evaluate"),
)
def test_a_group_that_the_fit_lacks_has_no_fit(model, verb):
    figures = {
        "predict": ("predicted", *BANDS, "is_extrapolation"),
        "residuals": ("predicted", "residual", "percent_of_predicted", *DIAGNOSTICS),
        "evaluate": ("mean_abs_error", "rmse", "mean_error", "r_squared", "interval_coverage"),
    }
    data = {"sample": ["new", None], "a": [1, 1], "b": [2, 2], "y": [3, 3]}
    result = model.read(verb, data).to_pylist()
    for sample in data["sample"]:
        expect(one(result, sample=sample), fit_status="no_fit", **nulls(*figures[verb]))


LEVELS = ["north", "east", "south"]
REGIONS = {
    "all": LEVELS * 2,
    "no east": ["north", "south"] * 3,
    "no north": ["south", "east"] * 3,
    "only south": ["south"] * 6,
}


@pytest.fixture(scope="module")
def regional(warehouse):
    samples = {name: list(zip(A, r, NOISY, strict=True)) for name, r in REGIONS.items()}
    samples["no north"].append((7, "north", None))  # A dropped row does not bring its level.
    data = stack(("a", "region", "y"), samples)
    return Model(
        warehouse, data, y="y", x=["region", "a"], categorical={"region": LEVELS}, group_by="sample"
    )


@pytest.mark.parametrize("sample", REGIONS)
def test_a_group_is_fitted_on_the_levels_that_it_has(regional, sample):
    present = [level for level in LEVELS if level in REGIONS[sample]]
    frame = pd.DataFrame({"a": A, "region": REGIONS[sample], "y": NOISY})
    expected = Textbook(frame, "y", ["region", "a"], categorical={"region": present})

    expect(one(regional.fit, sample=sample), **expected.fit() | nulls("slope", "correlation"))
    terms = {row["term"]: row for row in expected.coefficients()}
    for name in ("intercept", "region=east", "region=south", "a"):
        figures = terms.get(name, nulls("estimate", *INFERENCE))
        reference = present[0] if "=" in name else None
        expect(term(regional, sample, name), reference_level=reference, **figures)
    for a, figures in zip(A, expected.predict(), strict=True):
        expect(one(regional.predict(), sample=sample, a=a), **figures)


def test_a_level_that_its_group_never_had_is_not_predicted(regional):
    data = {
        "sample": ["no east", "no north", "only south", "only south", "all", "all"],
        "region": ["east", "north", "north", "east", "west", None],
        "a": [3] * 6,
    }
    predictions = regional.predict(data)
    assert len(where(predictions, **nulls("predicted", *BANDS))) == 6
    assert len(where(predictions, fit_status="unseen_level")) == 5
    expect(one(predictions, region=None), fit_status="ok")
