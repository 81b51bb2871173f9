{#-
  The least-squares effects of the absorbed levels on each column value[i]. With one effect, they are the levels' means.

    tables   for each effect N, a row per level: effect_N[i], level_weight_N, level_obs_N, component_N
    groups   the counts, mean[i], and `_absorbed_tallies`:
      n_effects     the degrees of freedom that the effects take
      effect_df     Σ (levels − 1) over the effects that are not nested in a cluster
      leftover[i]   about the most that Σ w·(error of the effects)² can be
      explained[i,j]   the part of Σ w·value[i]·value[j] that they explain, if the search `is_coarse`
                       and the fit `_subtracts_effects`
      drift[i]         what its rounding is relative to, beyond that sum itself
-#}
{% macro _fit_effects(spec, rows, is_coarse=false) %}
  {% set sums = dict(dbt_ols._counts(spec), **{'total[i]': ('exact_sum', dbt_ols._times_weight(spec) ~ 'value[i]')}) %}
  {% set by_level = dict(sums, **dbt_ols._cluster_ranges(spec)) %}
  {% set has_two, is_explained = spec.absorb | length == 2, is_coarse and dbt_ols._subtracts_effects(spec) %}
  {% set cells = dbt_ols._pairs_of_levels(rows, by_level) if has_two
    else dbt_ols._sum_rows(rows, by_level, ['level_1']) %}
  {% set merges = dbt_ols._merging(cells, by_level) %}
  {% set weight = 'weight' if spec.weights else 'cast(n_obs as double)' %}
  {% set by_group = dict(cells, key_names=rows.key_names) %}
  {% set levels = dbt_ols._aggregate(by_group, 'levels', dict(
    merges, pattern=dbt_ols._pattern_of_links(weight)
  ), ['level_1']) if has_two else cells %}

  {% set first = dbt_ols._derive(levels, 'means', {
    'effect_1[i]': 'total[i] / ' ~ weight, 'level_weight_1': weight, 'level_obs_1': 'n_obs',
    'component_1': 'cast(0 as bigint)',
  }, keep=['pattern'] if has_two else [], where='n_obs > 0') %}
  {% set totals = dict(dbt_ols._merging(levels, sums), **dbt_ols._level_counts(spec, 1, 'n_obs > 0')) %}
  {% set product = ('exact_sum', 'total[i] / ' ~ weight ~ ' * total[j]') %}
  {% do totals.update({'explained[i,j]': product} if is_explained else {}) %}
  {% set counted = dbt_ols._aggregate(dict(levels, key_names=rows.key_names), 'counted', totals) %}

  {% set known = {
    'n_effects': 'n_levels_1', 'is_converged': 'true', 'leftover[i]': '0e0', 'effect_df': dbt_ols._effect_df(spec, 1),
  } %}
  {% set tables = [first] %}
  {% if has_two %}
    {% set tables, second = dbt_ols._two_effects(spec, by_group, first, weight, is_explained) %}
    {% set counted = dbt_ols._join(counted, second, 'counted', 'left') %}
    {% set known = {
      'n_effects': 'n_levels_1 + coalesce(n_levels_2 - n_components, 0)',
      'is_converged': 'coalesce(n_unsettled, 0) = 0',
      'effect_df': known.effect_df ~ ' + ' ~ dbt_ols._effect_df(spec, 2),
    } %}
  {% endif %}
  {% set explained = {'explained[i,j]': 'explained[i,j] + explained_2[i,j]', 'drift[i]': 'drift[i]'} %}
  {% do known.update(explained if is_explained else {}) %}
  {% do known.update(dict(dbt_ols._plain_weights(spec), **{'mean[i]': 'total[i] / nullif(' ~ weight ~ ', 0)'})) %}
  {% set kept = dbt_ols._counts(spec) | list + (['leftover'] if has_two else []) %}
  {% do return({'tables': tables, 'groups': dbt_ols._derive(counted, 'groups', known, keep=kept)}) %}
{% endmacro %}


{#- The clusters, unless each effect is one of them, and so is known to be nested. -#}
{% macro _clusters_to_check(spec) %}
  {% set clusters = spec.clusters | map(attribute='sql') | list %}
  {% do return(spec.clusters if spec.absorb | map(attribute='sql') | reject('in', clusters) | list else []) %}
{% endmacro %}


{#- The aggregates that show whether some rows lie in one cluster. -#}
{% macro _cluster_ranges(spec) %}
  {% set ranges = {} %}
  {% for cluster in dbt_ols._clusters_to_check(spec) %}
    {% set value = 'case when mask = 0 then cluster_' ~ loop.index ~ ' end' %}
    {% do ranges.update({
      'least_cluster_' ~ loop.index: ('min', value), 'most_cluster_' ~ loop.index: ('max', value)
    }) %}
  {% endfor %}
  {% do return(ranges) %}
{% endmacro %}


{#- The aggregates, over the levels of effect N, that count those in use and those that span clusters. -#}
{% macro _level_counts(spec, n, is_used) %}
  {% set counts = {'n_levels_' ~ n: ('count', 'case when ' ~ is_used ~ ' then 1 end')} %}
  {% for cluster in dbt_ols._clusters_to_check(spec) %}
    {% set spans = 'case when least_cluster_{0} < most_cluster_{0} then 1 end'.format(loop.index) %}
    {% do counts.update({'n_across_{}_{}'.format(n, loop.index): ('count', spans)}) %}
  {% endfor %}
  {% do return(counts) %}
{% endmacro %}


{#- The formula for what effect N adds to K in a clustered error's factor: nothing, if it is nested in a cluster. -#}
{% macro _effect_df(spec, n) %}
  {% set checked = dbt_ols._clusters_to_check(spec) %}
  {% set tests = ['true' if checked or not spec.clusters else 'false'] %}
  {% for cluster in checked %}
    {% do tests.append('n_across_{}_{} > 0'.format(n, loop.index)) %}
  {% endfor %}
  {% do return('case when ' ~ tests | join(' and ') ~ ' then n_levels_' ~ n ~ ' - 1 else 0 end') %}
{% endmacro %}
