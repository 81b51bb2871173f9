"""Seeded input tables. Each is a DuckDB file of its own, made once and then opened read-only."""

import hashlib
import os
from dataclasses import dataclass
from pathlib import Path

import duckdb

FOLDER = Path("target/benchmark")
SCALE = "DBT_OLS_BENCHMARK_SCALE"  # An environment variable, so that each process sees it.


@dataclass(frozen=True)
class Table:
    """Columns g, x1..., y, w and customer. y is the sum of the x's, plus noise: R² is 0.74."""

    rows: int
    groups: int
    terms: int = 1
    edit: str = "*"  # a select list over those columns, the row number i of n, and a uniform u
    keep: str = "true"

    @property
    def keys(self) -> list[str]:
        return ["g"] if self.groups > 1 else []

    @property
    def x(self) -> list[str]:
        return [f"x{term}" for term in range(1, self.terms + 1)]

    @property
    def path(self) -> Path:
        return FOLDER / f"{hashlib.sha256(self.query().encode()).hexdigest()[:12]}.duckdb"

    @property
    def parquet(self) -> Path:
        return self.export("parquet")

    def query(self) -> str:
        rows = max(round(self.rows * float(os.environ.get(SCALE, 1))), min(self.rows, 1000))
        predictors = ", ".join(f"10 * {_uniform(name)} as {name}" for name in self.x)
        return f"""
            select columns(lambda name: name not in ('i', 'n', 'u')) from (
                select {self.edit} from (
                    select *, {" + ".join(self.x)} + 6 * sqrt({self.terms}) * u as y
                    from (
                        select
                            i, {rows} as n, {_uniform("u")} as u, {predictors},
                            {draw("g", self.groups)} as g,
                            {draw("customer", 100_000)} as customer,
                            0.5 + {_uniform("w")} as w
                        from range({rows}) as numbers (i)
                    )
                ) where {self.keep}
            )"""

    def open(self) -> duckdb.DuckDBPyConnection:
        """A read-only connection, in which the table is `t`."""
        if not self.path.exists():
            FOLDER.mkdir(parents=True, exist_ok=True)
            unfinished = self.path.with_suffix(".part")
            unfinished.unlink(missing_ok=True)
            with duckdb.connect(unfinished) as connection:
                connection.execute(f"create table t as {self.query()}")
            unfinished.rename(self.path)
        return duckdb.connect(self.path, read_only=True)

    def export(self, file_format: str) -> Path:
        path = self.path.with_suffix(f".{file_format}")
        if not path.exists():
            with self.open() as connection:
                connection.execute(f"copy (select g, {', '.join(self.x)}, y from t) to '{path}'")
        return path


def draw(name: str, count: int) -> str:
    """SQL for a whole number below `count`. Each name draws independently."""
    return f"cast(floor({count} * {_uniform(name)}) as integer)"


def _uniform(name: str) -> str:
    seed = int(hashlib.sha256(name.encode()).hexdigest()[:15], 16)
    return f"(hash(xor(hash(i), {seed}::ubigint)) / pow(2, 64))"
