"""A verb that reads a `ref()` to a fit needs none of the fit's arguments."""

import duckdb
import pytest

from support.calls import Call
from support.experiment import ARMS, TERMS, VISITORS
from support.figures import expect, nulls, one
from support.messages import assert_says
from support.project import DbtError, Project
from support.textbook import Textbook

pytestmark = pytest.mark.every_platform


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
MOMENTS = Call("moments", DATA, **SPEC | {"group_by": ["metric", "town"]})
FITS = {
    "a_table": model(FIT, meta={"owner": "pricing"}),
    "a_view": model(FIT, "view", alias="renamed"),
    "an_ephemeral": model(FIT, "ephemeral"),
    "merged": model(Call("fit_moments", ref("batches"), group_by="metric")),
}
QUERIED = model(Call("fit", DATA, **SPEC | {"categorical": {"arm": Jinja(f"arms({DATA})")}}))
SOURCES = {name: ref(name) for name in FITS} | {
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


def rows_of(project, table):
    with duckdb.connect(project.database) as client:
        return client.table(table).to_arrow_table().to_pylist()


def assert_read(project, source):
    expect(one(rows_of(project, f"read_{source}"), id=FIRST), **TEXTBOOK.residuals()[0])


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


@pytest.mark.parametrize("source", [*SOURCES, "queried"])
def test_the_specification_comes_with_the_fit(built, source):
    assert_read(built, source)


def test_predict_and_evaluate_use_weights_only_when_they_are_passed(built):
    expect(
        one(rows_of(built, "predicted")), **TEXTBOOK.predict()[0] | nulls("pred_low", "pred_high")
    )
    expected = TEXTBOOK.evaluate()
    expect(one(rows_of(built, "evaluated"), metric="time"), **expected | nulls("interval_coverage"))
    expect(one(rows_of(built, "weighed"), metric="time"), **expected)


def test_fit_moments_merges_all_groups_and_one_model_reads_two_fits(built):
    pooled = Textbook(ROWS, "y", **TERMS, weights="w")
    expect(one(rows_of(built, "pooled")), **pooled.fit())
    row = one(rows_of(built, "two_fits"), id=FIRST)
    expect(row, predicted=TEXTBOOK.predict()[0]["predicted"])
    expect(row, all_predicted=pooled.predict()[FIRST]["predicted"])


def test_the_order_of_expanding_fits_is_one_of_their_groups(built):
    rows = ROWS[ROWS.town <= 5]
    expected = Textbook(rows, "y", **TERMS, weights="w").result.fittedvalues
    last = rows.id[rows.town == 5].iloc[0]
    expect(one(rows_of(built, "so_far"), id=last), predicted=expected[last])


def test_effects_and_frequencies_come_with_the_fit(built):
    twice = ROWS.loc[ROWS.index.repeat(2)].reset_index(drop=True)
    textbook = Textbook(twice, "y", ["before", "town"], categorical={"town": list(range(12))})
    expected = textbook.diagnose() | nulls("breusch_pagan_p", "durbin_watson")
    expect(one(rows_of(built, "diagnosed")), 1e-8, **expected)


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
    assert [rows_of(project, f"read_{source}") for source in SOURCES] == [[]] * len(SOURCES)


def test_a_changed_fit_reaches_a_reader_whose_file_did_not_change(tmp_path):
    reader = model(Call("residuals", ref("a_table"), DATA))
    project = new_project(
        tmp_path, a_table=model(Call("fit", DATA, y="y", x="age")), read_a_table=reader
    )
    project.run("run")
    project.models(a_table=model(FIT))
    project.run("run")
    assert_read(project, "a_table")


OTHER = Call("fit", DATA, y="y", x="age", group_by="metric")
UNKNOWN = {
    "filtered": f"select * from {{{{ {ref('a_table')} }}}} where metric = 'time'",
    "two fits": f"{FIT.select()} where metric = 'time' union all {OTHER.select()} where false",
}


@pytest.mark.parametrize("sql", UNKNOWN.values(), ids=UNKNOWN)
def test_a_model_that_is_not_one_fit_needs_the_arguments(tmp_path, sql):
    project = new_project(tmp_path, a_table=model(FIT), other=sql)
    project.models(read_other=model(Call("predict", ref("other"), DATA)))
    with pytest.raises(DbtError) as raised:
        project.run("run")
    assert_says(raised.value, "predict", "`x`")

    project.models(read_other=model(Call("residuals", ref("other"), DATA, **SPEC)))
    project.run("run")
    assert_read(project, "other")


def test_a_call_that_passes_x_fills_in_nothing(tmp_path):
    reader = model(Call("predict", ref("other"), DATA, x="age"))
    with pytest.raises(DbtError) as raised:
        new_project(tmp_path, other=model(OTHER), reader=reader).run("run")
    assert_says(raised.value, "predict", "metric")
