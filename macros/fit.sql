{#- Least squares for each group of `data`: one row per group, with the `_model` that the other verbs read. -#}
{% macro fit(
  data, y, x, group_by=[], intercept=true, weights=none, categorical={},
  std_errors='classical', cluster=none, ridge=none
) %}
  {% if not execute %}{% do return('(select 1)') %}{% endif %}
  {% set spec = dbt_ols._specification('fit', x, group_by, categorical, y, weights) %}
  {% set spec = dbt_ols._with_fit_options(spec, intercept, ridge, std_errors, cluster) %}

  {% set rows = dbt_ols._rows(spec, spec.terms, dbt_ols._relation('fit', 'data', data)) %}
  {% set summary = dbt_ols._summarise(spec, dbt_ols._least_squares(spec, rows)) %}
  {% if spec.is_robust %}
    {% set inference = dbt_ols._robust_inference(spec, rows, summary) %}
  {% else %}
    {% set inference = dbt_ols._classical_inference(spec, summary) %}
  {% endif %}
  {% do return(dbt_ols._fit_table(spec, inference)) %}
{% endmacro %}
