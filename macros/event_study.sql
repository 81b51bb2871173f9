{#-
  The effect of a change that units got at different times, by distance from the start. It is Callaway and Sant'Anna's
  estimator, with the units that are not yet treated as controls.
-#}
{% macro event_study(data, y, unit, period, treated, before=4, after=8, group_by=[], pooled=false, level=0.95) %}
  {% if dbt_ols._stand_in() %}{% do return(dbt_ols._stand_in()) %}{% endif %}
  {% set given = dict(y=y, unit=unit, period=period, treated=treated, group_by=group_by) %}
  {% set spec = dbt_ols._event_specification(given, before, after, pooled, level) %}

  {% set panel, groups = dbt_ols._panel(spec, data) %}
  {% set effects = dbt_ols._event_effects(spec, dbt_ols._event_changes(spec, panel), groups) %}
  {% set tested, columns = dbt_ols._t_test(dbt_ols._with_t_critical(effects, spec.level, 'df', 't_critical')) %}

  {% set label = {'phase': "if(distance < 0, 'before', 'after')"} if pooled
    else {'periods_since': 'cast(distance as bigint)'} %}
  {% do return(dbt_ols._finish(
    spec, tested, dict(columns, n_treated='n_treated', fit_status='status', **label), spec.groups
  )) %}
{% endmacro %}
