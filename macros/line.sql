{#-
  The average prediction with its bands, at `points` even steps over the range of the number `along` and `ahead` of it:
  one line per group and level of the category `by`.
-#}
{% macro line(fit, points=50, ahead=none, level=0.95, along=none, by=none) %}
  {% if dbt_ols._stand_in() %}{% do return(dbt_ols._stand_in()) %}{% endif %}
  {% if not dbt_ols._is_whole(points, 2, 100000) %}
    {% do dbt_ols._refuse('line', 'points', points, 'Use a whole number from 2 to 100000, such as 50.') %}
  {% endif %}
  {% set ahead = none if ahead is none else dbt_ols._span('line', 'ahead', ahead) %}
  {% set category = dbt_ols._named_predictor('line', 'by', by) %}
  {% set spec = dbt_ols._question_specification('line', fit, kwargs, ['level'] if category else []) %}
  {% set part, checks = dbt_ols._line_axis(spec, dbt_ols._named_predictor('line', 'along', along), ahead) %}

  {% set model = dbt_ols._ask_about_terms(
    spec, fit, checks + dbt_ols._category_checks(spec, category, part),
    dbt_ols._predictor_facts() ~ 'is_absorbed input_kind constant_1 constant_2 constant_3',
  ) %}
  {% set banded = dbt_ols._with_bands(dbt_ols._bare_specification('line'), model, dbt_ols._level('line', level)) %}
  {% set levels, settings, label = dbt_ols._each_level(banded, category) %}
  {% set drawn, columns = dbt_ols._with_points(dbt_ols._grid(levels, part, points | int, ahead), settings) %}
  {% do columns.update({'level': label} if category else {}) %}
  {% set time = 'case when is_time then from_micros(cast(round(x * DAY) as bigint)) end' %}
  {% do return(dbt_ols._finish(spec, drawn, dict(columns, x='x', x_time=time, fit_status='status'))) %}
{% endmacro %}
