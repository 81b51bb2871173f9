{#-
  The formula for a column of a curve, from the formula `x` and its `constants`, which are numbers or formulas.
  `rest` is the formula for what the value has beyond the DOUBLE x, if anything.

    line       [centre]            x − centre
    power      [centre, n]         (x − centre)ⁿ
    bend       [point]             0 up to the point, and x − point after it
    spline     [a, b, c]           a bend at the knot b, rounded off by cubics from the knot before to the one after
    sin, cos   [length, n, scale]  of 2π·n·x / period, where the period is length / scale

  With a straight line, the `spline` columns span the natural cubic splines. Each bends in one place only, so they are
  far less alike than the usual truncated cubes.
-#}
{% macro _basis(kind, x, constants, rest=none) %}
  {% set c = dbt_ols._constant_formulas(constants) %}
  {% set beyond = dbt_ols._beyond(x, c[0], rest) %}
  {% if kind == 'line' %}
    {% do return(beyond) %}
  {% elif kind == 'power' %}
    {% do return(dbt_ols._power(beyond, constants[1])) %}
  {% elif kind == 'bend' %}
    {% do return('if({} <= {}, 0e0, {})'.format(x, c[0], beyond)) %}
  {% elif kind == 'spline' %}
    {% set short = dbt_ols._beyond(x, c[2], rest) %}
    {% set rising = '{0} * {0} * {0} / (3 * ({2} - {1}) * ({3} - {1}))'.format(beyond, *c) %}
    {% set straight = '{0} + (2 * {3} - {1} - {2}) / 3'.format(short, *c) %}
    {% set easing = '{0} * {0} * {0} / (3 * ({3} - {2}) * ({3} - {1}))'.format(short, *c) %}
    {% do return(dbt_ols._between_knots(x, c, [rising, straight ~ ' - ' ~ easing, straight])) %}
  {% endif %}
  {#- sin(π) is rounded to 1e-16. A column of such values would pass for a real term, so they are made 0. -#}
  {% set wave = kind ~ '(' ~ dbt_ols._angle(x, c, rest) ~ ')' %}
  {% do return('({0} * indicator(abs({0}) > WAVE_NOISE))'.format(wave)) %}
{% endmacro %}


{#- The formula for the derivative of `_basis` in x. At a bend, it is the slope to the right. -#}
{% macro _basis_slope(kind, x, constants) %}
  {% set c = dbt_ols._constant_formulas(constants) %}
  {% if kind == 'line' %}
    {% do return('1e0') %}
  {% elif kind == 'power' %}
    {% do return('({2} * pow({0} - {1}, {2} - 1))'.format(x, *c)) %}
  {% elif kind == 'bend' %}
    {% do return('indicator({} >= {})'.format(x, c[0])) %}
  {% elif kind == 'spline' %}
    {% do return(dbt_ols._between_knots(x, c, [
      'pow({0} - {1}, 2) / (({2} - {1}) * ({3} - {1}))'.format(x, *c),
      '1 - pow({0} - {3}, 2) / (({3} - {2}) * ({3} - {1}))'.format(x, *c),
      '1e0 + 0 * ' ~ x,
    ])) %}
  {% endif %}
  {% set rate = '2 * pi() * {1} * {2} / {0}'.format(*c) %}
  {% set wave = dbt_ols._basis('cos' if kind == 'sin' else 'sin', x, constants) %}
  {% do return('(' ~ ('' if kind == 'sin' else '-') ~ rate ~ ' * ' ~ wave ~ ')') %}
{% endmacro %}


{#- A column's constants. A centre that was left out is 2025-01-01 where the formula `is_time` holds, and else 0. -#}
{% macro _constants_of(column, is_time) %}
  {% set is_default = column.constants and column.constants[0] is none %}
  {% do return(['if(' ~ is_time ~ ', TIME_ANCHOR, 0e0)'] + column.constants[1:] if is_default else column.constants) %}
{% endmacro %}


{% macro _constant_formulas(constants) %}
  {% set formulas = [] %}
  {% for constant in constants %}
    {% do formulas.append(constant if constant is string else '(' ~ dbt_ols._double_literal(constant) ~ ')') %}
  {% endfor %}
  {% do return(formulas) %}
{% endmacro %}


{% macro _beyond(x, point, rest) %}
  {% do return('(' ~ x ~ ' - ' ~ point ~ (' + ' ~ rest if rest else '') ~ ')') %}
{% endmacro %}


{#- Multiplying is several times faster than `pow`. -#}
{% macro _power(base, exponent) %}
  {% do return('pow({}, {})'.format(base, exponent) if exponent is string
    else '(' ~ ([base] * exponent) | join(' * ') ~ ')') %}
{% endmacro %}


{#- 0 up to the first of three `knots`, and then each of `pieces` in turn. -#}
{% macro _between_knots(x, knots, pieces) %}
  {% do return('(case when {0} <= {1} then 0e0 when {0} <= {2} then {4} when {0} < {3} then {5} else {6} end)'.format(
    x, *(knots[:3] + pieces)
  )) %}
{% endmacro %}


{#- Whole periods are taken off the whole part of x first, which is exact, so that equal phases get equal angles. -#}
{% macro _angle(x, constants, rest) %}
  {% set length, harmonic, scale = constants[:3] %}
  {% set whole = 'floor({}) * {}'.format(x, scale) %}
  {% set fraction = dbt_ols._beyond(x, 'floor(' ~ x ~ ')', rest) ~ ' * ' ~ scale %}
  {% set elapsed = '({0} - {1} * floor({0} / {1}) + {2})'.format(whole, length, fraction) %}
  {% do return('{} * (2 * pi() * {} / {})'.format(elapsed, harmonic, length)) %}
{% endmacro %}
