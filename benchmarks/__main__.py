"""Prints the benchmark as Markdown tables. Name sections to run only those."""

import argparse
import tempfile
from pathlib import Path

from benchmarks import cases, interfaces
from benchmarks.measure import Result, race
from support.warehouse import DuckDB


def main() -> None:
    sections = {section.__name__: section for section in [*cases.SECTIONS, *interfaces.SECTIONS]}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", help=", ".join(sections))
    parser.add_argument("--match", default="", help="only work whose title has this text")
    arguments = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder:
        dbt = DuckDB(Path(folder))

        def sql(call: str, materialized: str = "table") -> str:
            return str(dbt.compile(f"select * from {{{{ dbt_ols.{call} }}}}", materialized))

        for name in arguments.sections or sections:
            print(f"\n## {name}\n\n| Work | dbt_ols | Beside | Its time | Ratio |")
            print("| --- | --- | --- | --- | --- |")
            for work, contenders in sections[name](sql):
                if arguments.match in work:
                    print(_rows(work, *race(contenders)), flush=True)


def _rows(work: str, ours: Result, *others: Result) -> str:
    """The ratio is the other's time over ours: above 1, dbt_ols is faster."""
    compared = [
        f"{other.name} | {_cost(other)} | {other.seconds / ours.seconds:,.2f}" for other in others
    ]
    first, *rest = compared or ["| |"]
    return "\n".join([f"| {work} | {_cost(ours)} | {first} |", *(f"| | | {row} |" for row in rest)])


def _cost(result: Result) -> str:
    return f"{result.seconds * 1000:,.{int(result.seconds < 0.01)}f} ms, {result.megabytes:,.0f} MB"


if __name__ == "__main__":
    main()
