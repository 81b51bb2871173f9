{#-
  A CTE like `frame`, from a step:

    left, lost, kept     the frame that it reads, which of its columns go, and the only ones that stay, if it says
    defined, selected    the names of its new columns, and their SQL;      filters   its conditions
    right, added, join, hint   for a join: the other frame, the columns that it adds, and the SQL
-#}
{% macro _add_step(frame, name, step, columns) %}
  {% set left, right = step.left, step.get('right') %}
  {% set own = dbt_ols._all_but(left, step.lost | select('in', left.columns) | list) if step.kept is none
    else dbt_ols._comma_list(dbt_ols._columns(left, step.kept)) %}
  {% set carried = [step.hint ~ 'l.' ~ own if right else own] %}
  {% set from_right = dbt_ols._columns(right, step.added) if right else [] %}
  {% do carried.append(dbt_ols._comma_list(('r.' ~ from_right | join(' r.')).split())) if from_right else none %}

  {% set source = left.name ~ ' as l\n' ~ step['join'] if right else left.name %}
  {% set clause = step.filters and 'where ' ~ step.filters | join('\n  and ') %}
  {% set sql = dbt_ols._select(carried | select | list + step.selected, source, clause) %}
  {% do return(dbt_ols._add_cte(frame, name, sql, columns, [left.name] + ([right.name] if right else []))) %}
{% endmacro %}


{#- The select item for all of a CTE's columns, the user's included, but some of its frame's. -#}
{% macro _all_but(frame, names) %}
  {% set columns = dbt_ols._columns(frame, names) if names else [] %}
  {% do return(frame.query.dialect.star_except.format(dbt_ols._comma_list(columns)) if columns else '*') %}
{% endmacro %}
