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
  {% do spec.update({'groups': dbt_ols._groups(verb, 'group_by', given.group_by)}) %}
  {% do dbt_ols._refuse_own_names(spec) %}
  {% do return(dict(
    spec, level=dbt_ols._level(verb, level), before=before | int, after=after | int, pooled=pooled, options=options
  )) %}
{% endmacro %}


{#- No group of a study may be named like one of its own columns. -#}
{% macro _refuse_own_names(spec) %}
  {% for name in spec.groups | map(attribute='name') if name | lower in dbt_ols._output_columns()[spec.verb] %}
    {% set remedy = "That is an output column. Rename it, as in {'my_" ~ name ~ "': '" ~ name ~ "'}." %}
    {% do dbt_ols._refuse(spec.verb, 'group_by', name, remedy) %}
  {% endfor %}
{% endmacro %}
