{#- A row for each group and point of `line`, with what `_with_prediction` reads, and is_time. -#}
{% macro _grid(spec, fit, points, ahead, level) %}
  {% set is_time = 'left(' ~ dbt_ols._record(spec, 'kinds') ~ ", 1) in ('t', 'z')" %}
  {% set checks = [
    ("n_slots > 1 or contains(records, ';absorb=')", dbt_ols._raise(spec, [
      'a line needs a fit of one numeric predictor, with no `absorb`.'
      ~ ' For any other, use `predict` on rows of your choice.',
    ])),
    ("not contains(records, ';kinds=')", dbt_ols._raise(spec, [
      'the fit or its moments were stored by dbt_ols 0.1, which did not record what this needs.'
      ~ ' Run those again to refit.',
    ])),
  ] %}
  {% if ahead and ahead.unit != 'step' %}
    {% do checks.append(('high[1] is not null and not ' ~ is_time, dbt_ols._raise(spec, [
      '`ahead` is ' ~ ahead.given ~ ', but the predictor is not a date or timestamp. Use a number.',
    ]))) %}
  {% endif %}

  {% set model = dict(dbt_ols._ask(spec, fit, false, checks), size=1) %}
  {% set bare = dbt_ols._bare_specification('line') %}
  {% set formed = dbt_ols._with_form(bare, dbt_ols._with_bands(bare, model, dbt_ols._level('line', level)), level) %}
  {% set ranged = dbt_ols._derive(formed, 'range', {
    'top': dbt_ols._top(spec, ahead), 'is_time': is_time, 'rest[i]': '0e0',
  }) %}
  {% set stepped = dbt_ols._derive(ranged, 'steps', {'point': 'each(one_to(' ~ points ~ '))'}) %}
  {% set between = 'least(top, low[1] + (top - low[1]) * (point - 1) / ' ~ (points - 1) ~ ')' %}
  {% do return(dbt_ols._derive(stepped, 'points', {
    'value[i]': ['case when point = ' ~ points ~ ' then top else ' ~ between ~ ' end', 'cast(null as double)'],
  })) %}
{% endmacro %}


{#- The formula for where a line ends. Days and months follow the calendar, as in a window. -#}
{% macro _top(spec, ahead) %}
  {% if not ahead or ahead.unit in ['step', 'second'] %}
    {% set step = ahead.size / (86400 if ahead.unit == 'second' else 1) if ahead else 0 %}
    {% do return('high[1] + ' ~ dbt_ols._double_literal(step)) %}
  {% endif %}
  {% set is_zoned = dbt_ols._record(spec, 'kinds') ~ " like 'z%'" %}
  {% set later = dbt_ols._by_calendar(spec.engine, 'cast(round(high[1] * DAY) as bigint)', is_zoned, '+', ahead) %}
  {% do return(later ~ ' / DAY') %}
{% endmacro %}
