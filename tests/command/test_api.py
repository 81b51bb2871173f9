"""`dbt_ols.fit` in Python, against statsmodels and against what dbt compiles."""

import doctest
import gc
import html
import re
import sys

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import statsmodels.formula.api as smf
from numpy.testing import assert_allclose
from pytest import approx
from statsmodels.stats.anova import anova_lm
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.stattools import durbin_watson

import dbt_ols
from dbt_ols import macros
from support.command import call
from support.project import REPO
from support.warehouse import DuckDB


@pytest.fixture
def sales():
    random = np.random.default_rng(2)
    frame = pd.DataFrame(
        {
            "product": random.choice(["tea", "jam"], 120),
            "price": random.uniform(1, 9, 120),
            "size": random.choice([2, 10, 30], 120),
            "shop": random.integers(0, 8, 120),
            "volume": random.integers(1, 5, 120),
            "day": np.arange(120),
        }
    )
    noise = random.normal(size=120)
    return frame.assign(units=50 - 8 * np.log(frame.price) + frame["size"] / 3 + frame.shop + noise)


def saved(frame, path):
    getattr(frame, f"to_{path.suffix[1:]}")(path, index=False)
    return path


FORMS = {
    "pandas": lambda frame, _: frame,
    "polars": lambda frame, _: pl.from_pandas(frame),
    "lazy polars": lambda frame, _: pl.from_pandas(frame).lazy(),
    "arrow": lambda frame, _: pa.table(frame),
    "arrow stream": lambda frame, _: pa.table(frame).to_reader(),
    "relation": lambda frame, _: duckdb.connect().from_df(frame),
    "csv": lambda frame, folder: str(saved(frame, folder / f"{len(frame)}.csv")),
    "parquet": lambda frame, folder: saved(frame, folder / f"{len(frame)}.parquet"),
}


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
def test_every_form_of_data_is_fitted_and_scored(sales, tmp_path, form):
    model = {"x": {"log_price": "ln(price)"}, "categorical": "size", "group_by": "product"}
    fit = dbt_ols.fit(form(sales, tmp_path), y="units", **model)
    tea = sales[sales["product"] == "tea"]
    expected = smf.ols("units ~ np.log(price) + C(size)", tea).fit()

    found = fit.coefficients().df().query("product == 'tea'")
    assert list(found.term) == ["intercept", "log_price", "size=10", "size=30"]
    assert_allclose(found.estimate, expected.params.iloc[[0, 3, 1, 2]])
    assert_allclose(found.p_value, expected.pvalues.iloc[[0, 3, 1, 2]])
    assert_allclose(fit.residuals().df().query("product == 'tea'").residual, expected.resid)

    plans = tea.assign(price=tea.price + 1).drop(columns="units").head(7).reset_index(drop=True)
    scored = fit.predict(form(plans, tmp_path), level=0.8).df()
    assert list(scored.columns[:7]) == [*plans.columns, "predicted"]
    assert_allclose(scored.pred_low, expected.get_prediction(plans).summary_frame(0.2).obs_ci_lower)


CALLS = [
    "fit('t', y='y', x={'a': 'ln(a)', 'k': 'k'}, group_by='g', categorical={'k': ['n', 's']})",
    "fit('t', 'y', ['a', 'b', 'c', 'd', 'e', 'f', 'g'], weights='w', std_errors='hc3')",
    "fit('t', 'y', 'a', absorb=['s', 'w'], cluster=['s', 'w'], frequency='n')",
    "coefficients('f', level=0.9)",
    "compare('f', by='k')",
    "line('f', ahead='2 weeks')",
    "predict('f', 't', x='a', group_by='g')",
    "residuals('f', 't', y='y', x='a', weights='w')",
    "evaluate('f', 't', y='y', x='a')",
]


def test_the_sql_is_what_dbt_compiles(sales, tmp_path):
    fit = dbt_ols.fit(sales, y="units", x="ln(price)", cluster="shop")
    fitted = f"fit('{fit.rows.name}', y='units', x='ln(price)', cluster='shop')"
    model = "\n".join(f"select * from {{{{ dbt_ols.{text} }}}}" for text in [*CALLS, fitted])
    compiled = DuckDB(tmp_path).compile_with_dbt(model, "view")
    assert compiled == macros.Macros().render(model) and compiled.endswith(fit.sql)


def test_the_same_fit_of_new_rows_renders_nothing_again(sales, monkeypatch):
    dbt_ols.fit(sales, "units", "price").coefficients()
    monkeypatch.setattr(macros, "call", None)
    rows = sales.head(30)
    found = dbt_ols.fit(rows, "units", "price").coefficients().df()
    assert_allclose(found.estimate, np.polyfit(rows.price, rows.units, 1)[::-1])


