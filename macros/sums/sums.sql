{#-
  Passes over the rows. Sums are taken about an anchor, and keep their digits if it is near the mean:

    gap[i] = value[i] − anchor[i]      total[i] = Σ w·gap[i]      product[i,j] = Σ w·gap[i]·gap[j]
-#}


{#-
  The first pass. Numbers are anchored at 0, and times at 2025-01-01, which suits most dates.

  Adds the tallies, anchor[i], total[i], and product[i,j] if `with_products`.
-#}
{% macro _first_sums(spec, rows, with_products=true) %}
  {% do dbt_ols._stage(rows, 'mask value[i]', 'pass1',
    'Pass 1. gap = value - anchor, total = sum(w * gap), product = sum(w * gap * gap).'
  ) %}
  {% set gaps = [] %}
  {% for factors in dbt_ols._column_inputs(spec) %}
    {% set n, value = dbt_ols._plain_input(factors), 'value[' ~ loop.index ~ ']' %}
    {% do gaps.append('if(micros_{0} is null, {1}, {1} - TIME_ANCHOR + tick_{0})'.format(n, value) if n else value) %}
  {% endfor %}
  {% set tallies = dict(dict(dbt_ols._counts(spec), **dbt_ols._ranges(spec, 'value')), **dbt_ols._samples(spec)) %}
  {% set sums = dbt_ols._gap_sums(
    spec, dbt_ols._derive(rows, 'gaps', {'gap[i]': gaps}), tallies, with_products=with_products
  ) %}

  {% set anchors = [] %}
  {% for factors in spec.terms | map(attribute='factors') | list + [dbt_ols._response_factors()] %}
    {% set n = dbt_ols._plain_input(factors) %}
    {% set is_time = 'time_kind(input_' ~ n ~ ") <> 'n'" %}
    {% do anchors.append('if(' ~ is_time ~ ', TIME_ANCHOR, 0)' if n else '0e0') %}
  {% endfor %}
  {% set columns = dict({'anchor[i]': anchors}, **dbt_ols._plain_weights(spec)) %}
  {% if spec.sparse %}
    {% do columns.update({
      'high[k]': 'case when ' ~ dbt_ols._is_sparse(spec, 'k') ~ ' then sign(total[k]) * 1e0 else high[k] end'
    }) %}
  {% endif %}
  {% do return(dbt_ols._derive(sums, 'anchored', columns)) %}
{% endmacro %}


{#-
  The sums again, about each group's own mean, for the groups that meet `where`.
  A keyed level is anchored at 1 if it has most of the weight, and else at 0, so that most gaps stay 0.

  Returns the tallies, centred, and has_changed: whether these were other rows than before.
-#}
{% macro _recentred_sums(spec, rows, groups, where=none) %}
  {% do dbt_ols._stage(rows, 'value[i] rest[i]') %}
  {% do dbt_ols._stage(groups, 'mean[i] n_obs') %}
  {% set anchor = 'case when ' ~ dbt_ols._is_sparse(spec, 'i')
    ~ ' then cast(mean[i] > 0.5 as double) else mean[i] end' %}
  {% set anchored = dbt_ols._derive(
    groups, 'anchored', {'anchor[i]': anchor if spec.sparse else 'mean[i]'}, where=where,
    keep=dbt_ols._tallies(spec) + (['mean'] if spec.sparse else []),
  ) %}
  {% set needed = ['anchor'] + dbt_ols._for_lanes(rows) %}
  {% set joined = dbt_ols._join_groups(spec, rows, anchored, needed, 'anchor', is_few=where is not none) %}
  {% set gaps = dbt_ols._derive(joined, 'gaps', {'gap[i]': 'value[i] - anchor[i] + rest[i]'}) %}
  {% set sums = dbt_ols._gap_sums(spec, gaps, {'n_again': dbt_ols._counts(spec).n_obs}, is_later=true) %}

  {% set revisited = dbt_ols._join_sums(anchored, sums) %}
  {% set mean, shift = ('mean[i]', 'anchor[i] - mean[i] + ') if spec.sparse else ('anchor[i]', '') %}
  {% set has_moved = 'any{i: abs(' ~ shift ~ 'total[i] / weight)
    > CHANGED_SHARE * sqrt(product[i,i] / weight) + CHANGED_FLOOR * abs(' ~ mean ~ ')}' %}
  {% do return(dbt_ols._centre(revisited, dbt_ols._has_changed(has_moved))) %}
{% endmacro %}


{#- `groups` with the `sums` of a later pass, in the form of the one that has lists. -#}
{% macro _join_sums(groups, sums) %}
  {% set listed = groups.listed or sums.listed %}
  {% do return(dbt_ols._join(dbt_ols._pack(groups, listed), dbt_ols._pack(sums, listed), 'revisited', 'left')) %}
{% endmacro %}


{#-
  total[i], product[i,j] and the `others` aggregates of each group, over all its terms. `stem` starts the two names.
  `factor` weights the rows, in place of w. A later pass has n_obs on its rows, and any modal levels.
-#}
{% macro _gap_sums(spec, gaps, others, factor=none, stem='', with_products=true, with_y=true, is_later=false) %}
  {% do dbt_ols._stage(gaps, 'gap[i]') %}
  {% set gaps = dbt_ols._barrier(gaps, 'short') if is_later else gaps %}
  {% set w = dbt_ols._times_weight(spec) if factor is none else factor ~ ' * ' %}
  {% set index = 'i' if with_y or spec.sparse else 'k' %}
  {% set sums = {stem ~ 'total[' ~ index ~ ']': ('exact_sum', w ~ 'gap[' ~ index ~ ']')} %}
  {% do sums.update({stem ~ 'product[i,j]': ('exact_sum', w ~ 'gap[i] * gap[j]')} if with_products else {}) %}
  {% if spec.sparse %}
    {% do return(dbt_ols._sums_by_level(spec, gaps, others, sums, w, stem, with_products, is_later)) %}
  {% endif %}
  {% do return(dbt_ols._pack(dbt_ols._sum_rows(gaps, dict(others, **sums), is_counted=is_later))) %}
{% endmacro %}


{#- a[i,j] = Σ w·(value[i] − mean[i])·(value[j] − mean[j]): covariances, but for the divisor. And `others`. -#}
{% macro _centre(sums, others={}) %}
  {% do dbt_ols._stage(sums, 'weight anchor[i] total[i] product[i,j]') %}
  {% do return(dbt_ols._derive(sums, 'centred', dict({
    'mean_gap[i]': 'total[i] / weight',
    'mean[i]': 'anchor[i] + total[i] / weight',
    'a[i,j]': 'product[i,j] - total[i] * total[j] / weight',
    'scale[i]': 'product[i,i]',
    'squares[i]': 'product[i,i] + weight * anchor[i] * anchor[i]',
  }, **others), drop=['total', 'product'])) %}
{% endmacro %}
