{#-
  One row per group and term of a fit, with its t test. `adjust` allows for testing each term in many groups.
  `details` adds the test's degrees of freedom, and the term's predictor and level.
-#}
{% macro coefficients(fit, level=0.95, adjust=none, details=false) %}
  {% if dbt_ols._stand_in() %}{% do return(dbt_ols._stand_in()) %}{% endif %}
  {% if details is not boolean %}
    {% do dbt_ols._refuse('coefficients', 'details', details, 'Use true or false, without quotes.') %}
  {% endif %}
  {% set extra = {'df_test': 'cast(df as bigint)', 'predictor': 'term_predictor', 'level': 'term_level'}
    if details else {} %}
  {% set spec = dbt_ols._question_specification('coefficients', fit, kwargs, extra | list) %}
  {% set adjust = dbt_ols._adjustment('coefficients', adjust) %}

  {% set wants = 'part part_names label left_slot right_slot term_index' if details else '' %}
  {% set model = dbt_ols._ask(spec, fit, wants=wants) %}
  {% set terms = dbt_ols._derive(dbt_ols._term_rows(model, details), 'freedom', {'df': 'nullif(term_df, 0)'}) %}
  {% set tested, columns = dbt_ols._t_test(
    dbt_ols._with_t_critical(terms, dbt_ols._level('coefficients', level), 'df', 't_critical')
  ) %}
  {% do columns.update(dict(extra, p_adjusted='p_adjusted') if adjust else extra) %}
  {% do return(dbt_ols._finish(spec, dbt_ols._with_adjusted(tested, adjust, 'term') if adjust else tested, dict(
    columns,
    term='term', term_index='cast(term_index as bigint)', reference_level='reference_level', n_obs='n_obs',
    fit_status='status',
  ))) %}
{% endmacro %}
