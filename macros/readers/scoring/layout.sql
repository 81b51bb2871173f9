{#-
  `spec` with the layout of scored rows, in the terms of sums/layout.sql. The levels come from the stored fit, so a
  model need not know them when it is compiled, and every category is sparse.

    cells    for each cell of a row, its `factors`, its `part`, its `place` among the part's numbers, and its `block`
             if it holds a level's slope. A dense cell has its `slot`, as a number or as the column that holds it.
    sparse   the categories, and the interactions of two, largest first: each has its `index`, `part` and `cells`
-#}
{% macro _with_scoring_layout(spec) %}
  {% set keys = spec.slots | map(attribute='key') | list %}
  {% set sparse, cells = {}, [] %}
  {% for part in spec.parts if not part.predictors | rejectattr('levels') | list %}
    {% set size = spec.slots | selectattr('part.index', 'eq', part.index) | list | length %}
    {% do sparse.update({part.index: {'index': part.index, 'part': part, 'cells': [], 'size': size}}) %}
  {% endfor %}

  {% for slot in spec.ordered_slots if slot.part.index not in sparse %}
    {% set levels, numbers = dbt_ols._split_factors(slot.factors) %}
    {% if not levels or levels[0][1].level == 1 %}
      {% set n = cells | length + 1 %}
      {% set own_slot = 'cell_slot_' ~ n if spec.categories else keys.index(slot.key) + 1 %}
      {% do cells.append({
        'factors': numbers,
        'part': slot.part,
        'place': cells | selectattr('part.index', 'eq', slot.part.index) | list | length + 1,
        'block': levels[0][0].index ~ '_' ~ n if levels else none,
        'slot': none if levels else own_slot,
      }) %}
      {% do sparse[levels[0][0].index].cells.append(n) if levels else none %}
    {% endif %}
  {% endfor %}
  {% do return(dict(spec, cells=cells, sparse=sparse.values() | sort(attribute='size', reverse=true) | list)) %}
{% endmacro %}


{#-
  The model with slots_P for each part P, slots_B for each block B of slopes, and cell_slot_N for each dense cell.
  Without a category the call's slots are the stored ones, so none of this is needed.
-#}
{% macro _with_slots(spec, model) %}
  {% if not spec.categories %}
    {% do return(dict(model, size=spec.slots | length)) %}
  {% endif %}
  {% set of_parts, of_cells = {}, {} %}
  {% for part in spec.parts %}
    {% do of_parts.update({'slots_' ~ part.index: 'let{own = ' ~ dbt_ols._part_named(part.name)
      ~ ': list{slot in slot_order where part[slot] = own: slot}}'}) %}
  {% endfor %}
  {% for cell in spec.cells %}
    {% do of_cells.update({'slots_' ~ cell.block: dbt_ols._slope_slots(cell)} if cell.block
      else {cell.slot: 'item(slots_{}, {})'.format(cell.part.index, cell.place)}) %}
  {% endfor %}
  {% set placed = dbt_ols._derive(model, 'part_slots', of_parts) %}
  {% do return(dbt_ols._derive(placed, 'cell_slots', of_cells) if of_cells else placed) %}
{% endmacro %}


{#- The formula for the slots of a cell's slope at each level. In an interaction, the first factor changes fastest. -#}
{% macro _slope_slots(cell) %}
  {% set first, second = cell.part.predictors %}
  {% set n_levels = 'size(slots_' ~ (first if first.levels else second).index ~ ')' %}
  {% set place = '{} * {} + nth'.format(cell.place - 1, n_levels) if first.levels
    else '(nth - 1) * {} + {}'.format(first.columns | length, cell.place) %}
  {% do return('list{nth in one_to(' ~ n_levels ~ '): item(slots_' ~ cell.part.index ~ ', ' ~ place ~ ')}') %}
{% endmacro %}


{#- The keys and the columns `names` of a frame that is laid out by slot, at the cells of the `rows`. -#}
{% macro _at_cells(spec, frame, names, rows) %}
  {% do return(dbt_ols._select_terms(frame, names, rows, spec.cells | map(attribute='slot') | list)) %}
{% endmacro %}


{#- The cells that hold a predictor's straight term, whose range is the predictor's. -#}
{% macro _straight_cells(spec) %}
  {% set found = [] %}
  {% for cell in spec.cells %}
    {% do found.append(loop.index) if cell.part.predictors | length == 1 and cell.place == 1 else none %}
  {% endfor %}
  {% do return(found) %}
{% endmacro %}


{#-
  The entries of a scored row's terms that may not be 0, each a (slot column, value formula): those whose slot is the
  same for the whole group, and those whose slot depends on a level. A value may be off by a constant for its term.
-#}
{% macro _scored_entries(spec) %}
  {% set spec = dbt_ols._with_scoring_layout(spec) %}
  {% set dense, by_level = [], [] %}
  {% for cell in spec.cells %}
    {% do by_level.append(('slot_' ~ cell.block, 'value[' ~ loop.index ~ ']')) if cell.block
      else dense.append(('cell_slot_' ~ loop.index, 'z[' ~ loop.index ~ ']')) %}
  {% endfor %}
  {% for category in spec.sparse %}
    {% do by_level.append(('slot_' ~ category.index, '1e0')) %}
  {% endfor %}
  {% do return((dense, by_level)) %}
{% endmacro %}
