"""`dbt_ols.backtest` and `dbt_ols.event_study`: their tables, their text and their charts."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import dbt_ols


@pytest.fixture(scope="module")
def panel():
    """Stores 0 to 9 start in week 5. The others never do."""
    store, week = np.divmod(np.arange(30 * 12), 12)
    is_live = (store < 10) & (week >= 5)
    noise = np.random.default_rng(0).normal(size=len(week))
    sales = store + 2 * week + 10 * is_live + noise
    return pd.DataFrame({"Store": store, "week": week, "is live": is_live, "sales": sales})


def gap(panel, weeks):
    """The starters' change since week 4, less the others'."""
    sales = panel.pivot(index="Store", columns="week", values="sales")
    change = sales[weeks].mean(axis=1) - sales[4]
    return change[:10].mean() - change[10:].mean()


def test_an_event_study_has_a_table_and_a_chart_of_its_intervals(panel):
    study = dbt_ols.event_study(panel, "sales", "store", "week", "is live", before=2, after=2)
    table = study.table().df()
    assert list(table.periods_since) == [-2, -1, 0, 1, 2]
    assert_allclose(table.estimate, [gap(panel, [week]) for week in range(3, 8)], atol=1e-12)
    [axes] = study.chart().axes
    assert_allclose(axes.lines[-1].get_xydata(), table[["periods_since", "estimate"]])
    bar = axes.collections[0].get_segments()[-1][:, 1]
    assert_allclose(bar, [table.conf_low[4], table.conf_high[4]])
    assert f"{table.estimate[4]:.6g}" in repr(study)


@pytest.mark.every_platform
@pytest.mark.dbt_core_only
def test_a_pooled_event_study_of_a_file_with_groups(panel, tmp_path):
    panel.assign(phase="<b>").to_csv(tmp_path / "panel.csv")
    options = {"before": 3, "after": 2, "pooled": True, "group_by": "phase"}
    study = dbt_ols.event_study(
        tmp_path / "panel.csv", "sales", "store", "week", "is live", **options
    )
    table = study.table().df()
    assert table[["group_phase", "phase"]].to_numpy().tolist() == [
        ["<b>", "before"],
        ["<b>", "after"],
    ]
    assert_allclose(table.estimate, [gap(panel, [2, 3]), gap(panel, [5, 6, 7])])
    assert "<svg" in study._repr_html_() and "<b>" not in study._repr_html_()


def test_a_treatment_that_switches_off_is_an_error(panel):
    with pytest.raises(dbt_ols.Error, match="switches off"):
        dbt_ols.event_study(panel, "sales", "store", "week", "week % 2 = 1")


def test_a_backtest_has_a_table_and_a_chart_beside_the_baseline(panel):
    rows = panel[panel.Store > 27]
    study = dbt_ols.backtest(rows, "sales", "week", "week", 2, folds=3, categorical="store")
    errors, baselines = [], []
    for origin in (5, 7, 9):
        design = np.column_stack([np.ones(len(rows)), rows.week, rows.Store == 29])
        earlier, stretch = rows.week <= origin, rows.week.between(origin + 1, origin + 2)
        predicted = design[stretch] @ np.linalg.lstsq(design[earlier], rows.sales[earlier])[0]
        last_mean = rows.sales[rows.week.between(origin - 1, origin)].mean()
        errors.append(np.sqrt(np.mean((rows.sales[stretch] - predicted) ** 2)))
        baselines.append(np.sqrt(np.mean((rows.sales[stretch] - last_mean) ** 2)))
    assert_allclose(study.table().df()[["rmse", "baseline_rmse"]].T, [errors, baselines])
    [axes] = study.chart().axes
    assert_allclose([line.get_ydata() for line in axes.lines], [errors, baselines])
    assert f"{errors[0]:.4g}" in repr(study) and "<svg" in study._repr_html_()
