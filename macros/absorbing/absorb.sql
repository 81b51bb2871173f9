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
  {% set sums = dbt_ols._within_sums(spec, dbt_ols._take_out(plain, tables, ['effect']), coarse.groups) %}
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
  {% set again = dbt_ols._take_out(precise, dbt_ols._with_fine(tables, fine.tables, 'inner'), ['effect', 'fine']) %}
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
  {% set gaps = dbt_ols._take_out(rows, [chosen] + tables[1:], ['effect']) %}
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


{#- Each of `tables` with fine_N[i], from the effects of the tables `fine`. It is 0 where a left join finds none. -#}
{% macro _with_fine(tables, fine, kind) %}
  {% set joined = [] %}
  {% for table in tables %}
    {% set n = loop.index %}
    {% set renamed = dbt_ols._derive(fine[n - 1], 'fine', {
      'fine_{}[i]'.format(n): 'effect_{}[i]'.format(n)
    }, keep=[]) %}
    {% set both = dbt_ols._join(table, renamed, 'both', kind, never_null=['level_' ~ n]) %}
    {% set filled = {'fine_{}[i]'.format(n): 'coalesce(fine_{}[i], 0e0)'.format(n)} %}
    {% do joined.append(dbt_ols._derive(both, 'effects', filled) if kind == 'left' else both) %}
  {% endfor %}
  {% do return(joined) %}
{% endmacro %}


{#-
  The rows less their effects: `parts` is ['effect'] or ['effect', 'fine']. value[i] loses the bulk, which is exact
  where it matters, and rest[i] the remainder.

  Adds raw[i], the value as it was; y_gap, from the mean of y; and level_weight_1.
-#}
{% macro _take_out(rows, tables, parts) %}
  {% do dbt_ols._stage(rows, 'value[i] rest[i] level_1') %}
  {% set joined = namespace(rows=rows) %}
  {% set fine = [] %}
  {% for table in tables %}
    {% set n = loop.index %}
    {% set names = ['effect_' ~ n] + (['fine_' ~ n] if 'fine' in parts else []) %}
    {% set offered = dbt_ols._only(table, names + (['grand_mean', 'level_weight_1'] if loop.first else [])) %}
    {% set joined.rows = dbt_ols._join(joined.rows, offered, 'with_effects', never_null=['level_' ~ n]) %}
    {% do fine.append(' - fine_' ~ n ~ '[i]') if 'fine' in parts else none %}
  {% endfor %}
  {% set bulk, lost = dbt_ols._two_sum('effect_1[i]', 'effect_2[i]') if tables | length == 2
    else ('effect_1[i]', none) %}
  {% do return(dbt_ols._derive(joined.rows, 'within', {
    'raw[i]': 'value[i]',
    'y_gap': 'value[y] - grand_mean + rest[y]',
    'value[i]': 'value[i] - ' ~ bulk,
    'rest[i]': 'rest[i]' ~ (' - ' ~ lost if lost else '') ~ fine | join,
  })) %}
{% endmacro %}


{#- Formulas for a + b, rounded, and for exactly what the rounding lost (Knuth). -#}
{% macro _two_sum(a, b) %}
  {% set total = '({0} + {1})'.format(a, b) %}
  {% do return((total, '(({0} - ({2} - ({2} - {0}))) + ({1} - ({2} - {0})))'.format(a, b, total))) %}
{% endmacro %}


{#- What `_centre` gives, from rows without their effects, and total_squares: the variation of y with them. -#}
{% macro _within_sums(spec, rows, groups) %}
  {% set w = dbt_ols._times_weight(spec) %}
  {% set gaps = dbt_ols._derive(rows, 'gaps', {'gap[i]': 'value[i] + rest[i]'}) %}
  {% set sums = dbt_ols._gap_sums(spec, gaps, dict(dict(dbt_ols._ranges(spec, 'raw'), **dbt_ols._samples(spec)), **{
    'n_again': dbt_ols._counts(spec).n_obs,
    'squares[i]': ('sum', w ~ 'raw[i] * raw[i]'),
    'y_total': ('exact_sum', w ~ 'y_gap'),
    'y_product': ('exact_sum', w ~ 'y_gap * y_gap'),
  })) %}
  {% set has_moved = 'any{i: abs(total[i])
    > sqrt(weight) * (CHANGED_SHARE * sqrt(product[i,i]) + CHANGED_FLOOR * sqrt(squares[i]))}' %}
  {% do return(dbt_ols._derive(dbt_ols._join_sums(groups, sums), 'centred', {
    'a[i,j]': 'product[i,j]',
    'scale[i]': 'product[i,i]',
    'anchor[i]': '0e0',
    'mean_gap[i]': '0e0',
    'total_squares': 'y_product - y_total * y_total / weight',
  }, drop=['total', 'product', 'n_again', 'y_total', 'y_product'],
    where=dbt_ols._same_rows(spec, ['coalesce(n_again, 0) <> n_obs', has_moved]),
  )) %}
{% endmacro %}
