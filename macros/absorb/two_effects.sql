{#-
  Two effects. A *link* is a pair of levels that has rows, and its strength is their weight.

  Given the second effect, the first is exact: each first level's mean, less its mean of effect_2. Putting that into the
  normal equations leaves one for each second level (the Schur complement), where S is never written out:

    S·effect_2 = Σ over its links (the link's total − link·the first level's mean)
    S·v = level_weight_2·v − Σ over its links link·(the first level's mean of v)

  Conjugate gradients solve these (conjugate_gradients.sql), for y and every term side by side.

  `pairs` has the sums for each link, `means` the first effect alone, and `counted` the groups.
  Returns the two tables and the groups, as `_fit_effects` does.
-#}
{% macro _two_effects(spec, pairs, means, counted, is_low) %}
  {% set used = dbt_ols._derive(pairs, 'used', {'link': dbt_ols._summed_weight(spec)}, where='n_obs > 0') %}
  {% set start = dbt_ols._first_iteration(spec, dbt_ols._second_levels(spec, used, means), is_low) %}
  {% set matched, examples, links = dbt_ols._distinct_links(spec, used, means, start) %}
  {% set first, second = dbt_ols._conjugate_gradients(spec, examples, start, links) %}

  {% set by_example = dbt_ols._derive(
    dict(first, key_names=pairs.key_names + ['example']), 'by_example', {'example': 'level_1'},
    keep=['correction', 'component_1', 'is_singleton_1'],
  ) %}
  {% set corrected = dbt_ols._derive(
    dbt_ols._join(matched, by_example, 'both', 'left', never_null=['example']), 'corrected',
    {'effect_1[i]': 'effect_1[i] - correction[i]'}, drop=['correction', 'example', 'copies', 'pattern'],
  ) %}
  {% set kept = ['effect_2', 'level_weight_2', 'level_obs_2', 'component_2', 'is_singleton_2'] %}
  {% set tables = [
    dbt_ols._as_lookup(corrected, 'level_weight_1'), dbt_ols._as_lookup(dbt_ols._only(second, kept), 'level_weight_2'),
  ] %}

  {% set tallies = dbt_ols._aggregate(dict(second, key_names=pairs.key_names), 'second_counts', {
    'n_free': ('count', 'case when component_2 <> id then 1 end'),
    'n_shared': ('tally', 'case when not is_singleton_2 then shared_obs end'),
    'n_unsettled': ('count', 'case when not is_settled then 1 end'),
    'effect_error[i]': ('max', dbt_ols._effect_error()),
  }) %}
  {% do return((tables, dbt_ols._derive(dbt_ols._join(counted, tallies, 'counted', 'left'), 'tallied', {
    'n_effects': 'n_levels_1 + coalesce(n_free, 0)',
    'n_singletons': 'n_obs - coalesce(n_shared, 0)',
    'is_converged': 'coalesce(n_unsettled, 0) = 0',
  }))) %}
{% endmacro %}


{#-
  A row for each second level, with residual[i], the right side of its equation; and over its links, variation[i] and
  squares[i], the sums of squares of their means about the first level's and about 0.
-#}
{% macro _second_levels(spec, pairs, means) %}
  {% set joined = dbt_ols._look_up(pairs, [dbt_ols._only(means, ['effect_1'])], 'pairs_within') %}
  {% set gap = '(total[i] - link * effect_1[i])' %}
  {% do return(dbt_ols._aggregate(joined, 'second_levels', {
    'level_weight_2': ('exact_sum', 'link'),
    'level_obs_2': ('tally', 'n_obs'),
    'strongest': ('max', 'link'),
    'residual[i]': ('exact_sum', gap),
    'variation[i]': ('sum', gap ~ ' * ' ~ gap ~ ' / link'),
    'squares[i]': ('sum', 'total[i] * total[i] / link'),
  }, ['level_2'])) %}
{% endmacro %}


{#- The aggregate, over a first level's pairs, that is equal for levels with the same links. -#}
{% macro _link_pattern(spec) %}
  {% do return(dbt_ols._hash_of_rows(['level_2', 'n_obs'] + (['weight'] if spec.weights else []), 'n_obs > 0')) %}
{% endmacro %}


{#-
  First levels with the same links, such as stores that were open in the same weeks, have the same mean of effect_2.
  The iterations need only one example of them, which makes a staggered panel three times as fast.

  Returns `means` with each level's example; the examples, with their number of copies; and the examples' links.
-#}
{% macro _distinct_links(spec, pairs, means, second) %}
  {% set matched = dbt_ols._with_examples(means, ['pattern', 'level_weight_1'], second) %}
  {% set own = ['copies', 'level_weight_1', 'component_1', 'is_singleton_1'] %}
  {% set examples = dbt_ols._derive(matched, 'examples', keep=own, where='copies > 0') %}
  {% set joined = dbt_ols._join(pairs, dbt_ols._only(examples, []), 'own_links', never_null=['level_1']) %}
  {% set links = dbt_ols._derive(
    dict(joined, is_rows=false), 'links', keep=['level_1', 'level_2', 'link'] + (['n_obs'] if spec.weights else [])
  ) %}
  {% do return((matched, examples, links)) %}
{% endmacro %}
