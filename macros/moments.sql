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

  {% set rows = dbt_ols._rows(spec, data) %}
  {% set totals = dbt_ols._first_sums(spec, rows, with_products=false) %}
  {% set means = dbt_ols._derive(totals, 'means', {'mean[i]': 'anchor[i] + total[i] / weight'}) %}
  {% do dbt_ols._stage(
    means, '', 'pass2', "Pass 2, about each group's means: a later fit cannot come back for digits lost here."
  ) %}
  {% set centred = dbt_ols._recentred_sums(spec, dbt_ols._with_rests(rows, dbt_ols._column_inputs(spec)), means) %}

  {% set columns = {
    'n_obs': 'n_obs', 'n_dropped': 'n_rows - n_obs', '_moments': dbt_ols._store_moments(spec, centred)
  } %}
  {% set guard = dbt_ols._same_rows(spec, ['has_changed']) ~ ' and ' ~ dbt_ols._within_range(spec) %}
  {% do return(dbt_ols._finish(spec, centred, columns, spec.groups, where=guard)) %}
{% endmacro %}
