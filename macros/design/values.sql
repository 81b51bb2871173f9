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
  {% for given in inputs %}
    {% set factors = given if given | length < 2 or given[0] is not number and given[0] is not string
      else [] if given[1] else [({'index': given[0]}, dbt_ols._column('', 'line', [0.0]))] %}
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
