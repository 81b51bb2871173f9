{#-
  One step of iterative refinement, from residuals that are free of cancellation:

    step = (X'X + Λ)⁻¹·(X'e − Λ·slope)      slope += step      rss = e'e − step'·(X'e + Λ·slope)

  In: the rows, and solved groups.
  Out: those that meet `where`, with a better slope[k], intercept and rss; and `_coarse_fit`'s columns,
  which hold the fit to more digits than one DOUBLE.
-#}
{% macro _refine(spec, rows, groups, where) %}
  {% set w = dbt_ols._times_weight(spec) %}
  {% set coarse = dbt_ols._computed_once(dbt_ols._coarse_fit(groups, where)) %}
  {% set sums = dbt_ols._sum_rows(dbt_ols._exact_residuals(rows, coarse, is_few=true), {
    'n_again': 'count(mask)',
    'e_total': 'exact_sum(' ~ w ~ 'e)',
    'e_squares': 'exact_sum(' ~ w ~ 'e * e)',
    'e_products[k]': 'exact_sum(' ~ w ~ 'e * gap[k])',
  }) %}

  {% set gradient = dbt_ols._derive(dbt_ols._with_later_sums(spec, coarse, sums), 'gradient', {
    'e_mean': 'e_total / weight' if spec.intercept else '0e0',
    'xe[k]': 'e_products[k] - e_total * shift[k]',
    'origin_head[i]': '(origin[i] + reach * cutter[i]) - reach * cutter[i]',
  }) %}
  {% set stepped = dbt_ols._derive(gradient, 'stepped', {
    'step[k]': '-sum{m: a[k,m] * ' ~ ('(xe[m] - penalty[m] * slope[m])' if spec.is_ridge else 'xe[m]') ~ '}',
  }) %}

  {#- The origins are cut once more, so that a small intercept survives a large offset. -#}
  {% set large_part = 'origin_head[y] - sum{m: coarse[m] * origin_head[m]}' %}
  {% set small_part = 'origin[y] - origin_head[y] + bias + e_mean
    - sum{m: coarse[m] * (origin[m] - origin_head[m]) + fine[m] * origin[m] + step[m] * mean[m]}' %}
  {% set shrinkage = ' + penalty[m] * (slope[m] + step[m])' if spec.is_ridge else '' %}
  {% do return(dbt_ols._derive(stepped, 'refined', {
    'slope[k]': 'slope[k] + step[k]',
    'fine[k]': 'fine[k] + step[k]',
    'intercept': '(' ~ large_part ~ ') + (' ~ small_part ~ ')' if spec.intercept else 'intercept',
    'rss': 'e_squares - e_total * e_mean - sum{m: step[m] * (xe[m]' ~ shrinkage ~ ')}',
    'bias': 'bias + e_mean - sum{m: step[m] * shift[m]}',
  })) %}
{% endmacro %}


{#-
  The fit, rounded so that residuals can be computed exactly (Rump, Ogita and Oishi's splitting).

  (v + c) − c rounds v to c's last place. Values are cut at 2⁻²² of a power of two near their spread, and
  slopes so that every product falls on one grid, 2⁻⁴⁸ of `unit`, where sums do not round.

  Out:
    cutter[i]              the c that cuts value[i]: 1.5·2³⁰ spreads, whose last place is 2⁻²² of one
    origin[i], coarse[k]   the rounded means and slopes
    shift[i], fine[k]      what rounding took from them
    bias                   the mean residual of the fit through the origins
    reach                  a power of two above Σ |coarse[m]·origin[m]|, in units
-#}
{% macro _coarse_fit(groups, where) %}
  {#- 1e-200 keeps the logarithm of a constant column finite. -#}
  {% set spread = 'pow(2, ceil(log2({} / weight + 1e-200) / 2))' %}
  {% set units = dbt_ols._derive(groups, 'units', {
    'cutter[i]': dbt_ols._double_literal(1.5 * 2 ** 30) ~ ' * ' ~ spread.format('scale[i]'),
    'unit': spread.format('magnitude'),
  }, where=where) %}
  {% set slope_cutter = dbt_ols._double_literal(2.25 * 2 ** 56) ~ ' * unit / cutter[k]' %}
  {% set rounded = dbt_ols._derive(units, 'rounded', {
    'origin[i]': '(anchor[i] + cutter[i]) - cutter[i]',
    'coarse[k]': '(slope[k] + {0}) - {0}'.format(slope_cutter),
  }) %}
  {% do return(dbt_ols._derive(rounded, 'coarse_fit', {
    'fine[k]': 'slope[k] - coarse[k]',
    'shift[i]': 'anchor[i] - origin[i] + offset[i]',
    'bias': '(anchor[y] - origin[y] + offset[y]) - sum{m: slope[m] * (anchor[m] - origin[m] + offset[m])}',
    'reach': 'pow(2, ceil(log2(1 + sum{m: abs(coarse[m] * origin[m])} / unit)))',
  })) %}
{% endmacro %}


{#- Solved groups with the columns of a refined fit, in which nothing is cut. -#}
{% macro _as_if_refined(groups) %}
  {% do return(dbt_ols._derive(groups, 'unrefined', {
    'cutter[i]': '0e0', 'origin[i]': 'anchor[i]', 'shift[i]': 'offset[i]', 'coarse[k]': 'slope[k]', 'fine[k]': '0e0',
    'bias': 'offset[y] - sum{m: slope[m] * offset[m]}',
  })) %}
{% endmacro %}


{#- Out: the rows of `coarse`'s groups, with its columns `names`, gap[k] from the origin, and e, the residual. -#}
{% macro _exact_residuals(rows, coarse, names=[], is_few=false) %}
  {% set joined = dbt_ols._rows_of(rows, coarse, ['cutter', 'origin', 'coarse', 'fine', 'bias'] + names, is_few) %}
  {% set cut = dbt_ols._derive(joined, 'cut', {'head[i]': '(value[i] + cutter[i]) - cutter[i]'}) %}
  {% do return(dbt_ols._derive(cut, 'residuals', {
    'gap[k]': 'value[k] - origin[k]',
    'e': '((head[y] - origin[y]) - sum{m: coarse[m] * (head[m] - origin[m])} - bias)
      + ((value[y] - head[y]) - sum{m: coarse[m] * (value[m] - head[m]) + fine[m] * (value[m] - origin[m])})',
  })) %}
{% endmacro %}
