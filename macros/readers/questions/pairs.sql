{#- That the fit has the category `id`, and that no other term changes with it. -#}
{% macro _category_checks(spec, id, by) %}
  {% set other = dbt_ols._record(spec, 'shares ' ~ id) %}
  {% do return([
    dbt_ols._recorded_check(spec),
    (dbt_ols._record(spec, 'levels ' ~ id) ~ " = ''", dbt_ols._raise(spec, [
      '`by` is ' ~ by ~ ', which is not a category of the fit. Its `x` has: ',
      ['array_join(' ~ dbt_ols._record_list(spec, 'predictors', 'text') ~ ", ', ')"],
      '. Name one that is in `categorical`.',
    ])),
    (dbt_ols._record(spec, 'exact') ~ " = ''", dbt_ols._raise(spec, [
      'the moments were stored by dbt_ols 0.1, which did not record their terms.'
      ~ ' Rebuild them with --full-refresh to refit.',
    ])),
    (other ~ " <> ''", dbt_ols._raise(spec, [
      'the term `', [dbt_ols._unescaped(other)], '` also reads the column of `' ~ by
        ~ '`, so it cannot stay at its mean'
      ~ ' while the level changes. Use `contrast`, with the weights that you mean.',
    ])),
  ]) %}
{% endmacro %}


{#-
  A row for each group and pair of levels, whose slots are own and other. Adds their labels; has_estimates and
  has_errors; and at_other[i], the weights for the mean at the other level, which is other_mean.
-#}
{% macro _level_pairs(spec, model, id, pairs) %}
  {% set listed = dbt_ols._derive(model, 'levels', {
    'slots': dbt_ols._record_list(spec, 'slots ' ~ id, 'int'),
    'labels': dbt_ols._record_list(spec, 'levels ' ~ id, 'text'),
    'is_absorbed': dbt_ols._record(spec, 'absorb') ~ " <> ''",
  }) %}
  {% set others = dbt_ols._with_level(listed, 'other', 'each(one_to(size(slots) - 1))' if pairs == 'all' else '1') %}

  {#- Without an intercept the anchors are zeros, and the means follow them in mean_gap. -#}
  {% set weighted = dbt_ols._derive(others, 'weights', {'at_other[i]': 'case when i = y then 1e0
    when array_contains(slots, i) then cast(i = other as double) - if(has_intercept, anchor[i] + mean_gap[i], 0)
    when has_intercept then 0e0 else item(mean_gap, y + i) end'}) %}
  {% set means = dbt_ols._derive(weighted, 'means', {'other_mean': dbt_ols._combination('at_other').estimate}) %}
  {% set paired = dbt_ols._with_level(means, 'own', 'each(filter(one_to(size(slots)), n -> n > other_place))') %}
  {% do return(dbt_ols._derive(paired, 'pairs', {
    'has_estimates': 'own_has_estimate and other_has_estimate', 'has_errors': 'own_has_error and other_has_error',
  })) %}
{% endmacro %}


{#- Adds the slot `name` of the level at `place`; and name_place, name_label, name_has_estimate and name_has_error. -#}
{% macro _with_level(frame, name, place) %}
  {% set placed = dbt_ols._derive(frame, name ~ '_place', {name ~ '_place': place}) %}
  {% set slot = 'item(slots, ' ~ name ~ '_place)' %}
  {% set slotted = dbt_ols._derive(placed, name ~ '_slot', {
    name: slot,
    name ~ '_label': 'item(labels, ' ~ name ~ '_place)',
    'level_entry': 'item(terms, item(term_place, ' ~ slot ~ '))',
  }) %}
  {% set has = 'coalesce(level_entry.{} is not null or ' ~ dbt_ols._is_baseline(name, 'level_entry') ~ ', false)' %}
  {% do return(dbt_ols._derive(slotted, name ~ '_level', {
    name ~ '_has_estimate': has.format('estimate'), name ~ '_has_error': has.format('std_error'),
  })) %}
{% endmacro %}


{#- Adds reference_mean, lift and lift_width. Absorbed effects have no covariance, so neither has the mean. -#}
{% macro _with_lift(tested) %}
  {% set lifts = dbt_ols._derive(tested, 'lifts', {
    'reference_mean': 'case when has_estimates then other_mean end',
    'lift': dbt_ols._finite_or_null('case when other_mean > 0 then estimate / other_mean end'),
  }) %}
  {% set sloped = dbt_ols._derive(lifts, 'gradient', {
    'gradient[i]': 'cast(i = own as double) - cast(i = other as double) - lift * at_other[i]'
  }) %}
  {% set sums = dbt_ols._combination('gradient') %}
  {% set summed = dbt_ols._derive(sloped, 'lift_sums', {
    'on_diagonal': sums.on_diagonal, 'above_diagonal': sums.above_diagonal
  }) %}
  {% set width = 't_critical * ' ~ dbt_ols._std_error() ~ ' / reference_mean' %}
  {% set is_known = "lift is not null and std_error is not null and not is_absorbed and status <> 'no_std_errors'" %}
  {% do return(dbt_ols._derive(summed, 'lift_widths', {
    'lift_width': 'case when ' ~ is_known ~ ' then ' ~ width ~ ' end'
  })) %}
{% endmacro %}
