{#-
  Sums of the rows' vectors of terms, z[i], whose cell y is 1. Callers need not know which terms are summed by level.

  Such a term is measured from its anchor, so that it is 0 on most rows. Any sum v is therefore centred afterwards,
  as v[i] − excess[i]·v[y].
-#}


{#- Solved groups with excess[i]: how far each term's mean is from what z[i] is measured from. -#}
{% macro _with_excess(spec, groups) %}
  {% set excess = 'case when ' ~ dbt_ols._is_sparse(spec, 'i') ~ ' then shift[i] else 0e0 end' %}
  {% do return(dbt_ols._derive(dbt_ols._as_lists(groups), 'groups', {'excess[i]': excess})) %}
{% endmacro %}


{#- Groups `_with_excess`, with the matrix form[i,j] that `_quadratic_form` needs, from a formula for centred terms. -#}
{% macro _with_row_form(spec, groups, formula) %}
  {% set formed = dbt_ols._derive(groups, 'formed', {'form[i,j]': formula}) %}
  {% do return(dbt_ols._about_anchors(formed) if spec.sparse else formed) %}
{% endmacro %}


{#- Each group's <stem>product[i,j] = Σ factor·z[i]·z[j], over all the terms, and the `others` aggregates. -#}
{% macro _sum_products(spec, rows, factor, stem, others={}) %}
  {% if spec.sparse %}
    {% set gaps = dbt_ols._derive(rows, 'gaps', {'gap[i]': 'z[i]'}) %}
    {% do return(dbt_ols._gap_sums(spec, gaps, others, factor, stem, is_later=true)) %}
  {% endif %}
  {% set products = {stem ~ 'product[i,j]': ('exact_sum', factor ~ ' * z[i] * z[j]')} %}
  {% do return(dbt_ols._sum_rows(rows, dict(others, **products))) %}
{% endmacro %}


{#-
  Σ factor·z for each unit, which is a value of the columns `names`. With two names, the units are the values of each,
  and their pairs. With many terms, a unit has a row for each `place` in its vector that may not be 0, or if
  `is_filled`, for every place.

  The result's `vector` names the column that holds the sums, and its `total` is a template for their cell y.
-#}
{% macro _sum_by_unit(spec, rows, groups, factor, names, is_filled=false) %}
  {% set usable = dbt_ols._derive(rows, 'usable', where='mask = 0') %}
  {% set sets = [names, names[:1], names[1:]] if names | length == 2 else [] %}
  {% set score = factor ~ ' * z[i]' %}
  {% if not (spec.sparse or rows.listed) %}
    {% set scores = dbt_ols._derive(usable, 'row_scores', {'score[i]': score}) %}
    {% set sums = dbt_ols._aggregate(scores, 'units', {'score[i]': ('exact_sum', 'score[i]')}, names, sets) %}
    {% do return(dict(sums, vector='score', total='{}[y]')) %}
  {% endif %}

  {% set entries = dbt_ols._level_entries(spec, usable, score, names) if spec.sparse
    else dbt_ols._every_place(dbt_ols._derive(usable, 'row_scores', {'score[i]': score}, keep=names), names) %}
  {% set by_place = rows.key_names + ['place'] %}
  {% set summed = dbt_ols._aggregate(
    dict(entries, key_names=by_place), 'units', {'value': ('exact_sum', 'value')}, names, sets
  ) %}
  {% set sums = dict(summed, vector='value', total='case when place = ' ~ (spec.terms | length + 1) ~ ' then {} end') %}
  {% if not is_filled %}
    {% do return(sums) %}
  {% endif %}
  {% do return(dict(dbt_ols._every_place(dbt_ols._whole_vectors(spec, sums), names), key_names=by_place + names)) %}
{% endmacro %}


{#-
  For each value of `keys`: <stem>product[i,j] = Σ times·v[i]·v[j] over the vectors v of `_sum_by_unit`, and the
  `others` aggregates. `times` is '' or ends in ' * '.
-#}
{% macro _sum_outer_products(spec, units, keys, times, stem, others={}) %}
  {% if units.vector == 'score' %}
    {% set products = {stem ~ 'product[i,j]': ('exact_sum', times ~ 'score[i] * score[j]')} %}
    {% do return(dbt_ols._sum_rows(dict(units, key_names=keys), dict(others, **products))) %}
  {% endif %}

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
  {% set tallies = others and dbt_ols._aggregate(dict(units, key_names=keys), 'tallies', others) %}
  {% do return(dbt_ols._join(sums, tallies, 'sums') if others else sums) %}
{% endmacro %}


{#- The units of `_sum_by_unit`, one to a row, with score[i] over all the terms. -#}
{% macro _whole_vectors(spec, units) %}
  {% if units.vector == 'score' %}
    {% do return(units) %}
  {% endif %}
  {% set size = spec.terms | length %}
  {% set dense = dbt_ols._derive(
    dbt_ols._gather(units), 'dense', {'score': dbt_ols._dense(size + 1)}, drop=['entries']
  ) %}
  {% do return(dbt_ols._as_arrays(dense, size, 'score[i]')) %}
{% endmacro %}


{#- The rows with score[i] = factor·z[i], over all the terms. -#}
{% macro _whole_rows(spec, rows, factor) %}
  {% if not spec.sparse %}
    {% do return(dbt_ols._derive(rows, 'units', {'score[i]': factor ~ ' * z[i]'})) %}
  {% endif %}
  {% set terms = [] %}
  {% for entry in dbt_ols._vector_entries(spec, rows) %}
    {% set value = 'z[' ~ entry.cell ~ ']' if entry.cell else entry.constant %}
    {% do terms.append('when ' ~ entry.term ~ ' then ' ~ value) %}
  {% endfor %}
  {% set size = spec.terms | length %}
  {% set whole = 'list{term in one_to(' ~ (size + 1) ~ '): ' ~ factor ~ ' * case term ' ~ terms | join(' ') ~ ' else 0e0 end}' %}
  {% set listed = dbt_ols._derive(dbt_ols._with_entry_terms(spec, rows), 'whole', {'score': whole}) %}
  {% set scalars = [] %}
  {% for name, subscript in listed.columns.items() if not subscript %}
    {% do scalars.append(name) %}
  {% endfor %}
  {% do return(dbt_ols._as_arrays(dbt_ols._only(listed, scalars), size, 'score[i]')) %}
{% endmacro %}


{#-
  The entries of the `score`s of each unit, summed by each category's levels in turn. Combinations of levels would
  seldom repeat within a unit. The first category's sums also give the dense terms.
-#}
{% macro _level_entries(spec, rows, score, names) %}
  {% set sets, pairs = [], [] %}
  {% for category in spec.sparse %}
    {% do sets.append(['number_' ~ category.index]) %}
  {% endfor %}
  {% set sums = dict({'score[i]': ('exact_sum', score)}, **dbt_ols._carried_modals(spec, rows)) %}
  {% set levels = dbt_ols._aggregate(
    dict(rows, key_names=rows.key_names + names), 'level_scores', sums, sets | map('first') | list, sets
  ) %}
  {% for entry in dbt_ols._vector_entries(spec, rows) %}
    {% set place = 'case when number_{} is not null then {} end'.format(entry.category or spec.sparse[0].index, entry.term) %}
    {% do pairs.append((place, 'score[' ~ entry.cell ~ ']' if entry.cell else entry.constant ~ ' * score[y]')) %}
  {% endfor %}
  {% do return(dbt_ols._entries(dbt_ols._with_entry_terms(spec, dict(levels, key_names=rows.key_names)), pairs, names)) %}
{% endmacro %}


{% macro _every_place(frame, names) %}
  {% set placed = dbt_ols._derive(frame, 'places', {'place': 'each(one_to(y))'}) %}
  {% do return(dbt_ols._derive(placed, 'entries', {'value': 'score[place]'}, keep=names + ['place'])) %}
{% endmacro %}
