"""Fits and moments of every format keep their figures, and their tables take today's rows."""

import math
from statistics import fmean

import duckdb
import pandas as pd
import pytest
from scipy.special import stdtrit

from dbt_ols.macros import call as macro
from support.calls import Call
from support.exact import ExactFit
from support.figures import expect, one
from support.messages import assert_refused, rows_unless_refused
from support.old_formats import ABSORBED, EXACT, GROUPS, MODEL, ROBUST, ROWS, released
from support.promise import assert_kept, judge_query
from support.samples import REGIONS
from support.textbook import Textbook

pytestmark = pytest.mark.duckdb_only
each_old_format = pytest.mark.parametrize("version", [1, 2])

SAMPLE = released("rows")
LATER = f"select * replace (g + 2 as g) from {SAMPLE}"
SPECIFICATION = {"y": "y", "x": list(MODEL.x), "categorical": REGIONS, "weights": "w"}
LOGGED = {"y": "ln(abs(y))", "x": ["x2", "region"], "categorical": REGIONS, "intercept": False}
STORED = [("fit", "_model"), ("moments", "_moments")]
# The calls that made the released files.
MADE_BY = {
    "fit": MODEL.call("fit", SAMPLE, group_by="g"),
    "robust_fit": ROBUST.call("fit", SAMPLE, group_by="g", df="conventional"),
    "absorbed_fit": ABSORBED.call("fit", SAMPLE, group_by="g"),
    "line_fit": Call("fit", SAMPLE, y="y", x="x1", group_by="g").select(),
    "log_fit": Call("fit", SAMPLE, **LOGGED, group_by={"g": "g % 2"}).select(),
    "moments": MODEL.call("moments", SAMPLE, group_by=["g", "t"]),
}


@pytest.fixture(scope="module")
def stored(warehouse, tmp_path_factory):
    """A function from a file's name and format to the relation that reads it."""
    folder = tmp_path_factory.mktemp("format_3")
    for name, query in MADE_BY.items():
        warehouse.connection.sql(warehouse.sql(query)).write_parquet(f"{folder / name}.parquet")
    return lambda name, version: (
        released(name, version) if version < 3 else f"read_parquet('{folder / name}.parquet')"
    )


def close_to(values):
    return pytest.approx(list(values), rel=1e-9)


@pytest.mark.parametrize("version", [1, 2, 3])
class TestEveryFormat:
    @pytest.fixture
    def read_with(self, warehouse, stored, version):
        """Column → values, for the fitted rows in the order of EXACT, or for the groups."""

        def read(verb):
            query = MODEL.call(verb, stored("fit", version), SAMPLE, group_by="g")
            order = "order by g" if verb == "evaluate" else "where y is not null order by id"
            return warehouse.arrow(warehouse.sql(f"{query} {order}")).to_pydict()

        return read

    @pytest.mark.parametrize(("name", "model"), [("fit", MODEL), ("robust_fit", ROBUST)])
    def test_coefficients(self, warehouse, stored, version, name, model):
        assert_kept(judge_query(warehouse, f"select * from {stored(name, version)}", model, GROUPS))

    def test_fit_moments(self, warehouse, stored, version):
        query = MODEL.call("fit_moments", stored("moments", version), group_by="g")
        assert_kept(judge_query(warehouse, query, MODEL, GROUPS, has_rows=False))

    def test_moments_merge_with_new_ones(self, warehouse, stored, version):
        both = f"select * from {stored('moments', version)} union all {MADE_BY['moments']}"
        warehouse.store("batches", both)
        query = MODEL.call("fit_moments", "batches", group_by="g")
        twice = {g: rows * 2 for g, rows in GROUPS.items()}
        assert_kept(judge_query(warehouse, query, MODEL, twice, has_rows=False))

    def test_predict(self, read_with):
        got = read_with("predict")
        assert got["predicted"] == close_to(p for fit in EXACT for p in fit.predictions)
        assert got["pred_high"] == close_to(
            p + stdtrit(fit.df_residual, 0.975) * fit.sigma * math.sqrt((2 - slack) / row["w"])
            for fit in EXACT
            for row, p, slack in zip(fit.rows, fit.predictions, fit.slacks, strict=True)
        )
        assert set(got["is_extrapolation"]) == {False}

    def test_predict_with_a_robust_covariance(self, warehouse, stored, version):
        """At x = 0 and the reference level, the band is the intercept's interval."""
        origin = "select 0 as g, 0 as x1, 0 as x2, 'north' as region, 1 as w"
        query = ROBUST.call("predict", stored("robust_fit", version), origin, group_by="g")
        fit = ExactFit(ROBUST, GROUPS[0])
        width = stdtrit(fit.df_residual, 0.975) * fit.std_errors["intercept"]
        expect(one(warehouse.rows(query)), conf_high=fit.estimates["intercept"] + width)

    def test_residuals(self, read_with):
        got = read_with("residuals")
        assert got["residual"] == close_to(e for fit in EXACT for e in fit.residuals)
        assert got["leverage"] == close_to(1 - slack for fit in EXACT for slack in fit.slacks)

    def test_evaluate(self, read_with):
        got = read_with("evaluate")
        assert got["mean_abs_error"] == close_to(fmean(map(abs, fit.residuals)) for fit in EXACT)
        assert got["n_dropped"] == [fit.n_dropped for fit in EXACT]


