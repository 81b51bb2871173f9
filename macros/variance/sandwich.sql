{#-
  Two ways to u_product[i,j] = inverse·(Σ score·score')·inverse, and to u_intercept, the same for the intercept.
  Both return the summary with those and the units' tallies.
-#}


{#- The inverse is applied to each unit. That keeps the most digits, and with few terms costs little. -#}
{% macro _direct_sandwich(spec, rows, summary, effects) %}
  {% set needed = ['inverse', 'inverse_mean'] %}
  {% set are_rows = not dbt_ols._unit_names(spec) %}
  {% set scored = dbt_ols._scored_rows(spec, rows, summary, effects, needed if are_rows else []) %}
  {% set units = dbt_ols._whole_rows(spec, scored, 'scaled_e') if are_rows
    else dict(dbt_ols._units(spec, scored, summary), key_names=scored.key_names) %}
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
  {% set groups = dbt_ols._with_excess(spec, summary) %}
  {% set scored = dbt_ols._scored_rows(spec, rows, groups, effects) %}
  {% if dbt_ols._unit_names(spec) %}
    {% set sums = dbt_ols._units(spec, scored, groups) %}
    {% set rules = dbt_ols._unit_rules(spec, sums.vector, sums.total) %}
    {% set meat = dbt_ols._sum_outer_products(spec, sums, scored.key_names, rules.times, 'meat_', rules.tallies) %}
    {% set units = dict(dbt_ols._whole_vectors(spec, sums), key_names=scored.key_names) %}
  {% else %}
    {% set rules = dbt_ols._unit_rules(spec) %}
    {% set meat = dbt_ols._sum_products(spec, scored, rules.times ~ 'scaled_e * scaled_e', 'meat_', rules.tallies) %}
    {% set units = dbt_ols._whole_rows(spec, scored, 'scaled_e') %}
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
