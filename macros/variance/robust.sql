{#-
  Sandwich covariances, from one pass over the residuals. With z the centred terms and 1, a row's score is z·w·e.
  Over units (units.sql), the covariance is factor·inverse·(Σ score·score')·inverse, where the factor is

    hc0  1      hc1  n / (n − rank)      hc2  1, with e / sqrt(1 − h)      hc3  1, with e / (1 − h)
    cluster  G / (G − 1) · (n − 1) / (n − K)      hac  the same, over lags + 1

  Adds what `_classical_inference` does, and covariance[i,j], indexed like `inverse`; n_clusters, which is G;
  and u_noise, which times inverse[k,k] is the least variance before the factor that is more than rounding.
-#}
{% macro _robust_inference(spec, rows, summary, effects) %}
  {% do dbt_ols._stage(summary, 'inverse[i,j] variance shift[i]', 'robust',
    "Robust errors, from another pass. score = z * w * e, and
    covariance = factor * inverse * sum(score * score') * inverse."
  ) %}
  {% set is_direct = not spec.sparse and summary.size <= spec.engine.most_direct_terms %}
  {% set sums = (dbt_ols._direct_sandwich if is_direct else dbt_ols._meat_sandwich)(spec, rows, summary, effects) %}

  {% set n = '(n_obs - n_singletons)' if spec.absorb else 'n_obs' %}
  {% set df_model = n ~ ' - n_slopes - 1 - effect_df' if spec.absorb else 'df_residual' %}
  {% set by_cluster = 'n_clusters / (n_clusters - 1) * (' ~ n ~ ' - 1) / nullif(greatest(' ~ df_model ~ ', 0), 0)' %}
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

  {#- A refined group loses far less of `explained`. Two-way clusters subtract, and windows repeat each period. -#}
  {% set noise = [
    'RESIDUAL_NOISE * (1 + condition) * (negligible + rss + if(needs_more, REFINED_GAIN, 1) * explained)',
    'pow(INVERSE_MARGIN * ROUNDING * condition, 2) * variance',
    'TRUSTED_ERROR * variance' if spec.clusters | length == 2 else '',
  ] | select | join(' + ') %}
  {% set scaled = dbt_ols._derive(sums, 'scaled', {
    'factor': 'case when ' ~ is_defined ~ ' then cast(not is_perfect as double) * ' ~ factor ~ ' end',
    'df_test': 'case when ' ~ is_defined ~ ' then ' ~ df ~ ' end',
    'u_noise': 'least(' ~ (spec.lags + 1) ~ ', n_clusters) * (' ~ noise ~ ')' if spec.order else noise,
  }, where=dbt_ols._same_rows(spec, ['rss is not null and ' ~ dbt_ols._residuals_differ(spec, 'rss + negligible')])) %}

  {#- A variance that is no more than its residuals' rounding is unknown, and so is a negative one. -#}
  {% set if_resolved = 'case when is_perfect or {0} > u_noise * {1} then abs(factor * {0}) end' %}
  {% set inference = dbt_ols._derive(scaled, 'inference', {
    'covariance[i,j]': 'factor * u_product[i,j]',
    'slope_variance[k]': if_resolved.format('u_product[k,k]', 'inverse[k,k]'),
    'intercept_variance': if_resolved.format('u_intercept', 'intercept_factor'),
    'is_skipped[k]': 'inverse[k,k] = 0',
    'floor[k]': 'factor * u_noise * inverse[k,k]',
    'n_tested': 'n_slopes',
  }, drop=['u_product']) %}
  {#- The scores of G clusters add up to 0, so they span at most G − 1 terms. -#}
  {% do return(dbt_ols._with_wald_test(
    inference, 'n_clusters > n_tested' if dbt_ols._unit_names(spec) | length == 1 else 'true'
  )) %}
{% endmacro %}


{% macro _needs_leverage(spec) %}
  {% do return(spec.std_errors in ['hc2', 'hc3']) %}
{% endmacro %}


{#-
  Each row with its group's columns `names`; z[i], whose cell y is 1; `scaled_e`, the rest of its score;
  and for hc2 and hc3, slack = 1 − leverage. A keyed level's dummy is measured from its anchor.
-#}
{% macro _scored_rows(spec, rows, groups, effects, names=[]) %}
  {% set with_form = dbt_ols._needs_leverage(spec) %}
  {% set formed = dbt_ols._with_row_form(spec, groups, 'inverse[i,j]') if with_form else groups %}
  {% set needed = names + ['shift'] + (['form'] if with_form else []) %}
  {% set inputs = dbt_ols._column_inputs(spec) %}
  {#- Only a group that pass 1 left in doubt needs every digit of its values. -#}
  {% if spec.absorb %}
    {% set less_effects = dbt_ols._demeaned_rows(spec, rows, effects) %}
    {% set within = dbt_ols._join_fit(spec, less_effects, formed, needed, with_form) %}
  {% else %}
    {% set beside = dbt_ols._join_fit(spec, rows, formed, needed, with_form) %}
    {% set within = dbt_ols._with_rests(beside, inputs, 'cutter[y] > 0') %}
  {% endif %}

  {% set terms = [] %}
  {% for k in range(1, rows.size + 1) %}
    {% do terms.append('gap[{0}] - shift[{0}]'.format(k)) %}
  {% endfor %}
  {% set residuals = dbt_ols._with_residuals(spec, dbt_ols._barrier(within)) %}
  {% set centred = dbt_ols._derive(residuals, 'centred', {'z[i]': terms + ['1e0']}) %}
  {% set w = 'given_weight * ' if spec.weights else '' %}
  {% if not with_form %}
    {% do return(dbt_ols._derive(centred, 'scores', {'scaled_e': w ~ 'e'})) %}
  {% endif %}

  {% set form = dbt_ols._quadratic_form(centred, spec.sparse | map(attribute='index') | list) %}
  {% set slack = '1 - ' ~ w ~ '(' ~ form ~ (' + 1 / level_weight_1' if spec.absorb else '') ~ ') + mask' %}
  {#- The floor only avoids an error: a group with so little slack gets NULL. -#}
  {% set divisor = 'sqrt(greatest(slack, ROUNDING))' if spec.std_errors == 'hc2' else 'greatest(slack, ROUNDING)' %}
  {% do return(dbt_ols._derive(dbt_ols._derive(centred, 'slacks', {'slack': slack}), 'scores', {
    'scaled_e': w ~ 'e / ' ~ divisor
  })) %}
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
