{#-
  Effective units where some terms are summed by level. A row pulls on every term, so this work is done only for the
  terms that a cheap bound does not show to have many units. Each of those has a `place`, which is y for the intercept.

  Returns `sums` with units[i], which is NULL for the other terms.
-#}
{% macro _with_sparse_units(spec, rows, groups, sums) %}
  {% do dbt_ols._stage(groups, 'inverse[i,j] inverse_mean[k] excess[i]', 'shares',
    'Effective units, for the terms that may have few. share = (w * z * direction)^2.'
  ) %}
  {% set doubtful = dbt_ols._with_doubtful_terms(spec, rows, groups) %}
  {% set placed = dbt_ols._derive(doubtful, 'places', {'place': 'each(places)'}) %}
  {% set row = dbt_ols._inverse_row('place') %}
  {% set offset = 'inverse[y,place] - sum{m: ' ~ row ~ ' * excess[m]}' %}
  {% set directions = dbt_ols._as_arrays(dbt_ols._derive(placed, 'directions', {
    'direction': 'chain(list{m: ' ~ row ~ '}, array(' ~ offset ~ '))',
  }, keep=['place', 'origin']), groups.size, 'direction[i]') %}

  {% set names = dbt_ols._unit_names(spec) %}
  {% set needed = ['n_obs', 'cutter', 'origin', 'shift'] + ([] if names else ['places']) %}
  {% set joined = dbt_ols._join_groups(spec, rows, doubtful, needed, 'origin', is_few=true) %}
  {% set precise = dbt_ols._with_needed_rests(spec, joined) %}
  {% set centred = dbt_ols._derive(precise, 'centred', {
    'z[i]': dbt_ols._vector(rows, 'value[{0}] - origin[{0}] + rest[{0}] - shift[{0}]', '1e0'),
  }, where='mask = 0') %}
  {% set units = (dbt_ols._shares_of_units if names else dbt_ols._shares_of_rows)(spec, centred, directions) %}

  {% set counts = {'n_clusters': ('count', 'case when not is_tail then 1 end')} if spec.order else {} %}
  {% set totals = dbt_ols._aggregate(units, 'totals', dict(dbt_ols._share_sums(spec, ''), **counts)) %}
  {% set entries = dbt_ols._gather(dbt_ols._derive(totals, 'counts', {'value': dbt_ols._effective_units(spec, '')})) %}
  {% set vectors = dbt_ols._derive(entries, 'vectors', {'found': dbt_ols._dense(groups.size + 1)}, keep=[]) %}
  {% set both = dbt_ols._join(sums, vectors, 'with_units', 'left') %}
  {% do return(dbt_ols._derive(both, 'units', {'units[i]': 'nullif(item(found, i), 0)'}, drop=['found'])) %}
{% endmacro %}


{#- The formula for what the estimate at `place` takes from a row's centred term m. Its 1 gives inverse[y,place]. -#}
{% macro _inverse_row(place) %}
  {% do return('if({0} = y, -inverse_mean[m], inverse[m,{0}])'.format(place)) %}
{% endmacro %}


{#-
  The groups that have a term which may have few units, with the `places` of those terms. For any term,

    units ≥ Σ share / the largest unit's share ≥ Σ share / (reach² · the largest unit's Σ w²)

  where reach is the most that |z·direction| can be within the terms' ranges. A row has at most one level of a category.
  Σ share is the term's cell of the inverse. With weights it is at least that cell² / (n·reach²).
-#}
{% macro _with_doubtful_terms(spec, rows, groups) %}
  {% set cell = dbt_ols._inverse_row('i') %}
  {% set numbers, parts = [], ['side * inverse[i,y]'] %}
  {% for terms in dbt_ols._exclusive_terms(spec) %}
    {% set members = 'm in array(' ~ terms | join(', ') ~ ')' %}
    {% do numbers.extend(terms) if terms | length == 1 else parts.append(
      'greatest(0, max{' ~ members ~ ': greatest(D * low[m], D * high[m])})
        - sum{' ~ members ~ ': D * (origin[m] + shift[m])}'
    ) %}
  {% endfor %}
  {% do parts.extend(['sum{m in array(' ~ numbers | join(', ') ~ '):
    greatest(D * (low[m] - origin[m] - shift[m]), D * (high[m] - origin[m] - shift[m]))}'] if numbers else []) %}
  {% set reach = 'max{side in array(1, -1): ' ~ parts | join(' + ') | replace('D', 'side * ' ~ cell) ~ '}' %}
  {% set bounded = dbt_ols._derive(dbt_ols._with_largest_unit(spec, rows, groups), 'bounded', {
    'reach[i]': 'pow(' ~ reach ~ ', 2)', 'own[i]': 'if(i = y, intercept_factor, inverse[i,i])',
  }) %}

  {% set total = 'own[i] * own[i] / n_obs / reach[i]' if spec.weights else 'own[i]' %}
  {% set may_be_few = total ~ ' < MANY_UNITS * reach[i] * largest * ' ~ ((spec.lags or 0) + 1) %}
  {% set listed = dbt_ols._derive(bounded, 'judged', {
    'places': 'list{i in one_to(y' ~ ('' if spec.is_centred else ' - 1') ~ ')
      where if(own[i] > 0 and reach[i] > 0, ' ~ may_be_few ~ ', false): i}',
  }, keep=['n_obs', 'cutter', 'origin', 'shift', 'excess', 'inverse', 'inverse_mean']) %}
  {% do return(dbt_ols._derive(listed, 'doubtful', where='size(places) > 0')) %}
{% endmacro %}


{#- The terms' numbers, in lists of which no row has two that are not 0. -#}
{% macro _exclusive_terms(spec) %}
  {% set lists = {} %}
  {% for term in spec.terms %}
    {% set numbers = term.factors | map('last') | rejectattr('kind', 'eq', 'level') | map(attribute='name') %}
    {% set key = ([term.part.id] + numbers | list) | join(' ') %}
    {% do lists.update({key: lists.get(key, []) + [loop.index]}) %}
  {% endfor %}
  {% do return(lists.values() | list) %}
{% endmacro %}


{#- Adds `largest`: the most Σ w² that a row, a cluster or a period has. -#}
{% macro _with_largest_unit(spec, rows, groups) %}
  {% set names = dbt_ols._unit_names(spec) %}
  {% if not (names or spec.weights) %}
    {% do return(dbt_ols._derive(groups, 'sized', {'largest': '1e0'})) %}
  {% endif %}
  {% set squares = dbt_ols._derive(rows, 'sizes', {'largest': dbt_ols._share_weight(spec) ~ '(1 + mask)'}) %}
  {% set units = dbt_ols._aggregate(
    squares, 'unit_sizes', {'largest': ('sum', 'largest')}, names, names | batch(1) | list
  ) if names else squares %}
  {% set by_group = dict(units, key_names=rows.key_names) %}
  {% set largest = dbt_ols._aggregate(by_group, 'largest', {'largest': ('max', 'largest')}) %}
  {% do return(dbt_ols._join(groups, largest, 'sized')) %}
{% endmacro %}


{#- Each row's `share` of each doubtful term, whose place is a key. -#}
{% macro _shares_of_rows(spec, rows, directions) %}
  {% set keys = rows.key_names + ['place'] %}
  {% set copies = dict(dbt_ols._derive(rows, 'copies', {'place': 'each(places)'}, drop=['places']), key_names=keys) %}
  {% set joined = dbt_ols._join_groups(
    spec, copies, dict(directions, key_names=keys), ['direction'], 'origin', ['direction'], is_few=true
  ) %}
  {% set pull = 'direction[y] + ' ~ dbt_ols._dot(spec, 'direction') %}
  {% set pulled = dbt_ols._derive(joined, 'pulls', {'pull': pull}) %}
  {% do return(dbt_ols._derive(pulled, 'shares', {'share': dbt_ols._share_weight(spec) ~ 'pull * pull'})) %}
{% endmacro %}


{#- The same for each cluster or window. A two-way cluster has NULL for the other way. -#}
{% macro _shares_of_units(spec, rows, directions) %}
  {% set names, keys, ways = dbt_ols._unit_names(spec), rows.key_names + ['place'], [] %}
  {% set share_by = dbt_ols._shares_by_matrix if spec.sparse[1:] else dbt_ols._shares_by_level %}
  {% for name in names %}
    {% set marks = {} %}
    {% for way in names if names[1:] %}
      {% do marks.update({way: '1' if way == name else 'cast(null as int)'}) %}
    {% endfor %}
    {% set shares = dict(share_by(spec, rows, directions, name), key_names=keys) %}
    {% do ways.append((dbt_ols._derive(shares, 'marked', marks) if marks else shares, none)) %}
  {% endfor %}

  {% if spec.order %}
    {% set windows = dbt_ols._windows(spec, dict(ways[0][0], key_names=keys + names), ['share']) %}
    {% do return(dict(windows, key_names=keys)) %}
  {% endif %}
  {% do return(dbt_ols._union(ways, 'ways', ['share'] + names) if names[1:] else ways[0][0]) %}
{% endmacro %}


{#-
  With one sparse category, the rows of a `unit` and level are summed once for all terms, into product = Σ w²·z·z'.
  They all meet the same cells d of a direction, so their share is d'·product·d.
-#}
{% macro _shares_by_level(spec, rows, directions, unit) %}
  {% set products = {'product[i,j]': ('sum', dbt_ols._share_weight(spec) ~ 'z[i] * z[j]')} %}
  {% set levels = dbt_ols._aggregate(rows, 'by_level', products, [unit, 'number_' ~ spec.sparse[0].index]) %}
  {% set joined = dbt_ols._join_groups(
    spec, dict(levels, key_names=rows.key_names), directions, ['place', 'direction'], 'origin', ['direction']
  ) %}
  {% set constant = (['direction[y]'] + dbt_ols._level_parts_of(spec, 'direction')) | join(' + ') %}
  {% set met = dbt_ols._derive(joined, 'met', {'d[i]': dbt_ols._vector(joined, 'direction[{0}]', constant)}) %}
  {% set shares = dbt_ols._derive(met, 'shares', {'share': 'sum{i: d[i] * sum{h: product[i,h] * d[h]}}'}) %}
  {% do return(dbt_ols._aggregate(shares, 'units', {'share': ('sum', 'share')}, ['place', unit])) %}
{% endmacro %}


{#-
  With several, a combination of levels seldom repeats within a `unit`. So each unit gets its matrix over all the
  terms, and the quadratic form is one dot product of that triangle with the direction's pairs.
-#}
{% macro _shares_by_matrix(spec, rows, directions, unit) %}
  {% set by_unit = dict(rows, key_names=rows.key_names + [unit]) %}
  {% set sums = dbt_ols._sum_products(spec, by_unit, dbt_ols._share_weight(spec) ~ '1e0', '') %}
  {% set pairs = dbt_ols._derive(directions, 'pairs', {
    'pairs[i,j]': 'coalesce(if(i = j, 1, 2) * direction[i] * direction[j], 0e0)',
  }, keep=['place']) %}
  {% set joined = dbt_ols._join(dbt_ols._derive(sums, 'matrices', keep=['product']), pairs, 'terms') %}
  {% do return(dbt_ols._derive(joined, 'shares', {'share': 'dot(product, pairs)'}, keep=['place'])) %}
{% endmacro %}
