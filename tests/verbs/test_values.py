"""How values of each type count as numbers, and which ones are missing or refused."""

import re
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from math import inf, isfinite, nan

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from support.calls import Call, Model, few_on_spark, load, on_duckdb
from support.figures import BANDS, expect, nulls, one
from support.messages import assert_refused
from support.settings import time_zone
from support.textbook import Textbook

MISSING = [None, "", "  ", "\t", "NA", "na", "N/A", "n/a", "NULL", "Null", "NaN", "nan", " NA "]
SPELLINGS = {"1": 1, " 2.5 ": 2.5, "-3": -3, "+4": 4, "5e-1": 0.5, ".25": 0.25, "007": 7, "8.": 8}


@pytest.mark.every_platform
def test_numbers_text_and_times_side_by_side_in_any_time_zone(warehouse):
    """The times span a change to summer time, and the integers overflow when squared."""
    random = np.random.default_rng(3)
    offsets = {"whole": 2e9, "exact": 9e7, "text": 0, "day": 20_150, "wall": 20_150, "utc": 20_150}
    numbers = pd.DataFrame({name: at + random.integers(0, 40, 30) for name, at in offsets.items()})
    numbers += pd.Series({name: 0.25 * (name not in ("whole", "day")) for name in offsets})
    numbers = numbers.assign(flag=random.integers(0, 2, 30), y=random.integers(0, 100, 30))
    columns = {
        "whole": pa.array(numbers.whole).cast(pa.int32()),
        "exact": pa.array(map(Decimal, numbers.exact), pa.decimal128(18, 2)),
        "text": [str(n) for n in numbers.text],
        "day": [date(1970, 1, 1) + timedelta(n) for n in numbers.day],
        "wall": [datetime(1970, 1, 1) + timedelta(n) for n in numbers.wall],
        "utc": [datetime(1970, 1, 1, tzinfo=UTC) + timedelta(n) for n in numbers.utc],
        "flag": [bool(n) for n in numbers.flag],
        "y": pa.array(numbers.y, pa.int8()),
    }
    with time_zone(warehouse, "UTC"):
        table = load(warehouse, columns)
    with time_zone(warehouse, "America/New_York"):
        model = Model(warehouse, table, y="y", x=[*offsets, "flag"])

    # statsmodels is given the numbers without their offsets, which would cost it digits.
    shift = pd.Series(offsets | {"flag": 0, "y": 0})
    result = Textbook(numbers - shift, "y", [*offsets, "flag"]).result
    slopes = result.params.drop("intercept")
    expect(one(model.fit), intercept=result.params["intercept"] - (slopes * shift).sum())
    expect(one(model.fit), fit_status="ok", r_squared=result.rsquared)


@pytest.fixture(scope="module")
def identity(warehouse):
    """The fit y = x, whose prediction is the number that a value counts as."""
    return Model(warehouse, {"x": [-1, 0, 1], "y": [-1, 0, 1]}, y="y", x="x")


NOON = "'1970-01-11 12:00:00'"
VALUES = {
    "127::tinyint": 127,
    "18446744073709551615::ubigint": 2**64 - 1,
    "170141183460469231731687303715884105727::hugeint": 2**127 - 1,
    "5::uhugeint": 5,
    "5::bignum": 5,
    "123456789012345678901234567890.5::decimal(38, 1)": 1.234567890123456789e29,
    "0.5::float": 0.5,
    "true": 1,
    "date '1969-12-30'": -2,
    "date '9999-12-31'": 2_932_896,
    f"timestamp {NOON}": 10.5,
    f"{NOON}::timestamp_s": 10.5,
    f"{NOON}::timestamp_ms": 10.5,
    f"{NOON}::timestamp_ns": 10.5,
    "'2.5'::enum('7', '2.5')": 2.5,
    "'2.5'::json": 2.5,
    """'"2.5"'::json""": 2.5,
    "'null'::json": None,
    "'NA'::enum('NA', '1')": None,
    "'nan'::float": None,
    "'-inf'::double": None,
    "date 'infinity'": None,
    "timestamp '-infinity'": None,
    "null": None,
}


