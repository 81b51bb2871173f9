{#-
  The fitted line of one numeric predictor, with its bands, at `points` even steps over its range and `ahead` of it.
-#}
{% macro line(fit, points=50, ahead=none, level=0.95) %}
  {% if dbt_ols._stand_in() %}{% do return(dbt_ols._stand_in()) %}{% endif %}
  {% set spec = dbt_ols._question_specification('line', fit, kwargs) %}
  {% if not dbt_ols._is_whole(points, 2, 100000) %}
    {% do dbt_ols._refuse('line', 'points', points, 'Use a whole number from 2 to 100000, such as 50.') %}
  {% endif %}

  {% set grid = dbt_ols._grid(spec, fit, points | int, none if ahead is none else dbt_ols._span(
    'line', 'ahead', ahead
  ), level) %}
  {% set banded, columns = dbt_ols._prediction_columns(dbt_ols._with_prediction(
    dbt_ols._bare_specification('line'), grid
  )) %}
  {% set time = spec.engine.from_micros.time.format('cast(round(value[1] * DAY) as bigint)') %}
  {% do return(dbt_ols._finish(spec, banded, dict(
    columns, x='value[1]', x_time='case when is_time then ' ~ time ~ ' end', fit_status='status',
  ))) %}
{% endmacro %}
