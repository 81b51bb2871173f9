{#-
  Joining a group's vectors and matrices to its rows. A row needs them only at its own entries (by_level.sql), so it
  gets its dense terms' cells from its group, and the rest from a table with a row for each level of a sparse category.
-#}


{#-
  The rows with their group's columns `names`, at the rows' own cells. Rows whose group is not in `groups` are left out.
  `base` names the vector that the terms are measured from, and so decides which levels are modal.

  Where a cell holds a level's slope, the base and the `vectors` are those of that level's term, and any other is 0.
  `_dot` can then take a product with one of the `vectors`, and if `with_form`, `_quadratic_form` one with form[i,j].
-#}
{% macro _join_groups(spec, rows, groups, names, base, vectors=[], with_form=false, is_few=false) %}
  {% if not spec.sparse %}
    {% do return(dbt_ols._join(rows, dbt_ols._select_terms(groups, names, rows), 'rows', is_few=is_few)) %}
  {% endif %}

  {% set slotted = dbt_ols._derive(groups, 'slots', dbt_ols._slot_lists(spec)) %}
  {% set modal = dbt_ols._with_modals(slotted, spec.sparse, base) %}
  {% set own, dense = names + dbt_ols._modal_names(spec.sparse), spec.cells | map(attribute='term') | list %}
  {% set by_level = vectors + ([base] if base in names and base not in vectors else []) %}
  {% set tabled = spec.sparse if vectors else spec.sparse | selectattr('cells') | list %}
  {% if not tabled %}
    {% do return(dbt_ols._join(rows, dbt_ols._select_terms(modal, own, rows, dense), 'rows', is_few=is_few)) %}
  {% endif %}

  {#- The first category's table brings the group's columns too, which saves a join. -#}
  {% set joined = namespace(rows=rows) %}
  {% for category in tabled %}
    {% set level = 'number_' ~ category.index %}
    {% set table, found = dbt_ols._level_table(modal, category, tabled[loop.index:], by_level, with_form) %}
    {% set offered = dbt_ols._select_terms(
      dict(table, key_names=table.key_names + [level]), found + (own if loop.first else []), rows, dense
    ) %}
    {% set joined.rows = dbt_ols._join(joined.rows, offered, 'rows', never_null=[level], is_few=is_few) %}
  {% endfor %}
  {% do return(dbt_ols._with_slope_cells(spec, joined.rows, by_level | select('in', names) | list)) %}
{% endmacro %}


{#- The rows with level_<vector>_B in the cell of each block B of slopes, for each of `vectors`. -#}
{% macro _with_slope_cells(spec, rows, vectors) %}
  {% set filled = {} %}
  {% for vector in vectors if spec.cells | selectattr('block') | list %}
    {% set formulas, subscript = [], rows.columns[vector] %}
    {% for cell in spec.cells + ([{'block': none}] if subscript == 'i' else []) %}
      {% do formulas.append('level_' ~ vector ~ '_' ~ cell.block if cell.block else vector ~ '[' ~ loop.index ~ ']') %}
    {% endfor %}
    {% do filled.update({vector ~ '[' ~ subscript ~ ']': formulas}) %}
  {% endfor %}
  {% do return(dbt_ols._derive(rows, 'slope_cells', filled) if filled else rows) %}
{% endmacro %}


{#-
  Groups that have slots_B, with modal_B for each block B of the `categories`: the one term, if any, at which the
  vector `base` is not 0. A block of slopes also gets that value, as base_B. For dummies, it is 1.
-#}
{% macro _with_modals(groups, categories, base) %}
  {% set modals = {} %}
  {% for category in categories %}
    {% for block, cell in dbt_ols._blocks_of(category) %}
      {% set over = 'max{slot in slots_' ~ block ~ ' where ' ~ base ~ '[slot] <> 0: ' %}
      {% do modals.update({'modal_' ~ block: over ~ 'slot}'}) %}
      {% do modals.update({'base_' ~ block: over ~ base ~ '[slot]}'} if cell else {}) %}
    {% endfor %}
  {% endfor %}
  {% do return(dbt_ols._derive(groups, 'modals', modals)) %}
{% endmacro %}


{% macro _modal_names(categories) %}
  {% set names = [] %}
  {% for category in categories %}
    {% for block, cell in dbt_ols._blocks_of(category) %}
      {% do names.extend(['modal_' ~ block] + (['base_' ~ block] if cell else [])) %}
    {% endfor %}
  {% endfor %}
  {% do return(names) %}
{% endmacro %}


{#- The formula for z·vector over all the terms, on rows from `_join_groups` that have z[k]. -#}
{% macro _dot(spec, vector) %}
  {% set addends = ['sum{m: ' ~ vector ~ '[m] * z[m]}'] + dbt_ols._level_parts_of(spec, vector) %}
  {% do return('(' ~ addends | join(' + ') ~ ')') %}
{% endmacro %}


{#- The columns that hold what a row's constant entries add to a product with `vector`. -#}
{% macro _level_parts_of(spec, vector) %}
  {% set names = [] %}
  {% for category in spec.sparse %}
    {% do names.append('level_' ~ vector ~ '_' ~ category.index) %}
  {% endfor %}
  {% do return(names) %}
{% endmacro %}
