{#-
  One row per group and pair of levels of the category `by`: their means with the other terms at theirs, the t test of
  the difference, and the lift. Its interval is the delta method's, from the gradient (z − ratio·z₀) / reference_mean.
-#}
{% macro compare(fit, by, pairs='reference', adjust='holm', level=0.95) %}
  {% if dbt_ols._stand_in() %}{% do return(dbt_ols._stand_in()) %}{% endif %}
  {% set spec = dbt_ols._question_specification('compare', fit, kwargs) %}
  {% set id = dbt_ols._expression('compare', 'by', by).id %}

  {% set model = dbt_ols._with_entries(spec, dbt_ols._ask(spec, fit, level, dbt_ols._category_checks(spec, id, by))) %}
  {% set paired = dbt_ols._level_pairs(spec, model, id, dbt_ols._choice(
    'compare', 'pairs', pairs, ['reference', 'all']
  )) %}
  {% set differences = dbt_ols._derive(paired, 'differences', dbt_ols._difference()) %}
  {% set tested, columns = dbt_ols._t_test(dbt_ols._where_known(differences)) %}
  {#- Last, so that it sorts rows without lists. -#}
  {% set adjusted = dbt_ols._with_adjusted(dbt_ols._with_lift(tested), dbt_ols._adjustment('compare', adjust)) %}
  {% do return(dbt_ols._finish(spec, adjusted, dict(
    columns,
    compared_level='own_label', reference_level='other_label',
    mean='reference_mean + estimate', reference_mean='reference_mean', p_adjusted='p_adjusted',
    lift='lift', lift_low='lift - lift_width', lift_high='lift + lift_width', fit_status='status',
  ))) %}
{% endmacro %}
