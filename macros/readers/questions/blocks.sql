{#-
  A row for each group and predictor, with the `slots` of the n_tested terms that the group has estimates for.
  has_errors is false if one was lost as collinear, and is_certain marks a perfect fit's effect that is not zero.
  A VIF is a term's sum of squares times its entry of the inverse.
-#}
{% macro _predictor_blocks(spec, model) %}
  {% set listed = dbt_ols._derive(model, 'predictors', {
    'names': dbt_ols._record_list(spec, 'predictors', 'text'), 'predictor_slots': dbt_ols._predictor_slots(spec),
  }) %}
  {% set placed = dbt_ols._derive(listed, 'places', {'place': 'each(one_to(size(names)))'}) %}
  {% set chosen = dbt_ols._derive(placed, 'chosen', {
    'predictor': 'item(names, place)',
    'own_slots': 'item(predictor_slots, place)',
    'slots': 'filter(item(predictor_slots, place), slot -> entry[slot].estimate is not null)',
  }) %}

  {% set is_baseline = dbt_ols._is_baseline('slot', 'entry[slot]') %}
  {% set is_lost = 'entry[slot].estimate is null and high[slot] > 0 and not (' ~ is_baseline ~ ')' %}
  {% set squares = 'item(inverse, shiftright(y * (y + 1), 1) + slot)' %}
  {% set vif = 'inverse[slot,slot] * coalesce(' ~ squares ~ ', 1 / inverse[slot,slot])' %}
  {% do return(dbt_ols._derive(chosen, 'block', {
    'n_tested': 'cast(size(slots) as int)',
    'has_errors': 'not any{slot in slots: entry[slot].std_error is null} and not any{slot in own_slots: ' ~ is_lost
      ~ '}',
    'is_certain': 'any{slot in slots: entry[slot].std_error = 0 and not entry[slot].is_zero}',
    'vif': 'array_max(transform(slots, slot -> ' ~ vif ~ '))',
  })) %}
{% endmacro %}


{#-
  Adds the f_statistic of each block. Its size is known only as the query runs, and a sweep on lists is slow,
  so a block of a few terms is padded and swept on columns. Only a larger one has lists, which are otherwise NULL.
-#}
{% macro _with_block_test(blocks, is_possible) %}
  {% set few = [3, blocks.query.engine.most_column_terms] | min %}
  {% set routed = dbt_ols._derive(blocks, 'routed', {
    'slopes': 'slope', 'forms': 'form', 'n_listed': 'case when n_tested > ' ~ few ~ ' then n_tested end',
  }, drop=['slope', 'form', 'covariance']) %}
  {% set slots = [] %}
  {% for place in range(1, few + 2) %}
    {% do slots.append('item(slots, ' ~ place ~ ')') %}
  {% endfor %}
  {% set small = dbt_ols._block_test(dict(routed, listed=false, size=few), slots, is_possible) %}
  {% set kept = dbt_ols._derive(small, 'small', {'small_f': 'f_statistic'}, drop=['slot', 'slope', 'covariance']) %}
  {% set large = dbt_ols._block_test(dict(kept, listed=true, size='n_listed'), 'item(slots, i)', is_possible) %}
  {% do return(dbt_ols._derive(large, 'either', {'f_statistic': 'if(n_listed is null, small_f, f_statistic)'})) %}
{% endmacro %}


{#- The Wald test of the `slots`, on columns or on lists as `blocks` is. A NULL slot is padding. -#}
{% macro _block_test(blocks, slots, is_possible) %}
  {% set cell = 'scale * item(forms, ' ~ dbt_ols._place('slot[i]', 'slot[j]') ~ ')' %}
  {% do return(dbt_ols._with_wald_test(dbt_ols._derive(dbt_ols._derive(blocks, 'slots', {'slot[i]': slots}), 'cut', {
    'slope[k]': 'coalesce(item(slopes, slot[k]), 0e0)',
    'covariance[i,j]': 'case when slot[j] is null then 0e0 else ' ~ cell ~ ' end',
    'floor[k]': '0e0',
    'is_skipped[k]': 'slot[k] is null',
  }), is_possible)) %}
{% endmacro %}
