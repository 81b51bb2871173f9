"""A consumer's project with a model for each verb, and one figure of each from statsmodels."""

import numpy as np
import pandas as pd
import statsmodels.formula.api as smf
from statsmodels.stats.stattools import durbin_watson

_rng = np.random.default_rng(0)
ROWS = pd.DataFrame({"id": range(24), "arm": list("ab") * 12, "x": _rng.uniform(0, 9, 24).round(2)})
ROWS["y"] = (2 * ROWS.x + 3 * (ROWS.arm == "b") + _rng.normal(size=24)).round(2)

BOTH = smf.ols("y ~ x + arm", ROWS).fit()
LINE = smf.ols("y ~ x", ROWS).fit()
GAP = BOTH.params["arm[T.b]"]

DATA = "ref('points')"
TERMS = "y='y', x=['x', 'arm'], categorical={'arm': ['a', 'b']}"
# Six units have four periods each, and the first three are treated from the third.
PANEL = "y='y', unit='floor(id / 4)', period='id % 4', treated='id < 12 and id % 4 > 1'"
CHANGES = ROWS.y.to_numpy()[2::4] - ROWS.y.to_numpy()[1::4]

# Model → its call, an aggregate of its rows, and that aggregate's value.
MODELS = {
    "m_fit": (f"fit({DATA}, {TERMS})", "max(r_squared)", BOTH.rsquared),
    "m_coefficients": ("coefficients(ref('m_fit'))", "max(p_value)", BOTH.pvalues.max()),
    "m_predict": (f"predict(ref('m_fit'), {DATA})", "max(predicted)", BOTH.fittedvalues.max()),
    "m_residuals": (f"residuals(ref('m_fit'), {DATA})", "max(residual)", BOTH.resid.max()),
    "m_evaluate": (f"evaluate(ref('m_fit'), {DATA})", "max(rmse)", (BOTH.ssr / 24) ** 0.5),
    "m_explain": (f"explain(ref('m_fit'), {DATA})", "sum(contribution)", ROWS.y.sum()),
    "m_moments": (f"moments({DATA}, y='y', x='x', group_by='arm')", "max(n_obs)", 12),
    "m_fit_moments": ("fit_moments(ref('m_moments'))", "max(slope)", LINE.params["x"]),
    "m_absorbed": (f"fit({DATA}, y='y', x='x', absorb='arm')", "max(slope)", BOTH.params["x"]),
    "m_effects": ("effects(ref('m_absorbed'))", "max(estimate) - min(estimate)", GAP),
    "m_contrast": (
        "contrast(ref('m_fit'), {'sum': {'x': 1, 'arm=b': 1}})",
        "max(estimate)",
        BOTH.params["x"] + GAP,
    ),
    "m_compare": ("compare(ref('m_fit'), by='arm')", "max(std_error)", BOTH.bse["arm[T.b]"]),
    "m_anova": ("anova(ref('m_fit'))", "max(f_statistic)", BOTH.tvalues["x"] ** 2),
    "m_diagnose": (
        f"diagnose(ref('m_fit'), {DATA}, order_by='id')",
        "max(durbin_watson)",
        durbin_watson(BOTH.resid),
    ),
    "m_line": ("line(ref('m_fit_moments'), points=3)", "max(predicted)", LINE.fittedvalues.max()),
    "m_slopes": ("slopes(ref('m_fit'), of='x')", "max(estimate)", BOTH.params["x"]),
    "m_backtest": (
        f"backtest({DATA}, y='y', x='x', order_by='id', horizon=4, folds=1)",
        "max(total_error)",
        (ROWS.y - smf.ols("y ~ x", ROWS[:20]).fit().predict(ROWS))[20:].sum(),
    ),
    "m_event_study": (
        f"event_study({DATA}, {PANEL}, before=1, after=0)",
        "sum(estimate)",
        CHANGES[:3].mean() - CHANGES[3:].mean(),
    ),
    "m_nested": (
        f"coefficients(dbt_ols.fit({DATA}, y='y', x='x'))",
        "max(std_error)",
        LINE.bse.max(),
    ),
}


def write_every_verb(project, materialized):
    project.configure(models={"+materialized": materialized})
    project.write("seeds/points.csv", ROWS.to_csv(index=False))
    for name, (call, *_) in MODELS.items():
        wrapped = call.replace(", period=", ",\n    period=")  # To pass the linter's line length.
        project.write(f"models/{name}.sql", f"select *\nfrom\n    {{{{ dbt_ols.{wrapped} }}}}\n")
    return project
