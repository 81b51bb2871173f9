{#-
  The sweep, and with more than one term `dependency`: what each lost term is in terms of the kept ones.

  It is NULL, or for each lost term a vector v over the terms with X·v = 0, end to end in one list. The vector has −1
  for that term and its coefficients on the others. A coefficient that explains no more than rounding is made 0,
  and a term that then depends on no other has no vector.

  A group that loses a term is always solved again from its rows, so only a solution that `is_last` needs the list.
-#}
{% macro _sweep_with_dependency(spec, equations, is_last) %}
  {% do dbt_ols._stage(equations, 'a[i,j] scale[i] squares[i] is_skipped[k]') %}
  {% if spec.terms | length == 1 %}
    {% do return(dbt_ols._sweep(equations, spec.is_ridge)) %}
  {% elif not is_last %}
    {% set swept = dbt_ols._sweep(equations, spec.is_ridge) %}
    {% do return(dbt_ols._derive(swept, 'independent', {'dependency': 'cast(null as list_of_doubles)'})) %}
  {% endif %}

  {% set is_lost = 'a[n,n] > 0 and not is_skipped[n]' %}
  {% set rounding = 'ROUNDING * scale[n] + ' ~ dbt_ols._value_rounding('squares[n]') %}
  {% set matters = 'a[m,m] < 0 and abs(a[m,n]) > sqrt(abs(a[m,m])) * sqrt(' ~ rounding ~ ')' %}
  {% set vector = 'list{m: case when m = n then -1e0 when ' ~ matters ~ ' then a[m,n] else 0e0 end}' %}
  {% set vectors = 'chain{n: if(' ~ is_lost ~ ' and any{m: ' ~ matters ~ '}, ' ~ vector ~ ', zeros(0))}' %}
  {% set cleared = dbt_ols._derive(dbt_ols._sweep(equations, spec.is_ridge, keeps_lost=true), 'dependencies', {
    'dependency': 'case when any{n: ' ~ is_lost ~ '} then ' ~ vectors ~ ' end',
    'a[i,j]': 'if(greatest(a[i,i], a[j,j]) > LARGEST_DOUBLE, 0e0, a[i,j])',
  }) %}
  {% do return(dbt_ols._gives(cleared, 'a[i,j] dependency')) %}
{% endmacro %}
