{#- Each job's text at each of its bindings, with a column's name for every cell: a[2,1] is a_1_2. -#}
{% macro _column_cells(frame, texts, jobs) %}
  {% set y = frame.size + 1 %}
  {% set labels = range(y) | list + ['y'] %}
  {% set items = [] %}
  {% for job in jobs %}
    {% set parts = modules.re.split('\\[(\\w+),?(\\w*)\\]', texts[loop.index0] | trim ~ job[2]) %}
    {% for index in (parts[1::3] + parts[2::3]) | select('in', frame.query.indexes)
      if job[1] and index not in job[1][0] %}
      {% do dbt_ols._fault(frame, 'nothing sets the index ' ~ index) %}
    {% endfor %}
    {% set tokens = parts | batch(3) | list %}
    {#- The hot loop. It prints, since each call costs a sandbox check. -#}
    {% for at in job[1] %}
      {% set cell -%}
        {% for token in tokens -%}
          {{ token[0] }}
          {%- if not loop.last -%}
            {% with i = at[token[1]] or (y if token[1] == 'y' else token[1] | int),
                    j = token[2] and (at[token[2]] or (y if token[2] == 'y' else token[2] | int)) -%}
              _{{ labels[j if j and j < i else i] }}{% if j %}_{{ labels[j if i < j else i] }}{% endif %}
            {%- endwith %}
          {%- endif %}
        {%- endfor %}
      {%- endset %}
      {% do items.append(cell) %}
    {% endfor %}
  {% endfor %}
  {% do return(items) %}
{% endmacro %}


{#- `text` with every cell read from its list. -#}
{% macro _list_cells(frame, text) %}
  {% set y = frame.size + 1 if frame.size is number else '(' ~ frame.query.prefix ~ frame.size ~ ' + 1)' %}
  {% set listed = namespace(text=text) %}
  {% for subscript in modules.re.findall('(?<=\\[)[\\w,]+(?=\\])', text) | unique(case_sensitive=true) %}
    {% set place = dbt_ols._place(*subscript.split(',')) if ',' in subscript else subscript %}
    {% set cell = 'item(\\1, ' ~ place ~ ')' %}
    {% set listed.text = modules.re.sub('(\\w+)\\[' ~ subscript ~ '\\]', cell, listed.text) %}
  {% endfor %}
  {% do return(modules.re.sub('(?<![\\w.])y\\b', y | string, listed.text)) %}
{% endmacro %}


{#- Where a cell sits in its list. A matrix keeps its upper triangle: (i, j) is at j(j − 1)/2 + i. -#}
{% macro _place(i, j) %}
  {% if (i ~ j).isdigit() %}
    {% set row, column = [i | int, j | int] | sort %}
    {% do return(column * (column - 1) // 2 + row) %}
  {% endif %}
  {% set is_ordered = i == j or j == 'y' or (i, j) == ('i', 'j') %}
  {% set row, column = (i, j) if is_ordered else ('least({}, {})'.format(i, j), 'greatest({}, {})'.format(i, j)) %}
  {% do return('triangle({0} - 1) + {1}'.format(column, row)) %}
{% endmacro %}
