{#-
  Robust errors. With z a row's centred terms and 1, its score is z·w·e. The scores are added up within units
  (units.sql), and the covariance is factor·inverse·(Σ score·score')·inverse, where the factor is

    hc0  1      hc1  n / (n − rank)      hc2  1, with e / sqrt(1 − h)      hc3  1, with e / (1 − h)
    cluster  G / (G − 1) · (n − 1) / (n − K)      hac  the same, over lags + 1

  A row that is alone in an absorbed level counts in none of n, G and K.
-#}
{% macro _robust_inference(spec, rows, summary, effects) %}
  {% do dbt_ols._stage(summary, 'inverse[i,j] variance shift[i]', 'robust',
    "Robust errors, from another pass. score = z * w * e, and
    covariance = factor * inverse * sum(score * score') * inverse."
  ) %}
  {% set sums = dbt_ols._sparse_sandwich(spec, rows, summary) if spec.sparse
    else dbt_ols._dense_sandwich(spec, rows, summary, effects) %}
  {% set has_residuals = 'rss is not null and ' ~ ('df_residual > 0 and ' if spec.absorb else '') %}
  {% set guard = dbt_ols._same_rows(spec, [has_residuals ~ dbt_ols._residuals_differ(spec, 'rss + negligible')]) %}
  {% do return(dbt_ols._sandwich_inference(spec, sums, guard)) %}
{% endmacro %}


{#-
  The errors and tests of a summary that has the sums over its units: u_product[i,j], which is the covariance before
  its factor, and u_intercept, the same for the intercept. `guard` is a check of those sums.

  Gives covariance[i,j], indexed like `inverse`; each term's variance and degrees of freedom; the F test, whose f_df
  is the fewest of the slopes'; df_test, the conventional degrees of freedom; and band_df, the same for bands.
-#}
{% macro _sandwich_inference(spec, sums, guard=none) %}
  {% do dbt_ols._stage(sums, 'u_product[i,j] u_intercept inverse[i,j] variance') %}
  {% set n = '(n_obs - n_singletons)' if spec.absorb else 'n_obs' %}
  {% set spare = n ~ ' - n_slopes - 1 - effect_df' if spec.absorb else 'df_residual' %}
  {% set by_cluster = 'n_clusters / (n_clusters - 1) * ({} - 1) / nullif(greatest({}, 0), 0)'.format(n, spare) %}
  {% set factor, df = {
    'hc1': (n ~ ' / df_residual', 'df_residual'),
    'cluster': (by_cluster, 'n_clusters - 1'),
    'hac': (by_cluster ~ ' / ' ~ ((spec.lags or 0) + 1), 'least(n_clusters - 1, df_residual)'),
  }.get(spec.std_errors, ('1', 'df_residual')) %}
  {% set is_defined = [
    'variance is not null',
    'n_clusters > 1' if dbt_ols._unit_names(spec) else '',
    'slack > least_slack' if dbt_ols._needs_leverage(spec) else '',
  ] | select | join(' and ') %}
  {% set scaled = dbt_ols._derive(sums, 'scaled', {
    'factor': 'case when ' ~ is_defined ~ ' then indicator(not is_perfect) * ' ~ factor ~ ' end',
    'df_test': 'case when ' ~ is_defined ~ ' then ' ~ df ~ ' end',
    'u_noise': dbt_ols._sandwich_noise(spec, sums),
  }, where=guard) %}

  {#- A variance is unknown if it rests on one unit, is negative, or is no more than its residuals' rounding. -#}
  {% set if_known = 'case when {0} > 0 and (is_perfect or {1} > u_noise * {2}) then abs(factor * {1}) end' %}
  {% set inference = dbt_ols._derive(dbt_ols._with_term_df(spec, scaled), 'inference', {
    'covariance[i,j]': 'factor * u_product[i,j]',
    'slope_variance[k]': if_known.format('term_df[k]', 'u_product[k,k]', 'inverse[k,k]'),
    'intercept_variance': if_known.format('intercept_df', 'u_intercept', 'intercept_factor'),
    'f_df': 'nullif(least(df_test, min{m: term_df[m]}), 0)',
    'is_skipped[k]': 'inverse[k,k] = 0',
    'floor[k]': 'factor * u_noise * inverse[k,k]',
    'n_tested': 'n_slopes',
  }, drop=['u_product']) %}
  {#- The scores of G clusters add up to 0, so they span at most G − 1 terms. -#}
  {% set is_spanned = ' and n_clusters > n_tested' if dbt_ols._unit_names(spec) | length == 1 else '' %}
  {% set tested = dbt_ols._with_wald_test(inference, 'f_df > 0' ~ is_spanned) %}

  {#- A band needs every variance, but a term that rests on one unit does not cost the other rows theirs. -#}
  {% set is_unknown = 'any{m: term_df[m] > 0 and slope_variance[m] is null}
    or intercept_df > 0 and intercept_variance is null' %}
  {% do return(dbt_ols._gives(
    dbt_ols._derive(tested, 'bands', {'band_df': 'case when (' ~ is_unknown ~ ') is not true then df_test end'}),
    'covariance[i,j] slope_variance[k] intercept_variance term_df[k] intercept_df f_statistic f_df df_test band_df',
  )) %}
{% endmacro %}


{#-
  The formula for what, times inverse[k,k], is the least u_product[k,k] that is more than rounding.
  A refined group loses far less of `explained`. Two-way clusters subtract, and windows repeat each period.
-#}
{% macro _sandwich_noise(spec, sums) %}
  {% set lost = 'if(needs_more, REFINED_GAIN, 1) * explained' if 'needs_more' in sums.columns else 'magnitude' %}
  {% set noise = [
    'RESIDUAL_NOISE * (1 + condition) * (negligible + rss + ' ~ lost ~ ')',
    'pow(INVERSE_MARGIN * ROUNDING * condition, 2) * variance',
    'TRUSTED_ERROR * variance' if spec.clusters | length == 2 else '',
  ] | select | join(' + ') %}
  {% do return('least(' ~ (spec.lags + 1) ~ ', n_clusters) * (' ~ noise ~ ')' if spec.order else noise) %}
{% endmacro %}


{% macro _needs_leverage(spec) %}
  {% do return(spec.std_errors in ['hc2', 'hc3']) %}
{% endmacro %}


{#-
  Why a group's first or second solution may not do for robust errors, which need each row's own digits.
  Uneven weights make some residuals tiny. hc2 and hc3 divide by 1 − leverage, which the ranges bound.
-#}
{% macro _robust_doubts(spec) %}
  {% if spec.is_robust and (spec.weights or spec.frequency) %}
    {% do return({'first': 'n_obs > 0', 'second': 'n_obs > 0'}) %}
  {% endif %}
  {% set may_have_leverage = '(1 + ' ~ spec.predictors | length
    ~ ') * sum{m: -a[m,m] * pow(high[m] - low[m], 2)} > 0.5' %}
  {% do return({
    'first': may_have_leverage if spec.is_robust and dbt_ols._needs_leverage(spec) else '', 'second': ''
  }) %}
{% endmacro %}
