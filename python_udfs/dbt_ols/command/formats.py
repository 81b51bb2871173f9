"""A relation as CSV or JSON, for programs."""

import csv
import io
import json
import math
import re

from duckdb import DuckDBPyRelation


def as_csv(relation: DuckDBPyRelation) -> str:
    rows = [relation.columns, *relation.fetchall()]
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(map(_inert, row) for row in rows)
    return text.getvalue()


def _inert(cell: object) -> object:
    """Text that a spreadsheet would take for a formula gets an apostrophe. A number needs none."""
    is_formula = isinstance(cell, str) and re.match(r"\s*[=+\-@]|[\t\r]", cell)
    if is_formula and not re.fullmatch(r"[+-](\d+\.?\d*|\.\d+)([eE][+-]?\d+)?", str(cell)):
        return f"'{cell}"
    return cell


def as_json(relation: DuckDBPyRelation) -> str:
    names = relation.columns
    rows = (dict(zip(names, map(_finite, row), strict=True)) for row in relation.fetchall())
    lines = (json.dumps(row, default=str, ensure_ascii=False) for row in rows)
    return "[\n" + ",\n".join(lines) + "\n]\n"


def _finite(cell: object) -> object:
    """JSON has no NaN or infinity. A statistic is never one, but a group key can be."""
    return str(cell) if isinstance(cell, float) and not math.isfinite(cell) else cell
