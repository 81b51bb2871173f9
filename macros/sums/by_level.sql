{#-
  Sums over a category's dummies, without the dummies. The rows are summed by cell: a combination of levels.
  A dummy is constant within a cell, and nearly all are 0, so each cell adds to just a few places of the matrix.

  A category's *modal* level is one that is anchored at 1. Its gap is −1 on the other levels' rows, and 0 on its own.
-#}


{#- `_gap_sums` with keyed categories. The result has lists. -#}
{% macro _sums_by_level(spec, gaps, others, sums, w, stem, with_products, has_modals) %}
  {% set aggregates = dict(
    dict(others, **sums), cell_weight=('exact_sum', w ~ '(1 + mask)') if w else ('count', 'mask')
  ) %}
  {% set cells = dbt_ols._sum_cells(spec, gaps, aggregates, has_modals) %}

  {% set y = spec.terms | length + 1 %}
  {% set first_total = y * (y + 1) // 2 if with_products else 0 %}
  {% set parts = dbt_ols._cell_parts(spec, has_modals) %}
  {% set pairs = [] %}
  {% for one in parts %}
    {% set total = stem ~ 'total[' ~ one.cell ~ ']' if one.cell else one.sign ~ ' * cell_weight' %}
    {% do pairs.append((first_total ~ ' + ' ~ one.term, total)) %}
    {% for other in parts[:loop.index] if with_products %}
      {% if one.cell %}
        {% set place = dbt_ols._place(other.term | string, one.term | string) %}
        {% do pairs.append((place, stem ~ 'product[' ~ other.cell ~ ',' ~ one.cell ~ ']')) %}
      {% else %}
        {#- `least` and `greatest` pass over a NULL. -#}
        {% set place = dbt_ols._place(other.term | string, one.term) ~ ' + 0 * ' ~ one.term ~ ' * ' ~ other.term %}
        {% set moment = stem ~ 'total[' ~ other.cell ~ ']' if other.cell else other.sign ~ ' * cell_weight' %}
        {% do pairs.append((place, one.sign ~ ' * ' ~ moment)) %}
      {% endif %}
    {% endfor %}
  {% endfor %}
  {% set lists = {stem ~ 'total': 'sublist(cells, ' ~ (first_total + 1) ~ ', ' ~ y ~ ')'} %}
  {% do lists.update({stem ~ 'product': 'sublist(cells, 1, ' ~ first_total ~ ')'} if with_products else {}) %}

  {% set merges = dbt_ols._merging(cells, others) %}
  {% for n in spec.sparse | map(attribute='index') if not has_modals %}
    {% do merges.update({'first_level_' ~ n: ('min', 'case when cell_weight > 0 then 1e0 * number_' ~ n ~ ' end')}) %}
  {% endfor %}
  {% set placed = dbt_ols._sum_with_places(dict(cells, key_names=gaps.key_names), merges, pairs) %}
  {% set dense = dbt_ols._derive(placed, 'dense', {'cells': dbt_ols._dense(first_total + y)}, drop=['entries']) %}
  {% set vectors = [] %}
  {% for target in others if target.endswith('[k]') %}
    {% do vectors.append(target) %}
    {% do lists.update({target[:-3]: dbt_ols._over_all_terms(spec, target[:-3], with_y=false)}) %}
  {% endfor %}
  {% set joined = dbt_ols._derive(dense, 'sums', lists, drop=['cells']) %}
  {% do return(dbt_ols._as_arrays(joined, y - 1, (vectors + sums | list) | join(' '))) %}
{% endmacro %}


{#- `aggregates` for each cell, with `_with_own_terms`. -#}
{% macro _sum_cells(spec, rows, aggregates, has_modals) %}
  {% set levels, modals = [], {} %}
  {% for category in spec.sparse %}
    {% do levels.append('number_' ~ category.index) %}
    {% do modals.update({'modal_' ~ category.index: ('any', 'modal_' ~ category.index)} if has_modals else {}) %}
  {% endfor %}
  {% set sums = dict(aggregates, **modals) %}
  {% if levels | length not in range(2, 7) %}
    {% set cells = dbt_ols._sum_rows(rows, sums, levels, is_counted=has_modals) %}
    {% do return(dbt_ols._with_own_terms(spec, cells, has_modals)) %}
  {% endif %}

  {#- One key is faster to sum by than several, and a DOUBLE holds six levels of 8 bits. -#}
  {% set bytes, unpacked = [], {} %}
  {% for level in levels %}
    {% do bytes.append('{} * {}e0'.format(level, 256 ** loop.index0)) %}
    {% do unpacked.update({level: 'cast(shiftright(cast(cell as bigint), {}) % 256 as int)'.format(8 * loop.index0)}) %}
  {% endfor %}
  {% set keyed = dbt_ols._derive(rows, 'cell_keys', {'cell': bytes | join(' + ')}) %}
  {% set cells = dbt_ols._sum_rows(keyed, sums, ['cell'], is_counted=has_modals) %}
  {% do return(dbt_ols._with_own_terms(spec, dbt_ols._derive(cells, 'cells', unpacked), has_modals)) %}
{% endmacro %}


{#- Adds own_N, the term whose gap is 1, and other_N, the one whose gap is −1. Either may be NULL. -#}
{% macro _with_own_terms(spec, frame, has_modals=true) %}
  {% set terms = {} %}
  {% for category in spec.sparse %}
    {% set n = category.index %}
    {% set own = 'item(' ~ dbt_ols._slots_of(category) ~ ', number_' ~ n ~ ')' %}
    {% do terms.update({
      'own_' ~ n: 'nullif(' ~ own ~ ', modal_' ~ n ~ ')', 'other_' ~ n: 'nullif(modal_' ~ n ~ ', ' ~ own ~ ')',
    } if has_modals else {'own_' ~ n: own}) %}
  {% endfor %}
  {% do return(dbt_ols._derive(frame, 'terms', terms)) %}
{% endmacro %}


{#- The formula for a list of each level's term. A level that has none has NULL. -#}
{% macro _slots_of(category) %}
  {% do return('array(' ~ category.indexes | join(', ') ~ ')') %}
{% endmacro %}


{#- The gaps that may not be 0 in a cell: each has its `term`, and a `cell` of the rows or a `category` and `sign`. -#}
{% macro _cell_parts(spec, has_modals=true) %}
  {% set parts = [] %}
  {% for term in spec.columns + [spec.terms | length + 1] %}
    {% do parts.append({'term': term, 'cell': loop.index}) %}
  {% endfor %}
  {% for category in spec.sparse %}
    {% do parts.append({'term': 'own_' ~ category.index, 'sign': '1e0', 'category': category.index}) %}
    {% do parts.extend([dict(parts[-1], term='other_' ~ category.index, sign='(-1e0)')] if has_modals else []) %}
  {% endfor %}
  {% do return(parts) %}
{% endmacro %}


{#- The formula for the vector `name` of the rows as a list over all terms, with 0 for the keyed ones. -#}
{% macro _over_all_terms(spec, name, with_y=true) %}
  {% set cells = [] %}
  {% for term in spec.terms %}
    {% do cells.append(
      name ~ '[' ~ (spec.columns.index(loop.index) + 1) ~ ']' if loop.index in spec.columns else '0e0'
    ) %}
  {% endfor %}
  {% do return('array(' ~ (cells + ([name ~ '[y]'] if with_y else [])) | join(', ') ~ ')') %}
{% endmacro %}


{#- The formula for whether the term `index` is a keyed level. -#}
{% macro _is_sparse(spec, index) %}
  {% do return(index ~ ' not in (' ~ (spec.columns + ['y']) | join(', ') ~ ')') %}
{% endmacro %}
