{#-
  The average change in y for one more unit of the number `of`, with its t test:
  one row per group, level of the category `by`, and value in the list `at`.
-#}
{% macro slopes(fit, of, by=none, at=none, level=0.95) %}
  {% if dbt_ols._stand_in() %}{% do return(dbt_ols._stand_in()) %}{% endif %}
  {% set spec = dbt_ols._question_specification('slopes', fit, kwargs) %}
  {% set number = dbt_ols._named_predictor('slopes', 'of', of, is_required=true) %}
  {% set category = dbt_ols._named_predictor('slopes', 'by', by) %}
  {% set values, checks = dbt_ols._slope_points(spec, number, at) %}

  {% set model = dbt_ols._ask_about_terms(
    spec, fit, checks + dbt_ols._category_checks(spec, category, number.part),
    dbt_ols._predictor_facts() ~ ('input_kind constant_1 constant_2 constant_3' if values else ''),
  ) %}
  {% set found = dbt_ols._derive(model, 'number', {'number': number.part}) %}
  {% set levels, settings, label = dbt_ols._each_level(found, category) %}
  {% set points = dbt_ols._derive(levels, 'points', {
    'x': 'each(array(' ~ values | join(', ') ~ '))' if values else 'cast(null as double)',
  }) %}
  {% set change = dbt_ols._number_setting('number', dbt_ols._basis_slope) if values else ('number', '1e0') %}
  {% set tested, columns = dbt_ols._test_combination(
    dbt_ols._weights_of_change(points, [change] + settings), dbt_ols._level('slopes', level)
  ) %}
  {% do return(dbt_ols._finish(spec, tested, dict(
    columns, level=label or 'cast(null as string)', x='x', fit_status='status'
  ))) %}
{% endmacro %}


{#- The formulas for the values in `at`, and the checks that the fit's `number` suits them. A curve needs some. -#}
{% macro _slope_points(spec, number, at) %}
  {% set checks = dbt_ols._number_checks(spec, number, 'For the effect of a category, use `compare`.') %}
  {% if at is none %}
    {% set is_curve = 'any{m: part[m] = ' ~ number.part ~ " and kind[m] <> 'line'}" %}
    {% do return(([], checks + [(is_curve, dbt_ols._raise(spec, [
      '`' ~ number.name ~ '` is a curve, so its slope depends on where it is taken. List some values in `at`.',
    ]))])) %}
  {% endif %}

  {% set values, points = [], [] %}
  {% for value in (at if at is iterable and at is not string and at is not mapping and at else [at]) %}
    {% do points.append(dbt_ols._point(value)) %}
    {% if points[-1] is none %}
      {% do dbt_ols._refuse('slopes', 'at', at, "List numbers without quotes, or times such as '2025-06-01'.") %}
    {% endif %}
    {% do values.append(dbt_ols._double_literal(points[-1].number)) %}
  {% endfor %}
  {% for point in (points | selectattr('is_time') | list)[:1] %}
    {% do checks.extend(dbt_ols._time_checks(spec, number.part, '`at` has ' ~ point.label)) %}
  {% endfor %}
  {% do return((values, checks)) %}
{% endmacro %}
