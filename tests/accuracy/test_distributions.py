"""The distribution macros: accuracy against mpmath on both routes."""

import functools
import itertools
import math

import mpmath
import numpy as np
import pyarrow as pa
import pytest
from scipy import special

from support.steps import step_query

TOLERANCE = 1e-9
DEGREES = [1, 2, 3, 4, 5, 7, 10, 15, 24, 39, 40, 41, 60, 100, 300, *(10**k for k in range(3, 10))]
TAILS = [1 - 1e-9, 0.9, 0.5, 0.2, 0.05, 0.01, 1e-3, 1e-5, 1e-10, 1e-30, 1e-100, 1e-200, 1e-300]
LEVELS = [1e-100, 1e-9, 0.1, 0.5, 0.8, 0.9, 0.95, 0.98, 0.99, 0.999, 0.999999]

T_P_VALUE = "dbt_ols._with_t_p_value(inputs, 'statistic', 'df', 'answer')"
F_P_VALUE = "dbt_ols._with_f_p_value(inputs, 'statistic', 'df1', 'df', 'answer')"
T_CRITICAL = "dbt_ols._with_t_critical(inputs, 0.95, 'df', 'answer')"
each_function = pytest.mark.parametrize(
    "call", [T_P_VALUE, F_P_VALUE, T_CRITICAL], ids=["t", "f", "critical"]
)
each_route = pytest.mark.parametrize(
    "materialized",
    [
        pytest.param("view", id="sql"),
        pytest.param("table", id="python", marks=pytest.mark.duckdb_only),
    ],
)


def query(call, inputs="select * from distribution_inputs", carried=("expected",)):
    read = [name for name in ("statistic", "df1", "df") if f"'{name}'" in call]
    step = step_query(call, f"({inputs}) as given", **dict.fromkeys([*carried, *read], ""))
    return f"with answers as ({step}) select * from answers"


def exact_tail(f, df1, df):
    """P(F > f), from the incomplete beta's power series, with digits to spare for 1 - I."""
    rough = special.fdtrc(df1, df, float(f))
    lost = -int(math.log10(rough)) if rough > 0 else 300
    with mpmath.workdps(mpmath.mp.dps + 30 + lost):
        a, b, odds = mpmath.mpf(df) / 2, mpmath.mpf(df1) / 2, mpmath.mpf(f) * df1 / df
        x, y = 1 / (1 + odds), odds / (1 + odds)
        kernel = x**a * y**b / mpmath.beta(a, b)
        if x < 0.5:
            return kernel / a * mpmath.hyp2f1(a + b, 1, a + 1, x)
        return 1 - kernel / b * mpmath.hyp2f1(a + b, 1, b + 1, y, maxterms=10**5)


def root_f_grid(df1, df):
    """√f across all tails, and on each side of where the SQL changes method."""
    with np.errstate(all="ignore"):
        x = special.betaincinv(df / 2, df1 / 2, TAILS)
        y = special.betainccinv(df1 / 2, df / 2, TAILS)
        odds = (y / x)[x > 1e-300]
    switch = (df1 + 6) / (df + 4)
    odds = [*odds, *(switch * factor for factor in (0.7, 0.9, 0.999999, 1.000001, 1.1, 1.5))]
    return [math.sqrt(value) * math.sqrt(df / df1) for value in odds]


@functools.cache
def t_cases():
    points = [(t, df) for df in DEGREES for t in root_f_grid(1, df)]
    points += [(-2.0, 5), (1e200, 1), (-5e299, 1), (1e150, 2)]
    return [
        {"statistic": t, "df": df, "expected": float(exact_tail(mpmath.mpf(t) ** 2, 1, df))}
        for t, df in points
    ]


@functools.cache
def f_cases():
    pairs = itertools.product([1, 2, 3, 6, 13, 30, 49, 50, 120, 200], DEGREES)
    points = [(root**2, df1, df) for df1, df in pairs for root in root_f_grid(df1, df)]
    points += [(1e308, 50, 1), (1e300, 50, 2)]
    return [
        {"statistic": f, "df1": df1, "df": df, "expected": float(exact_tail(f, df1, df))}
        for f, df1, df in points
    ]


@functools.cache
def exact_critical(level, df):
    """Newton's method in mpmath, from SciPy's answer."""
    with mpmath.workdps(340 if level < 1e-20 else 50):
        t = mpmath.mpf(special.stdtrit(df, (1 + level) / 2) if level > 1e-3 else level)
        peak = 1 / (mpmath.sqrt(df) * mpmath.beta(df / 2, 0.5))
        for _ in range(2):
            density = peak * (1 + t**2 / df) ** (-(df + 1) / 2)
            t += (exact_tail(t**2, 1, df) - 1 + level) / (2 * density)
        return float(t)


