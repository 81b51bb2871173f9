{#-
  The same CTE, ready for new arrays of `size` terms: a number, or a column that holds one.
  The arrays that it had must be lists, and become single values.
-#}
{% macro _resized(frame, size) %}
  {% set columns = {} %}
  {% for name in frame.columns %}
    {% do columns.update({name: ''}) %}
  {% endfor %}
  {% set resized = dict(frame, columns=columns, size=size) %}
  {% do return(dict(resized, listed=size is not number or dbt_ols._is_wide(resized))) %}
{% endmacro %}


{#- A number of terms that the engine both plans and solves quickly. -#}
{% macro _few_terms() %}
  {% do return([3, dbt_ols._dialect().most_column_terms] | min) %}
{% endmacro %}
