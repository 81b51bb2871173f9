"""What the report shows. The macros compute it, and SQL cuts it down to size."""

from dataclasses import dataclass, replace

import duckdb

from dbt_ols import macros
from dbt_ols.core.expressions import enclosed
from dbt_ols.core.specification import Specification, Variable
from dbt_ols.core.sql import (
    Row,
    ascending,
    column_types,
    fetch,
    identifier,
    is_time,
    literals,
    natural_order,
    same_values,
)
from dbt_ols.core.sql import store as store_temporarily
from dbt_ols.core.stored import StoredFit
from dbt_ols.core.wording import few_units
from dbt_ols.errors import cause

MAX_PANELS = 12
MAX_POINTS = 1000  # per panel
MAX_TABLE_GROUPS = 100
MAX_NAMED_GROUPS = 10  # per status
MAX_LINE_FIGURES, MAX_LEVELS = 6, 8
LINE_POINTS, CURVE_POINTS, CYCLE_POINTS = 61, 201, 1001

# The report's own columns travel through the verbs beside the user's.
PREFIX, PLACE, LABEL = "dbt_ols_", "dbt_ols_place", "dbt_ols_label"


@dataclass
class Panel:
    """One group. `points` has x, level, observed, predicted and residual."""

    fit: Row
    n_rows: int
    points: list[Row]


@dataclass
class Answer:
    """The rows of a verb that some fits or data do not allow, or why there are none."""

    rows: list[Row]
    refusal: str | None = None


@dataclass
class Lines:
    """The rows of `line` along a numeric predictor, and by any category."""

    along: str
    by: str | None
    is_time: bool
    rows: list[Row]
    refusal: str | None

    def of(self, panel: Panel) -> list[Row]:
        return [row for row in self.rows if row[PLACE] == panel.fit[PLACE]]


@dataclass
class Content:
    statuses: list[Row]  # one per explanation: its counts, and some groups as `examples`
    fits: list[Row]  # the largest groups, each with its label and its terms
    panels: list[Panel]
    diagnoses: Answer
    comparisons: dict[str, Answer]  # by category
    effects: list[Row]  # one per drawn group and absorbed effect
    lines: list[Lines]
    has_points_on_line: bool  # the model has nothing but what its one figure of lines shows
    y_is_time: bool
    time_order: str | None


def gather(fit: StoredFit, data: str, level: float) -> Content:
    """`data` is the SQL name of a table or view. All that this adds is temporary."""
    queries = _Queries(fit, data, level)
    try:
        return queries.content()
    finally:
        queries.drop_tables()


def _lines_to_draw(spec: Specification) -> list[tuple[Variable, Variable | None]]:
    """Each number with a category that it interacts with, each other curve, or the only number."""
    numbers = {v.name: v for v in spec.x if v not in spec.categories}
    categories = {v.name: v for v in spec.categories}
    pairs = [
        (numbers[along], categories[by])
        for pair in spec.interactions
        for along, by in (pair, pair[::-1])
        if along in numbers and by in categories
    ]
    if len(numbers) == 1 and len(categories) <= 1 and not spec.absorb:
        return [(along, next(iter(spec.categories), None)) for along in numbers.values()]
    curves = [numbers[name] for name in spec.curves if all(name != v.name for v, _ in pairs)]
    return [*pairs, *((curve, None) for curve in curves)][:MAX_LINE_FIGURES]