def test_scored_rows_keep_their_order():
    i = np.arange(300_000)
    rows = pd.DataFrame({"g": i * 7919 % 1000, "x": i})
    fit = dbt_ols.fit(rows.assign(y=rows.x + rows.g), "y", "x", group_by="g")
    assert_allclose(fit.predict(rows.head(500)).df().predicted, (rows.x + rows.g)[:500], atol=1e-6)
    assert_allclose(fit.residuals().df().predicted, rows.x + rows.g, atol=1e-6)


def test_new_rows_have_weights_only_if_they_are_passed(sales):
    fit = dbt_ols.fit(sales, "units", "price", weights="volume")
    expected = smf.wls("units ~ price", sales, weights=sales.volume).fit()
    assert fit.predict(sales[["price"]]).df().pred_low.isna().all()
    bands = expected.get_prediction(sales, weights=sales.volume).summary_frame()
    assert_allclose(fit.predict(sales, weights="volume").df().pred_low, bands.obs_ci_lower)
    assert fit.residuals().df().leverage.sum() == approx(2)
    [rmse] = fit.evaluate(sales[["price", "units"]]).df().rmse
    assert rmse == approx(np.sqrt(np.mean(expected.resid**2)))


def test_the_questions_to_a_fit(sales):
    fit = dbt_ols.fit(sales, "units", ["size", "price"], categorical="size")
    expected = smf.ols("units ~ C(size) + price", sales).fit()
    tests = expected.t_test([[0, 1, 0, 0], [0, 0, 1, 0], [0, -1, 1, 0]])

    compared = fit.compare("size", pairs="all", adjust="bh", level=0.9).df()
    assert_allclose(compared.conf_low, tests.conf_int(0.1)[:, 0])
    assert_allclose(compared.p_adjusted, multipletests(tests.pvalue, method="fdr_bh")[1])
    contrasts = {"up": {"size=30": 1}, "gap": {"size=30": 1, "size=10": -1}}
    assert_allclose(fit.contrast(contrasts).df().std_error, tests.sd[1:])
    assert_allclose(fit.anova().df().f_statistic, anova_lm(expected, typ=2).F[:2])
    [statistic] = fit.diagnose(order_by="day").df().durbin_watson
    assert statistic == approx(durbin_watson(expected.resid))


def test_a_line_ahead_and_adjusted_p_values(sales):
    fit = dbt_ols.fit(sales, "units", "day")
    line = fit.line(points=3, ahead=11).df()
    assert_allclose(line.predicted, np.polyval(np.polyfit(sales.day, sales.units, 1), [0, 65, 130]))
    by_shop = dbt_ols.fit(sales, "units", "day", group_by="shop").coefficients(adjust="holm").df()
    p = [smf.ols("units ~ day", rows).fit().pvalues.day for _, rows in sales.groupby("shop")]
    assert_allclose(by_shop.query("term == 'day'").p_adjusted, multipletests(p, method="holm")[1])


def test_absorbed_effects_are_listed_and_predicted_with(sales):
    fit = dbt_ols.fit(sales, "units", "price", absorb="shop")
    expected = smf.ols("units ~ 0 + C(shop) + price", sales).fit()
    assert_allclose(fit.effects().df().estimate, expected.params[:8])
    assert_allclose(fit.predict(sales[["shop", "price"]]).df().predicted, expected.fittedvalues)


@pytest.mark.every_platform
@pytest.mark.dbt_core_only
def test_the_examples_in_the_manual_print_what_it_shows(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "seeds").symlink_to(REPO / "seeds")
    manual = (REPO / "docs/python.md").read_text(encoding="utf-8")
    # doctest ends an output at a blank line, and the page ends it at a fence or the next prompt.
    manual = re.sub(r"\n\n(?=─)", "\n<BLANKLINE>\n", manual).replace("\n```\n", "\n\n")
    examples = doctest.DocTestParser().get_doctest(manual, {}, "python.md", None, 0)
    failed, attempted = doctest.DocTestRunner().run(examples)
    assert (failed, attempted) == (0, manual.count(">>> "))


def test_levels_may_be_listed_or_given_a_reference(sales):
    expected = smf.ols("units ~ C(size, Treatment(10))", sales).fit().params
    floats = sales.astype({"size": float})
    for fit in (
        dbt_ols.fit(sales, "units", categorical={"size": np.array([10, 2, 30])}),
        dbt_ols.fit(floats, "units", categorical=["size"], reference={"size": 10}),
    ):
        found = fit.coefficients().df()
        assert list(found.term) == ["intercept", "size=2", "size=30"]
        assert_allclose(found.estimate, expected)
        assert fit.predict(sales).df().predicted.notna().all()


def test_a_file_is_scored_with_the_types_that_were_fitted(sales, tmp_path):
    fit = dbt_ols.fit(sales, "units", "price", group_by="shop")
    (tmp_path / "plans.csv").write_text("shop;price\n3;2,500\n")
    [predicted] = fit.predict(dbt_ols.File(tmp_path / "plans.csv", decimal=",")).df().predicted
    line = np.polyfit(*sales.query("shop == 3")[["price", "units"]].T.to_numpy(), 1)
    assert predicted == approx(np.polyval(line, 2.5))
    with pytest.raises(dbt_ols.Error, match=r"'2,500' can be read in two ways. Pass decimal=','"):
        fit.predict(tmp_path / "plans.csv")


