"""Data frames are read as they are, whatever their columns' types."""

import datetime
import gc
from decimal import Decimal

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from numpy.testing import assert_allclose
from pytest import approx

import dbt_ols

LINE = pd.DataFrame({"x": [1.0, 2, 3, 4], "y": [2, 4.1, 5.8, 8.3]})
SLOPE = 2.06


def slope(data, x="x", **options):
    return dbt_ols.fit(data, "y", x, **options).table().df().slope[0]


def csv(frame, folder, **options):
    frame.to_csv(folder / "data.csv", index=False, **options)
    return folder / "data.csv"


def parquet(frame, folder):
    pl.DataFrame(frame.to_dict("list")).write_parquet(folder / "data.parquet")
    return folder / "data.parquet"


@pytest.mark.parametrize(
    "form", [csv, parquet, lambda f, _: f, lambda f, _: pl.from_pandas(f), lambda f, _: pa.table(f)]
)
def test_names_that_differ_only_in_case_are_both_named(tmp_path, form):
    data = form(LINE.assign(t=[1, 2, 3, 4], T=[90, 70, 56, 45]), tmp_path)
    for x in ("T", "ln(t)"):
        with pytest.raises(dbt_ols.Error, match="the columns 't' and 'T' differ only in letter"):
            dbt_ols.fit(data, "y", x)
    assert slope(data) == approx(SLOPE)


@pytest.mark.parametrize(
    ("usual", "rare"), [(int, 1.4), (Decimal, Decimal("1.4")), (Decimal, 1.4), (int, "1.4")]
)
def test_a_rare_fraction_in_a_column_of_objects(usual, rare):
    values = [usual(i % 3) for i in range(20_000)]
    values[7], values[9001], values[-2] = rare, rare, rare
    frame = pd.DataFrame({"x": pd.Series(values, dtype=object), "y": 2 * np.array(values, float)})
    assert slope(frame) == approx(2, rel=1e-12)


def test_decimals_of_different_lengths_and_dates_among_datetimes():
    prices = pd.DataFrame({"x": [Decimal("9.50"), Decimal("1130.82")], "y": [0, 1121.32]})
    times = [datetime.date(2025, 1, 1), datetime.datetime(2025, 1, 2, 12)]
    assert slope(prices) == approx(1)
    assert slope(pd.DataFrame({"x": times, "y": [0, 3]})) == approx(2)


@pytest.mark.every_platform
@pytest.mark.dbt_core_only
def test_columns_and_an_index_of_any_type_beside_the_model():
    frame = LINE.assign(
        period=pd.period_range("2020", periods=4, freq="M"),
        interval=pd.interval_range(0, 4),
        band=pd.cut(LINE.x, 2),
        sparse=pd.arrays.SparseArray([0, 0, 1.5, 0]),
        complex=LINE.x * 1j,
        half=LINE.x.astype("float16"),
        mixed=[1, "n/a", None, [2]],
        broken=pd.Series(["\ud800"] * 4, dtype=object),
        nothing=None,
    )
    for index in ("period", "interval", "band"):
        fit = dbt_ols.fit(frame.set_index(index, drop=False), "y", "x")
        assert fit.table().df().slope[0] == approx(SLOPE)
    assert list(fit.residuals().df().period) == ["2020-01", "2020-02", "2020-03", "2020-04"]
    wide = pl.from_pandas(LINE).with_columns(id=pl.Series([1, 2, 3, 4], dtype=pl.Int128))
    assert (slope(wide), slope(wide, "id")) == approx((SLOPE, SLOPE))


@pytest.mark.parametrize("form", ["polars", "parquet", "csv"])
@pytest.mark.parametrize(
    "role", [{"absorb": "k"}, {"cluster": "k"}, {"std_errors": "hac", "order_by": "k", "lags": 1}]
)
def test_a_level_that_is_not_a_number_is_missing(tmp_path, form, role):
    frame = pd.DataFrame(
        {
            "k": np.repeat([1, 2, np.nan], 3),
            "x": [1, 2, 3, 1, 2, 4, 1, 5, 9],
            "y": [2.1, 2.9, 4.2, 5, 6.2, 7.9, 30, 11, 2],
        }
    )
    data = {
        "polars": pl.DataFrame(frame.to_dict("list")),
        "parquet": parquet(frame, tmp_path),
        "csv": csv(frame, tmp_path, na_rep="NA"),
    }
    fit = dbt_ols.fit(data[form], "y", "x", **role).table().df()
    expected = 0.98 if "absorb" in role else np.polyfit(frame.x[:6], frame.y[:6], 1)[0]
    assert (fit.n_obs[0], fit.n_dropped[0], fit.slope[0]) == (6, 3, approx(expected))


