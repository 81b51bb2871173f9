{#- One row per group and named combination of terms, such as {'gap': {'arm=B': 1, 'arm=A': -1}}, with its t test. -#}
{% macro contrast(fit, contrasts, level=0.95) %}
  {% if dbt_ols._stand_in() %}{% do return(dbt_ols._stand_in()) %}{% endif %}
  {% set spec = dbt_ols._question_specification('contrast', fit, kwargs) %}

  {% set model = dbt_ols._with_entries(spec, dbt_ols._ask(spec, fit, level, [dbt_ols._recorded_check(spec)])) %}
  {% set combined = dbt_ols._derive(
    dbt_ols._contrast_weights(spec, model, contrasts), 'combined', dbt_ols._combination('factor')
  ) %}
  {% set tested, columns = dbt_ols._t_test(dbt_ols._where_known(combined)) %}
  {% do return(dbt_ols._finish(spec, tested, dict(columns, contrast='asked.name', fit_status='status'))) %}
{% endmacro %}
