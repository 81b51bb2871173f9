{#-
  The user's expressions on `source`, as numbers. With `keeps_columns`, the source's own columns come too.

    the keys                      of the groups
    level_N, cluster_N, period    each absorbed effect, each cluster, and any order. NaN and infinity are NULL.
    number_N and others           as in sql/values.sql, for each predictor N, and y, w (weights) and f (frequency)
    code_N, text_N                for a category N, whose number_N is the place of its level. With `keeps_columns`
                                  it has none yet: a verb that scores finds the levels in the fit.
-#}
{% macro _numbers(spec, query, source, keeps_columns=false) %}
  {% set labels = dict(zip(['level_1', 'level_2'], spec.absorb)) %}
  {% do labels.update(dict(zip(['cluster_1', 'cluster_2'], spec.clusters))) %}
  {% do labels.update({'period': spec.order} if spec.order else {}) %}
  {% set expressions = dict(zip(query.key_names, spec.groups), **labels) %}
  {% set parts, numbers, ticks = {}, {}, {} %}
  {% for name in labels %}
    {% do parts.update({name: dbt_ols._label_or_null(name)}) %}
  {% endfor %}

  {% for name in dbt_ols._level_names(spec) if keeps_columns %}
    {% do ticks.update({name: 'stored_value(' ~ name ~ ')'}) %}
  {% endfor %}

  {% set numbered = dict(zip(spec.predictors | map(attribute='index') | map('string'), spec.predictors)) %}
  {% do numbered.update({'y': spec.y, 'w': spec.weights, 'f': spec.frequency}) %}
  {% for n, given in numbered.items() if given %}
    {% set input = 'input_' ~ n %}
    {% do expressions.update({input: given}) %}
    {% if not given.levels %}
      {% do parts.update({'micros_' ~ n: 'micros(' ~ input ~ ')'}) %}
      {% do numbers.update({'number_' ~ n: dbt_ols._number_of(spec, n, given.name, n not in 'ywf')}) %}
      {% do ticks.update({} if n in 'wf' else {'tick_' ~ n: dbt_ols._tick_of(n)}) %}
    {% else %}
      {% do parts.update(dbt_ols._level_parts(n)) %}
      {% do numbers.update({} if keeps_columns else {'number_' ~ n: dbt_ols._to_level(spec, input, given)}) %}
    {% endif %}
  {% endfor %}

  {% set inputs = dbt_ols._inputs(query, expressions, source, keeps_columns) %}
  {% set split = dbt_ols._derive(inputs, 'parts', parts, where=dbt_ols._order_guard(spec, inputs)) %}
  {% set converted = dbt_ols._derive(split, 'numbers', numbers) %}
  {% set ticked = dbt_ols._derive(converted, 'ticks', dict(ticks, **dbt_ols._given_weights(spec))) %}
  {% do return(dbt_ols._for_curves(spec, ticked)) %}
{% endmacro %}


{#- The formula for a label of any type. NaN and infinity stand for a missing one. -#}
{% macro _label_or_null(column) %}
  {% do return('if(is_float({0}) and not is_finite(from_number({0})), null, {0})'.format(column)) %}
{% endmacro %}


{#- The labels of the inputs whose kinds are stored: the predictors, in an order that readers share, then y. -#}
{% macro _recorded_inputs(spec) %}
  {% set predictors = spec.predictors | sort(attribute='id', case_sensitive=true) %}
  {% do return(predictors | map(attribute='index') | list + (['y'] if spec.y else [])) %}
{% endmacro %}


{% macro _order_guard(spec, frame) %}
  {% do return(spec.order and dbt_ols._guard([dbt_ols._not_text(spec, frame, 'period', spec.order.name)])) %}
{% endmacro %}


{% macro _not_text(spec, frame, column, name) %}
  {% do return(('is_text(' ~ column ~ ')', dbt_ols._raise(spec, [
    '`' ~ name ~ "` is text, in which '10' comes before '2'. Cast `order_by` to an integer or a date.",
  ]))) %}
{% endmacro %}


{#- The formulas for given_weight and given_copies, where the verb has them. Each is NULL unless it is above zero. -#}
{% macro _given_weights(spec) %}
  {% set columns = {} %}
  {% if spec.weights %}
    {% set error = dbt_ols._raise(spec, [
      'the weight `' ~ spec.weights.name ~ '` is ', ['number_w'],
      '. Weights cannot be negative: correct the row or filter it out.',
    ]) %}
    {% do columns.update({
      'given_weight': 'case when number_w > 0 then number_w when number_w < 0 then ' ~ error ~ ' end'
    }) %}
  {% endif %}
  {% if spec.frequency %}
    {% set error = dbt_ols._raise(spec, [
      'the frequency `' ~ spec.frequency.name ~ '` is ', ['number_f'],
      '. It must be a whole number of rows, 0 or more. For precision weights, use `weights`.',
    ]) %}
    {% do columns.update({'given_copies': 'case when isnan(number_f) or number_f = 0 then null
      when number_f not between 0 and LARGEST_WHOLE or number_f <> floor(number_f) then ' ~ error
      ~ ' else cast(number_f as bigint) end'}) %}
  {% endif %}
  {% do return(columns) %}
{% endmacro %}
