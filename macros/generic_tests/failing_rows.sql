{#-
  The rows of `model` where a condition is false or NULL, of those that meet `applies` and have `term`, if given.
  A test of no rows proves nothing, so it fails with one row of NULLs, unless `--empty` is why there are none.
-#}
{% macro _failing_rows(test, model, conditions, term=none, applies='true') %}
  {%- if not execute %}{% do return('') %}{% endif -%}
  {%- set is_tested = applies ~ ('' if term is none else ' and ' ~ dbt_ols._has_term(term)) -%}
  with _ols_tested as (
    select * from {{ model }}
  ),

  _ols_always as (
    {{ 'select 1 as _ols_one' if term is none else dbt_ols._known_term_guard(test, term) }}
  )

  select _ols_matched.*
  from _ols_always
  left join (select * from _ols_tested where {{ is_tested }}) as _ols_matched on true
  where {{ 'false' if dbt_ols._is_empty_run() else '(' ~ conditions | select | join(' and ') ~ ') is not true' }}
{% endmacro %}


{% macro _has_term(term) %}
  {% do return(dbt_ols._sql_on('term = ' ~ dbt_ols._literal(term), ['term'])) %}
{% endmacro %}


{#- A query of one row, or an error if `_ols_tested` has rows and none has `term`. -#}
{% macro _known_term_guard(test, term) %}
  {%- set error = dbt_ols._raise({'verb': test}, [
    "`term` is '" ~ term ~ "', and no tested row has that term. Use one of: ", ["join_text(sorted(terms), ', ')"], '.',
  ]) -%}
  select 1 as _ols_one
    from (
      select bool_or({{ dbt_ols._has_term(term) }}) as is_known, array_agg(distinct term) as terms from _ols_tested
    ) as _ols_known
    where {{ dbt_ols._sql_on(dbt_ols._guard([('not is_known', error)]), ['is_known', 'terms']) }}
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
