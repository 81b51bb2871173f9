{#- Whether dbt may drop the table `relation` before it runs the query that replaces it. dbt-spark does. -#}
{% macro default__ols_drops_table_first(relation) %}
  {% do return(true) %}
{% endmacro %}


{#- dbt-duckdb builds the new table beside the old one, unless the catalog cannot rename it, as DuckLake cannot. -#}
{% macro duckdb__ols_drops_table_first(relation) %}
  {% do return(adapter.catalog_supports_rename is defined and not adapter.catalog_supports_rename(relation)) %}
{% endmacro %}


{% macro postgres__ols_drops_table_first(relation) %}
  {% do return(false) %}
{% endmacro %}
