{#-
  How a column of any type becomes a double. Its type is unknown at compile time, so the formulas test it.
  The column input_N gets, in turn:

    micros_N   The microseconds of a date or timestamp, and otherwise NULL: `micros(input_N)`.
    number_N   The nearest double. A time counts as days since 1970-01-01 UTC.
    tick_N     What a time has beyond that, since a double of days is right to only 0.3 µs.
-#}


{#- The formula for number_N. `name` is what the user calls the column. -#}
{% macro _number_of(spec, n, name, is_predictor) %}
  {% set spelt = dbt_ols._from_text(spec, 'input_' ~ n, name, is_predictor) %}
  {% do return('to_number(input_{0}, if(micros_{0} is null, {1}, micros_{0} / DAY))'.format(n, spelt)) %}
{% endmacro %}


{#- The formula for the number that a value spells. Any other value is an error, but for a mark for a missing one. -#}
{% macro _from_text(spec, input, name, is_predictor=false) %}
  {% set text = 'cast(' ~ input ~ ' as string)' %}
  {% set error = dbt_ols._raise(spec, [
    '`' ~ name ~ '` holds the ', ['type_name(' ~ input ~ ')'], " value '", [text], "', which is not a number."
    ~ ' Cast or correct it (as for dates or decimal commas)'
    ~ (', or list it in `categorical`.' if is_predictor else '.'),
  ]) %}
  {% do return('coalesce(from_text(' ~ input ~ '), if(is_filled(' ~ text ~ '), ' ~ error ~ ', null))') %}
{% endmacro %}


{#- The formula for tick_N. A float's 24 bits times a day's microseconds is exact, and so is the rest times those. -#}
{% macro _tick_of(n) %}
  {% set head = 'cast(cast(number_{0} as float) as double)' %}
  {% set tick = '(micros_{0} - DAY * ' ~ head ~ ' - DAY * (number_{0} - ' ~ head ~ ')'
    ~ ' + micro_fraction(input_{0}, micros_{0})) / DAY' %}
  {% do return(('tick(input_{0}, ' ~ tick ~ ')').format(n)) %}
{% endmacro %}


{#- The formula for what input_N has beyond number_N. A decimal's is slow to find, so it is 0 unless `is_needed`. -#}
{% macro _rest_of(n, is_needed=none) %}
  {% set has_fraction = 'is_decimal(input_{0}) and abs(number_{0}) > 1' ~ (' and ' ~ is_needed if is_needed else '') %}
  {% set is_long = 'not is_float(input_{0}) and abs(number_{0}) between LARGEST_WHOLE and LARGEST_HUGE' %}
  {% do return((
    'coalesce(if(' ~ has_fraction ~ ', decimal_rest(input_{0}, number_{0}), null), if(' ~ is_long
    ~ ', whole_rest(input_{0}, number_{0}), null), tick_{0})'
  ).format(n)) %}
{% endmacro %}


{#- The constant columns that the dialect's conversions read, as definitions for a step. -#}
{% macro _blanks(frame) %}
  {% set columns = {} %}
  {% for name, sql in frame.query.dialect.blanks.items() %}
    {% do columns.update({name if frame.query.prefix else '_ols_' ~ name: sql}) %}
  {% endfor %}
  {% do return(columns) %}
{% endmacro %}


{% macro _is_finite(formula) %}
  {% do return('is_finite(' ~ formula ~ ')') %}
{% endmacro %}


{% macro _finite_or_null(formula) %}
  {% do return('case when is_finite(' ~ formula ~ ') then ' ~ formula ~ ' end') %}
{% endmacro %}
