"""A verb that reads a `ref()` to a fit needs none of the fit's arguments."""

import json
import shutil

import duckdb
import pytest

from support.calls import Call
from support.experiment import ARMS, TERMS, VISITORS
from support.figures import expect, nulls, one
from support.messages import assert_says
from support.project import DbtError, Project
from support.textbook import Textbook


class Jinja(str):
    """An argument that is written into the call as it is."""

    __repr__ = str.__str__


def ref(name):
    return Jinja(f"ref('{name}')")


DATA = ref("visitors")
SPEC = {
    "y": "2 * y",
    "x": {"before": "before", "arm": "arm", "age": "age / 10"},
    "categorical": {"arm": ARMS},
    "weights": "w",
    "group_by": "metric",
}
ROWS = VISITORS.assign(y=2 * VISITORS.y, age=VISITORS.age / 10)
TIME = ROWS[ROWS.metric == "time"]
TEXTBOOK, FIRST = Textbook(TIME, "y", **TERMS, weights="w"), TIME.id.iloc[0]

# As dbt_utils.get_column_values does, this gives no levels while dbt parses.
LEVELS_MACRO = """{% macro arms(relation) %}
{% if not execute %}{{ return([]) }}{% endif %}
{% set found = run_query('select distinct arm from ' ~ relation ~ ' order by arm') %}
{{ return(found.columns[0].values() | list) }}
{% endmacro %}"""


def model(call, materialized="table", **config):
    settings = ", ".join(f"{k}={v!r}" for k, v in {"materialized": materialized, **config}.items())
    return f"{{{{ config({settings}) }}}}\n{call.select()}"


FIT = Call("fit", DATA, **SPEC)
READER = model(Call("residuals", ref("a_table"), DATA))
MOMENTS = Call("moments", DATA, **SPEC | {"group_by": ["metric", "town"]})
FITS = {
    "a_table": model(FIT, meta={"owner": "pricing"}),
    "a_view": model(FIT, "view", alias="renamed"),
    "an_ephemeral": model(FIT, "ephemeral"),
    "merged": model(Call("fit_moments", ref("batches"), group_by="metric")),
}
QUERIED = model(Call("fit", DATA, **SPEC | {"categorical": {"arm": Jinja(f"arms({DATA})")}}))
SOURCES = {name: ref(name) for name in FITS} | {
    "rendered": Jinja("ref('a_view').render()"),
    "nested": FIT,
    "nested_twice": Call("fit_moments", MOMENTS, group_by="metric"),
    "nested_on_a_ref": Call("fit_moments", ref("batches"), group_by="metric"),
}


def new_project(root, **models):
    project = Project(root)
    VISITORS.to_parquet(root / "visitors.parquet")
    project.write("macros/arms.sql", LEVELS_MACRO)
    rows = f"{{{{ config(materialized='table') }}}} select * from '{root / 'visitors.parquet'}'"
    project.models(visitors=rows, **models)
    return project


def with_every_source(root):
    readers = {f"read_{k}": model(Call("residuals", fit, DATA)) for k, fit in SOURCES.items()}
    batches = model(MOMENTS, "incremental", unique_key="town")
    return new_project(root, batches=batches, **FITS, **readers)


def assert_read(project, source):
    expect(one(project.read(f"read_{source}"), id=FIRST), **TEXTBOOK.residuals()[0])


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    project = with_every_source(tmp_path_factory.mktemp("short_form"))
    absorbed = {"y": "2 * y", "x": "before", "absorb": {"place": "town + 1"}, "frequency": "2"}
    plans = Jinja(f"'select metric, before, arm, age from ' ~ {DATA} ~ ' where id = {FIRST}'")
    project.models(
        queried=QUERIED,
        read_queried=model(Call("residuals", ref("queried"), DATA)),
        predicted=model(Call("predict", ref("a_table"), plans)),
        evaluated=model(Call("evaluate", ref("a_table"), DATA)),
        weighed=model(Call("evaluate", ref("a_table"), DATA, weights="w")),
        two_fits=model(
            Call("predict", ref("pooled"), Call("predict", ref("a_table"), DATA), prefix="all_")
        ),
        pooled=model(Call("fit_moments", ref("batches"))),
        expanding=model(Call("fit_moments", ref("batches"), order_by="town")),
        so_far=model(Call("predict", ref("expanding"), DATA)),
        absorbed=model(Call("fit", DATA, **absorbed)),
        diagnosed=model(Call("diagnose", ref("absorbed"), DATA)),
    )
    project.run("run")
    return project


@pytest.mark.every_platform
@pytest.mark.parametrize("source", [*SOURCES, "queried"])
def test_the_specification_comes_with_the_fit(built, source):
    assert_read(built, source)


def test_predict_and_evaluate_use_weights_only_when_they_are_passed(built):
    expect(one(built.read("predicted")), **TEXTBOOK.predict()[0] | nulls("pred_low", "pred_high"))
    expected = TEXTBOOK.evaluate()
    expect(one(built.read("evaluated"), metric="time"), **expected | nulls("interval_coverage"))
    expect(one(built.read("weighed"), metric="time"), **expected)


def test_fit_moments_merges_all_groups_and_one_model_reads_two_fits(built):
    pooled = Textbook(ROWS, "y", **TERMS, weights="w")
    expect(one(built.read("pooled")), **pooled.fit())
    row = one(built.read("two_fits"), id=FIRST)
    expect(row, predicted=TEXTBOOK.predict()[0]["predicted"])
    expect(row, all_predicted=pooled.predict()[FIRST]["predicted"])


