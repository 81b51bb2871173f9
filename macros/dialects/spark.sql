{#-
  Spark has no compensated sum, so each addend is split, and the rows are dealt into short partial sums.

    checksum     xxhash64 skips NULLs, so it would miss a value that moves to the next column. Their text shows them.
    each         `explode` makes Spark infer a filter, which it cannot apply to a shared CTE.
    whole_rest   The two are compared modulo 4e15, as a double has no exact cast to a decimal.
    shared       Spark inlines any CTE, and copies its readers' filters into it, unless it is nondeterministic.
-#}
{% macro spark__ols_dialect() %}
  {#- Spark checks a cast even in a dead branch, so a column of the wrong type is swapped for NULL. -#}
  {% set if_type = "identifier(case when typeof({0}) rlike '^(%s)$' then '{0}' else '_ols_blank' end)" %}
  {% set exact = if_type % '.*int|decimal.*|string' %}
  {% set space = '[\\\\s"\\\\xa0]*' %}
  {% set epoch = "timestamp_ntz '1970-01-01 00:00:00'" %}

  {% do return(dbt_ols.ols_dialect_with({
    'functions': {
      'checksum': 'cast(xxhash64(cast(struct({all}) as string)) as decimal(38, 0))',
      'exact_sum': dbt_ols._split_sum(),
      'row_id': 'monotonically_increasing_id({all})',

      'each': 'explode_outer({all})',
      'one_to': 'slice(sequence(1, cast({0} as int) + 1), 1, cast({0} as int))',
      'item': 'try_element_at({0}, cast({1} as int))',
      'zeros': 'array_repeat(0e0, cast({0} as int))',
      'sublist': 'slice({all})',
      'sorted': 'sort_array({all})',
      'dot': 'aggregate(zip_with({0}, {1}, (u, v) -> u * v), 0e0, (so_far, addend) -> so_far + addend)',
      'ends_with': 'endswith({all})',
      'raise': "raise_error(concat_ws('', {all}))",
      'as_text': 'cast({0} as string)',

      'is_number': "(typeof({0}) rlike '^([a-z]*int|float|double|boolean|decimal.*)$')",
      'is_float': "(typeof({0}) in ('double', 'float'))",
      'is_decimal': "(typeof({0}) rlike '^(decimal|string)')",
      'is_text': "(typeof({0}) rlike '^(string|(var)?char)')",
      'is_time': "(typeof({0}) in ('date', 'timestamp_ntz'))",
      'is_zoned': "(typeof({0}) = 'timestamp')",
      'is_filled': "{0} not rlike '^(?i)" ~ space ~ '(n/?a|null)?' ~ space ~ "$'",
      'from_number': 'cast(' ~ if_type % '.*int|float|double|decimal.*|boolean' ~ ' as double)',
      'from_text': "if(@is_text({0}) and cast({0} as string) not rlike '(?i)[0-9.][df]" ~ space ~ "$|x',
        try_cast(translate(cast({0} as string), '\"' || chr(160), '  ') as double), null)",
      'decimal_rest': 'cast(try_cast(' ~ exact ~ ' as decimal(38, 18)) - try_cast({1} as bigint) as double) - {1} % 1',
      'whole_rest': 'pmod(cast(try_cast(' ~ exact ~ ' as decimal(38, 0)) % 4000000000000000 as double)
        - {1} % 4e15 + 2e15, 4e15) - 2e15',

      'time_micros': '@to_micros(cast(' ~ if_type % 'date|timestamp_ntz' ~ ' as timestamp_ntz))',
      'zoned_micros': 'unix_micros(' ~ if_type % 'timestamp' ~ ')',
      'from_micros': 'timestampadd(microsecond, {0}, ' ~ epoch ~ ')',
      'from_zoned_micros': 'timestamp_micros({all})',
      'to_micros': 'timestampdiff(microsecond, ' ~ epoch ~ ', {all})',
      'to_zoned_micros': 'unix_micros({all})',
    },
    'quote': '`',
    'escapes': [('\\', '\\\\'), ("'", '\\u0027'), ('$', '\\u0024')],
    'spellings': [('\\blist_of_doubles\\b', 'array<double>'), ('(\\w+) := ', "'\\1', ")],

    'with_clause': dbt_ols._spark_with_clause,
    'shared': '{0} as (select * from (\n{1}\n) where monotonically_increasing_id() >= 0)',
    'streamed': '{0} as (\n{1}\n)',
    'column_names': "(select any_value(json_object_keys(lower(to_json(struct(_ols_probe.*),"
      ~ " map('ignoreNullFields', 'false'))))) from (select 1 as _ols_one)"
      ~ ' left join (select * from {} limit 0) as _ols_probe on true)',
    'with_columns': 'select * from {0}\n  natural left join (select {1} where false) as _ols_lacking',
    'as_model': "identifier(case when typeof(_model) like 'struct%' then '_model' else '_ols_no_model' end)",
    'optional_effect': "identifier(case when typeof(_model) like '%{0}%' then '_model.{0}' else '_ols_no_field' end)",
    'small_right_side': '/*+ broadcast(r) */ ',
    'copies_readers': true,
    'blanks': {'blank': 'null'},

    'sum_error': '4.4e-16',
    'rough_sum_error': '(4.4e-16 + 5e-20 * n_obs)',
    'partial_sums': {
      'one': 'shiftright(row_id(), 10)',
      'many': 'shiftright(row_id(), 16)',
      'counted': 'row_id() % (1 + shiftright(n_obs, 9))',
    },
    'most_column_terms': 2,
  })) %}
{% endmacro %}


{% macro databricks__ols_dialect() %}
  {% do return(dbt_ols.spark__ols_dialect()) %}
{% endmacro %}


{#-
  Spark copies the whole plan so far for each CTE, so a CTE with one reader becomes a subquery of that reader.

  Each such step takes a few of the analyser's 100 rounds. A lateral subquery gets 100 of its own, so a chain is sealed
  in one after 12 steps. Spark also fuses steps into one Java method, which it interprets past 8,000 bytes. The
  `coalesce` hint ends that method.
-#}
{% macro _spark_with_clause(ctes) %}
  {% set outer, chains = [], {} %}
  {% for cte in ctes %}
    {% set chain = namespace(sql=cte.comment ~ cte.sql, steps=0) %}
    {% for source in cte.reads if source in chains %}
      {% set unaliased = '\\b(from|join) ' ~ source ~ '\\b(?! as )' %}
      {% set aliased = modules.re.sub(unaliased, '\\1 ' ~ source ~ ' as ' ~ source, chain.sql) %}
      {% set chain.sql = aliased.replace(' ' ~ source ~ ' as ', ' (\n' ~ chains[source].sql ~ '\n) as ') %}
      {% set chain.steps = chain.steps + chains[source].steps %}
    {% endfor %}

    {% if cte.is_shared or cte.is_last or chain.steps >= 12 %}
      {% set hint = '' if cte.is_rows else '/*+ coalesce(1000000) */ ' %}
      {% set sealed = '  select ' ~ hint ~ '_ols_sealed.* from (select 1 as _ols_one), lateral (\n' ~ chain.sql
        ~ '\n) as _ols_sealed' %}
      {% do outer.append(cte.form.format(cte.name, sealed if chain.steps else chain.sql)) %}
    {% else %}
      {% do chains.update({cte.name: {'sql': chain.sql, 'steps': chain.steps + 1}}) %}
    {% endif %}
  {% endfor %}
  {% do return(outer | join(',\n\n')) %}
{% endmacro %}
