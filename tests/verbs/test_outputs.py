"""The shape of each verb's result, and how the verbs read a stored fit."""

from datetime import date
from decimal import Decimal

import pandas as pd
import pyarrow as pa
import pytest

from support.calls import Call, Model, store
from support.figures import DIAGNOSTICS, expect, nulls, one
from support.textbook import Textbook

DAY = date(2025, 3, 1)
ORDERS = pa.table(
    {
        "id": pa.array(range(8), pa.int16()),
        "price": [1.0, 2, 3, 4, 5, 6, 7, 8],
        "shop": pa.array([7] * 8, pa.int32()),
        "region": ["north", "south", "east", "north", "south", "east", "north", "east"],
        "units": [1, 3, 4, 8, 9, 7, 12, 15],
        "day": [DAY] * 8,
        "w": [Decimal(n) / 2 for n in (1, 2, 3, 4, 4, 3, 2, 1)],
        "tags": [["a"], [], None, ["b", "c"]] * 2,
    }
)
TERMS = {"x": ["price", "region"], "categorical": {"region": ["north", "south", "east"]}}
FRAME = ORDERS.to_pandas().astype({"w": float})


def typed(kind, names):
    return [(name, kind) for name in names.split()]


def columns(table):
    """Names and types, with the opaque structs and the engines' text types made alike."""
    alike = {"struct": "struct", "large_string": "string"}
    return [(f.name, alike.get(str(f.type).partition("<")[0], str(f.type))) for f in table.schema]


GROUPS = [("day", "date32[day]"), ("shop", "int32")]
STATUS = typed("string", "fit_status")
COUNTS = typed("int64", "n_obs n_dropped")
FIT = [
    *STATUS,
    *COUNTS,
    *typed("int64", "df_residual"),
    *typed("double", "intercept slope correlation r_squared adj_r_squared sigma f_statistic"),
    *typed("double", "p_value log_likelihood aic bic"),
    *typed("string", "dropped_terms"),
    *typed("struct", "_model"),
]
ADDED = {
    "coefficients": [
        *typed("string", "term"),
        *typed("int64", "term_index"),
        *typed("double", "estimate std_error statistic p_value conf_low conf_high"),
        *typed("string", "reference_level"),
        *typed("int64", "n_obs"),
        *STATUS,
    ],
    "evaluate": [
        *COUNTS,
        *typed("double", "mean_abs_error rmse mean_error r_squared interval_coverage"),
        *STATUS,
    ],
    "predict": [
        *typed("double", "predicted conf_low conf_high pred_low pred_high"),
        *typed("bool", "is_extrapolation"),
        *STATUS,
    ],
    "residuals": [
        *typed("double", "predicted residual percent_of_predicted"),
        *typed("double", "leverage std_residual cooks_distance"),
        *STATUS,
    ],
}


@pytest.fixture(scope="module")
def model(warehouse):
    return Model(warehouse, ORDERS, y="units", weights="w", group_by=["day", "shop"], **TERMS)


@pytest.fixture(scope="module")
def line(warehouse, model):
    return Model(warehouse, model.data, y="units", x="price")


def stored(warehouse, table):
    return warehouse.arrow(f"select * from {table}")


def test_fit_has_the_groups_and_then_its_columns(warehouse, model):
    assert columns(stored(warehouse, model.table)) == GROUPS + FIT


@pytest.mark.duckdb_only
def test_moments_and_their_fit_have_the_groups_and_then_their_columns(warehouse, model):
    moments = store(warehouse, model.call("moments", model.data).select())
    assert columns(stored(warehouse, moments)) == GROUPS + COUNTS + typed("struct", "_moments")
    rolling = model.call("fit_moments", moments, group_by="shop", order_by="day", window="7 days")
    assert columns(warehouse.arrow(warehouse.sql(rolling.select()))) == GROUPS[::-1] + FIT


