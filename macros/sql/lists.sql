{#- Past a few terms, planning a column per cell takes longer than running on lists. -#}
{% macro _is_wide(frame) %}
  {% do return(frame.size > frame.query.dialect.most_column_terms) %}
{% endmacro %}


{#- Whether even rows must hold lists, as a column per product could not be planned. -#}
{% macro _is_too_wide(size) %}
  {% do return(size > dbt_ols._dialect().most_row_terms) %}
{% endmacro %}


{#- Rows that have no arrays yet, in the shape that suits the ones to come. -#}
{% macro _as_rows(frame) %}
  {% do return(dict(frame, listed=dbt_ols._is_too_wide(frame.size))) %}
{% endmacro %}


{#- A frame of groups in the shape that suits its number of terms. -#}
{% macro _by_width(frame) %}
  {% do return(dbt_ols._as_lists(frame) if dbt_ols._is_wide(frame) else frame) %}
{% endmacro %}


{#- A frame with lists, for a stage that needs a whole array, or a subscript that is known only as the query runs. -#}
{% macro _as_lists(frame) %}
  {% if frame.listed %}
    {% do return(frame) %}
  {% endif %}
  {% set arrays, jobs = [], [] %}
  {% for name, subscript in frame.columns.items() if subscript %}
    {% do arrays.append(name) %}
    {% set cells = dbt_ols._columns(frame, [name]) %}
    {% do jobs.append(dbt_ols._sql_list(frame, cells) ~ ' as ' ~ frame.query.prefix ~ name) %}
  {% endfor %}
  {% if not arrays %}
    {% do return(dict(frame, listed=true)) %}
  {% endif %}
  {% set scalars = dbt_ols._columns(frame, frame.columns | reject('in', arrays)) %}
  {% set carried = dbt_ols._all_but(frame, arrays) if frame.query.prefix else dbt_ols._comma_list(scalars) %}
  {% set sql = dbt_ols._select(([carried] if carried else []) + jobs, frame.name) %}
  {% do return(dbt_ols._add_cte(dict(frame, listed=true), 'packed', sql, frame.columns)) %}
{% endmacro %}


{#- The SQL for a list of some SQL columns. -#}
{% macro _sql_list(frame, columns) %}
  {% set template = frame.query.dialect.functions.get('array', 'array({all})') %}
  {% do return(template.format(all=dbt_ols._comma_list(columns)) if columns else dbt_ols._sql(frame, 'zeros(0)')) %}
{% endmacro %}


{#- A frame that few groups reach. Its steps should plan quickly, which they do on lists, unless the fit is tiny. -#}
{% macro _rare(frame) %}
  {% do return(dbt_ols._as_lists(frame) if frame.size > 2 else frame) %}
{% endmacro %}


{#- Two frames in one shape. Rows keep their columns, since a join would copy a list for each of them. -#}
{% macro _alike(left, right) %}
  {% set have_arrays = right.columns.values() | select | list and left.columns.values() | select | list %}
  {% if not have_arrays or left.listed == right.listed %}
    {% do return((left, right)) %}
  {% elif left.is_rows and right.listed %}
    {% do return((left, dbt_ols._select_terms(right, right.columns, left))) %}
  {% endif %}
  {% do return((dbt_ols._as_lists(left), dbt_ols._as_lists(right))) %}
{% endmacro %}


{#-
  The keys and the columns `names`, shaped like the frame `like`: a join copies a list for every row.
  `indexes` picks the terms, by number or by a column that holds one, and none gives 0. By default, it is all of them.
-#}
{% macro _select_terms(frame, names, like, indexes=none) %}
  {% set chosen = dbt_ols._only(frame, names) %}
  {% if indexes is none and frame.listed == like.listed %}
    {% do return(chosen) %}
  {% endif %}
  {% set terms = range(1, frame.size + 1) | list if indexes is none else indexes | list %}
  {% set target = dict(frame, listed=like.listed, size=terms | length) %}
  {% set at = [none] + terms + ['y'] %}

  {% set jobs, scalars = [], [] %}
  {% for name, subscript in chosen.columns.items() %}
    {% set cells = [] %}
    {% for binding in (dbt_ols._bindings(target, subscript) if subscript else []) %}
      {% set pair = [at[binding.i], at[binding.j]] if subscript == 'i,j' else [at[binding[subscript]]] %}
      {% do cells.append('0e0' if none in pair else name ~ '[' ~ pair | join(',') ~ ']') %}
    {% endfor %}
    {% do scalars.append(name) if not subscript else none %}
    {% for cell, column in zip(
      ['array(' ~ cells | join(', ') ~ ')'] if like.listed else cells, dbt_ols._columns(target, [name])
    ) if subscript %}
      {% do jobs.append((cell, [{}], ' as ' ~ column)) %}
    {% endfor %}
  {% endfor %}
  {% set carried = [dbt_ols._comma_list(dbt_ols._columns(frame, scalars))] if scalars else [] %}
  {% set sql = dbt_ols._select(carried + dbt_ols._render(frame, jobs), frame.name) %}
  {% do return(dbt_ols._add_cte(target, 'unpacked', sql, chosen.columns)) %}
{% endmacro %}


{#- The keys, the columns `by`, place and value: a row for each of `pairs` whose place is not NULL. -#}
{% macro _entries(frame, pairs, by=[]) %}
  {% set entries = [] %}
  {% for place, value in pairs %}
    {% do entries.append(dbt_ols._struct({
      'place': 'cast(' ~ place ~ ' as int)', 'value': value
    })) %}
  {% endfor %}
  {% set listed = dbt_ols._derive(frame, 'entries', {
    'entry': 'each(array(' ~ entries | join(', ') ~ '))'
  }, keep=by) %}
  {% set fields = {'place': 'entry.place', 'value': 'entry.value'} %}
  {% do return(dbt_ols._derive(listed, 'placed', fields, drop=['entry'], where='entry.place is not null')) %}
{% endmacro %}


{#- Each group's values, summed by place, as `_gather` leaves them. -#}
{% macro _sum_by_place(entries) %}
  {% do return(dbt_ols._gather(dbt_ols._aggregate(
    entries, 'by_place', {'value': ('exact_sum', 'value')}, ['place']
  ))) %}
{% endmacro %}


{#-
  Each group's aggregates `merges` of its `cells`, beside `_sum_by_place` of their `pairs`.
  Where a second reader would double the plan, each cell also adds to a place 0, which then has the group's aggregates.
-#}
{% macro _sum_with_places(cells, merges, pairs) %}
  {% if not cells.query.dialect.copies_readers %}
    {% set placed = dbt_ols._sum_by_place(dbt_ols._entries(cells, pairs)) %}
    {% do return(dbt_ols._join(dbt_ols._aggregate(cells, 'tallies', merges), placed, 'with_sums', 'left')) %}
  {% endif %}
  {% set entries = dbt_ols._entries(cells, [('0', '0e0')] + pairs, cells.columns | list) %}
  {% set places = dbt_ols._aggregate(entries, 'by_place', dict(merges, value=('exact_sum', 'value')), ['place']) %}
  {% set own = {} %}
  {% for target, merge in merges.items() %}
    {% set kind = 'tally' if merge[0] == 'tally' else 'max' %}
    {% do own.update({target: (kind, 'if(place = 0, ' ~ target ~ ', null)')}) %}
  {% endfor %}
  {% set groups = dbt_ols._gather(places, own) %}
  {% set placed = 'list{entry in entries where entry.place > 0: entry}' %}
  {% do return(dbt_ols._derive(groups, 'with_sums', {'entries': placed})) %}
{% endmacro %}


{#-
  The rows (place, value) of each value of the other keys, as one list `entries`, in the order of their places.
  Any `aggregates` of those rows come too.
-#}
{% macro _gather(places, aggregates={}) %}
  {% set entry = dbt_ols._struct({'place': 'place', 'value': 'value'}) %}
  {% set others = dict(places, key_names=places.key_names | reject('eq', 'place') | list) %}
  {% set gathered = dbt_ols._aggregate(others, 'gathered', dict({'entries': ('list', entry)}, **aggregates)) %}
  {% do return(dbt_ols._derive(gathered, 'sorted', {'entries': 'sorted(entries)'})) %}
{% endmacro %}


{#- The formula for a list of `length` values: each of `entries` at its place, and 0 elsewhere. -#}
{% macro _dense(length) %}
  {% set place = 'coalesce(item(entries, nullif({}, 0)).place, 0)' %}
  {% set filled = 'chain{n in one_to(size(entries)): chain(
    zeros(' ~ place.format('n') ~ ' - ' ~ place.format('n - 1') ~ ' - 1),
    array(coalesce(item(entries, n).value, 0e0))
  )}' %}
  {% do return('chain(' ~ filled ~ ', zeros(' ~ length ~ ' - ' ~ place.format('size(entries)') ~ '))') %}
{% endmacro %}


{#- The same CTE, with some of its list columns seen as the arrays `targets` of a frame of `size` terms. -#}
{% macro _as_arrays(frame, size, targets) %}
  {% set columns = dict(frame.columns) %}
  {% for target in targets.split() %}
    {% set name, subscript = target.rstrip(']').split('[') %}
    {% do dbt_ols._fault(frame, 'there is no column ' ~ name) if name not in columns else none %}
    {% do columns.update({name: subscript}) %}
  {% endfor %}
  {% do return(dict(frame, columns=columns, size=size, listed=true)) %}
{% endmacro %}
