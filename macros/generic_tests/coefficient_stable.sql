{#- A group that has no standard error in `compare_to`, such as a new one, cannot have moved and is not tested. -#}
{% test coefficient_stable(model, compare_to, term, max_z=4, group_by=none) %}
  {% set term = dbt_ols._test_term('coefficient_stable', term) %}
  {% set limit = dbt_ols._test_number('coefficient_stable', 'max_z', max_z) %}
  {% if max_z | float <= 0 %}
    {% do dbt_ols._refuse('coefficient_stable', 'max_z', max_z, 'Use a number above 0, such as 4.') %}
  {% endif %}
  {% if compare_to is undefined or compare_to is none %}
    {% set remedy = "Pass another table of coefficients, such as ref('last_year')." %}
    {% do dbt_ols._refuse('coefficient_stable', 'compare_to', compare_to, remedy) %}
  {% endif %}
  {% if not execute %}{% do return('') %}{% endif %}
  {% set groups = dbt_ols._columns_before_term(model) if group_by is none else group_by %}
  {% set paired = dbt_ols._with_compared_estimates(model, compare_to, term, [groups] if groups is string else groups) %}

  {% set chance = limit ~ ' * sqrt(std_error * std_error + compared_std_error * compared_std_error)' %}
  {#- Two perfect fits have no standard errors, and still differ by rounding. -#}
  {% set condition = 'abs(estimate - compared_estimate) <= ' ~ chance ~ ' + 1e-9 * abs(estimate)' %}
  {{ dbt_ols._failing_rows('coefficient_stable', paired, [condition], term, applies='compared_std_error is not null') }}
{% endtest %}


{#- `model`, with the estimate and standard error of `term` that `compare_to` has for each row's group. -#}
{% macro _with_compared_estimates(model, compare_to, term, groups) %}
  {%- set keys = ['term'] -%}
  {%- for name in groups %}{% do keys.append(dbt_ols._identifier(name)) %}{% endfor -%}
  {%- set error = dbt_ols._raise({'verb': 'coefficient_stable'}, [
    '`compare_to` has ', ['_ols_copies'], ' rows for one ' ~ (groups | list + ['term']) | join(' and ')
    ~ '. Keep one, such as the current row of a snapshot, or name every group column in `group_by`.',
  ]) -%}
  (
    select tested.*, compared.estimate as compared_estimate, compared.std_error as compared_std_error
    from (select * from {{ model }}) as tested
    left join (
      select *
      from (select *, count(*) over (partition by {{ keys | join(', ') }}) as _ols_copies from {{ compare_to }}) as c
      where {{ dbt_ols._has_term(term) }} and {{ dbt_ols._sql_on(dbt_ols._guard([('_ols_copies > 1', error)])) }}
    ) as compared
      on {% for key in keys %}{{ ' and ' if not loop.first }}{{ dbt_ols._is_same('tested.' ~ key, 'compared.' ~ key) }}
      {%- endfor %}
  ) as _ols_paired
{%- endmacro %}


{#- `coefficients` puts the groups first. A command that only compiles may find no table to ask. -#}
{% macro _columns_before_term(model) %}
  {% if flags.WHICH in ['compile', 'generate', 'docs'] %}{% do return([]) %}{% endif %}
  {% set names = run_query('select * from ' ~ model ~ ' limit 0').column_names | list %}
  {% set lowered = names | map('lower') | list %}
  {% do return(names[:lowered.index('term')] if 'term' in lowered else []) %}
{% endmacro %}
