{#-
  The rows of `model` where a condition is false or NULL, of those that meet `applies` and have `term`, if given.
  A test of no rows proves nothing, so it fails with one row of NULLs, unless `--empty` is why there are none.
-#}
{% macro _failing_rows(test, model, conditions, term=none, applies='true') %}
  {%- if not execute %}{% do return('') %}{% endif -%}
  {%- set engine = dbt_ols._engine() -%}
  {%- set is_of_term = term is not none -%}
  with _ols_tested as (
    select * from {{ model }}
  ),

  _ols_matched as (
    select *, {{ conditions | select | join(' and ') }} as _ols_passes
    from _ols_tested
    where {{ applies }} {%- if is_of_term %} and term = {{ dbt_ols._literal(term) }} {%- endif %}
  ),

  _ols_always as (
    {{ dbt_ols._known_term_guard(test, engine, term) if is_of_term else 'select 1 as _ols_one' }}
  )

  select {{ engine.star_except.format('_ols_passes, _ols_one') }}
  from _ols_always
  left join _ols_matched on true
  where {{ 'false' if dbt_ols._is_empty_run() else '_ols_passes is not true' }}
{% endmacro %}


{#- A query of one row, or an error if `_ols_tested` has rows and none has `term`. -#}
{% macro _known_term_guard(test, engine, term) %}
  {%- set error = dbt_ols._raise({'verb': test, 'engine': engine}, [
    "`term` is '" ~ term ~ "', and no tested row has that term. Use one of: ", ['terms'], '.',
  ]) -%}
  select 1 as _ols_one
    from (
      select bool_or(term = {{ dbt_ols._literal(term) }}) as is_known, listagg(term, ', ') as terms
      from (select distinct term from _ols_tested order by term) as _ols_terms
    ) as _ols_known
    where {{ dbt_ols._guard([('not is_known', error)]) }}
{%- endmacro %}


{% macro _test_term(test, term) %}
  {% if term is undefined or term is none %}
    {% do dbt_ols._refuse(test, 'term', term, 'Name a term, as the column `term` spells it.') %}
  {% endif %}
  {% do return(term | string) %}
{% endmacro %}


{#- A test's numeric argument as SQL. It may be text: YAML reads 1e-6 as such. -#}
{% macro _test_number(test, argument, value) %}
  {% if not modules.re.match('[-+]?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][-+]?[0-9]+)?$', value | string) %}
    {% do dbt_ols._refuse(test, argument, value, 'Use a number.') %}
  {% endif %}
  {% do return(dbt_ols._double_literal(value)) %}
{% endmacro %}
