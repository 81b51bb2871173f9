{#-
  What a solution says about the fit as a whole.

  In: as `_solve` leaves it.
  Out: df_residual, is_flat (y is constant), is_perfect, is_unstable, explained, rss, and
    inverse[i,j]      (X'X)⁻¹ for the centred terms; index y stands for the fit's height at the means
    inverse_mean[k]   inverse·mean
    negligible        the sum of squares that counts as zero
    least_slack       the least 1 − leverage that is known to 1e-5; below it, a row has leverage 1
    variance          rss / df_residual; NULL without a degree of freedom

  `has_rows` is false for a fit from moments, whose small rss is known less well.
-#}
{% macro _summarise(spec, solution, has_rows=true) %}
  {% set bounded = dbt_ols._with_bounds(spec, solution, has_rows) %}
  {% set is_perfect = '(is_flat or rss <= negligible)' %}
  {% set rss = 'case when ' ~ is_perfect ~ ' then 0e0 else rss end' %}
  {#- `too_few_rows` would hide that a ridge penalty was lost in rounding. -#}
  {% set otherwise = 'when df_residual > 0 or not is_unstable then' if spec.is_ridge else 'else' %}
  {% set estimate = 'case when is_flat then {if_flat} ' ~ otherwise ~ ' {solved} end' %}
  {% set shrinkage = ' + penalty[m] * slope[m]' if spec.is_ridge else '' %}
  {% do return(dbt_ols._derive(bounded, 'summary', {
    'is_perfect': 'df_residual > 0 and ' ~ is_perfect,
    'rss': rss,
    'variance': rss ~ ' / nullif(df_residual, 0)',
    'explained': 'greatest(0, sum{m: slope[m] * (xy[m]' ~ shrinkage ~ ')})',
    'slope[k]': estimate.format(if_flat='0e0', solved='slope[k]'),
    'intercept': estimate.format(if_flat='mean[y]', solved='intercept') if spec.intercept else 'intercept',
    'inverse_mean[k]': 'sum{m: inverse[k,m] * mean[m]}',
  }, drop=['xy'])) %}
{% endmacro %}


{#-
  What rounding leaves unknown in a solution. From rows, rss is negligible within the rounding of y, of the fitted
  values and of the refinement step, up to 1e-13 of the total. From moments, it is below 1e-12 of the total.

  Out: df_residual, is_flat, negligible, is_unstable (a figure may be wrong by 1e-5), least_slack, inverse[i,j].
-#}
{% macro _with_bounds(spec, solution, has_rows) %}
  {% set y_rounding = dbt_ols._value_rounding('size[y]') %}
  {% if has_rows %}
    {% set fit_rounding = dbt_ols._value_rounding('(size[y] + sum{m: slope[m] * slope[m] * size[m]})') %}
    {% set step_rounding = '8 * pow(rounding, 3) * condition * condition * magnitude' %}
    {% set negligible = 'least(' ~ fit_rounding ~ ' + ' ~ step_rounding ~ ', 1e-13 * xy[y])' %}
  {% else %}
    {% set negligible = '1e-12 * xy[y] + 4 * rounding * magnitude' %}
  {% endif %}
  {% set doubts = [
    'rounding * condition > 1e-6' if spec.is_ridge,
    'rounding * magnitude > greatest(1e-5 * rss, 2.5e-13 * xy[y])' if not has_rows,
  ] %}

  {% do return(dbt_ols._derive(solution, 'bounded', {
    'df_residual': 'case when n_obs > rank then n_obs - cast(rank as bigint) else 0 end',
    'is_flat': 'xy[y] <= ' ~ y_rounding,
    'negligible': 'case when xy[y] <= ' ~ y_rounding ~ ' then ' ~ y_rounding ~ ' else ' ~ negligible ~ ' end',
    'is_unstable': doubts | select | join(' or ') or 'false',
    'least_slack': 'least(0.5e0, 2e5 * rounding * (1 + condition))',
    'inverse[i,j]': {'y,y': '1 / weight' if spec.intercept else '0e0', 'i,y': '0e0', 'i,j': '-a[i,j]'},
  }, drop=['a', 'scale', 'size', 'n_lost'])) %}
{% endmacro %}


{#-
  Classical inference: the covariance is variance·inverse, and F = (explained / slopes) / variance.

  Out: df_test, slope_variance[k], intercept_variance, f_statistic. A ridge fit has none of them.
-#}
{% macro _classical_inference(spec, summary) %}
  {% set variance = 'cast(null as double)' if spec.is_ridge else 'variance' %}
  {% do return(dbt_ols._derive(summary, 'inference', {
    'df_test': 'cast(null as bigint)' if spec.is_ridge else 'nullif(df_residual, 0)',
    'slope_variance[k]': variance ~ ' * inverse[k,k]',
    'intercept_variance': variance ~ ' * ' ~ dbt_ols._intercept_factor(),
    'f_statistic': 'explained / nullif((rank - ' ~ spec.intercept | int ~ ') * ' ~ variance ~ ', 0)',
  })) %}
{% endmacro %}


{#- The intercept's entry of (X'X)⁻¹: 1/weight + mean'·inverse·mean. -#}
{% macro _intercept_factor() %}
  {% do return('(inverse[y,y] + sum{m: inverse_mean[m] * mean[m]})') %}
{% endmacro %}
