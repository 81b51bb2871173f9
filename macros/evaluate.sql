{#-
  How well a fit predicts each group of `data`, unweighted.

    R² = 1 − Σe² / Σ(y − ȳ)², uncentred without an intercept
-#}
{% macro evaluate(fit, data, y, x, group_by=[], categorical={}, weights=none, level=0.95) %}
  {% if not execute %}{% do return('(select 1)') %}{% endif %}
  {% set spec = dbt_ols._specification('evaluate', x, group_by, categorical, y, weights) %}
  {% set scored = dbt_ols._score(spec, fit, data, dbt_ols._level('evaluate', level)) %}

  {% set errors = dbt_ols._derive(scored, 'errors', {
    'y_gap': 'number_y - anchor[y] + 0 * e',
    'is_covered': 'abs(e) <= ' ~ dbt_ols._prediction_half_width() ~ ' + tolerance',
  }) %}
  {% set sums = dbt_ols._aggregate(errors, 'sums', {
    'n_rows': 'count(*)',
    'n_obs': 'count(e)',
    'mean_abs_error': 'avg(abs(e))',
    'mean_square': 'avg(e * e)',
    'mean_error': 'avg(e)',
    'y_mean': 'avg(y_gap) + any_value(anchor[y])',
    'y_variance': 'var_pop(y_gap)',
    'coverage': 'avg(cast(is_covered as double))',
    'is_centred': 'any_value(has_intercept)',
    'group_status': 'any_value(status)',
  }, errors.key_names) %}

  {#- `coverage` reads every input, so their checks run even under `count(*)`. -#}
  {% set too_large = dbt_ols._raise(spec, ['an error is too large to square. Correct the row or filter it out.']) %}
  {% set totals = dbt_ols._derive(sums, 'totals', {
    'y_square': 'y_variance + case when is_centred then 0 else y_mean * y_mean end',
  }, where=dbt_ols._guard([('mean_square + y_variance + coalesce(coverage, 0) > 1e200', too_large)])) %}

  {% set y_varies = 'y_square > ' ~ dbt_ols._value_rounding('y_mean * y_mean') %}
  {% set columns = dbt_ols._outputs(totals, {
    'n_obs': 'n_obs',
    'n_dropped': 'n_rows - n_obs',
    'mean_abs_error': 'mean_abs_error',
    'rmse': 'sqrt(mean_square)',
    'mean_error': 'mean_error',
    'r_squared': 'case when ' ~ y_varies ~ ' then 1 - mean_square / y_square end',
    'interval_coverage': 'coverage',
    'fit_status': "coalesce(group_status, case when n_rows = 0 then 'no_rows' else 'no_fit' end)",
  }) %}
  {% do return(dbt_ols._finish(totals, dbt_ols._group_outputs(totals, spec.groups) + columns)) %}
{% endmacro %}
