"""Results that others computed: R's `lm` with sandwich, and the book's biomass example."""

import functools
import json

import pyarrow as pa
import pytest
from pyarrow import csv

from support.calls import Model, on_duckdb
from support.figures import BANDS, DIAGNOSTICS, expect, one, printed

ROWS_ON_BOTH_ENGINES = ["airquality_missing_by_month", "mtcars_two_categoricals"]
ROWS_ON_DUCKDB = [
    "cars_simple",
    "cars_no_intercept",
    "icecream_simple",
    "icecream_multiple",
    "anscombe_grouped",
    "mtcars_two_group_keys",
    "mtcars_multiple_by_am",
    "airquality_missing",
    "airquality_multiple_missing",
    "airquality_date_as_epoch_days",
    "savings_classical",
]
ROBUST = [*(f"savings_hc{n}" for n in range(4)), "petersen_cluster_firm", "petersen_cluster_year"]
CASES = ROWS_ON_BOTH_ENGINES + ROWS_ON_DUCKDB + ROBUST
OPTIONS = ("categorical", "group_by", "weights", "intercept", "std_errors", "cluster")
TOLERANCE = 1e-8


@pytest.fixture(scope="module")
def cases(reference):
    listed = json.loads((reference / "r" / "expected.json").read_text())
    return {case["name"]: case for case in listed}


@pytest.fixture(scope="module")
def fitted(warehouse, reference, cases):
    """A case's name gives its stored fit, its level, and R's results by group."""

    @functools.cache
    def fit(name):
        case = cases[name]
        table = csv.read_csv(reference / "r" / case["data"])
        model = Model(
            warehouse,
            table.append_column("row", pa.array(range(len(table)))),
            y=case["y"],
            df="conventional",
            x=[name if name.isidentifier() else f'"{name}"' for name in case["x"]],
            **{option: case[option] for option in OPTIONS},
        )
        return model, case["level"], case["groups"]

    return fit


def test_no_case_is_left_out(cases):
    assert sorted(CASES) == sorted(cases)
    assert [name for name in CASES if "first_rows" not in cases[name]["groups"][0]] == ROBUST


@pytest.mark.parametrize("name", CASES)
def test_fit_matches_r(warehouse, fitted, name):
    model, _, groups = fitted(name)
    assert len(model.fit) == len(groups)
    for group in groups:
        summary = {
            column.replace("f_p_value", "p_value"): value
            for column, value in group["summary"].items()
            if column != "mean_abs_error"
        }
        expect(one(model.fit, **group["key"]), TOLERANCE, fit_status="ok", **summary)


@pytest.mark.parametrize("name", CASES)
def test_coefficients_match_r(warehouse, fitted, name):
    model, level, groups = fitted(name)
    rows = model.coefficients(level=level)
    assert len(rows) == sum(len(group["coefficients"]) for group in groups)
    for group in groups:
        for term in group["coefficients"]:
            expect(one(rows, **group["key"], term=term["term"]), TOLERANCE, **term)


@pytest.mark.parametrize("name", [*ROWS_ON_BOTH_ENGINES, *map(on_duckdb, ROWS_ON_DUCKDB)])
def test_bands_and_diagnostics_match_r(warehouse, fitted, name):
    model, level, groups = fitted(name)
    predictions, residuals = model.predict(level=level), model.residuals()
    for row in (row for group in groups for row in group["first_rows"]):
        bands = {column: row[column] for column in BANDS}
        expect(one(predictions, row=row["row"]), TOLERANCE, predicted=row["fitted"], **bands)
        diagnostics = {column: row[column] for column in ("residual", *DIAGNOSTICS)}
        expect(one(residuals, row=row["row"]), TOLERANCE, predicted=row["fitted"], **diagnostics)


@pytest.mark.parametrize("name", [*ROWS_ON_BOTH_ENGINES, *map(on_duckdb, ROWS_ON_DUCKDB + ROBUST)])
def test_mean_abs_error_matches_r(warehouse, fitted, name):
    model, level, groups = fitted(name)
    for group in groups:
        figures = {column: group["summary"][column] for column in ("n_obs", "mean_abs_error")}
        expect(one(model.evaluate(level=level), **group["key"]), TOLERANCE, **figures)


@pytest.mark.duckdb_only
def test_the_books_own_rows_give_its_printed_results(warehouse, reference):
    book = csv.read_csv(reference / "book" / "biomass.csv").to_pydict()
    rows = {
        "plant": ["A"] * 20 + ["B"] * 20,
        "rain": book["rainL"] * 2,
        "kg": book["plantAkg"] + book["plantBkg"],
    }
    model = Model(warehouse, rows, y="kg", x="rain", group_by="plant")

    fit = one(model.fit, plant="A")
    expect(fit, slope=printed("1.04"), r_squared=0.6115596392611107)
    assert fit["correlation"] ** 2 == pytest.approx(0.6115596392611107, rel=1e-9)
    expect(one(model.fit, plant="B"), slope=printed("1.14"))
    expect(one(model.evaluate(), plant="A"), mean_abs_error=2.075254994044967)

    columns = ("estimate", "std_error", "statistic", "p_value", "conf_low", "conf_high")
    for term, line in {
        "intercept": "2.14751 2.04177 1.05 0.3068 -2.14208 6.43711",
        "rain": "1.04218 0.195771 5.32 0.0000 0.630877 1.45347",
    }.items():
        figures = dict(zip(columns, map(printed, line.split()), strict=True))
        expect(one(model.coefficients(), plant="A", term=term), **figures)

    plans = model.predict({"plant": ["A"] * 4, "rain": [6, 10, 12, 35]})
    for rain, kg in {6: "8.4", 10: "12.57", 12: "14.65", 35: "38.62"}.items():
        expect(one(plans, rain=rain), predicted=printed(kg), is_extrapolation=rain == 35)
