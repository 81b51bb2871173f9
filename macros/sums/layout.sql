{#-
  How the rows hold the terms. Most terms are *dense*: each has a cell of a row's value[k].

  A large category is *sparse*. Its terms come in *blocks*, with a term for each level, of which a row has only one:

    block N     the category's dummies. They take no cell, since the row's level, number_N, says which is 1.
    block N_c   a slope for each level. The cell c holds the number, and the row's level says whose term it is.

  With `x=['price', 'week'], interactions=[['price', 'week']]` and 52 weeks, a row so has 2 cells for 103 terms.
  An interaction of two categories is a category of its own, whose levels are their pairs.
-#}


{#-
  `spec` with its `terms`, and their layout:

    cells    for each cell, its `factors`, and either its `term` or its `block`
    sparse   the sparse categories, largest first: each has its `index`, the `cells` of its slopes, and for each of its
             blocks the `slots`, which are the levels' terms

  A sparse term gets its `block`, and as its `dummy` the term of its own level.
-#}
{% macro _with_terms(spec, terms) %}
  {% set places = dict(zip(terms | map(attribute='name'), range(1, terms | length + 1)) | list) %}
  {% set sparse = dbt_ols._sparse_categories(spec, terms | length) %}
  {% set cells, blocks, placed = [], {}, [] %}
  {% for term in terms %}
    {% set levels, numbers = dbt_ols._split_factors(term.factors) %}
    {% set category = sparse.get(term.part.index if levels | length == 2 else levels[0][0].index) if levels else none %}
    {% if category is none %}
      {% do cells.append({'factors': term.factors, 'term': loop.index, 'block': none}) %}
      {% do placed.append(dict(term, block=none, dummy=none, cell=cells | length)) %}
    {% else %}
      {% set key = category.index ~ ' ' ~ (numbers[0][1].name if numbers else '') %}
      {% if key not in blocks %}
        {% set block = category.index ~ ('_' ~ (cells | length + 1) if numbers else '') %}
        {% do cells.append({'factors': numbers, 'term': none, 'block': block}) if numbers else none %}
        {% do category.cells.append(cells | length) if numbers else none %}
        {% do blocks.update({key: {'block': block, 'cell': cells | length if numbers else none}}) %}
        {% do category.slots.update({block: {}}) %}
      {% endif %}
      {% do category.slots[blocks[key].block].update({dbt_ols._level_number(levels): loop.index}) %}
      {% do placed.append(dict(term, dummy=places[levels[0][1].name] if numbers else loop.index, **blocks[key])) %}
    {% endif %}
  {% endfor %}
  {% set categories = sparse.values() | sort(attribute='size', reverse=true) | list %}
  {% do return(dict(spec, terms=placed, cells=cells, sparse=categories)) %}
{% endmacro %}


{#-
  Index → category, for those that are summed by level. A few levels are faster as cells of 0 and 1, unless they
  multiply many numbers. Absorbing leaves no zeros, so it needs a cell for every term.
-#}
{% macro _sparse_categories(spec, n_terms) %}
  {% set sparse = {} %}
  {% for part in spec.parts if not spec.absorb and not part.predictors | rejectattr('levels') | list %}
    {% set first, last = part.predictors[0], part.predictors[-1] %}
    {% set size = first.levels | length * (last.levels | length if part.predictors[1:] else 1) %}
    {% set multiplied = [] %}
    {% for other in spec.parts if part.index in other.predictors | map(attribute='index') %}
      {% do multiplied.extend(other.predictors | rejectattr('levels') | map(attribute='columns') | sum(start=[])) %}
    {% endfor %}
    {% if dbt_ols._is_worth_summing_by_level(size, multiplied | length, n_terms) %}
      {% do sparse.update({part.index: {'index': part.index, 'size': size, 'cells': [], 'slots': {}}}) %}
    {% endif %}
  {% endfor %}
  {% do return(sparse) %}
{% endmacro %}


{% macro _is_worth_summing_by_level(n_levels, n_slopes, n_terms) %}
  {% do return(n_levels > 5 or (n_levels - 2) * n_slopes > 4 or n_terms > 50) %}
{% endmacro %}


{#- The place of one level, or of a pair, among its category's. In a pair, the first changes fastest. -#}
{% macro _level_number(levels) %}
  {% set predictor, column = levels[0] %}
  {% do return(column.level + (predictor.levels | length * (levels[1][1].level - 1) if levels[1:] else 0)) %}
{% endmacro %}


{#- A category's blocks, dummies first, as (name, cell). -#}
{% macro _blocks_of(category) %}
  {% set blocks = [(category.index | string, none)] %}
  {% for cell in category.cells %}
    {% do blocks.append((category.index ~ '_' ~ cell, cell)) %}
  {% endfor %}
  {% do return(blocks) %}
{% endmacro %}


{#- The formulas for slots_B: each level's term in the block B, or NULL where it has none. -#}
{% macro _slot_lists(spec) %}
  {% set lists = {} %}
  {% for category in spec.sparse %}
    {% for block, slots in category.slots.items() %}
      {% set items = [] %}
      {% for level in range(1, category.size + 1) %}
        {% do items.append(slots.get(level, 'null')) %}
      {% endfor %}
      {% do lists.update({'slots_' ~ block: 'array(' ~ items | join(', ') ~ ')'}) %}
    {% endfor %}
  {% endfor %}
  {% do return(lists) %}
{% endmacro %}


{#- The formula that is `of_dense` or `of_sparse`, as the term `index` is. The second may read the term's `dummy`. -#}
{% macro _by_dummy(spec, index, of_dense, of_sparse) %}
  {% set dummy = 'item(' ~ dbt_ols._of_each_term(spec, 'dummy') ~ ', ' ~ index ~ ')' %}
  {% do return('let{dummy = ' ~ dummy ~ ': if(dummy is null, ' ~ of_dense ~ ', ' ~ of_sparse ~ ')}') %}
{% endmacro %}


{#- The formula for a list of each term's `dummy` or `cell`, with NULL where it has none. -#}
{% macro _of_each_term(spec, attribute) %}
  {% set items = [] %}
  {% for term in spec.terms %}
    {% do items.append(term[attribute] or 'cast(null as int)' if loop.first else term[attribute] or 'null') %}
  {% endfor %}
  {% do return('array(' ~ items | join(', ') ~ ')') %}
{% endmacro %}
