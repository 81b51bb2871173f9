"""On every engine, a million sums that all round the same way keep sigma's digits."""

import numpy as np
import pytest

from support.promise import as_group_0, assert_kept, judge_query
from support.samples import model_of, table_of


@pytest.mark.every_platform
def test_a_million_rows_at_three_values_of_x(warehouse):
    """1 − R² is 4e-5."""
    model, copies = model_of(1), 166_667
    rows = [
        {"x1": x, "y": 0.7 * x + error, "copies": copies}
        for x in (0.1, 0.7, 1.3)
        for error in (-0.00217, 0.00217)
    ]
    warehouse.load("distinct_rows", table_of({0: rows}))
    warehouse.load("copies", {"copy": np.arange(copies)})
    warehouse.store("sample", "select x1, y from distinct_rows cross join copies")
    warehouse.store("batches", model.call("moments", "sample"))
    for verb, source in [("fit_moments", "batches"), ("fit", "sample")]:
        query = as_group_0(model.call(verb, source))
        verdicts = judge_query(warehouse, query, model, {0: rows}, has_rows=verb == "fit")
        assert_kept(verdicts)
        assert verdicts[0].errors["sigma"] < 1e-9
