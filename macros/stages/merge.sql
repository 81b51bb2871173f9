{#-
  The batches of each group as one, about their common mean (Chan, Golub and LeVeque):

    gap[i] = the batch's mean − the group's      product[i,j] = Σ a[i,j] + weight·gap[i]·gap[j]

  In: batches.   Out: is_weighted, the tallies, anchor[i], total[i], product[i,j].
-#}
{% macro _merge(batches) %}
  {% do dbt_ols._computed_once(batches) %}
  {% set means = dbt_ols._aggregate(batches, 'merged_means', {
    'mean[i]': 'exact_sum(weight * (anchor[i] + offset[i])) / exact_sum(weight)',
  }, batches.key_names) %}
  {% set joined = dbt_ols._join(batches, means, 'batches_again') %}
  {% set gaps = dbt_ols._derive(joined, 'gaps', {'gap[i]': 'anchor[i] - mean[i] + offset[i]'}) %}
  {% do return(dbt_ols._aggregate(gaps, 'merged', dict(dbt_ols._merged_tallies(batches), **{
    'anchor[i]': 'any_value(mean[i])',
    'total[i]': 'exact_sum(weight * gap[i])',
    'product[i,j]': 'exact_sum(a[i,j] + weight * gap[i] * gap[j])',
  }), batches.key_names)) %}
{% endmacro %}


{#- The aggregates that merge the tallies. `over` makes them window functions. -#}
{% macro _merged_tallies(batches, over='') %}
  {% set tallies = {
    'is_weighted': 'max(is_weighted)' ~ over,
    'n_rows': 'cast(coalesce(sum(n_rows)' ~ over ~ ', 0) as bigint)',
    'n_obs': 'cast(coalesce(sum(n_obs)' ~ over ~ ', 0) as bigint)',
    'weight': 'exact_sum(weight)' ~ over,
    'log_weight': 'sum(log_weight)' ~ over,
    'low[k]': 'min(low[k])' ~ over,
    'high[k]': 'max(high[k])' ~ over,
  } %}
  {% for name in batches.columns if name.startswith('first_level_') %}
    {% do tallies.update({name: 'min(' ~ name ~ ')' ~ over}) %}
  {% endfor %}
  {% do return(tallies) %}
{% endmacro %}