def assert_accurate(rows, count):
    def error(row):
        return abs(row["answer"] / row["expected"] - 1)

    assert len(rows) == count
    print(f"worst relative error of {count}: {max(map(error, rows)):.1e}")
    assert [row for row in rows if not error(row) < TOLERANCE] == []


@each_route
@pytest.mark.parametrize(
    ("call", "cases"), [(T_P_VALUE, t_cases), (F_P_VALUE, f_cases)], ids=["t", "f"]
)
def test_p_values_match_mpmath(warehouse, materialized, call, cases):
    warehouse.load("distribution_inputs", pa.Table.from_pylist(cases()))
    assert_accurate(warehouse.rows(query(call), materialized), len(cases()))


@each_route
@pytest.mark.every_platform
def test_critical_values_match_mpmath(warehouse, materialized):
    cases = [
        {"level_index": index, "df": df, "expected": exact_critical(level, df)}
        for (index, level), df in itertools.product(enumerate(LEVELS), DEGREES)
    ]
    warehouse.load("distribution_inputs", pa.Table.from_pylist(cases))
    carried = ("expected", "level_index")
    template = " union all ".join(
        f"select * from ({query(T_CRITICAL.replace('0.95', repr(level)), carried=carried)})"
        f" as answered where level_index = {index}"
        for index, level in enumerate(LEVELS)
    )
    assert_accurate(warehouse.rows(template, materialized), len(cases))


@each_route
def test_the_highest_level_below_one_has_a_critical_value(warehouse, materialized):
    level = math.nextafter(1, 0)
    warehouse.load("distribution_inputs", {"df": DEGREES})
    template = query(T_CRITICAL.replace("0.95", repr(level)), carried=())
    for row in warehouse.rows(template, materialized):
        expected = -special.stdtrit(row["df"], (1 - level) / 2)
        assert row["answer"] == pytest.approx(expected, rel=1e-6)


@each_route
@pytest.mark.parametrize("call", [T_P_VALUE, F_P_VALUE], ids=["t", "f"])
def test_p_values_at_the_limits(warehouse, materialized, call):
    limits = [(0.0, 1.0), (1e-300, 1.0), (1.7e308, 0.0), (math.inf, 0.0), (None, None)]
    cases = [
        {"statistic": statistic, "df1": df1, "df": df, "expected": expected}
        for (statistic, expected), df1, df in itertools.product(limits, [1, 50], [3.0, 1e9])
    ]
    warehouse.load("distribution_inputs", pa.Table.from_pylist(cases))
    rows = warehouse.rows(query(call), materialized)
    assert len(rows) == len(cases)
    assert [row for row in rows if row["answer"] != row["expected"]] == []


@each_route
@each_function
def test_rows_and_columns_are_kept_and_null_gives_null(warehouse, materialized, call):
    inputs = pa.table(
        {
            "a": [1, 2, 2, 3],
            "statistic": [2.0, 2.0, 2.0, 2.0],
            "z": [{"b": [1.0]}, None, None, {"b": []}],
            "df1": [2, 2, 2, None],
            "df": [5, None, None, 500],
        }
    )
    if warehouse.name == "postgres":  # It has no structs.
        inputs = inputs.drop("z")
    warehouse.load("distribution_inputs", inputs)
    result = warehouse.arrow(
        warehouse.sql(query(call, carried=inputs.column_names) + " order by a", materialized)
    )
    assert result.column_names == [*inputs.column_names, "answer"]
    assert result["answer"].type == pa.float64()
    assert result.drop("answer").to_pylist() == inputs.to_pylist()
    assert result["answer"].is_null().to_pylist() == [False, True, True, call == F_P_VALUE]


def test_a_filter_on_the_p_value_does_not_copy_the_statistic(warehouse):
    warehouse.load("distribution_inputs", {"x": [1.0, 3.0], "df": [10, 10]})
    inputs = "select x, cbrt(x * x * x) as statistic, df from distribution_inputs"
    sql = warehouse.sql(query(T_P_VALUE, inputs, ["x"]) + " where answer < 0.05", "view")
    assert [row["x"] for row in warehouse.rows(sql)] == [3.0]
    if warehouse.name == "spark":  # DuckDB's plan shows column names, not their SQL.
        assert str(warehouse.rows(f"explain formatted {sql}")).lower().count("cbrt") == 1
