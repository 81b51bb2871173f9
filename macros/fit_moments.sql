{#- What `fit` returns, from stored moments: merged to `group_by`, or over a window of `order_by`. -#}
{% macro fit_moments(moments, x, group_by=[], categorical={}, intercept=true, ridge=none, order_by=none, window=none) %}
  {% if not execute %}{% do return('(select 1)') %}{% endif %}
  {% set spec = dbt_ols._specification('fit_moments', x, group_by, categorical) %}
  {% set spec = dbt_ols._with_fit_options(spec, intercept, ridge) %}
  {% set spec = dbt_ols._with_order(spec, order_by, window) %}

  {% set batches = dbt_ols._read_moments(spec, dbt_ols._relation('fit_moments', 'moments', moments)) %}
  {% set sums = dbt_ols._merge(batches) %}
  {% if spec.order %}
    {% set sums = dbt_ols._merge(dbt_ols._window_parts(spec, dbt_ols._centre(sums))) %}
  {% endif %}

  {% set summary = dbt_ols._summarise(spec, dbt_ols._solve(spec, dbt_ols._pack(sums)), has_rows=false) %}
  {% do return(dbt_ols._fit_table(spec, dbt_ols._classical_inference(spec, summary))) %}
{% endmacro %}
