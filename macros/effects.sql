{#-
  One row per group, absorbed effect and level. A level's effect is its own on y, less the slopes times those on
  the terms. With two, only their sum is determined, so the second gets a weighted mean of 0 in each component.
-#}
{% macro effects(fit) %}
  {% if dbt_ols._stand_in() %}{% do return(dbt_ols._stand_in()) %}{% endif %}
  {% set spec = dbt_ols._question_specification('effects', fit, kwargs) %}
  {% set has_none = (dbt_ols._record(spec, 'absorb') ~ " = ''", dbt_ols._raise(spec, [
    "the fit has no absorbed effects. To refit with some, pass absorb='store' to `fit`.",
  ])) %}

  {% set levels = dbt_ols._effect_levels(spec, dbt_ols._ask(spec, fit, false, [has_none], with_effects=true)) %}
  {% set over = ' over (partition by fit_id, entry.component)' %}
  {% set shifted = dbt_ols._derive(levels, 'shifted', {
    'shift': 'coalesce(sum(entry.weight * entry.estimate)' ~ over ~ ' / sum(entry.weight)' ~ over ~ ', 0)',
  }) %}
  {% do return(dbt_ols._finish(spec, shifted, {
    'effect': 'item(effect_names, entry.effect)',
    'level': 'entry.level',
    'estimate': 'entry.estimate + case when entry.effect = 1 then shift else -shift end',
    'n_obs': 'entry.n_obs',
    'fit_status': 'status',
  })) %}
{% endmacro %}
