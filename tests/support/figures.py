"""Finding rows in a verb's result, and comparing their figures."""

from decimal import Decimal

import pytest

INFERENCE = ("std_error", "statistic", "p_value", "conf_low", "conf_high")
TEST_COLUMNS = ("estimate", *INFERENCE)
BANDS = ("conf_low", "conf_high", "pred_low", "pred_high")
DIAGNOSTICS = ("leverage", "std_residual", "cooks_distance")
LIKELIHOOD = ("log_likelihood", "aic", "bic")


def where(rows, /, **key):
    return [row for row in rows if all(row[name] == value for name, value in key.items())]


def one(rows, /, **key):
    """The only row with these values."""
    __tracebackhide__ = True
    found = where(rows, **key)
    assert len(found) == 1, f"{len(found)} of {len(rows)} rows have {key}"
    return found[0]


def nulls(*names):
    return dict.fromkeys(names)


def printed(text):
    """A figure as printed: equal to within half a unit of its last digit."""
    return pytest.approx(float(text), rel=0, abs=10.0 ** Decimal(text).as_tuple().exponent / 2)


def close(value, rel):
    """Numbers are compared relative to their size, except zero, which has none."""
    if isinstance(value, int | float) and not isinstance(value, bool):
        return pytest.approx(value, rel=rel, abs=0 if value else 1e-12)
    return value


def expect(row, /, rel=1e-9, **figures):
    """Assert the row's value in each named column."""
    __tracebackhide__ = True
    wrong = [
        f"{name} is {row[name]!r}, not {value!r}"
        for name, value in figures.items()
        if row[name] != close(value, rel)
    ]
    labels = {k: v for k, v in row.items() if isinstance(v, str)}
    assert not wrong, f"{'; '.join(wrong)} in {labels}"
