{#-
  A table for each category of a fit that has base[i], with a row for each level that the group had. It holds slot_B
  for each block B, and what `_level_table` finds. The tables for pairs of levels come last, each with the `pair`
  formula that gives a row its key.
-#}
{% macro _category_tables(spec, groups, rows, vectors, with_form=false) %}
  {% set modal = dbt_ols._with_modals(groups, spec.sparse, 'base') if spec.sparse else none %}
  {% set singles, pairs = [], [] %}
  {% for category in spec.sparse %}
    {% set n = category.index %}
    {% set levels, names = dbt_ols._level_table(modal, category, spec.sparse[loop.index:], vectors, with_form) %}
    {% for block, cell in dbt_ols._blocks_of(category) %}
      {% do names.append('slot_' ~ block) %}
    {% endfor %}
    {% if category.part.predictors | length == 1 %}
      {% do singles.append(dbt_ols._spelt_levels(spec, levels, n, names, rows)) %}
    {% else %}
      {% set first, second = category.part.predictors | map(attribute='index') | list %}
      {% set seen = dbt_ols._derive(levels, 'seen', where='item(seen_{0}, number_{0})'.format(n)) %}
      {% set table = dbt_ols._at_cells(spec, dict(seen, key_names=seen.key_names + ['number_' ~ n]), names, rows) %}
      {% set number = '(number_{1} - 1) * n_levels_{0} + number_{0}'.format(first, second) %}
      {% do pairs.append(dict(table, pair={'number_' ~ n: number})) %}
    {% endif %}
  {% endfor %}
  {% do return(singles + pairs) %}
{% endmacro %}


{#- The `levels` of category N that the group had, with a row for each way in which a value can spell one. -#}
{% macro _spelt_levels(spec, levels, n, names, rows) %}
  {% set code, text = 'code_' ~ n, 'text_' ~ n %}
  {% set own = {
    code: 'level_number[slot_{}]'.format(n),
    text: 'label[slot_{}]'.format(n),
    'n_levels_' ~ n: 'cast(size(slots_{}) as int)'.format(n),
  } %}
  {% set labelled = dbt_ols._derive(levels, 'labelled', own, where='high[slot_{}] > 0'.format(n)) %}
  {% set narrow = dbt_ols._at_cells(spec, labelled, own | list + names + ['number_' ~ n], rows) %}
  {% set doubled = dbt_ols._derive(narrow, 'spellings', {'is_code': 'each(array(false, true))'}) %}
  {% set spelt = dbt_ols._derive(doubled, 'spelt', {
    code: 'case when is_code then ' ~ code ~ ' end', text: 'case when not is_code then ' ~ text ~ ' end',
  }, drop=['is_code'], where='not is_code or ' ~ code ~ ' is not null') %}
  {% do return(dbt_ols._joinable(spec, dict(spelt, key_names=levels.key_names + [code, text]), rows)) %}
{% endmacro %}


{#-
  Adds seen_N for each interaction N of two categories: whether the group had each pair (u, v) of their levels.

  A pair's share of the weight is the mean of its term. A pair with a reference level has no term, so its share is what
  the other pairs leave of a level's. That difference is rounded, so it must be more than rounding to count.
-#}
{% macro _with_seen_pairs(spec, model) %}
  {% set seen = {} %}
  {% for category in spec.sparse if category.part.predictors | length == 2 %}
    {% set a, b = category.part.predictors | map(attribute='index') | list %}
    {% set each_u, each_v = '{u in one_to(size(slots_' ~ a ~ '))', '{v in one_to(size(slots_' ~ b ~ '))' %}
    {% set over_u, over_v = 'sum' ~ each_u ~ ' where u > 1: ', 'sum' ~ each_v ~ ' where v > 1: ' %}
    {% set both = 'item(mean, item(slots_{}, (v - 1) * size(slots_{}) + u))'.format(category.index, a) %}
    {% set all_u, all_v = 'item(mean, item(slots_{}, u))'.format(a), 'item(mean, item(slots_{}, v))'.format(b) %}
    {% set only_u, only_v = all_u ~ ' - ' ~ over_v ~ both ~ '}', all_v ~ ' - ' ~ over_u ~ both ~ '}' %}
    {% set neither = '1 - ' ~ over_u ~ all_u ~ '} - ' ~ over_v ~ only_v ~ '}' %}
    {% set left_over = 'case when u > 1 then {} when v > 1 then {} else {} end'.format(only_u, only_v, neither) %}
    {% set is_seen = 'if(u > 1 and v > 1, ' ~ both ~ ' > 0, ' ~ left_over ~ ' > LEAST_SHARE)' %}
    {% do seen.update({'seen_' ~ category.index: 'chain' ~ each_v ~ ': list' ~ each_u ~ ': ' ~ is_seen ~ '}}'}) %}
  {% endfor %}
  {% do return(dbt_ols._derive(model, 'seen_pairs', seen) if seen else model) %}
{% endmacro %}
