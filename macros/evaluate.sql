{#-
  How well a fit predicts each group of `data`, unweighted.

    R² = 1 − Σe² / Σ(y − ȳ)², uncentred without an intercept
-#}
{% macro evaluate(fit, data, y, x, group_by=[], categorical={}, weights=none, level=0.95) %}
  {% if dbt_ols._stand_in() %}{% do return(dbt_ols._stand_in()) %}{% endif %}
  {% set given = dict(y=y, x=x, group_by=group_by, categorical=categorical, weights=weights) %}
  {% set spec = dbt_ols._reader_specification('evaluate', fit, given, kwargs, only_if_given=['weights']) %}

  {% set scored, data_check, model = dbt_ols._score(spec, fit, data, dbt_ols._level('evaluate', level)) %}
  {% set totals = dbt_ols._error_totals(spec, scored, model.figures) %}
  {% set y_varies = 'y_square > ' ~ dbt_ols._value_rounding('y_mean * y_mean') %}
  {% do return(dbt_ols._finish(spec, totals, {
    'n_obs': 'n_obs',
    'n_dropped': 'n_rows - n_obs',
    'mean_abs_error': 'abs_errors / nullif(n_obs, 0)',
    'rmse': 'sqrt(square_errors / nullif(n_obs, 0))',
    'mean_error': 'errors / nullif(n_obs, 0)',
    'r_squared': 'case when ' ~ y_varies ~ ' then 1 - square_errors / n_obs / y_square end',
    'interval_coverage': 'n_covered / nullif(n_banded, 0)',
    'fit_status': "case when n_rows = 0 then 'no_rows' else coalesce(status, 'no_fit') end",
  }, spec.groups, where=data_check.where, also_reads=[data_check.name])) %}
{% endmacro %}