@pytest.mark.duckdb_only
@pytest.mark.parametrize(("value", "number"), VALUES.items(), ids=VALUES)
def test_each_duckdb_type_counts_as_its_number(warehouse, identity, value, number):
    warehouse.store("typed_value", f"select {value} as x")
    query = identity.call("predict", identity.table, "typed_value").select("predicted")
    with time_zone(warehouse, "Asia/Kolkata"):
        expect(one(warehouse.rows(query)), predicted=number)


@pytest.mark.duckdb_only
@pytest.mark.parametrize(
    "value",
    [
        "time '12:00'",
        "interval 1 day",
        "[1]",
        "{'a': 1}",
        "'1'::blob",
        "uuid()",
        "'101'::bit",
        "'[1]'::json",
    ],
)
def test_any_other_type_is_refused(warehouse, value):
    warehouse.store("other_type", f"select {value} as price, 1 as y")
    kind = one(warehouse.rows("select typeof(price) as kind from other_type"))["kind"]
    message = f"dbt_ols.fit: `price` holds the {re.escape(kind)} value '.+', which is not a number"
    with pytest.raises(Exception, match=message):
        warehouse.rows(Call("fit", "other_type", y="y", x="price").select())


def test_text_in_a_fit_is_a_number_or_missing(warehouse):
    rows = {
        "x": [*SPELLINGS, *MISSING, *["1"] * len(MISSING)],
        "y": [*(str(1 + 2 * n) for n in SPELLINGS.values()), *["1"] * len(MISSING), *MISSING],
    }
    fit = one(Model(warehouse, rows, y="y", x="x").fit)
    expect(fit, intercept=1, slope=2, n_obs=len(SPELLINGS), n_dropped=2 * len(MISSING))


def parsed(warehouse, texts):
    warehouse.load("typed_in", {"cell": texts})
    rows = warehouse.rows("select cell, {{ dbt_ols.parse_number('cell') }} as n from typed_in")
    return {row["cell"]: row["n"] for row in rows}


@pytest.mark.every_platform
def test_parse_number_follows_the_verbs_rules(warehouse):
    numbers = SPELLINGS | nulls(*MISSING, "inf", "-Infinity", "1e999")
    assert parsed(warehouse, list(numbers)) == numbers


@pytest.mark.parametrize(
    "text",
    [
        "1,5",
        "1_000",
        "0x10",
        "1d",
        *map(on_duckdb, ["north", "1 000", "5%", "$5", "-", "1.2.3", "2025-01-01"]),
    ],
)
def test_other_text_is_never_guessed_at(warehouse, text):
    message = f"`cell` holds the \\w+ value '{re.escape(text)}', which is not a number. Cast or"
    with pytest.raises(Exception, match=message):
        parsed(warehouse, ["1", text])


@pytest.mark.duckdb_only
def test_na_is_a_name_in_a_category_a_group_and_a_cluster(warehouse):
    frame = pd.DataFrame(
        {
            "market": ["NA"] * 8,
            "region": ["EU", "NA"] * 4,
            "seller": ["NA", "NA", "", "", "null", "null", "NaN", "NaN"],
            "y": [1, 3, 4, 8, 9, 7, 12, 19],
        }
    )
    options = {"x": ["region"], "categorical": {"region": ["EU", "NA"]}, "cluster": "seller"}
    model = Model(warehouse, frame.to_dict("list"), y="y", group_by="market", **options)
    expect(one(model.fit), market="NA", n_dropped=0, **Textbook(frame, "y", **options).fit())


