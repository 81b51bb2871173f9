"""A total is refused wherever it is in a table, and rows that only resemble one are fitted."""

import random
import re
from itertools import accumulate
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from pytest import approx

import dbt_ols
from dbt_ols import Error, File, data, sql
from dbt_ols.specification import Specification
from support.command import command_fixture, write_workbook  # noqa: F401

REGIONS = ["North", "South", "East", "West"]
HEADER = ["region", "x", "y"]


def write(path, rows, header=HEADER):
    path.write_text("".join(",".join(map(str, row)) + "\n" for row in [header, *rows]))
    return path


@pytest.fixture
def refusal(tmp_path):
    """The message for these rows, or None if every one of them is loaded."""
    connection = sql.connect()

    def refusal(rows, header=HEADER, model=None, **options):
        file = File(write(tmp_path / "data.csv", rows, header), **options)
        try:
            loaded = data.load(connection, file, Specification.of(**model or {"y": "y", "x": "x"}))
        except Error as error:
            return str(error)
        assert connection.table(loaded.name).shape == (len(rows), 2)
        return None

    return refusal


def as_parquet(frame, folder):
    """A connection of DuckDB 1.5 may keep an old copy of a file that is rewritten at once."""
    path = folder / f"{sql.new_name('data')}.parquet"
    frame.to_parquet(path, row_group_size=700)
    return path


def as_workbook(frame, folder):
    cells = frame.astype(object).where(frame.notna(), None).to_numpy().tolist()
    write_workbook(folder / "data.xlsx", Sales=[list(frame), *cells])
    return folder / "data.xlsx"


def as_csv(frame, folder):
    frame.to_csv(folder / "data.csv", index=False)
    return folder / "data.csv"


SOURCES = {
    "csv": as_csv,
    "excel": as_workbook,
    "parquet": as_parquet,
    "pandas": lambda frame, _: frame,
    "polars": lambda frame, _: pl.from_pandas(frame),
    "arrow": lambda frame, _: pa.table(frame),
}


@pytest.fixture
def named_row(tmp_path):
    """The row, counting from 1, that every source is refused for, or None if each is loaded."""
    connection = sql.connect()

    def verdict(given):
        try:
            data.load(connection, given, Specification.of(y="y", x="x"))
        except Error as error:
            unit, number = re.match(r"(line|row) (\d+) .* looks like a total", str(error)).groups()
            return int(number) - (unit == "line")
        return None

    def named_row(rows, header=HEADER, sources=SOURCES):
        frame = pd.DataFrame([[None if c == "" else c for c in r] for r in rows], columns=header)
        found = {name: verdict(SOURCES[name](frame, tmp_path)) for name in sources}
        assert len(set(found.values())) == 1, found
        return found.popitem()[1]

    return named_row


def blocks(size, seed=0, regions=REGIONS):
    draw = random.Random(seed).uniform
    return {
        name: [[name, round(draw(1, 90), 2), round(draw(5, 400), 2)] for _ in range(size)]
        for name in regions
    }


def total(label, rows, digits=2, of=sum):
    return [label, *(round(float(of([row[i] for row in rows])), digits) for i in (1, 2))]


def report(groups, label, above=False, grand=None, **options):
    rows = []
    for name, block in groups.items():
        subtotal = [total(label.format(name), block, **options)]
        rows += subtotal + block if above else block + subtotal
    if grand is None:
        return rows
    everything = [total(grand, [row for block in groups.values() for row in block], **options)]
    return everything + rows if above else rows + everything


LABELS = ["Total", "Subtotal", "{} Total", "TOTAL {}", "", "Summe {}", "合計", "{}"]


@pytest.mark.parametrize("label", LABELS)
@pytest.mark.parametrize("size", [3, 40, 1500])
@pytest.mark.parametrize("has_grand_total", [False, True])
def test_the_first_subtotal_is_named(refusal, label, size, has_grand_total):
    rows = report(blocks(size), label, grand="Grand Total" if has_grand_total else None)
    message = refusal(rows)
    assert message.startswith(f"line {size + 2} ('{label.format('North')},")
    assert "Delete every such row, or pass keep_totals=True" in message


