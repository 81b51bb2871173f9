{#-
  What a row needs of its group's vectors and matrix for the level that it has. Its vector of terms is

    z = the dense cells + Σ over blocks B of size(B)·direction(B)

  For a block of slopes, the size is the row's cell, and the direction is 1 at its level's term. For dummies, the size
  is 1, and the direction has all the category's constant entries (by_level.sql). Directions depend on the level alone,
  so their products are worked out once for each level, and not for each row.
-#}


{#-
  A row for each group and level of a `category` {index, cells}, from groups with slots_B and `_with_modals`. Also
  returns the names of the columns that it adds. For each block B of the category, these are:

    level_<vector>_B   direction(B)·vector, for each of `vectors`
    row_B[i]           form·direction(B), if `with_form`
    cross_B_with_C     row_B·direction(C), for each block C from B on. If C is of one of the `later` categories, it is
                       a list with an item for each of that one's levels.
-#}
{% macro _level_table(groups, category, later, vectors, with_form) %}
  {% set n, blocks = category.index, dbt_ols._blocks_of(category) %}
  {% do dbt_ols._stage(groups, 'slots_{0} modal_{0}'.format(n)) %}
  {% set levels = dbt_ols._derive(groups, 'levels', {
    'number_' ~ n: 'each(list{nth in one_to(size(slots_' ~ n ~ ')): cast(nth as int)})'
  }) %}

  {% set slots, products = {}, {} %}
  {% for block, cell in blocks %}
    {% do slots.update({'slot_' ~ block: 'item(slots_{}, number_{})'.format(block, n)}) %}
    {% for vector in vectors %}
      {% do products.update({'level_' ~ vector ~ '_' ~ block: dbt_ols._along(category, cell, vector ~ '[{}]')}) %}
    {% endfor %}
    {% if with_form %}
      {% do products.update({'row_' ~ block ~ '[i]': dbt_ols._along(category, cell, 'form[i,{}]')}) %}
    {% endif %}
  {% endfor %}
  {% set table = dbt_ols._derive(dbt_ols._derive(levels, 'level_slots', slots), 'level_products', products) %}

  {% set crosses = {} %}
  {% for block, cell in blocks if with_form %}
    {% set name, row = 'cross_' ~ block ~ '_with_', 'item(row_' ~ block ~ ', {})' %}
    {% for other, other_cell in blocks[loop.index0:] %}
      {% do crosses.update({name ~ other: dbt_ols._along(category, other_cell, row)}) %}
    {% endfor %}
    {% for next in later %}
      {% for other, other_cell in dbt_ols._blocks_of(next) %}
        {% set product = dbt_ols._along(next, other_cell, row, 'item(slots_{}, nth)') %}
        {% do crosses.update({name ~ other: 'list{nth in one_to(size(slots_' ~ other ~ ')): ' ~ product ~ '}'}) %}
      {% endfor %}
    {% endfor %}
  {% endfor %}
  {% set names = products | map('replace', '[i]', '') | list + crosses | list %}
  {% do return((dbt_ols._derive(table, 'level_crosses', crosses) if crosses else table, names)) %}
{% endmacro %}


{#-
  The formula for direction·vector, for the block of a `category` that has this `cell`. The template `vector` reads it
  at a term, and the template `slot` finds the level's term in a block.
-#}
{% macro _along(category, cell, vector, slot='slot_{}') %}
  {% set n, at = category.index, 'if({0} is null, 0e0, ' ~ vector.format('{0}') ~ ')' %}
  {% if cell %}
    {% do return(at.format(slot.format(n ~ '_' ~ cell))) %}
  {% endif %}
  {% set parts = [at.format(slot.format(n)), at.format('modal_' ~ n)] %}
  {% for block, own_cell in dbt_ols._blocks_of(category)[1:] %}
    {% set modal = 'modal_' ~ block %}
    {% do parts.append('if({0} is null or {0} = {1}, 0e0, base_{2} * {3})'.format(
      modal, slot.format(block), block, vector.format(modal)
    )) %}
  {% endfor %}
  {% do return('(' ~ parts | join(' - ') ~ ')') %}
{% endmacro %}


{#- The formula for z'·form·z, where z[y] is 1, on rows that have z[k] and the tables of the `categories`. -#}
{% macro _quadratic_form(rows, categories) %}
  {% set addends = ['form[y,y]'] %}
  {% for m in range(1, rows.size + 1) %}
    {% set earlier = 'sum{n < ' ~ m ~ ': form[n,' ~ m ~ '] * z[n]}' %}
    {% do addends.append('z[{0}] * (2 * (form[{0},y] + {1}) + form[{0},{0}] * z[{0}])'.format(m, earlier)) %}
  {% endfor %}

  {% set blocks = [] %}
  {% for category in categories %}
    {% for block, cell in dbt_ols._blocks_of(category) %}
      {% do blocks.append((block, category.index, 'z[' ~ cell ~ '] * ' if cell else '')) %}
    {% endfor %}
  {% endfor %}
  {% for block, n, size in blocks %}
    {% set row = 'row_' ~ block %}
    {% do addends.append('2 * ' ~ size ~ '(' ~ row ~ '[y] + sum{m: ' ~ row ~ '[m] * z[m]})') %}
    {% for other, other_n, other_size in blocks[loop.index0:] %}
      {% set cross = 'cross_' ~ block ~ '_with_' ~ other %}
      {% set product = cross if other_n == n else 'item({}, number_{})'.format(cross, other_n) %}
      {% do addends.append(('' if loop.first else '2 * ') ~ size ~ other_size ~ product) %}
    {% endfor %}
  {% endfor %}
  {% do return(addends | join(' + ')) %}
{% endmacro %}


{#-
  form[i,j] for a vector z whose sparse terms are measured from their base, which is excess[i] short of their mean.
  The centred vector is z − excess·z[y], so only the row and column y change.
-#}
{% macro _about_anchors(groups) %}
  {% do dbt_ols._stage(groups, 'form[i,j] excess[i]') %}
  {% set pulled = dbt_ols._derive(groups, 'pulled', {
    'pull[i]': 'sum{m: case when excess[m] <> 0 then form[i,m] * excess[m] end}'
  }) %}
  {% do return(dbt_ols._derive(pulled, 'anchored_form', {'form[i,j]': {
    'y,y': 'form[i,j] - 2 * pull[y] + sum{m: excess[m] * pull[m]}', 'i,y': 'form[i,j] - pull[i]', 'i,j': 'form[i,j]',
  }}, drop=['pull'])) %}
{% endmacro %}
