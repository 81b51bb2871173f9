{#-
  What a solution says about the fit as a whole. Adds:

    df_residual, n_slopes, is_flat (y is constant), is_perfect, explained
    inverse[i,j]      (X'X)⁻¹ for the centred terms; index y stands for the fit's height at the means
    inverse_mean[k]   inverse·mean
    intercept_factor  the intercept's entry of (X'X)⁻¹
    negligible        the sum of squares that counts as zero
    least_slack       the least 1 − leverage that is known to 1e-5; below it, a row has leverage 1
    variance          rss / df_residual; NULL without a degree of freedom

  Estimates that cannot be trusted at all become NULL, and so does mean_gap, which blanks every prediction.
  `has_rows` is false for a fit from moments, whose small rss is known less well.
-#}
{% macro _summarise(spec, solution, has_rows=true) %}
  {% do dbt_ols._stage(solution, 'a[i,j] xy[i] squares[i] slope[k] rss rank condition magnitude', 'fit',
    'A sum of squares that rounding could explain counts as zero.'
  ) %}
  {% set bounded = dbt_ols._with_bounds(spec, solution, has_rows) %}
  {#- `too_few_rows` would hide that a ridge penalty was lost in rounding. -#}
  {% set reasons = [
    'not is_converged' if spec.absorb else '',
    '(is_unstable and not is_flat or is_short and df_residual > 0)' if spec.is_ridge else '',
  ] | select | list %}
  {% set unless_void = 'case when not (' ~ reasons | join(' or ') ~ ') then {} end' if reasons else '{}' %}

  {% set is_perfect = 'is_flat or rss <= negligible' %}
  {% set gain = '(xy[m] + penalty[m] * slope[m])' if spec.is_ridge else 'xy[m]' %}
  {% set summary = {
    'is_perfect': 'df_residual > 0 and (' ~ is_perfect ~ ')',
    'rss': unless_void.format('if(' ~ is_perfect ~ ', 0e0, rss)'),
    'explained': 'greatest(0, sum{m: slope[m] * ' ~ gain ~ '})',
    'slope[k]': unless_void.format('if(is_flat, 0e0, slope[k])'),
    'inverse_mean[k]': 'sum{m: inverse[k,m] * mean[m]}',
  } %}
  {% do summary.update(
    {'intercept': unless_void.format('if(is_flat, mean[y], intercept)')} if spec.is_centred else {}
  ) %}
  {% do summary.update({
    'mean_gap[i]': unless_void.format('mean_gap[i]'), 'is_perfect': unless_void.format(summary.is_perfect)
  } if reasons else {}) %}
  {% do return(dbt_ols._derive(dbt_ols._derive(bounded, 'summary', summary), 'variance', {
    'variance': 'rss / nullif(df_residual, 0)',
    'n_slopes': 'rank - ' ~ dbt_ols._n_fixed(spec),
    'intercept_factor': 'inverse[y,y] + sum{m: inverse_mean[m] * mean[m]}',
  })) %}
{% endmacro %}


{#-
  What rounding leaves unknown in a solution. From rows, rss is negligible within the rounding of y, of the fitted
  values and of the refinement step. From moments, it is negligible below a fixed share of the total.

  Adds is_short (a term was lost), and where it can be, is_unstable (a figure may be wrong by LOOSEST_ERROR).
-#}
{% macro _with_bounds(spec, solution, has_rows) %}
  {% set y_rounding = dbt_ols._value_rounding('squares[y]') %}
  {% if has_rows %}
    {% set step_rounding = '8 * pow(ROUNDING, 3) * condition * condition * magnitude' %}
    {% set negligible = 'least(' ~ dbt_ols._value_rounding(dbt_ols._stored_squares()) ~ ' + ' ~ step_rounding
      ~ ', PERFECT_SHARE * xy[y])' %}
  {% else %}
    {% set negligible = 'MOMENTS_PERFECT_SHARE * xy[y] + 4 * ROUNDING * magnitude' %}
  {% endif %}
  {% set doubts = [
    'ROUNDING * condition > RIDGE_ERROR' if spec.is_ridge else '',
    '' if has_rows else 'ROUNDING * magnitude > greatest(LOOSEST_ERROR * rss, MOMENTS_KNOWN_SHARE * xy[y])',
  ] %}

  {% set bounds = {
    'df_residual': 'greatest(n_obs - cast(rank as bigint), 0)',
    'is_flat': 'xy[y] <= ' ~ y_rounding,
    'negligible': 'if(xy[y] <= {0}, {0}, {1})'.format(y_rounding, negligible),
    'is_short': 'n_obs > 0 and any{m: ' ~ dbt_ols._is_lost(spec, 'a', 'm') ~ '}',
    'least_slack': 'least(0.5e0, SLACK_MARGIN * ROUNDING * (1 + condition))',
    'inverse[i,j]': {'y,y': '1 / weight' if spec.is_centred else '0e0', 'i,y': '0e0', 'i,j': '-a[i,j]'},
  } %}
  {% do bounds.update({'is_unstable': doubts | select | join(' or ')} if dbt_ols._may_be_unstable(spec) else {}) %}
  {% do return(dbt_ols._derive(solution, 'bounded', bounds, drop=['a'] if solution.size > 1 else [])) %}
{% endmacro %}


{% macro _may_be_unstable(spec) %}
  {% do return(spec.is_ridge or spec.verb == 'fit_moments') %}
{% endmacro %}


{#- The formula for whether a term was dropped from the swept `matrix`. An absent level is not lost. -#}
{% macro _is_lost(spec, matrix, index) %}
  {% set is_present = ' and is_absent[' ~ index ~ '] is not true' if spec.categories else '' %}
  {% do return('{0}[{1},{1}] = 0'.format(matrix, index) ~ is_present) %}
{% endmacro %}


{#-
  Classical inference: the covariance is variance·inverse, and F = (explained / slopes) / variance.

  Adds df_test, slope_variance[k], intercept_variance and f_statistic. A ridge fit has none of them.
-#}
{% macro _classical_inference(spec, summary) %}
  {% do dbt_ols._stage(summary, 'variance explained inverse[i,j] inverse_mean[k]') %}
  {% set variance = 'cast(null as double)' if spec.is_ridge else 'variance' %}
  {% do return(dbt_ols._derive(summary, 'inference', {
    'df_test': 'cast(null as bigint)' if spec.is_ridge else 'nullif(df_residual, 0)',
    'slope_variance[k]': variance ~ ' * inverse[k,k]',
    'intercept_variance': variance ~ ' * intercept_factor',
    'f_statistic': 'explained / nullif(n_slopes * ' ~ variance ~ ', 0)',
  })) %}
{% endmacro %}
