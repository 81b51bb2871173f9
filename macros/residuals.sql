{#-
  Each row of `data` with its residual e and the classical diagnostics:

    leverage h = w·z'(X'X)⁻¹z      std_residual r = e·sqrt(w / (1 − h)) / sigma      Cook's r²·h / ((1 − h)·rank)
-#}
{% macro residuals(fit, data, y, x, group_by=[], categorical={}, weights=none, prefix='') %}
  {% if not execute %}{% do return('(select 1)') %}{% endif %}
  {% set spec = dbt_ols._specification('residuals', x, group_by, categorical, y, weights) %}

  {% set levered = dbt_ols._derive(dbt_ols._score(spec, fit, data), 'levered', {
    'predicted': 'anchor[y] + rise',
    'h': dbt_ols._finite_or_null('abs(w * spread) + 0 * e'),
  }) %}
  {% set standardised = dbt_ols._derive(levered, 'standardised', {
    'r': 'case when 1 - h > least_slack and sigma > 0 then e * sqrt(w / (1 - h)) / sigma end',
  }) %}

  {% do return(dbt_ols._scored_table(spec, standardised, data, {
    'predicted': 'predicted',
    'residual': 'e',
    'percent_of_predicted': 'case when predicted > 0 then ' ~ dbt_ols._finite_or_null('100 * number_y / predicted') ~ ' end',
    'leverage': 'h',
    'std_residual': dbt_ols._finite_or_null('r'),
    'cooks_distance': dbt_ols._finite_or_null('r * r * h / nullif((1 - h) * rank, 0)'),
  }, dbt_ols._prefix('residuals', prefix))) %}
{% endmacro %}