@pytest.mark.parametrize("label", LABELS[:-1])
@pytest.mark.parametrize("size", [3, 1500])
def test_subtotals_above_their_blocks(refusal, label, size):
    assert refusal(report(blocks(size), label, above=True)).startswith("line 2 ")


@pytest.mark.parametrize("label", ["Total", "All regions", ""])
@pytest.mark.parametrize("size", [5, 998, 999, 1000, 3000])
def test_one_total_at_either_end(refusal, label, size):
    rows = blocks(size)["North"]
    assert refusal([total(label, rows), *rows]).startswith("line 2 ")
    message = refusal([*rows, total(label, rows)])
    assert message.startswith(f"line {size + 2} ") and "skip_last=1" in message
    assert refusal([*rows, total(label, rows)], skip_last=0) is None


@pytest.mark.parametrize("label", ["{} total", "", "Summe {}"])
@pytest.mark.parametrize("size", [6, 1500])
def test_rounded_figures(refusal, label, size):
    assert f"line {size + 2} " in refusal(report(blocks(size), label, digits=0))
    shown = [[name, round(x), round(y)] for name, x, y in report(blocks(size), label)]
    assert f"line {size + 2} " in refusal(shown)


def test_averages(refusal):
    assert "line 7 " in refusal(report(blocks(5), "{} Average", of=np.mean))


def test_a_sum_in_one_column_only(refusal):
    rows = [[name, 9.5, y] for name, _, y in report(blocks(4), "")]
    assert "line 6 " in refusal(rows)
    assert "line 6 " in refusal(report(blocks(4), "{} total"), model={"y": "y", "x": "len(region)"})


def test_a_sum_in_a_column_that_is_not_fitted(refusal):
    rows = [[name, units, y / units, y % 7] for name, units, y in report(blocks(4), "{} total")]
    assert "line 6 " in refusal(rows, ["region", "units", "x", "y"])


def test_small_integers_under_a_label(refusal):
    groups = {"a": [["a", 1, 2], ["a", 2, 5]], "b": [["b", 3, 4]], "c": [["c", 1, 3], ["c", 4, 4]]}
    for label in ("Total", "Subtotal", "{} total"):
        assert "line 4 " in refusal(report(groups, label))


def test_only_one_block_has_a_subtotal(refusal):
    north, south, east, _ = blocks(4).values()
    assert "line 10 " in refusal([*north, *south, total("South total", south), *east])


def test_a_subtotal_far_below_the_first_rows(refusal):
    rows, few = blocks(3000)["North"], blocks(3)["South"]
    assert "line 3005 " in refusal([*rows, *few, total("Subtotal", few), *rows])


def test_totals_that_are_not_next_to_their_rows(refusal):
    men, women = blocks(6, regions=["Men", "Women"]).values()
    both = [total("Total", pair) for pair in zip(men, women, strict=True)]
    assert "line 2 " in refusal([*both, *men, *women])


def test_a_product_called_total_does_not_hide_subtotals(refusal):
    groups = blocks(4)
    for block in groups.values():
        block[1][0] = "Total Care"
    assert "line 6 " in refusal(report(groups, "Total {}"))


def test_a_label_in_a_column_of_numbers(refusal):
    rows = [[2023, 5], [2024, 7], ["Total", 12], [2025, 9]]
    assert refusal(rows, ["x", "y"]) == (
        "line 4: `x` holds 'Total', which is not a number."
        " The row looks like a total. Delete every such row."
    )


def test_leaving_out_the_last_row_does_not_end_the_search(refusal):
    rows = report(blocks(3), "{} Total", grand="Grand Total")
    assert "line 5 " in refusal(rows, skip_last=1)
    assert "line 5 " in refusal(rows, skip_last=0)
    assert "skip_last=2" in refusal([*rows[:4], ["Source: a survey", "", ""]], skip_last=1)


