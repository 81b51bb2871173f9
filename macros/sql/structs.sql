{#- The type of each field that a struct may have. `any` is that of one of the user's columns. -#}
{% macro _field_types() %}
  {% set types = {} %}
  {% for type, names in {
    'int': 'version term_index place',
    'bigint': 'fingerprint n_rows n_obs component',
    'double': 'rank df sigma tolerance least_slack estimate std_error weight log_weight value',
    'boolean': 'has_intercept is_weighted is_zero',
    'string': 'names mappings term reference_level',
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
