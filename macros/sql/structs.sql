{#- The type of each field that a struct may have. `any` is that of one of the user's columns. -#}
{% macro _field_types() %}
  {% set types = {} %}
  {% for type, names in {
    'int': 'version term_index place effect',
    'bigint': 'fingerprint n_rows n_obs component',
    'double': 'rank df sigma tolerance least_slack estimate std_error weight log_weight value',
    'boolean': 'has_intercept is_weighted is_zero',
    'string': 'names mappings term reference_level label',
    'doubles': 'anchors offsets slopes lows highs inverse covariance products',
    'structs': 'terms first_effect second_effect',
    'any': 'level',
  }.items() %}
    {% for name in names.split() %}
      {% do types.update({name: type}) %}
    {% endfor %}
  {% endfor %}
  {% do return(types) %}
{% endmacro %}


{#- The SQL type of a stored struct: `_model`, one of its `terms`, or a `level` of an effect. -#}
{% macro _struct_type(dialect, struct) %}
  {% set names = {
    '_model': 'version names has_intercept is_weighted rank df sigma tolerance least_slack terms anchors offsets slopes
      lows highs inverse covariance',
    'terms': 'term term_index estimate std_error is_zero reference_level',
    'level': 'level n_obs weight component anchors offsets',
  }[struct].split() %}
  {% set types, fields = dbt_ols._field_types(), [] %}
  {% for name in names %}
    {% set item = dbt_ols._struct_type(dialect, name) if types[name] == 'structs' else 'double' %}
    {% set type = dialect.types.list.format(item) if types[name] in ['doubles', 'structs'] else types[name] %}
    {% do fields.append(dialect.types.field.format(name, 'string' if type == 'any' else type)) %}
  {% endfor %}
  {% do return(dialect.types.struct.format(fields | join(', '))) %}
{% endmacro %}
