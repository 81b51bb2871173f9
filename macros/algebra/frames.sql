{#-
  A frame stands for one CTE of the query being built. Each macro here adds a CTE and returns its frame.

    name        the CTE
    columns     column name → subscript ('', 'k', 'i' or 'i,j')
    key_names   the columns that identify a group
    size        the number of terms
    labels      index → how a cell's column name spells it
    cell_names  each array's column names, once they have been worked out
    listed      whether arrays are lists
    ctes        every CTE so far, shared by all frames of the query
-#}
{% macro _new_query(spec, size) %}
  {% set keys = [] %}
  {% for group in spec.groups %}
    {% do keys.append('key_' ~ loop.index) %}
  {% endfor %}
  {% do return({
    'engine': spec.engine, 'ctes': {}, 'name': none, 'columns': {}, 'key_names': keys,
    'size': size, 'labels': range(size + 1) | list + ['y'], 'cell_names': {}, 'listed': false,
  }) %}
{% endmacro %}


{#- A CTE written as SQL. A name that is taken gets a number. -#}
{% macro _add_cte(frame, name, query, columns) %}
  {% set repeats = frame.ctes.values() | selectattr('stage', 'eq', name) | list | length %}
  {% set unique = '_ols_' ~ name ~ ('_' ~ (repeats + 1) if repeats else '') %}
  {% do frame.ctes.update({unique: {'stage': name, 'query': query, 'form': '{name} as (\n{query}\n)'}}) %}
  {% do return(dict(frame, name=unique, columns=columns)) %}
{% endmacro %}


{#- Marks a small CTE with several readers, which must all see one result. -#}
{% macro _computed_once(frame) %}
  {% do frame.ctes[frame.name].update({'form': frame.engine.computed_once}) %}
  {% do return(frame) %}
{% endmacro %}


{#- Marks the CTEs so far as too large to keep: each of their readers goes back to the source. -#}
{% macro _streamed(frame) %}
  {% for cte in frame.ctes.values() %}
    {% do cte.update({'form': frame.engine.streamed}) %}
  {% endfor %}
  {% do return(frame) %}
{% endmacro %}


{#- The finished query, in parentheses: the select `items` from the last frame. -#}
{% macro _finish(frame, items, where=none) %}
  {% do run_query(frame.engine.setup) if frame.engine.setup else none %}
  {% set ctes = [] %}
  {% for name, cte in frame.ctes.items() %}
    {% do ctes.append(cte.form.format(name=name, query=cte.query)) %}
  {% endfor %}
  {% set final = dbt_ols._select(items, frame.name, where and 'where ' ~ where) %}
  {% do return('(\nwith ' ~ ctes | join(',\n\n') ~ '\n\n' ~ final ~ '\n)') %}
{% endmacro %}


{% macro _select(items, source, clause='') %}
  {% set query = '  select\n    ' ~ items | join(',\n    ') ~ '\n  from ' ~ source %}
  {% do return(query ~ '\n  ' ~ clause if clause else query) %}
{% endmacro %}


{#- One formula as SQL. -#}
{% macro _sql(frame, formula) %}
  {% do return(dbt_ols._expand(frame, formula)[0]) %}
{% endmacro %}


{#- The SQL columns behind some of a frame's names. -#}
{% macro _columns(frame, names) %}
  {% set columns = [] %}
  {% for name in names %}
    {% do columns.extend(dbt_ols._column_names(frame, name, frame.columns[name])) %}
  {% endfor %}
  {% do return(columns) %}
{% endmacro %}


{#- The select item for all of a CTE's columns, the user's included, but some of its frame's. -#}
{% macro _all_but(frame, names) %}
  {% set columns = dbt_ols._columns(frame, names) %}
  {% do return(frame.engine.star_except.format(columns | join(', ')) if columns else '*') %}
{% endmacro %}


{#-
  The same rows with columns added or redefined. Formulas see the input's columns only.
  All others are carried, the user's included, but those in `drop`; or, given `keep`, only those.
-#}
{% macro _derive(frame, name, definitions={}, drop=[], keep=none, where=none, pivot=none) %}
  {% set defined = dbt_ols._define(frame, definitions, pivot) %}
  {% set kept = {} %}
  {% for column, subscript in frame.columns.items() %}
    {% if column not in drop and column not in defined.columns and (keep is none or column in keep) %}
      {% do kept.update({column: subscript}) %}
    {% endif %}
  {% endfor %}
  {% if keep is none %}
    {% set carried = dbt_ols._all_but(frame, frame.columns | reject('in', kept)) %}
  {% else %}
    {% set carried = dbt_ols._columns(frame, kept) | join(', ') %}
  {% endif %}
  {% set items = ([carried] if carried else []) + defined.select %}
  {% set query = dbt_ols._select(items, frame.name, where and 'where ' ~ dbt_ols._sql(frame, where)) %}
  {% do return(dbt_ols._add_cte(frame, name, query, dict(kept, **defined.columns))) %}
{% endmacro %}


{#- One row per value of the columns `by`. -#}
{% macro _aggregate(frame, name, definitions, by) %}
  {% set defined = dbt_ols._define(frame, definitions) %}
  {% set keys = dbt_ols._columns(frame, by) %}
  {% set query = dbt_ols._select(keys + defined.select, frame.name, keys and 'group by ' ~ keys | join(', ')) %}
  {% do return(dbt_ols._add_cte(frame, name, query, dict(dict(zip(by, [''] * by | length)), **defined.columns))) %}
{% endmacro %}


{#-
  `left` joined to each group's one row in `right`, whose columns replace those of the same name.
  `is_few` hints that `right` is small.
-#}
{% macro _join(left, right, name, kind='inner', is_few=false, where=none) %}
  {% set matches = [] %}
  {% for key in dbt_ols._columns(left, left.key_names) %}
    {% do matches.append('l.' ~ key ~ ' is not distinct from r.' ~ key) %}
  {% endfor %}
  {% set clause = kind ~ ' join ' ~ right.name ~ ' as r on ' ~ (matches | join(' and ') or 'true') %}
  {% set added = right.columns | reject('in', left.key_names) | list %}
  {% set hint = left.engine.small_right_side if is_few else '' %}
  {% set from_left = 'l.' ~ dbt_ols._all_but(left, left.columns | select('in', added)) %}
  {% set from_right = 'r.' ~ dbt_ols._columns(right, added) | join(', r.') %}
  {% set columns = dict(left.columns, **right.columns) %}
  {% set filter = '\n  where ' ~ dbt_ols._sql(dict(left, columns=columns), where) if where else '' %}
  {% set query = dbt_ols._select([hint ~ from_left, from_right], left.name ~ ' as l', clause ~ filter) %}
  {% do return(dbt_ols._add_cte(left, name, query, columns)) %}
{% endmacro %}


{#- The rows of several frames, with the columns that they all have. A part is (frame, condition). -#}
{% macro _union(parts, name) %}
  {% set frames = parts | map('first') | list %}
  {% set first = frames[0] %}
  {% set common = dict(first.columns) %}
  {% for frame in frames[1:] %}
    {% for column in first.columns if column not in frame.columns %}
      {% do common.pop(column, none) %}
    {% endfor %}
  {% endfor %}
  {% set items = [dbt_ols._columns(first, common) | join(', ')] %}
  {% set queries = [] %}
  {% for frame, condition in parts %}
    {% do queries.append(dbt_ols._select(items, frame.name, condition and 'where ' ~ dbt_ols._sql(frame, condition))) %}
  {% endfor %}
  {% do return(dbt_ols._add_cte(first, name, queries | join('\n  union all\n'), common)) %}
{% endmacro %}


{#- Past a few terms, planning a column per cell takes longer than running on lists. -#}
{% macro _is_wide(frame) %}
  {% do return(frame.size > frame.engine.most_column_terms) %}
{% endmacro %}


{#- A wide frame's arrays as lists, for the algebra on groups. -#}
{% macro _pack(frame) %}
  {% if not dbt_ols._is_wide(frame) %}
    {% do return(frame) %}
  {% endif %}
  {% set items = [] %}
  {% for name, subscript in frame.columns.items() %}
    {% set cells = dbt_ols._column_names(frame, name, subscript) | join(', ') %}
    {% do items.append(frame.engine.list.format(cells) ~ ' as _ols_' ~ name if subscript else cells) %}
  {% endfor %}
  {% set query = dbt_ols._select(items, frame.name) %}
  {% do return(dbt_ols._add_cte(dict(frame, listed=true), 'packed', query, frame.columns)) %}
{% endmacro %}


{#- The keys and the columns `names`, with a column per cell: rows must not be joined to lists. -#}
{% macro _unpack(frame, names) %}
  {% set columns = {} %}
  {% for name in frame.key_names + names %}
    {% do columns.update({name: frame.columns[name]}) %}
  {% endfor %}
  {% if not frame.listed %}
    {% do return(dict(frame, columns=columns)) %}
  {% endif %}

  {% set unpacked = dict(frame, listed=false) %}
  {% set items = [] %}
  {% for name, subscript in columns.items() %}
    {% set formula = name ~ '[' ~ subscript ~ ']' if subscript else name %}
    {% set cells = dbt_ols._expand(frame, formula, dbt_ols._bindings(frame, subscript)) %}
    {% for cell, column in zip(cells, dbt_ols._column_names(unpacked, name, subscript)) %}
      {% do items.append(cell if cell == column else cell ~ ' as ' ~ column) %}
    {% endfor %}
  {% endfor %}
  {% do return(dbt_ols._add_cte(unpacked, 'unpacked', dbt_ols._select(items, frame.name), columns)) %}
{% endmacro %}
