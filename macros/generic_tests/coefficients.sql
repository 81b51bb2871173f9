{% test coefficient_near(model, term, value, tolerance) %}
  {% set term = dbt_ols._test_term('coefficient_near', term) %}
  {% set value = dbt_ols._test_number('coefficient_near', 'value', value) %}
  {% set tolerance = dbt_ols._test_number('coefficient_near', 'tolerance', tolerance) %}
  {{ dbt_ols._failing_rows('coefficient_near', model, ['abs(estimate - ' ~ value ~ ') <= ' ~ tolerance], term) }}
{% endtest %}


{% test coefficient_between(model, term, min_value=none, max_value=none) %}
  {% set term = dbt_ols._test_term('coefficient_between', term) %}
  {% if min_value is none and max_value is none %}
    {% do dbt_ols._refuse('coefficient_between', 'min_value', none, 'Give `min_value`, `max_value` or both.') %}
  {% endif %}
  {{ dbt_ols._failing_rows('coefficient_between', model, [
    'estimate >= ' ~ dbt_ols._test_number('coefficient_between', 'min_value', min_value) if min_value is not none,
    'estimate <= ' ~ dbt_ols._test_number('coefficient_between', 'max_value', max_value) if max_value is not none,
  ], term) }}
{% endtest %}


{% test coefficient_significant(model, term, alpha=0.05) %}
  {% set term = dbt_ols._test_term('coefficient_significant', term) %}
  {% set limit = dbt_ols._test_number('coefficient_significant', 'alpha', alpha) %}
  {% if alpha | float <= 0 or alpha | float >= 1 %}
    {% set remedy = 'Use a number strictly between 0 and 1, such as 0.05.' %}
    {% do dbt_ols._refuse('coefficient_significant', 'alpha', alpha, remedy) %}
  {% endif %}
  {{ dbt_ols._failing_rows('coefficient_significant', model, ['p_value < ' ~ limit], term) }}
{% endtest %}
