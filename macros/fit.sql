{#- Least squares for each group of `data`: one row per group, with the `_model` that the other verbs read. -#}
{% macro fit(
  data, y, x, group_by=[], intercept=true, weights=none, categorical={}, std_errors='classical', cluster=none,
  ridge=none, absorb=[], frequency=none, order_by=none, lags=none, df='effective', interactions=[], curves={},
  reference={}
) %}
  {% set given = dict(
    y=y, x=x, group_by=group_by, categorical=categorical, weights=weights, frequency=frequency, absorb=absorb,
    std_errors=std_errors, cluster=cluster, order_by=order_by, interactions=interactions, curves=curves,
    reference=reference,
  ) %}
  {% do dbt_ols._refuse_other_arguments('fit', kwargs, given | list + ['intercept', 'ridge', 'lags', 'df']) %}
  {% do dbt_ols._announce('fit', given) %}
  {% if dbt_ols._stand_in() %}{% do return(dbt_ols._stand_in()) %}{% endif %}
  {% set given = dbt_ols._with_levels_looked_up('fit', data, given) %}
  {% set spec = dbt_ols._with_fit_options(dbt_ols._specification('fit', given), intercept, ridge) %}
  {% set spec = dbt_ols._with_std_errors(spec, std_errors, cluster, order_by, lags, df) %}

  {% set rows = dbt_ols._rows(spec, data) %}
  {% set solution, effects = dbt_ols._absorbed_least_squares(spec, rows) if spec.absorb
    else (dbt_ols._least_squares(spec, rows), none) %}
  {% set summary = dbt_ols._summarise(spec, solution) %}
  {% set inference = dbt_ols._robust_inference(spec, rows, summary, effects) if spec.is_robust
    else dbt_ols._classical_inference(spec, summary) %}
  {% do return(dbt_ols._fit_table(spec, dbt_ols._with_stored_effects(spec, inference, effects), {
    'names': dbt_ols._names_from_rows(spec, dbt_ols._fit_records(spec, spec.groups)),
    'is_weighted': 'true' if spec.weights else 'false',
  })) %}
{% endmacro %}
