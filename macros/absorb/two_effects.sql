{#-
  Two effects. The first is taken out exactly, which leaves one equation for each level of the second:

    S·effect_2 = residual      S·v = level_weight_2·v − Σ weight·(the first level's mean of v)

  These are solved by conjugate gradients, preconditioned by level_weight_2, for y and every term side by side.
  The same turns spread the least id through each connected component.

  `cells` has the sums for each pair of levels, and `first` the first effect's means.
  Returns the two tables, and for each group n_levels_2, n_components, n_unsettled and leftover[i];
  and if `is_explained`, explained_2[i,j] and drift[i].
-#}
{% macro _two_effects(spec, cells, first, weight, is_explained) %}
  {% set used = dbt_ols._derive(dict(cells, is_rows=true), 'pairs', {'link': weight}, where='n_obs > 0') %}
  {% set start = dbt_ols._first_state(spec, used, first) %}
  {% set sorted, examples, links = dbt_ols._distinct_links(used, first, start) %}
  {% set moved, second = dbt_ols._take_turns(examples, start, links) %}

  {% set by_example = dbt_ols._derive(
    dict(moved, key_names=cells.key_names + ['example']), 'by_example', {'example': 'level_1'},
    keep=['correction', 'label'],
  ) %}
  {% set both = dbt_ols._join(sorted, by_example, 'both', 'left', never_null=['example']) %}
  {% set corrected = dbt_ols._derive(both, 'corrected', {
    'effect_1[i]': 'effect_1[i] - correction[i]', 'component_1': 'label',
  }, drop=['correction', 'label', 'example']) %}

  {% set totals = dict(dbt_ols._level_counts(spec, 2, 'true'), **{
    'n_components': ('count', 'case when component_2 = id then 1 end'),
    'n_unsettled': ('count', 'case when not is_settled then 1 end'),
    'leftover[i]': ('max', 'rho[i] * (1 + turn * turn)'),
  }) %}
  {#- With the last residual in it, the error of this sum is the square of the effects'. -#}
  {% do totals.update({
    'explained_2[i,j]': ('exact_sum', 'target[i] * effect_2[j] + effect_2[i] * residual[j]'),
    'drift[i]': ('sum', 'turn * level_weight_2 * effect_2[i] * effect_2[i]'),
  } if is_explained else {}) %}
  {% set counted = dbt_ols._aggregate(dict(second, key_names=cells.key_names), 'second_counts', totals) %}

  {#- Every weight is above 0. Without statistics, as on a data frame, the planner would take levels for rows. -#}
  {% set kept = ['effect_2', 'level_weight_2', 'level_obs_2', 'component_2'] %}
  {% do return(([
    dbt_ols._derive(corrected, 'table_1', where='level_weight_1 > 0'),
    dbt_ols._derive(second, 'table_2', keep=kept, where='level_weight_2 > 0'),
  ], counted)) %}
{% endmacro %}


{#-
  A row for each level of the second effect, at 0. rho[i] = Σ residual² / level_weight_2 measures what is left to do.
  Its goal[i] is a tiny share of the variation between the cells, but no less than their rounding.
-#}
{% macro _first_state(spec, cells, first) %}
  {% set joined = dbt_ols._join(cells, dbt_ols._only(first, ['effect_1']), 'pairs_within', never_null=['level_1']) %}
  {% set gap = '(total[i] - link * effect_1[i])' %}
  {% set levels = dbt_ols._aggregate(joined, 'second_levels', dict(dbt_ols._merging(
    cells, dbt_ols._cluster_ranges(spec)
  ), **{
    'level_weight_2': ('exact_sum', 'link'),
    'level_obs_2': ('tally', 'n_obs'),
    'residual[i]': ('exact_sum', gap),
    'goal[i]': ('sum', '(EFFECT_GOAL * ' ~ gap ~ ' * ' ~ gap ~ ' + EFFECT_FLOOR * total[i] * total[i]) / link'),
  }), ['level_2']) %}
  {% set numbered = dbt_ols._derive(levels, 'numbered', {'id': spec.engine.row_id}) %}
  {% set measured = dbt_ols._with_group_totals(numbered, 'measured', {
    'rho[i]': ('exact_sum', 'residual[i] * residual[i] / level_weight_2'), 'goal[i]': ('sum', 'goal[i]'),
  }) %}
  {% do return(dbt_ols._derive(measured, 'start', {
    'target[i]': 'residual[i]',
    'effect_2[i]': '0e0',
    'direction[i]': 'residual[i] / level_weight_2',
    'component_2': 'id',
    'turn': '0',
    'is_settled': 'false',
    'is_done': 'false',
  })) %}
{% endmacro %}


{#- Each level's row with `aggregates` over the levels of its group. -#}
{% macro _with_group_totals(levels, name, aggregates) %}
  {% set totals = dbt_ols._aggregate(dict(levels, key_names=levels.key_names[:-1]), name ~ '_totals', aggregates) %}
  {% do return(dbt_ols._join(levels, totals, name)) %}
{% endmacro %}
