{#-
  Conjugate gradients for S·effect_2 = residual (two_effects.sql), with level_weight_2 as the preconditioner.
  An iteration crosses the links twice, to the first levels and back, and then for each column:

    image = S·direction                 step = rho / Σ direction·image
    effect_2 += step·direction          residual −= step·image          rho = Σ residual² / level_weight_2
    direction = residual / level_weight_2 + (new rho / old rho)·direction

  The same crossings explore the links (graph.sql). A group is_settled once they find nothing new and each rho[i] has
  met its goal[i]. It is_done then, or after MOST_ITERATIONS.

  Returns the first levels with correction[i], their mean of effect_2; and the second levels with effect_2[i].
-#}
{% macro _conjugate_gradients(spec, first, second, links) %}
  {% set start = dbt_ols._derive(first, 'uncorrected', {'correction[i]': '0e0', 'is_done': 'false'}) %}
  {% set changing = ['effect_2', 'residual', 'direction', 'rho', 'goal', 'all_squares']
    + ['iteration', 'is_settled', 'is_done'] + dbt_ols._graph_start(spec) | list %}
  {% do dbt_ols._stage(second, '', comment='Conjugate gradients for the second effect, until each group is_done.') %}
  {% set state = dbt_ols._open_loop(start, second, changing) %}
  {% set crossed, applied = dbt_ols._cross_links(spec, state.large, state.small, dbt_ols._in_loop(links, state)) %}
  {% set next = dbt_ols._next_iteration(spec, applied) %}

  {% set steps = dbt_ols._aggregate(dict(next, key_names=links.key_names), 'steps', {
    'step[i]': ('any', 'step[i]'), 'is_done': ('bool_or', 'is_done'),
  }) %}
  {% set corrected = dbt_ols._derive(dbt_ols._join(crossed, steps, 'with_steps'), 'followed', {
    'correction[i]': 'correction[i] + step[i] * mean_direction[i]',
  }, keep=start.columns) %}
  {% do return(dbt_ols._close_loop(state, corrected, next)) %}
{% endmacro %}


{#-
  The second levels at effect_2 = 0. The aim is a tiny share of the variation between the links. For low parts it is 0,
  which leaves only rounding to stop the iterations.
-#}
{% macro _first_iteration(spec, levels, is_low) %}
  {% set numbered = dbt_ols._derive(levels, 'numbered', {'id': dbt_ols._level_id(spec)}) %}
  {% set measured = dbt_ols._with_group_totals(numbered, 'measured', {
    'rho[i]': ('exact_sum', 'residual[i] * residual[i] / level_weight_2'),
    'aim[i]': ('sum', '0e0' if is_low else 'EFFECT_GOAL * variation[i]'),
    'squares[i]': ('sum', 'squares[i]'),
  }) %}
  {% do return(dbt_ols._derive(measured, 'start', dict(dbt_ols._graph_start(spec), **{
    'effect_2[i]': '0e0',
    'direction[i]': 'residual[i] / level_weight_2',
    'all_squares[i]': 'squares[i]',
    'goal[i]': 'EFFECT_FLOOR * squares[i]',
    'iteration': '0',
    'is_settled': 'false',
    'is_done': 'false',
  }), drop=['variation'])) %}
{% endmacro %}


{#- The `first` levels with their weighted mean_direction[i], and the `second` with image[i] = S·direction. -#}
{% macro _cross_links(spec, first, second, links) %}
  {% set graph = dbt_ols._graph_crossings(spec) %}
  {% set sent = dbt_ols._derive(second, 'sent', graph.from_second, keep=['direction']) %}
  {% set sums = dbt_ols._aggregate(
    dbt_ols._join(links, sent, 'links_out', never_null=['level_2']), 'first_sums',
    dict(graph.sums, **{'total[i]': ('exact_sum', 'link * direction[i]')}), ['level_1'],
  ) %}
  {% set own = dbt_ols._only(first, ['level_weight_1', 'copies', 'correction']) %}
  {% set crossed = dbt_ols._derive(dbt_ols._join(sums, own, 'with_own', never_null=['level_1']), 'crossed', dict(
    graph.at_first, **{'mean_direction[i]': 'total[i] / level_weight_1'}
  )) %}

  {% set returned = dbt_ols._derive(crossed, 'returned', dict(
    graph.from_first, **{'direction[i]': 'copies * mean_direction[i]'}
  ), keep=[]) %}
  {% set back = dbt_ols._aggregate(
    dbt_ols._join(links, returned, 'links_back', never_null=['level_1']), 'second_sums',
    dict(graph.sums, **{'total[i]': ('exact_sum', 'link * direction[i]')}), ['level_2'],
  ) %}
  {% do return((crossed, dbt_ols._derive(dbt_ols._join(second, back, 'met', never_null=['level_2']), 'applied', {
    'image[i]': 'level_weight_2 * direction[i] - total[i]',
  }))) %}
{% endmacro %}


{#-
  The second levels after their step. A column that has met its goal stays as it is: more steps would chase rounding,
  which is relative to all_squares[i], the sum of squares of the links' means and of effect_2.
-#}
{% macro _next_iteration(spec, applied) %}
  {% set curved = dbt_ols._with_group_totals(applied, 'curved', dict(dbt_ols._graph_totals(spec), **{
    'curvature[i]': ('exact_sum', 'direction[i] * image[i]'),
  })) %}
  {% set step = 'case when rho[i] > goal[i] and curvature[i] > 0 then rho[i] / curvature[i] else 0e0 end' %}
  {% set moved = dbt_ols._derive(curved, 'moved', dict(dbt_ols._graph_step(spec), **{
    'step[i]': step,
    'effect_2[i]': 'effect_2[i] + ' ~ step ~ ' * direction[i]',
    'residual[i]': 'residual[i] - ' ~ step ~ ' * image[i]',
  })) %}
  {% set measured = dbt_ols._with_group_totals(moved, 'measured', {
    'new_rho[i]': ('exact_sum', 'residual[i] * residual[i] / level_weight_2'),
    'effect_squares[i]': ('sum', 'level_weight_2 * effect_2[i] * effect_2[i]'),
  }) %}

  {% set goal = '(evenness * aim[i] + EFFECT_FLOOR * (squares[i] + effect_squares[i]))' %}
  {% set is_settled = '(n_news = 0 and not any{i: new_rho[i] > ' ~ goal ~ '})' %}
  {% do return(dbt_ols._derive(measured, 'next', {
    'direction[i]': 'residual[i] / level_weight_2 + if(step[i] > 0, new_rho[i] / rho[i] * direction[i], 0)',
    'rho[i]': 'new_rho[i]',
    'goal[i]': goal,
    'all_squares[i]': 'squares[i] + effect_squares[i]',
    'iteration': 'iteration + 1',
    'is_settled': is_settled,
    'is_done': is_settled ~ ' or iteration + 1 >= MOST_ITERATIONS',
  })) %}
{% endmacro %}


{#-
  The formula for about the most that the effects' weighted squared error can be: rho and its rounding, over the least
  eigenvalue of the preconditioned S. With even weights that is about 1 / iterations². Light links lower it.
-#}
{% macro _effect_error() %}
  {% do return('(rho[i] + ROUNDING * ROUNDING * all_squares[i]) * (1 + iteration * iteration) / nullif(evenness, 0)') %}
{% endmacro %}


{#- Each level's row with `aggregates` over the levels of its group. -#}
{% macro _with_group_totals(levels, name, aggregates) %}
  {% set totals = dbt_ols._aggregate(dict(levels, key_names=levels.key_names[:-1]), name ~ '_totals', aggregates) %}
  {% do return(dbt_ols._join(levels, totals, name)) %}
{% endmacro %}
