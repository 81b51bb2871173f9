{#-
  DuckDB folds each test of `typeof` away as it plans, and with it the branches for the other types.

    from_text      A cast skips white space, but would also read '1_0' and '+-1'. JSON's quotes and no-break spaces go.
    is_finite      A comparison is answered from a Parquet file's minimum and maximum, which may leave out NaN.
    whole_rest     A cast that can fail stays where it is. The planner takes seconds to weigh moving each other one.
    fold_list      DuckDB 1.5 folds only items of the state's type, so each is wrapped in a list.
    barrier        The planner copies a row's formulas into every product that is summed, but not across this condition.
    partial_sums   A compensated sum waits for its last addition, so one group of many rows would stall.
-#}
{% macro duckdb__ols_dialect() %}
  {% do return(dbt_ols.ols_dialect_with({
    'functions': {
      'is_finite': 'isfinite({0})',
      'triangle': '((({0}) * ({0} + 1)) >> 1)',
      'div': 'divide({all})',
      'hash_byte': 'cast(hash({0}) >> 56 as utinyint)',
      'checksum': 'hash({all})',
      'hashed': "if(regexp_matches(typeof({0}), 'HUGEINT|DECIMAL'), hash({0}, try_cast({0} as double)), hash({0}))",
      'exact_sum': 'fsum({all})',
      'list_by': 'list_transform(@sorted(list(struct_pack(place := {1}, value := {0}))), lambda e: e.value)',
      'list_present': 'list({0}) filter ({0} is not null)',
      'running_sum': 'fsum({all})',

      'array': '[{all}]',
      'item': 'list_extract({all})',
      'size': 'len({all})',
      'one_to': 'generate_series(1, {all})',
      'zeros': 'repeat([0e0], {all})',
      'sublist': '({0})[{1}:{1} + {2} - 1]',
      'sorted': "list_sort({0}, 'asc')",
      'dot': 'list_inner_product({all})',
      'record': 'struct_pack({all})',
      'join_text': 'array_to_string({all})',
      'raise': 'error(concat({all}))',

      'is_number': "(typeof({0}) similar to 'DOUBLE|FLOAT|.*INT(EGER)?|BIGNUM|BOOLEAN|DECIMAL.*[)]')",
      'is_float': "(typeof({0}) in ('DOUBLE', 'FLOAT'))",
      'is_decimal': "(typeof({0}) similar to 'DECIMAL.*|VARCHAR')",
      'is_text': "(typeof({0}) similar to '(?s)VARCHAR|JSON|ENUM.*[)]')",
      'is_time': "(typeof({0}) similar to 'DATE|TIMESTAMP(_.*S)?')",
      'is_zoned': "(typeof({0}) like 'TIMESTAMP W%')",
      'is_filled': "{0} not similar to '(?i)[\\s\"\\xa0]*(n/?a|null)?[\\s\"\\xa0]*'",
      'from_number': 'try_cast({0} as double)',
      'from_integer': "if(typeof({0}) similar to '.*INT(EGER)?', try_cast({0} as int), null)",
      'from_text': "if(typeof({0}) in ('BLOB', 'BIT') or contains({0}::text, '_') or {0}::text like '%+-%', null,
        coalesce(try_cast({0}::text as double), try_cast(translate({0}::text, '\"' || chr(160), '  ') as double)))",
      'decimal_rest': 'cast(try_cast({0} as decimal(38, 18)) - try_cast(trunc({1}) as bigint) as double) - {1} % 1',
      'whole_rest': 'try_cast({0} as hugeint) - cast({1} as hugeint)',

      'time_micros': 'epoch_us(try_cast({0} as timestamp))',
      'zoned_micros': 'epoch_us(try_cast({0} as timestamptz))',
      'micro_fraction': "if(typeof({0}) like '%NS', (epoch_ns(try_cast({0} as timestamp_ns)) - 1000 * {1}) / 1e3, 0)",
      'from_micros': 'make_timestamp({all})',
      'from_zoned_micros': 'make_timestamptz({all})',
      'time_like': 'if(@is_zoned({1}),
        cast_to_type(@from_zoned_micros({0}), {1}), cast_to_type(@from_micros({0}), {1}))',
      'to_micros': 'epoch_us({all})',
      'to_zoned_micros': 'epoch_us({all})',
      'days_since_1970': "datediff('day', date '1970-01-01', {0})",
    },
    'comprehensions': {
      'filter': 'list_filter({list}, lambda {item}: {condition})',
      'list': 'list_transform({list}, lambda {item}: {body})',
      'fold': 'list_reduce({list}, lambda {state}, {item}: {body}, {start})',
      'fold_list': 'list_reduce(list_transform({list}, lambda n: [n::double]),
        lambda {state}, wrapped: list_transform([wrapped[1]::int], lambda {item}: {body})[1], {start})',
      'sum': 'coalesce(list_sum({values}), 0e0)',
      'max': 'list_max({values})',
      'min': 'list_min({values})',
    },
    'types': {'field': '"{0}" {1}', 'list': '{}[]', 'struct': 'struct({})'},
    'spellings': [('\\blist_of_doubles\\b', 'double⟦⟧')],
    'capabilities': ['loops', 'udfs'],

    'star_except': '* exclude ({})',
    'public_columns': "columns(lambda name: not starts_with(lower(name), '_ols_'))",
    'column_names': '(select list(lower(column_name)) from (describe select * from {}))',
    'with_columns': 'select * from {0}\n  union all by name select {1} where false',
    'as_model': 'try_cast(_model as {})',
    'optional_effect': 'coalesce(_model, struct_pack({0} := [struct_pack(level := null, n_obs := null::bigint,
      weight := null::double, component := null::bigint, anchors := null::double[], offsets := null::double[])])).{0}',
    'barrier': 'random() < 2',
    'partial_sums': {'one': 'hash_byte(value[y])', 'many': none, 'counted': none},
  })) %}
{% endmacro %}
