"""The layout of the Python package."""

import re

from support.project import REPO

LAYERS = ["udfs", "plugin", "errors", "macros", "core", "files", "report", "api", "command"]


def test_each_part_imports_only_those_below_it():
    package = REPO / "python_udfs" / "dbt_ols"
    for path in set(package.rglob("*.py")) - {package / "__init__.py"}:
        own = path.relative_to(package).parts[0].removesuffix(".py")
        pattern = r"^\s*(?:from|import) dbt_ols(?:\.(\w+)| import (.+))"
        found = re.findall(pattern, path.read_text(encoding="utf-8"), re.MULTILINE)
        imported = {name for one, several in found for name in (one or several).split(", ")}
        assert imported <= set(LAYERS[: LAYERS.index(own) + 1]), path
