"""Where the macros choose between routes, each is forced on the same data, and all must agree."""

import pytest

from dbt_ols.macros import Macros
from support.calls import Call, load
from support.figures import expect
from support.sales import LEVELS, SALES, arrow

pytestmark = pytest.mark.duckdb_only


class Forced(Macros):
    """The macros, with a fixed answer from some of them."""

    def __init__(self, answers, **context):
        super().__init__(**context)
        self.answers = answers

    def call(self, name, /, *arguments, **named):
        if name in self.answers:
            return self.answers[name]
        return super().call(name, *arguments, **named)


def answering(macro, *answers):
    return [Forced({macro: answer}) for answer in answers]


def storing(materialized):
    target = {"type": "duckdb", "plugins": [{"module": "dbt_ols.plugin"}]}
    return Forced({}, target=target, model={"config": {"materialized": materialized}})


TERMS = {"x": ["x1", "region", "x2"], "categorical": {"region": LEVELS["region"]}}
SLOPES = TERMS | {"interactions": [["x1", "region"]]}
WEEKS = {"x": ["x1", "week"], "categorical": {"week": list(range(7))}}
PANEL = {"x": ["x1", "x2"], "absorb": ["customer", "week"], "cluster": "customer"}
ERRORS = ("fit", "coefficients")
ROWS = (*ERRORS, "residuals")

# The ways, a fit's arguments, and the verbs whose results are compared.
ROUTES = {
    "columns or lists": (
        answering("_is_wide", False, True),
        TERMS | {"std_errors": "hc3"},
        (*ROWS, "fit_moments"),
    ),
    "rows as columns or lists": (
        [Forced({"_is_wide": True, "_is_too_wide": answer}) for answer in (False, True)],
        TERMS | {"cluster": "customer"},
        (*ROWS, "fit_moments"),
    ),
    "dense or by level": (
        answering("_is_worth_summing_by_level", False, True),
        SLOPES | {"std_errors": "hc2"},
        (*ROWS, "fit_moments"),
    ),
    "dense or by level, in clusters": (
        answering("_is_worth_summing_by_level", False, True),
        SLOPES | {"cluster": "customer"},
        ERRORS,
    ),
    "levels searched or counted": ([Forced({"_run_of_wholes": None}), Forced({})], WEEKS, ERRORS),
    "pairs as rows or summed": (
        answering("_repeat_test", "count(*) < 0", "count(*) > 0"),
        PANEL,
        ROWS,
    ),
    "alike levels apart or shared": (
        [Forced({"_hash_of_rows": ("min", "level_1")}), Forced({})],
        PANEL,
        ERRORS,
    ),
    "distributions in SQL or UDFs": (
        [storing("view"), storing("table")],
        TERMS,
        (*ERRORS, "predict", "evaluate", "anova"),
    ),
}


@pytest.fixture(scope="module")
def table(warehouse):
    """The first customers have the same weeks and weights, so that they are alike."""
    rows = SALES.assign(
        customer=SALES.id // 6, week=(SALES.id % 6 + (SALES.id > 23) * SALES.id) % 7
    )
    return load(warehouse, arrow(rows.assign(w=1.0 + rows.week % 3)))


def results(warehouse, macros, table, arguments, verbs):
    """The SQL of the fit, and the rows of each verb."""
    arguments = arguments | {"y": "y", "weights": "w", "group_by": {"half": "id // 78"}}
    terms = {
        name: value for name, value in arguments.items() if name not in ("std_errors", "cluster")
    }
    sql = macros.render(Call("fit", table, **arguments).select())
    warehouse.store("routed", sql)

    def query(verb):
        if verb == "fit":
            return "select * exclude (_model) from routed"
        if verb == "fit_moments":
            moments = Call(
                "moments",
                table,
                **terms | {"group_by": {"half": "id // 78", "customer": "customer"}},
            )
            return Call(verb, moments, group_by="half").select("* exclude (_model)")
        if verb in ("coefficients", "anova"):
            return Call(verb, "routed").select()
        return Call(verb, "routed", table, **terms).select()

    def labels(row):
        return row.get("id"), [value for value in row.values() if isinstance(value, str)]

    return sql, [sorted(warehouse.rows(macros.render(query(v))), key=labels) for v in verbs]


@pytest.mark.parametrize(("ways", "arguments", "verbs"), ROUTES.values(), ids=ROUTES)
def test_both_routes_give_the_same_figures(warehouse, table, ways, arguments, verbs):
    (first_sql, first), (second_sql, second) = (
        results(warehouse, macros, table, arguments, verbs) for macros in ways
    )
    assert first_sql != second_sql, "the route was not forced"
    for rows, others in zip(first, second, strict=True):
        assert {row["fit_status"] for row in rows} == {"ok"}
        for row, other in zip(rows, others, strict=True):
            expect(row, 1e-8, **other)


def test_levels_that_only_hash_alike_get_no_figures(warehouse):
    """Here every unit hashes alike, though they start in different periods."""
    columns = "i // 5 as a, a % 7 + i % 5 as b, sin(i) as x, b + cos(i) as y"
    rows = f"(select {columns} from range(200) as numbers (i))"
    query = Call("fit", rows, y="y", x="x", absorb=["a", "b"]).select("fit_status, slope")
    [fit] = warehouse.rows(Forced({"_hash_of_rows": ("min", "0")}).render(query))
    expect(fit, fit_status="not_converged", slope=None)
