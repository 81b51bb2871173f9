{#-
  Two effects. The first is taken out exactly, which leaves one equation for each level of the second:

    S·effect_2 = residual      S·v = level_weight_2·v − Σ weight·(the first level's mean of v)

  These are solved by conjugate gradients, preconditioned by level_weight_2, for y and every term side by side.
  The same turns spread the least id through each connected component.

  `cells` has the sums for each pair of levels, and `first` the first effect's means.
  Returns the two tables, and for each group n_levels_2, n_components, n_unsettled and leftover[i];
  and where `_fit_effects` needs them, explained_2[i,j] and drift[i].
-#}
{% macro _two_effects(spec, cells, first, weight, is_coarse) %}
  {% set used = dbt_ols._derive(dict(cells, is_rows=true), 'pairs', {'link': weight}, where='n_obs > 0') %}
  {% set start = dbt_ols._first_state(spec, used, first) %}
  {% set sorted, links = dbt_ols._distinct_links(used, first, start) %}
  {% do dbt_ols._stage(start, '', comment='Conjugate gradients for the second effect, until each group is_done.') %}
  {#- DuckDB runs a loop with a small state on one thread, so the turns that nearly every fit needs come before it. -#}
  {% set begun = dbt_ols._next_state(dbt_ols._next_state(start, links), links) if is_coarse else start %}
  {% set state = dbt_ols._open_loop(begun, 'turns') %}
  {% set live = dbt_ols._derive(state, 'live', where='not is_done') %}
  {% set next = dbt_ols._next_state(live, dict(links, query=state.query)) %}
  {% set second = dbt_ols._close_loop(begun, state, next, 'turns') %}

  {% set pushed = dbt_ols._push_to_first(links, second, 'effect_2') %}
  {% set by_example = dbt_ols._derive(
    dict(pushed, key_names=cells.key_names + ['example']), 'by_example', {'example': 'level_1'}, drop=['level_1']
  ) %}
  {% set corrected = dbt_ols._derive(dbt_ols._join(sorted, by_example, 'both', never_null=['example']), 'corrected', {
    'effect_1[i]': 'effect_1[i] - pushed[i]', 'component_1': 'label',
  }, drop=['pushed', 'label', 'example']) %}

  {% set totals = dict(dbt_ols._level_counts(spec, 2, 'true'), **{
    'n_components': ('count', 'case when component_2 = id then 1 end'),
    'n_unsettled': ('count', 'case when not is_settled then 1 end'),
    'leftover[i]': ('max', 'rho[i] * (1 + turn * turn)'),
  }) %}
  {#- With the last residual in it, the error of this sum is the square of the effects'. -#}
  {% do totals.update({
    'explained_2[i,j]': ('exact_sum', 'target[i] * effect_2[j] + effect_2[i] * residual[j]'),
    'drift[i]': ('sum', 'turn * level_weight_2 * effect_2[i] * effect_2[i]'),
  } if is_coarse and dbt_ols._subtracts_effects(spec) else {}) %}
  {% set counted = dbt_ols._aggregate(dict(second, key_names=cells.key_names), 'second_counts', totals) %}
  {% set table = dbt_ols._only(second, ['effect_2', 'level_weight_2', 'level_obs_2', 'component_2']) %}
  {% do return(([corrected, table], counted)) %}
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


{#- One turn. A column that has met its goal stays as it is: further steps would only chase rounding. -#}
{% macro _next_state(live, links) %}
  {% set pushed = dbt_ols._push_to_first(links, live, 'direction') %}
  {% set returned = dbt_ols._aggregate(dbt_ols._join(links, pushed, 'links_back', never_null=['level_1']), 'returned', {
    'back[i]': ('exact_sum', 'link * pushed[i]'), 'label': ('min', 'label'),
  }, ['level_2']) %}
  {% set applied = dbt_ols._derive(dbt_ols._join(live, returned, 'met', never_null=['level_2']), 'applied', {
    'image[i]': 'level_weight_2 * direction[i] - back[i]',
  }) %}

  {% set sized = dbt_ols._with_group_totals(applied, 'sized', {'curvature[i]': (
    'exact_sum', 'direction[i] * image[i]'
  )}) %}
  {% set step = 'case when rho[i] > goal[i] and curvature[i] > 0 then rho[i] / curvature[i] else 0e0 end' %}
  {% set moved = dbt_ols._derive(sized, 'moved', {
    'effect_2[i]': 'effect_2[i] + ' ~ step ~ ' * direction[i]', 'residual[i]': 'residual[i] - ' ~ step ~ ' * image[i]',
  }) %}
  {% set measured = dbt_ols._with_group_totals(moved, 'measured', {
    'new_rho[i]': ('exact_sum', 'residual[i] * residual[i] / level_weight_2'),
    'n_relabelled': ('count', 'case when label < component_2 then 1 end'),
  }) %}

  {% set is_settled = 'n_relabelled = 0 and not any{i: new_rho[i] > goal[i]}' %}
  {% do return(dbt_ols._derive(measured, 'next', {
    'direction[i]': 'residual[i] / level_weight_2 + if(rho[i] > goal[i], new_rho[i] / rho[i] * direction[i], 0)',
    'rho[i]': 'new_rho[i]',
    'component_2': 'label',
    'turn': 'turn + 1',
    'is_settled': is_settled,
    'is_done': '(' ~ is_settled ~ ') or turn + 1 >= MOST_STEPS',
  }, keep=live.columns)) %}
{% endmacro %}


{#- For each first level: pushed[i], the weighted mean of its second levels' `vector`, and their least label. -#}
{% macro _push_to_first(links, second, vector) %}
  {% set joined = dbt_ols._join(
    links, dbt_ols._only(second, [vector, 'component_2']), 'links_out', never_null=['level_2']
  ) %}
  {% do return(dbt_ols._aggregate(joined, 'pushed', {
    'pushed[i]': ('exact_sum', 'share * ' ~ vector ~ '[i]'), 'label': ('min', 'component_2'),
  }, ['level_1'])) %}
{% endmacro %}


{#- Each level's row with `aggregates` over the levels of its group. -#}
{% macro _with_group_totals(levels, name, aggregates) %}
  {% set totals = dbt_ols._aggregate(dict(levels, key_names=levels.key_names[:-1]), name ~ '_totals', aggregates) %}
  {% do return(dbt_ols._join(levels, totals, name)) %}
{% endmacro %}