def test_a_workbook_with_excels_subtotals(command):
    rows = report(blocks(3), "{} Total", grand="Grand Total")
    write_workbook(Path("a.xlsx"), Sales=[["Sales"], [], HEADER, *rows[:2], [], *rows[2:]])
    model = ["fit", "a.xlsx", "--y", "y", "--x", "x"]
    message = command.error(*model)
    assert "line 8 ('North Total," in message and "pass --keep-totals if" in message
    slope = np.polyfit([row[1] for row in rows], [row[2] for row in rows], 1)[0]
    assert command.table(*model, "--keep-totals").estimate[1] == approx(slope)


def test_the_api_inside_a_transaction(tmp_path):
    connection = duckdb.connect().execute("begin")
    path = write(tmp_path / "a.csv", report(blocks(1500), ""))
    with pytest.raises(Error, match="line 1502 "):
        dbt_ols.fit(path, "y", "x", connection=connection)


def plain(n, seed=1):
    """Rows that have no subtotals, in blocks of one label."""
    return [row for block in blocks(n // 2, seed, ["Alps", "Coast"]).values() for row in block]


@pytest.mark.parametrize("label", LABELS)
@pytest.mark.parametrize("size", [3, 1500])
def test_every_source_names_the_first_subtotal(named_row, label, size):
    assert named_row(report(blocks(size), label, grand="Grand Total")) == size + 1


@pytest.mark.parametrize("size", [5, 999, 1000, 3000])
def test_every_source_names_a_total_at_either_end(named_row, size):
    rows = blocks(size)["North"]
    assert named_row([total("Insgesamt", rows), *rows]) == 1
    assert named_row([*rows, total("Insgesamt", rows)]) == size + 1
    assert named_row([*rows, ["Total", 1, 2]]) == size + 1
    assert named_row(rows) is None


@pytest.mark.parametrize("label", ["Summe", "Gesamt {}", "{} 合計", "Sum", "Average", "Total", ""])
@pytest.mark.parametrize("depth", [20, 996, 5000])
@pytest.mark.parametrize("regions", [REGIONS, ["North"]], ids=["several", "one"])
def test_subtotals_that_begin_at_any_depth(named_row, label, depth, regions):
    late = report(blocks(5, 0, regions), label, of=np.mean if label == "Average" else sum)
    assert named_row([*plain(depth), *late, *plain(1200, 2)]) == depth + 6


@pytest.mark.parametrize("label", ["Summe", "{} total", ""])
@pytest.mark.parametrize("depth", [20, 5000])
def test_only_a_column_outside_the_model_is_summed(named_row, label, depth):
    rows = [*plain(depth), *report(blocks(5), label), *plain(1200, 2)]
    rates = [[name, sales, cost % 3, sales % 7] for name, sales, cost in rows]
    assert named_row(rates, ["region", "sales", "x", "y"]) == depth + 6


def test_a_late_subtotal_among_products_called_total(named_row):
    rows = [["Total Care" if i % 9 == 0 else n, x, y] for i, (n, x, y) in enumerate(plain(3000))]
    assert named_row([*rows, *report(blocks(4), "Total {}"), *rows]) == 3005


def test_a_total_of_gains_and_losses(named_row):
    rows = [["a", *pair] for pair in np.random.default_rng(0).normal(0, 50, (3000, 2)).round(2)]
    assert named_row([*rows, total("a", rows)]) == 3001


def test_a_block_that_is_read_in_several_batches():
    values = np.random.default_rng(0).uniform(1, 9, (600_000, 2)).round(2)
    values[5] = np.nan
    rows = np.vstack([values, np.nansum(values, axis=0), values[:2000]])
    with pytest.raises(Error, match="row 600001 of 602001 "):
        dbt_ols.fit(pd.DataFrame(rows, columns=["x", "y"]), "y", "x")


@pytest.mark.parametrize("keys", ["rollup (a)", "rollup (a, b)", "cube (a, b)"])
@pytest.mark.parametrize("key", ["'k' || {}", "{}"], ids=["text", "numbers"])
@pytest.mark.parametrize("n", [24, 6000])
def test_a_rollup_in_no_order(tmp_path, keys, key, n):
    a, b = key.format("i" if "b" not in keys else "i // 4"), key.format("i % 4")
    path = tmp_path / "rollup.parquet"
    duckdb.sql(f"""
        select {"a, b" if "b" in keys else "a"}, round(sum(x), 2) as x, round(sum(y), 2) as y
        from (
            select i, {a} as a, {b} as b, hash(i) % 9000 / 100 as x, hash(-i) % 40000 / 100 as y
            from range({n}) as numbers (i)
        )
        group by {keys} order by hash(count(*), min(i))
    """).to_parquet(str(path))
    with pytest.raises(Error, match="looks like a total") as refused:
        dbt_ols.fit(path, "y", "x")
    assert pd.read_parquet(path).iloc[int(str(refused.value).split()[1]) - 1].isna().any()


@pytest.mark.parametrize("aggregate", ["sum", "mean"])
@pytest.mark.parametrize("index", ["region", ["region", "half"]])
def test_the_margins_of_a_pivot_table(aggregate, index):
    rows = pd.DataFrame(report(blocks(5), "{}")[3:], columns=HEADER)
    rows["half"] = rows.index % 2
    pivot = rows.pivot_table(["x", "y"], index, aggfunc=aggregate, margins=True)
    for frame in (pivot, pivot.reset_index()):
        with pytest.raises(Error, match=rf"row {len(pivot)} of {len(pivot)} \('All,"):
            dbt_ols.fit(frame, "y", "x")


@pytest.mark.parametrize("n", [6, 3000])
@pytest.mark.parametrize("columns", [HEADER, HEADER[1:]])
def test_a_total_added_with_loc(n, columns):
    frame = pd.DataFrame(plain(n), columns=HEADER)[columns]
    frame.loc["Total"] = frame.sum()
    before = frame.copy()
    for given in (frame, frame.reset_index()):
        with pytest.raises(Error, match=rf"row {n + 1} of {n + 1} \('Total,"):
            dbt_ols.fit(given, "y", "x")
    pd.testing.assert_frame_equal(frame, before)


def test_a_category_called_all_may_come_last(named_row):
    assert named_row([["All", 3, 8], ["Kids", 5, 1], ["Kids", 2, 7], ["All", 4, 3]]) is None


@pytest.mark.parametrize("n", [6, 3000])
def test_columns_of_any_type_beside_the_model(n):
    frame = pd.DataFrame(plain(n), columns=HEADER)
    others = {
        "mixed": [*range(n - 1), "n/a"],
        "category": frame.region.astype("category"),
        "lists": [[i] if i % 500 else None for i in range(n)],
        "day": pd.date_range("2020", periods=n, tz="UTC"),
        "flag": frame.x > 9,
        "nothing": None,
    }
    slope = np.polyfit(frame.x, frame.y, 1)[0]
    for name, column in others.items():
        fit = dbt_ols.fit(frame.drop(columns="region").assign(**{name: column}), "y", "x")
        assert fit.coefficients().df().estimate[1] == approx(slope), name


@pytest.mark.parametrize(
    "index",
    [
        pd.period_range("2020", periods=8, freq="M", name="month"),
        pd.interval_range(0, 8),
        pd.CategoricalIndex(pd.cut(range(8), 3), name="band"),
    ],
    ids=["periods", "intervals", "bands"],
)
def test_an_index_that_duckdb_cannot_read(index):
    frame = pd.DataFrame(plain(8), index, HEADER)
    assert len(dbt_ols.fit(frame, "y", "x").residuals()) == 8


def test_a_stream_is_searched_and_still_has_its_rows():
    class Stream:
        def __init__(self, rows):
            self.reader = pa.table(pd.DataFrame(rows, columns=HEADER)).to_reader()

        def __arrow_c_stream__(self, requested_schema=None):
            return self.reader.__arrow_c_stream__(requested_schema)

    assert len(dbt_ols.fit(Stream(plain(3000)), "y", "x").residuals()) == 3000
    with pytest.raises(Error, match="row 4 of 16 "):
        dbt_ols.fit(Stream(report(blocks(3), "Subtotal")), "y", "x")


@pytest.mark.parametrize("source", SOURCES.values(), ids=SOURCES)
def test_keep_totals_is_the_way_out_for_every_source(tmp_path, source):
    frame = pd.DataFrame(report(blocks(3), "{} Total"), columns=HEADER)
    given = source(frame, tmp_path)
    with pytest.raises(Error, match=r"'North Total,.* or pass keep_totals=True if"):
        dbt_ols.fit(given, "y", "x")
    fit = dbt_ols.fit(given, "y", "x", keep_totals=True)
    assert fit.coefficients().df().estimate[1] == approx(np.polyfit(frame.x, frame.y, 1)[0])
    assert len(fit.diagnose(given).df()) == 1

    clean = dbt_ols.fit(pd.DataFrame(plain(20), columns=HEADER), "y", "x")
    for verb, n in {"predict": 16, "residuals": 16, "evaluate": 1}.items():
        with pytest.raises(Error, match="keep_totals=True"):
            getattr(clean, verb)(given)
        assert len(getattr(clean, verb)(given, keep_totals=True).df()) == n


def test_the_command_with_parquet(command):
    frame = pd.DataFrame(report(blocks(3), "{} Total"), columns=HEADER)
    model = ["fit", str(as_parquet(frame, Path())), "--y", "y", "--x", "x"]
    message = command.error(*model)
    assert "row 4 of 16 ('North Total," in message and "pass --keep-totals if" in message
    slope = np.polyfit(frame.x, frame.y, 1)[0]
    assert command.table(*model, "--keep-totals").estimate[1] == approx(slope)


def test_a_query_is_not_searched():
    frame = pd.DataFrame(report(blocks(3), "Subtotal"), columns=HEADER)
    for query in (duckdb.connect().from_df(frame), pl.from_pandas(frame).lazy()):
        assert len(dbt_ols.fit(query, "y", "x").residuals()) == 16


DOUBLING = [2**power for power in range(14)]
FIBONACCI = [1, 1, 2, 3, 5, 8, 13, 21, 34, 55, 89, 144, 233, 377, 610, 987, 1597, 2584]


@pytest.mark.parametrize(
    "rows",
    [
        pytest.param([["a", 1, 2], ["b", 2, 3], ["c", 3, 5], ["d", 4, 6]], id="1 + 2 = 3"),
        pytest.param([["a", 1, 1], ["b", 1, 2], ["c", 2, 1], ["d", 4, 4]], id="last by chance"),
        pytest.param([["a", 1, 2], ["b", 2, 3], ["Total Care", 3, 5], ["d", 4, 6]], id="product"),
        pytest.param([["a", 1, 2], ["b", 2, 3], ["c", 4, 4], ["Total Care", 9, 6]], id="last"),
        pytest.param([["Subtotal gastrectomy", 8, 21], ["Biopsy", 7, 19]], id="operation"),
        pytest.param([["BP", 8, 21], ["Total", 7, 19], ["Eni", 5, 11]], id="company"),
        pytest.param([["a", x, 3 * x + 1] for x in DOUBLING], id="doubling"),
        pytest.param([["a", 100 / x, round(7 / x, 3)] for x in DOUBLING], id="dilutions"),
        pytest.param([["a", x, x * 1.5] for x in FIBONACCI], id="Fibonacci"),
        pytest.param([["a", x, x * x % 0.7] for x in np.linspace(0, 10, 50)], id="linspace"),
        pytest.param([["a", round(i / 12, 6), i * i % 7] for i in range(40)], id="months as years"),
        pytest.param([["a", x, 1] for x in sorted(np.sin(np.arange(20) * np.pi / 6))], id="sine"),
        pytest.param([["a", 1e18, 2], *(["a", 1 / i, i] for i in range(1, 9))], id="one giant"),
        pytest.param([["", 0, 0], ["a", 7.25, 19.99]] * 9, id="zeros"),
        pytest.param([["a", "inf", 1e308], ["", 1e308, "nan"], ["b", 1e-320, 0]] * 400, id="huge"),
        pytest.param([["Total", "", ""]] * 3 + [["a", "", ""]] * 1000, id="no figures"),
    ],
)
def test_rows_that_resemble_totals_are_loaded(refusal, rows):
    assert refusal(rows) is None


def honest_rows(seed):
    """Figures that often add up by chance, under labels that often look like a total's."""
    draw = random.Random(seed)
    n = draw.choice([4, 5, 6, 8, 12, 20, 50, 200, 1200])
    styles = [
        lambda: draw.randint(0, 1),
        lambda: draw.randint(0, 3),
        lambda: draw.randint(1, 9),
        lambda: draw.randint(-5, 5),
        lambda: 500 * draw.randint(1, 6),
        lambda: draw.choice([0, 0, 0, 5, 14.99, 19.99]),
        lambda: round(draw.lognormvariate(2, 2), 1),
        lambda: draw.gauss(0, 1),
        lambda: draw.randint(0, 30) / 7,
        lambda: float(np.float32(draw.randint(0, 50) / 10)),
    ]
    x, y = ([style() for _ in range(n)] for style in draw.choices(styles, k=2))
    x = draw.choice([x, x, x, sorted(x), range(1, n + 1)])
    y = draw.choice([y, y, list(accumulate(y)), list(accumulate(x)), [9.99 * v for v in x]])
    names = ["Total Care", "Colgate Total", "Mean Green", "", *REGIONS, *REGIONS]
    return list(zip(draw.choices(names, k=n), x, y, strict=True))


def test_honest_files_are_not_refused(refusal):
    assert {seed: said for seed in range(400) if (said := refusal(honest_rows(seed)))} == {}


@pytest.mark.parametrize("source", ["parquet", "pandas"])
def test_honest_frames_are_not_refused(named_row, source):
    found = {seed: named_row(honest_rows(seed), sources=[source]) for seed in range(400)}
    assert {seed: row for seed, row in found.items() if row} == {}


def long_honest_rows(seed):
    """Heavy tails, and rare products that are dear, unnamed or called Total."""
    draw = np.random.default_rng(seed)
    n = draw.choice([1500, 4000, 12_000])
    styles = [
        lambda: draw.lognormal(3, 2.5, n).round(2),
        lambda: (10 * draw.pareto(0.8, n)).round(),
        lambda: draw.zipf(1.7, n),
        lambda: draw.standard_cauchy(n),
        lambda: draw.poisson(2, n),
        lambda: draw.choice([0, 0, 4.99, 19.99, 250], n),
    ]
    x, y = (styles[i]() for i in draw.choice(len(styles), 2))
    odd = ["Total Care", "Colgate Total", "Mean Green", "Dim Sum", "All Bran", "Average Joe", ""]
    names = np.array([f"{REGIONS[i % 4]} {i}" for i in range(draw.choice([5, 60, 900]))] + odd)
    draw.shuffle(names)
    product = (draw.zipf(draw.choice([1.3, 2, 3]), n) - 1) % len(names)
    product = np.sort(product) if draw.random() < 0.4 else product
    y = y * draw.choice([1, 1, 3, 40], len(names))[product]
    return list(zip(names[product].tolist(), x.tolist(), y.tolist(), strict=True))


def test_long_honest_tables_are_not_refused(named_row):
    found = {
        seed: named_row(long_honest_rows(seed), sources=[list(SOURCES)[seed % len(SOURCES)]])
        for seed in range(100)
    }
    assert {seed: row for seed, row in found.items() if row} == {}


def test_random_reports_are_refused(refusal):
    for seed in range(100):
        draw = random.Random(seed)
        groups = {name: blocks(draw.randint(2, 9), draw.random())[name] for name in REGIONS}
        layout = {"above": draw.random() < 0.3, "grand": draw.choice([None, "Total", ""])}
        rows = report(groups, draw.choice(LABELS[:-1]), digits=draw.randint(0, 2), **layout)
        assert "looks like a total" in (refusal(rows) or ""), seed
