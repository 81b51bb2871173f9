{#-
  `_least_squares` with a dummy for every absorbed level. The slopes are those of a fit through the origin, once each
  column has had its own effects taken out (Frisch, Waugh and Lovell):

    1. Find the effects, take them out of the rows, sum and solve.
    2. Where effects dwarf what is left, one DOUBLE cannot hold them. Find the effects of what is left, and solve again.
    3. Refine, as usual.

  Returns the solution, and a table for each effect N with effect_N[i] + fine_N[i] for each level.
-#}
{% macro _absorbed_least_squares(spec, rows) %}
  {% do dbt_ols._stage(rows, 'value[i] mask', 'effects', "Each level's effect on y and on every term.") %}
  {% set coarse = dbt_ols._fit_effects(spec, rows) %}
  {% set tables = [dbt_ols._with_grand_mean(coarse)] + coarse.tables[1:] %}

  {% do dbt_ols._stage(rows, '', 'pass1', 'Pass 1. With gap = value - effects: product = sum(w * gap * gap).') %}
  {% set plain = dbt_ols._derive(rows, 'plain', {'rest[i]': '0e0'}) %}
  {% set within = dbt_ols._take_out(spec, dbt_ols._beside_effects(plain, tables, is_whole=true)) %}
  {% set sums = dbt_ols._within_sums(spec, within, coarse.groups) %}
  {% set blur = '(100 * ROUNDING * ROUNDING * squares[{0}] + leftover[{0}])' %}
  {% set first = dbt_ols._first_solution(spec, sums, [
    blur.format('y') ~ ' + sum{m: slope[m] * slope[m] * ' ~ blur.format('m')
      ~ '} > TRUSTED_ERROR * TRUSTED_ERROR * rss',
    'any{m: -a[m,m] * ' ~ blur.format('m') ~ ' > TRUSTED_ERROR * TRUSTED_ERROR}',
  ]) %}

  {% do dbt_ols._stage(first, 'needs_more', 'pass2',
    'Pass 2, normally empty. Where rounding may matter, find the effects that the gaps still have, and sum again.'
  ) %}
  {% set precise = dbt_ols._with_rests(rows, dbt_ols._column_inputs(spec)) %}
  {% set known = ['n_rows', 'n_obs', 'weight', 'log_weight', 'mean'] + dbt_ols._absorbed_tallies(spec) %}
  {% set doubtful = dbt_ols._derive(first, 'doubtful', keep=known, where='needs_more') %}
  {% set fine = dbt_ols._fine_effects(spec, precise, tables, doubtful) %}
  {% set beside = dbt_ols._beside_effects(precise, dbt_ols._with_fine(tables, fine.tables, 'inner'), with_fine=true) %}
  {% set again = dbt_ols._take_out(spec, beside, with_fine=true) %}
  {% set groups = dbt_ols._if_converged_again(doubtful, fine.groups) if spec.absorb | length == 2 else doubtful %}
  {% set second = dbt_ols._for_rescue(dbt_ols._within_sums(spec, again, groups)) %}

  {% set solution = dbt_ols._settle(spec, first, second, again) %}
  {% do return((solution, dbt_ols._with_fine(tables, fine.tables, 'left'))) %}
{% endmacro %}


{#- The names of what is known of each group's effects. -#}
{% macro _absorbed_tallies(spec) %}
  {% do return(['n_effects', 'is_converged'] + (['effect_df'] if dbt_ols._unit_names(spec) else [])) %}
{% endmacro %}


{#- The first effect's table with its group's mean of y, which thus reaches the rows with no join of its own. -#}
{% macro _with_grand_mean(effects) %}
  {% set means = dbt_ols._derive(effects.groups, 'grand_means', {'grand_mean': 'mean[y]'}, keep=[]) %}
  {% do return(dbt_ols._join(effects.tables[0], means, 'first')) %}
{% endmacro %}


{#- The effects of what `tables` leave of the rows, for the `doubtful` groups. -#}
{% macro _fine_effects(spec, rows, tables, doubtful) %}
  {% set chosen = dbt_ols._join(tables[0], dbt_ols._only(doubtful, []), 'levels', is_few=true) %}
  {% set gaps = dbt_ols._take_out(spec, dbt_ols._beside_effects(rows, [chosen] + tables[1:])) %}
  {% do return(dbt_ols._fit_effects(spec, dbt_ols._derive(gaps, 'left', {'value[i]': 'value[i] + rest[i]'}))) %}
{% endmacro %}


{% macro _if_converged_again(groups, again) %}
  {% set both = dbt_ols._join(
    groups, dbt_ols._derive(again, 'again', {'has_settled': 'is_converged'}, keep=[]), 'groups', 'left'
  ) %}
  {% do return(dbt_ols._derive(
    both, 'converged', {'is_converged': 'is_converged and has_settled'}, drop=['has_settled']
  )) %}
{% endmacro %}


{#- Each of `tables` with fine_N[i], from the tables `fine`. It is 0, and has_fine NULL, if a left join finds none. -#}
{% macro _with_fine(tables, fine, kind) %}
  {% set joined = [] %}
  {% for table in tables %}
    {% set effect, cell = 'effect_{}[i]'.format(loop.index), 'fine_{}[i]'.format(loop.index) %}
    {% set renamed = dbt_ols._derive(fine[loop.index0], 'fine', {cell: effect, 'has_fine': 'true'}, keep=[]) %}
    {% set both = dbt_ols._join(table, renamed, 'both', kind, never_null=['level_' ~ loop.index]) %}
    {% set filled = {cell: 'coalesce(' ~ cell ~ ', 0e0)'} %}
    {% do joined.append(dbt_ols._derive(both, 'effects', filled) if kind == 'left' else both) %}
  {% endfor %}
  {% do return(joined) %}
{% endmacro %}
