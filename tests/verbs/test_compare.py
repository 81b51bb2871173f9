"""`compare`: the levels of a category, pair by pair."""

import numpy as np
import pytest
from statsmodels.stats.multitest import multipletests

from support.calls import Call, Model, few_on_spark
from support.experiment import ARMS, TERMS, VISITORS, fit_by_metric, without
from support.figures import TEST_COLUMNS, expect, nulls, one, printed
from support.messages import assert_refused
from support.textbook import Textbook

duckdb_only = pytest.mark.duckdb_only
LIFTS = ("lift", "lift_low", "lift_high")
PAIRS = {"reference": ["BA", "CA"], "all": ["BA", "CA", "CB"]}
OPTIONS = {
    "classical": {},
    "weighted hc1": {"weights": "w", "std_errors": "hc1"},
    "clusters, no intercept": {"cluster": "town", "intercept": False},
}


@pytest.fixture(scope="module")
def plain(warehouse):
    return fit_by_metric(warehouse)[0]


def pair_in(rows, pair, **key):
    return one(rows, compared_level=pair[0], reference_level=pair[1], **key)


@pytest.mark.parametrize("options", few_on_spark(OPTIONS, "weighted hc1"))
def test_each_pair_matches_statsmodels(warehouse, options):
    model, textbooks = fit_by_metric(warehouse, **options)
    for pairs, listed in PAIRS.items():
        rows = model.ask("compare", by="arm", pairs=pairs, level=0.9)
        assert len(rows) == len(textbooks) * len(listed)
        for metric, textbook in textbooks.items():
            for pair in listed:
                expect(pair_in(rows, pair, metric=metric), **textbook.compare("arm", *pair, 0.9))


@duckdb_only
def test_the_columns(plain):
    assert plain.read("compare", by="arm").column_names == [
        *("metric", "compared_level", "reference_level", "mean", "reference_mean"),
        *(*TEST_COLUMNS, "p_adjusted", *LIFTS, "fit_status"),
    ]


@duckdb_only
@pytest.mark.parametrize(("options", "method"), [({}, "holm"), ({"adjust": "bh"}, "fdr_bh")])
def test_p_values_are_adjusted_over_all_rows(plain, options, method):
    rows = plain.ask("compare", by="arm", pairs="all", **options)
    expected = multipletests([row["p_value"] for row in rows], method=method)[1]
    assert [row["p_adjusted"] for row in rows] == pytest.approx(list(expected), rel=1e-12)


@duckdb_only
def test_no_adjustment(plain):
    for row in plain.ask("compare", by="arm", adjust=None):
        assert row.get("p_adjusted") in (None, row["p_value"])


@duckdb_only
def test_a_missing_level_gives_nulls_and_never_another_baseline(warehouse):
    model, textbooks = fit_by_metric(warehouse, without(clicks="C", spend="A"))
    rows, nothing = model.ask("compare", by="arm"), nulls(*TEST_COLUMNS, *LIFTS, "p_adjusted")
    for pair in PAIRS["reference"]:
        expect(pair_in(rows, pair, metric="spend"), reference_mean=None, **nothing)
    expect(pair_in(rows, "CA", metric="clicks"), mean=None, **nothing)
    expect(pair_in(rows, "BA", metric="clicks"), **textbooks["clicks"].compare("arm", *"BA"))
    smallest = min((row for row in rows if row["p_value"]), key=lambda row: row["p_value"])
    expect(smallest, p_adjusted=min(1, 3 * smallest["p_value"]))


@duckdb_only
def test_lift_needs_a_positive_reference_mean(warehouse):
    model, textbooks = fit_by_metric(warehouse, VISITORS.assign(y=VISITORS.y - 100))
    expected = textbooks["time"].compare("arm", *"BA") | nulls(*LIFTS)
    expect(pair_in(model.ask("compare", by="arm"), "BA", metric="time"), **expected)


@duckdb_only
def test_another_category_counts_by_its_shares_and_absorbing_it_loses_only_the_interval(
    warehouse, plain
):
    terms = {"x": ["town", "arm"], "categorical": {"town": list(range(12)), "arm": ARMS}}
    expected = Textbook(VISITORS, "y", **terms).compare("arm", *"CA")
    dummies = Model(warehouse, plain.data, y="y", **terms)
    expect(pair_in(dummies.ask("compare", by="arm"), "CA"), **expected)
    absorbed = Model(
        warehouse, plain.data, y="y", x="arm", categorical={"arm": ARMS}, absorb="town"
    )
    expect(pair_in(absorbed.ask("compare", by="arm"), "CA"), **expected | nulls(*LIFTS[1:]))


