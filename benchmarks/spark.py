"""`fit` on a Spark cluster of two executor processes, beside `regr_*` and MLlib."""

import re
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np
from pyspark.ml.feature import VectorAssembler
from pyspark.ml.regression import LinearRegression

from benchmarks.peers import regr_query
from benchmarks.tables import Table
from support.warehouse import Spark

ROUNDS = 3


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        dbt = Spark(Path(folder), master="local-cluster[2,1,1024]")
        parquet = Table(20_000_000, 1000, edit="g, x1, y").parquet.resolve()
        dbt.session.read.parquet(str(parquet)).createOrReplaceTempView("t")
        print("| Groups | Method | Time | Rows read | Rows shuffled |")
        print("| --- | --- | --- | --- | --- |")
        for keys in [["g"], []]:
            for row in _race(dbt.session, _contenders(dbt, keys)):
                print(f"| {'1,000' if keys else 1} | {row} |", flush=True)
        print(f"\nFrom the scan up to the first shuffle:\n\n{_plan_of_rows(dbt)}")


def _fit(dbt: Any, keys: list[str]) -> Any:
    return dbt.session.sql(
        dbt.compile(f"select * from {{{{ dbt_ols.fit('t', 'y', 'x1', {keys}) }}}}")
    )


def _contenders(dbt: Any, keys: list[str]) -> dict[str, Callable[[], list[float]]]:
    """Each returns its slopes, in order."""

    def mllib() -> list[float]:
        features = VectorAssembler(inputCols=["x1"], outputCol="features")
        model = LinearRegression(labelCol="y").fit(features.transform(dbt.session.table("t")))
        assert model.summary.pValues
        return [float(model.coefficients[0])]

    return {
        "dbt_ols": lambda: sorted(row.slope for row in _fit(dbt, keys).collect()),
        "`regr_*`": lambda: sorted(
            row.slope for row in dbt.session.sql(regr_query(keys)).collect()
        ),
        **({} if keys else {"MLlib, with p-values": mllib}),
    }


def _race(session: Any, contenders: dict[str, Callable[[], list[float]]]) -> list[str]:
    """Median times over interleaved rounds, after one to warm up and count the rows."""
    slopes, traffic = [], {}
    for name, run in contenders.items():
        before = _traffic(session)
        slopes.append(run())
        traffic[name] = _traffic(session) - before
        np.testing.assert_allclose(slopes[-1], slopes[0], rtol=1e-6, err_msg=f"{name} disagrees")

    times: dict[str, list[float]] = {name: [] for name in contenders}
    for _ in range(ROUNDS):
        for name, run in contenders.items():
            started = time.perf_counter()
            run()
            times[name].append(time.perf_counter() - started)
    return [
        f"{name} | {median(times[name]):.1f} s | {traffic[name][0]:,} | {traffic[name][1]:,}"
        for name in contenders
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


def _plan_of_rows(dbt: Any) -> str:
    fit = _fit(dbt, ["g"])
    fit.collect()
    final_plan = fit._jdf.queryExecution().executedPlan().toString().split("== Initial Plan")[0]
    lines = [re.sub(r"^[\s:+-]+(\*\(\d+\) )?|#\d+L?", "", line) for line in final_plan.splitlines()]
    scan = next(index for index, line in enumerate(lines) if "FileScan" in line)
    shuffle = max(index for index in range(scan) if lines[index].startswith("Exchange"))
    return "\n".join(line[:100] for line in lines[shuffle : scan + 1])


if __name__ == "__main__":
    main()
