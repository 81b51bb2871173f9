"""The models that fit one file, as a person would write them."""

from pathlib import Path
from typing import Literal

from dbt_ols.command.quoting import identifier, jinja_text, jinja_value, select_from_verb
from dbt_ols.command.specification import OUTPUT_COLUMNS, Specification, Variable

DATABASE = "regression.duckdb"
VIEW = "{{ config(materialized='view') }}\n\n"


def write_observations(root: Path, query: str, storage: Literal["table", "view", "memory"]) -> None:
    """`memory` spares a run that is not kept the time to compress and write the rows."""
    configs = {"table": "", "view": VIEW, "memory": "{{ config(database='scratch') }}\n\n"}
    _write(root / "models/observations.sql", configs[storage] + jinja_text(query))
    if storage == "memory":
        with (root / "profiles.yml").open("a") as profile:
            profile.write("      attach: [{path: ':memory:', alias: scratch}]\n")


def write_regression(
    root: Path, spec: Specification, options: dict[str, object], level: float
) -> None:
    """`options` are the arguments that only `fit` takes."""
    fit = select_from_verb("fit", "ref('observations')", "**specification()", **options)
    coefficients = select_from_verb("coefficients", "ref('fit')", level=level)
    _write(root / "macros/specification.sql", _specification_macro(spec))
    _write(root / "models/fit.sql", fit)
    _write(root / "models/coefficients.sql", coefficients)


def write_residuals(root: Path, spec: Specification) -> None:
    # The verb adds columns to the data's own, and refuses to hide one.
    read = {column.lower() for v in spec.numbers + spec.labels for column in v.reads}
    options = {"prefix": "model_"} if read & OUTPUT_COLUMNS else {}
    arguments = ("ref('fit')", "ref('observations')", "**specification()")
    _write(
        root / "models/residuals.sql", VIEW + select_from_verb("residuals", *arguments, **options)
    )


def _write(path: Path, text: str) -> None:
    path.parent.mkdir(exist_ok=True)
    path.write_text(text, encoding="utf-8")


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
