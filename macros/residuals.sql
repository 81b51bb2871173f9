{#- Each row of `data` with its residual and the classical diagnostics. -#}
{% macro residuals(fit, data, y=none, x=none, group_by=[], categorical={}, weights=none, prefix='') %}
  {% if dbt_ols._stand_in() %}{% do return(dbt_ols._stand_in()) %}{% endif %}
  {% set given = dict(y=y, x=x, group_by=group_by, categorical=categorical, weights=weights) %}
  {% set spec = dbt_ols._reader_specification('residuals', fit, given, kwargs) %}

  {% set scored, data_check, model = dbt_ols._score(spec, fit, data, added=dbt_ols._added_names('residuals', prefix)) %}
  {% set predicted = '(anchor[y] + predicted_gap)' %}
  {% do return(dbt_ols._scored_table(spec, dbt_ols._with_diagnostics(spec, scored), data_check, {
    'predicted': predicted,
    'residual': 'e',
    'percent_of_predicted': 'case when ' ~ predicted ~ ' > 0 then '
      ~ dbt_ols._finite_or_null('100 * value[y] / ' ~ predicted) ~ ' end',
    'leverage': 'leverage',
    'std_residual': 'std_residual',
    'cooks_distance': 'cooks_distance',
  }, prefix)) %}
{% endmacro %}