@pytest.mark.parametrize("wrap", [lambda c: pd.DataFrame(c, copy=False), pl.DataFrame, pa.table])
def test_a_fit_keeps_its_rows_when_their_array_is_edited(wrap):
    columns = {name: LINE[name].to_numpy(copy=True) for name in LINE}
    fit = dbt_ols.fit(wrap(columns), "y", "x")
    columns["y"] += 100
    assert fit.evaluate().df().mean_error[0] == approx(0, abs=1e-12)


@pytest.mark.parametrize("role", ["group_by", "absorb", "categorical"])
def test_a_fit_of_a_file_scores_the_frame_that_pandas_reads_from_it(tmp_path, role):
    rows = [f"{k},{x},{10 * int(k) + 2 * x}" for k in ("01", "2") for x in (1, 2, 4)]
    (tmp_path / "data.csv").write_text("\n".join(["k,x,y", *rows]))
    fit = dbt_ols.fit(tmp_path / "data.csv", "y", "x", **{role: "k"})
    frame = pd.read_csv(tmp_path / "data.csv")
    scored = fit.predict(frame).df()
    assert_allclose(scored.predicted, frame.y)
    pd.testing.assert_frame_equal(scored[list(frame)], frame)
    assert fit.evaluate(frame.astype(float)).df().n_obs.sum() == 6


@pytest.mark.every_platform
@pytest.mark.dbt_core_only
def test_the_order_of_an_enum_or_a_pandas_category_gives_the_reference():
    sizes, y = ["small", "large", "small", "large"], [1, 5, 2, 7]
    for frame in (
        pl.DataFrame({"k": pl.Series(sizes, dtype=pl.Enum(sizes[:2])), "y": y}),
        pd.DataFrame({"k": pd.Categorical(sizes, sizes[:2]), "y": y}),
    ):
        found = dbt_ols.fit(frame, "y", categorical="k").coefficients().df()
        assert dict(zip(found.term, found.estimate, strict=True)) == approx(
            {"intercept": 1.5, "k=large": 4.5}
        )


def test_numpy_numbers_are_arguments_too():
    model = {"std_errors": "hac", "order_by": "x", "connection": duckdb.connect()}
    theirs, ours = (dbt_ols.fit(LINE, "y", "x", lags=n, **model) for n in (np.int64(1), 1))
    assert theirs.coefficients(np.float64(0.9)).fetchall() == ours.coefficients(0.9).fetchall()


def test_rows_are_in_order_on_a_connection_that_sorts_the_other_way():
    connection = duckdb.connect().execute("set default_order = 'desc'")
    frame = pd.concat([LINE.assign(g=g, k=list("aabb")) for g in (1, 2)])
    fit = dbt_ols.fit(frame, "y", "x", group_by="g", categorical="k", connection=connection)
    found = fit.coefficients().df()
    assert list(found.g) == [1, 1, 1, 2, 2, 2]
    assert list(found.term[:3]) == ["intercept", "x", "k=b"]
    assert list(fit.predict(frame).df().x) == list(frame.x)


def test_groups_with_the_name_of_any_verbs_column_are_renamed():
    names = ["level", "effect", "df", "predictor"]
    frame = LINE.assign(k=[1, 1, 2, 2], **dict.fromkeys(names, "a"))
    fit = dbt_ols.fit(frame, "y", "x", group_by=names, absorb="k")
    for answer in (fit.effects(), fit.anova()):
        assert answer.columns[:4] == [f"group_{name}" for name in names]


@pytest.mark.every_platform
@pytest.mark.dbt_core_only
def test_scored_rows_are_kept_only_as_long_as_their_result(tmp_path):
    connection = duckdb.connect()
    fit = dbt_ols.fit(LINE, "y", "x", connection=connection)
    plans = pd.DataFrame({"x": np.arange(100_000.0)})
    gc.collect()
    before = pa.total_allocated_bytes(), connection.sql("show tables").fetchall()
    first, second = fit.predict(plans).limit(1), fit.predict(csv(plans + 1, tmp_path)).limit(1)
    assert second.df().predicted[0] - first.df().predicted[0] == approx(SLOPE)
    del first, second
    gc.collect()
    assert pa.total_allocated_bytes() - before[0] < 10_000
    assert connection.sql("show tables").fetchall() == before[1]
