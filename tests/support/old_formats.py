"""data/format_1 holds made-up rows, and what release 0.1.0 made of them under these models.

data/format_2 holds what release 0.2.0 made of the same rows. The files stand for tables in users'
warehouses, so they are never written again.
"""

from pathlib import Path

import pyarrow.parquet as pq

from support.exact import ExactFit
from support.samples import model_of

DATA = Path(__file__).parents[1] / "data"
MODEL = model_of(2, regions=True, weighted=True)
ROBUST = model_of(2, regions=True, weighted=True, std_errors="hc1")
ABSORBED = model_of(2, regions=True, weighted=True, absorb=["t"])
ROWS = pq.read_table(DATA / "format_1" / "rows.parquet").to_pylist()
GROUPS = {g: [row for row in ROWS if row["g"] == g] for g in (0, 1)}
EXACT = [ExactFit(MODEL, rows) for rows in GROUPS.values()]


def released(name, version=1):
    return f"read_parquet('{DATA / f'format_{version}' / name}.parquet')"
