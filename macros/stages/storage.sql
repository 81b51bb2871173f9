{#- The cells of a vector at `indexes`, as one list. An index of none gives 0. -#}
{% macro _stored_vector(frame, name, indexes) %}
  {% set cells = [] %}
  {% for i in indexes %}
    {% do cells.append(name ~ '[' ~ i ~ ']' if i else '0e0') %}
  {% endfor %}
  {% do return(frame.engine.list.format(dbt_ols._sql(frame, cells | join(', ')))) %}
{% endmacro %}


{#- The upper triangle of a matrix's rows and columns at `indexes`, as one list. -#}
{% macro _stored_matrix(frame, name, indexes) %}
  {% set cells = [] %}
  {% for j in indexes %}
    {% for i in indexes[:loop.index] %}
      {% do cells.append(name ~ '[' ~ i ~ ',' ~ j ~ ']' if i and j else '0e0') %}
    {% endfor %}
  {% endfor %}
  {% do return(frame.engine.list.format(dbt_ols._sql(frame, cells | join(', ')))) %}
{% endmacro %}


{#- A `_guard` check of the format version in `column`, which users know as `name`. -#}
{% macro _known_version(spec, column, name) %}
  {% do return((column ~ '.version is distinct from 1', dbt_ols._raise(spec, [
    '`' ~ name ~ '` has format version ', ['coalesce(cast(' ~ column ~ ".version as string), 'NULL')"],
    ', and this release reads version 1. Upgrade dbt_ols, or rebuild the table with --full-refresh.',
  ]))) %}
{% endmacro %}
