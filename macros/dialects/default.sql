{#-
  Every operation of a dialect, with its default.

  A template is a `str.format` text: {0}, {1} are a call's arguments, and {all} is all of them. It calls another
  operation as `@name(...)`. A function that no dialect entry names is written as it stands in the formula.
-#}
{% macro _default_dialect() %}
  {% do return({
    'functions': dbt_ols._default_functions(),
    'comprehensions': dbt_ols._default_comprehensions(),
    'types': {'field': '{0} {1}', 'list': 'array<{}>', 'struct': 'struct<{}>'},

    'quote': '"',
    'escapes': [("'", "''")],
    'spellings': [],
    'capabilities': [],

    'with_clause': dbt_ols._flat_with_clause,
    'read_fit': dbt_ols._read_fit_with_structs,
    'look_up_types': none,
    'typed_functions': {},
    'read_fields': none,
    'shared': '{0} as materialized (\n{1}\n)',
    'streamed': '{0} as not materialized (\n{1}\n)',
    'subquery': '(\n{0}{1}\n)',
    'unites_types': true,
    'star_except': '* except ({})',
    'public_columns': none,
    'small_right_side': '',
    'barrier': none,
    'copies_readers': false,
    'blanks': {},

    'sum_error': '2.2e-16',
    'rough_sum_error': '2.2e-16',
    'partial_sums': {'one': none, 'many': none, 'counted': none},
    'most_column_terms': 6,
    'most_row_terms': 64,
  }) %}
{% endmacro %}


{#-
  The functions on lists, text and times. A dialect must also give those that look at a column of any type:

    is_number, is_float, is_decimal, is_text, is_time, is_zoned   Tests of the type. A zoned time is not `is_time`.
    from_number, from_text, time_micros, zoned_micros   Conversions, which must be valid SQL for every type.
    is_filled                  Whether a text is more than a mark for a missing value.
    decimal_rest, whole_rest   What a decimal, or a long integer, {0} has beyond its double {1}.
    from_micros, from_zoned_micros   The time that lies so many microseconds after 1970-01-01 UTC.
-#}
{% macro _default_functions() %}
  {% do return({
    'if': 'if({all})',
    'indicator': 'cast({0} as double)',
    'is_finite': '(abs({0}) <= 1.7976931348623157e308)',
    'triangle': 'shiftright(({0}) * ({0} + 1), 1)',
    'squarable': '{0}',
    'exp_or_zero': 'exp({all})',
    'running_sum': 'sum({all})',
    'exact_sum': 'sum({all})',
    'rough_sum': '@exact_sum({all})',
    'sample': 'any_value({all})',
    'list_by': 'transform(sort_array(array_agg(struct({1} as place, {0} as value))), entry -> entry.value)',
    'row_id': 'row_number() over ({all})',

    'item': 'try_element_at({all})',
    'each': 'unnest({all})',
    'chain': 'concat({all})',
    'place_of': 'cast(nullif(array_position({0}, {1}), 0) as int)',
    'has_item': 'array_contains({all})',
    'record': 'named_struct({all})',

    'join_text': 'array_join({all})',
    'regexp_extract': 'regexp_extract({0}, {1}, 1)',
    'parse_int': 'try_cast({0} as int)',
    'parse_double': 'try_cast({0} as double)',
    'is_same': '({0} is not distinct from {1})',
    'fails': '{0}',
    'holds': '{0}',
    'as_text': '{0}',

    'hashed': '{0}',
    'type_name': 'typeof({all})',
    'is_single': "lower(@type_name({0})) = 'float'",
    'is_integer': "(@is_number({0}) and lower(@type_name({0})) like '%int%')",
    'is_timestamp': "(lower(@type_name({0})) like 'timestamp%')",
    'time_kind': "@if(@is_time({0}), 't', @if(@is_zoned({0}), 'z', 'n'))",
    'key_kind': "case when @is_float({0}) then 'float' when @is_number({0}) then 'exact'
      when @is_text({0}) then 'string' when @is_time({0}) then 'time'
      when @is_zoned({0}) then 'zoned' else 'other' end",
    'stored_value': '{0}',
    'stored_text': 'cast({0} as string)',
    'micros': '@if(@is_time({0}), @time_micros({0}), @if(@is_zoned({0}), @zoned_micros({0}), null))',
    'to_number': '@if(@is_number({0}), @from_number({0}), {1})',
    'tick': '@if(@is_timestamp({0}), {1}, 0e0)',
    'micro_fraction': '0',
    'time_like': '@from_micros({0})',
    'from_integer': 'cast(null as int)',
    'months_since_0': '(12 * year({0}) + month({0}))',
    'days_since_1970': "datediff(day, date '1970-01-01', {0})",
  }) %}
{% endmacro %}


{#-
  The comprehensions on lists, over the {item}s of a {list} or, where they have a `where`, over its `filter`.
  The defaults are for an engine with lambdas.
-#}
{% macro _default_comprehensions() %}
  {% do return({
    'filter': 'filter({list}, {item} -> {condition})',
    'list': 'transform({list}, {item} -> {body})',
    'fold': 'aggregate({list}, {start}, ({state}, {item}) -> {body})',
    'fold_list': 'aggregate({list}, {start}, ({state}, {item}) -> {body})',
    'sum': 'aggregate({values}, 0e0, (so_far, addend) -> so_far + coalesce(addend, 0e0))',
    'max': 'array_max({values})',
    'min': 'array_min({values})',
    'first': '@item({values}, 1)',
    'chain': 'flatten({values})',
    'let': '@item({values}, 1)',
  }) %}
{% endmacro %}


{#-
  A template for `exact_sum`, since a long plain sum drifts on repeated values. Each addend is split (Veltkamp) into a
  head of 14 bits, whose sums do not round, and a small tail.
-#}
{% macro _split_sum() %}
  {% set head = '549755813889e0 * ({0}) - (549755813889e0 * ({0}) - ({0}))' %}
  {% do return('(sum(' ~ head ~ ') + sum(({0}) - (' ~ head ~ ')))') %}
{% endmacro %}
