{#-
  The batches of each group as one, about their common mean (Chan, Golub and LeVeque):

    gap[i] = the batch's mean − the group's      product[i,j] = Σ a[i,j] + weight·gap[i]·gap[j]

  Returns the tallies, anchor[i], total[i] and product[i,j].
-#}
{% macro _merge(spec, batches) %}
  {% do dbt_ols._stage(batches, 'weight anchor[i] mean_gap[i] a[i,j]', 'merge',
    "Each group's batches as one. With gap = a batch's mean - the group's: product = sum(a + weight * gap * gap)."
  ) %}
  {% set own = dbt_ols._merged_parts('') %}
  {% set totals = dbt_ols._aggregate(batches, 'totals', {
    'centre[i]': ('exact_sum', own.moment), 'all_weight': ('exact_sum', 'weight'),
  }) %}
  {% set means = dbt_ols._derive(totals, 'means', {'centre[i]': 'centre[i] / all_weight'}, keep=[]) %}
  {% set gaps = dbt_ols._derive(dbt_ols._join(batches, means, 'batches'), 'gaps', {'gap[i]': own.gap}) %}
  {% do return(dbt_ols._aggregate(gaps, 'sums', dict(dbt_ols._merged_tallies(spec), **{
    'anchor[i]': ('any', 'centre[i]'), 'total[i]': ('exact_sum', own.total), 'product[i,j]': ('exact_sum', own.product),
  }))) %}
{% endmacro %}


{#- What `_merge` gives for groups that are one batch each. It needs no aggregate, and reads the batches only once. -#}
{% macro _merge_one(spec, batches) %}
  {% set own = dbt_ols._merged_parts('') %}
  {% set means = dbt_ols._derive(batches, 'means', {'centre[i]': 'anchor[i] + mean_gap[i]'}) %}
  {% set sums = {'anchor[i]': 'centre[i]', 'total[i]': own.total, 'product[i,j]': own.product} %}
  {% for target, aggregate in dbt_ols._merged_tallies(spec).items() %}
    {% do sums.update({target: 'cast(' ~ target ~ ' as bigint)' if aggregate[0] == 'tally' else target}) %}
  {% endfor %}
  {% do return(dbt_ols._derive(dbt_ols._derive(means, 'gaps', {'gap[i]': own.gap}), 'sums', sums, keep=[])) %}
{% endmacro %}


{#- The same for two batches on one row. The columns of one start with early_, and either may be NULL. -#}
{% macro _merge_two(spec, both) %}
  {% set own, early = dbt_ols._merged_parts(''), dbt_ols._merged_parts('early_') %}
  {% set kinds = dbt_ols._aggregate_kinds() %}
  {% set plus = kinds['sum'].of_two %}
  {% set means = dbt_ols._derive(both, 'means', {
    'centre[i]': plus.format(own.moment, early.moment) ~ ' / ' ~ plus.format('weight', 'early_weight')
  }) %}
  {% set gaps = dbt_ols._derive(means, 'gaps', {'gap[i]': own.gap, 'early_gap[i]': early.gap}) %}
  {% set sums = {
    'anchor[i]': 'centre[i]',
    'total[i]': plus.format(own.total, early.total),
    'product[i,j]': plus.format('(' ~ own.product ~ ')', '(' ~ early.product ~ ')'),
  } %}
  {% for target, aggregate in dbt_ols._merged_tallies(spec).items() %}
    {% do sums.update({target: kinds[aggregate[0]].of_two.format(target, 'early_' ~ target)}) %}
  {% endfor %}
  {% do return(dbt_ols._derive(gaps, 'sums', sums, keep=[])) %}
{% endmacro %}


{#- The formulas for what a batch brings to a merge, if the names of its columns start with `stem`. -#}
{% macro _merged_parts(stem) %}
  {% do return({
    'moment': '{0}weight * ({0}anchor[i] + {0}mean_gap[i])'.format(stem),
    'gap': '{0}anchor[i] - centre[i] + {0}mean_gap[i]'.format(stem),
    'total': '{0}weight * {0}gap[i]'.format(stem),
    'product': '{0}a[i,j] + {0}weight * {0}gap[i] * {0}gap[j]'.format(stem),
  }) %}
{% endmacro %}


{#- The aggregates that merge the tallies of batches: those that would merge the parts of a weighted pass. -#}
{% macro _merged_tallies(spec) %}
  {% set tallies = dict(dbt_ols._counts(dict(spec, weights=true)), **dbt_ols._ranges(dict(spec, sparse=[]), 'value')) %}
  {% do return(dbt_ols._merging({}, tallies)) %}
{% endmacro %}
