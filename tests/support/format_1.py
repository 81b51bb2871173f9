"""data/format_1 holds made-up rows, and what release 0.1.0 made of them under these models.

The files stand for tables in users' warehouses, so they are never written again.
"""

from pathlib import Path

import pyarrow.parquet as pq

from support.exact import ExactFit
from support.samples import model_of

FORMAT_1 = Path(__file__).parents[1] / "data" / "format_1"
MODEL = model_of(2, regions=True, weighted=True)
ROBUST = model_of(2, regions=True, weighted=True, std_errors="hc1")
ROWS = pq.read_table(FORMAT_1 / "rows.parquet").to_pylist()
GROUPS = {g: [row for row in ROWS if row["g"] == g] for g in (0, 1)}
EXACT = [ExactFit(MODEL, rows) for rows in GROUPS.values()]


def released(name):
    return f"read_parquet('{FORMAT_1 / name}.parquet')"
