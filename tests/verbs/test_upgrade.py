"""Tables that release 0.1.0 created, in data/format_1, take today's rows and today's questions."""

import duckdb
import pandas as pd
import pytest

from support.calls import Call
from support.figures import expect, one
from support.format_1 import EXACT, GROUPS, MODEL, ROWS, released
from support.messages import assert_refused, rows_unless_refused
from support.promise import assert_kept, judge_query
from support.samples import REGIONS
from support.textbook import Textbook

pytestmark = pytest.mark.duckdb_only
SPECIFICATION = {"y": "y", "x": list(MODEL.x), "categorical": REGIONS, "weights": "w"}
LATER = f"select * replace (g + 2 as g) from {released('rows')}"
STORED = [("fit", "_model"), ("moments", "_moments")]


@pytest.mark.parametrize(("verb", "column"), STORED)
def test_format_2_has_the_type_of_format_1(warehouse, verb, column):
    facts = f"typeof({column}) as kind, {column}.version as version"
    old = one(warehouse.rows(f"select distinct {facts} from {released(verb)}"))
    new = one(warehouse.rows(Call(verb, released("rows"), **SPECIFICATION).select(facts)))
    assert (old["version"], new) == (1, old | {"version": 2})


def test_dbt_adds_rows_to_incremental_tables_of_format_1(project):
    with duckdb.connect(project.database) as client:
        client.execute(f"create table later as {LATER}")
        client.execute(f"create table every_row as from later union all from {released('rows')}")
        for verb, _ in STORED:
            client.execute(f"create table old_{verb} as from {released(verb)}")
    incremental = "{{ config(materialized='incremental', on_schema_change='fail') }}"
    project.models(
        old_fit=incremental + Call("fit", "later", **SPECIFICATION, group_by="g").select(),
        old_moments=incremental
        + Call("moments", "later", **SPECIFICATION, group_by=["g", "t"]).select(),
        merged="select * from {{ dbt_ols.fit_moments(ref('old_moments'), group_by='g') }}",
        of_fit="select * from {{ dbt_ols.residuals(ref('old_fit'), 'every_row') }}",
        of_merged="select * from {{ dbt_ols.residuals(ref('merged'), 'every_row') }}",
    )
    project.run("run")

    expected = [e for fit in EXACT * 2 for e in fit.residuals]
    with duckdb.connect(project.database) as client:
        for verb, column in STORED:
            versions = client.sql(f"select distinct {column}.version from old_{verb} order by 1")
            assert versions.fetchall() == [(1,), (2,)]
        for table in ("of_fit", "of_merged"):
            rows = client.sql(f"select residual from {table} where y is not null order by g, id")
            assert [e for (e,) in rows.fetchall()] == pytest.approx(expected, rel=1e-9)


def append(warehouse, verb, query):
    warehouse.store("mixed", f"select * from {released(verb)}")
    columns = ", ".join(warehouse.connection.table("mixed").columns)
    warehouse.connection.execute(
        f"insert into mixed select {columns} from ({warehouse.sql(query)})"
    )


def test_fits_of_both_formats_in_one_table_keep_their_figures(warehouse):
    append(warehouse, "fit", MODEL.call("fit", LATER, group_by="g"))
    groups = GROUPS | {g + 2: rows for g, rows in GROUPS.items()}
    assert_kept(judge_query(warehouse, "select * from mixed", MODEL, groups))


def test_moments_of_another_response_do_not_join_those_of_format_1(warehouse):
    append(warehouse, "moments", MODEL.call("moments", LATER, group_by=["g", "t"], y="2 * y"))
    call = Call("fit_moments", "mixed", x=list(MODEL.x), categorical=REGIONS)
    assert_refused(warehouse, call, "different specifications")


def test_an_absorbed_fit_that_lost_its_effects_to_an_old_table_predicts_nothing_wrong(warehouse):
    absorbed = SPECIFICATION | {"group_by": "g", "absorb": "t"}
    append(warehouse, "fit", Call("fit", LATER, **absorbed).select())
    call = Call("predict", "select * from mixed where g > 1", LATER, **absorbed)
    if rows := rows_unless_refused(warehouse, call):
        assert {row["predicted"] for row in rows} == {None}


FIRST = pd.DataFrame(ROWS).query("g == 0").dropna(subset="y")
TEXTBOOK = Textbook(FIRST, **SPECIFICATION)
ANSWERS = {
    "contrast": (
        {"contrasts": {"c": {"x1": 1, "x2": -1}}},
        {},
        TEXTBOOK.contrast({"x1": 1, "x2": -1}),
    ),
    "anova": ({}, {"predictor": "region"}, TEXTBOOK.anova("region")),
    "compare": (
        {"by": "region"},
        {"compared_level": "east"},
        TEXTBOOK.compare("region", "east", "north"),
    ),
    "diagnose": (
        {"data": released("rows"), "group_by": "g", **SPECIFICATION},
        {},
        {"max_cooks_distance": max(row["cooks_distance"] for row in TEXTBOOK.residuals())},
    ),
}


@pytest.mark.parametrize("verb", ANSWERS)
def test_a_question_is_answered_or_says_to_refit(warehouse, verb):
    arguments, key, figures = ANSWERS[verb]
    if rows := rows_unless_refused(warehouse, Call(verb, released("fit"), **arguments), "refit"):
        expect(one(rows, g=0, **key), 1e-8, **figures)


def test_a_line_is_drawn_or_says_to_refit(warehouse):
    """line_fit is y on x1 alone."""
    if rows := rows_unless_refused(warehouse, Call("line", released("line_fit")), "refit"):
        lowest = Textbook(FIRST, "y", ["x1"]).predict()[FIRST.x1.argmin()]
        expect(one(rows, g=0, x=FIRST.x1.min()), 1e-8, **lowest)
