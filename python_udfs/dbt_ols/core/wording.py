"""The words and number formats that present a fit, on a terminal and in the report."""

import re

from dbt_ols.core.specification import Specification, Variable
from dbt_ols.core.sql import Row

FEW_UNITS = 10
STATUSES = {
    "no_rows": "No row has all the values that the model needs, so nothing was fitted.",
    "too_few_rows": "There are too few rows, or clusters, to tell how certain the estimates are.",
    "collinear": "A term is constant, or follows from earlier ones, so it was left out of the fit.",
    "perfect_fit": "The model meets every point exactly, so there is no scatter to test against.",
    "no_std_errors": (
        "The estimates hold, but one row, cluster or stretch of time alone decides a term, so"
        " nothing shows how much it would vary. Merge rare levels, get more such units, or read"
        " that estimate without a test."
    ),
    "not_converged": (
        "The two absorbed effects are too loosely linked to be told apart, so there are no figures."
        " Absorb one of them, and make the other a category or use coarser levels."
    ),
}
SPOILT_BY_ROUNDING = (
    "The terms so nearly follow from each other that rounding has spoilt the figures. Do not use"
    " them: remove such a term, raise any ridge penalty, or fit the rows if these were moments."
)


def explanation(fit: Row) -> str | None:
    """What a status other than `ok` means."""
    if fit["fit_status"] == "collinear" and fit["dropped_terms"] is None:
        return SPOILT_BY_ROUNDING
    return STATUSES.get(fit["fit_status"])


def unit_noun(spec: Specification) -> str | None:
    """What a term's degrees of freedom count, if it has its own."""
    kind = "cluster" if spec.cluster else str(spec.options.get("std_errors", "classical")).lower()
    if kind == "classical" or spec.options.get("df") == "conventional":
        return None
    return {"cluster": "cluster", "hac": "independent period"}.get(kind, "row")


def few_units(spec: Specification, terms: list[Row]) -> list[str]:
    """A sentence for the terms that rest on one unit, and one for those that rest on a few."""
    noun, sentences = unit_noun(spec), []
    units = {t["term"]: t["df_test"] + 1 for t in terms if t.get("df_test") is not None}
    alone = [t["term"] for t in terms if t["estimate"] is not None and t["std_error"] is None]
    # Where several terms have no error and none has one, the cause may be any one of them.
    if noun and alone and terms[0]["fit_status"] == "no_std_errors" and (units or len(alone) == 1):
        rest, it = ("rests", "it has") if len(alone) == 1 else ("each rest", "they have")
        sentences.append(f"{_some(alone)} {rest} on one {noun}, so {it} no test.")
    if few := [name for name in units if units[name] <= FEW_UNITS]:
        counts = dict.fromkeys(str(pick(units[name] for name in few)) for pick in (min, max))
        rest, its = (
            ("rests", "its interval is") if len(few) == 1 else ("rest", "their intervals are")
        )
        sentences.append(
            f"{_some(few)} {rest} on about {' to '.join(counts)} {noun}s, so {its} wide to allow"
            " for that."
        )
    return sentences


def _some(names: list[str]) -> str:
    quoted = [f"`{name}`" for name in names]
    *first, last = quoted if len(names) <= 4 else [*quoted[:3], f"{len(names) - 3} other terms"]
    return f"{', '.join(first)} and {last}" if first else last


def title(spec: Specification) -> str:
    """The formula, and each option that changes what the figures mean."""
    options = spec.options
    kind, ridge = str(options.get("std_errors", "")).lower(), options.get("ridge")
    penalties = " ".join(map(str, ridge)) if isinstance(ridge, list | tuple) else ridge
    parts = [f"curve({v.name})" if v.name in spec.curves else v.name for v in spec.x]
    parts += [":".join(pair) for pair in spec.interactions]
    notes = [
        f"{spec.response} ~ {' + '.join(parts)}",
        spec.absorb and f"absorbing {_names(spec.absorb)}",
        not has_intercept(spec) and "no intercept",
        spec.weights and f"weighted by {spec.weights.name}",
        spec.frequency and f"each row counted {spec.frequency.name} times",
        spec.cluster and f"standard errors clustered by {_names(spec.cluster)}",
        kind == "hac" and f"Newey-West standard errors over {options.get('lags')} lags",
        kind not in ("", "hac", "cluster") and not spec.cluster and f"{kind} standard errors",
        options.get("df") == "conventional" and "conventional degrees of freedom",
        ridge is not None and f"ridge {penalties}",
    ]
    return ", ".join(str(note) for note in notes if note)


def _names(variables: list[Variable]) -> str:
    return " and ".join(v.name for v in variables)


def has_intercept(spec: Specification) -> bool:
    return bool(spec.options.get("intercept", True))


def r_squared(spec: Specification) -> str:
    """Without an intercept it is measured from zero, and cannot be compared with the usual one."""
    return "R²" if has_intercept(spec) else "uncentred R²"


def quality(spec: Specification) -> dict[str, str]:
    """Label → column of the fit."""
    within = {"within R²": "within_r_squared"} if spec.absorb else {}
    return {r_squared(spec): "r_squared", "adjusted R²": "adj_r_squared", **within, "σ": "sigma"}


def printable(text: str) -> str:
    """Control characters spelled out, so that a value cannot steer the terminal."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", lambda found: repr(found[0])[1:-1], text)


def percent(level: float) -> str:
    return f"{level * 100:.10g}%"


def number(value: float | None, digits: int = 6) -> str:
    return "-" if value is None else f"{value:.{digits}g}"


def moment(value: object) -> str:
    """A value of `order_by`. Midnight goes without saying."""
    return re.sub(r"( 00:00:00|\.0)$", "", str(value))


def change(share: float | None) -> str:
    return "-" if share is None else f"{share:+.1%}"


def p_value(value: float | None) -> str:
    return "<1e-99" if value is not None and value < 1e-99 else number(value, 3)


def coefficient_headings(level: float) -> list[str]:
    bounds = [f"{side} {percent(level)}" for side in ("Lower", "Upper")]
    return ["Estimate", "Std. error", "t", "Pr(>|t|)", *bounds]


def coefficient_cells(row: Row) -> list[str]:
    return [
        *(number(row["estimate"]), number(row["std_error"])),
        *(number(row["statistic"], 4), p_value(row["p_value"])),
        *(number(row["conf_low"]), number(row["conf_high"])),
    ]


def term_label(row: Row) -> str:
    reference = row["reference_level"]
    return str(row["term"]) + ("" if reference is None else f" (vs {reference})")
