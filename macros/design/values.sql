{#- The terms' values on rows that have `_numbers`: the one design of fits, moments and scoring. -#}


{#- The formula for the product of some factors, each a (predictor, column). -#}
{% macro _term_value(factors) %}
  {% set values = [] %}
  {% for predictor, column in factors %}
    {% do values.append(dbt_ols._factor_value(predictor, column)) %}
  {% endfor %}
  {% do return(values | join(' * ')) %}
{% endmacro %}


{% macro _factor_value(predictor, column) %}
  {% set n = predictor.index %}
  {% if column.level %}
    {% do return('indicator(number_{} = {})'.format(n, column.level)) %}
  {% elif dbt_ols._is_plain(column) %}
    {% do return('number_' ~ n) %}
  {% endif %}
  {% set constants = dbt_ols._constants_of(column, 'micros_' ~ n ~ ' is not null') %}
  {% do return(dbt_ols._basis(column.kind, 'number_' ~ n, constants, 'curve_rest_' ~ n)) %}
{% endmacro %}


{#-
  Adds curve_rest_N, which is what a curve's input has beyond number_N. A decimal's is found only near the curve's
  landmark, where subtracting that would cancel digits. An infinite number_N becomes NULL, as its sine is an error.
-#}
{% macro _for_curves(spec, rows) %}
  {% set columns, checks = {}, [] %}
  {% for predictor in spec.predictors if predictor.curve %}
    {% set n, curve, number = predictor.index, predictor.curve, 'number_' ~ predictor.index %}
    {% set is_near = 'false' if curve.landmark is none
      else 'FINE_RATIO * abs({0} - ({1})) < abs({0})'.format(number, dbt_ols._double_literal(curve.landmark)) %}
    {% do columns.update({'curve_rest_' ~ n: dbt_ols._rest_of(n, is_near)}) %}
    {% do columns.update({number: dbt_ols._finite_or_null(number)} if 'cycles' in curve.options else {}) %}
    {% if curve.needs_time %}
      {% do checks.append(("time_kind(input_{}) = 'n' and {} is not null".format(n, number), dbt_ols._raise(spec, [
        'the curve of `' ~ predictor.name ~ '` is given in dates or spans of time, but it holds numbers.'
        ~ ' Give the curve in numbers, or cast the column to a date.',
      ]))) %}
    {% endif %}
  {% endfor %}
  {% set guard = dbt_ols._guard(checks) if checks else none %}
  {% do return(dbt_ols._derive(rows, 'curves', columns, where=guard) if columns else rows) %}
{% endmacro %}


{#- Whether a column is its predictor's number as it stands. -#}
{% macro _is_plain(column) %}
  {% do return(column.kind == 'line' and column.constants == [0.0]) %}
{% endmacro %}


{#- The label of the input that some factors are, as it stands. If they are anything else, none. -#}
{% macro _plain_input(factors) %}
  {% do return(factors[0][0].index if factors | length == 1 and dbt_ols._is_plain(factors[0][1]) else none) %}
{% endmacro %}


{#- Some factors, as those that are levels and those that are numbers. -#}
{% macro _split_factors(factors) %}
  {% set levels, numbers = [], [] %}
  {% for factor in factors %}
    {% do levels.append(factor) if factor[1].level else numbers.append(factor) %}
  {% endfor %}
  {% do return((levels, numbers)) %}
{% endmacro %}


{#- y, as the factors of a term. -#}
{% macro _response_factors() %}
  {% do return([({'index': 'y'}, dbt_ols._column('y', 'line', [0.0]))]) %}
{% endmacro %}


{#-
  Adds rest[i], so that value[i] + rest[i] is what the user supplied. `inputs` has the factors of each cell, and
  `is_needed` is as in `_rest_of`. A power or a product of numbers is rounded as it is computed, and has no rest.
-#}
{% macro _with_rests(rows, inputs, is_needed=none) %}
  {% set rests = [] %}
  {% for factors in inputs %}
    {% set levels, numbers = dbt_ols._split_factors(factors) %}
    {% set n = dbt_ols._plain_input(numbers) %}
    {% set rest = n and dbt_ols._rest_of(n, is_needed) %}
    {% do rests.append((rest ~ ' * ' ~ dbt_ols._term_value(levels) if levels else rest) if n else '0e0') %}
  {% endfor %}
  {% do return(dbt_ols._derive(rows, 'rests', {'rest[i]': rests})) %}
{% endmacro %}


{#-
  The formulas for whether each term is absent from a group. It is if the group lacks one of its levels, or if that
  level stands in for a reference that the group lacks. For a term without a level, it is NULL.
-#}
{% macro _absences(spec) %}
  {% set indexes, absences = {}, [] %}
  {% for term in spec.terms %}
    {% do indexes.update({term.name: loop.index}) %}
    {% set reasons = [] %}
    {% for predictor, column in term.factors if column.level %}
      {% do reasons.append('high[' ~ indexes[column.name] ~ '] = 0') %}
      {% if term.has_reference or term.factors | length == 2 %}
        {% do reasons.append('first_level_' ~ predictor.index ~ ' = ' ~ column.level) %}
      {% endif %}
    {% endfor %}
    {% do absences.append(reasons | join(' or ') or 'cast(null as boolean)') %}
  {% endfor %}
  {% do return(absences) %}
{% endmacro %}
