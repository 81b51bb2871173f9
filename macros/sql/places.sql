{#-
  Grouping sets and windows cannot run on lists. So a frame with lists becomes a row for each `place` in its vectors
  `names`, which are then single values. A frame with columns stays as it is. The columns `kept` are carried.
-#}
{% macro _split_by_place(frame, names, kept) %}
  {% set cells = {} %}
  {% for name in names if frame.listed and frame.columns[name] %}
    {% do cells.update({name: name ~ '[place]'}) %}
  {% endfor %}
  {% if not cells %}
    {% do return(frame) %}
  {% endif %}
  {% set placed = dbt_ols._derive(frame, 'places', {'place': 'each(one_to(y))'}, keep=names | list + kept) %}
  {% do return(dict(dbt_ols._derive(placed, 'cells', cells), key_names=frame.key_names + ['place'])) %}
{% endmacro %}


{#- Undoes `_split_by_place`. The columns `names` become vectors of `size` terms again. -#}
{% macro _join_places(frame, names, size) %}
  {% if 'place' not in frame.key_names %}
    {% do return(frame) %}
  {% endif %}
  {% set gathered, vectors = {}, [] %}
  {% for name in frame.columns if name not in frame.key_names %}
    {% do gathered.update({name: ('list_by', name, 'place') if name in names else ('any', name)}) %}
    {% do vectors.extend([name ~ '[i]'] if name in names else []) %}
  {% endfor %}
  {% set others = dict(frame, key_names=frame.key_names | reject('eq', 'place') | list) %}
  {% do return(dbt_ols._as_arrays(dbt_ols._aggregate(others, 'gathered', gathered), size, vectors | join(' '))) %}
{% endmacro %}
