{#-
  The turns of conjugate gradients, from `second` as `_first_state` leaves it. Returns, once their group is_done:

    the first effect's `examples`, with correction[i], their mean of effect_2, and the label of their component
    `second`, with its effect_2[i] and component_2

  The state has the rows of both, which saves a last pass over the links. DuckDB also gives a loop
  only as many threads as its state is large.
-#}
{% macro _take_turns(examples, second, links) %}
  {% set moving = ['effect_2', 'residual', 'direction', 'rho', 'component_2', 'turn', 'is_settled', 'is_done'] %}
  {% set unmoved = dbt_ols._derive(examples, 'unmoved', {
    'correction[i]': '0e0', 'label': 'cast(0 as bigint)', 'is_done': 'false',
  }) %}
  {% do dbt_ols._stage(second, '', comment='Conjugate gradients for the second effect, until each group is_done.') %}
  {% set start = dbt_ols._both_states(unmoved, second, moving) %}

  {% set state = dbt_ols._open_loop(start, 'turns') %}
  {% set live = dbt_ols._each_state(
    dbt_ols._derive(state, 'live', where='not is_done'), unmoved, dict(second, query=state.query), moving
  ) %}
  {% set next = dbt_ols._next_state(live[0], live[1], dict(links, query=state.query)) %}
  {% set done = dbt_ols._close_loop(start, state, dbt_ols._both_states(next[0], next[1], moving), 'turns') %}
  {% do return(dbt_ols._each_state(done, unmoved, second, moving)) %}
{% endmacro %}


{#- One table of the `first` levels, and the `moving` columns of the `second`, which alone have an id. -#}
{% macro _both_states(first, second, moving) %}
  {% set by_id = dbt_ols._derive(dict(second, key_names=['id']), 'moving', keep=moving) %}
  {% do return(dbt_ols._union([(first, none), (by_id, none)], 'state')) %}
{% endmacro %}


{#- Those two apart again. The keys come from `second` as it began, since a join is faster on keys of known range. -#}
{% macro _each_state(state, first, second, moving) %}
  {% set by_id = dbt_ols._derive(dict(state, key_names=['id']), 'by_id', keep=moving, where='id is not null') %}
  {% do return((
    dbt_ols._derive(state, 'first', keep=first.columns, where='id is null'),
    dbt_ols._join(second, by_id, 'second', never_null=['id']),
  )) %}
{% endmacro %}


{#- Both, after one turn. A column that has met its goal stays as it is: further steps would only chase rounding. -#}
{% macro _next_state(first, second, links) %}
  {% set pushed = dbt_ols._push_to_first(links, first, second) %}
  {% set offered = dbt_ols._derive(pushed, 'offered', {'pushed[i]': 'copies * pushed[i]'}, keep=['label']) %}
  {% set returned = dbt_ols._aggregate(
    dbt_ols._join(links, offered, 'links_back', never_null=['level_1']), 'returned',
    {'back[i]': ('exact_sum', 'link * pushed[i]'), 'label': ('min', 'label')}, ['level_2'],
  ) %}
  {% set applied = dbt_ols._derive(dbt_ols._join(second, returned, 'met', never_null=['level_2']), 'applied', {
    'image[i]': 'level_weight_2 * direction[i] - back[i]',
  }) %}

  {% set sized = dbt_ols._with_group_totals(applied, 'sized', {
    'curvature[i]': ('exact_sum', 'direction[i] * image[i]'),
  }) %}
  {% set step = 'case when rho[i] > goal[i] and curvature[i] > 0 then rho[i] / curvature[i] else 0e0 end' %}
  {% set moved = dbt_ols._derive(sized, 'moved', {
    'step[i]': step,
    'effect_2[i]': 'effect_2[i] + ' ~ step ~ ' * direction[i]',
    'residual[i]': 'residual[i] - ' ~ step ~ ' * image[i]',
  }) %}
  {% set measured = dbt_ols._with_group_totals(moved, 'measured', {
    'new_rho[i]': ('exact_sum', 'residual[i] * residual[i] / level_weight_2'),
    'n_relabelled': ('count', 'case when label < component_2 then 1 end'),
  }) %}

  {% set is_settled = 'n_relabelled = 0 and not any{i: new_rho[i] > goal[i]}' %}
  {% set next = dbt_ols._derive(measured, 'next', {
    'direction[i]': 'residual[i] / level_weight_2 + if(rho[i] > goal[i], new_rho[i] / rho[i] * direction[i], 0)',
    'rho[i]': 'new_rho[i]',
    'component_2': 'label',
    'turn': 'turn + 1',
    'is_settled': is_settled,
    'is_done': '(' ~ is_settled ~ ') or turn + 1 >= MOST_STEPS',
  }) %}

  {% set steps = dbt_ols._aggregate(dict(next, key_names=links.key_names), 'steps', {
    'step[i]': ('any', 'step[i]'), 'is_done': ('any', 'is_done'),
  }) %}
  {% do return((dbt_ols._derive(dbt_ols._join(pushed, steps, 'with_steps'), 'followed', {
    'correction[i]': 'correction[i] + step[i] * pushed[i]',
  }, keep=first.columns), next)) %}
{% endmacro %}


{#- Each `first` level with pushed[i], the weighted mean of its `second` levels' direction, and their least label. -#}
{% macro _push_to_first(links, first, second) %}
  {% set offered = dbt_ols._only(second, ['direction', 'component_2']) %}
  {% set sums = dbt_ols._aggregate(dbt_ols._join(links, offered, 'links_out', never_null=['level_2']), 'pulls', {
    'pushed[i]': ('exact_sum', 'link * direction[i]'), 'label': ('min', 'component_2'),
  }, ['level_1']) %}
  {% set own = dbt_ols._only(first, ['level_weight_1', 'copies', 'correction']) %}
  {% do return(dbt_ols._derive(dbt_ols._join(sums, own, 'with_own', never_null=['level_1']), 'pushed', {
    'pushed[i]': 'pushed[i] / level_weight_1',
  })) %}
{% endmacro %}