@pytest.mark.parametrize("verb", ["coefficients", "evaluate"])
def test_summaries_have_the_groups_and_then_their_columns(model, verb):
    assert columns(model.read(verb)) == GROUPS + ADDED[verb]


@pytest.mark.parametrize("verb", ["predict", "residuals"])
def test_each_row_of_data_comes_back_whole_and_then_the_added_columns(warehouse, model, verb):
    result = model.read(verb).sort_by("id")
    assert columns(result) == columns(stored(warehouse, model.data)) + ADDED[verb]
    assert result.select(ORDERS.column_names).to_pylist() == ORDERS.to_pylist()


@pytest.mark.duckdb_only
@pytest.mark.parametrize("verb", ["predict", "residuals"])
def test_identical_rows_are_all_kept(line, verb):
    assert len(line.read(verb, {"price": [2, 2, 2], "units": [3, 3, 3]})) == 3


@pytest.mark.every_platform
@pytest.mark.slow_on_spark
def test_model_has_one_type_for_every_specification(warehouse, model, line):
    tables = [model.table, line.table]
    if warehouse.name == "duckdb":
        powers = {f"p{n}": f"sin({n} * price)" for n in range(1, 8)}
        calls = [
            Call("fit", model.data, y="units", x="price", intercept=False, ridge=1),
            Call("fit", model.data, y="units", x=powers, cluster="region"),
            model.call("fit_moments", model.call("moments", model.data)),
        ]
        tables += [store(warehouse, call.select()) for call in calls]
    assert len({stored(warehouse, table).schema.field("_model").type for table in tables}) == 1


@pytest.mark.duckdb_only
def test_moments_have_one_type_for_every_specification(warehouse, model, line):
    queries = [each.call("moments", each.data).select("typeof(_moments)") for each in (model, line)]
    assert warehouse.rows(queries[0]) == warehouse.rows(queries[1])


def test_terms_are_numbered_in_the_order_of_x_and_of_the_levels(model):
    assert sorted((t["term_index"], t["term"], t["n_obs"]) for t in model.coefficients()) == [
        (0, "intercept", 8),
        (1, "price", 8),
        (2, "region=south", 8),
        (3, "region=east", 8),
    ]


@pytest.mark.duckdb_only
def test_coefficients_pass_other_columns_through_and_read_stacked_fits(warehouse, model, line):
    fits = (
        f"select 'full' as variant, * from {model.table}"
        f" union all by name select 'line' as variant, * from {line.table}"
    )
    result = warehouse.arrow(warehouse.sql(Call("coefficients", fits).select()))
    assert columns(result) == typed("string", "variant") + GROUPS + ADDED["coefficients"]
    for variant, options in {"full": TERMS | {"weights": "w"}, "line": {"x": ["price"]}}.items():
        for term in Textbook(FRAME, "units", **options).coefficients():
            expect(one(result.to_pylist(), variant=variant, term=term["term"]), **term)


@pytest.mark.duckdb_only
def test_a_prefix_lets_verbs_follow_one_another(warehouse, model, line):
    first = line.call("predict", line.table, line.data)
    second = model.call("predict", model.table, first, prefix="full_")
    third = line.call("residuals", line.table, second, prefix="Line ")
    result = warehouse.arrow(warehouse.sql(third.select()))
    assert result.column_names == [
        *ORDERS.column_names,
        *(name for name, _ in ADDED["predict"]),
        *(f"full_{name}" for name, _ in ADDED["predict"]),
        *(f"Line {name}" for name, _ in ADDED["residuals"]),
    ]
    full = Textbook(FRAME, "units", weights="w", **TERMS).predict()[0]["predicted"]
    row = one(result.to_pylist(), id=0)
    expect(row, full_predicted=full, predicted=row["Line predicted"])


def test_the_order_and_letter_case_of_names_make_no_difference(warehouse, model):
    """In Postgres's own SQL, a quoted name keeps its case."""
    predictions = model.predict(
        x=["REGION", "Price" if warehouse.name == "postgres" else '"Price"'],
        categorical={"Region": ["east", "north", "south"]},
        group_by=["SHOP", "Day"],
    )
    for id_, expected in enumerate(Textbook(FRAME, "units", weights="w", **TERMS).predict()):
        expect(one(predictions, id=id_), **expected)


