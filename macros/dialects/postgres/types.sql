{#- Postgres checks a cast even in a dead branch, so a column of unknown type is converted by way of its text. -#}
{% macro _postgres_conversions() %}
  {% set is_one_of = "(pg_typeof(coalesce({0}, null)) = any('{%s}'::regtype[]))" %}
  {% set space = '[\\s"\\u00a0]*' %}
  {% set number = '[-+]?(?:(?:\\d+[.]?\\d*|[.]\\d+)(?:e[-+]?\\d+)?|inf(?:inity)?|nan)' %}
  {% set exact = "cast({0}::text as numeric)" %}
  {% do return({
    'type_name': 'cast(pg_typeof({0}) as text)',
    'is_number': is_one_of % 'float8, int4, int8, numeric, float4, int2, bool',
    'is_integer': is_one_of % 'int4, int8, int2',
    'is_float': is_one_of % 'float8, float4',
    'is_single': is_one_of % 'float4',
    'is_decimal': is_one_of % 'numeric',
    'is_text': is_one_of % 'text, varchar, bpchar, name, json, jsonb',
    'is_time': is_one_of % 'date, timestamp',
    'is_zoned': is_one_of % 'timestamptz',
    'is_timestamp': is_one_of % 'timestamp, timestamptz',
    'stored_value': "@if(@is_zoned({0}), to_jsonb(concat({0}::text::timestamptz at time zone 'UTC', '+00')),
      to_jsonb({0}))",
    'stored_text': "({0} #>> '{}')",
    'key_kind': "case when pg_typeof({0}) <> 'jsonb'::regtype then " ~ dbt_ols._default_functions().key_kind ~ ' end',
    'is_filled': "{0} !~* '^" ~ space ~ '(n/?a|null)?' ~ space ~ "$'",
    'from_number': "case pg_typeof(coalesce({0}, null)) when 'bool'::regtype then @indicator({0}::text = 'true')
      when 'float4'::regtype then {0}::text::float4 else {0}::text::float8 end",
    'from_text': "(select case when abs(_spelt) > '1e308' then _spelt * 'inf' when abs(_spelt) < '1e-307'
      then 0 else _spelt end::float8 from (select cast(substring({0}::text from '(?i)^" ~ space ~ '(' ~ number ~ ')'
      ~ space ~ "$') as numeric) offset 0) as _named(_spelt))",
    'decimal_rest': 'cast(' ~ exact ~ ' - @exactly({1}) as float8) - ({1} - trunc({1}))',
    'whole_rest': 'cast(@if(@is_number({0}), ' ~ exact ~ ', null) - @exactly({1}) as float8)',
    'exactly': 'cast(cast(trunc({0} / 2 ^ 62) as bigint) * 2::numeric ^ 62
      + cast(trunc({0} - trunc({0} / 2 ^ 62) * 2 ^ 62) as bigint) as numeric)',

    'time_micros': '@to_micros({0}::text::timestamp)',
    'zoned_micros': '@to_micros({0}::text::timestamptz)',
    'to_micros': "cast(nullif(nullif(extract(epoch from {0}), 'inf'), '-inf') * 1000000 as bigint)",
    'to_zoned_micros': '@to_micros({all})',
    'from_micros': "(timestamp 'epoch' + cast(({0}) || ' microseconds' as interval))",
    'from_zoned_micros': "(timestamptz 'epoch' + cast(({0}) || ' microseconds' as interval))",
    'days_since_1970': "({0} - date '1970-01-01')",
    'months_since_0': 'cast(12 * extract(year from {0}) + extract(month from {0}) as int)',
  }) %}
{% endmacro %}


{#-
  The dialect's `look_up_types`: column → type, for the select `items` on `source`. It reads no row.
  A name without a schema may be a CTE, and a table may not exist yet. Their types are tested row by row instead.
-#}
{% macro _postgres_look_up_types(items, source) %}
  {% if not modules.re.match('(?:"[^"]+"|\\w+)(?:[.](?:"[^"]+"|\\w+)){1,2}$', source)
    or not dbt_ols._postgres_columns(source) %}
    {% do return({}) %}
  {% endif %}
  {% set types = [] %}
  {% for name in items %}
    {% do types.append('cast(pg_typeof(coalesce(' ~ name ~ ', null)) as text)') %}
  {% endfor %}
  {% set no_rows = dbt_ols._select(zip(items.values(), items) | map('join', ' as ') | list, source, 'limit 0') %}
  {% set found = run_query(
    "select concat_ws(',', " ~ types | join(', ') ~ ') from (select) as _ols_one left join (' ~ no_rows
    ~ ') as _ols_none on true'
  ) %}
  {% do return(dict(zip(items, found.rows[0][0].split(',')))) %}
{% endmacro %}


{#- The names of a table's columns. A table that does not exist has none. -#}
{% macro _postgres_columns(name) %}
  {% set found = run_query(
    "select coalesce(json_agg(attname order by attnum), '[]')::text from pg_catalog.pg_attribute"
    ~ ' where attrelid = to_regclass(' ~ dbt_ols._literal(name) ~ ') and attnum > 0 and not attisdropped'
  ) %}
  {% do return(fromjson(found.rows[0][0])) %}
{% endmacro %}


{#- For each type, the functions that are quicker on a column that is known to have it. -#}
{% macro _postgres_typed_functions() %}
  {% set double = 'cast({0} as float8)' %}
  {% set number = {
    'is_number': 'true', 'from_number': double, 'to_number': double, 'micros': 'null::bigint', 'tick': '0e0',
  } %}
  {% set whole = dict(number, from_integer='{0}') %}
  {% set date = {'micros': "@if(isfinite({0}), ({0} - date '1970-01-01') * 86400000000, null)", 'tick': '0e0'} %}
  {% do return({
    'double precision': number, 'real': number, 'numeric': number, 'bigint': number,
    'integer': whole, 'smallint': whole,
    'date': date,
    'timestamp without time zone': {'micros': '@to_micros({0})'},
    'timestamp with time zone': {'micros': '@to_micros({0})'},
  }) %}
{% endmacro %}
