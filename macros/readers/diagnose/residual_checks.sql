{#-
  The figures of `diagnose` for each group, from its rows' scaled residuals r = e·sqrt(w) / sigma:

    skewness, kurtosis   their third and fourth central moments, over the variance to the power 3/2 and 2
    durbin_watson        Σ (r − the r before)² / Σ r²
    loo_rmse             the root of the mean of (e / (1 − leverage))²

  An absorbed level's only row has a residual of 0 whatever its error. Such singletons are left out: n_obs does not
  count them, nor does Cook's distance count their effects.
-#}
{% macro _residual_checks(spec, rows, model) %}
  {% do dbt_ols._stage(
    rows, 'e w sigma leverage cooks_distance', 'checks', "Moments of each group's scaled residuals."
  ) %}
  {% set scaled = dbt_ols._scaled_residuals(spec, rows) %}
  {% set sums = dbt_ols._residual_sums(spec) %}
  {% set has_test = not (spec.weights or spec.absorb) %}
  {% set totals = dbt_ols._sums_with_gradient(spec, scaled, sums, model) if has_test
    else dbt_ols._aggregate(scaled, 'sums', sums) %}

  {#- The figures hold only for the fitted rows, which are as many, and whose Σ r² is the degrees of freedom. -#}
  {% set is_foreign = 'n_usable not in (0, n_fitted) or abs(moment_2 - (n_usable - rank)) > FOREIGN_SHARE * n_usable'
    ~ (' or n_unweighted > 0' if not spec.weights else '') %}
  {% set means = dbt_ols._derive(totals, 'means', {
    'm1': 'moment_1 / nullif(n_obs, 0)', 'm2': 'moment_2 / nullif(n_obs, 0)',
    'm3': 'moment_3 / nullif(n_obs, 0)', 'm4': 'moment_4 / nullif(n_obs, 0)',
  }, where=dbt_ols._guard([(is_foreign, dbt_ols._raise(spec, [
    '`data` does not hold the rows that the fit was made from, with its `weights`, `frequency` and `cluster`.'
    ~ ' Pass those, or refit. For new rows, use `evaluate`.',
  ]))])) %}

  {% set if_varied = 'case when m2 - m1 * m1 > TRUSTED_ERROR * m2 then {} end' %}
  {% set nothing = 'cast(null as double)' %}
  {% set figures = dbt_ols._derive(means, 'figures', {
    'skewness': if_varied.format('(m3 - 3 * m1 * m2 + 2 * pow(m1, 3)) / pow(m2 - m1 * m1, 1.5e0)'),
    'kurtosis': if_varied.format('(m4 - 4 * m1 * m3 + 6 * m1 * m1 * m2 - 3 * pow(m1, 4)) / pow(m2 - m1 * m1, 2)'),
    'durbin_watson': 'case when n_tied = 0 then jumps / nullif(moment_2, 0) end' if spec.order else nothing,
    'max_cooks_distance': 'max_cooks_distance * (rank / nullif(rank - (n_usable - n_obs), 0))',
    'loo_rmse': 'case when n_left_out = n_obs then sqrt(left_out_squares / nullif(n_obs, 0)) end',
  }) %}
  {% set tested = dbt_ols._with_breusch_pagan(figures) if has_test
    else dbt_ols._derive(figures, 'untested', {'breusch_pagan_p': nothing}) %}
  {% do return(dbt_ols._gives(tested, 'n_obs skewness kurtosis durbin_watson loo_rmse breusch_pagan_p')) %}
{% endmacro %}


{#-
  Adds usable, which is e on a row that the fit used; checked, which is NULL on a singleton too; r; and left_out, the
  residual of a fit without the row. With an order, it adds previous_r and previous_period.
-#}
{% macro _scaled_residuals(spec, rows) %}
  {% set needed = ['w'] + (['given_copies'] if spec.frequency else [])
    + ['cluster_1', 'cluster_2'][:spec.clusters | length] %}
  {% set is_usable = needed | join(' is not null and ') ~ ' is not null' %}
  {% set is_checked = is_usable ~ (' and not is_singleton' if spec.absorb else '') %}
  {% set scaled = dbt_ols._derive(rows, 'scaled', {
    'usable': 'case when ' ~ is_usable ~ ' then e end',
    'checked': 'case when ' ~ is_checked ~ ' then e end',
    'r': 'case when ' ~ is_checked ~ ' then e * sqrt(w) / nullif(sigma, 0) end',
    'left_out': 'case when ' ~ is_checked ~ ' and 1 - leverage > least_slack then e / (1 - leverage) end',
  }) %}
  {% if not spec.order %}
    {% do return(scaled) %}
  {% endif %}
  {% set over = ' over (partition by ' ~ (rows.key_names + ['r is null']) | join(', ') ~ ' order by period asc)' %}
  {% do return(dbt_ols._derive(scaled, 'ordered', {
    'previous_r': 'lag(r, 1)' ~ over, 'previous_period': 'lag(period, 1)' ~ over
  })) %}
{% endmacro %}


{#- The aggregates over a group's `_scaled_residuals`. -#}
{% macro _residual_sums(spec) %}
  {% set sums = {
    'n_rows': dbt_ols._count_of(spec, '*'),
    'n_usable': dbt_ols._count_of(spec, 'usable'),
    'n_obs': dbt_ols._count_of(spec, 'checked'),
    'n_left_out': dbt_ols._count_of(spec, 'left_out'),
    'left_out_squares': dbt_ols._sum_of(spec, 'left_out * left_out'),
    'max_cooks_distance': ('max', 'cooks_distance + 0 * checked'),
    'n_unweighted': ('count', 'case when e is not null and w is null then 1 end'),
  } %}
  {% for name in ['status', 'rank', 'n_fitted'] %}
    {% do sums.update({name: ('any', name)}) %}
  {% endfor %}
  {% for power in [1, 2, 3, 4] %}
    {% do sums.update({'moment_' ~ power: dbt_ols._sum_of(spec, (['r'] * power) | join(' * '))}) %}
  {% endfor %}
  {% set is_tied = 'period is null or period = previous_period' ~ (' or given_copies > 1' if spec.frequency else '') %}
  {% do sums.update({
    'jumps': ('sum', 'pow(r - previous_r, 2)'), 'n_tied': ('count', 'case when ' ~ is_tied ~ ' then r end'),
  } if spec.order else {}) %}
  {% do return(sums) %}
{% endmacro %}
