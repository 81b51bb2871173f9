{#-
  How a column of any type becomes a DOUBLE. Its type is unknown at compile time, so the formulas test `typeof`.
  The engine folds each test away as it plans, and with it the other types' branches. An input N gets, in turn:

    micros_N   the microseconds of a date or timestamp, and otherwise NULL
    number_N   the nearest DOUBLE. A time counts as days since 1970-01-01 UTC.
    tick_N     what a time has beyond that: a DOUBLE of days is right to only 0.3 µs

  In these formulas `input` is the column's name in the SQL, prefix included, and `n` its label.
-#}


{% macro _micros(engine, input) %}
  {% set zoned = 'if({}, {}, null)'.format(engine.is_zoned.format(input), engine.micros.zoned.format(input)) %}
  {% do return('if({}, {}, {})'.format(engine.is_time.format(input), engine.micros.time.format(input), zoned)) %}
{% endmacro %}


{#- The formula for a letter: t for a time, z for one with a zone, and n for anything else. -#}
{% macro _time_letter(engine, column) %}
  {% do return("if({}, 't', if({}, 'z', 'n'))".format(engine.is_time.format(column), engine.is_zoned.format(column))) %}
{% endmacro %}


{#- `name` is what the user calls the column. Outside an `if`, DuckDB would cast every time to text. -#}
{% macro _to_number(spec, input, n, name, is_predictor) %}
  {% set other = 'if(micros_{0} is null, coalesce({1}), micros_{0} / DAY)'.format(
    n, dbt_ols._from_text(spec, input, name, is_predictor)
  ) %}
  {% do return(
    'if(' ~ [spec.engine.is_number.format(input), spec.engine.from_number.format(input), other] | join(', ') ~ ')'
  ) %}
{% endmacro %}


{#-
  For a `coalesce`: the number that a value spells, then an error, unless it is one of the marks for a missing value.
-#}
{% macro _from_text(spec, input, name, is_predictor=false) %}
  {% set text = 'cast(' ~ input ~ ' as string)' %}
  {% set error = dbt_ols._raise(spec, [
    '`' ~ name ~ '` holds the ', ['typeof(' ~ input ~ ')'], " value '", [text], "', which is not a number."
    ~ ' Cast or correct it (as for dates or decimal commas)'
    ~ (', or list it in `categorical`.' if is_predictor else '.'),
  ]) %}
  {% do return(
    spec.engine.from_text.format(input) ~ ', if(' ~ spec.engine.is_filled.format(text) ~ ', ' ~ error ~ ', null)'
  ) %}
{% endmacro %}


{#- A FLOAT's 24 bits times a day's microseconds is exact, and so is the rest of a DOUBLE times those. -#}
{% macro _tick(engine, input, n) %}
  {% set formula = '({0} - DAY * cast({1} as float) - DAY * ({1} - cast({1} as float)) + {2}) / DAY' %}
  {% set tick = formula.format('micros_' ~ n, 'number_' ~ n, engine.fraction.format(input, 'micros_' ~ n)) %}
  {% do return('if(typeof(' ~ input ~ ") ilike 'timestamp%', " ~ tick ~ ', 0)') %}
{% endmacro %}


{#- What any input has beyond number_N. That of a decimal fraction is slow to find, so it is 0 unless `is_needed`. -#}
{% macro _rest(engine, input, n, is_needed) %}
  {% set number = 'number_' ~ n %}
  {% set has_fraction = engine.is_decimal.format(input) ~ ' and abs(' ~ number ~ ') > 1'
    ~ (' and ' ~ is_needed if is_needed else '') %}
  {% set is_long = 'not ' ~ engine.is_float.format(input)
    ~ ' and abs(' ~ number ~ ') between LARGEST_WHOLE and LARGEST_HUGE' %}
  {% do return('coalesce(if({}, {}, null), if({}, {}, null), tick_{})'.format(
    has_fraction, engine.decimal_rest.format(input, number), is_long, engine.whole_rest.format(input, number), n
  )) %}
{% endmacro %}


{#- Both engines rank NaN above every number. -#}
{% macro _is_finite(formula) %}
  {% do return('abs(' ~ formula ~ ') <= LARGEST_DOUBLE') %}
{% endmacro %}


{% macro _finite_or_null(formula) %}
  {% do return('case when abs(' ~ formula ~ ') <= LARGEST_DOUBLE then ' ~ formula ~ ' end') %}
{% endmacro %}
