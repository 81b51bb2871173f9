"""`fit` on a Spark cluster of two executor processes, beside `regr_*` and MLlib."""

import argparse
import re
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np
from pyspark.ml.feature import VectorAssembler
from pyspark.ml.regression import LinearRegression

from benchmarks.cases import M, call, shape, terms
from benchmarks.packages import Compiler, check_out
from benchmarks.peers import regr_query
from benchmarks.tables import Table
from support.project import REPO
from support.warehouse import Spark, spark_output

ROUNDS = 3
MASTER = "local-cluster[2,1,1024]"
CASES = [
    (Table(200, 4), "classical"),
    (Table(200, 4, 3), "hc1"),
    *((Table(20 * M, groups, edit="g, x1, y"), "classical") for groups in (1, 1000, M)),
]
Contenders = dict[str, Callable[[], float]]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--match", default="", help="only work whose title has this text")
    parser.add_argument("--baseline", metavar="PATH-OR-REVISION", help="also time these macros")
    arguments = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder)
        session, output = Spark(root, master=MASTER).session, spark_output(root, MASTER)
        compilers = {"dbt_ols": Compiler(REPO, root / "ours", **output)}
        if arguments.baseline:
            package = check_out(arguments.baseline, root / "package")
            compilers[Path(arguments.baseline).name] = Compiler(
                package, root / "baseline", **output
            )

        print("| Work | Method | Time | Passes | Rows shuffled |")
        print("| --- | --- | --- | --- | --- |")
        plan = ""
        for table, errors in CASES:
            if arguments.match not in (work := f"{shape(table)}, {errors}"):
                continue
            session.read.parquet(str(table.parquet.resolve())).createOrReplaceTempView("t")
            fit = call("fit", "t", **terms(table), std_errors=errors)
            queries = {name: sql(fit) for name, sql in compilers.items()}
            for row in _race(session, _contenders(session, table, queries), table.rows):
                print(f"| {work} | {row} |", flush=True)
            if table.groups == 1000:
                plan = _plan_of_rows(session.sql(queries["dbt_ols"]))
        if plan:
            print(f"\nFrom the scan up to the first shuffle:\n\n{plan}")


def _contenders(session: Any, table: Table, queries: dict[str, str]) -> Contenders:
    """Each computes all its columns, and returns its mean intercept."""

    def run(query: str) -> float:
        figures = "avg(intercept), max(hash(*))"
        return float(session.sql(f"select {figures} from ({query})").first()[0])

    def mllib() -> float:
        features = VectorAssembler(inputCols=table.x, outputCol="features")
        model = LinearRegression(labelCol="y").fit(features.transform(session.table("t")))
        assert model.summary.pValues
        return float(model.intercept)

    if table.terms == 1:
        queries = queries | {"`regr_*`": regr_query(table.keys)}
    contenders: Contenders = {name: partial(run, query) for name, query in queries.items()}
    return contenders if table.keys else contenders | {"MLlib, with p-values": mllib}


def _race(session: Any, contenders: Contenders, rows: int) -> list[str]:
    """Median times over interleaved rounds, after one to warm up and count the rows."""
    answers: list[float] = []
    traffic, failures = {}, []
    for name, run in contenders.items():
        before = _traffic(session)
        try:
            answers.append(run())
            np.testing.assert_allclose(answers[-1], answers[0], rtol=1e-6)
        except Exception as error:
            failures.append(f"{name} | failed: {' '.join(str(error).split())[:90]} | | ")
        else:
            traffic[name] = _traffic(session) - before

    times: dict[str, list[float]] = {name: [] for name in traffic}
    for _ in range(ROUNDS):
        for name, seconds in times.items():
            started = time.perf_counter()
            contenders[name]()
            seconds.append(time.perf_counter() - started)
    return failures + [
        f"{name} | {median(times[name]):.1f} s | {read / rows:.1f} | {shuffled:,}"
        for name, (read, shuffled) in traffic.items()
    ]


def _traffic(session: Any) -> Any:
    """The rows read and shuffled so far, by every stage, even one that the final plan dropped."""
    context = session.sparkContext._jsc.sc()
    context.listenerBus().waitUntilEmpty()
    store = context.statusStore()
    defaults = [getattr(store, f"stageList$default${position}")() for position in range(2, 6)]
    stages = store.stageList(None, *defaults)
    counts = [stages.apply(index) for index in range(stages.size())]
    return np.array([(0, 0), *((s.inputRecords(), s.shuffleWriteRecords()) for s in counts)]).sum(0)


def _plan_of_rows(fit: Any) -> str:
    fit.collect()
    final_plan = fit._jdf.queryExecution().executedPlan().toString().split("== Initial Plan")[0]
    lines = [re.sub(r"^[\s:+-]+(\*\(\d+\) )?|#\d+L?", "", line) for line in final_plan.splitlines()]
    scan = next(index for index, line in enumerate(lines) if "FileScan" in line)
    shuffle = max(index for index in range(scan) if lines[index].startswith("Exchange"))
    return "\n".join(line[:100] for line in lines[shuffle : scan + 1])


if __name__ == "__main__":
    main()
