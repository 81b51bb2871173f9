{#-
  Sums over sparse terms (layout.sql). The rows are first summed for each combination of levels. Within one, a row's
  vector of gaps has the same few *entries* that are not 0, so each combination adds to just a few places of the matrix.

  A block's gaps are measured from 0, which keeps them sparse. The exception is its *modal* level, one with nearly all
  the weight, which would lose its digits that way. That level's term, modal_B, is measured from base_B instead, so
  that on the other levels' rows it is a second entry, −base_B. In the first pass, no level is modal yet.
-#}


{#- `_gap_sums` with sparse terms, from its aggregates `sums` of the rows' cells. -#}
{% macro _sums_by_level(spec, gaps, others, sums, w, stem, with_products, is_later) %}
  {% set weight = ('exact_sum', w ~ '(1 + mask)') if w else ('count', 'mask') %}
  {% set aggregates = dict(dict(others, **sums), level_weight=weight, **dbt_ols._carried_modals(spec, gaps)) %}
  {% set levels = [] %}
  {% for category in spec.sparse %}
    {% do levels.append('number_' ~ category.index) %}
  {% endfor %}
  {% set combinations = dbt_ols._with_entry_terms(spec, dbt_ols._sum_rows(gaps, aggregates, levels, is_later)) %}

  {#- All the sums go into one list: the triangle of products, and then the totals. -#}
  {% set y = spec.terms | length + 1 %}
  {% set n_products = y * (y + 1) // 2 if with_products else 0 %}
  {% set entries, addends = dbt_ols._vector_entries(spec, gaps), [] %}
  {% for one in entries %}
    {% do addends.append((n_products ~ ' + ' ~ one.term, dbt_ols._sum_of_entries([one], stem))) %}
    {% for other in entries[:loop.index] if with_products %}
      {% set place = dbt_ols._place_of_pair(other.term, one.term) %}
      {% do addends.append((place, dbt_ols._sum_of_entries([other, one], stem))) %}
    {% endfor %}
  {% endfor %}

  {% set merges = dbt_ols._merging(combinations, others) %}
  {% for category in spec.categories if not is_later and 'number_' ~ category.index in levels %}
    {% set first = 'case when level_weight > 0 then 1e0 * number_' ~ category.index ~ ' end' %}
    {% do merges.update({'first_level_' ~ category.index: ('min', first)}) %}
  {% endfor %}
  {% set placed = dbt_ols._sum_with_places(dict(combinations, key_names=gaps.key_names), merges, addends) %}
  {% set listed = dbt_ols._derive(placed, 'all_sums', {'all_sums': dbt_ols._dense(n_products + y)}, drop=['entries']) %}

  {% set lists = {stem ~ 'total': 'sublist(all_sums, {}, {})'.format(n_products + 1, y)} %}
  {% do lists.update({stem ~ 'product': 'sublist(all_sums, 1, {})'.format(n_products)} if with_products else {}) %}
  {% set targets = sums | list %}
  {#- A vector of `others` has the rows' cells. Each term takes its own, and a dummy, which has none, takes 0. -#}
  {% for target in others if target.endswith('[k]') %}
    {% do targets.append(target) %}
    {% set of_cell = 'coalesce(item(list{k: ' ~ target ~ '}, cell), 0e0)' if spec.cells else '0e0' %}
    {% do lists.update({target[:-3]: 'list{cell in ' ~ dbt_ols._of_each_term(spec, 'cell') ~ ': ' ~ of_cell ~ '}'}) %}
  {% endfor %}
  {% set split = dbt_ols._derive(listed, 'sums', lists, drop=['all_sums']) %}
  {% do return(dbt_ols._as_arrays(split, y - 1, targets | join(' '))) %}
{% endmacro %}


{#-
  The entries of the vector of one of the `rows`. Each has the formula for its `term`, which may be NULL; either the
  `cell` that holds its value or a formula for that `constant`; and if it is sparse, its `category`.
-#}
{% macro _vector_entries(spec, rows) %}
  {% set entries = [] %}
  {% for cell in spec.cells + [{'term': spec.terms | length + 1}] %}
    {% do entries.append({'term': cell.term, 'cell': loop.index}) if cell.term else none %}
  {% endfor %}
  {% for category in spec.sparse %}
    {% for block, cell in dbt_ols._blocks_of(category) %}
      {% do entries.append({'term': 'own_' ~ block, 'cell': cell, 'constant': '1e0', 'category': category.index}) %}
      {% if 'modal_' ~ block in rows.columns %}
        {% set base = '(-base_' ~ block ~ ')' if cell else '(-1e0)' %}
        {% do entries.append({'term': 'other_' ~ block, 'cell': none, 'constant': base, 'category': category.index}) %}
      {% endif %}
    {% endfor %}
  {% endfor %}
  {% do return(entries) %}
{% endmacro %}


{#- Adds the terms of the sparse entries: own_B, of the row's level, and other_B, of any other that is modal. -#}
{% macro _with_entry_terms(spec, frame) %}
  {% set slots, terms = dbt_ols._slot_lists(spec), {} %}
  {% for category in spec.sparse %}
    {% for block, cell in dbt_ols._blocks_of(category) %}
      {% set own, modal = 'item({}, number_{})'.format(slots['slots_' ~ block], category.index), 'modal_' ~ block %}
      {% set has_modal = modal in frame.columns %}
      {#- A modal dummy is measured from 1, so on its own rows it is 0. -#}
      {% do terms.update({'own_' ~ block: 'nullif({}, {})'.format(own, modal) if has_modal and not cell else own}) %}
      {% do terms.update({'other_' ~ block: 'nullif({}, {})'.format(modal, own)} if has_modal else {}) %}
    {% endfor %}
  {% endfor %}
  {% do return(dbt_ols._derive(frame, 'entry_terms', terms)) %}
{% endmacro %}


{#- The aggregates that take any modal_B and base_B of the `rows` past a sum. -#}
{% macro _carried_modals(spec, rows) %}
  {% set carried = {} %}
  {% for name in dbt_ols._modal_names(spec.sparse) if name in rows.columns %}
    {% do carried.update({name: ('any', name)}) %}
  {% endfor %}
  {% do return(carried) %}
{% endmacro %}


{#- The formula for Σ w·entry, or Σ w·entry·entry, over a combination's rows. A constant comes out of the sum. -#}
{% macro _sum_of_entries(entries, stem) %}
  {% set cells = entries | map(attribute='cell') | select | list %}
  {% set sum = ['level_weight', stem ~ 'total[{}]', stem ~ 'product[{},{}]'][cells | length].format(*cells) %}
  {% do return((entries | rejectattr('cell') | map(attribute='constant') | list + [sum]) | join(' * ')) %}
{% endmacro %}


{#- The formula for the place of two terms in a triangle. It is NULL if either is, which `least` would pass over. -#}
{% macro _place_of_pair(one, other) %}
  {% set place = dbt_ols._place(one | string, other | string) %}
  {% do return(place if one is number and other is number else '{} + 0 * {} * {}'.format(place, one, other)) %}
{% endmacro %}


{#-
  The formula for the condition that bounds the error of the first pass's estimates. Each term's sums round with the
  magnitude of its own rows. The terms of a block share the rows out, so together they count as the worst of them.
-#}
{% macro _condition_of_estimates(spec) %}
  {% set own = '-a[term,term] * scale[term]' %}
  {% set dense = spec.cells | map(attribute='term') | select | list %}
  {% set addends = ['sum{term in array(' ~ dense | join(', ') ~ '): ' ~ own ~ '}'] if dense else [] %}
  {% for slots in dbt_ols._slot_lists(spec).values() %}
    {% do addends.append('max{term in ' ~ slots ~ ': ' ~ own ~ '}') %}
  {% endfor %}
  {% do return('(' ~ addends | join(' + ') ~ ')' if spec.sparse else 'condition') %}
{% endmacro %}
