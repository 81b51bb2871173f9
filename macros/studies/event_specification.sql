{#- The arguments of `event_study`, checked: y, unit, period, treated, groups, level, before, after and pooled. -#}
{% macro _event_specification(given, before, after, pooled, level) %}
  {% set verb = 'event_study' %}
  {% set spec = dbt_ols._bare_specification(verb) %}
  {% for name in ['y', 'unit', 'period', 'treated'] %}
    {% do spec.update({name: dbt_ols._expression(verb, name, given[name])}) %}
  {% endfor %}
  {% for name, value in [('before', before), ('after', after)] if not dbt_ols._is_whole(value, 0, 1000) %}
    {% do dbt_ols._refuse(verb, name, value, 'Use a whole number of periods, from 0 to 1,000.') %}
  {% endfor %}
  {% if pooled is not boolean %}
    {% do dbt_ols._refuse(verb, 'pooled', pooled, 'Use true or false, without quotes.') %}
  {% endif %}

  {% set options = [
    ('unit', spec.unit.text), ('period', spec.period.text), ('treated', spec.treated.text),
    ('before', before | int), ('after', after | int), ('pooled', pooled),
  ] %}
  {% do return(dict(
    spec,
    groups=dbt_ols._study_groups(verb, given.group_by), level=dbt_ols._level(verb, level),
    before=before | int, after=after | int, pooled=pooled, options=options,
  )) %}
{% endmacro %}


{#- A study's groups, of which none may be named like one of its own columns. -#}
{% macro _study_groups(verb, group_by) %}
  {% set groups = dbt_ols._groups(verb, 'group_by', group_by) %}
  {% for group in groups if group.name | lower in dbt_ols._output_columns()[verb] %}
    {% set remedy = "'{0}' is an output column of {1}. Rename it, as in {{'my_{0}': '{0}'}}." %}
    {% do dbt_ols._refuse(verb, 'group_by', group_by, remedy.format(group.name, verb)) %}
  {% endfor %}
  {% do return(groups) %}
{% endmacro %}
