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
  {% set divided = 'a[i,j] / if(divisor > LARGEST_DOUBLE, 1e0, divisor)' if keeps_lost else 'a[i,j] / divisor' %}
  {% do return(dbt_ols._for_each_pivot(frame, pivot, {
    'p,p': 'if(divisor > LARGEST_DOUBLE, divisor, -1 / divisor)' if keeps_lost else '-1 / divisor',
    'i,p': divided,
    'p,j': divided,
    'i,j': 'a[i,j] - a[i,p] * a[p,j] / divisor',
  })) %}
{% endmacro %}