def test_a_fit_outlives_edits_to_its_frame_and_a_result_outlives_its_fit(sales):
    expected = smf.ols("units ~ price", sales).fit().resid
    fit = dbt_ols.fit(sales, "units", "price")
    sales["price"] *= 2
    residuals = fit.residuals()
    del fit
    gc.collect()
    assert_allclose(residuals.df().residual, expected)


def test_fits_on_the_users_connection_use_its_macros_and_leave_its_file_alone(sales, tmp_path):
    with duckdb.connect(tmp_path / "shop.duckdb") as connection:
        connection.execute("create table t as from sales; create macro half(a) as a / 2")
    with duckdb.connect(tmp_path / "shop.duckdb", read_only=True) as connection:
        rows = connection.table("t")
        fits = [dbt_ols.fit(rows, "units", x, connection=connection) for x in ("half(day)", "day")]
        slope = np.polyfit(sales.day, sales.units, 1)[0]
        assert [fit.table().df().slope[0] for fit in fits] == approx([2 * slope, slope])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"x": "prize"}, "'prize' is not a column. The columns are 'product', 'price'"),
        ({"x": "lg(price, 1, 2)"}, "nor a valid expression"),
        ({"x": []}, "give a predictor"),
        ({"x": [1]}, "`x` is of type int"),
        ({"x": "product"}, "`product` holds.*`categorical`"),
        ({"weights": np.ones(120)}, "`weights` is of type ndarray"),
        ({"std_errors": "robust"}, "Choose one of classical"),
        ({"categorical": {"product": "tea"}}, "reference={'product': 'tea'}"),
        ({"data": {"units": [1]}}, "the data is of type dict"),
        ({"data": pd.Series([1])}, "the data is of type Series"),
        ({"data": "none.csv"}, "none.csv is not a file"),
    ],
)
def test_a_wrong_call_is_one_line_with_the_remedy(sales, arguments, message):
    with pytest.raises(dbt_ols.Error, match=message) as raised:
        dbt_ols.fit(**{"data": sales, "y": "units", "x": "price"} | arguments)
    assert "\n" not in str(raised.value)


def test_a_fit_prints_its_table_and_shows_its_report_in_a_notebook(sales, tmp_path):
    fit = dbt_ols.fit(sales.assign(product='"><b>'), "units", "price", group_by="product")
    slope = f"{np.polyfit(sales.price, sales.units, 1)[0]:.6g}"
    assert slope in repr(fit)
    fit.report(tmp_path / "page.html")
    page = (tmp_path / "page.html").read_text(encoding="utf-8")
    assert slope in page and "<b>" not in page
    assert html.unescape(fit._repr_html_().split('srcdoc="')[1].split('"')[0]) == page


def test_importing_the_package_and_fitting_load_only_what_they_need(tmp_path):
    (tmp_path / "d.csv").write_text("x,y\n1,2\n2,3\n3,5\n")
    loaded = "print(*{'dbt', 'duckdb', 'jinja2', 'matplotlib', 'pandas', 'scipy'} & {*sys.modules})"
    script = f"import sys, dbt_ols; {loaded}; repr(dbt_ols.fit('d.csv', 'y', 'x')); {loaded}"
    at_import, after_fit = call(sys.executable, "-c", script, cwd=tmp_path).splitlines()
    assert (at_import, set(after_fit.split())) == ("", {"duckdb", "jinja2"})


CTRL_C = """
import os, signal, socket, threading, duckdb, dbt_ols
connection = duckdb.connect(config={"threads": 1}).execute("set enable_progress_bar = false")
endless = connection.sql("select i % 7 as x, i % 11 as y from range(1e15::bigint) as numbers (i)")
few = endless.limit(9)
fitting = threading.Thread(target=lambda: print(dbt_ols.fit(few, "y", "x").table().shape[0]))
fitting.start()
fitting.join()
loop, wakeup = socket.socketpair()
wakeup.setblocking(False)
signal.set_wakeup_fd(wakeup.fileno())
signal.signal(signal.SIGUSR1, lambda *_: None)
threading.Timer(1, os.kill, [os.getpid(), signal.SIGUSR1]).start()
threading.Timer(3, os.kill, [os.getpid(), signal.SIGINT]).start()
try:
    dbt_ols.fit(endless, "y", "x", connection=connection)
except KeyboardInterrupt:
    print(dbt_ols.fit(few, "y", "x", connection=connection).table().shape[0])
print(set(loop.recv(9)) == {signal.SIGUSR1, signal.SIGINT})
"""


def test_only_ctrl_c_stops_a_fit_and_the_connection_and_an_event_loop_go_on():
    assert call(sys.executable, "-c", CTRL_C, timeout=60).split() == ["1", "1", "True"]
