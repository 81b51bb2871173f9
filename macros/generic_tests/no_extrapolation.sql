{% test no_extrapolation(model, prefix='') %}
  {{ dbt_ols._failing_rows(model, ['not ' ~ dbt_ols._identifier(dbt_ols._engine(), prefix ~ 'is_extrapolation')]) }}
{% endtest %}
