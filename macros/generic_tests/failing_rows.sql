{#- The rows of `model`, or of one term, where a condition is false or NULL. If none matches, one row of NULLs. -#}
{% macro _failing_rows(model, conditions, term=none) %}
  {%- set engine = dbt_ols._engine() -%}
  with _ols_matched as (
    select *, {{ conditions | select | join(' and ') }} as _ols_passes
    from {{ model }}
    {%- if term is not none %}
    where term = {{ dbt_ols._literal(engine, term | string) }}
    {%- endif %}
  )

  select {{ engine.star_except.format('_ols_passes, _ols_one') }}
  from (select 1 as _ols_one) as _ols_always
  left join _ols_matched on true
  where _ols_passes is not true
{% endmacro %}


{#- A test's numeric argument as SQL. It may be text: YAML reads 1e-6 as such. -#}
{% macro _test_number(test, argument, value) %}
  {% if not modules.re.fullmatch('[-+]?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][-+]?[0-9]+)?', value | string) %}
    {% do dbt_ols._refuse(test, argument, value, 'Use a number.') %}
  {% endif %}
  {% do return(dbt_ols._double_literal(value)) %}
{% endmacro %}