CATEGORIES = {
    "boolean": ([False, True], [False, True], "true"),
    "integer": ([10, 2], [10, 2], "2"),
    "integer as text": ([10, 2], ["10", "2"], "2"),
    "double": ([0.1, 2.0], [0.1, 2], "2"),
    "float": ([np.float32(0.1), np.float32(0.2)], [0.1, 0.2], "0.2"),
    "decimal": ([Decimal("1.50"), Decimal("2.25")], [1.5, 2.25], "2.25"),
    "date": ([date(2025, 1, 1), date(2025, 1, 2)], ["2025-01-01", "2025-01-02"], "2025-01-02"),
    "codes that spell one number": (["1", "01"], ["1", "01"], "01"),
    "letter case": (["a", "A"], ["a", "A"], "A"),
    "integers that share a double": ([2**60, 2**60 + 1], [2**60, 2**60 + 1], str(2**60 + 1)),
}


@pytest.mark.duckdb_only
@pytest.mark.parametrize(("values", "levels", "label"), CATEGORIES.values(), ids=CATEGORIES)
def test_a_category_may_be_of_any_type_and_null_is_missing(warehouse, values, levels, label):
    rows = {"kind": [*values, *values, None], "y": [1, 5, 3, 9, 100]}
    model = Model(warehouse, rows, y="y", x="kind", categorical={"kind": levels})
    expect(one(model.fit), intercept=2, slope=5, n_obs=4, n_dropped=1)
    expect(one(model.coefficients(), term_index=1), term=f"kind={label}")


SLOPES = {("a", 1): 1, ("a", None): 2, (None, 1): 3, (None, None): 4, ("", 0): 5}


@pytest.fixture(scope="module")
def holes(warehouse):
    """y = slope·x under keys that are partly NULL, with rows that must count for nothing."""
    good, bad = [1.0, 2, 4], [(nan, 1), (1, nan), (inf, 1), (1, -inf), (inf, -inf), (None, 1)]
    rows = [
        {"shop": shop, "aisle": aisle, "x": x, "y": y}
        for (shop, aisle), slope in SLOPES.items()
        for x, y in [*((x, slope * x) for x in good), *bad]
    ]
    return Model(warehouse, pa.Table.from_pylist(rows), y="y", x="x", group_by=["shop", "aisle"])


@pytest.mark.parametrize(("key", "slope"), SLOPES.items(), ids=map(str, SLOPES))
def test_null_keys_and_unusable_rows_in_every_verb(holes, key, slope):
    key = dict(zip(("shop", "aisle"), key, strict=True))
    expect(one(holes.fit, **key), slope=slope, n_obs=3, n_dropped=6)
    expect(one(holes.coefficients(), **key, term="x"), estimate=slope)
    expect(one(holes.predict(), **key, x=4), predicted=4 * slope)
    expect(one(holes.predict(), **key, x=None), **nulls("predicted", *BANDS))
    expect(one(holes.residuals(), **key, x=4), predicted=4 * slope, residual=0)
    expect(one(holes.residuals(), **key, x=1, y=-inf), predicted=slope, residual=None)
    expect(one(holes.evaluate(), **key), n_obs=3, n_dropped=6, rmse=0)


@pytest.mark.duckdb_only
def test_null_keys_and_unusable_rows_in_moments(warehouse, holes):
    fits = warehouse.rows(holes.call("fit_moments", holes.call("moments", holes.data)).select())
    for (shop, aisle), slope in SLOPES.items():
        expect(one(fits, shop=shop, aisle=aisle), slope=slope, n_obs=3, n_dropped=6)


def not_finite(rows):
    """The added figures that are NaN or infinite."""
    return [
        (name, value)
        for row in rows
        for name, value in row.items()
        if name not in ("x", "y") and isinstance(value, float) and not isfinite(value)
    ]


def test_unusable_rows_are_kept_and_give_no_nan(holes):
    assert len(holes.predict()) == len(holes.residuals()) == 9 * len(SLOPES)
    assert not_finite(holes.predict() + holes.residuals() + holes.evaluate()) == []


