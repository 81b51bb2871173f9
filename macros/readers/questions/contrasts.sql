{#-
  A row for each group and contrast, with base and weight[k]; and fewest_df, among the terms that it names.
  The intercept is the height less Σ mean·slope.
-#}
{% macro _contrast_weights(spec, model, contrasts) %}
  {% set asked = dbt_ols._each_question(spec, model, contrasts, with_intercept=true) %}
  {% set numbers = [] %}
  {% for weights in contrasts.values() %}
    {% do numbers.append([]) %}
    {% for weight in weights.values() %}
      {% do numbers[-1].append(dbt_ols._double_literal(weight)) %}
    {% endfor %}
  {% endfor %}
  {% set weight_of = 'coalesce(item(asked_weights, place_of(asked_terms, {})), 0e0)' %}
  {% set listed = dbt_ols._derive(asked, 'numbers', {'asked_weights': dbt_ols._asked_list(numbers)}) %}
  {% set given = dbt_ols._derive(listed, 'given', {
    'given[k]': weight_of.format('term[k]'), 'base': weight_of.format("'intercept'"),
  }) %}

  {% set of_intercept = 'case when base <> 0 then if(intercept_error is null, 0e0, intercept_df) end' %}
  {% do return(dbt_ols._gives(dbt_ols._derive(given, 'weights', {
    'weight[k]': 'given[k] - base * anchor[k] - base * mean_gap[k]',
    'fewest_df': 'least(min{m where given[m] <> 0: own_df[m]}, ' ~ of_intercept ~ ')',
  }), 'question base weight[k] fewest_df')) %}
{% endmacro %}


{% macro _check_contrasts(contrasts) %}
  {% set remedy = "Map each name to weights on terms, as in {'gap': {'arm=B': 1, 'arm=A': -1}}." %}
  {% for weights in (contrasts.values() if contrasts is mapping and contrasts else [none]) %}
    {% if weights is not mapping or not weights %}
      {% do dbt_ols._refuse('contrast', 'contrasts', contrasts, remedy) %}
    {% endif %}
    {% for weight in weights.values() if not (dbt_ols._is_number(weight) and weight | abs <= 1e60) %}
      {% do dbt_ols._refuse('contrast', 'contrasts', contrasts, 'Give each term a number, without quotes.') %}
    {% endfor %}
  {% endfor %}
{% endmacro %}
