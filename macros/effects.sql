{#-
  One row per group, absorbed effect and level. With two effects only their sum is determined, so the second is shifted
  to a weighted mean of 0 in each component, and the first makes up for it.
-#}
{% macro effects(fit) %}
  {% if dbt_ols._stand_in() %}{% do return(dbt_ols._stand_in()) %}{% endif %}
  {% set spec = dbt_ols._question_specification('effects', fit, kwargs) %}
  {% set has_none = ('not is_absorbed', dbt_ols._raise(spec, [
    "the fit has no absorbed effects. To refit with some, pass absorb='store' to `fit`.",
  ])) %}
  {% set query = dbt_ols._new_query(dict(spec, groups=[]), 0, keeps_columns=true) %}
  {% set model = dbt_ols._read_model(
    spec, query, fit, [has_none], with_effects=true, wants='is_absorbed effect_names'
  ) %}

  {% set lists = dbt_ols._derive(dbt_ols._stage(model, '', 'effects'), 'lists', {
    'fit_id': 'row_id()', 'entries': dbt_ols._stored_estimates(),
  }, drop=model.columns | reject('in', ['status', 'effect_names']) | list) %}
  {% set levels = dbt_ols._derive(lists, 'levels', {'entry': 'each(entries)'}, drop=['entries']) %}
  {% set total = 'sum(case when entry.effect = 2 then {} end) over (partition by fit_id, entry.component)' %}
  {% set mean = total.format('entry.weight * entry.estimate') ~ ' / ' ~ total.format('entry.weight') %}
  {% set shifted = dbt_ols._derive(levels, 'shifted', {
    'shift': 'coalesce(' ~ mean ~ ', 0)',
  }, where='entry.effect is not null') %}
  {% do return(dbt_ols._finish(spec, shifted, {
    'effect': 'item(effect_names, entry.effect)',
    'level': 'entry.label',
    'estimate': 'entry.estimate + if(entry.effect = 1, shift, -shift)',
    'n_obs': 'entry.n_obs',
    'fit_status': 'status',
  })) %}
{% endmacro %}
