{#- A number from -1 to 1 that looks random, and is the same in every run for the same `keys`. -#}
{% macro noise(name, keys) -%}
    (md5_number_lower(concat_ws('/', '{{ name }}', {{ keys }})) / pow(2, 63) - 1)
{%- endmacro %}
