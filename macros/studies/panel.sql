{#-
  The rows of an event study, checked, and then a frame with a row for each of its groups. The rows have:

    unit, is_treated
    outcome          y, or NULL. A row without it is kept, since it says whether its unit is treated.
    place            The period's place among the group's periods.
    precedes_start   Whether any unit starts in the group's next period.
-#}
{% macro _panel(spec, data) %}
  {% set query = dbt_ols._stage(dbt_ols._new_query(spec, 0), '', 'panel', 'A row for each unit and period.') %}
  {% set expressions = dict(zip(query.key_names, spec.groups)) %}
  {% do expressions.update({'unit': spec.unit, 'period': spec.period, 'input_y': spec.y, 'input_t': spec.treated}) %}
  {% set inputs = dbt_ols._inputs(query, expressions, dbt_ols._relation(spec.verb, 'data', data)) %}
  {% set parts = dbt_ols._derive(inputs, 'parts', {
    'unit': dbt_ols._label_or_null('unit'),
    'period': dbt_ols._label_or_null('period'),
    'micros_y': 'micros(input_y)',
    'micros_t': 'micros(input_t)',
  }) %}
  {% set rows = dbt_ols._derive(parts, 'rows', {
    'outcome': dbt_ols._number_of(spec, 'y', spec.y.name, false),
    'flag': dbt_ols._number_of(spec, 't', spec.treated.name, false),
  }, keep=['unit', 'period'], where='unit is not null and period is not null') %}

  {% set in_order = dbt_ols._over_clause(rows.key_names + ['unit'], 'period') %}
  {% set neighbours = dbt_ols._derive(rows, 'neighbours', {
    'flag_before': 'lag(flag)' ~ in_order, 'period_before': 'lag(period)' ~ in_order,
  }) %}
  {% set checked = dbt_ols._derive(dict(neighbours, is_rows=false), 'checked', {
    'outcome': dbt_ols._finite_or_null('outcome'), 'is_treated': 'flag = 1', 'is_start': 'flag > flag_before',
  }, keep=['unit', 'period'], where=dbt_ols._guard(dbt_ols._panel_checks(spec))) %}

  {% set periods = dbt_ols._aggregate(checked, 'periods', {'has_start': ('bool_or', 'is_start')}, ['period']) %}
  {% set by_period = dbt_ols._over_clause(rows.key_names, 'period') %}
  {% set calendar = dbt_ols._derive(periods, 'calendar', {
    'place': 'cast(row_number()' ~ by_period ~ ' as int)', 'precedes_start': 'lead(has_start)' ~ by_period,
  }, keep=[]) %}
  {% set panel = dbt_ols._join(checked, calendar, 'placed', never_null=['period'], is_few=true) %}
  {% set groups = dbt_ols._aggregate(inputs, 'groups', {'n_rows': ('count', '*')}) %}
  {% do return((dbt_ols._gives(panel, 'unit place outcome is_treated precedes_start'), groups)) %}
{% endmacro %}


{% macro _panel_checks(spec) %}
  {% set treated = '`' ~ spec.treated.name ~ '`' %}
  {% set unit = [' for ' ~ spec.unit.name ~ ' ', ['unit']] %}
  {% set row = unit + [' in ' ~ spec.period.name ~ ' ', ['period']] %}
  {% do return([
    ('is_text(period)', dbt_ols._raise(spec, [
      '`' ~ spec.period.name ~ "` is text, in which '10' comes before '2'. Cast `period` to an integer or a date.",
    ])),
    ('period_before = period', dbt_ols._raise(spec, ['there is more than one row'] + row + [
      '. Sum the rows to one for each unit and period, or add what tells them apart to `group_by`.',
    ])),
    ('flag is null', dbt_ols._raise(spec, [treated ~ ' is missing'] + row + [
      '. If that means untreated, pass coalesce(' ~ spec.treated.text ~ ', false). If not, filter the row out.',
    ])),
    ('flag not in (0, 1)', dbt_ols._raise(spec, [treated ~ ' is ', ['flag']] + row + [
      ". `treated` must be true or false in each row, as 'week >= start_week' is.",
    ])),
    ('flag_before = 1 and flag = 0', dbt_ols._raise(spec, [treated ~ ' switches off'] + row + [
      '. It must stay true once it is. Filter out the rows from then on.',
    ])),
    (dbt_ols._is_finite('outcome') ~ ' and outcome <> 0 and abs(outcome) not between 1e-45 and 1e60',
      dbt_ols._raise(spec, ['`' ~ spec.y.name ~ '` is ', ['outcome']] + row + [
        ', which is too large or too small to square. Rescale it to between 1e-45 and 1e60, or round it to 0.',
      ])),
  ]) %}
{% endmacro %}


{#- The `over` clause of a window function, on the rows that share the columns `by`, in ascending `order`. -#}
{% macro _over_clause(by, order=none) %}
  {% set clauses = ['partition by ' ~ by | join(', ') if by else '', 'order by ' ~ order ~ ' asc' if order else ''] %}
  {% do return(' over (' ~ clauses | select | join(' ') ~ ')') %}
{% endmacro %}
