{#- For each group, checks of a fit on the rows that it was made from. -#}
{% macro diagnose(fit, data, order_by=none, y=none, x=none) %}
  {% if dbt_ols._stand_in() %}{% do return(dbt_ols._stand_in()) %}{% endif %}
  {% set given = dict(y=y, x=x, order_by=none if x is none else order_by) %}
  {% set spec = dbt_ols._reader_specification('diagnose', fit, given, kwargs) %}
  {% set spec = dict(spec, order=none if order_by is none else dbt_ols._expression('diagnose', 'order_by', order_by)) %}

  {% set scored, data_check, model = dbt_ols._score(spec, fit, data) %}
  {% set checks = dbt_ols._residual_checks(spec, dbt_ols._with_diagnostics(spec, scored), model) %}
  {% do return(dbt_ols._finish(spec, checks, {
    'n_obs': 'n_obs',
    'breusch_pagan_p': 'breusch_pagan_p',
    'skewness': 'skewness',
    'kurtosis': 'kurtosis',
    'jarque_bera_p': 'exp(-n_obs / 12e0 * (skewness * skewness + (kurtosis - 3) * (kurtosis - 3) / 4))',
    'durbin_watson': 'durbin_watson',
    'max_cooks_distance': 'max_cooks_distance',
    'loo_rmse': 'loo_rmse',
    'fit_status': "coalesce(status, case when n_rows = 0 then 'no_rows' else 'no_fit' end)",
  }, spec.groups, where=data_check.where, also_reads=[data_check.name])) %}
{% endmacro %}