class _Queries:
    def __init__(self, fit: StoredFit, data: str, level: float) -> None:
        self.fit, self.spec, self.data, self.level = fit, fit.spec, data, level
        self.keys = [f"{PREFIX}key_{i}" for i in range(len(fit.spec.groups))]
        self.tables: list[str] = []

    def content(self) -> Content:
        spec = self.spec
        self._rank_groups()
        times = [v for v in spec.x if v not in spec.categories and self._is_time(v)]
        order = spec.order_by or next(iter(times), None)

        fits = self._fits()
        wanted = _lines_to_draw(spec)
        is_whole = len(wanted) == 1 and set(spec.x) <= set(wanted[0]) and not spec.absorb
        samples = self._samples(*(wanted[0] if is_whole else (None, None)))
        lines = [self._lines(along, by, samples if is_whole else None) for along, by in wanted]
        drawn = {row[PLACE]: row for row in self._fetch(f"from {samples}")}
        panels = [
            Panel(row, drawn[place]["n_rows"], drawn[place]["points"])
            for row in fits
            if (place := row[PLACE]) in drawn
        ]
        return Content(
            self._statuses(),
            fits,
            panels,
            self._diagnoses(order),
            {category.name: self._comparison(category.name) for category in spec.categories},
            self._effects() if spec.absorb else [],
            lines=lines,
            has_points_on_line=is_whole and bool(lines[0].rows),
            y_is_time=bool(spec.y and self._is_time(spec.y)),
            time_order=order.name if order else None,
        )

    def drop_tables(self) -> None:
        for name in self.tables:
            self.fit.connection.execute(f"drop table {name}")

    def _store(self, query: str) -> str:
        self.tables.append(store_temporarily(self.fit.connection, "report", query))
        return self.tables[-1]

    def _fetch(self, query: str) -> list[Row]:
        return fetch(self.fit.connection, query)

    def _is_time(self, variable: Variable) -> bool:
        return is_time(self._type(variable))

    def _type(self, variable: Variable) -> str:
        relation = f"(select {enclosed(variable.sql)} as value from {self.data})"
        return column_types(self.fit.connection, relation)["value"]

    def _rank_groups(self) -> None:
        """`listed` has the largest groups' fits, and `groups` their places: 1 for the largest."""
        largest_first = ", ".join(["n_obs desc", *natural_order(self.spec.groups)])
        largest = f"from {self.fit.table} order by {largest_first} limit {MAX_TABLE_GROUPS}"
        self.listed = replace(self.fit, table=self._store(largest))
        self.groups = self._store(f"""
            select {self._renamed_groups()} {self.fit.group_label()} as {LABEL},
                row_number() over (order by {largest_first}) as {PLACE}
            from {self.listed.table}
        """)

    def _renamed_groups(self) -> str:
        pairs = zip(self.spec.groups, self.keys, strict=True)
        return "".join(f"{identifier(name)} as {key}, " for name, key in pairs)

    def _keyed(self, fit: StoredFit) -> StoredFit:
        """With no name of the user's, such as a group `level`, that a verb could also add."""
        own = f"columns(lambda name: name in ({literals(macros.output_columns()['fit'])}))"
        return replace(fit, table=f"(select {self._renamed_groups()} {own} from {fit.table})")

    def _placed(self, relation: str, most: int, keys: list[str] | None = None) -> str:
        """The relation's rows in the `most` largest groups, with their place and label."""
        values = keys or [f"_ols_rows.{key}" for key in self.keys]
        return f"""(
            select _ols_rows.*, {PLACE}, {LABEL}
            from {relation} as _ols_rows
            join {self.groups} as _ols_groups
                on {same_values(values, (f"_ols_groups.{key}" for key in self.keys))}
            where {PLACE} <= {most}
        )"""

    def _drawn_rows(self) -> str:
        return self._placed(self.data, MAX_PANELS, [enclosed(v.sql) for v in self.spec.group_by])

    def _in_order(self, relation: str, most: int, *last: str) -> list[Row]:
        order = ", ".join([*natural_order(self.keys), *ascending([PLACE, *last])])
        return self._fetch(f"from {self._placed(relation, most)} order by {order}")

    def _fits(self) -> list[Row]:
        listed = self._keyed(self.listed)
        coefficients = listed.coefficients(self.level)
        terms = self._in_order(coefficients, MAX_TABLE_GROUPS, "term_index")
        fits = self._in_order(f"(select * exclude (_model) from {listed.table})", MAX_TABLE_GROUPS)
        for row in fits:
            own = [term for term in terms if term[PLACE] == row[PLACE]]
            row |= {"label": row[LABEL], "terms": own, "few_units": few_units(self.spec, own)}
        return fits

    def _samples(self, x: Variable | None, by: Variable | None) -> str:
        """A table with a sample of each panel's usable rows, which is the same each time."""
        spec = self.spec.for_reading("y", "weights", "frequency")
        residuals = self.listed.score("residuals", self._drawn_rows(), spec, prefix=PREFIX)
        weight, count = (
            f"try_cast({enclosed(v.sql)} as double)" if v else "1"
            for v in (spec.weights, spec.frequency)
        )
        return self._store(f"""
            select {PLACE}, count(*) as n_rows, median(weight) as weight,
                min_by(
                    struct_pack(x, level, observed := predicted + residual, predicted, residual),
                    lot, {MAX_POINTS}
                ) as points
            from (
                select {PLACE}, {self._position(x) if x else 0} as x, {weight} as weight,
                    {self._level(by) if by else 0} as level,
                    {PREFIX}predicted as predicted, {PREFIX}residual as residual,
                    hash(row_number() over ()) as lot
                from {residuals}
                where {PREFIX}residual is not null and {weight} > 0 and {count} > 0
            )
            group by {PLACE}
        """)

    def _position(self, variable: Variable) -> str:
        """On an axis. The macros and matplotlib both count time in days since 1970."""
        sql = enclosed(variable.sql)
        return f"epoch({sql}) / 86400" if self._is_time(variable) else f"try_cast({sql} as double)"

    def _level(self, category: Variable) -> str:
        """As `line` spells it: the level 2 is not 2.0."""
        text = f"cast({enclosed(category.sql)} as varchar)"
        is_number = self._type(category).startswith(("DOUBLE", "FLOAT", "DECIMAL"))
        return rf"regexp_replace({text}, '(\.\d*[1-9])0+$|\.0+$', '\1')" if is_number else text

    def _lines(self, along: Variable, by: Variable | None, samples: str | None) -> Lines:
        """With `samples`, the observations are drawn too, and so is the band for a new one."""
        curve = self.spec.curves.get(along.name, {})
        points = CYCLE_POINTS if "cycles" in curve else CURVE_POINTS if curve else LINE_POINTS
        named = {"along": along.name, "by": by and by.name} if len(self.spec.x) > 1 else {}
        line = self._keyed(self.listed).ask("line", points=points, level=self.level, **named)
        if by:
            line = f"(from {line} where {self.spec.level_place(by.name, 'level')} <= {MAX_LEVELS})"
        answer = self._answer(line, "x")
        if answer.rows and samples and self.spec.weights and not by:
            answer = Answer(self._at_median_weight(line, samples))
        return Lines(
            along.name, by.name if by else None, self._is_time(along), answer.rows, answer.refusal
        )

    def _at_median_weight(self, line: str, samples: str) -> list[Row]:
        placed = self._placed(line, MAX_PANELS)
        # A prediction band depends on the weight, so it is drawn for the group's median.
        [term] = self.spec.x
        ready = Specification(
            y=None,
            x=[Variable(term.name, identifier(term.name))],
            group_by=list(map(Variable, self.spec.groups, self.keys)),
            weights=Variable("weight", f"{PREFIX}weight"),
            curves=self.spec.curves,
        )
        value = "steps.x_time" if self._is_time(term) else "steps.x"
        if self._type(term).endswith("TIME ZONE"):
            value = "to_timestamp(steps.x * 86400)"
        steps = f"""(
            select {", ".join([PLACE, *self.keys])}, steps.x as {PREFIX}x,
                samples.weight as {PREFIX}weight,
                {value} as {identifier(term.name)}
            from {placed} as steps join {samples} as samples using ({PLACE})
        )"""
        scored = self.listed.score("predict", steps, ready, level=self.level, prefix=PREFIX)
        columns = f"{PLACE}, columns('^{PREFIX}(x|pred.*|conf.*)$') as '\\1'"
        return self._fetch(f"select {columns} from {scored} order by {PREFIX}x asc")

    def _diagnoses(self, order: Variable | None) -> Answer:
        spec = replace(self.spec.for_reading("y", "weights", "frequency"), order_by=order)
        diagnosed = self.listed.score("diagnose", self._drawn_rows(), spec)
        return self._answer(f"(select {self._renamed_groups()} * from {diagnosed})")

    def _comparison(self, category: str) -> Answer:
        """From the whole fit, since p-values are adjusted over every group."""
        compared = self._keyed(self.fit).ask("compare", by=category, level=self.level)
        return self._answer(compared, self.spec.level_place(category, "compared_level"))

    def _answer(self, relation: str, *order: str) -> Answer:
        try:
            return Answer(self._in_order(relation, MAX_PANELS, *order))
        except duckdb.InvalidInputException as refusal:
            return Answer([], cause(refusal))

    def _effects(self) -> list[Row]:
        return self._fetch(f"""
            select {LABEL}, effect, count(*) as n_levels, median(estimate) as median,
                min(estimate) as lowest, arg_min(level, estimate) as lowest_level,
                max(estimate) as highest, arg_max(level, estimate) as highest_level
            from {self._placed(self._keyed(self.listed).ask("effects"), MAX_PANELS)}
            group by {PLACE}, {LABEL}, effect
            order by {", ".join(natural_order([LABEL]))}, {PLACE} asc, effect asc
        """)

    def _statuses(self) -> list[Row]:
        example = f"{self.fit.group_label()} || coalesce(' (without ' || dropped_terms || ')', '')"
        return self._fetch(f"""
            select fit_status, count(*) as n_groups,
                sum(n_obs) as n_obs, sum(n_dropped) as n_dropped,
                min({example}, {MAX_NAMED_GROUPS}) as examples, min(dropped_terms) as dropped_terms
            from {self.fit.table}
            group by fit_status, fit_status = 'collinear' and dropped_terms is null
            order by count(*) desc, fit_status asc, min(dropped_terms) asc
        """)
