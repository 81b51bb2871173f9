{#- Each group's counts, means and centred cross-products, which `fit_moments` merges and solves. -#}
{% macro moments(data, y, x, group_by=[], weights=none, categorical={}) %}
  {% if not execute %}{% do return('(select 1)') %}{% endif %}
  {% set spec = dbt_ols._specification('moments', x, group_by, categorical, y, weights) %}

  {#- Always two passes: a later fit cannot come back for digits lost here. -#}
  {% set rows = dbt_ols._rows(spec, spec.slots, dbt_ols._relation('moments', 'data', data)) %}
  {% set totals = dbt_ols._first_sums(spec, spec.slots, rows, with_products=false) %}
  {% set means = dbt_ols._derive(totals, 'means', {'mean[i]': 'anchor[i] + total[i] / weight'}) %}
  {% set centred = dbt_ols._centre(dbt_ols._recentred_sums(spec, rows, means), dbt_ols._within_range(spec)) %}

  {% set columns = dbt_ols._group_outputs(centred, spec.groups)
    + dbt_ols._outputs(centred, {'n_obs': 'n_obs', 'n_dropped': 'n_rows - n_obs'})
    + [dbt_ols._store_moments(spec, centred) ~ ' as _moments'] %}
  {% do return(dbt_ols._finish(centred, columns)) %}
{% endmacro %}
