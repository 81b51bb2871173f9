{% macro spark__ols_dialect() %}
  {% do return({
    'quote': '`',
    'escapes': {"'": '\\u0027', '\\': '\\\\', '$': '\\u0024'},
    'star_except': '* except ({})',
    'raise': 'raise_error({})',

    'computed_once': '{name} as (\n{query}\n)',
    'streamed': '{name} as (\n{query}\n)',
    'join_hint': '',

    'exact_sum': 'sum',
    'sum_error': '2.2e-16',
    'lane': none,
    'first_not_null': 'first_value({}) ignore nulls',

    'struct': 'named_struct({})',
    'field': "'{name}', {value}",
    'list': 'array({})',
    'element': 'element_at({list}, {position})',
    'one_to': 'slice(sequence(1, {0} + 1), 1, {0})',
    'map': 'transform({list}, {item} -> {body})',
    'fold': 'aggregate({list}, {start}, ({state}, {item}) -> {body})',
    'total': 'aggregate({}, 0e0, (so_far, addend) -> so_far + addend)',
    'unnest': 'explode({})',
  }) %}
{% endmacro %}
