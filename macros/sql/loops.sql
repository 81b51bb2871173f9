{#-
  A loop, as a recursive CTE. Its state is two frames, whose rows each go round until they are is_done:

    large   whose every column is in the state. DuckDB gives a loop only as many threads as its state is large.
    small   which has a unique id, and whose columns `changing` are in the state. The others are joined on in each
            iteration, since DuckDB joins faster on keys whose range it knows.

  Returns both as they are when an iteration starts. Steps on them, and on any frame that is `_in_loop`, are the loop's.
-#}
{% macro _open_loop(large, small, changing) %}
  {% set given = {'large': large, 'small': small, 'changing': changing} %}
  {% set start = dbt_ols._loop_state(given, large, small) %}
  {% set query = dict(start.query, ctes={}) %}
  {% set so_far = dict(start, query=query, name='_' ~ query.stage.label ~ 'iterations_so_far') %}
  {% set parts = dbt_ols._loop_parts(given, dbt_ols._derive(so_far, 'live', where='not is_done')) %}
  {% do return({'large': parts[0], 'small': parts[1], 'given': given, 'start': start, 'so_far': so_far}) %}
{% endmacro %}


{% macro _in_loop(frame, state) %}
  {% do return(dict(frame, query=state.so_far.query)) %}
{% endmacro %}


{#-
  Both frames once they are is_done, given what an iteration makes of them. DuckDB overestimates a recursive CTE's size,
  and would hash the wrong side of each later join, so the result passes through a list, which it takes for short.
-#}
{% macro _close_loop(state, large, small) %}
  {% set start, so_far = state.start, state.so_far %}
  {% set next = dbt_ols._loop_state(state.given, large, small) %}
  {% set items = [dbt_ols._comma_list(dbt_ols._columns(start, start.columns))] %}
  {% set iteration = dbt_ols._with_clause(so_far.query, dbt_ols._select(items, next.name), [next.name]) %}
  {% set sql = 'with recursive ' ~ so_far.name ~ ' as (\n' ~ dbt_ols._select(items, start.name)
    ~ '\n  union all (\n' ~ iteration ~ '\n))\n'
    ~ dbt_ols._select(['unnest(list(state), max_depth := 2)'], so_far.name ~ ' as state', 'where is_done') %}

  {#- The CTEs that each iteration reads count as read twice, so that they are kept. -#}
  {% set outer = so_far.query.ctes.values() | map(attribute='reads') | sum(start=[]) | select(
    'in', start.query.ctes
  ) | list %}
  {% set done = dbt_ols._add_cte(start, 'iterations', sql, start.columns, [start.name] + outer + outer) %}
  {% do return(dbt_ols._loop_parts(state.given, done)) %}
{% endmacro %}


{% macro _loop_state(given, large, small) %}
  {% set by_id = dbt_ols._derive(dict(small, key_names=['id']), 'changing', keep=given.changing) %}
  {% do return(dbt_ols._union([(large, none), (by_id, none)], 'state')) %}
{% endmacro %}


{% macro _loop_parts(given, state) %}
  {% set by_id = dbt_ols._derive(dict(state, key_names=['id']), 'by_id', keep=given.changing, where='id is not null') %}
  {% do return((
    dbt_ols._derive(state, 'large', keep=given.large.columns, where='id is null'),
    dbt_ols._join(dict(given.small, query=state.query), by_id, 'small', never_null=['id']),
  )) %}
{% endmacro %}
