{#- One row per group and predictor: the Wald test that its terms are all 0, and the largest of their VIFs. -#}
{% macro anova(fit) %}
  {% if dbt_ols._stand_in() %}{% do return(dbt_ols._stand_in()) %}{% endif %}
  {% set spec = dbt_ols._question_specification('anova', fit, kwargs) %}

  {% set model = dbt_ols._with_entries(spec, dbt_ols._ask(spec, fit, false, [dbt_ols._recorded_check(spec)])) %}
  {% set tested = dbt_ols._with_block_test(
    dbt_ols._predictor_blocks(spec, model), 'has_errors and (df >= n_tested or df >= n_obs - rank)'
  ) %}
  {% do return(dbt_ols._finish(spec, dbt_ols._with_f_p_value(tested, 'f_statistic', 'n_tested', 'df', 'tail'), {
    'predictor': 'predictor',
    'df': 'cast(n_tested as bigint)',
    'df_test': 'cast(df as bigint)',
    'f_statistic': 'f_statistic',
    'p_value': 'case when is_certain and has_errors then 0e0 else tail end',
    'vif': 'vif',
    'fit_status': 'status',
  })) %}
{% endmacro %}
