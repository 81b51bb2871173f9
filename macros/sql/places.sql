{#-
  Grouping sets and windows cannot run on lists. So a frame with lists becomes a row for each `place` in its vectors
  `names`, which are then single values. A frame with columns stays as it is. The columns `kept` are carried.
-#}
{% macro _split_by_place(frame, names, kept) %}
  {% if not frame.listed %}
    {% do return(frame) %}
  {% endif %}
  {% set cells = {} %}
  {% for name in names %}
    {% do cells.update({name: name ~ '[place]'}) %}
  {% endfor %}
  {% set placed = dbt_ols._derive(frame, 'places', {'place': 'each(one_to(y))'}, keep=names | list + kept) %}
  {% do return(dict(dbt_ols._derive(placed, 'cells', cells), key_names=frame.key_names + ['place'])) %}
{% endmacro %}


{#- Undoes `_split_by_place(whole, ...)`: each column but the keys becomes a vector. -#}
{% macro _join_places(frame, whole) %}
  {% if not whole.listed %}
    {% do return(frame) %}
  {% endif %}
  {% set gathered = {} %}
  {% for name in frame.columns if name not in frame.key_names %}
    {% do gathered.update({name: ('list_by', name, 'place')}) %}
  {% endfor %}
  {% set others = dict(frame, key_names=frame.key_names | reject('eq', 'place') | list) %}
  {% set vectors = gathered | join('[i] ') ~ '[i]' %}
  {% do return(dbt_ols._as_arrays(dbt_ols._aggregate(others, 'gathered', gathered), whole.size, vectors)) %}
{% endmacro %}
