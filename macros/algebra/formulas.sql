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
  {% set labels, listed = frame.labels, frame.listed %}
  {% set results = [] %}
  {% for at in bindings %}
    {#- The hot loop. It prints, since each call costs a sandbox check, and a `set` a search of dbt's context. -#}
    {% set sql -%}
      {% for token in tokens -%}
        {% if token is string -%}
          {{ token }}
        {%- else -%}
          {% with i = at[token[2]] if token[2] is string else token[2],
                  j = at[token[3]] if token[3] is string else token[3] -%}
            {% if token[0] == 'sum' -%}
              {{ dbt_ols._expand_sum(frame, token[4], i, token[1], at) }}
            {%- elif listed -%}
              {{ frame.engine.element.format(list=token[1], position=dbt_ols._position(frame, i, j)) }}
            {%- elif j -%}
              {{ token[1] }}_{{ labels[i if i < j else j] }}_{{ labels[j if i < j else i] }}
            {%- else -%}
              {{ token[1] }}_{{ labels[i] }}
            {%- endif %}
          {%- endwith %}
        {%- endif %}
      {%- endfor %}
    {%- endset %}
    {% do results.append(sql) %}
  {% endfor %}
  {% do return(results) %}
{% endmacro %}


{#-
  A formula as a list of plain text, ('cell', name, first, second) and ('sum', body, limit, 0, index).
  A subscript that is the same at every binding is a number, and 0 if there is none.
-#}
{% macro _tokens(frame, formula) %}
  {% set quoted = "('[^']*')" %}
  {% set summation = 'sum\\{(\\w)(?: < (\\w+))?: ([^}]*)\\}' %}
  {% set word_or_cell = '(\\.?\\w+)(?:\\[(\\w+)(?:,(\\w+))?\\])?' %}
  {% set punctuation = "([^'\\w.]+|\\.)" %}
  {% set pattern = [quoted, summation, word_or_cell, punctuation] | join('|') %}
  {% set tokens = [''] %}
  {% set fixed = {'y': frame.size + 1, '': 0} %}
  {% for text, index, limit, body, word, first, second, rest in modules.re.findall(pattern, formula) %}
    {% if body %}
      {% do tokens.extend([('sum', body, fixed.get(limit or 'y', limit | int or limit), 0, index), '']) %}
    {% elif first %}
      {% with i = fixed.get(first, first | int or first), j = fixed.get(second, second | int or second) %}
        {% do tokens.extend([('cell', '_ols_' ~ word, i, j), '']) %}
      {% endwith %}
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
  {% set array = name ~ '[' ~ subscript ~ ']' %}
  {% if array not in frame.cell_names %}
    {% do frame.cell_names.update({array: dbt_ols._expand(frame, array, dbt_ols._bindings(frame, subscript))}) %}
  {% endif %}
  {% do return(frame.cell_names[array]) %}
{% endmacro %}