@pytest.mark.every_platform
def test_an_absorbed_fit_of_format_2_keeps_its_residuals(warehouse):
    query = ABSORBED.call("residuals", released("absorbed_fit", 2), SAMPLE, group_by="g")
    got = warehouse.rows(f"{query} where y is not null order by id")
    expected = [e for rows in GROUPS.values() for e in ExactFit(ABSORBED, rows).residuals]
    assert [row["residual"] for row in got] == pytest.approx(expected, rel=1e-8, abs=1e-9)


FACTS = (
    "part_names part_ids slot_order effect_names part kind label level_number left_slot right_slot"
    " constant_1 input_kind is_absorbed has_expressions log_base term term_index term_df"
)


def read_facts(warehouse, fit):
    """What `_read_model` gives of the first group."""
    spec = macro("_question_specification", "anova", fit, {})
    query = macro("_new_query", spec, 0, keeps_columns=True)
    model = macro("_read_model", spec, query, fit, wants=FACTS)
    select = f"select {', '.join(f'_ols_{n} as {n}' for n in FACTS.split())} from {model['name']}"
    sql = macro("_with_clause", model["query"], f"{select} where g = 0", [model["name"]])
    facts = one(warehouse.rows(sql))
    # A list of nothing but NULLs may be of any length.
    return {k: v if not isinstance(v, list) or any(v) else None for k, v in facts.items()}


@pytest.mark.parametrize("name", [name for name in MADE_BY if name != "moments"])
def test_format_2_is_read_as_format_3(warehouse, stored, name):
    assert read_facts(warehouse, stored(name, 2)) == read_facts(warehouse, stored(name, 3))


def test_what_a_reader_learns_of_the_slots(warehouse, stored):
    facts = read_facts(warehouse, stored("log_fit", 3))
    assert facts["label"] == ["east", "north", "south", "west", None]
    assert facts["kind"] == ["level"] * 4 + ["line"]
    assert (facts["part_names"], facts["part"]) == (["x2", "region"], [2, 2, 2, 2, 1])
    assert facts["slot_order"] == [5, 2, 3, 1, 4]
    assert facts["log_base"] == math.e


@pytest.mark.parametrize(
    ("y", "base"),
    [
        *[("LN( y )", math.e), ("(log2(y + 1))", 2), ("log10(greatest(y, 1))", 10)],
        *[("log(y)", 10), ("log(3, y)", 3), ("ln(y) - ln(w)", None), ("2 * ln(y)", None)],
        *[("(ln(y)) + (w)", None), ("log(w + 1, y)", None), ("abs(ln(y))", None)],
    ],
)
def test_a_fit_records_whether_all_of_y_is_a_logarithm(warehouse, y, base):
    warehouse.store("logged", Call("fit", SAMPLE, y=y, x="x1", group_by="g").select())
    assert read_facts(warehouse, "logged")["log_base"] == base


