{#-
  The user's expressions on `source`, as numbers.

  Out: the keys; input_N and number_N for predictor N, where a categorical's number is its level's
  position; the same for y and w, and cluster, where the verb has them; given_weight, if it is above zero.
  With `keeps_data`, the source's own columns come too and an unknown level is not an error.
-#}
{% macro _numbers(spec, query, source, keeps_data=false) %}
  {% set inputs = dict(zip(query.key_names, spec.groups)) %}
  {% set numbers = {} %}
  {% set labelled = {'y': spec.y, 'w': spec.weights} %}
  {% do labelled.update(dict(zip(spec.predictors | map(attribute='index'), spec.predictors))) %}
  {% for label, given in labelled.items() if given %}
    {% set column = '_ols_input_' ~ label %}
    {% if given.levels %}
      {% set number = dbt_ols._to_level(spec, column, given, is_strict=not keeps_data) %}
    {% else %}
      {% set number = dbt_ols._to_number(spec, column, given.name) %}
    {% endif %}
    {% do inputs.update({'input_' ~ label: given}) %}
    {% do numbers.update({'number_' ~ label: number}) %}
  {% endfor %}
  {% do inputs.update({'cluster': spec.cluster} if spec.cluster else {}) %}

  {% set frame = dbt_ols._derive(dbt_ols._inputs(query, inputs, source, keeps_data), 'numbers', numbers) %}
  {% if not spec.weights %}
    {% do return(frame) %}
  {% endif %}
  {% set error = dbt_ols._raise(spec, [
    'the weight `' ~ spec.weights.name ~ '` is ', ['number_w'],
    '. Weights cannot be negative: correct the row or filter it out.',
  ]) %}
  {% do return(dbt_ols._derive(frame, 'weighted', {
    'given_weight': 'case when number_w > 0 then number_w when number_w < 0 then ' ~ error ~ ' end',
  })) %}
{% endmacro %}


{#-
  A column for each name → {sql} of `inputs`: the only place where the user's SQL is evaluated.
  `blank` is the NULL that Spark's conversions read in place of a column of the wrong type.
-#}
{% macro _inputs(query, inputs, source, keeps_data=false) %}
  {% set items = ['*'] if keeps_data else [] %}
  {% set named = dict(inputs, blank={'sql': 'null'}) %}
  {% for name, given in named.items() %}
    {% do items.append(given.sql ~ ' as _ols_' ~ name) %}
  {% endfor %}
  {% do return(dbt_ols._add_cte(query, 'inputs', dbt_ols._select(items, source), dict(zip(named, [''] * named | length)))) %}
{% endmacro %}


{#- Each slot's value on a row: the number itself, or 1 or 0 for a level. -#}
{% macro _slot_values(slots) %}
  {% set values = [] %}
  {% for slot in slots %}
    {% set number = 'number_' ~ slot.predictor.index %}
    {% do values.append('cast(' ~ number ~ ' = ' ~ slot.level ~ ' as double)' if slot.level else number) %}
  {% endfor %}
  {% do return(values) %}
{% endmacro %}


{#-
  The rows to fit, with a column for each of `slots`.

  Out: the keys, mask, value[i], and w if weighted.
  `mask` is 0 on a usable row and NULL on any other. Adding it blanks the whole row, so that every sum
  covers the same rows, while the row is still there to be counted.
-#}
{% macro _rows(spec, slots, data) %}
  {% set numbers = dbt_ols._numbers(spec, dbt_ols._new_query(spec, slots | length), data) %}
  {% set needed = numbers.columns | select('in', ['number_y', 'given_weight']) | list %}
  {% for predictor in spec.predictors %}
    {% do needed.append('number_' ~ predictor.index) %}
  {% endfor %}
  {% set is_usable = dbt_ols._is_finite(needed | join(' + ')) ~ (' and cluster is not null' if spec.cluster else '') %}
  {% set masked = dbt_ols._derive(numbers, 'masked', {'mask': 'case when ' ~ is_usable ~ ' then 0e0 end'}) %}

  {% set values = [] %}
  {% for value in dbt_ols._slot_values(slots) + ['number_y'] %}
    {% do values.append(value ~ ' + mask') %}
  {% endfor %}
  {% set columns = {'value[i]': values} %}
  {% do columns.update({'w': 'given_weight + mask'} if spec.weights else {}) %}
  {% do return(dbt_ols._streamed(dbt_ols._derive(masked, 'rows', columns))) %}
{% endmacro %}


{#- The factor that weights a formula on rows. -#}
{% macro _times_weight(spec) %}
  {% do return('w * ' if spec.weights else '') %}
{% endmacro %}
