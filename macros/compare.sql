{#-
  One row per group and pair of levels of the category `by`, and per level of the category `within`:
  the average prediction at each, the t test of their difference, and the lift.
-#}
{% macro compare(fit, by, pairs='reference', adjust='holm', level=0.95, within=none, scale=none) %}
  {% if dbt_ols._stand_in() %}{% do return(dbt_ols._stand_in()) %}{% endif %}
  {% set category = dbt_ols._named_predictor('compare', 'by', by, is_required=true) %}
  {% set segment = dbt_ols._named_predictor('compare', 'within', within) %}
  {% if segment and segment.part == category.part %}
    {% do dbt_ols._refuse('compare', 'within', within, 'Name another category than `by`, or leave it out.') %}
  {% endif %}
  {% set pairs = dbt_ols._choice('compare', 'pairs', pairs, ['reference', 'all']) %}
  {% set scale = none if scale is none else dbt_ols._choice('compare', 'scale', scale, ['linear', 'log']) %}
  {% set spec = dbt_ols._question_specification('compare', fit, kwargs, ['within_level'] if segment else []) %}

  {% set checks = dbt_ols._category_checks(spec, category) + dbt_ols._category_checks(spec, segment) %}
  {% set model = dbt_ols._ask_about_terms(spec, fit, checks, dbt_ols._predictor_facts() ~ 'is_absorbed log_base') %}
  {% set segments, settings, label = dbt_ols._each_level(model, segment) %}
  {% set paired = dbt_ols._level_pairs(segments, category, pairs, settings) %}
  {% set tested, columns = dbt_ols._test_combination(paired, dbt_ols._level('compare', level)) %}
  {% set lifted, lifts = dbt_ols._with_lift(tested, scale) %}

  {#- These are found before the adjustment, so that it sorts rows without lists. -#}
  {% set figures = dict(
    lifts, compared_level='label[own]', reference_level='label[other]',
    reference_mean='case when estimate is not null then other_mean end',
  ) %}
  {% do figures.update({'within_level': label} if segment else {}) %}
  {% set adjusted = dbt_ols._with_adjusted(
    dbt_ols._derive(lifted, 'figures', figures), dbt_ols._adjustment('compare', adjust)
  ) %}
  {% do columns.update(dict(zip(figures | list, figures | list))) %}
  {% do return(dbt_ols._finish(spec, adjusted, dict(
    columns, mean='reference_mean + estimate', p_adjusted='p_adjusted', fit_status='status'
  ))) %}
{% endmacro %}
