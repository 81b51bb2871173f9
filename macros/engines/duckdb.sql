{% macro duckdb__ols_dialect() %}
  {#-
    lanes        a compensated sum waits for its last addition, so one group of many rows would stall
    exact_rest   what a DECIMAL or a long integer {0} has beyond its DOUBLE {1}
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
      ('\\belement_at\\(', 'list_extract('),
      ('\\barray\\(', 'list_value('),
      ('\\bone_to\\(', 'generate_series(1, '),
      ('\\bexplode\\(', 'unnest('),
      ('\\bsize\\(', 'len('),
      ('\\bshiftright\\(', '">>"('),
      ('\\barray_(max|min)\\(', 'list_\\1('),
      ('\\barray_join\\(', 'array_to_string('),
      ('\\bcollect_list\\(', 'list('),
      ('\\bsort_ascending\\((\\w+)\\)', "list_sort(\\1, 'asc')"),
      ('\\bzeros\\(', 'repeat([0e0], '),
      ('\\bsublist\\((\\w+), (\\w+), (\\w+)\\)', '\\1[\\2:\\2 + \\3 - 1]'),
      ('\\bendswith\\(', 'ends_with('),
      ('\\bdiv\\(', 'divide('),
      ('\\bdatediff\\(day,', "datediff('day',"),
      ('\\brunning_sum\\(', 'fsum('),
      ('\\blist_of_doubles\\b', 'double[]'),
      ('\\((\\w+, \\w+)\\) -> ', 'lambda \\1: '),
      ('\\b(\\w+) -> ', 'lambda \\1: '),
    ],

    'shared': '{0} as materialized (\n{1}\n)',
    'streamed': '{0} as not materialized (\n{1}\n)',
    'sealed': none,
    'most_steps': none,
    'small_right_side': '',
    'has_loops': true,
    'most_column_terms': 6,
    'most_direct_terms': 3,
    'blanks': {},

    'exact_sum': 'fsum({0})',
    'sum_error': '2.2e-16',
    'lanes': {'one': 'cast(hash(value[y]) >> 56 as utinyint)', 'many': none, 'known': none},
    'list': '[{}]',
    'struct': 'struct_pack({})',
    'field': '"{0}" := {1}',
    'fold': 'list_reduce({list}, ({state}, {item}) -> {body}, {start})',
    'total': 'coalesce(list_sum({}), 0e0)',
    'first_not_null': 'first_value({} ignore nulls)',
    'row_id': 'row_number() over ()',
    'hash': 'hash({})',
    'whole_row': '{}',

    'kind': "case when typeof({0}) in ('DOUBLE', 'FLOAT') then 'float'
      when typeof({0}) similar to '[A-Z]*INT(EGER)?|BIGNUM|BOOLEAN|DECIMAL.*[)]' then 'exact'
      when typeof({0}) similar to 'DATE|TIMESTAMP(_[A-Z]+)?' then 'time'
      when typeof({0}) similar to 'TIMESTAMP[A-Z_ ]+' then 'zoned'
      when typeof({0}) similar to '(?s)VARCHAR|JSON|ENUM.*[)]' then 'string' else 'other' end",
    'from_number': 'try_cast({0} as double)',
    'from_text': "case when not contains({0}, '_') and {0} not like '+-%' then try_cast({0} as double) end",
    'micros': {'time': 'epoch_us(try_cast({0} as timestamp))', 'zoned': 'epoch_us(try_cast({0} as timestamptz))'},
    'nanos': "case when typeof({0}) like '%_NS' then epoch_ns(try_cast({0} as timestamp_ns)) - 1000 * {1} else 0 end",
    'exact_rest': 'coalesce(
      cast(try_cast({0} as decimal(38, 18)) - try_cast(trunc({1}) as bigint) as double) - ({1} - trunc({1})),
      try_cast({0} as hugeint) - try_cast({1} as hugeint), 0)',
    'from_micros': {'time': 'make_timestamp({})', 'zoned': 'make_timestamptz({})'},

    'column_names': '(select list(lower(column_name)) from (describe select * from {}))',
    'public_columns': "columns(lambda name: not starts_with(lower(name), '_ols_'))",
    'with_columns': 'select * from {0}\n  union all by name select {1} where false',
    'as_model': 'try_cast(_model as {})',
    'types': {'field': '"{0}" {1}', 'list': '{}[]', 'struct': 'struct({})'},
    'optional_field': 'coalesce(_model, struct_pack({0} := [struct_pack(level := null, {1})])).{0}',
  }) %}
{% endmacro %}
