{#- Text as a DOUBLE, by the verbs' rules, for a staging model. -#}
{% macro parse_number(text) %}
  {% if not execute %}{% do return('null') %}{% endif %}
  {% set spec = dbt_ols._bare_specification('parse_number') %}
  {% set given = dbt_ols._expression('parse_number', 'text', text) %}
  {% set number = 'coalesce(' ~ dbt_ols._from_text(spec, '_ols_given', given.name) ~ ')' %}
  {% set finite = dbt_ols._let([('parsed', number)], dbt_ols._finite_or_null('parsed')) %}
  {% set parts = dbt_ols._sql(dbt_ols._new_query(spec, 0), finite).split('_ols_given') %}
  {% do return(parts | join('cast(' ~ given.sql ~ ' as string)')) %}
{% endmacro %}
