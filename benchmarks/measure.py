"""Times contenders in turn, each in a process of its own, and checks that they agree."""

import multiprocessing
import os
import resource
import signal
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from dataclasses import dataclass, field, replace
from multiprocessing.connection import Connection
from typing import Any

import duckdb
import numpy as np

import dbt_ols
from benchmarks.tables import Table

ROUNDS = 2
SECONDS_PER_CONTENDER = 0.5  # No further round starts once its runs have taken this long.
SECONDS_PER_TURN = 0.3
MOST_SECONDS_PER_TURN = 1.2  # for one that is still getting faster
MOST_RUNS_PER_TURN = 6
STILL_WARMING = 0.9  # of the best time so far
SECONDS_FOR_ONE_RUN = 4.5  # Such a run is not repeated. A peer has warmed up on a few rows.
SECONDS_TO_GIVE_UP = 90

# A child's peak memory starts at its parent's, so children come from a small, early process.
PROCESSES = multiprocessing.get_context("forkserver")
PROCESSES.set_forkserver_preload(["__main__", "scipy.special"])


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
    wants_baseline: bool = True


@dataclass
class Result:
    contender: Contender
    runs: list[float] = field(default_factory=list)
    megabytes: float = 0
    answer: Any = None
    failure: str | None = None

    @property
    def seconds(self) -> float:
        return min(self.runs) / self.contender.share

    @property
    def wants_a_round(self) -> bool:
        return sum(self.runs) < SECONDS_PER_CONTENDER and not self.failure


def in_duckdb(
    name: str,
    table: Table,
    query: str,
    answer: str | None = None,
    before: str = "",
    action: str = "create table result as",
) -> Contender:
    """`query` reads `t` and is stored as `result`, in a database file, as dbt stores a table."""
    return Contender(name, _duckdb_job, (table, f"{action} {query}", answer, before))


@contextmanager
def _duckdb_job(table: Table, statement: str, answer: str | None, before: str) -> Iterator[Job]:
    with tempfile.TemporaryDirectory() as folder, duckdb.connect(f"{folder}/out.duckdb") as db:
        dbt_ols.register(db)
        db.execute(f"attach '{table.path}' as source (read_only); set enable_progress_bar = false")
        db.execute(f"create view t as from source.t; {before}")
        yield Job(
            run=lambda: db.execute(statement),
            answer=lambda _: answer and [row[0] for row in db.execute(answer).fetchall()],
            reset=lambda: db.execute("drop table if exists result; checkpoint"),
        )


def race(contenders: Sequence[Contender], earlier: Sequence[Result] = ()) -> list[Result]:
    """Rounds in which each has a turn. A yardstick that is among `earlier` is not timed again."""
    for table in {a for each in contenders for a in each.arguments if isinstance(a, Table)}:
        table.open().close()
    results = [
        next((replace(r) for r in earlier if r.contender == contender), Result(contender))
        for contender in contenders
    ]
    with ExitStack() as stack:
        new = [result for result in results if not (result.runs or result.failure)]
        turns = [stack.enter_context(_worker(result)) for result in new]
        for _ in range(ROUNDS):
            for result, take_a_turn in zip(new, turns, strict=True):
                if result.wants_a_round:
                    take_a_turn()

    ours, *others = results
    for other in others:
        if not (ours.failure or other.failure or _agree(ours, other)):
            other.failure = "disagrees"
    return results


@contextmanager
def _worker(result: Result) -> Iterator[Callable[[], None]]:
    """Gives the function that adds a turn's runs to `result`."""
    pipe, far_end = PROCESSES.Pipe()
    with tempfile.TemporaryDirectory() as folder:
        process = PROCESSES.Process(target=_serve, args=(result.contender, far_end, folder))
        process.start()
        far_end.close()

        def stop() -> None:
            if process.pid and process.is_alive():
                with suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)
                process.kill()
            process.join()

        def take_a_turn() -> None:
            try:
                pipe.send(not result.runs)
                is_done = pipe.poll(SECONDS_TO_GIVE_UP)
                reply = pipe.recv() if is_done else f"over {SECONDS_TO_GIVE_UP} s"
            except (EOFError, OSError):
                reply = "crashed"
            if isinstance(reply, str):
                result.failure = reply
            else:
                seconds, result.megabytes, answer = reply
                result.answer = result.answer if result.runs else answer
                result.runs += seconds
            if not result.wants_a_round:
                stop()

        try:
            yield take_a_turn
        finally:
            stop()


def _serve(contender: Contender, pipe: Connection, folder: str) -> None:
    """Leads a process group, so that the programs that it starts are stopped with it."""
    os.setpgrp()
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    tempfile.tempdir = os.environ["TMPDIR"] = folder
    wants_answer = pipe.recv()
    try:
        with contender.start(*contender.arguments) as job:
            while True:
                seconds, output = _turn(job)
                pipe.send(
                    (seconds, _peak_megabytes(), job.answer(output) if wants_answer else None)
                )
                wants_answer = pipe.recv()
    except (ImportError, FileNotFoundError) as error:
        pipe.send(f"missing: {error}")
    except BaseException as error:  # A panic in Rust is not an Exception.
        pipe.send(f"failed: {error}")


def _turn(job: Job) -> tuple[list[float], Any]:
    """Runs back to back: after a pause, a peer that allocates much takes up to thrice as long."""
    seconds: list[float] = []
    while True:
        job.reset()
        started = time.perf_counter()
        output = job.run()
        seconds.append(time.perf_counter() - started)
        if _is_enough(seconds):
            return seconds, output
        del output  # so that the next run can reuse its memory


def _is_enough(seconds: list[float]) -> bool:
    *earlier, last = seconds
    if not earlier:
        return last > SECONDS_FOR_ONE_RUN
    limit = MOST_SECONDS_PER_TURN if last < STILL_WARMING * min(earlier) else SECONDS_PER_TURN
    return sum(seconds) > limit or len(seconds) == MOST_RUNS_PER_TURN


def _peak_megabytes() -> float:
    processes = (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)
    peak = max(resource.getrusage(who).ru_maxrss for who in processes)
    return peak / (2**20 if sys.platform == "darwin" else 2**10)


def _agree(ours: Result, other: Result) -> bool:
    if ours.answer is None or other.answer is None:
        return True
    expected, theirs = np.array(ours.answer, float), np.array(other.answer, float)
    if other.contender.share < 1:
        expected = expected[: len(theirs)]
    return expected.shape == theirs.shape and np.allclose(
        theirs, expected, rtol=1e-6, atol=1e-12, equal_nan=True
    )
