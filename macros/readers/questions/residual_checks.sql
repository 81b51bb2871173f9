{#-
  The figures of `diagnose` for each group, from its rows' scaled residuals r = e·sqrt(w) / sigma:

    skewness, kurtosis   their third and fourth central moments, over the variance to the power 3/2 and 2
    durbin_watson        Σ (r − the r before)² / Σ r²
    left_out_squares     Σ (e / (1 − leverage))²

  These hold only for the fitted rows, which are as many, and whose Σ r² is the degrees of freedom.
  Other rows are refused.
-#}
{% macro _residual_checks(spec, rows, model) %}
  {% do dbt_ols._stage(
    rows, 'e w sigma leverage cooks_distance', 'checks', "Moments of each group's scaled residuals."
  ) %}
  {% set needed = ['w'] + (['given_copies'] if spec.frequency else []) %}
  {% for cluster in spec.clusters %}
    {% do needed.append('cluster_' ~ loop.index) %}
  {% endfor %}
  {% set is_counted = needed | join(' is not null and ') ~ ' is not null' %}
  {% set scaled = dbt_ols._derive(rows, 'scaled', {
    'used': 'case when ' ~ is_counted ~ ' then e end',
    'r': 'case when ' ~ is_counted ~ ' then e * sqrt(w) / nullif(sigma, 0) end',
    'left_out': 'case when ' ~ is_counted ~ ' and 1 - leverage > least_slack then e / (1 - leverage) end',
  }) %}
  {% set sums = {
    'n_rows': dbt_ols._count_of(spec, '*'),
    'n_obs': dbt_ols._count_of(spec, 'used'),
    'n_left_out': dbt_ols._count_of(spec, 'left_out'),
    'left_out_squares': dbt_ols._sum_of(spec, 'left_out * left_out'),
    'max_cooks_distance': ('max', 'cooks_distance + 0 * used'),
    'n_unweighted': ('count', 'case when e is not null and w is null then 1 end'),
  } %}
  {% for name in ['status', 'rank', 'sigma', 'n_fitted'] %}
    {% do sums.update({name: ('any', name)}) %}
  {% endfor %}
  {% for power in [1, 2, 3, 4] %}
    {% do sums.update({'moment_' ~ power: dbt_ols._sum_of(spec, (['r'] * power) | join(' * '))}) %}
  {% endfor %}
  {% if spec.order %}
    {% set scaled = dbt_ols._with_previous(scaled) %}
    {% set is_tied = 'period is null or period = previous_period'
      ~ (' or given_copies > 1' if spec.frequency else '') %}
    {% do sums.update({
      'jumps': ('sum', 'pow(r - previous_r, 2)'), 'n_tied': ('count', 'case when ' ~ is_tied ~ ' then r end'),
    }) %}
  {% endif %}

  {% set has_test = not (spec.weights or spec.absorb) %}
  {% set fenced = dbt_ols._barrier(scaled, 'longest') %}
  {% set totals = dbt_ols._sums_with_gradient(spec, fenced, sums, model) if has_test
    else dbt_ols._aggregate(fenced, 'sums', sums) %}
  {% set is_foreign = 'n_obs not in (0, n_fitted) or abs(moment_2 - (n_obs - rank)) > FOREIGN_SHARE * n_obs'
    ~ (' or n_unweighted > 0' if not spec.weights else '') %}
  {% set means = dbt_ols._derive(totals, 'means', {
    'm1': 'moment_1 / nullif(n_obs, 0)', 'm2': 'moment_2 / nullif(n_obs, 0)',
    'm3': 'moment_3 / nullif(n_obs, 0)', 'm4': 'moment_4 / nullif(n_obs, 0)',
  }, where=dbt_ols._guard([(is_foreign, dbt_ols._raise(spec, [
    '`data` does not hold the rows that the fit was made from, with its `weights`, `frequency` and `cluster`.'
    ~ ' Pass those, or refit. For new rows, use `evaluate`.',
  ]))])) %}

  {% set if_varied = 'case when m2 - m1 * m1 > TRUSTED_ERROR * m2 then {} end' %}
  {% set figures = dbt_ols._derive(means, 'figures', {
    'skewness': if_varied.format('(m3 - 3 * m1 * m2 + 2 * pow(m1, 3)) / pow(m2 - m1 * m1, 1.5e0)'),
    'kurtosis': if_varied.format('(m4 - 4 * m1 * m3 + 6 * m1 * m1 * m2 - 3 * pow(m1, 4)) / pow(m2 - m1 * m1, 2)'),
    'durbin_watson': 'case when n_tied = 0 then jumps / nullif(moment_2, 0) end' if spec.order
      else 'cast(null as double)',
  }) %}
  {% do return(dbt_ols._with_breusch_pagan(figures) if has_test
    else dbt_ols._derive(figures, 'untested', {'breusch_pagan_p': 'cast(null as double)'})) %}
{% endmacro %}


{#- Adds previous_r and previous_period, among the rows that have a residual. -#}
{% macro _with_previous(rows) %}
  {% set over = ' over (partition by ' ~ (rows.key_names + ['r is null']) | join(', ') ~ ' order by period asc)' %}
  {% do return(dbt_ols._derive(rows, 'ordered', {
    'previous_r': 'lag(r, 1)' ~ over, 'previous_period': 'lag(period, 1)' ~ over
  })) %}
{% endmacro %}


{#-
  The `sums` of each group, and `explained`: the sum of squares of r² that the terms explain, g'·inverse·g,
  where g = Σ z·(r² − its mean, (n − rank) / n).
  Each frame has one reader, as Spark would copy the plan of the rows, and so of the fit, for a second.
-#}
{% macro _sums_with_gradient(spec, rows, sums, model) %}
  {% set excess = '(r * r - 1 + rank / n_fitted)' %}
  {% set with_terms = dict(sums, **{'z_excess[k]': dbt_ols._sum_of(spec, 'z[k] * ' ~ excess)}) %}
  {% set numbers = [] %}
  {% for predictor in spec.predictors | rejectattr('levels') %}
    {% set slot = 'slot_' ~ predictor.index %}
    {% do with_terms.update({slot: ('any', slot)}) %}
    {% do numbers.append(dbt_ols._struct({'place': slot, 'value': 'z_excess[' ~ loop.index ~ ']'})) %}
  {% endfor %}
  {% set totals = dbt_ols._sums_with_levels(spec, rows, with_terms, dbt_ols._sum_of(spec, excess)) if spec.categories
    else dbt_ols._aggregate(rows, 'sums', with_terms) %}
  {% set lists = (['array(' ~ numbers | join(', ') ~ ')'] if numbers else [])
    + (['entries'] if spec.categories else []) %}
  {% set entries = dbt_ols._derive(totals, 'terms', {'entries': 'concat(' ~ lists | join(', ') ~ ')'}, keep=sums) %}
  {% set gradient = dbt_ols._derive(entries, 'sorted', {'entries': 'sorted(entries)'}) %}

  {% set model_columns = dbt_ols._only(model, ['n_slots', 'inverse', 'mean_gap', 'has_intercept']) %}
  {% set dense = dbt_ols._derive(dbt_ols._join(gradient, model_columns, 'with_inverse', 'left'), 'dense', {
    'gradient': dbt_ols._dense('n_slots'), 'mean[k]': 'item(mean_gap, y + k)',
  }) %}
  {% set form = 'sum{m: LEFT[m] * sum{n: inverse[m,n] * RIGHT[n]}}' %}
  {% set forms = dbt_ols._derive(dbt_ols._as_arrays(dense, 'n_slots', 'gradient[k]'), 'forms', {
    'direct': 'case when inverse is not null then '
      ~ form | replace('LEFT', 'gradient') | replace('RIGHT', 'gradient') ~ ' end',
    'mixed': form | replace('LEFT', 'gradient') | replace('RIGHT', 'mean'),
    'constant_left': 'case when not has_intercept and mean[1] is not null then 1 - n_fitted * '
      ~ form | replace('LEFT', 'mean') | replace('RIGHT', 'mean') ~ ' end',
  }) %}

  {#- The test needs a constant. A fit without one gets it here, unless its terms add up to one. -#}
  {% do return(dbt_ols._derive(forms, 'explained', {
    'explained': 'direct + case when constant_left > TRUSTED_ERROR then n_fitted * mixed * mixed / constant_left
      when has_intercept or constant_left is not null then 0 end',
    'n_constants': 'if(constant_left > TRUSTED_ERROR, 0, 1)',
  }, keep=sums)) %}
{% endmacro %}


{#- The `sums` of each group, and `entries`: the aggregate `by_level` at each level's slot. -#}
{% macro _sums_with_levels(spec, rows, sums, by_level) %}
  {% set slots, pairs = [], [] %}
  {% for category in spec.categories %}
    {% do slots.append('slot_' ~ category.index) %}
    {% do pairs.append((slots[-1], 'by_level')) %}
  {% endfor %}
  {% set cells = dbt_ols._aggregate(rows, 'cells', dict(sums, by_level=by_level), slots) %}
  {% do return(dbt_ols._sum_with_places(dict(cells, key_names=rows.key_names), dbt_ols._merging(cells, sums), pairs)) %}
{% endmacro %}


{#- Koenker's statistic is n times the R² of r² on the terms. Its χ² on df degrees of freedom is df·F(df, ∞). -#}
{% macro _with_breusch_pagan(groups) %}
  {% set measured = dbt_ols._derive(groups, 'breusch_pagan', {
    'df': 'nullif(greatest(rank - n_constants, 0), 0)',
    'chi_square': 'case when m4 - m2 * m2 > TRUSTED_ERROR * m4 then abs(explained) / (m4 - m2 * m2) end',
  }) %}
  {% do return(dbt_ols._with_f_p_value(measured, '(chi_square / df)', 'df', 'ENDLESS_DF', 'breusch_pagan_p')) %}
{% endmacro %}
