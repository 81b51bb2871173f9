"""The models that fit one file, as a person would write them."""

from pathlib import Path

from dbt_ols.command.quoting import identifier, jinja_text, jinja_value
from dbt_ols.command.specification import OUTPUT_COLUMNS, Specification, Variable

DATABASE = "regression.duckdb"


def write_models(
    root: Path,
    spec: Specification,
    query: str,
    options: dict[str, object],
    level: float,
    *,
    stores_rows: bool,
) -> None:
    """`query` reads the file, and `options` are the arguments that only `fit` takes."""
    fit_options = "".join(f"{name}={jinja_value(value)}, " for name, value in options.items())
    # The verb adds columns to the data's own, and refuses to hide one.
    prefix = "prefix='model_', " if _reads_an_output_name(spec) else ""
    view = "{{ config(materialized='view') }}\n\n"
    files = {
        "macros/specification.sql": _specification_macro(spec),
        "models/observations.sql": ("" if stores_rows else view) + jinja_text(query),
        "models/fit.sql": _model(f"fit(ref('observations'), {fit_options}**specification())"),
        "models/coefficients.sql": _model(f"coefficients(ref('fit'), level={level})"),
        "models/residuals.sql": view
        + _model(f"residuals(ref('fit'), ref('observations'), {prefix}**specification())"),
    }
    (root / "models").mkdir()
    for name, text in files.items():
        (root / name).write_text(text, encoding="utf-8")


def _model(call: str) -> str:
    return "select * from {{ dbt_ols." + call + " }}\n"


def _reads_an_output_name(spec: Specification) -> bool:
    return any(c.lower() in OUTPUT_COLUMNS for v in spec.numbers + spec.labels for c in v.reads)


def _specification_macro(spec: Specification) -> str:
    arguments = {"y": jinja_value(spec.y.sql), "x": _variables(spec.x)}
    if spec.groups:
        arguments["group_by"] = _variables(spec.groups)
    if spec.categorical:
        entries = (f"{jinja_value(v.name)}: levels({jinja_value(v.sql)})" for v in spec.categorical)
        arguments["categorical"] = "{" + ", ".join(entries) + "}"
    if spec.weights:
        arguments["weights"] = jinja_value(spec.weights.sql)
    return (
        "{#- What is fitted. Each verb is passed these arguments, so that they all agree. -#}\n"
        "{% macro specification() %}\n  {% do return({\n"
        + "".join(f"    '{name}': {value},\n" for name, value in arguments.items())
        + "  }) %}\n{% endmacro %}\n"
    )


def _variables(variables: list[Variable]) -> str:
    if all(v.sql == identifier(v.name) for v in variables):
        return jinja_value([v.sql for v in variables])
    return jinja_value({v.name: v.sql for v in variables})