@pytest.mark.parametrize("version", [2, 3])
def test_the_arguments_of_a_stored_fit_can_be_read_back(warehouse, stored, version):
    text = one(warehouse.rows(f"select max(_model.names) as t from {stored('log_fit', version)}"))
    arguments = macro("_stored_arguments", text["t"])
    assert {name: value for name, value in arguments.items() if value != {}} == LOGGED | {
        "x": {"x2": "x2", "region": "region"},
        "group_by": {"g": "g % 2"},
    }


@each_old_format
@pytest.mark.parametrize(("verb", "column"), STORED)
def test_every_format_has_one_type(warehouse, verb, column, version):
    facts = f"typeof({column}) as kind, {column}.version as version"
    old = one(warehouse.rows(f"select distinct {facts} from {released(verb, version)}"))
    new = one(warehouse.rows(Call(verb, SAMPLE, **SPECIFICATION).select(facts)))
    assert (old["version"], new) == (version, old | {"version": 3})


@each_old_format
def test_dbt_adds_rows_to_old_incremental_tables(project, version):
    with duckdb.connect(project.database) as client:
        client.execute(f"create table later as {LATER}")
        client.execute(f"create table every_row as from later union all from {SAMPLE}")
        for verb, _ in STORED:
            client.execute(f"create table old_{verb} as from {released(verb, version)}")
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
            assert versions.fetchall() == [(version,), (3,)]
        for table in ("of_fit", "of_merged"):
            rows = client.sql(f"select residual from {table} where y is not null order by g, id")
            assert [e for (e,) in rows.fetchall()] == close_to(expected)


def append(warehouse, verb, version, query):
    warehouse.store("mixed", f"select * from {released(verb, version)}")
    columns = ", ".join(warehouse.connection.table("mixed").columns)
    warehouse.connection.execute(
        f"insert into mixed select {columns} from ({warehouse.sql(query)})"
    )


@each_old_format
def test_fits_of_two_formats_in_one_table_keep_their_figures(warehouse, version):
    append(warehouse, "fit", version, MODEL.call("fit", LATER, group_by="g"))
    groups = GROUPS | {g + 2: rows for g, rows in GROUPS.items()}
    assert_kept(judge_query(warehouse, "select * from mixed", MODEL, groups))


@each_old_format
def test_moments_of_another_response_do_not_join_old_ones(warehouse, version):
    other = MODEL.call("moments", LATER, group_by=["g", "t"], y="2 * y")
    append(warehouse, "moments", version, other)
    call = Call("fit_moments", "mixed", x=list(MODEL.x), categorical=REGIONS)
    assert_refused(warehouse, call, "different specifications")


def test_an_absorbed_fit_that_lost_its_effects_to_an_old_table_predicts_nothing_wrong(warehouse):
    absorbed = SPECIFICATION | {"group_by": "g", "absorb": "t"}
    append(warehouse, "fit", 1, Call("fit", LATER, **absorbed).select())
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
        {"data": SAMPLE, "group_by": "g", **SPECIFICATION},
        {},
        {"max_cooks_distance": max(row["cooks_distance"] for row in TEXTBOOK.residuals())},
    ),
    "line": (
        {},
        {"x": FIRST.x1.min()},
        Textbook(FIRST, "y", ["x1"]).predict()[FIRST.x1.argmin()],
    ),
}


@each_old_format
@pytest.mark.parametrize("verb", ANSWERS)
def test_a_question_is_answered_unless_format_1_lacks_what_it_needs(warehouse, verb, version):
    arguments, key, figures = ANSWERS[verb]
    call = Call(verb, released("line_fit" if verb == "line" else "fit", version), **arguments)
    if version == 1 and verb != "diagnose":
        assert_refused(warehouse, call, "refit")
    else:
        expect(one(warehouse.rows(call.select()), g=0, **key), 1e-8, **figures)


@pytest.mark.parametrize("along", ["a", "b"])
def test_a_fit_records_every_predictor_that_reads_a_categorys_column(warehouse, along):
    x = {"region": "region", "a": "x1 * length(region)", "b": "x2 * length(region)"}
    fit = Call("fit", SAMPLE, y="y", x=x, categorical=REGIONS)
    other = "b" if along == "a" else "a"
    assert_refused(warehouse, Call("line", fit, along=along, by="region"), f"`{other}` also reads")
