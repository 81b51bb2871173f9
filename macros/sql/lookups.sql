{#-
  Each of the `rows` with the columns of its row in each of the `tables`, whose last keys are never NULL.
  A row that a table lacks is left out, or has NULLs for it. A `kind` of join, 'inner' or 'left', says which.

  After an inner join DuckDB underestimates the rows, and would hash them all to probe the next table.
  What callers sum of the result is short, so with few terms a barrier would cost more than it saves.
-#}
{% macro _look_up(rows, tables, name, kind=none) %}
  {% set joined = namespace(rows=rows) %}
  {% for table in tables %}
    {% set own = kind or ('inner' if loop.last else 'left') %}
    {% set joined.rows = dbt_ols._join(joined.rows, table, name, own, never_null=table.key_names[-1:]) %}
  {% endfor %}
  {% do return(dict(joined.rows, is_joined=rows.size >= 12)) %}
{% endmacro %}


{#-
  The same rows, as a table for `_look_up`. Without statistics, as on a data frame, DuckDB takes the table for as large
  as the rows. A condition on a column that is always `positive` lowers its estimate.
-#}
{% macro _as_lookup(table, positive) %}
  {% do return(dbt_ols._derive(table, 'table', keep=table.columns, where=positive ~ ' > 0')) %}
{% endmacro %}


{#- Whether the engine plans a CTE again for each of its readers, so that every pass over the rows doubles the plan. -#}
{% macro _copies_plans() %}
  {% do return(dbt_ols._dialect().copies_readers) %}
{% endmacro %}
