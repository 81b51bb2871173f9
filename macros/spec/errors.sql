{#- Stops compilation at a wrong call. -#}
{% macro _refuse(verb, argument, value, remedy) %}
  {#- A list prints its items as they are typed, text in quotes. -#}
  {% set shown = 'missing' if value is undefined else ([value] | string)[1:-1] %}
  {% set brief = shown if shown | length <= 500 else shown[:500] ~ '...' %}
  {% do exceptions.raise_compiler_error('dbt_ols.' ~ verb ~ ': `' ~ argument ~ '` is ' ~ brief ~ '. ' ~ remedy) %}
{% endmacro %}


{#- SQL that stops the query. The message is a list of text and of SQL, each in a list of its own: ['x is ', ['x']]. -#}
{% macro _raise(spec, message) %}
  {% set parts = [] %}
  {% for part in ['dbt_ols.' ~ spec.verb ~ ': ' ~ message[0]] + message[1:] %}
    {% do parts.extend(
      dbt_ols._short_literals(part) if part is string else ['as_text(' ~ part[0] ~ ')']
    ) %}
  {% endfor %}
  {% do return('raise(' ~ parts | join(', ') ~ ')') %}
{% endmacro %}


{#- A condition that is true, or stops the query. A check is (SQL that finds a fault, `_raise` SQL). -#}
{% macro _guard(checks) %}
  {% set branches = [] %}
  {% for fault, error in checks %}
    {% do branches.append('when ' ~ fault ~ ' then fails(' ~ error ~ ')') %}
  {% endfor %}
  {% do return('holds(case ' ~ branches | join(' ') ~ ' else true end)' if checks else 'true') %}
{% endmacro %}
