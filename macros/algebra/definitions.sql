{#-
  A stage defines columns with a mapping such as {'mean[i]': 'total[i] / weight'}. A value is

    a formula                the same for every cell
    a list of formulas       one per cell
    a mapping, for a matrix  {'p,p': ..., 'i,y': ..., 'i,j': ...}: the first that matches a cell

  Returns the select items, and the subscript of each name that they define.
-#}
{% macro _define(frame, definitions, pivot=none) %}
  {% set defined = {'select': [], 'columns': {}} %}
  {% for target, formula in definitions.items() %}
    {% set name, _, subscript = target.rstrip(']').partition('[') %}
    {% set values = dbt_ols._values(frame, subscript, formula, pivot) %}
    {% for value, column in zip(values, dbt_ols._column_names(frame, name, subscript)) %}
      {% do defined.select.append(value ~ ' as ' ~ column) %}
    {% endfor %}
    {% do defined.columns.update({name: subscript}) %}
  {% endfor %}
  {% do return(defined) %}
{% endmacro %}


{#- The SQL for each column of one definition. -#}
{% macro _values(frame, subscript, formula, pivot) %}
  {% if formula is not string and formula is not mapping %}
    {% set cells = [] %}
    {% for one in formula %}
      {% do cells.extend(dbt_ols._expand(frame, one)) %}
    {% endfor %}
    {% do return([frame.engine.list.format(cells | join(', '))] if frame.listed else cells) %}
  {% elif frame.listed and subscript %}
    {% do return([dbt_ols._as_lambda(frame, subscript, formula, pivot)]) %}
  {% elif formula is mapping %}
    {% do return(dbt_ols._cells_by_case(frame, formula, pivot)) %}
  {% endif %}
  {% do return(dbt_ols._expand(frame, formula, dbt_ols._bindings(frame, subscript, pivot))) %}
{% endmacro %}


{#- Each cell of a matrix, from the first case that matches it. -#}
{% macro _cells_by_case(frame, cases, pivot) %}
  {% set bindings = dbt_ols._bindings(frame, 'i,j', pivot) %}
  {% set y = frame.size + 1 %}
  {% set cells = {} %}
  {% for case, formula in cases.items() %}
    {% set row, column = case.split(',') %}
    {% set matches = [] %}
    {% for at in bindings if at.i == at[row] | default(y) and at.j == at[column] | default(y) %}
      {% do matches.append(at) %}
    {% endfor %}
    {% for at, cell in zip(matches, dbt_ols._expand(frame, formula, matches)) %}
      {% do cells.setdefault((at.j, at.i), cell) %}
    {% endfor %}
  {% endfor %}
  {% do return(cells.items() | sort | map('last') | list) %}
{% endmacro %}


{#- A vector or matrix as one expression on lists. A mapping of cases becomes a `case`, with the last as its `else`. -#}
{% macro _as_lambda(frame, subscript, formula, pivot) %}
  {% set y = frame.size + 1 %}
  {% set variables = [{'i': 'i', 'j': 'j', 'k': 'k', 'p': pivot}] %}
  {% set branches = [] %}
  {% for case, one in (formula if formula is mapping else {'i,j': formula}).items() %}
    {% set tests = [] %}
    {% for index, pinned in zip(['i', 'j'], case.split(',')) if index != pinned %}
      {% do tests.append(index ~ ' = ' ~ (y if pinned == 'y' else pinned)) %}
    {% endfor %}
    {% set cell = dbt_ols._expand(frame, one, variables)[0] %}
    {% do branches.append('when ' ~ tests | join(' and ') ~ ' then ' ~ cell if tests else cell) %}
  {% endfor %}
  {% set body = branches[-1] %}
  {% if formula is mapping %}
    {% set body = 'case ' ~ branches[:-1] | join(' ') ~ ' else ' ~ body ~ ' end' %}
  {% endif %}

  {% if subscript == 'i,j' %}
    {% do return('flatten(' ~ dbt_ols._for_each(frame, 'j', y, dbt_ols._for_each(frame, 'i', 'j', body)) ~ ')') %}
  {% endif %}
  {% do return(dbt_ols._for_each(frame, subscript, y if subscript == 'i' else frame.size, body)) %}
{% endmacro %}
