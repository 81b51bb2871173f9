{#-
  How a column of any type becomes a DOUBLE. Its type is unknown at compile time, so each branch tests
  `typeof`, which the engine folds away as it plans.
-#}

{% macro _has_type(column, kind) %}
  {% set patterns = {
    'number': '[a-z]*int|u?integer|bignum|float|double|decimal[(].*[)]|boolean',
    'float': 'float|double',
    'integer': '[a-z]*int|u?integer',
    'time': 'date|timestamp[a-z_ ]*',
    'text': 'string[a-z0-9_ ]*|(var)?char([(].*[)])?|enum[(].*[)]|json',
  } %}
  {% do return("regexp_extract(lower(typeof(" ~ column ~ ")), '(?s)^(" ~ patterns[kind] ~ ")$', 0) <> ''") %}
{% endmacro %}


{#- Times count as days since 1970-01-01 UTC. `name` is what the user calls the column. -#}
{% macro _to_number(spec, column, name) %}
  {% set engine = spec.engine %}
  {% do return(
    'case when ' ~ dbt_ols._has_type(column, 'number') ~ ' then ' ~ engine.from_number.format(column)
    ~ ' when lower(typeof(' ~ column ~ ")) = 'date' then " ~ engine.date_days.format(column)
    ~ ' when ' ~ dbt_ols._has_type(column, 'time') ~ ' then ' ~ engine.microseconds.format(column) ~ ' / 86400e6'
    ~ ' else ' ~ dbt_ols._from_text(spec, column, name, dbt_ols._has_type(column, 'text')) ~ ' end'
  ) %}
{% endmacro %}


{#- The number that a value spells, NULL for the usual marks of a missing one, or else an error. -#}
{% macro _from_text(spec, column, name, is_text='true') %}
  {#- JSON's quotes go with the white space: tab, line feed, carriage return and no-break space. -#}
  {% set text = "trim(both '\" ' || chr(9) || chr(10) || chr(13) || chr(160) from cast(" ~ column ~ ' as string))' %}
  {% set error = dbt_ols._raise(spec, [
    '`' ~ name ~ '` holds the ', ['typeof(' ~ column ~ ')'], " value '", [column], "', which is not a number."
    ~ " Cast or correct it: cast a date to DATE, use replace(..., ',', '.') for decimal commas,"
    ~ ' or name a category in `categorical`.',
  ]) %}
  {% do return(
    'case when lower(' ~ text ~ ") not in ('', 'na', 'n/a', 'null') then coalesce(case when " ~ is_text
    ~ ' then ' ~ spec.engine.from_text.format(text) ~ ' end, ' ~ error ~ ') end'
  ) %}
{% endmacro %}


{#- The position of a value among its predictor's levels. Any other value is an error, or 0 unless `is_strict`. -#}
{% macro _to_level(spec, column, predictor, is_strict) %}
  {% set text = 'cast(' ~ column ~ ' as string)' %}
  {% set number = 'case when ' ~ dbt_ols._has_type(column, 'number') ~ ' then ' ~ spec.engine.from_number.format(column)
    ~ ' else try_cast(' ~ text ~ ' as double) end' %}
  {% set branches = [] %}
  {% for level in predictor.levels %}
    {#- From 2⁵³, distinct integers share a DOUBLE. A FLOAT's 0.1 is the level 0.1 only by way of its text. -#}
    {% set by_number = level.is_number and level.label | float | abs < 2 ** 53 %}
    {% set matches = [
      number ~ ' = ' ~ dbt_ols._double_literal(level.label) if by_number,
      text ~ ' = ' ~ dbt_ols._literal(spec.engine, level.label) if not by_number or '.' in level.label,
    ] %}
    {% do branches.append('when ' ~ matches | select | join(' or ') ~ ' then ' ~ loop.index) %}
  {% endfor %}
  {% set error = dbt_ols._raise(spec, [
    '`' ~ predictor.name ~ "` holds '", [column], "', which is not one of its levels: "
    ~ predictor.levels | map(attribute='label') | join(', ') ~ '. Add it to `categorical`, or filter it out.',
  ]) %}
  {% set is_not_finite = dbt_ols._has_type(column, 'number') ~ ' and not ' ~ dbt_ols._is_finite(number) %}
  {% do branches.append('when ' ~ column ~ ' is null or (' ~ is_not_finite ~ ') then null') %}
  {% do return('case ' ~ branches | join(' ') ~ ' else ' ~ (error if is_strict else '0') ~ ' end') %}
{% endmacro %}


{#- Both engines rank NaN above every number. -#}
{% macro _is_finite(sql) %}
  {% do return('abs(' ~ sql ~ ') <= 1.7976931348623157e308') %}
{% endmacro %}


{% macro _finite_or_null(sql) %}
  {% do return('case when ' ~ dbt_ols._is_finite(sql) ~ ' then ' ~ sql ~ ' end') %}
{% endmacro %}
