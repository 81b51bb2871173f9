{#-
  The stages state their maths as SQL with subscripts, and this file turns that into plain SQL.

    v[i], a[i,j]   a cell of a vector, or of a symmetric matrix
    i, j           run over the terms, then y;   k, m   run over the terms only
    y              the response's index;         p      the pivot's index, during a sweep
    sum{m: ...}    a sum over the terms;         sum{m < p: ...}   over those before the pivot

  A frame (frames.sql) holds each array as one column per cell or, if it is `listed`, as one list.
  Columns run fastest, but their text grows as terms³; a formula on lists is one lambda at any size.
  Words that name a column of the frame get the `_ols_` prefix, and `exact_sum` becomes the engine's.
  Fields and quoted text are left alone.
-#}


{#- The SQL of a formula at each binding. An index is bound to a number or to a lambda's variable. -#}
{% macro _expand(frame, formula, bindings=[{}]) %}
  {% set tokens = dbt_ols._tokens(frame, formula) %}
  {% set y = frame.size + 1 %}
  {% set labels = frame.labels %}
  {% set results = [] %}
  {% for binding in bindings %}
    {% set at = dict(binding, y=y) %}
    {% set parts = [] %}
    {#- The hot loop. A `set` directly in a branch would search dbt's context on every turn; `with` does not. -#}
    {% for token in tokens %}
      {% if token is string %}
        {% do parts.append(token) %}
      {% elif token[0] == 'sum' %}
        {% with (_, index, limit, body) = token %}
          {% do parts.append(dbt_ols._expand_sum(frame, index, at.get(limit, limit | int), body, binding)) %}
        {% endwith %}
      {% else %}
        {% with (_, name, first, second) = token %}
          {% set i = at.get(first, first | int) %}
          {% set j = at.get(second, second | int) %}
          {% if frame.listed %}
            {% do parts.append(frame.engine.element.format(list=name, position=dbt_ols._position(frame, i, j))) %}
          {% elif not j %}
            {% do parts.append(name ~ '_' ~ labels[i]) %}
          {% else %}
            {% do parts.append(name ~ '_' ~ labels[i if i < j else j] ~ '_' ~ labels[j if i < j else i]) %}
          {% endif %}
        {% endwith %}
      {% endif %}
    {% endfor %}
    {% do results.append(parts | join) %}
  {% endfor %}
  {% do return(results) %}
{% endmacro %}


{#- A formula as a list of plain text, ('cell', name, first, second) and ('sum', index, limit, body). -#}
{% macro _tokens(frame, formula) %}
  {% set quoted = "('[^']*')" %}
  {% set summation = 'sum\\{(\\w)(?: < (\\w+))?: ([^}]*)\\}' %}
  {% set word_or_cell = '(\\.?\\w+)(?:\\[(\\w+)(?:,(\\w+))?\\])?' %}
  {% set punctuation = "([^'\\w.]+|\\.)" %}
  {% set pattern = [quoted, summation, word_or_cell, punctuation] | join('|') %}
  {% set tokens = [''] %}
  {% for text, index, limit, body, word, first, second, rest in modules.re.findall(pattern, formula) %}
    {% if body %}
      {% do tokens.extend([('sum', index, limit or 'y', body), '']) %}
    {% elif first %}
      {% do tokens.extend([('cell', '_ols_' ~ word, first, second), '']) %}
    {% elif word in frame.columns %}
      {% do tokens.append(tokens.pop() ~ '_ols_' ~ word) %}
    {% elif word == 'exact_sum' %}
      {% do tokens.append(tokens.pop() ~ frame.engine.exact_sum) %}
    {% else %}
      {% do tokens.append(tokens.pop() ~ (text or word or modules.re.sub('\\s+', ' ', rest))) %}
    {% endif %}
  {% endfor %}
  {% do return(tokens) %}
{% endmacro %}


{#- The sum of `body` for `index` from 1 to just below `limit`. -#}
{% macro _expand_sum(frame, index, limit, body, binding) %}
  {% if frame.listed %}
    {% set addend = dbt_ols._expand(frame, body, [dict(binding, **{index: index})])[0] %}
    {% do return(frame.engine.total.format(dbt_ols._for_each(frame, index, limit ~ ' - 1', addend))) %}
  {% endif %}
  {% set bindings = [] %}
  {% for value in range(1, limit) %}
    {% do bindings.append(dict(binding, **{index: value})) %}
  {% endfor %}
  {% do return('(' ~ dbt_ols._expand(frame, body, bindings) | join(' + ') ~ ')' if bindings else '0e0') %}
{% endmacro %}


{#- The list of `body` for `index` from 1 to `last`. -#}
{% macro _for_each(frame, index, last, body) %}
  {% do return(frame.engine.map.format(list=frame.engine.one_to.format(last), item=index, body=body)) %}
{% endmacro %}


{#- Where a cell sits in its list. A matrix keeps its upper triangle: (i, j) is at j(j − 1)/2 + i. -#}
{% macro _position(frame, i, j) %}
  {% set y = frame.size + 1 %}
  {% if not j %}
    {% do return(i) %}
  {% elif i is number and j is number %}
    {% do return(j * (j - 1) // 2 + i if i < j else i * (i - 1) // 2 + j) %}
  {% elif j == y %}
    {% do return(y * (y - 1) // 2 ~ ' + ' ~ i) %}
  {% endif %}
  {% set is_ordered = i == j or (i, j) == ('i', 'j') %}
  {% set row, column = (i, j) if is_ordered else ('least({}, {})'.format(i, j), 'greatest({}, {})'.format(i, j)) %}
  {% do return(frame.engine.halve.format(column ~ ' * (' ~ column ~ ' - 1)') ~ ' + ' ~ row) %}
{% endmacro %}


{#- Every binding of a subscript ('', 'k', 'i' or 'i,j'), in list order. -#}
{% macro _bindings(frame, subscript, pivot=none) %}
  {% set bindings = [] %}
  {% if subscript == 'i,j' %}
    {% for j in range(1, frame.size + 2) %}
      {% for i in range(1, j + 1) %}
        {% do bindings.append({'i': i, 'j': j, 'p': pivot}) %}
      {% endfor %}
    {% endfor %}
  {% elif subscript %}
    {% for index in range(1, frame.size + (2 if subscript == 'i' else 1)) %}
      {% do bindings.append({subscript: index, 'p': pivot}) %}
    {% endfor %}
  {% endif %}
  {% do return(bindings or [{'p': pivot}]) %}
{% endmacro %}


{#- The SQL columns that hold `name` in this frame. -#}
{% macro _column_names(frame, name, subscript) %}
  {% if frame.listed or not subscript %}
    {% do return(['_ols_' ~ name]) %}
  {% endif %}
  {% do return(dbt_ols._expand(frame, name ~ '[' ~ subscript ~ ']', dbt_ols._bindings(frame, subscript))) %}
{% endmacro %}
