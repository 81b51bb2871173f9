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
  {% set result = dbt_ols._add_cte(frame, name, sql, columns, [left.name] + ([right.name] if right else [])) %}
  {% do frame.query.ctes[result.name].update({'step': step}) %}
  {% do return(result) %}
{% endmacro %}


{#-
  `_add_step`, but in the place of the step before and with it, if each name then still has one meaning.
  The engine copies a formula to each neighbour that reads it, so with more than one term they stay apart.
-#}
{% macro _continue_step(frame, name, step, columns) %}
  {% set query = frame.query %}
  {% set before = query.engine.reads_neighbours and frame.size == 1 and not frame.listed
    and query.ctes[frame.name].get('step') %}
  {% set is_clear = before and before.kept is none and step.kept is none
    and not (before.lost + step.lost) | select('in', before.defined + step.defined) | list
    and not (before.get('right') and dbt_ols._clashes_in_join(before, step)) %}
  {% if not is_clear %}
    {% do return(dbt_ols._add_step(frame, name, step, columns)) %}
  {% endif %}

  {#- The few columns that the step would drop are carried, unless they are a join's, which need not be listed. -#}
  {% set both = dict(before, added=before.get('added', []) | reject('in', step.lost) | list) %}
  {% for part in ['defined', 'selected', 'filters'] %}
    {% do both.update({part: before[part] + step[part]}) %}
  {% endfor %}
  {% set carried = dict(frame.columns, **columns) %}
  {% for column in step.lost | select('in', before.get('added', [])) %}
    {% do carried.pop(column) %}
  {% endfor %}
  {% do query.stage.update({'comment': query.ctes.pop(frame.name).comment or query.stage.comment}) %}
  {% do return(dbt_ols._add_step(frame, name, both, carried)) %}
{% endmacro %}


{#- The names that both sides of a `join` give, or that a `step` defines and the right side has but does not offer. -#}
{% macro _clashes_in_join(join, step) %}
  {% set on_right = join.right.query.ctes[join.right.name].columns %}
  {% do return(join.lost | select('in', join.added) | list + step.defined | select('in', on_right) | list) %}
{% endmacro %}


{#- The select item for all of a CTE's columns, the user's included, but some of its frame's. -#}
{% macro _all_but(frame, names) %}
  {% set columns = dbt_ols._columns(frame, names) if names else [] %}
  {% do return(frame.query.engine.star_except.format(dbt_ols._comma_list(columns)) if columns else '*') %}
{% endmacro %}
