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
  {% set spec = dict(
    dbt_ols._question_specification('compare', fit, kwargs), extra_columns=['within_level'] if segment else []
  ) %}

  {% set checks = dbt_ols._category_checks(spec, category) + dbt_ols._category_checks(spec, segment) %}
  {% set model = dbt_ols._ask_about_terms(spec, fit, checks, dbt_ols._predictor_facts() ~ 'is_absorbed log_base') %}
  {% set segments, settings, label = dbt_ols._each_level(model, segment) %}
  {% set paired = dbt_ols._level_pairs(segments, category, pairs, settings) %}
  {% set tested, columns = dbt_ols._test_combination(paired, dbt_ols._level('compare', level)) %}
  {% set lifted, lifts = dbt_ols._with_lift(tested, scale) %}

  {#- The labels are taken first, so that the adjustment sorts rows without lists. -#}
  {% set labelled = dbt_ols._derive(lifted, 'labels', dict(
    lifts, compared_level='label[own]', reference_level='label[other]', **({'within_level': label} if segment else {})
  )) %}
  {% for name in ['compared_level', 'reference_level', 'p_adjusted'] + lifts | list + spec.extra_columns %}
    {% do columns.update({name: name}) %}
  {% endfor %}
  {% do return(dbt_ols._finish(spec, dbt_ols._with_adjusted(labelled, dbt_ols._adjustment('compare', adjust)), dict(
    columns,
    mean='other_mean + estimate', reference_mean='case when estimate is not null then other_mean end', fit_status='status',
  ))) %}
{% endmacro %}
