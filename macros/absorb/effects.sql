{#-
  The least-squares effects of the absorbed levels on each column value[i]. With one effect, they are the levels' means.
  Two start from the first one's means (two_effects.sql).

  Returns a table for each effect N, with a row per level:

    effect_N[i], level_weight_N, level_obs_N
    component_N       equal for levels that rows connect
    is_singleton_N    whether it has one row, or at most one once the other effect's singletons are left out

  and a row per group, with its counts, mean[i], the `_absorbed_tallies` and effect_error[i], a bound on the weighted
  sum of the effects' squared errors. `is_low` asks for low parts, of which only the effects and their error are used.
-#}
{% macro _fit_effects(spec, rows, is_low=false) %}
  {% do dbt_ols._stage(rows, 'mask value[i] level_1') %}
  {% set has_two = spec.absorb | length == 2 %}
  {% set sums = dict(dbt_ols._counts(spec), **{'total[i]': ('exact_sum', dbt_ols._times_weight(spec) ~ 'value[i]')}) %}
  {% set merges = dbt_ols._merging(rows, sums) %}
  {% set totals = dict(merges, n_levels_1=('count', 'nullif(n_obs, 0)')) %}
  {% if has_two %}
    {% set pairs = dbt_ols._sum_if_repeated(rows, sums, ['level_1', 'level_2']) %}
    {% set by_level = dict(merges, pattern=dbt_ols._link_pattern(spec)) %}
    {% set levels = dbt_ols._aggregate(pairs, 'levels', by_level, ['level_1']) %}
  {% else %}
    {% set ranges = {} if is_low else dbt_ols._cluster_ranges(spec, 1) %}
    {% set levels = dbt_ols._sum_rows(rows, dict(sums, **ranges), ['level_1']) %}
    {% do totals.update({} if is_low else dbt_ols._level_tallies(spec, 1, 'n_obs > 1')) %}
    {% do totals.update(n_singletons=('count', 'case when n_obs = 1 then 1 end')) %}
  {% endif %}

  {% set weight = dbt_ols._summed_weight(spec) %}
  {% set means = dbt_ols._derive(levels, 'means', {
    'effect_1[i]': 'total[i] / ' ~ weight,
    'level_weight_1': weight,
    'level_obs_1': 'n_obs',
    'component_1': 'cast(0 as bigint)',
    'is_singleton_1': 'n_obs = 1',
  }, keep=['pattern'] if has_two else [], where='n_obs > 0') %}
  {% set counted = dbt_ols._aggregate(dict(levels, key_names=rows.key_names), 'counted', totals) %}
  {% set tables, groups = dbt_ols._two_effects(spec, pairs, means, counted, is_low) if has_two else (
    [means],
    dbt_ols._derive(counted, 'exact', {'n_effects': 'n_levels_1', 'is_converged': 'true', 'effect_error[i]': '0e0'}),
  ) %}
  {% if is_low %}
    {% do return((tables, groups)) %}
  {% endif %}

  {% set tallied = dbt_ols._with_effect_df(spec, groups, rows, tables) if dbt_ols._unit_names(spec) else groups %}
  {% set described = dbt_ols._derive(
    tallied, 'groups', dict(dbt_ols._plain_weights(spec), **{'mean[i]': 'total[i] / nullif(' ~ weight ~ ', 0)'}),
    keep=dbt_ols._counts(spec) | list + dbt_ols._absorbed_tallies(spec) + ['effect_error'],
  ) %}
  {% do return((tables, dbt_ols._gives(described, 'weight mean[i] n_effects n_singletons effect_error[i]'))) %}
{% endmacro %}


{#-
  The names of what is known of each group's effects:

    n_effects      the degrees of freedom that they take
    n_singletons   the rows of singleton levels
    is_converged   whether two effects were told apart
    effect_df      what they add to K in the factor of a clustered or Newey-West error (nesting.sql)
-#}
{% macro _absorbed_tallies(spec) %}
  {% do return(['n_effects', 'n_singletons', 'is_converged'] + (['effect_df'] if dbt_ols._unit_names(spec) else [])) %}
{% endmacro %}


{#- The formula for the weight of some rows, on their `_counts`. -#}
{% macro _summed_weight(spec) %}
  {% do return('weight' if spec.weights else 'cast(n_obs as double)') %}
{% endmacro %}
