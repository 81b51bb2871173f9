{#-
  Window functions cannot run on lists, and a wide frame has too many cells for a column each. A stage that treats each
  pair of terms (i, j) by itself can run on a frame of one term instead, with i as that term and j as its y.
-#}


{#- A frame with a column for each cell or, if that is too many, a row for each pair, whose place is the first key. -#}
{% macro _as_pairs(frame) %}
  {% if frame.size <= 12 %}
    {% do return(dbt_ols._select_terms(frame, frame.columns, dict(frame, listed=false))) %}
  {% endif %}
  {% set placed = dbt_ols._derive(frame, 'pair_places', {'pair': 'each(one_to(triangle(y)))'}) %}
  {% set columned = dbt_ols._derive(placed, 'pair_columns', {
    'pair_j': 'cast(ceil((sqrt(8 * pair + 1) - 1) / 2) as int)',
  }) %}
  {% set indexed = dbt_ols._derive(columned, 'pair_rows', {'pair_i': 'cast(pair - triangle(pair_j - 1) as int)'}) %}

  {% set cells = {
    'k': 'array(item({0}, pair_i))', 'i': 'array({0}[pair_i], {0}[pair_j])', 'i,j': 'array(0e0, item({0}, pair), 0e0)',
  } %}
  {% set lists = {} %}
  {% for name, subscript in frame.columns.items() if subscript %}
    {% do lists.update({name: cells[subscript].format(name)}) %}
  {% endfor %}
  {% set cut = dbt_ols._derive(indexed, 'pair_values', lists) %}
  {% set small = dict(cut, columns=dict(frame.columns, pair=''), size=1, key_names=['pair'] + frame.key_names) %}
  {% do return(dbt_ols._select_terms(small, frame.columns, dict(small, listed=false))) %}
{% endmacro %}


{#- `pairs` with the terms of `like` again. The last pairs have y as their j, and so hold each vector in order. -#}
{% macro _from_pairs(pairs, like) %}
  {% if like.size <= 12 %}
    {% do return(pairs) %}
  {% endif %}
  {% set aggregates, vectors = {}, {} %}
  {% for name, subscript in pairs.columns.items() if name not in pairs.key_names %}
    {% set cell = name ~ ('[1,y]' if subscript == 'i,j' else '[1]') %}
    {% do aggregates.update({name: ('list_by', cell, 'pair') if subscript else ('any', name)}) %}
    {% if subscript in ['i', 'k'] %}
      {% set length = like.size + (1 if subscript == 'i' else 0) %}
      {% do vectors.update({name: 'sublist({}, {}, {})'.format(name, like.size * (like.size + 1) // 2 + 1, length)}) %}
    {% endif %}
  {% endfor %}
  {% set gathered = dbt_ols._aggregate(dict(pairs, key_names=pairs.key_names[1:]), 'gathered', aggregates) %}
  {% set cut = dbt_ols._derive(gathered, 'lists', vectors) %}
  {% set columns = dbt_ols._only(dict(pairs, key_names=[]), cut.columns).columns %}
  {% do return(dict(cut, columns=columns, size=like.size, listed=true)) %}
{% endmacro %}
