"""Times contenders in turn, checks that they agree, and finds each one's peak memory."""

import multiprocessing
import resource
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import dataclass
from statistics import median
from typing import Any

import duckdb
import numpy as np

import dbt_ols
from benchmarks.tables import Table

ROUNDS = 9
SECONDS_PER_CONTENDER = 6

# A child's peak memory starts at its parent's, so children come from a small, early process.
PROCESSES = multiprocessing.get_context("forkserver")


@dataclass(frozen=True)
class Job:
    """Only `run` is timed. `answer` turns its result into figures that peers must share."""

    run: Callable[[], Any]
    answer: Callable[[Any], Any] = lambda result: result
    reset: Callable[[], Any] = lambda: None


@dataclass(frozen=True)
class Contender:
    """`start(*arguments)` gives a Job. `share` is the part of the work that a slow peer does."""

    name: str
    start: Callable[..., AbstractContextManager[Job]]
    arguments: tuple[Any, ...]
    share: float = 1


@dataclass(frozen=True)
class Result:
    name: str
    seconds: float
    megabytes: float


def in_duckdb(
    name: str, table: Table, query: str, answer: str | None = None, before: str = ""
) -> Contender:
    """`query` reads `t` and is stored as `result`, in a database file, as dbt stores a table."""
    table.open().close()
    return Contender(name, _duckdb_job, (table, query, answer, before))


@contextmanager
def _duckdb_job(table: Table, query: str, answer: str | None, before: str) -> Iterator[Job]:
    with tempfile.TemporaryDirectory() as folder, duckdb.connect(f"{folder}/out.duckdb") as db:
        dbt_ols.register(db)
        db.execute(f"attach '{table.path}' as source (read_only); set enable_progress_bar = false")
        db.execute(f"create view t as from source.t; {before}")
        yield Job(
            run=lambda: db.execute(f"create table result as {query}"),
            answer=lambda _: answer and [row[0] for row in db.execute(answer).fetchall()],
            reset=lambda: db.execute("drop table if exists result; checkpoint"),
        )


def race(contenders: Sequence[Contender]) -> list[Result]:
    """Median times over interleaved rounds. The first round only warms up, unless it is slow."""
    with PROCESSES.Pool(1, maxtasksperchild=1) as pool:
        megabytes, answers = zip(*pool.map(_run_alone, contenders, chunksize=1), strict=True)
    _check_agreement(contenders, answers)

    times: list[list[float]] = [[] for _ in contenders]
    with ExitStack() as stack:
        jobs = [stack.enter_context(each.start(*each.arguments)) for each in contenders]
        for _ in range(ROUNDS + 1):
            for job, seconds in zip(jobs, times, strict=True):
                if sum(seconds) < SECONDS_PER_CONTENDER:
                    job.reset()
                    started = time.perf_counter()
                    job.run()
                    seconds.append(time.perf_counter() - started)
    return [
        Result(each.name, median(seconds[1:] or seconds) / each.share, peak)
        for each, seconds, peak in zip(contenders, times, megabytes, strict=True)
    ]


def _run_alone(contender: Contender) -> tuple[float, Any]:
    """The peak memory of a new process that does the job once, and the job's answer."""
    with contender.start(*contender.arguments) as job:
        result = job.run()
        peak = max(
            resource.getrusage(who).ru_maxrss
            for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)
        )
        return peak / (2**20 if sys.platform == "darwin" else 2**10), job.answer(result)


def _check_agreement(contenders: Sequence[Contender], answers: Sequence[Any]) -> None:
    ours, *others = answers
    for contender, theirs in zip(contenders[1:], others, strict=True):
        if theirs is not None:
            expected = ours if contender.share == 1 else ours[: len(theirs)]
            np.testing.assert_allclose(
                np.array(theirs, dtype=float),
                np.array(expected, dtype=float),
                rtol=1e-6,
                atol=1e-9,
                err_msg=f"{contender.name} disagrees",
            )
