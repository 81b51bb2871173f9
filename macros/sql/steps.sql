{#-
  The same rows with columns added or redefined. Formulas see the input's columns only.
  All others are carried, the user's included, but those in `drop`; or, given `keep`, only those and the keys.
-#}
{% macro _derive(frame, name, definitions={}, drop=[], keep=none, where=none, pivot=none) %}
  {% set jobs, defined = dbt_ols._define(frame, definitions, pivot) %}
  {% set rendered = dbt_ols._render(frame, jobs + [(where or 'true', [{}], '')]) %}

  {% set wanted = frame.columns if keep is none else (frame.key_names + keep | list) | unique(case_sensitive=true) %}
  {% set kept = {} %}
  {% for column in wanted if (column not in drop or column == 'own_row') and column not in defined %}
    {% do kept.update({column: frame.columns[column]}) %}
  {% endfor %}
  {% set step = {
    'left': frame, 'lost': frame.columns | reject('in', kept) | list, 'kept': none if keep is none else kept,
    'defined': defined | list, 'selected': rendered[:-1], 'filters': rendered[-1:] if where else [],
  } %}
  {% do return(dbt_ols._add_step(frame, name, step, dict(kept, **defined))) %}
{% endmacro %}


{#-
  `_derive`, for long formulas that many later ones read. An engine that pushes a filter down by copying each formula to
  its every use is stopped by unnesting them from a list of one, which lets filters on the other columns through.
-#}
{% macro _derive_once(frame, name, definitions) %}
  {% if not frame.query.dialect.copies_readers %}
    {% do return(dbt_ols._derive(frame, name, definitions)) %}
  {% endif %}
  {% set whole = dbt_ols._derive(frame, name, {'whole': 'each(array(' ~ dbt_ols._struct(definitions) ~ '))'}) %}
  {% set fields = dict(zip(definitions, ('whole.' ~ definitions | join(' whole.')).split())) %}
  {% do return(dbt_ols._derive(whole, name, fields, drop=['whole'])) %}
{% endmacro %}


{#-
  `left` joined to the row of `right` with the same keys, whose other columns replace those of the same name.
  Keys in `never_null` are compared with `=`, which is faster. `is_few` hints that `right` is small.
-#}
{% macro _join(left, right, name, kind='inner', never_null=[], is_few=false) %}
  {% set left, right = dbt_ols._alike(left, right) %}
  {% set dialect, matches = left.query.dialect, [] %}
  {% for key, column in zip(right.key_names, dbt_ols._columns(left, right.key_names)) %}
    {% set match = '{} = {}' if key in never_null else dialect.functions.is_same %}
    {% do matches.append(match.format('l.' ~ column, 'r.' ~ column)) %}
  {% endfor %}
  {% set added = right.columns | reject('in', right.key_names) | list %}
  {% set has_arrays = right.columns.values() | select | list and left.columns.values() | select | list %}
  {% if has_arrays and left.size != right.size %}
    {% do dbt_ols._fault(left, 'its arrays are not shaped like those of ' ~ right.name) %}
  {% endif %}

  {% set shape = right if right.columns.values() | select | list else left %}
  {% set step = {
    'left': left, 'lost': left.columns | select('in', added) | list, 'kept': none, 'defined': [], 'selected': [],
    'filters': [], 'right': right, 'added': added, 'hint': dialect.small_right_side if is_few else '',
    'join': kind ~ ' join ' ~ right.name ~ ' as r on ' ~ (matches | join('\n    and ') or 'true'),
  } %}
  {% do return(dbt_ols._add_step(
    dict(left, listed=shape.listed, size=shape.size, is_joined=true), name, step, dict(left.columns, **right.columns)
  )) %}
{% endmacro %}


{#- The SQL for whether two values are equal or both NULL, in a form on which the engine can hash a join. -#}
{% macro _is_same(left, right) %}
  {% do return(dbt_ols._dialect().functions.is_same.format(left, right)) %}
{% endmacro %}


{#-
  The keys and the columns `names` of several frames. A part is (frame, condition or none).
  Without `names`, it is all their columns, which are NULL where a frame lacks them.
-#}
{% macro _union(parts, name, names=none) %}
  {% set first = parts[0][0] %}
  {% set columns = dbt_ols._only(first, names).columns if names else {} %}
  {% set queries = [] %}
  {% set sources = [] %}
  {% for part, condition in parts %}
    {% set is_unlike = names and part.listed != first.listed and columns.values() | select | list %}
    {% set kept = dbt_ols._derive(part, 'kept', where=condition) if is_unlike and condition else part %}
    {% set frame = dbt_ols._select_terms(kept, names, first) if is_unlike else part %}
    {% do sources.append(frame.name) %}
    {% do columns.update({} if names else frame.columns) %}
    {% set items = [dbt_ols._comma_list(dbt_ols._columns(frame, columns)) if names else '*'] %}
    {% set clause = 'where ' ~ dbt_ols._sql(frame, condition) if condition and not is_unlike else '' %}
    {% do queries.append(dbt_ols._select(items, frame.name, clause)) %}
  {% endfor %}
  {% set operator = 'union all' if names else 'union all by name' %}
  {% do return(dbt_ols._add_cte(first, name, queries | join('\n' ~ operator ~ '\n'), columns, sources)) %}
{% endmacro %}


{#- The same rows, behind the dialect's barrier, so that the formulas after a join are computed once for each row. -#}
{% macro _barrier(rows) %}
  {% set barrier = rows.query.dialect.barrier %}
  {% do return(dict(dbt_ols._derive(rows, 'barrier', where=barrier) if barrier else rows, is_joined=false)) %}
{% endmacro %}


{#- The same CTE, as a join's right side that offers only its keys and the columns `names`. -#}
{% macro _only(frame, names) %}
  {% set columns = {} %}
  {% for name in frame.key_names + names | list %}
    {% do dbt_ols._fault(frame, 'there is no column ' ~ name) if name not in frame.columns else none %}
    {% do columns.update({name: frame.columns[name]}) %}
  {% endfor %}
  {% do return(dict(frame, columns=columns)) %}
{% endmacro %}


{#- A definition for each of a frame's columns `names`, from a template in which {0} is the column's cell. -#}
{% macro _each_column(frame, names, template) %}
  {% set definitions = {} %}
  {% for name in names %}
    {% set target = name ~ '[' ~ frame.columns[name] ~ ']' if frame.columns[name] else name %}
    {% do definitions.update({target: template.format(target)}) %}
  {% endfor %}
  {% do return(definitions) %}
{% endmacro %}
