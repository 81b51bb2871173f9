{#- One row per group and named combination of terms, such as {'gap': {'arm=B': 1, 'arm=A': -1}}, with its t test. -#}
{% macro contrast(fit, contrasts, level=0.95) %}
  {% if dbt_ols._stand_in() %}{% do return(dbt_ols._stand_in()) %}{% endif %}
  {% set spec = dbt_ols._question_specification('contrast', fit, kwargs) %}
  {% do dbt_ols._check_contrasts(contrasts) %}

  {% set model = dbt_ols._ask_about_terms(spec, fit, wants='term is_absorbed intercept_df intercept_error') %}
  {% set tested, columns = dbt_ols._test_combination(
    dbt_ols._contrast_weights(spec, model, contrasts), dbt_ols._level('contrast', level), 'fewest_df'
  ) %}
  {% do return(dbt_ols._finish(spec, tested, dict(columns, contrast='question', fit_status='status'))) %}
{% endmacro %}
