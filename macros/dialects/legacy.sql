{#- What stages that are not yet in the portable notation read. -#}
{% macro _engine() %}
  {% do return(dbt_ols._legacy_duckdb() if dbt_ols._supports('loops') else dbt_ols._legacy_spark()) %}
{% endmacro %}


{% macro _legacy_duckdb() %}
  {#-
    lanes        a compensated sum waits for its last addition, so one group of many rows would stall
    from_text    a cast skips white space, but would also read '1_0' and '+-1'. JSON's quotes and no-break spaces go.
    whole_rest   a cast that can fail stays where it is. Otherwise the planner takes seconds to weigh moving each one.
    as_model     a cast, since even the text of a CSV must be planned before it can be refused
  -#}
  {% do return({
    'quote': '"',
    'escapes': [("'", "''")],
    'star_except': '* exclude ({})',
    'raise': 'error(concat({}))',
    'as_text': '{}',
    'words': ['similar', 'to', 'hugeint', 'utinyint', 'timestamptz', 'timestamp_ns'],
    'spellings': [
      ('\\b(transform|filter)\\(', 'list_\\1('),
      ('\\bshiftright\\(', '">>"('),
      ('\\barray_(max|min)\\(', 'list_\\1('),
      ('\\barray_join\\(', 'array_to_string('),
      ('\\bendswith\\(', 'ends_with('),
      ('\\((\\w+, \\w+)\\) -> ', 'lambda \\1: '),
      ('\\b(\\w+) -> ', 'lambda \\1: '),
    ],

    'shared': '{0} as materialized (\n{1}\n)',
    'streamed': '{0} as not materialized (\n{1}\n)',
    'sealed': none,
    'most_steps': none,
    'small_right_side': '',
    'reads_neighbours': true,
    'union_by_name': 'union all by name',
    'fence': 'random() < 2',
    'copies_readers': false,
    'has_loops': true,
    'most_column_terms': 6,
    'most_direct_terms': 3,
    'blanks': {},

    'exact_sum': 'fsum({0})',
    'sum_error': '2.2e-16',
    'lanes': {'one': 'cast(hash(value[y]) >> 56 as utinyint)', 'many': none, 'known': none},
    'list': '[{}]',
    'struct': 'struct_pack({})',
    'field': '{0} := {1}',
    'fold': 'list_reduce({list}, ({state}, {item}) -> {body}, {start})',
    'total': 'coalesce(list_sum({}), 0e0)',
    'dot': 'list_inner_product({}, {})',
    'first_not_null': 'first_value({} ignore nulls)',
    'row_id': 'row_number() over ()',
    'hash': 'hash({})',
    'whole_row': '{}',

    'is_number': "typeof({0}) similar to 'DOUBLE|FLOAT|.*INT(EGER)?|BIGNUM|BOOLEAN|DECIMAL.*[)]'",
    'is_float': "typeof({0}) in ('DOUBLE', 'FLOAT')",
    'is_decimal': "typeof({0}) similar to 'DECIMAL.*|VARCHAR'",
    'is_time': "typeof({0}) similar to 'DATE|TIMESTAMP(_.*S)?'",
    'is_zoned': "typeof({0}) like 'TIMESTAMP%'",
    'is_text': "typeof({0}) similar to '(?s)VARCHAR|JSON|ENUM.*[)]'",
    'is_filled': "{0} not similar to '(?i)[\\s\"\\xa0]*(n/?a|null)?[\\s\"\\xa0]*'",
    'from_number': 'try_cast({0} as double)',
    'from_integer': "if(typeof({0}) similar to '.*INT(EGER)?', try_cast({0} as int), null)",
    'from_text': "if(typeof({0}) in ('BLOB', 'BIT') or contains({0}::string, '_') or {0}::string like '%+-%', null,
      coalesce(try_cast({0}::string as double), try_cast(translate({0}::string, '\"' || chr(160), '  ') as double)))",
    'micros': {'time': 'epoch_us(try_cast({0} as timestamp))', 'zoned': 'epoch_us(try_cast({0} as timestamptz))'},
    'fraction': "if(typeof({0}) like '%NS', (epoch_ns(try_cast({0} as timestamp_ns)) - 1000 * {1}) / 1e3, 0)",
    'decimal_rest': 'cast(try_cast({0} as decimal(38, 18)) - try_cast(trunc({1}) as bigint) as double) - {1} % 1',
    'whole_rest': 'try_cast({0} as hugeint) - cast({1} as hugeint)',
    'to_micros': {'time': 'epoch_us({})', 'zoned': 'epoch_us({})'},
    'from_micros': {'time': 'make_timestamp({})', 'zoned': 'make_timestamptz({})'},

    'column_names': '(select list(lower(column_name)) from (describe select * from {}))',
    'public_columns': "columns(lambda name: not starts_with(lower(name), '_ols_'))",
    'with_columns': 'select * from {0}\n  union all by name select {1} where false',
    'as_model': 'try_cast(_model as {})',
    'types': {'field': '"{0}" {1}', 'list': '{}[]', 'struct': 'struct({})'},
    'optional_field': 'coalesce(_model, struct_pack({0} := [struct_pack(level := null, {1})])).{0}',
  }) %}
{% endmacro %}


{% macro _legacy_spark() %}
  {#- Spark checks a cast even in a dead branch, so a column of the wrong type is swapped for NULL. -#}
  {% set if_type = "identifier(case when typeof({0}) rlike '^(%s)$' then '{0}' else '_ols_blank' end)" %}
  {% set number = if_type % '.*int|float|double|decimal.*|boolean' %}
  {% set exact = if_type % '.*int|decimal.*|string' %}
  {% set is_text = "typeof({0}) rlike '^(string|(var)?char)'" %}
  {% set text, space = 'cast({0} as string)', '[\\\\s"\\\\xa0]*' %}

  {#- Veltkamp's split. Heads have 14 bits, so a lane's sum of them does not round, and the tails are small. -#}
  {% set head = '549755813889e0 * ({0}) - (549755813889e0 * ({0}) - ({0}))' %}
  {% set parenthesised = '((?:[^()]|\\((?:[^()]|\\([^()]*\\))*\\))*)' %}

  {#-
    spellings   `explode` makes Spark infer a filter, which it cannot apply to a shared CTE
    shared      Spark inlines any CTE, and copies its readers' filters into it, unless it is nondeterministic
    sealed      each chained step takes a few of the analyser's 100 rounds, and a lateral subquery gets its own 100
    own_code    Spark fuses steps into one Java method, which is interpreted past 8,000 bytes. A coalesce ends it.
    lanes       Spark has no compensated sum, and a long plain one drifts on repeated values
    hash        xxhash64 skips NULLs, so it would miss a value that moves to the next column. Their text shows them.
    whole_rest  the two are compared modulo 4e15, as a DOUBLE has no exact cast to DECIMAL
  -#}
  {% do return({
    'quote': '`',
    'escapes': [('\\', '\\\\'), ("'", '\\u0027'), ('$', '\\u0024')],
    'star_except': '* except ({})',
    'raise': "raise_error(concat_ws('', {}))",
    'as_text': 'cast({} as string)',
    'words': ['rlike', 'microsecond', 'timestamp_ntz'],
    'spellings': [
    ],

    'shared': '{0} as (select * from (\n{1}\n) where monotonically_increasing_id() >= 0)',
    'streamed': '{0} as (\n{1}\n)',
    'sealed': '  select {1}_ols_sealed.* from (select 1 as _ols_one), lateral (\n{0}\n) as _ols_sealed',
    'own_code': '/*+ coalesce(1000000) */ ',
    'most_steps': 12,
    'small_right_side': '/*+ broadcast(r) */ ',
    'reads_neighbours': false,
    'union_by_name': none,
    'fence': none,
    'copies_readers': true,
    'has_loops': false,
    'most_column_terms': 2,
    'most_direct_terms': 64,
    'blanks': {'blank': 'null'},

    'exact_sum': 'sum(' ~ head ~ ') + sum(({0}) - (' ~ head ~ '))',
    'sum_error': '4.4e-16',
    'lanes': {
      'one': 'shiftright(monotonically_increasing_id(), 10)',
      'many': 'shiftright(monotonically_increasing_id(), 16)',
      'known': 'monotonically_increasing_id() % (1 + shiftright(n_obs, 9))',
    },
    'list': 'array({})',
    'struct': 'named_struct({})',
    'field': "'{0}', {1}",
    'fold': 'aggregate({list}, {start}, ({state}, {item}) -> {body})',
    'total': 'aggregate({}, 0e0, (so_far, addend) -> so_far + coalesce(addend, 0e0))',
    'dot': 'aggregate(zip_with({}, {}, (u, v) -> u * v), 0e0, (so_far, addend) -> so_far + addend)',
    'first_not_null': 'first_value({}) ignore nulls',
    'row_id': 'monotonically_increasing_id()',
    'hash': 'cast(xxhash64(cast(struct({}) as string)) as decimal(38, 0))',
    'whole_row': '{}.*',

    'is_number': "typeof({0}) rlike '^([a-z]*int|float|double|boolean|decimal.*)$'",
    'is_float': "typeof({0}) in ('double', 'float')",
    'is_decimal': "typeof({0}) rlike '^(decimal|string)'",
    'is_time': "typeof({0}) in ('date', 'timestamp_ntz')",
    'is_zoned': "typeof({0}) = 'timestamp'",
    'is_text': is_text,
    'is_filled': "{0} not rlike '^(?i)" ~ space ~ '(n/?a|null)?' ~ space ~ "$'",
    'from_number': 'cast(' ~ number ~ ' as double)',
    'from_integer': none,
    'from_text': 'if(' ~ is_text ~ ' and ' ~ text ~ " not rlike '(?i)[0-9.][df]" ~ space ~ "$|x',
      try_cast(translate(" ~ text ~ ", '\"' || chr(160), '  ') as double), null)",
    'micros': {
      'time': "timestampdiff(microsecond, timestamp_ntz '1970-01-01 00:00:00', cast("
        ~ if_type % 'date|timestamp_ntz' ~ ' as timestamp_ntz))',
      'zoned': 'unix_micros(' ~ if_type % 'timestamp' ~ ')',
    },
    'fraction': '0',
    'decimal_rest': 'cast(try_cast(' ~ exact ~ ' as decimal(38, 18)) - try_cast({1} as bigint) as double) - {1} % 1',
    'whole_rest': 'pmod(cast(try_cast(' ~ exact ~ ' as decimal(38, 0)) % 4000000000000000 as double)
      - {1} % 4e15 + 2e15, 4e15) - 2e15',
    'to_micros': {
      'time': "timestampdiff(microsecond, timestamp_ntz '1970-01-01 00:00:00', {})", 'zoned': 'unix_micros({})',
    },
    'from_micros': {
      'time': "timestampadd(microsecond, {}, timestamp_ntz '1970-01-01 00:00:00')", 'zoned': 'timestamp_micros({})',
    },

    'column_names': "(select any_value(json_object_keys(lower(to_json(struct(_ols_probe.*),"
      ~ " map('ignoreNullFields', 'false'))))) from (select 1 as _ols_one)"
      ~ ' left join (select * from {} limit 0) as _ols_probe on true)',
    'public_columns': none,
    'with_columns': 'select * from {0}\n  natural left join (select {1} where false) as _ols_lacking',
    'as_model': "identifier(case when typeof(_model) like 'struct%' then '_model' else '_ols_no_model' end)",
    'types': {'field': '{0} {1}', 'list': 'array<{}>', 'struct': 'struct<{}>'},
    'optional_field': "identifier(case when typeof(_model) like '%{0}%' then '_model.{0}' else '_ols_no_field' end)",
  }) %}
{% endmacro %}


{% macro _let(bindings, body) %}
  {% set inner = namespace(formula=body) %}
  {% for name, value in bindings | reverse %}
    {% set inner.formula = 'let{' ~ name ~ ' = ' ~ value ~ ': ' ~ inner.formula ~ '}' %}
  {% endfor %}
  {% do return(inner.formula) %}
{% endmacro %}


{% macro _micros(engine, input) %}{% do return('micros(' ~ input ~ ')') %}{% endmacro %}
{% macro _time_letter(engine, input) %}{% do return('time_kind(' ~ input ~ ')') %}{% endmacro %}
{% macro _to_number(spec, input, n, name, is_x) %}{% do return(dbt_ols._number_of(spec, n, name, is_x)) %}{% endmacro %}
{% macro _tick(engine, input, n) %}{% do return(dbt_ols._tick_of(n)) %}{% endmacro %}
{% macro _rest(engine, input, n, is_needed) %}{% do return(dbt_ols._rest_of(n, is_needed)) %}{% endmacro %}
{% macro _by_calendar(engine, a, b, c, d) %}{% do return(dbt_ols._calendar_step(a, b, c, d)) %}{% endmacro %}
{% macro _for_rescue(groups) %}{% do return(dbt_ols._rare(groups)) %}{% endmacro %}
{% macro _kind(engine, key) %}{% do return('key_kind(' ~ key ~ ')') %}{% endmacro %}
