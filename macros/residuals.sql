{#-
  Each row of `data` with its residual e and the classical diagnostics:

    leverage         h = w·z'(X'X)⁻¹z
    std_residual     r = e·sqrt(w / (1 − h)) / sigma
    cooks_distance   r²·h / ((1 − h)·rank)
-#}
{% macro residuals(fit, data, y, x, group_by=[], categorical={}, weights=none, prefix='') %}
  {% if not execute %}{% do return('(select 1)') %}{% endif %}
  {% set spec = dbt_ols._specification('residuals', x, group_by, categorical, y, weights) %}

  {#- `0 * e` blanks the leverage of a row that has no residual. -#}
  {% set leverages = dbt_ols._derive(dbt_ols._score(spec, fit, data), 'leverages', {
    'predicted': 'anchor[y] + predicted_gap',
    'h': dbt_ols._finite_or_null('abs(w * spread) + 0 * e'),
  }) %}
  {% set standardised = dbt_ols._derive(leverages, 'standardised', {
    'r': 'case when 1 - h > least_slack and sigma > 0 then e * sqrt(w / (1 - h)) / sigma end',
  }) %}

  {% set percent = dbt_ols._finite_or_null('100 * number_y / predicted') %}
  {% do return(dbt_ols._scored_table(spec, standardised, data, {
    'predicted': 'predicted',
    'residual': 'e',
    'percent_of_predicted': 'case when predicted > 0 then ' ~ percent ~ ' end',
    'leverage': 'h',
    'std_residual': dbt_ols._finite_or_null('r'),
    'cooks_distance': dbt_ols._finite_or_null('r * r * h / nullif((1 - h) * rank, 0)'),
  }, dbt_ols._prefix('residuals', prefix))) %}
{% endmacro %}
