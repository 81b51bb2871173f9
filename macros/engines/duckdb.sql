{% macro duckdb__ols_dialect() %}
  {% do return({
    'setup': none,
    'quote': '"',
    'escapes': {"'": "''"},
    'star_except': '* exclude ({})',
    'raise': 'error({})',

    'computed_once': '{name} as materialized (\n{query}\n)',
    'streamed': '{name} as not materialized (\n{query}\n)',
    'small_right_side': '',
    'most_column_terms': 6,

    'exact_sum': 'fsum',
    'sum_error': '2.2e-16',
    'lane': 'cast(hash({}) >> 56 as utinyint)',
    'first_not_null': 'first_value({} ignore nulls)',

    'struct': 'struct_pack({})',
    'field': '"{name}" := {value}',
    'list': '[{}]',
    'list_of_doubles': 'double[]',
    'element': '{list}[{position}]',
    'halve': '({} >> 1)',
    'one_to': 'range(1, {} + 1)',
    'map': 'list_transform({list}, lambda {item}: {body})',
    'fold': 'list_reduce({list}, lambda {state}, {item}: {body}, {start})',
    'total': 'coalesce(list_sum({}), 0e0)',
    'unnest': 'unnest({})',

    'from_number': 'try_cast({0} as double)',
    'from_text': "case when not contains({0}, '_') then try_cast({0} as double) end",
    'date_days': 'epoch(try_cast({0} as date)) / 86400',
    'microseconds': "case when typeof({0}) = 'TIMESTAMP WITH TIME ZONE'"
      ~ ' then epoch_us(try_cast({0} as timestamptz)) else epoch_us(try_cast({0} as timestamp)) end',
  }) %}
{% endmacro %}
