"""The report as one page that needs no other file."""

from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from dbt_ols.core import wording
from dbt_ols.core.interrupts import interrupting
from dbt_ols.core.stored import StoredFit
from dbt_ols.errors import Error, short_errors
from dbt_ols.report import checks, content, drawing, figures


def write(path: Path, fit: StoredFit, data: str, level: float) -> None:
    if not path.parent.is_dir():
        raise Error(f"there is no folder {path.parent} for the report.")
    if path.suffix.lower() not in (".html", ".htm"):
        raise Error(f"the report would be {path}. Give a name that ends in .html.")
    path.write_text(render(fit, data, level), encoding="utf-8")


def render(fit: StoredFit, data: str, level: float) -> str:
    with interrupting(fit.connection), short_errors():
        shown = content.gather(fit, data, level)
    environment = Environment(
        loader=PackageLoader("dbt_ols.report", "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["count_of"] = _count_of
    checked = [
        (row[content.LABEL], list(checks.in_words(row, fit.spec, shown.time_order)))
        for row in shown.diagnoses.rows
    ]
    return environment.get_template("page.html").render(
        vars(shown),
        figures={
            screen.name: figures.draw(shown, fit.spec, level, screen) for screen in drawing.SCREENS
        },
        screens=drawing.SCREENS,
        max_terms=figures.MAX_TERMS,
        max_levels=content.MAX_LEVELS,
        checked=[(label, found) for label, found in checked if found],
        wording=wording,
        spec=fit.spec,
        level=level,
    )


def _count_of(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
