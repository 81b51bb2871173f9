{#-
  `_least_squares` with a dummy for every absorbed level. The slopes are those of a fit through the origin, once each
  column has had its own effects taken out (Frisch, Waugh and Lovell):

    1. Find the effects, take them out, sum and solve.
    2. Where rounding may matter, sum again with every digit of the rows. If the effects dwarf what is left,
       one DOUBLE cannot hold them, so first find the fine effects: those of what is left.
    3. Refine, as usual.

  Returns the solution, and the `_coarse_and_fine` effects.
-#}
{% macro _absorbed_least_squares(spec, rows) %}
  {% do dbt_ols._stage(rows, 'value[i] mask', 'effects', "Each level's effect on y and on every term.") %}
  {% set coarse = dbt_ols._fit_effects(spec, rows, is_coarse=true) %}
  {% set first = dbt_ols._first_within(spec, rows, coarse) %}

  {% do dbt_ols._stage(first, 'needs_more needs_fine', 'pass2',
    'Pass 2, normally empty. Where rounding may matter, find any effects that the gaps still have, and sum again.'
  ) %}
  {% set precise = dbt_ols._with_rests(rows, dbt_ols._column_inputs(spec)) %}
  {% set known = ['n_rows', 'n_obs', 'weight', 'log_weight', 'mean', 'needs_fine'] + dbt_ols._absorbed_tallies(spec) %}
  {% set doubtful = dbt_ols._derive(first, 'doubtful', keep=known, where='needs_more') %}
  {% set blurry = dbt_ols._derive(doubtful, 'blurry', keep=['needs_fine'], where='needs_fine') %}
  {% set left = dbt_ols._demean(spec, dbt_ols._join_effects(precise, coarse.tables, blurry, is_few=true)) %}
  {% set fine = dbt_ols._fit_effects(spec, dbt_ols._derive(left, 'left', {'value[i]': 'value[i] + rest[i]'})) %}
  {% set effects = dbt_ols._coarse_and_fine(coarse.tables, fine.tables) %}

  {% set means = dbt_ols._grand_means(doubtful) %}
  {% set beside = dbt_ols._join_effects(precise, effects.both, means, is_few=true, with_fine=true) %}
  {% set within = dbt_ols._demean(spec, beside, with_fine=true) %}
  {% set groups = dbt_ols._if_converged_again(doubtful, fine.groups) if spec.absorb | length == 2 else doubtful %}
  {% set second = dbt_ols._for_rescue(dbt_ols._within_sums(spec, within, groups)) %}
  {% do return((dbt_ols._settle(spec, first, second, within), effects)) %}
{% endmacro %}


{#- The first solution, with needs_more, and needs_fine: whether the `coarse` effects' own error may matter. -#}
{% macro _first_within(spec, rows, coarse) %}
  {% if dbt_ols._subtracts_effects(spec) %}
    {% do dbt_ols._stage(rows, '', 'pass1', 'Pass 1. a = sum(w * value * value) - what the effects explain.') %}
    {% set sums = dbt_ols._sums_less_effects(spec, rows, coarse.groups) %}
  {% else %}
    {% do dbt_ols._stage(rows, '', 'pass1', 'Pass 1. With gap = value - effects: a = sum(w * gap * gap).') %}
    {% set plain = dbt_ols._derive(rows, 'plain', {'rest[i]': '0e0'}) %}
    {% set beside = dbt_ols._join_effects(plain, coarse.tables, dbt_ols._grand_means(coarse.groups)) %}
    {% set sums = dbt_ols._within_sums(spec, dbt_ols._demean(spec, beside), coarse.groups) %}
  {% endif %}
  {% set guard = dbt_ols._same_rows(spec, ['has_changed']) ~ ' and ' ~ dbt_ols._within_range(spec) %}

  {% set blur = '(100 * ROUNDING * ROUNDING * greatest(scale[{0}], squares[{0}]) + leftover[{0}])' %}
  {% set blurred = dbt_ols._with_verdict(dbt_ols._solve(spec, sums, guard), dbt_ols._first_doubts(spec) + [
    blur.format('y') ~ ' + sum{m: slope[m] * slope[m] * ' ~ blur.format('m')
      ~ '} > TRUSTED_ERROR * TRUSTED_ERROR * rss',
    'any{m: -a[m,m] * ' ~ blur.format('m') ~ ' > TRUSTED_ERROR * TRUSTED_ERROR}',
  ], 'needs_fine') %}
  {% set roughness = dbt_ols._roughness(by_size=dbt_ols._subtracts_effects(spec)) %}
  {% do return(dbt_ols._with_verdict(blurred, ['needs_fine'] + roughness.values() | list)) %}
{% endmacro %}


{#-
  Whether pass 1 takes the effects out of the sums, not the rows. That saves two joins, but loses digits far from 0.
  With one effect it saves little, and robust errors would seldom do without those digits.
-#}
{% macro _subtracts_effects(spec) %}
  {% do return(spec.absorb | length == 2 and not spec.is_robust) %}
{% endmacro %}


{% macro _grand_means(groups) %}
  {% do return(dbt_ols._derive(groups, 'grand_means', {'grand_mean': 'mean[y]'}, keep=[])) %}
{% endmacro %}


{#- The names of what is known of each group's effects. -#}
{% macro _absorbed_tallies(spec) %}
  {% do return(['n_effects', 'is_converged'] + (['effect_df'] if dbt_ols._unit_names(spec) else [])) %}
{% endmacro %}


{% macro _if_converged_again(groups, again) %}
  {% set both = dbt_ols._join(
    groups, dbt_ols._derive(again, 'again', {'has_settled': 'is_converged'}, keep=[]), 'groups', 'left'
  ) %}
  {% do return(dbt_ols._derive(
    both, 'converged', {'is_converged': 'is_converged and has_settled is not false'}, drop=['has_settled']
  )) %}
{% endmacro %}


{#-
  A table for each effect N, in three lists: `coarse`, with effect_N[i]; `fine`, with fine_N[i] and has_fine,
  in which most groups have no row; and `both`.
-#}
{% macro _coarse_and_fine(coarse, fine) %}
  {% set effects = {'coarse': coarse, 'fine': [], 'both': []} %}
  {% for table in fine %}
    {% set renamed = dbt_ols._derive(table, 'fine', {
      'fine_{}[i]'.format(loop.index): 'effect_{}[i]'.format(loop.index), 'has_fine': 'true',
    }, keep=[]) %}
    {% do effects.fine.append(renamed) %}
    {% do effects.both.append(dbt_ols._with_fine(coarse[loop.index0], [renamed])) %}
  {% endfor %}
  {% do return(effects) %}
{% endmacro %}
