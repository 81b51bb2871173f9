"""Calls of the verbs, written in Python, and a stored fit to read with them."""

import itertools
from functools import cached_property

import pytest

# What each verb takes from a specification.
SHARED = ("x", "group_by", "categorical", "interactions", "curves")
SCORING = (*SHARED, "weights", "absorb")
TAKES = {
    "predict": SCORING,
    "explain": SCORING,
    "residuals": (*SCORING, "y", "frequency"),
    "evaluate": (*SCORING, "y", "frequency"),
    "diagnose": (*SCORING, "y", "frequency"),
    "moments": (*SHARED, "y", "weights", "frequency"),
    "fit_moments": (*SHARED, "intercept", "ridge"),
}

_serial = itertools.count(1)


class Call:
    """`Call("fit", "t", y="y", x="x")` is the Jinja `dbt_ols.fit('t', y='y', x='x')`. They nest."""

    def __init__(self, verb, *relations, **arguments):
        self.verb = verb
        self.arguments = [*map(repr, relations), *(f"{k}={v!r}" for k, v in arguments.items())]

    def __repr__(self):
        return f"dbt_ols.{self.verb}({', '.join(self.arguments)})"

    def select(self, columns="*"):
        return f"select {columns} from {{{{ {self!r} }}}}"


def load(warehouse, columns):
    """Store a table under a name of its own, and return the name."""
    name = f"rows_{next(_serial)}"
    warehouse.load(name, columns)
    return name


def store(warehouse, template):
    """Store a query's result under a name of its own, and return the name."""
    name = f"result_{next(_serial)}"
    warehouse.store(name, template)
    return name


def stack(columns, groups):
    """The columns of one table, from a mapping of `sample` to its rows."""
    rows = [(sample, *row) for sample, members in groups.items() for row in members]
    return dict(zip(("sample", *columns), map(list, zip(*rows, strict=True)), strict=True))


class Model:
    """A fit of `data` (a table's name, or its columns), stored once and read with any verb."""

    def __init__(self, warehouse, data, **specification):
        self.warehouse = warehouse
        self.specification = specification
        self.data = self.relation(data)
        self.table = store(warehouse, Call("fit", self.data, **specification).select())
        self.results = {}

    def relation(self, data):
        return data if isinstance(data, str) else load(self.warehouse, data)

    def call(self, verb, *relations, **changes):
        """`verb` with its share of the fit's specification."""
        shared = {k: v for k, v in self.specification.items() if k in TAKES.get(verb, ())}
        return Call(verb, *relations, **shared | changes)

    def read(self, verb, data=None, **changes):
        """The Arrow table that `verb` makes of the fit and `data`, by default the fitted rows."""
        rows = [self.relation(data or self.data)] if verb in TAKES else []
        query = self.call(verb, self.table, *rows, **changes).select()
        if query not in self.results:
            self.results[query] = self.warehouse.arrow(self.warehouse.sql(query))
        return self.results[query]

    @cached_property
    def fit(self):
        return self.warehouse.rows(f"select * from {self.table}")

    def ask(self, verb, **arguments):
        return self.read(verb, **arguments).to_pylist()

    def coefficients(self, **changes):
        return self.ask("coefficients", **changes)

    def predict(self, data=None, **changes):
        return self.read("predict", data, **changes).to_pylist()

    def residuals(self, data=None, **changes):
        return self.read("residuals", data, **changes).to_pylist()

    def evaluate(self, data=None, **changes):
        return self.read("evaluate", data, **changes).to_pylist()


def on_duckdb(*values, **options):
    """A parameter that Spark, where each query takes seconds, leaves out."""
    return pytest.param(*values, marks=pytest.mark.duckdb_only, **options)


def few_on_spark(cases, *chosen, is_quick=False):
    """Parameters from a mapping of id to case: all of them, but on Spark the `chosen`.

    The first of those stands for the test on every platform. Spark needs `--all` unless `is_quick`.
    """
    marks = dict.fromkeys(cases, pytest.mark.not_on_spark) | dict.fromkeys(chosen, ())
    marks[chosen[0]] = [
        pytest.mark.every_platform,
        *([] if is_quick else [pytest.mark.slow_on_spark]),
    ]
    return [pytest.param(case, id=name, marks=marks[name]) for name, case in cases.items()]
