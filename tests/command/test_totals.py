"""A total is refused wherever it is in a file, and rows that only resemble one are fitted."""

import random
from itertools import accumulate
from pathlib import Path

import duckdb
import numpy as np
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
    ]
    x, y = ([style() for _ in range(n)] for style in draw.choices(styles, k=2))
    x = draw.choice([x, x, x, sorted(x), range(1, n + 1)])
    y = draw.choice([y, y, list(accumulate(y)), list(accumulate(x)), [9.99 * v for v in x]])
    names = ["Total Care", "Colgate Total", "Mean Green", "", *REGIONS, *REGIONS]
    return list(zip(draw.choices(names, k=n), x, y, strict=True))


def test_honest_files_are_not_refused(refusal):
    assert {seed: said for seed in range(400) if (said := refusal(honest_rows(seed)))} == {}


def test_random_reports_are_refused(refusal):
    for seed in range(100):
        draw = random.Random(seed)
        groups = {name: blocks(draw.randint(2, 9), draw.random())[name] for name in REGIONS}
        layout = {"above": draw.random() < 0.3, "grand": draw.choice([None, "Total", ""])}
        rows = report(groups, draw.choice(LABELS[:-1]), digits=draw.randint(0, 2), **layout)
        assert "looks like a total" in (refusal(rows) or ""), seed
