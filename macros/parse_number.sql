{#- Text as a DOUBLE, by the verbs' rules, for a staging model. -#}
{% macro parse_number(text) %}
  {% if not execute %}{% do return('null') %}{% endif %}
  {% set given = dbt_ols._expression('parse_number', 'text', text) %}
  {% set number = dbt_ols._from_text({'verb': 'parse_number'}, '_ols_given', given.name) %}
  {% set finite = dbt_ols._sql_on('let{parsed = ' ~ number ~ ': ' ~ dbt_ols._finite_or_null('parsed') ~ '}') %}
  {% set as_text = dbt_ols._sql_on('cast(_ols_given as string)').replace('_ols_given', given.sql) %}
  {% do return(finite.replace('_ols_given', as_text)) %}
{% endmacro %}
