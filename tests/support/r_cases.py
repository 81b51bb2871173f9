"""Cases that R computed: a data file, the arguments of `fit`, and each verb's expected rows."""

import json
from pathlib import Path

import pyarrow as pa
from pyarrow import csv

from support.calls import Model
from support.figures import expect, one

GENERATED = Path(__file__).parents[1] / "data" / "r"
P_VALUES = ("p_value", "p_adjusted", "breusch_pagan_p", "jarque_bera_p")


def read_cases(folder):
    listed = json.loads((folder / "expected.json").read_text())
    return {case["name"]: case | {"data": folder / case["data"]} for case in listed}


def read_table(case):
    table = csv.read_csv(case["data"])
    return table.append_column("row", pa.array(range(len(table))))


def assert_step(rows, step):
    __tracebackhide__ = True
    if step["verb"] not in ("predict", "residuals"):
        assert len(rows) == len(step["rows"])
    assert_figures(rows, step)


def assert_figures(rows, step):
    __tracebackhide__ = True
    for expected in step["rows"]:
        row = one(rows, **expected["where"])
        for name, value in expected["values"].items():
            expect(row, 1e-7 if name in P_VALUES else 1e-8, **{name: value})


def assert_case(warehouse, case):
    model = Model(warehouse, read_table(case), df="conventional", **case["fit"])
    expect(one(model.fit), fit_status="ok")
    for step in case["steps"]:
        verb = step["verb"]
        assert_step(model.fit if verb == "fit" else model.ask(verb, **step["arguments"]), step)
