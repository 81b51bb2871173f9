{#-
  `_least_squares` with a dummy for every absorbed level. Its slopes and residuals are those of a fit through the origin
  to the demeaned columns: each column less its own effects (the Frisch-Waugh-Lovell theorem).

    1. Find the effects (effects.sql), demean (demean.sql), sum and solve. For ordinary data, that is all.
    2. Where rounding may matter, demean again with every digit of the rows, sum and solve.
    3. Refine, as without effects.

  Returns the solution, with total_squares and the `_absorbed_tallies`; and the effects, as `_demean` reads them.
-#}
{% macro _absorbed_least_squares(spec, rows) %}
  {% do dbt_ols._stage(rows, 'value[i] mask', 'effects', "Each level's effect on y and on every term.") %}
  {% set high, counted = dbt_ols._fit_effects(spec, rows) %}
  {% set means = dbt_ols._derive(counted, 'grand_means', {'grand_mean': 'mean[y]'}, keep=[]) %}

  {#- Weighted robust errors always need pass 2. Where plans are copied, pass 1 would make a robust fit's too large. -#}
  {% if spec.is_robust and (dbt_ols._times_weight(spec) or dbt_ols._copies_plans()) %}
    {% do dbt_ols._stage(rows, '', 'pass2', 'Find any effects that the demeaned columns still have, and sum.') %}
    {% set sums, demeaned, effects = dbt_ols._demean_again(spec, rows, high, counted, means) %}
    {% set refined = dbt_ols._solve_again(spec, sums, demeaned, dbt_ols._within_range(spec)) %}
    {% do return((dbt_ols._derive(refined, 'solution', keep=dbt_ols._solution_names(spec)), effects)) %}
  {% endif %}

  {% do dbt_ols._stage(rows, '', 'pass1', 'Pass 1. With gap = value - effects: a = sum(w * gap * gap).') %}
  {% set sums = dbt_ols._within_sums(spec, dbt_ols._demean(spec, rows, high, means), counted) %}
  {% set guard = dbt_ols._same_rows(spec, ['has_changed']) ~ ' and ' ~ dbt_ols._within_range(spec) %}
  {% set first = dbt_ols._with_verdict(dbt_ols._solve(spec, sums, guard), dbt_ols._absorbed_doubts(spec)) %}

  {% do dbt_ols._stage(first, 'needs_more', 'pass2',
    'Pass 2, normally empty. Where rounding may matter, find any effects that the gaps still have, and sum again.'
  ) %}
  {% set doubtful = dbt_ols._derive(first, 'doubtful', keep=counted.columns, where='needs_more') %}
  {% set second, demeaned, effects = dbt_ols._demean_again(spec, rows, high, doubtful, means) %}
  {% do return((dbt_ols._settle(spec, first, dbt_ols._rare(second), demeaned), effects)) %}
{% endmacro %}


{#-
  Pass 2, for some `groups`. The effects that it finds in the demeaned columns are the low parts of the true ones.
  Returns the groups' `_within_sums`, their demeaned rows, and every group's effects.
-#}
{% macro _demean_again(spec, rows, high, groups, means) %}
  {% set gaps = dbt_ols._demean(spec, rows, high, dbt_ols._only(groups, []), is_exact=true) %}
  {% set left = dbt_ols._derive(gaps, 'left', {'value[i]': 'value[i] + rest[i]'}) %}
  {% set low, again = dbt_ols._fit_effects(spec, left, is_low=true) %}
  {% set effects = dbt_ols._with_low_parts(high, low) %}

  {% set redone = [dbt_ols._derive(effects[0], 'redone', where='has_low')] + effects[1:] %}
  {% set demeaned = dbt_ols._demean(spec, rows, redone, means, is_exact=true) %}
  {% set sums = dbt_ols._within_sums(spec, demeaned, groups) %}
  {% do return((dbt_ols._with_convergence(sums, again) if effects | length == 2 else sums, demeaned, effects)) %}
{% endmacro %}


{#-
  `groups` with what `_centre` gives, from their demeaned `rows`; total_squares, the variation of y with its effects;
  and has_changed. A demeaned column adds up to 0, unless these are other rows than the effects were found from.
-#}
{% macro _within_sums(spec, rows, groups) %}
  {% do dbt_ols._stage(rows, 'value[i] rest[i] raw[i] raw_rest grand_mean') %}
  {% set gaps = dbt_ols._derive(rows, 'gaps', {
    'gap[i]': 'value[i] + rest[i]', 'y_gap': 'raw[y] - grand_mean + raw_rest'
  }) %}
  {% set w = dbt_ols._times_weight(spec) %}
  {% set tallies = dict(dbt_ols._ranges(spec, 'raw'), **dbt_ols._samples(spec)) %}
  {% set sums = dbt_ols._gap_sums(spec, gaps, dict(tallies, **{
    'n_again': dbt_ols._counts(spec).n_obs,
    'squares[i]': ('sum', w ~ 'raw[i] * raw[i]'),
    'y_total': ('exact_sum', w ~ 'y_gap'),
    'y_product': ('exact_sum', w ~ 'y_gap * y_gap'),
  })) %}

  {% set has_moved = 'any{i: abs(total[i]) / sqrt(weight)
    > CHANGED_SHARE * sqrt(product[i,i]) + CHANGED_FLOOR * sqrt(squares[i]) + sqrt(effect_error[i])}' %}
  {% do return(dbt_ols._derive(dbt_ols._join_sums(groups, sums), 'centred', dict(dbt_ols._has_changed(has_moved), **{
    'a[i,j]': 'product[i,j]',
    'scale[i]': 'product[i,i]',
    'anchor[i]': '0e0',
    'mean_gap[i]': '0e0',
    'total_squares': 'y_product - y_total * y_total / weight',
  }), drop=['total', 'product', 'n_again', 'y_total', 'y_product'])) %}
{% endmacro %}


{#-
  Why a first solution may not do. Beside the usual reasons, the effects' error may show in the residuals, or in what
  the other terms leave of a term. Beyond effect_error, each effect is rounded to a DOUBLE.
-#}
{% macro _absorbed_doubts(spec) %}
  {% set error = '(100 * ROUNDING * ROUNDING * greatest(scale[{0}], squares[{0}]) + effect_error[{0}])' %}
  {% set in_residuals = error.format('y') ~ ' + sum{m: slope[m] * slope[m] * ' ~ error.format('m') ~ '}' %}
  {% do return(dbt_ols._first_doubts(spec) + dbt_ols._roughness().values() | list + [
    in_residuals ~ ' > TRUSTED_ERROR * TRUSTED_ERROR * rss',
    'any{m: -a[m,m] * ' ~ error.format('m') ~ ' > TRUSTED_ERROR * TRUSTED_ERROR}',
  ]) %}
{% endmacro %}


{#-
  No pass follows the low parts, so a group has not converged if their error still shows in a demeaned column.
  A column that the effects explain has nothing left to be wrong.
-#}
{% macro _with_convergence(sums, again) %}
  {% set low = dbt_ols._derive(again, 'again', {
    'low_error[i]': 'effect_error[i]', 'has_low_converged': 'is_converged'
  }, keep=[]) %}
  {% set is_rough = 'any{i: low_error[i] > pow(10 * TRUSTED_ERROR, 2) * scale[i] and scale[i] > '
    ~ dbt_ols._value_rounding('squares[i]') ~ '}' %}
  {% do return(dbt_ols._derive(dbt_ols._join_sums(sums, low), 'converged', {
    'is_converged': 'is_converged and (has_low_converged and not ' ~ is_rough ~ ') is not false',
  }, drop=['low_error', 'has_low_converged'])) %}
{% endmacro %}
