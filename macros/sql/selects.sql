{#-
  A CTE like `frame`, from a step:

    left, lost, kept     the frame that it reads, which of its columns go, and the only ones that stay, if it says
    defined, selected    the names of its new columns, and their SQL;      filters   its conditions
    right, added, join, hint   for a join: the other frame, the columns that it adds, and the SQL
-#}
{% macro _add_step(frame, name, step, columns) %}
  {% set left, right = step.left, step.get('right') %}
  {% set lost = step.lost | select('in', left.columns) | list %}
  {% set own = dbt_ols._all_but(left, lost, 'l.' if right else '') if step.kept is none
    else dbt_ols._comma_list(dbt_ols._columns(left, step.kept)) %}
  {% set carried = [step.hint ~ own if right else own] %}
  {% set from_right = dbt_ols._columns(right, step.added) if right else [] %}
  {% do carried.append(dbt_ols._comma_list(('r.' ~ from_right | join(' r.')).split())) if from_right else none %}

  {% set source = left.name ~ ' as l\n' ~ step['join'] if right else left.name %}
  {% set clause = step.filters and 'where ' ~ step.filters | join('\n  and ') %}
  {% set sql = dbt_ols._select(carried | select | list + step.selected, source, clause) %}
  {% set reads = [left.name] + ([right.name] if right else []) %}
  {% do return(dbt_ols._add_cte(frame, name, sql, columns, reads, step.selected + step.filters)) %}
{% endmacro %}


{#-
  The select item for all of a CTE's columns, the user's included, but some of its frame's. `alias` names the CTE.
  Without `* except`, the user's columns are the frame's own_row, and stay whatever else goes.
-#}
{% macro _all_but(frame, names, alias='') %}
  {% set star_except = frame.query.dialect.star_except %}
  {% if not star_except %}
    {% set kept = dbt_ols._columns(frame, frame.columns | reject('in', names | reject('eq', 'own_row') | list)) %}
    {% do return(dbt_ols._comma_list((alias ~ kept | join(' ' ~ alias)).split()) if kept else '') %}
  {% endif %}
  {% set columns = dbt_ols._columns(frame, names) if names else [] %}
  {% do return(alias ~ (star_except.format(dbt_ols._comma_list(columns)) if columns else '*')) %}
{% endmacro %}


{#- The select item for the user's own columns. -#}
{% macro _own_columns(frame) %}
  {% do return('(_ols_own_row).*' if 'own_row' in frame.columns else dbt_ols._all_but(frame, frame.columns)) %}
{% endmacro %}
