"""Names and levels stay text, whatever characters they hold."""

import numpy as np
import pandas as pd
import pytest

from support.calls import Call, Model
from support.figures import expect, one
from support.messages import assert_refused
from support.textbook import Textbook

AWKWARD = {
    "apostrophe": "o'clock",
    "double quote": 'say "when"',
    "backtick": "back`tick",
    "backslash": "c:\\new\\",
    "dot and comma": "Solar.R, mean",
    "braces": "{0} {} {{ x }} {m: y}",
    "variable": "${x} $1 %s",
    "comment": "a -- b /* c ;",
    "reserved word": "select",
    "letters": "Größe 価格",
    "brackets": "value[1] anchor[y]",
    "line break": "net\nsales",
}
EVERYTHING = " ".join(AWKWARD.values())


def quoted(name):
    return '"' + name.replace('"', '""') + '"'


@pytest.mark.every_platform
@pytest.mark.slow_on_spark
def test_awkward_text_in_every_role(warehouse):
    """Postgres cuts a name at 63 bytes, so it gets the text in pieces."""
    in_pieces = [EVERYTHING[start : start + 36].strip() for start in range(0, len(EVERYTHING), 30)]
    for text in in_pieces if warehouse.name == "postgres" else [EVERYTHING]:
        assert_text_stays_text(warehouse, text)


def assert_text_stays_text(warehouse, text):
    y, x, kind, group, weight = (f"{role} {text}" for role in ("y", "x", "kind", "group", "w"))
    levels = [f"first {text}", text]
    frame = pd.DataFrame(
        {
            y: [1, 3, 4, 8, 9, 7],
            x: [1, 2, 3, 4, 5, 6],
            kind: levels * 3,
            group: text,
            weight: [1, 2, 3, 3, 2, 1],
        }
    )
    model = Model(
        warehouse,
        frame.to_dict("list"),
        y=quoted(y),
        x=[quoted(x), quoted(kind)],
        categorical={kind: levels},
        group_by=quoted(group),
        weights=quoted(weight),
    )
    textbook = Textbook(frame, y, [x, kind], weights=weight, categorical={kind: levels})

    for term in textbook.coefficients():
        expect(one(model.coefficients(), term=term["term"]), **term, **{group: text})
    expect(one(model.coefficients(), term_index=2), reference_level=levels[0])
    first = {text + name: value for name, value in textbook.predict()[0].items()}
    expect(one(model.predict(prefix=text), **{x: 1}), **first)
    if warehouse.name == "duckdb":
        expect(one(model.residuals(), **{x: 1}), **textbook.residuals()[0])
        expect(one(model.evaluate()), **textbook.evaluate(), **{group: text})
        merged = model.call("fit_moments", model.call("moments", model.data))
        expect(one(warehouse.rows(merged.select())), **textbook.fit(), **{group: text})


@pytest.mark.duckdb_only
def test_each_awkward_name_as_a_column_and_as_a_mapped_name(warehouse):
    names = list(AWKWARD.values())
    frame = pd.DataFrame(np.random.default_rng(1).normal(size=(30, 13)), columns=[*names, "y"])
    for x in [quoted(name) for name in names], {name: quoted(name) for name in names}:
        model = Model(warehouse, frame.to_dict("list"), y="y", x=x)
        for term in Textbook(frame, "y", names).coefficients():
            expect(one(model.coefficients(), term=term["term"]), **term)


@pytest.mark.duckdb_only
def test_awkward_names_are_intact_in_dropped_terms_and_in_errors(warehouse):
    rows = {"y": [1, 3, 4], EVERYTHING: ["1", "1", "1"], "kind": ["a", "b", EVERYTHING]}
    model = Model(warehouse, rows, y="y", x=quoted(EVERYTHING))
    expect(one(model.fit), dropped_terms=EVERYTHING)

    call = Call(
        "fit", model.data, y="y", x={EVERYTHING: "kind"}, categorical={EVERYTHING: ["a", "b"]}
    )
    with pytest.raises(Exception, match="which is not one of its levels") as raised:
        warehouse.rows(call.select())
    assert f"`{EVERYTHING}` holds '{EVERYTHING}', which" in str(raised.value)


@pytest.mark.duckdb_only
def test_the_users_columns_may_share_names_with_the_macros_own(warehouse):
    names = ["mask", "value", "weight", "rank", "sigma", "e", "w", "z", "df", "status", "model"]
    frame = pd.DataFrame(np.random.default_rng(2).uniform(1, 2, (20, len(names))), columns=names)
    frame["status"] = "open"
    options = {"y": "e", "x": ["mask", "value", "rank", "sigma"], "weights": "weight"}
    model = Model(warehouse, frame.to_dict("list"), group_by="status", **options)
    first = frame.iloc[0].to_dict()
    expected = Textbook(frame, **options).residuals()[0]
    expect(one(model.residuals(), z=first["z"]), **first, **expected)


@pytest.mark.duckdb_only
def test_an_expression_is_named_as_typed_less_its_quotes(warehouse):
    rows = {"ad spend": [1, 2, 4, 8, 9], "kind": list("abbab"), "y": [1, 3, 4, 8, 9]}
    model = Model(warehouse, rows, y="y", x=['ln("ad spend")', "kind = 'b'"])
    assert {row["term"] for row in model.coefficients()} == {
        "intercept",
        "ln(ad spend)",
        "kind = 'b'",
    }


@pytest.mark.duckdb_only
def test_a_group_may_share_its_name_with_a_lambdas_variable(warehouse):
    names = ["one", "slot", "item", "name", "k"]
    rows = {"x": [1, 2, 3, 4], "y": [1, 3, 4, 8]} | {name: [0] * 4 for name in names}
    model = Model(warehouse, rows, y="y", x="x", group_by=names)
    contrast = Call("contrast", model.table, contrasts={"double": {"x": 2}})
    expect(one(warehouse.rows(contrast.select())), estimate=4.4)


@pytest.mark.duckdb_only
def test_one_name_may_start_with_another(warehouse):
    rows = {"sales_lag": [1, 2, 3], "sales": [3, 5, 7]}
    expect(one(Model(warehouse, rows, y="sales", x="sales_lag").fit), intercept=1, slope=2)


@pytest.mark.duckdb_only
def test_quoted_and_reserved_names(warehouse):
    rows = {"ad spend": [1, 2, 3], "order": [3, 5, 7], "status": ["new"] * 3, "model": ["T"] * 3}
    model = Model(warehouse, rows, y='"order"', x='"ad spend"', group_by=["status", "model"])
    expect(one(model.coefficients(), term="ad spend"), estimate=2, status="new", model="T")


@pytest.mark.duckdb_only
@pytest.mark.parametrize("verb", ["fit", "moments", "predict", "residuals", "evaluate"])
@pytest.mark.parametrize("column", ["_ols_input_1", "_ols_mask", "_OLS_Status"])
def test_a_column_with_a_private_name_is_refused_or_unread(warehouse, four_points, verb, column):
    warehouse.store("private_names", f"select *, 1 as {column} from {four_points.data}")
    if verb in ("fit", "moments"):
        # These keep none of the data's columns, so the name cannot matter.
        results = [
            Call(verb, data, y="y", x="x").select() for data in ("private_names", four_points.data)
        ]
        assert warehouse.rows(results[0]) == warehouse.rows(results[1])
    else:
        assert_refused(
            warehouse, Call(verb, four_points.table, "private_names", y="y", x="x"), "_ols_"
        )
