{% macro spark__ols_dialect() %}
  {#- Spark checks a cast even in a dead branch, so a column of the wrong type is swapped for NULL. -#}
  {% set if_type = "identifier(case when typeof({0}) rlike '^(%s)$' then '{0}' else '_ols_blank' end)" %}

  {#-
    setup           each chained CTE takes the analyser a few of its 100 rounds
    computed_once   Spark inlines any CTE, and copies its readers' filters into it, unless it is random
  -#}
  {% do return({
    'setup': 'set spark.sql.analyzer.maxIterations = 2000',
    'quote': '`',
    'escapes': {"'": '\\u0027', '\\': '\\\\', '$': '\\u0024'},
    'star_except': '* except ({})',
    'raise': 'raise_error({})',

    'computed_once': '{name} as (select * except (_ols_once)'
      ~ ' from (select *, rand() as _ols_once from (\n{query}\n)) where _ols_once >= 0)',
    'streamed': '{name} as (\n{query}\n)',
    'small_right_side': '/*+ broadcast(r) */ ',
    'most_column_terms': 2,

    'exact_sum': 'sum',
    'sum_error': '1.1e-16 * (2 + sqrt(n_obs))',
    'lane': none,
    'first_not_null': 'first_value({}) ignore nulls',

    'struct': 'named_struct({})',
    'field': "'{name}', {value}",
    'list': 'array({})',
    'list_of_doubles': 'array<double>',
    'element': 'element_at({list}, {position})',
    'halve': 'shiftright({}, 1)',
    'one_to': 'slice(sequence(1, {0} + 1), 1, {0})',
    'map': 'transform({list}, {item} -> {body})',
    'fold': 'aggregate({list}, {start}, ({state}, {item}) -> {body})',
    'total': 'aggregate({}, 0e0, (so_far, addend) -> so_far + addend)',
    'unnest': 'explode({})',

    'from_number': 'cast(' ~ if_type % '.*int|float|double|decimal.*|boolean' ~ ' as double)',
    'from_text': "case when {0} not rlike '(?i)[0-9.][df]$|x' then try_cast({0} as double) end",
    'date_days': 'unix_date(' ~ if_type % 'date' ~ ')',
    'microseconds': 'coalesce(unix_micros(' ~ if_type % 'timestamp' ~ '), timestampdiff(microsecond, '
      ~ "timestamp_ntz '1970-01-01 00:00:00', cast(" ~ if_type % 'date|timestamp_ntz' ~ ' as timestamp_ntz)))',
  }) %}
{% endmacro %}
