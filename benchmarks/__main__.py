"""Prints the benchmark as Markdown tables. Name sections to run only those."""

import argparse
import os
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

from benchmarks import effects, fitting, interfaces, nightly, overheads, reading, studies, terms
from benchmarks.cases import Cases
from benchmarks.measure import Result, race
from benchmarks.packages import REFUSED, Compiler, check_out
from benchmarks.tables import SCALE
from support.project import REPO

MODULES = [fitting, terms, effects, reading, studies, nightly, overheads, interfaces]
SECTIONS = {section.__name__: section for module in MODULES for section in module.SECTIONS}
HEADER = ["Work", "dbt_ols", "Beside", "Its time", "Its time / ours", "Ours / its time"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", help=", ".join(SECTIONS))
    parser.add_argument("--match", default="", help="only work whose title has this text")
    parser.add_argument("--baseline", metavar="PATH-OR-REVISION", help="also time these macros")
    parser.add_argument("--scale", default="1", help="shrink the tables, to try the benchmark out")
    parser.add_argument("--memory", action="store_true", help="show each peak of memory")
    arguments = parser.parse_args()
    if unknown := set(arguments.sections) - set(SECTIONS):
        parser.error(f"there is no section {', '.join(unknown)}")
    os.environ[SCALE] = arguments.scale

    is_sound = True
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder)
        compilers = {"dbt_ols": Compiler(REPO, root / "ours")}
        if arguments.baseline:
            package = check_out(arguments.baseline, root / "package")
            compilers[Path(arguments.baseline).name] = Compiler(package, root / "baseline")

        for name in arguments.sections or SECTIONS:
            started = time.perf_counter()
            print(f"\n## {name}\n\n{_row(HEADER)}\n{_row(['---'] * len(HEADER))}")
            earlier: list[Result] = []
            for work, contenders in _cases(SECTIONS[name], compilers):
                if arguments.match in work:
                    results = race(contenders, earlier)
                    earlier += results[1:]
                    shows_memory = arguments.memory or name == "memory_limit"
                    print(*_rows(work, results, shows_memory), sep="\n", flush=True)
                    is_sound &= not results[0].failure
                    is_sound &= all(result.failure != "disagrees" for result in results)
            print(f"\nThis section took {time.perf_counter() - started:.0f} s.", flush=True)
    sys.exit(0 if is_sound else "dbt_ols failed a case, or a contender disagreed with it.")


def _cases(section: Callable[[Compiler], Cases], compilers: dict[str, Compiler]) -> Cases:
    """A baseline joins each case whose first contender it compiles, and compiles differently."""
    _, *names = compilers
    for (work, contenders), *earlier in zip(*map(section, compilers.values()), strict=True):
        for name, (_, (first, *_)) in zip(names, earlier, strict=True):
            is_news = first.wants_baseline and first != contenders[0]
            if is_news and REFUSED not in str(first.arguments):
                contenders.append(replace(first, name=name))
        yield work, contenders


def _rows(work: str, results: list[Result], shows_memory: bool) -> Iterator[str]:
    def cost(result: Result) -> str:
        if result.failure:
            return " ".join(result.failure.replace("|", "/").split())[:90]
        time = f"{result.seconds * 1000:,.{int(result.seconds < 0.01)}f} ms"
        return f"{time}, {result.megabytes:,.0f} MB" if shows_memory else time

    ours, *others = results
    lead = [work, cost(ours)]
    if not others:
        yield _row(lead)
    for other in others:
        cells = [*lead, other.contender.name, cost(other)]
        if not (ours.failure or other.failure):
            cells += [f"{(other.seconds / ours.seconds) ** power:,.2f}" for power in (1, -1)]
        yield _row(cells)
        lead = ["", ""]


def _row(cells: list[str]) -> str:
    return f"| {' | '.join(cells + [''] * (len(HEADER) - len(cells)))} |"


if __name__ == "__main__":
    main()
