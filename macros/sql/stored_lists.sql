{#- The formula for the cells of a vector at `indexes`, as one list. An index of none gives 0. -#}
{% macro _stored_vector(frame, name, indexes) %}
  {% if frame.listed %}
    {% do return('list{i in ' ~ dbt_ols._index_list(indexes) ~ ': if(i > 0, item(' ~ name ~ ', i), 0e0)}') %}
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
    {% set cell = 'if(h > 0 and n > 0, item(' ~ name ~ ', ' ~ dbt_ols._place('h', 'n') ~ '), 0e0)' %}
    {% set column = 'let{n = item(chosen, j): list{h in sublist(chosen, 1, j): ' ~ cell ~ '}}' %}
    {% set triangle = 'chain{j in one_to(' ~ indexes | length ~ '): ' ~ column ~ '}' %}
    {% do return('let{chosen = ' ~ dbt_ols._index_list(indexes) ~ ': ' ~ triangle ~ '}') %}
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
    {% do return('chain(array(' ~ first | join(', ') ~ '), ' ~ rest ~ ')' if first else rest) %}
  {% endif %}
  {% set items = first | list %}
  {% for term in range(1, frame.size + 1) %}
    {% do items.append(modules.re.sub('\\b' ~ index ~ '\\b', term | string, body)) %}
  {% endfor %}
  {% do return('array(' ~ items | join(', ') ~ ')') %}
{% endmacro %}


{#- A frame of lists, cut down to the terms at `indexes`, in the shape that suits summing it. -#}
{% macro _some_terms(frame, indexes) %}
  {% if not dbt_ols._is_too_wide(indexes | length) %}
    {% do return(dbt_ols._select_terms(frame, frame.columns, {'listed': false}, indexes)) %}
  {% endif %}
  {% set lists, with_y = {}, indexes + [frame.size + 1] %}
  {% for name, subscript in frame.columns.items() if subscript %}
    {% do lists.update({name: dbt_ols._stored_matrix(frame, name, with_y) if subscript == 'i,j'
      else dbt_ols._stored_vector(frame, name, indexes if subscript == 'k' else with_y)}) %}
  {% endfor %}
  {% do return(dict(dbt_ols._derive(frame, 'chosen', lists), size=indexes | length, columns=frame.columns)) %}
{% endmacro %}


{% macro _index_list(indexes) %}
  {% do return('array(' ~ indexes | map('default', 0, true) | join(', ') ~ ')') %}
{% endmacro %}
