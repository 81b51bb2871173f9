{#- The formula for the part that a line runs along, and its checks. By default, it is the fit's only number. -#}
{% macro _line_axis(spec, predictor, ahead) %}
  {% set part = predictor.part if predictor else "first{m where kind[m] = 'line': part[m]}" %}
  {% set checks = dbt_ols._number_checks(spec, predictor, 'Give a category as `by`.') if predictor else [
    ("not any{m: kind[m] = 'line'}", dbt_ols._raise(spec, [
      'a line needs a numeric predictor, and the fit has none. For the mean at each level, use `compare`.',
    ])),
    ("sum{m: indicator(kind[m] = 'line')} > 1", dbt_ols._raise(spec, [
      'the fit has several numeric predictors: ',
      ["join_text(list{m in slot_order where kind[m] = 'line': item(part_names, part[m])}, ', ')"],
      '. Name one in `along`.',
    ])),
  ] %}
  {% set time_checks = dbt_ols._time_checks(spec, part, '`ahead` is ' ~ (ahead.given if ahead else '')) %}
  {% do return((part, checks + (time_checks if ahead and ahead.unit != 'step' else time_checks[:1]))) %}
{% endmacro %}


{#- A row for each of `points` values x of the number at `part`, whose fitted values end at `most`. Adds is_time. -#}
{% macro _grid(model, part, points, ahead) %}
  {% do dbt_ols._stage(model, 'low[k] high[k] constant_1[k] input_kind[k]') %}
  {% set found = dbt_ols._derive(model, 'straight', {'straight': dbt_ols._straight_slot(part)}) %}
  {% set fitted = dbt_ols._derive(found, 'fitted', {
    'along': 'part[straight]',
    'bottom': 'low[straight] + constant_1[straight]',
    'most': 'high[straight] + constant_1[straight]',
    'is_time': "input_kind[straight] <> 'n'",
  }) %}
  {% set ranged = dbt_ols._derive(fitted, 'range', {'top': dbt_ols._top(ahead)}) %}
  {% set stepped = dbt_ols._derive(ranged, 'steps', {'point': 'each(one_to(' ~ points ~ '))'}) %}
  {% set between = 'least(top, bottom + (top - bottom) * (point - 1) / ' ~ (points - 1) ~ ')' %}
  {% set placed = dbt_ols._derive(stepped, 'points', {'x': 'if(point = ' ~ points ~ ', top, ' ~ between ~ ')'}) %}
  {% do return(dbt_ols._gives(placed, 'along x most is_time')) %}
{% endmacro %}


{#- The formula for where a line ends. Days and months follow the calendar, as in a window. -#}
{% macro _top(ahead) %}
  {% if not ahead or ahead.unit in ['step', 'second'] %}
    {% set step = ahead.size / (86400 if ahead.unit == 'second' else 1) if ahead else 0 %}
    {% do return('most + ' ~ dbt_ols._double_literal(step)) %}
  {% endif %}
  {% set micros = 'cast(round(most * DAY) as bigint)' %}
  {% do return(dbt_ols._calendar_step(micros, "input_kind[straight] = 'z'", '+', ahead) ~ ' / DAY') %}
{% endmacro %}


{#-
  A frame with the average prediction at each x under the other `settings`, and the formulas for its columns.
  A fit of one term needs no pass over the slots for each point, which would take four times as long.
  So the general formulas run over n_passed slots, which is NULL for such a fit.
-#}
{% macro _with_points(grid, settings) %}
  {% do dbt_ols._stage(grid, 'x most t_square noise') %}
  {% set routed = dbt_ols._derive(grid, 'routed', {
    'n_passed': 'case when n_slots > 1 or size(dropped) > 0 then n_slots end',
    'z': 'x - constant_1[1] - anchor[1] - mean_gap[1]',
  }) %}
  {% set single = dbt_ols._derive(routed, 'single', {
    'single_gap': 'mean_gap[y] + slope[1] * z',
    'single_variance': 'scale * (form[2,2] + z * (2 * form[1,2] + z * form[1,1]))',
  }) %}
  {% set weighted = dbt_ols._weights_at(
    dbt_ols._as_arrays(single, 'n_passed', ''), [dbt_ols._number_setting('along', dbt_ols._basis)] + settings
  ) %}
  {% set points = dbt_ols._with_variance(dbt_ols._with_estimate(weighted, 'predicted_gap', 'mean_gap[y]')) %}
  {% set either = dbt_ols._derive(dbt_ols._as_arrays(points, 'n_slots', ''), 'either', {
    'predicted_gap': 'if(n_passed is null, single_gap, predicted_gap)',
    'spread': 'case when not is_absorbed then t_square * if(n_passed is null, single_variance, variance) end',
  }) %}
  {% do return(dbt_ols._prediction_columns(either, 'x > most')) %}
{% endmacro %}
