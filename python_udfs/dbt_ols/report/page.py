"""The report as one page that needs no other file."""

import duckdb
from jinja2 import Environment, PackageLoader, StrictUndefined

from dbt_ols.command import results
from dbt_ols.command.dbt import Compiler
from dbt_ols.command.folders import scratch_folder
from dbt_ols.command.progress import progress
from dbt_ols.command.specification import Specification


def render(
    connection: duckdb.DuckDBPyConnection,
    fit: str,
    data: str,
    spec: Specification,
    level: float,
    title: str,
) -> str:
    with progress("Drawing the report"), scratch_folder() as root:
        # Only a run that draws should wait for matplotlib's import.
        from dbt_ols.report import content, figures

        shown = content.gather(connection, Compiler(root), fit, data, spec, level)
        environment = Environment(
            loader=PackageLoader("dbt_ols.report", "."),
            autoescape=True,
            undefined=StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
        )
        environment.filters["count_of"] = _count_of
        return environment.get_template("page.html").render(
            vars(shown),
            figures=figures.draw(shown, spec, level),
            max_terms=figures.MAX_TERMS,
            results=results,
            spec=spec,
            level=level,
            title=title,
        )


def _count_of(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
