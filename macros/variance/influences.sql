{#-
  The sandwich where every term is a column. The inverse is applied to each row, which keeps the most digits, and
  gives the row's influence on the estimates and its share of them in one pass:

    pull = inverse·z      influence = pull·w·e      share = (w·pull)²

  Cell y of `influence` is w·e itself. Cell y of `share` is the intercept's.
-#}
{% macro _dense_sandwich(spec, rows, summary, effects) %}
  {% set needed = ['inverse', 'inverse_mean'] + ([] if dbt_ols._unit_names(spec) else ['mean']) %}
  {% set pulled = dbt_ols._derive(dbt_ols._residual_rows(spec, rows, summary, effects, needed), 'pulls', {
    'pull[k]': 'sum{m: inverse[k,m] * z[m]}',
    'intercept_pull': 'inverse[y,y] - sum{m: inverse_mean[m] * z[m]}' if spec.is_centred else '0e0',
  }) %}
  {% set scored = dbt_ols._with_scaled_residuals(spec, pulled, 'inverse[y,y] + sum{m: pull[m] * z[m]}') %}

  {% set parts = {'influence[i]': dbt_ols._vector(rows, 'pull[{0}] * scaled_e', 'scaled_e')} %}
  {% if spec.df == 'effective' %}
    {% set share = dbt_ols._share_weight(spec) ~ '{0} * {0}' %}
    {% set shares = dbt_ols._vector(rows, share.format('pull[{0}]'), share.format('intercept_pull')) %}
    {% do parts.update({'share[i]': shares}) %}
  {% endif %}
  {% set influences = dbt_ols._derive(scored, 'influences', parts, where='mask = 0') %}
  {% do return(dbt_ols._sum_influences(spec, influences, summary)) %}
{% endmacro %}


{#-
  `summary` with the sums that `_sandwich_inference` reads. The `parts` are rows or batches of rows, with influence[i]
  and, for effective degrees of freedom, share[i]. A unit moves the slopes by u[k], the fit's height at the means by
  u[y], and the intercept by u[y] − mean·u.
-#}
{% macro _sum_influences(spec, parts, summary) %}
  {% set has_shares, has_units = spec.df == 'effective', dbt_ols._unit_names(spec) %}
  {% do dbt_ols._stage(parts, 'influence[i] share[i]' if has_shares else 'influence[i]') %}
  {% set kinds = {'influence': 'exact_sum', 'share': 'sum'} if has_shares else {'influence': 'exact_sum'} %}
  {% set totals = dbt_ols._sum_within_units(spec, parts, kinds) if has_units else parts %}
  {% set units = dbt_ols._join(totals, dbt_ols._select_terms(summary, ['mean', 'inverse'], totals), 'with_means')
    if has_units else parts %}
  {% set moves = dbt_ols._derive(units, 'moves', {
    'u[i]': dbt_ols._vector(units, 'influence[{0}]', 'inverse[y,y] * influence[y]'),
    'intercept_move': 'inverse[y,y] * influence[y] - sum{m: mean[m] * influence[m]}' if spec.is_centred else '0e0',
  }) %}

  {% set times = dbt_ols._unit_rules(spec).times %}
  {% set sums = dict(dbt_ols._unit_tallies(spec, 'influence[y]'), **{
    'u_product[i,j]': ('exact_sum', times ~ 'u[i] * u[j]'),
    'u_intercept': ('exact_sum', times ~ 'intercept_move * intercept_move'),
  }) %}
  {% do sums.update(dbt_ols._share_sums(spec, '[i]') if has_shares else {}) %}
  {% set summed = dbt_ols._with_unit_sums(spec, summary, dbt_ols._sum_rows(moves, sums, is_counted=not has_units)) %}
  {% set counted = dbt_ols._derive(summed, 'units', {'units[i]': dbt_ols._effective_units(spec, '[i]')})
    if has_shares else summed %}
  {% do return(dbt_ols._gives(counted, 'u_product[i,j] u_intercept e_sum')) %}
{% endmacro %}
