"""`coefficients(fit(...))` on a Postgres server with default settings, beside the plain sums."""

import argparse
import itertools
import tempfile
import time
from pathlib import Path
from typing import Any

from support.postgres import Postgres, server

# Rows, groups and terms.
CASES = [
    (1000, 1, 1),
    (1000, 1, 10),
    *((3_000_000, 1000, terms) for terms in (1, 3, 5, 20)),
    (3_000_000, 100_000, 1),
]
RUNS = 3
LONGEST_REPEATED = 4.5


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("programs", help="the folder of initdb and pg_ctl")
    with tempfile.TemporaryDirectory() as folder, server(parser.parse_args().programs) as output:
        database: Any = Postgres(Path(folder), output)
        print("| Rows | Groups | Terms | dbt_ols | Plain sums | Ours / its time |")
        print("| --: | --: | --: | --: | --: | --: |")
        for rows, groups, terms in CASES:
            x = [f"x{j}" for j in range(1, terms + 1)]
            _load(database, rows, groups, x)
            fit = f"dbt_ols.fit('public.t', y='y', x={x}, group_by='g')"
            query = database.sql(f"select * from {{{{ dbt_ols.coefficients({fit}) }}}}")
            ours = _best(database, query)
            slope = database.rows("select avg(estimate) as b from result where term = 'x1'")[0]["b"]
            assert abs(slope - 1) < 0.2, slope
            plain = _best(database, _plain_sums(x))
            times = f"{ours:.2f} s | {plain:.2f} s | {ours / plain:.1f}"
            print(f"| {rows:,} | {groups:,} | {terms} | {times} |", flush=True)


def _load(database: Any, rows: int, groups: int, x: list[str]) -> None:
    columns = ", ".join(f"10 * random() as {name}" for name in x)
    database.execute(f"""
        drop table if exists t;
        create unlogged table t as select *, {" + ".join(x)} + 5 * random() as y
        from (select i % {groups} as g, {columns} from generate_series(1, {rows}) as i) as drawn
    """)
    database.execute("vacuum analyze t")


def _plain_sums(x: list[str]) -> str:
    columns = [*x, "y"]
    products = map(" * ".join, itertools.combinations_with_replacement(columns, 2))
    sums = ", ".join(f"sum({one}) as s{n}" for n, one in enumerate([*columns, *products]))
    return f"select g, count(*), {sums} from t group by g"


def _best(database: Any, query: str) -> float:
    """The best time of storing the query as a model does: in a transaction, after its hook."""
    times: list[float] = []
    while len(times) < RUNS and min(times, default=0) < LONGEST_REPEATED:
        database.execute("drop table if exists result")
        started = time.perf_counter()
        database.execute(f"set local jit = off; create table result as {query}")
        times.append(time.perf_counter() - started)
    return min(times)


if __name__ == "__main__":
    main()
