{#-
  The sweep operator on each term's pivot in turn: the one solver.

      a = | X'X  X'y |   becomes   | −(X'X)⁻¹   b   |
          |  ·   y'y |             |     ·     RSS  |

  A pivot is what is left of its term after regression on the earlier ones, with coefficients a[m,p].
  If that is no more than the noise those terms bring, the pivot is infinite. The term's row and column
  then become zero and nothing else changes, which is the fit without it.
  A penalty is added to the pivot, and keeps its term.

  With `keeps_lost`, such a term's row and column keep its coefficients, and its diagonal becomes infinite.
-#}
{% macro _sweep(frame, is_penalised=false, keeps_lost=false) %}
  {% do dbt_ols._stage(frame, 'a[i,j] noise[k] is_skipped[k]' ~ (' penalty[k]' if is_penalised else '')) %}
  {% set brought = 'a[m,p] * a[m,p] * noise[m]' %}
  {% set noise = 'noise[p] + sum{m < p: ' ~ ('if(a[m,m] < 0, ' ~ brought ~ ', 0e0)' if keeps_lost else brought) ~ '}' %}
  {% set remainder = 'a[p,p] + penalty[p]' if is_penalised else 'a[p,p]' %}
  {% set lost = "cast('inf' as double)" %}
  {% set pivot = 'if(not is_skipped[p] and {0} > {1}, {0}, {2})'.format(
    remainder, noise, 'if(not is_skipped[p] and penalty[p] > 0, {}, {})'.format(noise, lost) if is_penalised else lost
  ) %}
  {% set sweep = dbt_ols._sweep_list if frame.listed else dbt_ols._sweep_columns %}
  {% do return(sweep(frame, pivot, keeps_lost)) %}
{% endmacro %}


{#- The matrix after one turn. `at_i` and `at_j` are how the pivot's column is read. -#}
{% macro _swept_cells(at_i, at_j, keeps_lost) %}
  {% set divided = 'a[i,j] / if(divisor > LARGEST_DOUBLE, 1e0, divisor)' if keeps_lost else 'a[i,j] / divisor' %}
  {% do return({
    'p,p': 'if(divisor > LARGEST_DOUBLE, divisor, -1 / divisor)' if keeps_lost else '-1 / divisor',
    'i,p': divided,
    'p,j': divided,
    'i,j': 'a[i,j] - ' ~ at_i ~ ' * ' ~ at_j ~ ' / divisor',
  }) %}
{% endmacro %}


{#- Two CTEs per term: its pivot, then the swept matrix. -#}
{% macro _sweep_columns(frame, pivot, keeps_lost) %}
  {% set cells = dbt_ols._swept_cells('a[i,p]', 'a[p,j]', keeps_lost) %}
  {% set last = namespace(frame=frame) %}
  {% for p in range(1, frame.size + 1) %}
    {% set divisor = modules.re.sub('\\bp\\b', p | string, pivot) %}
    {% set pivoted = dbt_ols._derive(last.frame, 'ready', {'divisor': divisor}) %}
    {% set last.frame = dbt_ols._derive(pivoted, 'swept', {'a[i,j]': cells}, drop=['divisor'], pivot=p) %}
  {% endfor %}
  {% do return(last.frame) %}
{% endmacro %}


{#-
  A fold over the pivots.
  The pivot's column is read once per step: finding a[i,p] in the triangle for every cell is slow.
-#}
{% macro _sweep_list(frame, pivot, keeps_lost) %}
  {% set cells = dbt_ols._swept_cells('item(pivot_column, i)', 'item(pivot_column, j)', keeps_lost) %}
  {% set matrix = dbt_ols._as_list('i,j', cells) %}
  {% set swept = 'fold_list{a = a, p in one_to(y - 1): let{divisor = ' ~ pivot ~ ':
    let{pivot_column = list{i: a[i,p]}: ' ~ matrix ~ '}}}' %}
  {% do return(dict(dbt_ols._derive(frame, 'swept', {'a': swept}), columns=frame.columns)) %}
{% endmacro %}