@pytest.mark.duckdb_only
def test_extreme_new_rows_give_no_nan_or_infinity(warehouse):
    model = Model(warehouse, {"x": [1, 2, 3, 4], "y": [1e3, 3e3, 2e3, 6e3]}, y="y", x="x")
    extremes = [1.7e308, -1.7e308, 1e160, 1e150, 5e-324, 0]
    rows = {"x": [x for x in extremes for _ in extremes], "y": extremes * len(extremes)}
    results = model.predict(rows) + model.residuals(rows)
    assert len(results) == 72
    assert not_finite(results) == []


EPOCH = 1_750_000_000


def steps(first, step, kind=None):
    return pa.array([first + i * step for i in range(3)], kind)


# Three values of x, and the slope of y = 3, 5, 7 on them.
TYPED = {
    "integer near 50,000": (steps(50_000, 1, pa.int32()), 2),
    "decimal near 9e7": (steps(Decimal("90000000.25"), 1, pa.decimal128(18, 2)), 2),
    "epoch milliseconds": (steps(EPOCH * 1000, 1000), 0.002),
    "date": (steps(date(2025, 1, 1), timedelta(days=1)), 2),
    "timestamp": (steps(datetime(2025, 1, 1), timedelta(hours=12)), 4),
    "timestamptz": (steps(datetime(2025, 1, 1, tzinfo=UTC), timedelta(hours=6)), 8),
    "boolean": (pa.array([False, True, True]), 3),
}


@pytest.mark.duckdb_only  # test_values fits these types side by side on both engines.
@pytest.mark.parametrize(("x", "slope"), TYPED.values(), ids=TYPED)
def test_a_typed_predictor_is_fitted(warehouse, x, slope):
    expect(one(Model(warehouse, {"x": x, "y": [3, 5, 7]}, y="y", x="x").fit), slope=slope)


@pytest.mark.parametrize("text", few_on_spark({t: t for t in ("+-1", "-+1", "--1")}, "+-1"))
def test_two_signs_are_not_a_number(warehouse, text):
    data = load(warehouse, {"x": ["1", "2", "3", text], "y": [2, 4, 6, 8]})
    assert_refused(warehouse, Call("fit", data, y="y", x="x"), text)


@pytest.mark.duckdb_only
@pytest.mark.parametrize("form", [Decimal, str])
@pytest.mark.parametrize(("start", "step"), [("1000000000000", "0.01"), ("0", "1e-25")])
def test_decimals_keep_their_digits_as_numbers_and_as_text(warehouse, form, start, step):
    x = [form(Decimal(start) + i * Decimal(step)) for i in range(6)]
    model = Model(warehouse, {"x": x, "y": [1, 2.3, 2.9, 4.2, 4.8, 6.1]}, y="y", x="x")
    expect(one(model.fit), fit_status="ok", slope=0.98 / float(step), sigma=0.042**0.5)
    expect(one(model.residuals(), y=1), residual=-0.1)


@pytest.mark.duckdb_only
@pytest.mark.parametrize(
    "role",
    [
        {"x": "k"},
        {"absorb": "k"},
        {"cluster": "k"},
        {"weights": "k"},
        {"x": "k", "categorical": "k"},
    ],
    ids=str,
)
def test_nan_is_missing_where_a_parquet_file_leaves_it_out_of_the_range(warehouse, tmp_path, role):
    k = [1.0, 1.0, 1.0, 2.0, 2.0, 2.0, nan, nan]
    columns = {"k": k, "x": [1, 2, 3, 1, 2, 4, 1, 5], "y": [2.1, 2.9, 4.2, 5, 6.2, 7.9, 30, 11]}
    pq.write_table(pa.table(columns), tmp_path / "rows.parquet")
    call = Call("fit", f"'{tmp_path}/rows.parquet'", **{"y": "y", "x": "x"} | role)
    expect(warehouse.rows(call.select())[0], fit_status="ok", n_obs=6, n_dropped=2)
