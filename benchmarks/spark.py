"""The verbs on a Spark cluster of two executor processes, beside `regr_*` and MLlib."""

import argparse
import os
import re
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from pyspark.ml.feature import VectorAssembler
from pyspark.ml.regression import LinearRegression

from benchmarks.cases import M, call, shape, terms
from benchmarks.packages import Compiler, check_out
from benchmarks.peers import regr_query
from benchmarks.tables import SCALE, Table
from support.project import REPO
from support.warehouse import Spark, spark_output

RUNS = 3
MASTER = "local-cluster[2,1,1024]"
CASES = [
    (Table(200, 4), "classical"),
    (Table(200, 4, 3), "hc1"),
    *((Table(20 * M, groups, edit="g, x1, y"), "classical") for groups in (1, 1000, 100_000)),
]
ORDINARY = Table(20 * M, 1000, edit="g, x1, y")
Contenders = dict[str, Callable[[], float]]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--match", default="", help="only work whose title has this text")
    parser.add_argument("--baseline", metavar="PATH-OR-REVISION", help="also time these macros")
    parser.add_argument("--scale", default="1", help="shrink the tables, to try the benchmark out")
    arguments = parser.parse_args()
    os.environ[SCALE] = arguments.scale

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
            rows = _load(session, table)
            fit = call("fit", "t", **terms(table), std_errors=errors)
            queries = {name: sql(fit) for name, sql in compilers.items()}
            for row in _race(session, _contenders(session, table, queries), rows):
                print(f"| {work} | {row} |", flush=True)
            if table.groups == 1000:
                plan = _plan_of_rows(session.sql(queries["dbt_ols"]))
        for verb, contenders in _other_verbs(session, compilers["dbt_ols"]):
            if arguments.match in (work := f"{verb}, {shape(ORDINARY)}"):
                rows = _load(session, ORDINARY)
                if not session.catalog.tableExists("fit"):
                    fit = compilers["dbt_ols"](call("fit", "t", **terms(ORDINARY)))
                    session.sql(fit).write.saveAsTable("fit")
                for row in _race(session, contenders, rows):
                    print(f"| {work} | {row} |", flush=True)
        if plan:
            print(f"\nFrom the scan up to the first shuffle:\n\n{plan}")


def _load(session: Any, table: Table) -> int:
    """Makes it the view `t`, and gives its number of rows."""
    frame = session.read.parquet(str(table.parquet.resolve()))
    frame.createOrReplaceTempView("t")
    return int(frame.count())


def _mean(session: Any, column: str, query: str) -> float:
    """The hash makes Spark compute every column."""
    return float(session.sql(f"select avg({column}), max(hash(*)) from ({query})").first()[0])


def _other_verbs(session: Any, sql: Compiler) -> Iterator[tuple[str, Contenders]]:
    """They read `t` and its stored `fit`."""

    def means(column: str, others: dict[str, str], ours: str) -> Contenders:
        queries = {"dbt_ols": sql(ours)} | others
        return {name: partial(_mean, session, column, query) for name, query in queries.items()}

    spec, line, join = terms(ORDINARY), "intercept + slope * x1", "from t left join fit using (g)"
    yield "`coefficients`", means("estimate", {}, call("coefficients", "fit"))
    by_hand = {"hand-written join": f"select t.*, {line} as predicted {join}"}
    yield (
        "`predict`",
        means("predicted", by_hand, call("predict", "fit", "t", x="x1", group_by="g")),
    )
    errors = f"select g, avg(abs(y - ({line}))) as mean_abs_error {join} group by g"
    by_hand = {"hand-written join": errors}
    yield "`evaluate`", means("mean_abs_error", by_hand, call("evaluate", "fit", "t", **spec))

    batches = {"g": "g", "batch": "cast(x1 * 1000 as int) % 28"}
    moments = sql(call("moments", "t", **spec | {"group_by": batches}))
    merged = sql(call("fit_moments", "stored", x="x1", group_by="g"))

    def store_and_merge() -> float:
        session.sql(moments).write.mode("overwrite").saveAsTable("stored")
        return _mean(session, "intercept", merged)

    fit = partial(_mean, session, "intercept", sql(call("fit", "t", **spec)))
    yield "`moments` in 28 batches and `fit_moments`", {"dbt_ols": store_and_merge, "`fit`": fit}


def _contenders(session: Any, table: Table, queries: dict[str, str]) -> Contenders:
    """Each returns its mean intercept."""
    run = partial(_mean, session, "intercept")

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
    """The best of each one's runs back to back, after a round to warm up and count the rows."""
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
    for name, seconds in times.items():
        for _ in range(RUNS):
            started = time.perf_counter()
            contenders[name]()
            seconds.append(time.perf_counter() - started)
    return failures + [
        f"{name} | {min(times[name]):.1f} s | {read / rows:.1f} | {shuffled:,}"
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
