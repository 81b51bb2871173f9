{#- What `fit` returns, from stored moments: merged to `group_by`, or over a window of `order_by`. -#}
{% macro fit_moments(
  moments, x=none, group_by=[], categorical={}, intercept=true, ridge=none, order_by=none, window=none, cluster=none,
  lags=none, df='effective'
) %}
  {% set given = dict(x=x, group_by=group_by, categorical=categorical, order_by=order_by) %}
  {% do dbt_ols._announce('fit_moments', given) %}
  {% if dbt_ols._stand_in() %}{% do return(dbt_ols._stand_in()) %}{% endif %}
  {% set spec = dbt_ols._with_fit_options(dbt_ols._merging_specification(moments, given, kwargs), intercept, ridge) %}
  {% set spec = dbt_ols._with_batch_errors(dbt_ols._with_order(spec, order_by, window), moments, cluster, lags, df) %}

  {% set batches, made = dbt_ols._read_units(spec, moments) %}
  {% set sums = dbt_ols._merge(spec, batches) %}
  {% set sums = dbt_ols._over_windows(spec, sums) if spec.runs_over else sums %}
  {% set summary = dbt_ols._summarise(spec, dbt_ols._solve(spec, dbt_ols._centre(sums)), has_rows=false) %}

  {% set layout = dbt_ols._long_text(dbt_ols._records_text(dbt_ols._fit_records(spec, spec.row_groups))) %}
  {% set tested = dbt_ols._batch_inference(spec, batches, summary) if spec.is_robust
    else dbt_ols._classical_inference(spec, summary) %}
  {% set inference = dbt_ols._join(tested, made, 'with_records') %}
  {% do return(dbt_ols._fit_table(spec, inference, {'names': layout ~ ' || records', 'is_weighted': 'is_weighted'})) %}
{% endmacro %}
