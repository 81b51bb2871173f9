{#-
  `frame` after a step on a[i,j] for each pivot p in turn. A step computes `divisor`, and then the matrix from `cells`,
  a mapping of cases in which a[i,p] and a[p,j] are the pivot's column.

  On columns, that is two CTEs for each pivot. On lists it is one fold, which reads the pivot's column once for each
  step, since finding a[i,p] in the triangle for every cell is slow.
-#}
{% macro _for_each_pivot(frame, divisor, cells) %}
  {% if frame.listed %}
    {% set matrix = dbt_ols._as_list('i,j', cells).replace('a[i,p]', 'item(pivot_column, i)')
      .replace('a[p,j]', 'item(pivot_column, j)') %}
    {% set swept = 'fold_list{a = a, p in one_to(y - 1): let{divisor = ' ~ divisor ~ ':
      let{pivot_column = list{i: a[i,p]}: ' ~ matrix ~ '}}}' %}
    {% do return(dict(dbt_ols._derive(frame, 'swept', {'a': swept}), columns=frame.columns)) %}
  {% endif %}

  {% set last = namespace(frame=frame) %}
  {% for p in range(1, frame.size + 1) %}
    {% set own = modules.re.sub('\\bp\\b', p | string, divisor) %}
    {% set pivoted = dbt_ols._derive(last.frame, 'pivot', {'divisor': own}) %}
    {% set last.frame = dbt_ols._derive(pivoted, 'swept', {'a[i,j]': cells}, drop=['divisor'], pivot=p) %}
  {% endfor %}
  {% do return(last.frame) %}
{% endmacro %}
