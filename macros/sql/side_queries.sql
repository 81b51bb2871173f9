{#- Queries that a verb runs while it compiles. -#}


{#- A row for each value of each of the columns `names` of `_inputs`, with the others NULL. The rows are read once. -#}
{% macro _distinct_values(rows, names) %}
  {% set values = dbt_ols._aggregate(rows, 'distinct', {'n_rows': ('count', '*')}, names, names | batch(1) | list) %}
  {% set items, columns = ['*'], dict(values.columns) %}
  {% for name, sql in dbt_ols._blanks(rows).items() %}
    {% do items.append(sql ~ ' as ' ~ name) %}
    {% do columns.update({name: ''}) %}
  {% endfor %}
  {% do return(dbt_ols._add_cte(dict(values, key_names=[]), 'values', dbt_ols._select(items, values.name), columns)) %}
{% endmacro %}


{#- The SQL of a whole query, for the columns `names` of a frame. -#}
{% macro _whole_query(frame, names) %}
  {% do return(dbt_ols._with_clause(frame.query, dbt_ols._select(names, frame.name), [frame.name])) %}
{% endmacro %}
