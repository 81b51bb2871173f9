{#-
  Each row of `data` with its prediction and two bands, where `spread` is the variance of the prediction:

    conf = predicted ± t·sqrt(spread)      pred = predicted ± t·sqrt(spread + sigma² / w)
-#}
{% macro predict(fit, data, x=none, group_by=[], categorical={}, weights=none, level=0.95, prefix='') %}
  {% if dbt_ols._stand_in() %}{% do return(dbt_ols._stand_in()) %}{% endif %}
  {% set given = dict(x=x, group_by=group_by, categorical=categorical, weights=weights) %}
  {% set spec = dbt_ols._reader_specification('predict', fit, given, kwargs, only_if_given=['y', 'weights']) %}

  {% set added = dbt_ols._added_names('predict', prefix) %}
  {% set scored, data_check, model = dbt_ols._score(spec, fit, data, dbt_ols._level('predict', level), added) %}
  {% set banded, columns = dbt_ols._prediction_columns(scored, dbt_ols._is_outside(spec)) %}
  {% do return(dbt_ols._scored_table(spec, banded, data_check, columns, prefix)) %}
{% endmacro %}
