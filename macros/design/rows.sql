{#-
  The rows to fit. They have `_numbers`, and:

    mask       0 on a usable row, and NULL on any other. Adding it blanks the whole row, so that every sum covers the
               same rows, while the row is still there to be counted.
    value[i]   the cells of sums/layout.sql, then y
    w          the product of the weight and the frequency, if there is either
-#}
{% macro _rows(spec, data) %}
  {% set query = dbt_ols._stage(dbt_ols._new_query(spec, spec.cells | length), '', 'rows',
    'The rows, as numbers. One with a missing value is masked: it is counted, but adds to no sum.'
  ) %}
  {% set numbers = dbt_ols._numbers(spec, query, dbt_ols._relation(spec.verb, 'data', data)) %}

  {% set weights = (['given_weight'] if spec.weights else []) + (['given_copies'] if spec.frequency else []) %}
  {% set needed = ['number_y'] + weights %}
  {% for predictor in spec.predictors %}
    {% do needed.append('number_' ~ predictor.index) %}
  {% endfor %}
  {% set tests = [dbt_ols._is_finite(needed | join(' + '))] %}
  {% for name in dbt_ols._level_names(spec) + dbt_ols._unit_names(spec) %}
    {% do tests.append(name ~ ' is not null') %}
  {% endfor %}
  {% set known = {'mask': 'if(' ~ tests | join(' and ') ~ ', 0e0, null)'} %}
  {% for part in spec.parts[spec.predictors | length:] if part.index in spec.sparse | map(attribute='index') %}
    {% do known.update({'number_' ~ part.index: dbt_ols._pair_number(*part.predictors)}) %}
  {% endfor %}
  {% set masked = dbt_ols._derive(numbers, 'masked', known) %}

  {% set values = [] %}
  {% for factors in dbt_ols._column_inputs(spec) %}
    {% do values.append(dbt_ols._term_value(factors) ~ ' + mask') %}
  {% endfor %}
  {% set columns = dict({'value[i]': values}, **({'w': weights | join(' * ') ~ ' + mask'} if weights else {})) %}
  {% do return(dbt_ols._gives(dbt_ols._derive(dbt_ols._as_rows(masked), 'values', columns), 'mask value[i]')) %}
{% endmacro %}


{#- The formula for the place of a row's levels among the pairs of two categories' levels. -#}
{% macro _pair_number(first, second) %}
  {% do return('number_{} + {} * (number_{} - 1)'.format(first.index, first.levels | length, second.index)) %}
{% endmacro %}


{#- The factors of each cell of a row's value[i]. -#}
{% macro _column_inputs(spec) %}
  {% do return(spec.cells | map(attribute='factors') | list + [dbt_ols._response_factors()]) %}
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
