{#-
  The batches of each group as one, about their common mean (Chan, Golub and LeVeque):

    gap[i] = the batch's mean − the group's      product[i,j] = Σ a[i,j] + weight·gap[i]·gap[j]

  Returns the tallies, anchor[i], total[i] and product[i,j].
-#}
{% macro _merge(spec, batches) %}
  {% do dbt_ols._stage(batches, 'weight anchor[i] mean_gap[i] a[i,j]', 'merge',
    "Each group's batches as one. With gap = a batch's mean - the group's: product = sum(a + weight * gap * gap)."
  ) %}
  {% set totals = dbt_ols._aggregate(batches, 'totals', {
    'centre[i]': ('exact_sum', 'weight * (anchor[i] + mean_gap[i])'), 'all_weight': ('exact_sum', 'weight'),
  }) %}
  {% set means = dbt_ols._derive(totals, 'means', {'centre[i]': 'centre[i] / all_weight'}, keep=[]) %}
  {% set gaps = dbt_ols._derive(dbt_ols._join(batches, means, 'batches'), 'gaps', {
    'gap[i]': 'anchor[i] - centre[i] + mean_gap[i]'
  }) %}
  {% do return(dbt_ols._aggregate(gaps, 'sums', dict(dbt_ols._merged_tallies(spec), **{
    'anchor[i]': ('any', 'centre[i]'),
    'total[i]': ('exact_sum', 'weight * gap[i]'),
    'product[i,j]': ('exact_sum', 'a[i,j] + weight * gap[i] * gap[j]'),
  }))) %}
{% endmacro %}


{#- The aggregates that merge the tallies of batches: those that would merge the parts of a weighted pass. -#}
{% macro _merged_tallies(spec) %}
  {% set tallies = dict(dbt_ols._counts(dict(spec, weights=true)), **dbt_ols._ranges(dict(spec, keyed=[]), 'value')) %}
  {% do return(dbt_ols._merging({'query': {'engine': spec.engine}}, tallies)) %}
{% endmacro %}
