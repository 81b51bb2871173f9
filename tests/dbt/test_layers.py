"""Statistics name no engine and no representation. Those live in sql/ and dialects/."""

import re

import pytest

from support.project import REPO

MACROS = REPO / "macros"
LAYER = ("sql", "dialects")
# These write a few lines of standard SQL about tables, and hold no statistics.
WRITES_SQL = (*LAYER, "generic_tests", "incremental")

# What may not appear, an example of it, and the folders in which it may.
RULES = {
    "a lambda": (r"\w\)? -> |\blambda\b", "list(x -> x)", LAYER),
    "an engine's name": (r"(?i)duckdb|spark|postgres", "adapter.type() == 'spark'", LAYER),
    "the dialect": (r"[.](engine|dialect)\b|_dialect\(", "query.dialect.quote", LAYER),
    "an engine's function": (
        r"(?<![\w.])(typeof|try_cast|transform|element_at|explode|unnest|flatten|fsum|shiftright"
        r"|hash|struct_pack|named_struct|list_(?!by)\w+|array_\w+)\(|::\w",
        "typeof(x)",
        (*LAYER, "generic_tests"),
    ),
    "columns against lists": (r"[.]listed\b|\blisted=|_is_wide\(", "rows.listed", LAYER),
    "a planner's hint": (r"materialized \(|/\*\+|offset 0|_barrier\(", "/*+ broadcast */", LAYER),
    "a select written by hand": (r"_add_cte\(|\b_select\(|['(]select ", "'select 1'", WRITES_SQL),
}


def breaches(pattern, allowed):
    return [
        f"{path.relative_to(MACROS)}:{number}: {line.strip()}"
        for path in sorted(MACROS.rglob("*.sql"))
        if path.relative_to(MACROS).parts[0] not in allowed
        for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), 1)
        if re.search(pattern, line)
    ]


@pytest.mark.parametrize(("pattern", "example", "allowed"), RULES.values(), ids=RULES)
def test_it_stays_in_its_layer(pattern, example, allowed):
    assert re.search(pattern, example)
    assert breaches(pattern, allowed) == []


def test_no_format_has_doubled_braces():
    """dbt 2 leaves them doubled."""
    assert breaches(r"\w\{\{\w", ()) == []


def test_the_macros_have_short_lines():
    assert breaches(r".{121}", ()) == []
