"""The docs' examples on each platform.

test_docs.py and test_recipes.py check the examples' figures against statsmodels, with dbt-core on
DuckDB. Here every platform must give those same figures.
"""

from numbers import Number
from pathlib import Path

import pytest

from support.docs import FILE_BLOCK, write_files
from support.example_data import SEEDS
from support.project import REPO, Project

pytestmark = [pytest.mark.every_platform, pytest.mark.other_platforms, pytest.mark.slow_on_spark]

TESTED_APART = {"scheduled-runs.md", "engines.md"}
PAGES = [
    page
    for page in sorted(REPO.glob("docs/**/*.md"))
    if page.name not in TESTED_APART and FILE_BLOCK.search(page.read_text(encoding="utf-8"))
]


class DbtCoreProject(Project):
    dbt2_program = None


def build_examples(project):
    """The names of the models."""
    project.configure(models={"+materialized": "table"}, seeds={"+quote_columns": False})
    for name, frame in SEEDS.items():
        project.write(f"seeds/{name}.csv", frame.to_csv(index=False))
    for page in PAGES:
        write_files(project, page)
    project.run("build")
    return [path.stem for path in Path(project.root, "models").rglob("*.sql")]


def figures(rows):
    """Each column's sorted numbers, since engines differ in the order of rows."""
    return {
        name: sorted(float(row[name]) for row in rows if isinstance(row[name], Number))
        for name in rows[0]
    }


def test_the_docs_examples_give_the_same_figures(warehouse, tmp_path):
    project, checked = (
        warehouse.new_project(tmp_path / "here"),
        DbtCoreProject(tmp_path / "checked"),
    )
    build_examples(project)
    names = build_examples(checked)
    assert names
    differing = {}
    for name in names:
        expected = figures(checked.read(name))
        found = figures(warehouse.read(project, f"select * from {name}"))
        if found != {c: pytest.approx(v, rel=1e-7) for c, v in expected.items()}:
            differing[name] = found, expected
    assert not differing, {name: str(both)[:600] for name, both in differing.items()}
