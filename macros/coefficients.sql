{#- One row per group and term of a fit, with its t test. `adjust` allows for testing each term in many groups. -#}
{% macro coefficients(fit, level=0.95, adjust=none) %}
  {% if dbt_ols._stand_in() %}{% do return(dbt_ols._stand_in()) %}{% endif %}
  {% set spec = dbt_ols._question_specification('coefficients', fit, kwargs) %}
  {% set adjust = dbt_ols._adjustment('coefficients', adjust) %}

  {% set terms = dbt_ols._derive(
    dbt_ols._ask(spec, fit, level), 'terms', {'entry': 'each(terms)'}, drop=['terms']
  ) %}
  {% set tested, columns = dbt_ols._t_test(dbt_ols._derive(terms, 'estimates', {
    'estimate': 'entry.estimate', 'std_error': 'entry.std_error', 'is_zero': 'entry.is_zero',
  })) %}
  {% do columns.update({'p_adjusted': 'p_adjusted'} if adjust else {}) %}
  {% do return(dbt_ols._finish(spec, dbt_ols._with_adjusted(tested, adjust, 'entry.term') if adjust else tested, dict(
    columns,
    term='entry.term', term_index='cast(entry.term_index as bigint)', reference_level='entry.reference_level',
    n_obs='n_obs', fit_status='status',
  ))) %}
{% endmacro %}
