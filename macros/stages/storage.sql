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


{#- `_guard` checks that `column`, which users know as `name`, is there and in a known format. -#}
{% macro _format_checks(spec, column, name) %}
  {% do return([
    (column ~ '.version is null', dbt_ols._raise(spec, [
      '`' ~ name ~ '` is NULL. Pass only rows that dbt_ols made, with that column as it was.',
    ])),
    (column ~ '.version <> 1', dbt_ols._raise(spec, [
      '`' ~ name ~ '` has format version ', [column ~ '.version'],
      ', and this release reads version 1. Upgrade dbt_ols, or rebuild the table with --full-refresh.',
    ])),
  ]) %}
{% endmacro %}
