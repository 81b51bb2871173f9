{#-
  One step of iterative refinement, from residuals that are free of cancellation:

    step = (X'X + Λ)⁻¹·(X'e − Λ·slope)      slope += step      rss = e'e − step'·(X'e + Λ·slope)

  In: the rows, and solved groups.   Out: those that meet `where`, with a better slope[k], intercept and rss.
-#}
{% macro _refine(spec, rows, groups, where) %}
  {% set w = dbt_ols._times_weight(spec) %}
  {% set coarse = dbt_ols._computed_once(dbt_ols._coarse_fit(groups, where)) %}
  {% set sums = dbt_ols._sum_rows(dbt_ols._exact_residuals(rows, coarse), {
    'e_total': 'exact_sum(' ~ w ~ 'e)',
    'e_squares': 'exact_sum(' ~ w ~ 'e * e)',
    'e_products[k]': 'exact_sum(' ~ w ~ 'e * gap[k])',
  }) %}

  {% set e_mean = 'e_total / weight' if spec.intercept else '0e0' %}
  {% set centred = dbt_ols._derive(dbt_ols._join(coarse, sums, 'revisited'), 'gradient', {
    'e_mean': e_mean,
    'xe[k]': 'e_products[k] - e_total * (anchor[k] - origin[k] + offset[k])',
  }) %}
  {% set stepped = dbt_ols._derive(centred, 'stepped', {
    'step[k]': '-sum{m: a[k,m] * ' ~ ('(xe[m] - penalty[m] * coarse[m])' if spec.is_ridge else 'xe[m]') ~ '}',
  }) %}
  {% set pull = ' + penalty[m] * (coarse[m] + step[m])' if spec.is_ridge else '' %}
  {% do return(dbt_ols._derive(stepped, 'refined', {
    'slope[k]': 'coarse[k] + step[k]',
    'intercept': 'origin[y] - sum{m: coarse[m] * origin[m]} + (level + e_mean - sum{m: step[m] * mean[m]})'
      if spec.intercept else 'intercept',
    'rss': 'e_squares - e_total * e_mean - sum{m: step[m] * (xe[m]' ~ pull ~ ')}',
  })) %}
{% endmacro %}


{#-
  The fit, rounded so that residuals can be computed exactly (Rump, Ogita and Oishi's splitting).

  (v + c) − c rounds v to c's last place. With unit[i] a power of two near a column's spread, values are
  cut at 2⁻²²·unit[i], and slopes so that every product falls on one grid, where sums do not round.

  Out: cutter[i]; origin[i] and coarse[k], the rounded means and slopes; level, the mean residual about them.
-#}
{% macro _coarse_fit(groups, where) %}
  {% set unit = 'pow(2, ceil(log2({} / weight + 1e-200) / 2))' %}
  {% set units = dbt_ols._derive(groups, 'units', {
    'cutter[i]': dbt_ols._double_literal(1.5 * 2 ** 30) ~ ' * ' ~ unit.format('scale[i]'),
    'top': dbt_ols._double_literal(2.25 * 2 ** 56) ~ ' * ' ~ unit.format('magnitude'),
  }, where=where) %}
  {% set rounded = dbt_ols._derive(units, 'rounded', {
    'origin[i]': '(anchor[i] + cutter[i]) - cutter[i]',
    'coarse[k]': '(slope[k] + top / cutter[k]) - top / cutter[k]',
  }) %}
  {% do return(dbt_ols._derive(rounded, 'coarse_fit', {
    'level': '(anchor[y] - origin[y] + offset[y]) - sum{m: coarse[m] * (anchor[m] - origin[m] + offset[m])}',
  })) %}
{% endmacro %}


{#- Out: the rows of `coarse`'s groups, with gap[k] from the origin and e, the residual of the coarse fit. -#}
{% macro _exact_residuals(rows, coarse) %}
  {% set joined = dbt_ols._rows_of(rows, coarse, ['cutter', 'origin', 'coarse', 'level']) %}
  {% set cut = dbt_ols._derive(joined, 'cut', {'head[i]': '(value[i] + cutter[i]) - cutter[i]'}) %}
  {% do return(dbt_ols._derive(cut, 'residuals', {
    'gap[k]': 'value[k] - origin[k]',
    'e': '((head[y] - origin[y]) - sum{m: coarse[m] * (head[m] - origin[m])} - level)
      + ((value[y] - head[y]) - sum{m: coarse[m] * (value[m] - head[m])})',
  })) %}
{% endmacro %}
