"""A row with a `frequency` counts as that many rows."""

import pytest

from support.calls import Model, load
from support.experiment import TERMS, VISITORS
from support.figures import expect, one
from support.textbook import Textbook

ROWS = VISITORS.assign(n=VISITORS.id % 4)
EXPANDED = ROWS.loc[ROWS.index.repeat(ROWS.n)].reset_index(drop=True)


@pytest.fixture(scope="module")
def table(warehouse):
    return load(warehouse, ROWS.to_dict("list"))


@pytest.mark.duckdb_only
@pytest.mark.parametrize("frequency", ["n", "nullif(n, 0)"])
def test_every_column_is_that_of_the_expanded_table(warehouse, table, frequency):
    model = Model(warehouse, table, y="y", **TERMS, weights="w", frequency=frequency)
    textbook = Textbook(EXPANDED, "y", **TERMS, weights="w")
    expect(one(model.fit), **textbook.fit())
    expect(one(model.evaluate()), **textbook.evaluate())
    first = list(EXPANDED.id).index(3)
    expect(one(model.predict(), id=3), **textbook.predict()[first])
    expect(one(model.residuals(), id=3), **textbook.residuals()[first])


@pytest.mark.duckdb_only
@pytest.mark.every_platform
def test_diagnose_counts_each_row_by_its_frequency(warehouse, table):
    model = Model(warehouse, table, y="y", **TERMS, frequency="n")
    expected = Textbook(EXPANDED, "y", **TERMS).diagnose() | {"durbin_watson": None}
    expect(one(model.ask("diagnose")), 1e-8, **expected)


@pytest.mark.duckdb_only
def test_frequencies_may_add_up_to_more_than_a_32_bit_count(warehouse):
    rows = {"x": [0, 0, 1, 1], "y": [0, 2, 3, 5], "n": [2**31] * 4}
    fit = one(Model(warehouse, rows, y="y", x="x", frequency="n").fit)
    assert (fit["n_obs"], fit["df_residual"]) == (2**33, 2**33 - 2)
    expect(fit, slope=3, sigma=(2**33 / (2**33 - 2)) ** 0.5)
