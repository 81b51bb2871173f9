"""One group with many terms has its products summed by a UDF, as accurately as by SQL."""

from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction

import numpy as np
import pyarrow as pa
import pytest

import dbt_ols
from dbt_ols.udfs import ols_products
from support.calls import Call, load
from support.figures import expect

pytestmark = [pytest.mark.duckdb_only, pytest.mark.dbt_core_only]

X = [f"x{j}" for j in range(13)]


def sample(offset, n=5000):
    rng = np.random.default_rng(0)
    x = rng.normal(size=(n, len(X)))
    columns = dict(zip(X, (x + offset).T, strict=True))
    y = x.sum(axis=1) + rng.normal(size=n)
    return columns | {"y": pa.array(y, mask=np.arange(n) % 97 == 0), "w": rng.uniform(1, 3, n)}


def test_a_chunk_of_repeated_values_is_summed_to_the_last_place():
    rows = [[0.1, 1234.567, -0.7]] * 2047 + [[None, None, None]]
    [first, *others] = ols_products(pa.chunked_array([pa.array(rows)])).to_pylist()
    row = [Fraction(value) for value in rows[0]]
    exact = [float(2047 * row[i] * row[j]) for j in range(3) for i in range(j + 1)]
    assert first == pytest.approx(exact, rel=2.3e-16, abs=0)
    assert others == [None] * 2047


@pytest.mark.every_platform
@pytest.mark.parametrize(
    ("offset", "options"),
    [(0, {}), (1e7, {"weights": "w"})],
    ids=["one pass", "weighted, in three passes"],
)
def test_the_udf_and_sql_give_the_same_fit(warehouse, offset, options):
    fit = Call("fit", load(warehouse, sample(offset)), y="y", x=X, **options)
    query = Call("coefficients", fit).select() + " order by term_index"
    assert "ols_products" in warehouse.sql(query, "table")
    assert "ols_products" not in warehouse.sql(query, "view")
    for row, other in zip(warehouse.rows(query), warehouse.rows(query, "view"), strict=True):
        expect(row, 1e-9, **other)


def test_no_rows_have_their_status(warehouse):
    rows = f"select * from {load(warehouse, sample(0, 20))} where false"
    [fit] = warehouse.rows(Call("fit", rows, y="y", x=X).select())
    expect(fit, fit_status="no_rows", n_obs=0)


def test_python_fits_by_the_udf_on_several_threads_at_once():
    table = pa.table(sample(0)).drop_null()
    design = np.column_stack([np.ones(len(table)), *(table[name] for name in X)])
    expected = np.linalg.lstsq(design, table["y"].to_numpy())[0]

    def estimates(_):
        fit = dbt_ols.fit(table, "y", X)
        assert "ols_products" in fit.sql
        return fit.coefficients().fetchnumpy()["estimate"]

    with ThreadPoolExecutor(3) as pool:
        for found in pool.map(estimates, range(3)):
            assert list(found) == pytest.approx(list(expected), rel=1e-9)