@pytest.mark.every_platform
def test_within_gives_each_segment_its_own_difference(warehouse, plain):
    levels = {"arm": ARMS, "metric": sorted(set(VISITORS.metric))}
    terms = {"x": list(levels), "categorical": levels, "interactions": [list(levels)]}
    rows = Model(warehouse, plain.data, y="y", **terms).ask("compare", by="arm", within="metric")
    assert list(rows[0])[:2] == ["within_level", "compared_level"]
    assert len(rows) == 6
    means = VISITORS.groupby(["metric", "arm"]).y.mean()
    for row in rows:
        mean, base = (means[row["within_level"], arm] for arm in (row["compared_level"], "A"))
        expect(row, mean=mean, reference_mean=base, estimate=mean - base, lift=mean / base - 1)


DOUBLED = {"arm": list("aaabbb"), "spend": [9, 10, 11, 18, 20, 22], "town": [1, 2, 3] * 2}
BY_ARM = {"x": "arm", "categorical": {"arm": ["a", "b"]}}


@duckdb_only
@pytest.mark.parametrize(
    ("y", "scale"),
    [
        *[("ln(spend)", None), ("log10(spend)", None), ("log2(spend)", None)],
        *[("ln(spend) + 0", "log"), ("log10(spend)", "log"), ("ln(spend / 1000)", None)],
    ],
)
def test_twice_the_spend_is_a_lift_of_one_on_any_logarithm(warehouse, y, scale):
    row = one(Model(warehouse, DOUBLED, y=y, **BY_ARM).ask("compare", by="arm", scale=scale))
    expect(row, lift=1.0, lift_low=printed("0.592963"), lift_high=printed("1.511043"))


@duckdb_only
def test_a_linear_scale_gives_the_ratio_of_the_logarithms(warehouse):
    model = Model(warehouse, DOUBLED, y="ln(spend)", **BY_ARM)
    row = one(model.ask("compare", by="arm", scale="linear"))
    expect(row, lift=np.log(2) / np.log([9, 10, 11]).mean())


@duckdb_only
def test_the_lift_of_a_logarithm_has_its_interval_beside_absorbed_effects(warehouse, plain):
    terms = {"x": ["town", "arm"], "categorical": {"town": list(range(12)), "arm": ARMS}}
    test = Textbook(VISITORS.assign(y=np.log(VISITORS.y)), "y", **terms).contrast({"arm=C": 1})
    model = Model(
        warehouse, plain.data, y="ln(y)", x="arm", categorical={"arm": ARMS}, absorb="town"
    )
    lifts = np.expm1([test["estimate"], test["conf_low"], test["conf_high"]])
    expect(pair_in(model.ask("compare", by="arm"), "CA"), **dict(zip(LIFTS, lifts, strict=True)))


@duckdb_only
@pytest.mark.parametrize(("factor", "lift"), [(1e-14, 1e-13), (1000, None), (-1000, -1)])
def test_the_lift_of_a_logarithm_keeps_its_digits_and_never_overflows(warehouse, factor, lift):
    model = Model(warehouse, DOUBLED, y=f"spend * {factor}", **BY_ARM)
    expect(one(model.ask("compare", by="arm", scale="log")), lift=lift)


@duckdb_only
def test_a_term_that_reads_the_category_is_refused(warehouse, plain):
    x = {"arm": "arm", "age": "age", "age_in_b": "(ARM = 'B')::int * age"}
    model = Model(warehouse, plain.data, y="y", **TERMS | {"x": x})
    assert_refused(warehouse, Call("compare", model.table, by="arm"), "contrast")


@duckdb_only
def test_a_name_or_text_that_only_holds_the_categorys_name_is_no_obstacle(warehouse):
    rows = VISITORS.assign(warmth=VISITORS.age, flag=VISITORS.metric == "time")
    x = {"arm": "arm", "warmth": "warmth", "flag": "metric in ('time', 'arm')"}
    model = Model(warehouse, rows.to_dict("list"), y="y", **TERMS | {"x": x})
    expected = Textbook(rows, "y", **TERMS | {"x": list(x)}).compare("arm", *"BA")
    expect(pair_in(model.ask("compare", by="arm"), "BA"), **expected)


@duckdb_only
@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"by": "age"}, ["age"]),
        ({"by": "variant"}, ["variant"]),
        ({"by": "arm", "within": "age"}, ["within", "categorical"]),
        ({"by": "arm", "within": "ARM"}, ["within", "another"]),
        ({"by": "arm", "scale": "ln"}, ["linear", "log"]),
        ({"by": "arm", "pairs": "every"}, ["every", "reference", "all"]),
        ({"by": "arm", "adjust": "sidak"}, ["sidak", "holm"]),
    ],
    ids=["number", "unknown", "within a number", "within itself", "scale", "pairs", "adjust"],
)
def test_a_wrong_question_is_refused(warehouse, plain, arguments, words):
    assert_refused(warehouse, Call("compare", plain.table, **arguments), *words)
