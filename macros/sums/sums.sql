{#-
  Passes over the rows. Sums are taken about an anchor, and keep their digits if it is near the mean:

    gap[i] = value[i] − anchor[i]      total[i] = Σ w·gap[i]      product[i,j] = Σ w·gap[i]·gap[j]
-#}


{#-
  The first pass. Numbers are anchored at 0, and times at 2025-01-01, which suits most dates.
  Its sums may be rough, by up to FIRST_ROUNDING: a group in which that matters is summed again.

  Gives the tallies, anchor[i], total[i], and product[i,j] if `with_products`.
-#}
{% macro _first_sums(spec, rows, with_products=true) %}
  {% do dbt_ols._stage(rows, 'mask value[i]', 'pass1',
    'Pass 1. gap = value - anchor, total = sum(w * gap), product = sum(w * gap * gap).'
  ) %}
  {% set response = {'factors': dbt_ols._response_factors(), 'block': none} %}
  {% set gap = 'if(micros_{0} is null, squarable({1}), {1} - TIME_ANCHOR + tick_{0})' %}
  {% set gaps, anchors = [], [] %}
  {% for cell in spec.cells + [response] %}
    {% set n, value = not cell.block and dbt_ols._plain_input(cell.factors), 'value[' ~ loop.index ~ ']' %}
    {% do gaps.append(gap.format(n, value) if n else 'squarable(' ~ value ~ ')') %}
  {% endfor %}
  {% for term in spec.terms + [response] %}
    {% set n = dbt_ols._plain_input(term.factors) %}
    {% do anchors.append("if(time_kind(input_" ~ n ~ ") = 'n', 0e0, TIME_ANCHOR)" if n else '0e0') %}
  {% endfor %}

  {% set tallies = dict(dict(dbt_ols._counts(spec), **dbt_ols._ranges(spec, 'value')), **dbt_ols._samples(spec)) %}
  {% set sums = dbt_ols._gap_sums(
    spec, dbt_ols._derive(rows, 'gaps', {'gap[i]': gaps}), tallies, with_products=with_products, kind='rough_sum'
  ) %}
  {% set columns = dict(dict({'anchor[i]': anchors}, **dbt_ols._plain_weights(spec)), **dbt_ols._sparse_ranges(spec)) %}
  {% set anchored = dbt_ols._derive(sums, 'anchored', columns) %}
  {% do return(dbt_ols._gives(anchored, 'weight anchor[i] total[i] low[k] high[k]')) %}
{% endmacro %}


{#-
  The sums again, about each group's own mean, for the groups that meet `where`.

  Gives the tallies, what `_centre` does, and has_changed: whether these were other rows than before.
-#}
{% macro _recentred_sums(spec, rows, groups, where=none) %}
  {% do dbt_ols._stage(rows, 'value[i] rest[i]') %}
  {% do dbt_ols._stage(groups, 'mean[i] n_obs') %}
  {% set anchored = dbt_ols._derive(
    groups, 'anchored', {'anchor[i]': dbt_ols._later_anchors(spec)}, where=where, keep=dbt_ols._tallies(spec) + ['mean']
  ) %}
  {% set needed = ['anchor'] + dbt_ols._for_partial_sums(rows) %}
  {% set joined = dbt_ols._join_groups(spec, rows, anchored, needed, 'anchor', is_few=where is not none) %}
  {% set gaps = dbt_ols._derive(joined, 'gaps', {'gap[i]': 'value[i] - anchor[i] + rest[i]'}) %}
  {% set sums = dbt_ols._gap_sums(spec, gaps, {'n_again': dbt_ols._counts(spec).n_obs}, is_later=true) %}

  {% set has_moved = 'any{i: abs(anchor[i] - mean[i] + total[i] / weight)
    > CHANGED_SHARE * sqrt(product[i,i] / weight) + (CHANGED_FLOOR + 8 * FIRST_ROUNDING) * abs(mean[i])}' %}
  {% do return(dbt_ols._centre(dbt_ols._join_sums(anchored, sums), dbt_ols._has_changed(has_moved))) %}
{% endmacro %}


{#- The formula for anchor[i]: the mean, but 0 for a sparse term whose level is not modal, and 1 for a modal dummy. -#}
{% macro _later_anchors(spec) %}
  {% set of_sparse = 'if(mean[dummy] > MODAL_SHARE, if(dummy = i, 1e0, mean[i]), 0e0)' %}
  {% do return(dbt_ols._by_dummy(spec, 'i', 'mean[i]', of_sparse) if spec.sparse else 'mean[i]') %}
{% endmacro %}


{#- `groups` with the `sums` of a later pass, which are NULL for a group that it left out. -#}
{% macro _join_sums(groups, sums) %}
  {% do return(dbt_ols._join(groups, sums, 'revisited', 'left')) %}
{% endmacro %}


{#-
  total[i], product[i,j] and the `others` aggregates of each group, over all its terms. `stem` starts the two names.
  `factor` weights the rows, in place of w. A later pass has n_obs on its rows, and any modal levels.
-#}
{% macro _gap_sums(
  spec, gaps, others, factor=none, stem='', with_products=true, with_y=true, is_later=false, kind='exact_sum'
) %}
  {% do dbt_ols._stage(gaps, 'gap[i]') %}
  {% set w = dbt_ols._times_weight(spec) if factor is none else factor ~ ' * ' %}
  {% set index = 'i' if with_y or spec.sparse else 'k' %}
  {% set sums = {stem ~ 'total[' ~ index ~ ']': (kind, w ~ 'gap[' ~ index ~ ']')} %}
  {% do sums.update({stem ~ 'product[i,j]': (kind, w ~ 'gap[i] * gap[j]')} if with_products else {}) %}
  {% if spec.sparse %}
    {% do return(dbt_ols._sums_by_level(spec, gaps, others, sums, w, stem, with_products, is_later)) %}
  {% elif with_products and factor is none and dbt_ols._suits_products_udf(gaps) %}
    {% do return(dbt_ols._sum_products_by_udf(gaps, others, w != '')) %}
  {% endif %}
  {% do return(dbt_ols._sum_rows(gaps, dict(others, **sums), is_counted=is_later)) %}
{% endmacro %}


{#- a[i,j] = Σ w·(value[i] − mean[i])·(value[j] − mean[j]): covariances, but for the divisor. And `others`. -#}
{% macro _centre(sums, others={}) %}
  {% do dbt_ols._stage(sums, 'weight anchor[i] total[i] product[i,j]') %}
  {% do return(dbt_ols._derive(dbt_ols._by_width(sums), 'centred', dict({
    'mean_gap[i]': 'total[i] / weight',
    'mean[i]': 'anchor[i] + total[i] / weight',
    'a[i,j]': 'product[i,j] - total[i] * total[j] / weight',
    'scale[i]': 'product[i,i]',
    'squares[i]': 'product[i,i] + weight * anchor[i] * anchor[i]',
  }, **others), drop=['total', 'product'])) %}
{% endmacro %}