def test_the_order_of_expanding_fits_is_one_of_their_groups(built):
    rows = ROWS[ROWS.town <= 5]
    expected = Textbook(rows, "y", **TERMS, weights="w").result.fittedvalues
    last = rows.id[rows.town == 5].iloc[0]
    expect(one(built.read("so_far"), id=last), predicted=expected[last])


def test_effects_and_frequencies_come_with_the_fit(built):
    twice = ROWS.loc[ROWS.index.repeat(2)].reset_index(drop=True)
    textbook = Textbook(twice, "y", ["before", "town"], categorical={"town": list(range(12))})
    expected = textbook.diagnose() | nulls("breusch_pagan_p", "durbin_watson")
    expect(one(built.read("diagnosed")), 1e-8, **expected)


@pytest.mark.every_platform
def test_a_run_that_selects_only_the_reading_models(built):
    sources = ["a_table", "a_view", "an_ephemeral", "nested_on_a_ref", "queried"]
    with duckdb.connect(built.database) as client:
        for source in sources:
            client.execute(f"drop table read_{source}")
    built.run("run", "--select", *(f"read_{source}" for source in sources))
    for source in sources:
        assert_read(built, source)


def test_a_second_run_of_incremental_moments(built):
    built.run("run", "--select", "batches", "merged", "read_merged")
    assert_read(built, "merged")


@pytest.mark.dbt_core_only
def test_the_users_own_meta_is_kept(built):
    assert built.run("parse").nodes["model.consumer.a_table"].config.meta["owner"] == "pricing"


def test_compiling_on_an_empty_database_and_then_an_empty_run(tmp_path):
    project = with_every_source(tmp_path)
    project.run("compile")
    project.run("run", "--empty")
    assert [project.read(f"read_{source}") for source in SOURCES] == [[]] * len(SOURCES)


@pytest.mark.every_platform
def test_a_changed_fit_reaches_a_reader_whose_file_did_not_change(tmp_path):
    other = model(Call("fit", DATA, y="y", x="age"))
    project = new_project(tmp_path, a_table=other, read_a_table=READER)
    project.run("run")
    project.models(a_table=model(FIT))
    project.run("run")
    assert_read(project, "a_table")


@pytest.mark.every_platform
def test_a_deferred_fit_may_have_another_alias(tmp_path):
    fit = model(FIT, alias=Jinja("'fit_of_' ~ target.name"))
    project = new_project(tmp_path, a_table=fit, read_a_table=READER)
    project.name_targets("prod", "ci")
    project.run("run", "--exclude", "read_a_table", "--write-json")
    shutil.copytree(tmp_path / "target", tmp_path / "state")
    project.run("run", "-s", "read_a_table", "-t", "ci", "--defer", "--state", f"{tmp_path}/state")
    expect(one(project.read("ci.read_a_table"), id=FIRST), **TEXTBOOK.residuals()[0])


@pytest.mark.dbt_core_only
def test_a_unit_test_is_told_to_pass_the_arguments(tmp_path):
    fit = {"input": "ref('a_table')", "format": "sql", "rows": "select * from a_table"}
    rows = {"input": "ref('visitors')", "format": "sql", "rows": "select * from visitors limit 1"}
    expected = {"rows": [{"fit_status": "ok"}]}
    tests = [
        {"name": f"of_{name}", "model": name, "given": [fit, rows], "expect": expected}
        for name in ("short", "long")
    ]
    long = model(Call("residuals", ref("a_table"), DATA, **SPEC))
    project = new_project(tmp_path, a_table=model(FIT), short=READER, long=long)
    project.write("models/unit_tests.yml", json.dumps({"unit_tests": tests}))
    results = {result.node.name: result for result in project.invoke("build").result}
    assert_says(results["of_short"].message, "residuals", "unit test", "Pass `y`, `x`")
    assert results["of_long"].status == "pass"


def test_a_value_that_changes_with_each_run_gets_a_remedy_that_works(tmp_path):
    age = "'age + ' ~ run_started_at.microsecond"
    fit = model(Call("fit", DATA, y="y", x={"age": Jinja(age)}))
    project = new_project(tmp_path, a_table=fit, read_a_table=READER)
    project.run("run")
    with pytest.raises(DbtError) as raised:
        project.run("run")
    assert_says(raised.value, "residuals", "run_started_at", "upstream")

    project.models(
        aged=f"select id, y, {{{{ {age} }}}} as age from {{{{ {DATA} }}}}",
        a_table=model(Call("fit", ref("aged"), y="y", x="age")),
        read_a_table=model(Call("residuals", ref("a_table"), ref("aged"))),
    )
    project.run("run")
    project.run("run")
    expected = Textbook(VISITORS, "y", ["age"]).result.resid[0]
    expect(one(project.read("read_a_table"), id=0), 1e-7, residual=expected)


def test_a_model_that_is_not_one_fit_needs_the_arguments_and_x_fills_in_nothing(tmp_path):
    other = Call("fit", DATA, y="y", x="age", group_by="metric")
    unknown = {
        "filtered": f"select * from {{{{ {ref('a_table')} }}}} where metric = 'time'",
        "two_fits": f"{FIT.select()} where metric = 'time' union all {other.select()} where false",
    }
    project = new_project(tmp_path, a_table=model(FIT), other=model(other), **unknown)
    project.models(
        with_x=model(Call("predict", ref("other"), DATA, x="age")),
        **{f"short_{name}": model(Call("predict", ref(name), DATA)) for name in unknown},
        **{f"read_{name}": model(Call("residuals", ref(name), DATA, **SPEC)) for name in unknown},
    )
    messages = {result.node.name: result.message for result in project.invoke("run").result}
    assert_says(messages["with_x"], "predict", "metric")
    for name in unknown:
        assert_says(messages[f"short_{name}"], "predict", "`x`")
        assert_read(project, name)
