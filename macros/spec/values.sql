{% macro _level(verb, level) %}
  {% if not (dbt_ols._is_number(level) and level > 0 and level < 1) %}
    {% do dbt_ols._refuse(verb, 'level', level, 'Use a number strictly between 0 and 1, such as 0.95.') %}
  {% endif %}
  {% do return(level | float) %}
{% endmacro %}


{% macro _prefix(verb, prefix) %}
  {% if prefix is not string or (prefix | lower).startswith('_ols_') %}
    {% do dbt_ols._refuse(verb, 'prefix', prefix, "Use text that does not start with '_ols_', such as 'model_'.") %}
  {% endif %}
  {% do return(prefix) %}
{% endmacro %}


{#- One of `choices`, in lower case. -#}
{% macro _choice(verb, argument, value, choices) %}
  {% if value is undefined or value | string | lower not in choices %}
    {% do dbt_ols._refuse(verb, argument, value, 'Choose one of ' ~ choices | join(', ') ~ '.') %}
  {% endif %}
  {% do return(value | string | lower) %}
{% endmacro %}


{#- {size, unit, given} for a stretch of an axis, where `unit` is 'step', 'month', 'day' or 'second'. -#}
{% macro _span(verb, argument, value) %}
  {% set units = {
    'year': (12, 'month'), 'quarter': (3, 'month'), 'month': (1, 'month'), 'week': (7, 'day'), 'day': (1, 'day'),
    'hour': (3600, 'second'), 'minute': (60, 'second'), 'second': (1, 'second'),
  } %}
  {% set pattern = '([1-9][0-9]{0,4}) *(' ~ units | join('|') ~ ')s?$' %}
  {% set span = value is string and modules.re.match(pattern, value | trim | lower) %}
  {% set is_stretch = argument in ['window', 'horizon'] %}
  {% if span %}
    {% set size, unit = units[span.group(2)] %}
    {% do return({'size': span.group(1) | int * size, 'unit': unit, 'given': value}) %}
  {% elif is_stretch and dbt_ols._is_whole(value, 1, 1e18) %}
    {% do return({'size': value | int, 'unit': 'step', 'given': value}) %}
  {% elif not is_stretch and dbt_ols._is_number(value) and value >= 0 and value <= 1e60 %}
    {% do return({'size': value, 'unit': 'step', 'given': value}) %}
  {% endif %}
  {% set number = 'a whole number of 1 or more, up to 1e18, for an integer `order_by`' if is_stretch
    else 'a number of 0 or more' %}
  {% do dbt_ols._refuse(
    verb, argument, value,
    'Use ' ~ number ~ ", or text such as '28 days' for a date. The units are " ~ units | join(', ') ~ '.'
  ) %}
{% endmacro %}


{% macro _is_number(value) %}
  {% do return(value is defined and value is number and value is not boolean) %}
{% endmacro %}


{% macro _is_whole(value, least, most) %}
  {% do return(dbt_ols._is_number(value) and value >= least and value <= most and value == value | int) %}
{% endmacro %}
