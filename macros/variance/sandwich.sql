{#-
  Two ways to u_product[i,j] = inverse·(Σ score·score')·inverse, and to u_intercept, the same for the intercept.
  Both return the summary with those and the units' tallies.
-#}


{#- The inverse is applied to each unit. That keeps the most digits, and with few terms costs little. -#}
{% macro _direct_sandwich(spec, rows, summary, effects) %}
  {% set needed = ['inverse', 'inverse_mean'] %}
  {% set are_rows = not dbt_ols._unit_names(spec) %}
  {% set units = dbt_ols._units(spec, dbt_ols._scored_rows(spec, rows, summary, effects, needed if are_rows else [])) %}
  {% set beside = units if are_rows else dbt_ols._join(
    units, dbt_ols._unpack(summary, needed, units), 'with_inverse'
  ) %}
  {% set rules = dbt_ols._unit_rules(spec) %}
  {% set sums = dbt_ols._influence_sums(beside, rules.times, rules.tallies, is_counted=are_rows) %}
  {% do return(dbt_ols._with_unit_sums(spec, summary, dbt_ols._pack(sums))) %}
{% endmacro %}


{#- Σ u·u', where a unit's influence is u = inverse·score. -#}
{% macro _influence_sums(units, times, others={}, stem='u_', is_counted=false) %}
  {% do dbt_ols._stage(units, 'score[i] inverse[i,j] inverse_mean[k]') %}
  {% set influences = dbt_ols._derive(units, 'influences', {
    'u[i]': 'sum{h: inverse[i,h] * score[h]}',
    'u_height': 'inverse[y,y] * score[y] - sum{m: inverse_mean[m] * score[m]}',
  }) %}
  {% do return(dbt_ols._sum_rows(influences, dict(others, **{
    stem ~ 'product[i,j]': ('exact_sum', times ~ 'u[i] * u[j]'),
    stem ~ 'intercept': ('exact_sum', times ~ 'u_height * u_height'),
  }), is_counted=is_counted)) %}
{% endmacro %}


{#-
  The scores' own products, the meat, are summed first, and the inverse is applied once per group.
  A robust variance far below the classical one is then a small remainder. Such groups are done again directly.
-#}
{% macro _meat_sandwich(spec, rows, summary, effects) %}
  {% set excess = 'case when ' ~ dbt_ols._is_sparse(spec, 'i') ~ ' then shift[i] else 0e0 end' %}
  {% set groups = dbt_ols._derive(dbt_ols._pack(summary, always=true), 'groups', {'excess[i]': excess}) %}
  {% set scored = dbt_ols._scored_rows(spec, rows, groups, effects) %}
  {% set rules = dbt_ols._unit_rules(spec) %}
  {% if dbt_ols._unit_names(spec) and (spec.sparse or rows.listed) %}
    {% set places = dbt_ols._sparse_units(spec, scored, groups) %}
    {% set meat, units = dbt_ols._sparse_meat(spec, places, scored.key_names) %}
  {% elif spec.sparse %}
    {% set gaps = dbt_ols._derive(scored, 'gaps', {'gap[i]': 'z[i]'}) %}
    {% set meat = dbt_ols._gap_sums(
      spec, gaps, rules.tallies, rules.times ~ 'scaled_e * scaled_e', 'meat_', is_later=true
    ) %}
    {% set units = dbt_ols._dense_rows(spec, scored) %}
  {% else %}
    {% set units = dbt_ols._units(spec, scored) %}
    {% set products = {'meat_product[i,j]': ('exact_sum', rules.times ~ 'score[i] * score[j]')} %}
    {% set meat = dbt_ols._sum_rows(units, dict(rules.tallies, **products)) %}
  {% endif %}
  {% set judged = dbt_ols._apply_inverse(dbt_ols._with_unit_sums(spec, groups, meat)) %}

  {% do dbt_ols._stage(
    judged, 'is_doubtful', 'direct', 'Normally empty. Where that lost digits, apply the inverse to each unit.'
  ) %}
  {% set doubtful = dbt_ols._derive(
    judged, 'doubtful', keep=['inverse', 'inverse_mean', 'excess'], where='is_doubtful'
  ) %}
  {% set carried = ['score'] + (dbt_ols._unit_names(spec) or (['given_copies'] if spec.frequency else [])) %}
  {% set listed = dbt_ols._pack(dbt_ols._only(units, carried), always=true) %}
  {% set centred = dbt_ols._derive(dbt_ols._join(listed, doubtful, 'units', is_few=true), 'centred', {
    'score[i]': 'score[i] - excess[i] * score[y]',
  }) %}
  {% set again = dbt_ols._join(judged, dbt_ols._influence_sums(centred, rules.times, stem='direct_'), 'both', 'left') %}
  {% do dbt_ols._stage(again, '', 'robust') %}
  {% do return(dbt_ols._derive(again, 'chosen', {
    'u_product[i,j]': 'coalesce(direct_product[i,j], u_product[i,j])',
    'u_intercept': 'coalesce(direct_intercept, u_intercept)',
  }, drop=['direct_product', 'direct_intercept'])) %}
{% endmacro %}


{#-
  Adds u_product and u_intercept from the meat, and is_doubtful: whether its rounding costs more than the inverse's.
-#}
{% macro _apply_inverse(groups) %}
  {% do dbt_ols._stage(groups, 'meat_product[i,j] excess[i] inverse[i,j]') %}
  {% set centred = dbt_ols._derive(groups, 'meat', {
    'meat[i,j]': 'meat_product[i,j] - excess[i] * meat_product[j,y]
      - excess[j] * (meat_product[i,y] - excess[i] * meat_product[y,y])',
    'reach[i]': 'sqrt(abs(meat_product[i,i]) + excess[i] * excess[i] * abs(meat_product[y,y]))',
    'height[i]': 'case when i = y then inverse[y,y] else -item(inverse_mean, i) end',
  }, drop=['meat_product']) %}
  {#-
    These are whole matrices, as lists of rows. A list that only a lambda reads is bound outside it, or Spark would
    compute it again for every cell.
  -#}
  {% set dot = groups.query.engine.dot.format('one', 'other') %}
  {% set times = 'transform({}, one -> transform({}, other -> ' ~ dot ~ '))' %}
  {% set bindings = [
    ('square', 'list{i: list{h: coalesce(inverse[i,h], 0e0)}}'),
    ('whole', 'list{i: list{h: coalesce(meat[i,h], 0e0)}}'),
    ('half', times.format('square', 'whole')),
    ('sandwich', 'flatten(' ~ times.format('half', 'square') ~ ')'),
  ] %}
  {% set applied = dbt_ols._derive(centred, 'applied', {
    'u_product': dbt_ols._let(bindings, dbt_ols._as_list('i,j', 'item(sandwich, (i - 1) * y + j)')),
    'u_intercept': 'sum{i: height[i] * sum{h: meat[i,h] * height[h]}}',
  }, drop=['meat']) %}
  {% set allowed = 'greatest(TRUSTED_ERROR / ROUNDING, 4 * condition)' %}
  {% do return(dbt_ols._derive(dbt_ols._as_arrays(applied, applied.size, 'u_product[i,j]'), 'judged', {
    'is_doubtful': 'variance > 0 and (pow(sum{h: abs(height[h]) * reach[h]}, 2) > ' ~ allowed ~ ' * abs(u_intercept)
      or any{k: pow(sum{h: abs(inverse[k,h]) * reach[h]}, 2) > ' ~ allowed ~ ' * abs(u_product[k,k])})',
  }, drop=['height', 'reach'])) %}
{% endmacro %}


{#- The meat and the tallies, from the pairs of places that each unit has; and the units with whole lists. -#}
{% macro _sparse_meat(spec, places, group_keys) %}
  {% set size = spec.terms | length %}
  {% set rules = dbt_ols._unit_rules(spec, 'value', 'case when place = ' ~ (size + 1) ~ ' then {} end') %}
  {% set tallies = dbt_ols._aggregate(dict(places, key_names=group_keys), 'tallies', rules.tallies) %}

  {% set units = dict(dbt_ols._gather(places), key_names=group_keys) %}
  {% set ranks = dbt_ols._derive(units, 'ranks', {'nth': 'each(one_to(size(entries)))'}) %}
  {% set others = dbt_ols._derive(ranks, 'others', {
    'other': 'item(entries, nth)', 'earlier': 'sublist(entries, 1, nth)',
  }) %}
  {% set columns = dbt_ols._derive(others, 'columns', {
    'column_start': 'shiftright(other.place * (other.place - 1), 1)', 'other_value': rules.times ~ 'other.value',
  }) %}
  {% set pairs = dbt_ols._derive(columns, 'pairs', {'one': 'each(earlier)'}, drop=['earlier']) %}
  {% set products = dbt_ols._derive(pairs, 'products', {
    'place': 'column_start + one.place', 'value': 'one.value * other_value',
  }, keep=[]) %}
  {% set length = (size + 1) * (size + 2) // 2 %}
  {% set dense = dbt_ols._derive(dbt_ols._sum_by_place(products), 'meat', {
    'meat_product': dbt_ols._dense(length)
  }, keep=[]) %}
  {% set meat = dbt_ols._join(dbt_ols._as_arrays(dense, size, 'meat_product[i,j]'), tallies, 'sums') %}
  {% do return((meat, dbt_ols._dense_units(spec, units))) %}
{% endmacro %}


{#- Scored rows with score[i], a list over all terms, keyed levels included. -#}
{% macro _dense_rows(spec, scored) %}
  {% set cells = ['item(spread, i)'] %}
  {% for part in dbt_ols._cell_parts(spec) if not part.cell %}
    {% do cells.append('case when i = ' ~ part.term ~ ' then ' ~ part.sign ~ ' else 0e0 end') %}
  {% endfor %}
  {% set terms = dbt_ols._with_own_terms(spec, scored) %}
  {% set spread = dbt_ols._derive(terms, 'spread', {'spread': dbt_ols._over_all_terms(spec, 'z')}) %}
  {% set scalars = [] %}
  {% for name, subscript in spread.columns.items() if not subscript %}
    {% do scalars.append(name) %}
  {% endfor %}
  {% set listed = dict(dbt_ols._only(spread, scalars), listed=true, size=spec.terms | length) %}
  {% do return(dbt_ols._derive(listed, 'dense', {'score[i]': 'scaled_e * (' ~ cells | join(' + ') ~ ')'})) %}
{% endmacro %}
