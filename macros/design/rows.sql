{#-
  The rows to fit, with a cell for each of the terms that are columns.

  Adds mask, value[i], and w, if there are weights or a frequency: their product.
  `mask` is 0 on a usable row and NULL on any other. Adding it blanks the whole row, so that every sum
  covers the same rows, while the row is still there to be counted.
-#}
{% macro _rows(spec, data) %}
  {% set query = dbt_ols._stage(dbt_ols._new_query(spec, spec.columns | length), '', 'rows',
    'The rows, as numbers. One with a missing value is masked: it is counted, but adds to no sum.'
  ) %}
  {% set numbers = dbt_ols._numbers(spec, query, dbt_ols._relation(spec.verb, 'data', data)) %}

  {% set factors = (['given_weight'] if spec.weights else []) + (['given_copies'] if spec.frequency else []) %}
  {% set needed = ['number_y'] + factors %}
  {% for predictor in spec.predictors %}
    {% do needed.append('number_' ~ predictor.index) %}
  {% endfor %}
  {% set tests = [dbt_ols._is_finite(needed | join(' + '))] %}
  {% for name in dbt_ols._level_names(spec) + dbt_ols._unit_names(spec) %}
    {% do tests.append(name ~ ' is not null') %}
  {% endfor %}
  {% set masked = dbt_ols._derive(numbers, 'masked', {
    'mask': 'if(' ~ tests | join(' and ') ~ ', 0e0, null)'
  }) %}

  {% set values = [] %}
  {% for factors in dbt_ols._column_inputs(spec) %}
    {% do values.append(dbt_ols._term_value(factors) ~ ' + mask') %}
  {% endfor %}
  {% set columns = dict({'value[i]': values}, **({'w': factors | join(' * ') ~ ' + mask'} if factors else {})) %}
  {% do return(dbt_ols._derive(dict(masked, listed=dbt_ols._is_too_wide(masked.size)), 'values', columns)) %}
{% endmacro %}


{#- The factors of each cell of a row's value[i]. -#}
{% macro _column_inputs(spec) %}
  {% set inputs = [] %}
  {% for index in spec.columns %}
    {% do inputs.append(spec.terms[index - 1].factors) %}
  {% endfor %}
  {% do return(inputs + [dbt_ols._response_factors()]) %}
{% endmacro %}


{#- The columns that hold a row's absorbed levels. -#}
{% macro _level_names(spec) %}
  {% do return(['level_1', 'level_2'][:spec.absorb | length]) %}
{% endmacro %}


{#- The columns that say which rows' errors may be alike. -#}
{% macro _unit_names(spec) %}
  {% do return(['period'] if spec.order else ['cluster_1', 'cluster_2'][:spec.clusters | length]) %}
{% endmacro %}


{#- The factor that weights a formula on rows. -#}
{% macro _times_weight(spec) %}
  {% do return('w * ' if spec.weights or spec.frequency else '') %}
{% endmacro %}
