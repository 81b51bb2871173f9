{#-
  An absorbed fit stores each effect as a list, with a struct for each level:

    level                the value, in its own type
    n_obs, weight        of its rows
    component            equal for levels that rows connect. From format 3, a singleton's is negated.
    anchors, offsets     its effect on each slot, then on y, as anchor + offset

  With one effect, second_effect is empty, and every component is 0.
-#}
{% macro _with_stored_effects(spec, groups, effects) %}
  {% set with_y = dbt_ols._term_indexes(spec) + [spec.terms | length + 1] %}
  {% set joined = namespace(groups=groups) %}
  {% for table in (effects if spec.absorb else []) %}
    {% set n = loop.index %}
    {% set level = dbt_ols._struct({
      'level': 'stored_value(level_' ~ n ~ ')',
      'n_obs': 'level_obs_' ~ n,
      'weight': 'level_weight_' ~ n,
      'component': 'if(is_singleton_{0}, -component_{0}, component_{0})'.format(n),
      'anchors': dbt_ols._stored_vector(table, 'effect_' ~ n, with_y),
      'offsets': dbt_ols._stored_vector(table, 'effect_low_' ~ n, with_y),
    }) %}
    {% set listed = dbt_ols._aggregate(dict(table, key_names=groups.key_names), 'levels', {
      'levels_' ~ n: ('list', level)
    }) %}
    {#- Without groups there is always a list, and an inner join copies it less often. -#}
    {% set joined.groups = dbt_ols._join(joined.groups, listed, 'with_levels', 'left' if spec.groups else 'inner') %}
  {% endfor %}
  {% do return(joined.groups) %}
{% endmacro %}


{% macro _effect_fields(spec) %}
  {% set second = 'levels_2' if spec.absorb | length == 2 else 'sublist(levels_1, 1, 0)' %}
  {% do return({'first_effect': 'levels_1', 'second_effect': second} if spec.absorb else {}) %}
{% endmacro %}


{#- A row for each group and level of effect N, whose anchor[i] and mean_gap[i] are the level's own. -#}
{% macro _stored_levels(model, n) %}
  {% set lists = ['first_effect', 'second_effect'] %}
  {% set each = dbt_ols._derive(model, 'effect', {'entry': 'each(' ~ lists[n - 1] ~ ')'}, drop=lists) %}
  {% set levels = dbt_ols._derive(each, 'effect_levels', {
    'level_' ~ n: 'entry.level',
    'level_weight': 'entry.weight',
    'component': 'abs(entry.component)',
    'is_singleton': 'entry.n_obs = 1 or entry.component < 0',
    'anchor': 'entry.anchors',
    'mean_gap': 'entry.offsets',
  }, drop=['entry'], where='entry.level is not null') %}
  {% do return(dict(
    dbt_ols._as_arrays(levels, model.size, 'anchor[i] mean_gap[i]'), key_names=model.key_names + ['level_' ~ n]
  )) %}
{% endmacro %}


{#-
  The formula for a list of the levels of both effects, each with its effect's number, label, n_obs, weight,
  component, and estimate: its effect on y, less the slopes times those on the terms. That is NULL in a void fit.
-#}
{% macro _stored_estimates() %}
  {% set part = '(item(one.LIST, y) - sum{m: slope[m] * item(one.LIST, m)})' %}
  {% set lists = [] %}
  {% for effect in ['first_effect', 'second_effect'] %}
    {% do lists.append('list{one in ' ~ effect ~ ': ' ~ dbt_ols._struct({
      'effect': loop.index,
      'label': 'stored_text(one.level)',
      'estimate': part.replace('LIST', 'anchors') ~ ' + ' ~ part.replace('LIST', 'offsets') ~ ' + 0 * mean_gap[y]',
      'n_obs': 'one.n_obs',
      'weight': 'one.weight',
      'component': 'abs(one.component)',
    }) ~ '}') %}
  {% endfor %}
  {% do return('chain(' ~ lists | join(', ') ~ ')') %}
{% endmacro %}
