{#-
  Sums of the rows' vectors z[i], whose cell y is 1, over all the terms of a fit that has sparse ones (layout.sql).

  A sparse term is measured from its base, so that it is 0 on most rows. Any sum v is therefore centred afterwards,
  as v[i] − excess[i]·v[y].
-#}


{#- Solved groups with excess[i]: how far each term's mean is from what z[i] is measured from. -#}
{% macro _with_excess(spec, groups) %}
  {% set excess = dbt_ols._by_dummy(spec, 'i', '0e0', 'shift[i]') %}
  {% do return(dbt_ols._derive(dbt_ols._as_lists(groups), 'groups', {'excess[i]': excess})) %}
{% endmacro %}


{#- Groups `_with_excess`, with the matrix form[i,j] that `_quadratic_form` needs, from a formula for centred terms. -#}
{% macro _with_row_form(groups, formula) %}
  {% do return(dbt_ols._about_anchors(dbt_ols._derive(groups, 'formed', {'form[i,j]': formula}))) %}
{% endmacro %}


{#- Each group's <stem>product[i,j] = Σ factor·z[i]·z[j], and the `others` aggregates. -#}
{% macro _sum_products(spec, rows, factor, stem, others={}) %}
  {% set gaps = dbt_ols._derive(rows, 'gaps', {'gap[i]': 'z[i]'}) %}
  {% do return(dbt_ols._gap_sums(spec, gaps, others, factor, stem, is_later=true)) %}
{% endmacro %}


{#-
  Σ factor·z for each unit, which is a value of the columns `names`. With two names, the units are the values of each,
  and their pairs. A unit has a row, with a `value`, for each `place` in its vector that may not be 0, or if
  `is_filled`, for every place.
-#}
{% macro _sum_by_unit(spec, rows, factor, names, is_filled=false) %}
  {% set entries = dbt_ols._level_entries(spec, dbt_ols._derive(rows, 'usable', where='mask = 0'), factor, names) %}
  {% set by_place = rows.key_names + ['place'] %}
  {% set sets = [names, names[:1], names[1:]] if names | length == 2 else [] %}
  {% set sums = dbt_ols._aggregate(
    dict(entries, key_names=by_place), 'units', {'value': ('exact_sum', 'value')}, names, sets
  ) %}
  {% if not is_filled %}
    {% do return(sums) %}
  {% endif %}
  {% set placed = dbt_ols._derive(dbt_ols._whole_vectors(spec, sums), 'places', {'place': 'each(one_to(y))'}) %}
  {% set filled = dbt_ols._derive(placed, 'entries', {'value': 'score[place]'}, keep=names + ['place']) %}
  {% do return(dict(filled, key_names=by_place + names)) %}
{% endmacro %}


{#- The formula for a unit's Σ factor on the one of its rows from `_sum_by_unit` that has it, and else NULL. -#}
{% macro _unit_total(spec) %}
  {% do return('case when place = {} then value end'.format(spec.terms | length + 1)) %}
{% endmacro %}


{#-
  For each value of `keys`: <stem>product[i,j] = Σ times·v[i]·v[j] over the vectors v of `_sum_by_unit`, and the
  `others` aggregates. `times` is '' or ends in ' * '.
-#}
{% macro _sum_outer_products(spec, units, keys, times, stem, others) %}
  {% set size = spec.terms | length %}
  {% set gathered = dict(dbt_ols._gather(units), key_names=keys) %}
  {% set ranks = dbt_ols._derive(gathered, 'ranks', {'nth': 'each(one_to(size(entries)))'}) %}
  {% set chosen = dbt_ols._derive(ranks, 'others', {
    'other': 'item(entries, nth)', 'earlier': 'sublist(entries, 1, nth)',
  }) %}
  {% set columns = dbt_ols._derive(chosen, 'columns', {
    'column_start': 'triangle(other.place - 1)', 'other_value': times ~ 'other.value',
  }) %}
  {% set pairs = dbt_ols._derive(columns, 'pairs', {'one': 'each(earlier)'}, drop=['earlier']) %}
  {% set products = dbt_ols._derive(pairs, 'products', {
    'place': 'column_start + one.place', 'value': 'one.value * other_value',
  }, keep=[]) %}
  {% set dense = dbt_ols._derive(dbt_ols._sum_by_place(products), 'products', {
    stem ~ 'product': dbt_ols._dense((size + 1) * (size + 2) // 2)
  }, keep=[]) %}
  {% set sums = dbt_ols._as_arrays(dense, size, stem ~ 'product[i,j]') %}
  {% do return(dbt_ols._join(sums, dbt_ols._aggregate(dict(units, key_names=keys), 'tallies', others), 'sums')) %}
{% endmacro %}


{#- The units of `_sum_by_unit`, one to a row, with score[i] over all the terms. -#}
{% macro _whole_vectors(spec, units) %}
  {% set size = spec.terms | length %}
  {% set dense = dbt_ols._derive(
    dbt_ols._gather(units), 'dense', {'score': dbt_ols._dense(size + 1)}, drop=['entries']
  ) %}
  {% do return(dbt_ols._as_arrays(dense, size, 'score[i]')) %}
{% endmacro %}


{#- The rows with score[i] = factor·z[i], over all the terms, in place of their arrays of cells. -#}
{% macro _whole_rows(spec, rows, factor) %}
  {% set branches = [] %}
  {% for entry in dbt_ols._vector_entries(spec, rows) %}
    {% set value = 'z[' ~ entry.cell ~ ']' if entry.cell else entry.constant %}
    {% do branches.append('when ' ~ entry.term ~ ' then ' ~ value) %}
  {% endfor %}
  {% set size, z = spec.terms | length, 'case term ' ~ branches | join(' ') ~ ' else 0e0 end' %}
  {% set whole = dbt_ols._derive(dbt_ols._with_entry_terms(spec, rows), 'whole', {
    'score': 'list{term in one_to(' ~ (size + 1) ~ '): ' ~ factor ~ ' * ' ~ z ~ '}'
  }) %}
  {% set scalars = [] %}
  {% for name, subscript in whole.columns.items() if not subscript %}
    {% do scalars.append(name) %}
  {% endfor %}
  {% do return(dbt_ols._as_arrays(dbt_ols._only(whole, scalars), size, 'score[i]')) %}
{% endmacro %}


{#-
  The entries of each unit's Σ factor·z, summed by each category's levels in turn. Combinations of levels would
  seldom repeat within a unit. The first category's sums also give the dense terms.
-#}
{% macro _level_entries(spec, rows, factor, names) %}
  {% set sets, pairs = [], [] %}
  {% for category in spec.sparse %}
    {% do sets.append(['number_' ~ category.index]) %}
  {% endfor %}
  {% set sums = dict({'score[i]': ('exact_sum', factor ~ ' * z[i]')}, **dbt_ols._carried_modals(spec, rows)) %}
  {% set levels = dbt_ols._aggregate(
    dict(rows, key_names=rows.key_names + names), 'level_scores', sums, sets | map('first') | list, sets
  ) %}
  {% for entry in dbt_ols._vector_entries(spec, rows) %}
    {% set level = 'number_' ~ (entry.category or spec.sparse[0].index) %}
    {% set place = 'case when ' ~ level ~ ' is not null then ' ~ entry.term ~ ' end' %}
    {% do pairs.append((place, 'score[' ~ entry.cell ~ ']' if entry.cell else entry.constant ~ ' * score[y]')) %}
  {% endfor %}
  {% set placed = dbt_ols._with_entry_terms(spec, dict(levels, key_names=rows.key_names)) %}
  {% do return(dbt_ols._entries(placed, pairs, names)) %}
{% endmacro %}