@pytest.mark.duckdb_only
def test_a_mapping_names_terms_and_groups_for_data_with_other_columns(warehouse, model):
    mapped = Model(
        warehouse, model.data, y="units", x={"half": "price / 2"}, group_by={"year": "year(day)"}
    )
    textbook = Textbook(FRAME, "units", ["price"])
    expect(one(mapped.coefficients(), term="half"), year=2025, estimate=2 * textbook.fit()["slope"])
    new = mapped.predict({"half": [0.5], "yr": [2025]}, x="half", group_by={"year": "yr"})
    expect(one(new), **textbook.predict()[0])


@pytest.mark.duckdb_only
def test_a_weighted_fit_read_without_weights_leaves_out_what_needs_them(model):
    textbook = Textbook(FRAME, "units", weights="w", **TERMS)
    expected = textbook.predict()[0] | nulls("pred_low", "pred_high")
    expect(one(model.predict(weights=None), id=0), **expected)
    expected = textbook.residuals()[0] | nulls(*DIAGNOSTICS)
    expect(one(model.residuals(weights=None), id=0), **expected)
    expect(one(model.evaluate(weights=None)), **textbook.evaluate() | nulls("interval_coverage"))


def test_evaluate_on_new_rows(line):
    new = {"price": [0, 10, 20, None, 5], "units": [1, 16, 60, 4, None]}
    prediction = Textbook(FRAME, "units", ["price"]).result.get_prediction(
        [[1, price] for price in new["price"][:3]]
    )
    y = pd.Series(new["units"][:3])
    error = y - prediction.predicted_mean
    expect(
        one(line.evaluate(new)),
        n_obs=3,
        n_dropped=2,
        mean_abs_error=error.abs().mean(),
        rmse=(error**2).mean() ** 0.5,
        mean_error=error.mean(),
        r_squared=1 - (error**2).mean() / y.var(ddof=0),
        interval_coverage=y.between(*prediction.conf_int(obs=True).T).mean(),
    )


@pytest.mark.duckdb_only
def test_extrapolation_is_by_group_and_predictor_and_the_ends_are_inside(warehouse):
    rows = {"g": [1] * 4 + [2] * 4, "a": range(1, 9), "b": [0, 5, 1, 2] * 2, "y": FRAME.units}
    model = Model(warehouse, rows, y="y", x=["b", "a"], group_by="g")
    flags = {
        (1, 1, 0): False,
        (1, 4, 5): False,
        (1, 4.001, 1): True,
        (1, 2, -0.001): True,
        (2, 4, 1): True,
        (2, 8, 5): False,
    }
    predictions = model.predict(dict(zip("gab", zip(*flags, strict=True), strict=True)))
    assert {(r["g"], r["a"], r["b"]): r["is_extrapolation"] for r in predictions} == flags


@pytest.mark.duckdb_only
def test_percent_of_predicted_needs_a_positive_prediction(warehouse):
    model = Model(warehouse, {"x": [1, 2, 3], "y": [2, 4, 6]}, y="y", x="x")
    rows = model.residuals({"x": [5, 0, -1], "y": [8, 1, -2]})
    for x, percent in {5: 80, 0: None, -1: None}.items():
        expect(one(rows, x=x), percent_of_predicted=percent)


@pytest.mark.duckdb_only
def test_new_rows_of_constant_y_have_no_r_squared(warehouse):
    model = Model(warehouse, {"x": [1, 2, 3, 4], "y": [1.1, 2.3, 2.9, 4.7]}, y="y", x="x")
    flat = "select i / 7 as x, 0.1 as y from range(200) as numbers (i)"
    expect(one(model.evaluate(flat)), n_obs=200, r_squared=None)
