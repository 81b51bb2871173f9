{#-
  How a column of any type becomes a DOUBLE. Its type is unknown at compile time, so each input N gets, in turn:

    kind_N               what its type is
    micros_N, text_N     the microseconds of a time, or the trimmed text of anything but a time or a number
    number_N             the nearest DOUBLE. A time counts as days since 1970-01-01 UTC.

  In these formulas `input` is the column's name in the SQL, prefix included, and `n` its label.
-#}

{% macro _number_parts(engine, input, n) %}
  {% do return({
    'micros_' ~ n: dbt_ols._micros(engine, input, 'kind_' ~ n),
    'text_' ~ n: 'case when kind_' ~ n ~ " in ('string', 'other') then " ~ dbt_ols._trimmed(input) ~ ' end',
  }) %}
{% endmacro %}


{% macro _micros(engine, input, kind) %}
  {% do return(
    'case ' ~ kind ~ " when 'time' then " ~ engine.micros.time.format(input)
    ~ " when 'zoned' then " ~ engine.micros.zoned.format(input) ~ ' end'
  ) %}
{% endmacro %}


{#- `name` is what the user calls the column. -#}
{% macro _to_number(spec, input, n, name) %}
  {% set from_text = dbt_ols._from_text(spec, input, 'text_' ~ n, name, 'kind_' ~ n ~ " = 'string'") %}
  {% do return(
    'case when kind_' ~ n ~ " in ('float', 'exact') then " ~ spec.engine.from_number.format(input)
    ~ ' when text_' ~ n ~ ' is null then micros_' ~ n ~ ' / DAY ' ~ from_text ~ ' end'
  ) %}
{% endmacro %}


{#- JSON's quotes go with the white space: tab, line feed, carriage return and no-break space. -#}
{% macro _trimmed(input) %}
  {% do return("trim(both '\" ' || chr(9) || chr(10) || chr(13) || chr(160) from cast(" ~ input ~ ' as string))') %}
{% endmacro %}


{#- A branch of a `case`: the number that `text` spells, or else an error, unless it marks a missing value. -#}
{% macro _from_text(spec, input, text, name, is_text='true') %}
  {% set error = dbt_ols._raise(spec, [
    '`' ~ name ~ '` holds the ', ['typeof(' ~ input ~ ')'], " value '", ['cast(' ~ input ~ ' as string)'], "', which is not a number."
    ~ " Cast or correct it: cast a date to DATE, use replace(..., ',', '.') for decimal commas,"
    ~ ' or name a category in `categorical`.',
  ]) %}
  {% do return(
    'when lower(' ~ text ~ ") not in ('', 'na', 'n/a', 'null') then coalesce(case when " ~ is_text
    ~ ' then ' ~ spec.engine.from_text.format(text) ~ ' end, ' ~ error ~ ')'
  ) %}
{% endmacro %}


{#-
  What the input has beyond number_N: a DOUBLE of days is right to 0.3 µs, and one of 1.7e18 to 128.
  A FLOAT's 24 bits times a day's microseconds is exact, and so is the rest of a DOUBLE times those.
  A DECIMAL's rest is slow to find, so it is 0 unless `is_needed`.
-#}
{% macro _rest(engine, input, n, is_needed) %}
  {% set number, micros = 'number_' ~ n, 'micros_' ~ n %}
  {% set head = 'cast(' ~ number ~ ' as float)' %}
  {% set nanos = engine.nanos.format(input, micros) %}
  {% set of_time = '(' ~ micros ~ ' - DAY * ' ~ head ~ ' - DAY * (' ~ number ~ ' - ' ~ head ~ ') + ' ~ nanos ~ ' / 1e3) / DAY' %}
  {% set is_decimal = 'lower(typeof(' ~ input ~ ")) like 'decimal%'" ~ (' and ' ~ is_needed if is_needed else '') %}
  {% do return(
    'case when kind_' ~ n ~ " = 'float' then 0e0 when " ~ micros ~ ' is not null then ' ~ of_time
    ~ ' when abs(' ~ number ~ ') > LARGEST_WHOLE or ' ~ is_decimal ~ ' then ' ~ engine.exact_rest.format(input, number)
    ~ ' else 0e0 end'
  ) %}
{% endmacro %}


{#- Both engines rank NaN above every number. -#}
{% macro _is_finite(formula) %}
  {% do return('abs(' ~ formula ~ ') <= LARGEST_DOUBLE') %}
{% endmacro %}


{% macro _finite_or_null(formula) %}
  {% do return('case when abs(' ~ formula ~ ') <= LARGEST_DOUBLE then ' ~ formula ~ ' end') %}
{% endmacro %}
