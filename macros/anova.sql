{#-
  One row per group and predictor or interaction: the Wald test that the terms that involve it are all 0, and the
  largest of their VIFs. `tests` maps other names to lists of terms, and replaces those rows.
-#}
{% macro anova(fit, tests=none) %}
  {% if dbt_ols._stand_in() %}{% do return(dbt_ols._stand_in()) %}{% endif %}
  {% set spec = dbt_ols._question_specification('anova', fit, kwargs) %}
  {% do dbt_ols._check_tests(tests) if tests is not none else none %}

  {% set model = dbt_ols._ask_about_terms(spec, fit, wants='squares is_zero ' ~ ('term' if tests else 'part_names')) %}
  {% set tested = dbt_ols._test_blocks(
    dbt_ols._named_blocks(spec, model, tests) if tests else dbt_ols._predictor_blocks(model)
  ) %}
  {% do return(dbt_ols._finish(spec, dbt_ols._with_f_p_value(tested, 'f_statistic', 'n_tested', 'test_df', 'tail'), {
    'predictor': 'question',
    'df': 'cast(n_tested as bigint)',
    'df_test': 'cast(test_df as bigint)',
    'f_statistic': 'f_statistic',
    'p_value': 'if(is_certain, 0e0, tail)',
    'vif': 'vif',
    'fit_status': 'status',
  })) %}
{% endmacro %}
