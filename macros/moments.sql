{#- Each group's counts, means and centred cross-products, which `fit_moments` merges and solves. -#}
{% macro moments(
  data, y, x, group_by=[], weights=none, categorical={}, frequency=none, interactions=[], curves={}, reference={}
) %}
  {% set given = dict(
    y=y, x=x, group_by=group_by, categorical=categorical, weights=weights, frequency=frequency,
    interactions=interactions, curves=curves, reference=reference,
  ) %}
  {% do dbt_ols._refuse_other_arguments('moments', kwargs, given | list) %}
  {% do dbt_ols._announce('moments', given) %}
  {% if dbt_ols._stand_in() %}{% do return(dbt_ols._stand_in()) %}{% endif %}
  {% set spec = dbt_ols._specification('moments', dbt_ols._with_levels_looked_up('moments', data, given)) %}
  {% set spec = dbt_ols._with_terms(spec, spec.slots) %}

  {% set centred, is_sound = dbt_ols._centred_in_two_passes(spec, dbt_ols._rows(spec, data)) %}
  {% set columns = {
    'n_obs': 'n_obs', 'n_dropped': 'n_rows - n_obs', '_moments': dbt_ols._store_moments(spec, centred)
  } %}
  {% do return(dbt_ols._finish(spec, centred, columns, spec.groups, where=is_sound)) %}
{% endmacro %}
