"""Student's t, Fisher's F and the sums of products, as vectorised Arrow functions for DuckDB.

NumPy, PyArrow and SciPy are imported at the first call, so a dbt run that makes none is not
slowed by them.
"""

from __future__ import annotations

import threading
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import numpy as np
    from duckdb import DuckDBPyConnection
    from numpy.typing import NDArray
    from pyarrow import Array, ChunkedArray

    Doubles = NDArray[np.float64]
else:
    # DuckDB evaluates a function's annotations when it is registered.
    Array = ChunkedArray = Any


def ols_t_p_value(t: ChunkedArray, df: ChunkedArray) -> Array:
    """P(|T| > |t|), for T on df degrees of freedom."""
    return _apply(_t_p_value, t, df)


def ols_t_critical(level: ChunkedArray, df: ChunkedArray) -> Array:
    """The t at which P(|T| < t) = level."""
    return _apply(_t_critical, level, df)


def ols_f_p_value(f: ChunkedArray, df1: ChunkedArray, df2: ChunkedArray) -> Array:
    """P(F > f), for F on df1 and df2 degrees of freedom."""
    return _apply(_f_p_value, f, df1, df2)


def ols_products(rows: ChunkedArray) -> Array:
    """The upper triangle of Σ row·row' over a chunk, on its first row. The others get NULL."""
    import numpy as np
    import pyarrow as pa

    values = rows.combine_chunks().flatten().to_numpy(zero_copy_only=False)
    with np.errstate(all="ignore"):
        triangle = _products(values.reshape(len(rows), -1))
    offsets = np.full(len(rows) + 1, len(triangle), np.int32)
    offsets[0] = 0
    return pa.ListArray.from_arrays(offsets, triangle, mask=pa.array(offsets[:-1] > 0))


# Module-level functions only: a closure is freed with the connection that registered it, while
# the database's other connections can still call it.
_UDFS: tuple[Callable[..., Array], ...] = (ols_t_p_value, ols_t_critical, ols_f_p_value)
_REGISTERING = threading.Lock()
# BLAS multiplies so few rows on the caller's thread, and leaves the cores to DuckDB.
_BLOCK = 64


def register(connection: DuckDBPyConnection) -> None:
    """Add the functions that the connection's database lacks. All its connections share them."""
    # DuckDB accepts these options as text, though its type stubs ask for enums.
    options: dict[str, Any] = {"type": "arrow", "null_handling": "special"}
    with _REGISTERING:
        present = connection.execute(
            "select function_name from duckdb_functions() where function_name like 'ols%'"
        ).fetchall()
        double = connection.sqltype("double")
        for udf in _UDFS:
            if (udf.__name__,) not in present:
                parameters: list[Any] = [double] * udf.__code__.co_argcount
                connection.create_function(udf.__name__, udf, parameters, double, **options)
        if (ols_products.__name__,) not in present:
            # Its answer depends on the whole chunk, so DuckDB must neither cache nor move it.
            doubles = connection.list_type(double)
            options["side_effects"] = True
            connection.create_function("ols_products", ols_products, [doubles], doubles, **options)


def _apply(formula: Callable[..., Doubles], *columns: ChunkedArray) -> Array:
    """NULL enters the formula as NaN, and NaN or infinity leaves it as NULL."""
    import numpy as np
    import pyarrow as pa

    with np.errstate(all="ignore"):
        result = formula(*(column.to_numpy() for column in columns))
    return pa.array(result, mask=~np.isfinite(result))


def _products(rows: Doubles) -> Doubles:
    """X'X to the last place, like a compensated sum (Ozaki's splitting). A NULL counts as 0.

    Each column is cut into a high part H, on a grid of 2⁻²⁰ of its largest value, and a low part L.
    H'H does not round, and X'X − H'H = (L'(X + H) + (X + H)'L) / 2 is small.
    """
    import numpy as np

    width = rows.shape[1]
    padded = np.zeros((-(-len(rows) // _BLOCK) * _BLOCK, width))
    np.copyto(padded[: len(rows)], rows, where=rows == rows)
    cutter = np.ldexp(1.5, np.frexp(np.abs(padded).max(axis=0))[1] + 32)
    high = padded + cutter
    high -= cutter
    low = padded - high
    padded += high

    def times(left: Doubles, right: Doubles) -> Doubles:
        blocks = left.reshape(-1, _BLOCK, width).mT @ right.reshape(-1, _BLOCK, width)
        total: Doubles = blocks.sum(axis=0)
        return total

    rest = times(low, padded)
    triangle: Doubles = (times(high, high) + (rest + rest.T) / 2)[np.tri(width, dtype=bool)]
    return triangle


def _t_p_value(t: Doubles, df: Doubles) -> Doubles:
    import numpy as np
    from scipy.special import stdtr

    size = np.abs(t)
    p: Doubles = 2 * stdtr(df, -size)
    # SciPy squares t, which overflows while the tail on one degree of freedom is still above zero.
    cauchy = df == 1
    p[cauchy] = np.arctan2(1, size[cauchy]) / (np.pi / 2)
    return p


def _t_critical(level: Doubles, df: Doubles) -> Doubles:
    """A batch holds few distinct arguments, so each pair is solved once."""
    import numpy as np
    from scipy.special import betaincinv, stdtrit

    if (level == level[:1]).all():
        df, position = np.unique(df, return_inverse=True)
        level = level[: len(df)]
    else:
        position = np.arange(len(df))
    t: Doubles = -stdtrit(df, (1 - level) / 2)
    # 1 - level rounds a small level away, so invert level = I(t² / (df + t²); 1/2, df/2) there.
    small = level < 1e-3
    share = betaincinv(0.5, df[small] / 2, level[small])
    t[small] = np.sqrt(df[small] * share / (1 - share))
    return t[position]


def _f_p_value(f: Doubles, df1: Doubles, df2: Doubles) -> Doubles:
    """I(x; df2/2, df1/2) at x = 1 / (1 + odds). `fdtrc` is fast, but wrong in two corners."""
    import numpy as np
    from scipy.special import betaincc, fdtrc

    p: Doubles = fdtrc(df1, df2, f)
    odds = f * (df1 / df2)
    # It rounds x near 1, and a large df2 multiplies that error.
    near = ((odds < 1e-10) | (df2 > 1e5)) & ~np.isnan(p)
    p[near] = betaincc(df1[near] / 2, df2[near] / 2, 1 / (1 + 1 / odds[near]))
    # Its factors underflow before their product does.
    far = p < 1e-250
    if far.any():
        tail = _far_f_tail(f[far], df1[far], df2[far])
        p[far] = np.where(np.isfinite(tail), tail, p[far])
    return p


def _far_f_tail(f: Doubles, df1: Doubles, df2: Doubles) -> Doubles:
    """x^a (1 - x)^(b - 1) / (a B(a, b)) · 2F1(1 - b, 1; a + 1; -1 / odds), in logarithms."""
    import numpy as np
    from scipy.special import gammaln, poch

    a, b = df2 / 2, df1 / 2
    log_odds = np.log(f) + np.log(b / a)
    log_powers = -a * np.logaddexp(0, log_odds) - (b - 1) * np.logaddexp(0, -log_odds)
    series = np.ones_like(f)
    for k in range(12, 0, -1):
        series = 1 + series * (b - k) / (a + k) * (a / b / f)
    tail: Doubles = np.exp(log_powers + np.log(poch(a, b) / a * series) - gammaln(b))
    return tail
