{#-
  The rule behind `compare`, `slopes` and `line`: set some predictors, leave the rest as they were in each fitted row,
  and average. A term has at most two factors, so its average is the product of each factor's setting or mean.

  `settings` is a list of (part, value), two formulas: a predictor's place in part_names, and its column k's value.
-#}


{#- Adds base and weight[k], for the average prediction under the `settings`. -#}
{% macro _weights_at(frame, settings) %}
  {% set averaged = dbt_ols._with_averages(frame, settings) %}
  {% do return(dbt_ols._derive(averaged, 'weights', {'base': '1e0', 'weight[k]': 'case
    when term_index[k] is null then 0e0
    when average[k] is not null then average[k] - anchor[k] - mean_gap[k]
    when has_intercept then 0e0
    else mean[k] end'})) %}
{% endmacro %}


{#-
  Adds base and weight[k], for a change in that average. The first setting gives how much each column of its predictor
  changes, as a derivative or a difference. Terms that do not involve that predictor do not change.
-#}
{% macro _weights_of_change(frame, settings) %}
  {% set changes = 'term_index[k] > 0 and ' ~ dbt_ols._involves(settings[0][0]) %}
  {% do return(dbt_ols._derive(dbt_ols._with_averages(frame, settings), 'weights', {
    'base': '0e0', 'weight[k]': 'if(' ~ changes ~ ', average[k], 0e0)',
  })) %}
{% endmacro %}


{#- Adds average[k], each term's under the `settings`. It is NULL for a term that they leave as it was. -#}
{% macro _with_averages(frame, settings) %}
  {% do dbt_ols._stage(frame, 'mean[i] part[k] left_slot[k] right_slot[k]') %}
  {% set branches = [] %}
  {% for part, value in settings %}
    {% do branches.append('when ' ~ part ~ ' then ' ~ value) %}
  {% endfor %}
  {% set fixed = dbt_ols._derive(frame, 'settings', {'setting[k]': 'case part[k] ' ~ branches | join(' ') ~ ' end'}) %}
  {% set left, right = 'item(setting, left_slot[k])', 'item(setting, right_slot[k])' %}
  {% do return(dbt_ols._derive(fixed, 'averages', {'average[k]': 'case
    when left_slot[k] is null then setting[k]
    when coalesce({0}, {1}) is not null
      then coalesce({0}, item(mean, left_slot[k])) * coalesce({1}, item(mean, right_slot[k])) end'.format(left, right)
  })) %}
{% endmacro %}


{#- The formula for whether slot k belongs to a `part`, or has it as a factor. -#}
{% macro _involves(part) %}
  {% do return(
    '({0} = part[k] or {0} = item(part, left_slot[k]) or {0} = item(part, right_slot[k]))'.format(part)
  ) %}
{% endmacro %}


{#- The setting of the category that has the slot `level`, to that level. -#}
{% macro _level_setting(level) %}
  {% do return(('part[' ~ level ~ ']', 'indicator(k = ' ~ level ~ ')')) %}
{% endmacro %}


{#- The setting of the number at `part` to x. `basis` is the macro `_basis`, or `_basis_slope` for derivatives. -#}
{% macro _number_setting(part, basis) %}
  {% set constants = ['constant_1[k]', 'constant_2[k]', 'constant_3[k]'] %}
  {% set branches = [] %}
  {% for kind in ['line', 'power', 'bend', 'spline', 'sin', 'cos'] %}
    {% do branches.append("when '" ~ kind ~ "' then " ~ basis(kind, 'x', constants)) %}
  {% endfor %}
  {% do return((part, 'case kind[k] ' ~ branches | join(' ') ~ ' end')) %}
{% endmacro %}
