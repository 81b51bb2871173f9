{#- The formula for the cells of a vector at `indexes`, as one list. An index of none gives 0. -#}
{% macro _stored_vector(frame, name, indexes) %}
  {% if frame.listed %}
    {% do return(dbt_ols._permuted(indexes, 'i', 'case when i > 0 then item(' ~ name ~ ', i) else 0e0 end')) %}
  {% endif %}
  {% set cells = [] %}
  {% for i in indexes %}
    {% do cells.append(name ~ '[' ~ i ~ ']' if i else '0e0') %}
  {% endfor %}
  {% do return('array(' ~ cells | join(', ') ~ ')') %}
{% endmacro %}


{#- The formula for the upper triangle of a matrix's rows and columns at `indexes`, as one list. -#}
{% macro _stored_matrix(frame, name, indexes) %}
  {% if frame.listed %}
    {% set cell = 'case when h > 0 and n > 0 then item(' ~ name ~ ', ' ~ dbt_ols._place('h', 'n')
      ~ ') else 0e0 end' %}
    {% set column = dbt_ols._let(
      [('n', 'item(chosen, j)')], 'transform(sublist(chosen, 1, j), h -> ' ~ cell ~ ')'
    ) %}
    {% set triangle = 'flatten(transform(one_to(' ~ indexes | length ~ '), j -> ' ~ column ~ '))' %}
    {% do return(dbt_ols._let([('chosen', dbt_ols._index_list(indexes))], triangle)) %}
  {% endif %}
  {% set cells = [] %}
  {% for j in indexes %}
    {% for i in indexes[:loop.index] %}
      {% do cells.append(name ~ '[' ~ i ~ ',' ~ j ~ ']' if i and j else '0e0') %}
    {% endfor %}
  {% endfor %}
  {% do return('array(' ~ cells | join(', ') ~ ')') %}
{% endmacro %}


{#- The formula for a list of the formulas `first`, then of `body` for each term `index`. Joining lists is slow. -#}
{% macro _list_after(frame, first, index, body) %}
  {% if frame.listed %}
    {% set rest = 'list{' ~ index ~ ': ' ~ body ~ '}' %}
    {% do return('concat(array(' ~ first | join(', ') ~ '), ' ~ rest ~ ')' if first else rest) %}
  {% endif %}
  {% set items = first | list %}
  {% for term in range(1, frame.size + 1) %}
    {% do items.append(modules.re.sub('\\b' ~ index ~ '\\b', term | string, body)) %}
  {% endfor %}
  {% do return('array(' ~ items | join(', ') ~ ')') %}
{% endmacro %}


{% macro _permuted(indexes, variable, body) %}
  {% do return('transform(' ~ dbt_ols._index_list(indexes) ~ ', ' ~ variable ~ ' -> ' ~ body ~ ')') %}
{% endmacro %}


{% macro _index_list(indexes) %}
  {% do return('array(' ~ indexes | map('default', 0, true) | join(', ') ~ ')') %}
{% endmacro %}
