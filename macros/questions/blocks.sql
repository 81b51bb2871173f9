{#-
  A row for each group and predictor, cut down to the n_tested terms that the group has estimates for, as
  `_with_wald_test` reads them. has_errors is false if one was lost as collinear, and is_certain marks a perfect fit's
  effect that is not zero. A VIF is a term's sum of squares times its entry of the inverse.
-#}
{% macro _predictor_blocks(spec, model) %}
  {% set listed = dbt_ols._derive(model, 'predictors', {
    'names': dbt_ols._record_list(spec, 'predictors', 'text'), 'predictor_slots': dbt_ols._predictor_slots(spec),
  }) %}
  {% set placed = dbt_ols._derive(listed, 'places', {'place': 'explode(one_to(size(names)))'}) %}
  {% set chosen = dbt_ols._derive(placed, 'chosen', {
    'predictor': 'element_at(names, place)',
    'own_slots': 'element_at(predictor_slots, place)',
    'slots': 'filter(element_at(predictor_slots, place), slot -> entry[slot].estimate is not null)',
  }) %}

  {% set is_lost = 'entry[slot].estimate is null and high[slot] > 0 and not (' ~ dbt_ols._is_baseline('slot') ~ ')' %}
  {% set cell = 'case when j > size(slots) then 0e0 else ' ~ dbt_ols._let(
    [('h', 'element_at(slots, i)'), ('n', 'element_at(slots, j)')],
    'case when is_robust then covariance[h,n] else sigma * sigma * inverse[h,n] end',
  ) ~ ' end' %}
  {% set squares = 'element_at(inverse, shiftright(y * (y + 1), 1) + slot)' %}
  {% set vif = 'inverse[slot,slot] * coalesce(' ~ squares ~ ', 1 / inverse[slot,slot])' %}
  {% set block = dbt_ols._derive(chosen, 'block', {
    'n_tested': 'cast(size(slots) as int)',
    'has_errors': 'not any{slot in slots: entry[slot].std_error is null} and not any{slot in own_slots: ' ~ is_lost
      ~ '}',
    'is_certain': 'any{slot in slots: entry[slot].std_error = 0 and not entry[slot].is_zero}',
    'vif': 'array_max(transform(slots, slot -> ' ~ vif ~ '))',
    'slope': 'transform(slots, slot -> slope[slot])',
    'covariance': 'flatten(transform(one_to(size(slots) + 1), j -> transform(one_to(j), i -> ' ~ cell ~ ')))',
    'floor': 'transform(slots, slot -> 0e0)',
    'is_skipped': 'transform(slots, slot -> false)',
  }) %}
  {% do return(dbt_ols._as_arrays(block, 'n_tested', 'slope[k] covariance[i,j] floor[k] is_skipped[k]')) %}
{% endmacro %}
