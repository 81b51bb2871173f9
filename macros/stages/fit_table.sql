{#-
  The query that `fit` and `fit_moments` return.

  In: a summary with its inference.
-#}
{% macro _fit_table(spec, inference) %}
  {% set lost = [] %}
  {% for term in spec.terms %}
    {% set is_lost = 'inverse[{0},{0}] = 0'.format(loop.index) ~ (' and not ' ~ dbt_ols._is_absent(term, loop.index) if term.level else '') %}
    {% do lost.append('case when ' ~ is_lost ~ ' then ' ~ dbt_ols._literal(spec.engine, term.name) ~ ' end') %}
  {% endfor %}
  {% set n_terms = spec.terms | length + spec.intercept | int %}
  {% set has_r_squared = 'df_residual > 0 and not is_flat' %}
  {% set figures = dbt_ols._derive(inference, 'figures', {
    'n_slopes': 'rank - ' ~ spec.intercept | int,
    'dropped_terms': 'case when n_obs > 0 and rank < ' ~ n_terms ~ " then nullif(concat_ws(',', " ~ lost | join(', ') ~ "), '') end",
    'r_squared': 'case when ' ~ has_r_squared ~ ' then explained / (explained + rss) end',
    'adj_r_squared': 'case when ' ~ has_r_squared ~ ' then 1 - variance * (n_obs - ' ~ spec.intercept | int ~ ') / (explained + rss) end',
    'log_likelihood': 'cast(null as double)' if spec.is_ridge else
      'case when variance > 0 then (log_weight - n_obs * (1 + ln(2 * pi() * rss / n_obs))) / 2 end',
  }) %}
  {% set tested = dbt_ols._add_cte(
    figures, 'f_test',
    dbt_ols._with_f_p_value(figures.name, '_ols_f_statistic', '_ols_n_slopes', '_ols_df_test', '_ols_f_p_value'),
    dict(figures.columns, f_p_value=''),
  ) %}

  {% set has_one_term = spec.terms | length == 1 %}
  {% set correlation = 'correlation' if 'correlation' in tested.columns
    else 'case when n_slopes = 1 then sign(slope[1]) * sqrt(r_squared) end' %}
  {% set columns = dbt_ols._outputs(tested, {
    'fit_status': dbt_ols._fit_status(tested),
    'n_obs': 'n_obs',
    'n_dropped': 'n_rows - n_obs',
    'df_residual': 'df_residual',
    'intercept': 'intercept',
    'slope': dbt_ols._if_estimated(1, 'slope[1]') if has_one_term else 'cast(null as double)',
    'correlation': 'case when df_residual > 0 then ' ~ correlation ~ ' end' if has_one_term else 'cast(null as double)',
    'r_squared': 'r_squared',
    'adj_r_squared': 'adj_r_squared',
    'sigma': 'sqrt(variance)',
    'f_statistic': 'f_statistic',
    'p_value': 'case when is_perfect and not is_flat and df_test > 0 then 0e0 else f_p_value end',
    'log_likelihood': 'log_likelihood',
    'aic': '2 * (rank + 1) - 2 * log_likelihood',
    'bic': 'ln(nullif(n_obs, 0)) * (rank + 1) - 2 * log_likelihood',
    'dropped_terms': 'dropped_terms',
  }) %}
  {% set model = dbt_ols._store_model(spec, tested) ~ ' as _model' %}
  {% do return(dbt_ols._finish(tested, dbt_ols._group_outputs(tested, spec.groups) + columns + [model])) %}
{% endmacro %}


{% macro _fit_status(frame) %}
  {% do return("case
    when n_obs = 0 then 'no_rows'
    when df_residual = 0" ~ (' or n_clusters = 1' if 'n_clusters' in frame.columns else '') ~ " then 'too_few_rows'
    when dropped_terms is not null or (is_unstable and not is_flat) then 'collinear'
    when is_perfect then 'perfect_fit'
    else 'ok'
  end") %}
{% endmacro %}


{#- `formula` where term `index` is in the fit, else NULL. -#}
{% macro _if_estimated(index, formula) %}
  {% do return('case when inverse[{0},{0}] > 0 then {1} end'.format(index, formula)) %}
{% endmacro %}
