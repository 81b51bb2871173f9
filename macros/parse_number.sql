{#- Text as a DOUBLE, by the verbs' rules, for a staging model. -#}
{% macro parse_number(text) %}
  {% set given = dbt_ols._expression('parse_number', 'text', text) %}
  {% set number = dbt_ols._from_text({'verb': 'parse_number', 'engine': dbt_ols._engine()}, given.sql, given.name) %}
  {% do return(dbt_ols._finite_or_null(number)) %}
{% endmacro %}
