{#-
  An absorbed fit stores each effect as a list, with a struct for each level:

    level                the value, in its own type
    n_obs, weight        of its rows
    component            equal for levels that rows connect
    anchors, offsets     its effect on each slot, then on y, as anchor + offset

  With one effect, second_effect is empty.
-#}
{% macro _with_stored_effects(spec, groups, effects) %}
  {% set with_y = dbt_ols._term_indexes(spec) + [spec.terms | length + 1] %}
  {% set joined = namespace(groups=groups) %}
  {% for table in (effects.both if spec.absorb else []) %}
    {% set n = loop.index %}
    {% set level = dbt_ols._struct({
      'level': 'level_' ~ n,
      'n_obs': 'level_obs_' ~ n,
      'weight': 'level_weight_' ~ n,
      'component': 'component_' ~ n,
      'anchors': dbt_ols._stored_vector(table, 'effect_' ~ n, with_y),
      'offsets': dbt_ols._stored_vector(table, 'fine_' ~ n, with_y),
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
  {% set second = 'levels_2' if spec.absorb | length == 2 else 'if(false, levels_1, array())' %}
  {% do return({'first_effect': 'levels_1', 'second_effect': second} if spec.absorb else {}) %}
{% endmacro %}
