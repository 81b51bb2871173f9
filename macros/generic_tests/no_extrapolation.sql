{% test no_extrapolation(model, prefix='') %}
  {% if not execute %}{% do return('') %}{% endif %}
  {% set flag = dbt_ols._identifier(prefix ~ 'is_extrapolation') %}
  {{ dbt_ols._failing_rows('no_extrapolation', model, ['not ' ~ flag]) }}
{% endtest %}
