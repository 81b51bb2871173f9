{#-
  Sandwich covariances, from one pass over the residuals. With z the centred terms, a row's influence
  on the estimates is u = inverse·z·w·e, and the covariance is factor·Σ u·u', over rows or clusters:

    hc0  1      hc1  n / (n − rank)      cluster  G / (G − 1) · (n − 1) / (n − rank)
    hc2  1, with e / sqrt(1 − h)         hc3  1, with e / (1 − h)

  In: the rows, and the summary.
  Out: as `_classical_inference`, and covariance[i,j], indexed like `inverse`; n_clusters if clustered;
  u_noise, which times inverse[k,k] is the least Σ u[k]² that is more than rounding.
-#}
{% macro _robust_inference(spec, rows, summary) %}
  {% set groups = dbt_ols._computed_once(summary) %}
  {% set sums = dbt_ols._influence_sums(spec, dbt_ols._influences(spec, rows, groups)) %}

  {% set factors = {
    'hc1': 'n_obs / nullif(df_residual, 0)',
    'cluster': 'n_clusters / nullif(n_clusters - 1, 0) * (n_obs - 1) / nullif(df_residual, 0)',
  } %}
  {% set factor = 'cast(not is_perfect as double) * ' ~ factors.get(spec.std_errors, '1') %}
  {% set df = 'n_clusters - 1' if spec.cluster else 'df_residual' %}
  {% set is_defined = [
    'df_residual > 0', 'n_clusters > 1' if spec.cluster, 'slack > least_slack' if 'slack' in sums.columns,
  ] | select | join(' and ') %}

  {#- Both parts leave a margin of 1e-5. A refined group, whose values are cut, loses far less of `explained`. -#}
  {% set residual_noise = '5e-22 * (1 + condition)
    * (negligible + rss + case when cutter[y] > 0 then 1e-14 else 1 end * explained)' %}
  {% set inverse_noise = 'pow(5e4 * rounding * condition, 2) * variance' %}
  {% set scaled = dbt_ols._derive(dbt_ols._with_later_sums(spec, groups, sums), 'scaled', {
    'factor': 'case when ' ~ is_defined ~ ' then ' ~ factor ~ ' end',
    'df_test': 'case when ' ~ is_defined ~ ' then ' ~ df ~ ' end',
    'u_noise': residual_noise ~ ' + ' ~ inverse_noise,
  }) %}

  {#- A variance that is no more than its residuals' rounding is unknown. -#}
  {% set if_resolved = 'case when is_perfect or {0} > u_noise * {1} then factor * {0} end' %}
  {% do return(dbt_ols._with_wald_test(spec, dbt_ols._derive(scaled, 'inference', {
    'covariance[i,j]': 'factor * u_products[i,j]',
    'slope_variance[k]': if_resolved.format('u_products[k,k]', 'inverse[k,k]'),
    'intercept_variance': if_resolved.format('u_intercept_squares', dbt_ols._intercept_factor()),
  }, drop=['u_products']))) %}
{% endmacro %}


{#- Out: u[k] on the slopes, u[y] on the height at the means, u_intercept, and slack = 1 − leverage. -#}
{% macro _influences(spec, rows, groups) %}
  {% set w = dbt_ols._times_weight(spec) %}
  {% set residuals = dbt_ols._exact_residuals(rows, groups, ['shift', 'inverse', 'inverse_mean']) %}
  {% set centred = dbt_ols._derive(residuals, 'centred_rows', {'z[k]': 'gap[k] - shift[k]'}) %}
  {% set projected = dbt_ols._derive(centred, 'projected', {'inverse_z[k]': 'sum{m: inverse[k,m] * z[m]}'}) %}
  {% set slack = '1 - ' ~ w ~ '(inverse[y,y] + sum{m: inverse_z[m] * z[m]})' %}
  {#- The floor only avoids an error: a group with so little slack gets NULL. -#}
  {% set divisor = 'greatest(' ~ slack ~ ', 1e-16)' %}
  {% set scored = dbt_ols._derive(projected, 'scores', {
    'slack': slack,
    'score': w ~ 'e' ~ {'hc2': ' / sqrt(' ~ divisor ~ ')', 'hc3': ' / ' ~ divisor}.get(spec.std_errors, ''),
  }) %}
  {% set influences = [] %}
  {% for k in range(1, rows.size + 1) %}
    {% do influences.append('score * inverse_z[' ~ k ~ ']') %}
  {% endfor %}
  {% do return(dbt_ols._derive(scored, 'influences', {
    'u[i]': influences + ['score * inverse[y,y]'],
    'u_intercept': 'score * (inverse[y,y] - sum{m: inverse_mean[m] * z[m]})',
  })) %}
{% endmacro %}


{#- Out: u_products[i,j] and u_intercept_squares, over rows or clusters; n_clusters, or the least slack, if needed. -#}
{% macro _influence_sums(spec, influences) %}
  {% set sums = {
    'u_products[i,j]': 'exact_sum(u[i] * u[j])',
    'u_intercept_squares': 'exact_sum(u_intercept * u_intercept)',
  } %}
  {% if not spec.cluster %}
    {% do sums.update({'slack': 'min(slack)'} if spec.std_errors in ['hc2', 'hc3'] else {}) %}
    {% do return(dbt_ols._sum_rows(influences, dict(sums, n_again='count(mask)'))) %}
  {% endif %}

  {% set keys = influences.key_names %}
  {% set totals = {'u[i]': 'exact_sum(u[i])', 'u_intercept': 'exact_sum(u_intercept)', 'n_again': 'count(mask)'} %}
  {% set clusters = dbt_ols._aggregate(influences, 'clusters', totals, keys + ['cluster']) %}
  {% do sums.update({'n_clusters': 'count(u[y])', 'n_again': 'coalesce(sum(n_again), 0)'}) %}
  {% do return(dbt_ols._pack(dbt_ols._aggregate(clusters, 'sums', sums, keys))) %}
{% endmacro %}


{#-
  f_statistic = slope'·V⁻¹·slope / slopes. Sweeping [V slope; slope' 0] leaves minus that form in the corner.
  NULL if the sweep loses a term, as it does when V is singular.
-#}
{% macro _with_wald_test(spec, inference) %}
  {% set swept = dbt_ols._sweep(dbt_ols._derive(inference, 'wald', {
    'a[i,j]': {'y,y': '0e0', 'i,y': 'slope[i]', 'i,j': 'covariance[i,j]'},
    'noise[k]': '5e5 * rounding * covariance[k,k] + u_noise * inverse[k,k]',
    'is_skipped[k]': 'inverse[k,k] = 0',
  })) %}
  {% set slopes = '(rank - ' ~ spec.intercept | int ~ ')' %}
  {% set has_enough_clusters = ' and df_test >= ' ~ slopes if spec.cluster else '' %}
  {% set is_regular = 'sum{m: cast(a[m,m] < 0 as double)} = ' ~ slopes ~ has_enough_clusters %}
  {% do return(dbt_ols._derive(swept, 'tested', {
    'f_statistic': 'case when ' ~ is_regular ~ ' then -a[y,y] / nullif(' ~ slopes ~ ', 0) end',
  }, drop=['a', 'noise', 'is_skipped'])) %}
{% endmacro %}


{#-
  Why a group's first or second solution may not do for robust errors, which need each row's own digits.
  Uneven weights make some residuals tiny. hc2 and hc3 divide by 1 − leverage, which the ranges bound.
-#}
{% macro _robust_doubts(spec) %}
  {% if spec.weights %}
    {% do return({'first': 'n_obs > 0', 'second': 'n_obs > 0'}) %}
  {% endif %}
  {% set may_have_leverage = 'rank * sum{m: -a[m,m] * (high[m] - low[m]) * (high[m] - low[m])} > 0.5' %}
  {% do return({'first': may_have_leverage} if spec.std_errors in ['hc2', 'hc3'] else {}) %}
{% endmacro %}
