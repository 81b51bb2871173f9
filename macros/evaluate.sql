{#-
  How well a fit predicts each group of `data`, unweighted.

    R² = 1 − Σe² / Σ(y − ȳ)², uncentred without an intercept
-#}
{% macro evaluate(fit, data, y=none, x=none, group_by=[], categorical={}, weights=none, level=0.95) %}
  {% if dbt_ols._stand_in() %}{% do return(dbt_ols._stand_in()) %}{% endif %}
  {% set given = dict(y=y, x=x, group_by=group_by, categorical=categorical, weights=weights) %}
  {% set spec = dbt_ols._reader_specification('evaluate', fit, given, kwargs, only_if_given=['weights']) %}

  {% set scored, data_check, model = dbt_ols._score(spec, fit, data, dbt_ols._level('evaluate', level)) %}
  {% set totals = dbt_ols._error_totals(spec, scored, model.figures) %}
  {% do return(dbt_ols._finish(
    spec, totals, dbt_ols._error_figures(totals), spec.groups, where=data_check.where, also_reads=[data_check.name]
  )) %}
{% endmacro %}
