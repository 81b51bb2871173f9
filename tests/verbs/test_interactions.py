"""`interactions` and `reference`: names, groups that lack levels, and wrong calls."""

from datetime import date, timedelta

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

from support.calls import Call, Model
from support.figures import expect, one
from support.messages import assert_refused


def sales(n_regions, n=600):
    random = np.random.default_rng(5)
    frame = pd.DataFrame(
        {"price": random.uniform(1, 9, n), "code": random.integers(0, n_regions, n)}
    )
    frame["region"] = [f"r{code:02}" for code in frame.code]
    return frame.assign(y=frame.price * frame.code + random.normal(size=n))


def slopes(frame, **changes):
    levels = {"region": sorted(set(frame.region))}
    terms = {"x": ["price", "region"], "categorical": levels, "interactions": [["price", "region"]]}
    return {"y": "y"} | terms | changes


@pytest.mark.parametrize("n_regions", [3, 50])
def test_a_group_that_lacks_the_reference_uses_its_first_level(warehouse, n_regions):
    frame = sales(n_regions)
    kept = frame[frame.region != "r01"]
    model = Model(warehouse, kept.to_dict("list"), **slopes(frame, reference={"region": "r01"}))
    expected = smf.ols("y ~ price * region", kept).fit()
    expect(model.fit[0], fit_status="ok", df_residual=expected.df_resid)
    estimated = [row for row in model.coefficients() if row["estimate"] is not None]
    assert len(estimated) == len(expected.params)
    for name, estimate in expected.params.items():
        term = name.replace("[T.", "=").replace("]", "").lower()
        expect(one(estimated, term=term), 1e-8, estimate=estimate, std_error=expected.bse[name])


def test_a_slope_in_dates_for_each_level(warehouse):
    frame = sales(8).assign(price=lambda f: 20000 + (40 * f.price).round())
    dates = [date(1970, 1, 1) + timedelta(day) for day in frame.price]
    model = Model(warehouse, frame.to_dict("list") | {"price": dates}, **slopes(frame))
    expected = smf.ols("y ~ price * region", frame).fit(method="qr")
    for term, name in [("price", "price"), ("price:region=r07", "price:region[T.r07]")]:
        row = one(model.coefficients(), term=term)
        expect(row, estimate=expected.params[name], std_error=expected.bse[name])


def test_a_pair_of_levels_without_rows_is_a_dropped_term(warehouse):
    frame = sales(3).assign(arm=lambda f: (f.price > 5) & (f.region != "r02"))
    levels = {"arm": [False, True], "region": ["r00", "r01", "r02"]}
    terms = {"x": list(levels), "categorical": levels, "interactions": [list(levels)]}
    model = Model(warehouse, frame.to_dict("list"), y="y", **terms)
    expect(model.fit[0], fit_status="collinear", dropped_terms="arm=true:region=r02")


def test_ridge_can_shrink_only_the_differences_in_slope(warehouse):
    frame = sales(8)
    model = Model(warehouse, frame.to_dict("list"), **slopes(frame, ridge={"price:region": 0.5}))
    plain = smf.ols("y ~ price * region", frame)
    penalties = np.diag([len(frame) * 0.5 * (":" in name) for name in plain.exog_names])
    expected = np.linalg.solve(plain.exog.T @ plain.exog + penalties, plain.exog.T @ plain.endog)
    expect(one(model.coefficients(), term="price:region=r07"), estimate=expected[-1])


MANY = {"a": list(range(21)), "b": list(range(10))}
WRONG_CALLS = {
    "one pair, unlisted": ({"interactions": ["a", "b"]}, "[['price', 'region']]"),
    "text": ({"interactions": "a:b"}, "list pairs"),
    "three names": ({"interactions": [["a", "b", "a"]]}, "list pairs"),
    "a name that x lacks": ({"interactions": [["a", "c"]]}, "'c' is not a name in `x`"),
    "a square": ({"interactions": [["a", "A"]]}, "curves={'a': {'degree': 2}}"),
    "twice": ({"interactions": [["a", "b"], ["b", "a"]]}, "repeats 'a:b'"),
    "a colon in x": ({"x": "price:region"}, "interactions=[['price', 'region']]"),
    "a colon after a call": ({"x": ["ln(a) : b"]}, "interactions=[['ln(a)', 'b']]"),
    "too many terms": ({"categorical": MANY, "interactions": [["a", "b"]]}, "209 terms"),
    "curves as a list": ({"curves": ["a"]}, "map each name to its curve"),
    "a curve that x lacks": ({"curves": {"c": {"degree": 2}}}, "'c' is not a name in `x`"),
    "a curve on a category": ({"categorical": MANY, "curves": {"a": {"degree": 2}}}, "a category"),
    "a power that x has": ({"x": ["a", "a^2"], "curves": {"a": {"degree": 2}}}, "repeats 'a^2'"),
    "reference as text": ({"categorical": MANY, "reference": "3"}, "{'region': 'north'}"),
    "reference of a number": ({"reference": {"a": 1}}, "add 'a' to `categorical`"),
    "no such reference": ({"categorical": MANY, "reference": {"b": 10}}, "choose one of: 0, 1,"),
    "misspelt": ({"interaction": [["a", "b"]]}, "did you mean `interactions`"),
    "unheard of": ({"formula": "y ~ a"}, "it takes y, x, group_by"),
}


@pytest.mark.duckdb_only  # No engine is involved.
@pytest.mark.parametrize("verb", ["fit", "moments"])
@pytest.mark.parametrize("case", WRONG_CALLS.values(), ids=WRONG_CALLS)
def test_a_wrong_call_names_the_remedy(warehouse, verb, case):
    changes, words = case
    assert_refused(warehouse, Call(verb, "t", **{"y": "y", "x": ["a", "b"]} | changes), words)


@pytest.mark.duckdb_only
@pytest.mark.parametrize("x", ["price::float", '"a:b"', "[price, 2][1:1][1]", "len(':') * price"])
def test_other_colons_are_not_taken_for_interactions(warehouse, x):
    data = {"price": [1, 2, 3], "a:b": [1, 2, 3], "y": [2.0, 4.5, 6.0]}
    expect(Model(warehouse, data, y="y", x=x).fit[0], slope=2)
