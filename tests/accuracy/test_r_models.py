"""Every verb against R's `lm`, fixest and sandwich: on generated rows, and on public data."""

import pytest
from scipy.special import stdtrit

from support.calls import few_on_spark
from support.exact import ExactFit
from support.figures import expect, one
from support.r_cases import GENERATED, assert_case, read_cases, read_table
from support.specification import Model
from support.textbook import Textbook

CASES = read_cases(GENERATED)
PUBLIC = [
    *("one_way", "one_way_weighted_hc1", "one_way_nested_clusters", "one_way_crossed_clusters"),
    *("two_way", "unbalanced_did", "two_islands", "gravity", "driscoll_kraay", "two_way_clusters"),
    *("frequency", "frequency_hc3", "newey_west", "questions", "questions_hc3"),
]


@pytest.mark.parametrize("case", few_on_spark(CASES, "plain", "hac_of_weeks", "stores_hc3"))
def test_generated_rows_match_r(warehouse, case):
    assert_case(warehouse, case)


@pytest.mark.parametrize("name", few_on_spark({name: name for name in PUBLIC}, "two_way_clusters"))
def test_public_data_matches_r(warehouse, reference, name):
    assert_case(warehouse, read_cases(reference / "models")[name])


def test_no_public_case_is_left_out(reference):
    assert sorted(read_cases(reference / "models")) == sorted(PUBLIC)


@pytest.mark.parametrize("name", ["plain", "weighted", "hc3", "clusters"])
def test_the_textbook_answers_questions_as_r_does(name):
    textbook = Textbook(read_table(CASES[name]).to_pandas(), **CASES[name]["fit"])
    steps = {step["verb"]: step for step in CASES[name]["steps"]}
    gap = steps["contrast"]["arguments"]["contrasts"]["gap"]
    answers = {
        "contrast": lambda _: textbook.contrast(gap),
        "anova": textbook.anova,
        "compare": lambda *pair: textbook.compare("arm", *pair),
        "diagnose": textbook.diagnose,
    }
    for verb in answers.keys() & steps:
        for row in steps[verb]["rows"]:
            expect(row["values"], 1e-8, **answers[verb](*row["where"].values()))


def assert_oracle_agrees(case):
    options = dict(case["fit"])
    y, absorb, frequency = options.pop("y"), options.pop("absorb", []), options.get("frequency")
    if "cluster" in options:
        options["std_errors"] = "cluster"
    model = Model(absorb=[absorb] if isinstance(absorb, str) else absorb, **options)
    rows = read_table(case).to_pylist()
    exact = ExactFit(model, [row | {"y": row[y], "copies": row.get(frequency, 1)} for row in rows])

    summary, terms = (step["rows"] for step in case["steps"][:2])
    figures = {name: getattr(exact, name) for name in ("n_obs", "sigma", "r_squared")}
    figures |= {"df_residual": exact.df_residual, "f_statistic": exact.wald(exact.slopes)[0]}
    figures |= {"within_r_squared": 1 - exact.rss / exact.tss}
    expect(figures, 1e-8, **{k: v for k, v in one(summary)["values"].items() if k in figures})
    assert [row["where"]["term"] for row in terms] == exact.terms
    for term, row in zip(exact.terms, terms, strict=True):
        estimate, std_error = exact.estimates[term], exact.std_errors[term]
        conf_low = estimate - stdtrit(exact.df_test, 0.975) * std_error
        expect(row["values"], 1e-8, estimate=estimate, std_error=std_error, conf_low=conf_low)


@pytest.mark.parametrize("name", CASES)
def test_the_oracle_agrees_with_r(name):
    assert_oracle_agrees(CASES[name])


@pytest.mark.parametrize("name", ["gravity", "two_way_clusters", "frequency_hc3", "newey_west"])
def test_the_oracle_agrees_with_r_on_public_data(reference, name):
    assert_oracle_agrees(read_cases(reference / "models")[name])
