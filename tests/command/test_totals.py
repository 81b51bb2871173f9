"""A row that is labelled as a total is refused when fitting, and no other row is."""

from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from pytest import approx

import dbt_ols
from dbt_ols import Error
from dbt_ols.api.data import rows_to_fit
from dbt_ols.core.specification import Specification
from support.command import command_fixture, write_workbook  # noqa: F401


def labelled(*labels):
    i = np.arange(len(labels))
    return pd.DataFrame({"x": i, "region": labels, "y": i * i % 7})


def saved(frame, path):
    if path.suffix == ".xlsx":
        write_workbook(path, Sales=[list(frame), *frame.to_numpy().tolist()])
    else:
        getattr(frame, f"to_{path.suffix[1:]}")(path, index=False)
    return path


SOURCES = {
    "csv": lambda frame, folder: saved(frame, folder / "data.csv"),
    "excel": lambda frame, folder: saved(frame, folder / "data.xlsx"),
    "parquet": lambda frame, folder: saved(frame, folder / "data.parquet"),
    "pandas": lambda frame, _: frame,
    "categories": lambda frame, _: frame.astype({"region": "category"}),
    "polars": lambda frame, _: pl.from_pandas(frame),
    "arrow stream": lambda frame, _: pa.table(frame).to_reader(),
}


def n_loaded(data, keep_totals=False):
    connection = duckdb.connect()
    rows = rows_to_fit(connection, data, Specification.of(y="y", x="x"), keep_totals)
    return len(connection.table(rows.name))


@pytest.mark.parametrize("source", SOURCES.values(), ids=SOURCES)
def test_every_source_is_searched_unless_totals_are_kept(tmp_path, source):
    frame = labelled("North", "North", "North Total", "South", "South")
    with pytest.raises(Error, match=r"`region` holds 'North Total'.*keep_totals=True"):
        n_loaded(source(frame, tmp_path))
    assert n_loaded(source(frame, tmp_path), keep_totals=True) == 5


@pytest.mark.parametrize(
    "label",
    ["Total", "TOTALS:", "Grand Total", "Sub-total", "Total: Search", "Total - all", "Total North"],
)
def test_the_labels_of_spreadsheets_and_ad_platforms(label):
    with pytest.raises(Error, match=f"holds '{label}'"):
        n_loaded(labelled("North", label, "South"))


def test_a_total_below_the_rows_that_are_sampled(tmp_path):
    frame = labelled(*["North"] * 30_000, "Subtotal", "South")
    with pytest.raises(Error, match="line 30002: `region` holds 'Subtotal'"):
        n_loaded(saved(frame, tmp_path / "data.csv"))


@pytest.mark.parametrize(
    "labels",
    [
        ["Colgate Total", "Total Care", "Subtotal gastrectomy", "Totally"],
        ["Good", "Poor", "Average"],
        ["All", "Kids", "All"],
        ["All", "Kids", "Adults"],
        ["Total", "Total", "Total"],
    ],
)
def test_labels_that_resemble_a_total_are_fitted(labels):
    assert n_loaded(labelled(*labels)) == len(labels)


def test_rows_are_not_judged_by_their_figures():
    x = 1000 * 2.0 ** np.arange(12)
    frame = pd.DataFrame({"x": x, "y": 3 * x + np.arange(12) % 3})
    assert dbt_ols.fit(frame, "y", "x").table().df().slope[0] == approx(
        np.polyfit(x, frame.y, 1)[0]
    )


@pytest.mark.parametrize("index", ["region", ["region", "half"]])
def test_the_margins_of_a_pivot_table(index):
    rows = labelled(*"abcabc").assign(half=[0, 1] * 3)
    pivot = rows.pivot_table(["x", "y"], index, margins=True)
    for frame in (pivot, pivot.reset_index()):
        with pytest.raises(Error, match="`region` holds 'All'"):
            n_loaded(frame)


def test_a_total_in_the_index():
    frame = labelled(*"abc")[["x", "y"]]
    frame.loc["Total"] = frame.sum()
    for given in (frame, frame.reset_index()):
        with pytest.raises(Error, match="`index` holds 'Total'"):
            n_loaded(given)


def test_rows_that_are_scored_are_not_searched(tmp_path):
    frame = labelled(*"abcde")
    fit, line = dbt_ols.fit(frame, "y", "x"), np.polyfit(frame.x, frame.y, 1)
    totals = labelled("Average", "Total")
    for rows in (totals, saved(totals, tmp_path / "data.csv")):
        assert list(fit.predict(rows).df().predicted) == approx(np.polyval(line, [0, 1]))
    assert fit.predict(frame[["x"]].agg(["mean"])).df().predicted[0] == approx(frame.y.mean())


def test_a_query_is_not_searched():
    frame = labelled("North", "Total")
    assert n_loaded(duckdb.connect().from_df(frame)) == n_loaded(pl.from_pandas(frame).lazy()) == 2


def test_the_command_says_how_many_lines_of_totals_end_an_export(command):
    totals = [f"Total: {kind},30,--" for kind in ("Search", "Display", "Campaigns", "Account")]
    Path("ads.csv").write_text("\n".join(["campaign,x,y", "Brand,10,1", "Generic,20,4", *totals]))
    model = ["fit", "ads.csv", "--y", "y", "--x", "x"]
    assert command.error(*model) == (
        "dbt-ols: line 4 ('Total: Search,30,--') is labelled as a total of other rows."
        " Pass --skip-last 4 to leave it out, or --keep-totals if it is an observation.\n"
    )
    assert command.table(*model, "--skip-last", "4").estimate[1] == approx(0.3)
    assert set(command.table(*model, "--keep-totals", "--missing=--").n_obs) == {2}
