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
  {% for n, level in dbt_ols._column_inputs(spec) %}
    {% do values.append(('cast(number_{} = {} as double)'.format(n, level) if level else 'number_' ~ n) ~ ' + mask') %}
  {% endfor %}
  {% set columns = dict({'value[i]': values}, **({'w': factors | join(' * ') ~ ' + mask'} if factors else {})) %}
  {% do return(dbt_ols._derive(dict(masked, listed=dbt_ols._is_too_wide(masked.size)), 'values', columns)) %}
{% endmacro %}


{#- For each cell of a row, the label of its input, and its level or none. -#}
{% macro _column_inputs(spec) %}
  {% set inputs = [] %}
  {% for index in spec.columns %}
    {% do inputs.append((spec.terms[index - 1].predictor.index, spec.terms[index - 1].level)) %}
  {% endfor %}
  {% do return(inputs + [('y', none)]) %}
{% endmacro %}


{#- Adds rest[i], so that value[i] + rest[i] is what the user supplied. `is_needed` is as in `_rest`. -#}
{% macro _with_rests(rows, inputs, is_needed=none) %}
  {% set rests = [] %}
  {% for n, level in inputs %}
    {% set input = rows.query.prefix ~ 'input_' ~ n %}
    {% do rests.append('0e0' if level else dbt_ols._rest(rows.query.engine, input, n, is_needed)) %}
  {% endfor %}
  {% do return(dbt_ols._derive(rows, 'rests', {'rest[i]': rests})) %}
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
