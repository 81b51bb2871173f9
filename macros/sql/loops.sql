{#-
  The frame for the state at the start of each turn of a loop, which begins as `start`. Its steps are the loop's own.
-#}
{% macro _open_loop(start, name) %}
  {% set query = dict(start.query, ctes={}) %}
  {% do return(dict(start, query=query, name='_' ~ query.stage.label ~ name ~ '_so_far')) %}
{% endmacro %}


{#-
  Each row of `start`, as it is once it is_done. `state` is from `_open_loop`, and `next` is made from it.
  The loop ends when that is empty.

  The planner takes a loop's rows for very many, and so would hash the other side of any join. It takes those
  of a list for few.
-#}
{% macro _close_loop(start, state, next, name) %}
  {% set items = [dbt_ols._comma_list(dbt_ols._columns(start, start.columns))] %}
  {% set turn = dbt_ols._with_clause(state.query, dbt_ols._select(items, next.name), [next.name]) %}
  {% set sql = 'with recursive ' ~ state.name ~ ' as (\n' ~ dbt_ols._select(items, start.name)
    ~ '\n  union all (\n' ~ turn ~ '\n))\n'
    ~ dbt_ols._select(['unnest(list(state), max_depth := 2)'], state.name ~ ' as state', 'where is_done') %}

  {#- Each turn reads these again. -#}
  {% set outer = state.query.ctes.values() | map(attribute='reads') | sum(start=[]) | select(
    'in', start.query.ctes
  ) | list %}
  {% do return(dbt_ols._add_cte(start, name, sql, start.columns, [start.name] + outer + outer)) %}
{% endmacro %}
