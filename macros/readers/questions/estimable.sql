{#-
  Where terms were dropped, the fit is one of many that are equally good. A weighted sum of the coefficients is the
  same in all of them, or estimable, exactly when its weights are orthogonal to every v with X·v = 0.

  This adds each group's basis of those vectors:

    voids         the terms that depend on no other, such as a constant or an absent level. Each is a v by itself.
    relations     n_relations vectors over the slots, end to end. The first n_lost are those of the collinear terms.
                  The rest are those of the levels that stand in for a reference that the group lacks.
    is_known      false if an older format did not store why it dropped a term
-#}
{% macro _with_relations(model) %}
  {% do dbt_ols._stage(model, 'dropped dependency term_index[k] part[k] left_slot[k] right_slot[k] kind[k]') %}
  {% set first_present = "first{m in slot_order where part[m] = part[d] and kind[m] = 'level' and high[m] > 0: m}" %}
  {% set counted = dbt_ols._derive(model, 'dropped', {
    'n_terms': 'max{m: term_index[m]}',
    'first_levels': 'case when size(dropped) > 0 then list{d in slot_order where d = ' ~ first_present ~ ': d} end',
  }) %}
  {% set factors = 'array(d, left_slot[d], right_slot[d])' %}
  {% set sorted = dbt_ols._derive(counted, 'stand_ins', {
    'stand_ins': 'list{d in dropped where any{factor in ' ~ factors ~ ': has_item(first_levels, factor)}: d}',
    'n_lost': 'div(size(dependency), n_terms)',
  }) %}

  {% set stored = 'coalesce(item(dependency, (r - 1) * n_terms + term_index[m]), 0e0)' %}
  {% set is_related = 'has_item(stand_ins, m) or any{r in one_to(n_lost): ' ~ stored ~ ' <> 0}' %}
  {% set voided = dbt_ols._derive(sorted, 'voids', {'voids': 'list{m in dropped where not (' ~ is_related ~ '): m}'}) %}

  {% set of_lost = 'chain{r in one_to(n_lost): list{m: ' ~ stored ~ '}}' %}
  {% set of_stand_ins = 'chain{d in stand_ins: list{m: ' ~ dbt_ols._stand_in_relation() ~ '}}' %}
  {% set varies = 'low[m] < high[m] or (not has_intercept and high[m] <> 0)' %}
  {% do return(dbt_ols._gives(dbt_ols._derive(voided, 'relations', {
    'relations': 'chain(' ~ of_lost ~ ', ' ~ of_stand_ins ~ ')',
    'n_relations': 'n_lost + size(stand_ins)',
    'is_known': 'stores_dependency or not any{m in voids: ' ~ varies ~ '}',
  }), 'voids relations n_relations n_lost is_known')) %}
{% endmacro %}


{#-
  The formula for cell m of the vector of the stand-in d. With its reference absent, a category's terms add up to 1,
  and their products with another column add up to that column. Without an intercept, 1 is the first category's sum.
-#}
{% macro _stand_in_relation() %}
  {% set first_category = "first{s in slot_order where kind[s] = 'level': part[s]}" %}
  {% do return('case
    when term_index[m] is null or has_item(voids, m) then 0e0
    when left_slot[d] is null
      then indicator(part[m] = part[d]) - if(has_intercept, 0e0, indicator(part[m] = ' ~ first_category ~ '))
    when has_item(first_levels, left_slot[d])
      then indicator(part[m] = part[d] and right_slot[m] = right_slot[d]) - indicator(m = right_slot[d])
    else indicator(part[m] = part[d] and left_slot[m] = left_slot[d]) - indicator(m = left_slot[d])
  end') %}
{% endmacro %}


{#- The formula for whether weight[k] is estimable. A weight is a value less a mean, and has that mean's rounding. -#}
{% macro _is_estimable() %}
  {% set cell = 'item(relations, (r - 1) * n_slots + m)' %}
  {% set slack = '(ESTIMABLE_SHARE * abs(weight[m]) + 16 * ROUNDING * abs(mean[m]))' %}
  {% set is_oblique = 'abs(sum{m: weight[m] * ' ~ cell ~ '}) > sum{m: ' ~ slack ~ ' * abs(' ~ cell ~ ')}' %}
  {% do return('n_obs > 0 and is_known and not any{m in voids: abs(weight[m]) > ' ~ slack ~ '}
    and not any{r in one_to(n_relations): ' ~ is_oblique ~ '}') %}
{% endmacro %}


{#-
  The formula for whether a joint test of the list `slots` is the same whichever terms were dropped. It is if each of
  the first `count` relations lies wholly among those slots, or wholly among the others.
-#}
{% macro _is_testable(slots, count) %}
  {% set in_relation = 'item(relations, (r - 1) * n_slots + m) <> 0' %}
  {% do return('is_known and not any{r in one_to(' ~ count ~ '):
    any{m in ' ~ slots ~ ': ' ~ in_relation ~ '} and any{m where not has_item(' ~ slots ~ ', m): ' ~ in_relation ~ '}}'
  ) %}
{% endmacro %}
