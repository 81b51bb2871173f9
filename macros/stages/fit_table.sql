{#-
  The query that `fit` and `fit_moments` return.

  In: a summary with its inference.
-#}
{% macro _fit_table(spec, inference) %}
  {% set tested = dbt_ols._fit_figures(spec, inference) %}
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


{#- Adds n_slopes, dropped_terms, r_squared, adj_r_squared, log_likelihood and f_p_value. -#}
{% macro _fit_figures(spec, inference) %}
  {% set n_intercepts = spec.intercept | int %}
  {% set if_varied = 'case when df_residual > 0 and not is_flat then {} end' %}
  {% set likelihood = '(log_weight - n_obs * (1 + ln(2 * pi() * rss / n_obs))) / 2' %}
  {% set figures = dbt_ols._derive(inference, 'figures', {
    'n_slopes': 'rank - ' ~ n_intercepts,
    'dropped_terms': dbt_ols._dropped_terms(spec),
    'r_squared': if_varied.format('explained / (explained + rss)'),
    'adj_r_squared': if_varied.format('1 - variance * (n_obs - ' ~ n_intercepts ~ ') / (explained + rss)'),
    'log_likelihood': 'cast(null as double)' if spec.is_ridge else 'case when variance > 0 then ' ~ likelihood ~ ' end',
  }) %}
  {% set f_test = dbt_ols._with_f_p_value(
    figures.name, '_ols_f_statistic', '_ols_n_slopes', '_ols_df_test', '_ols_f_p_value'
  ) %}
  {% do return(dbt_ols._add_cte(figures, 'f_test', f_test, dict(figures.columns, f_p_value=''))) %}
{% endmacro %}


{#- The names of the terms that a group lost, as one text, or NULL. An absent level is not lost. -#}
{% macro _dropped_terms(spec) %}
  {% set names = [] %}
  {% for term in spec.terms %}
    {% set is_present = ' and not ' ~ dbt_ols._is_absent(term, loop.index) if term.level else '' %}
    {% set is_lost = 'inverse[{0},{0}] = 0'.format(loop.index) ~ is_present %}
    {% do names.append('case when ' ~ is_lost ~ ' then ' ~ dbt_ols._literal(spec.engine, term.name) ~ ' end') %}
  {% endfor %}
  {% set full_rank = spec.terms | length + spec.intercept | int %}
  {% set joined = "nullif(concat_ws(',', " ~ names | join(', ') ~ "), '')" %}
  {% do return('case when n_obs > 0 and rank < ' ~ full_rank ~ ' then ' ~ joined ~ ' end') %}
{% endmacro %}


{% macro _fit_status(frame) %}
  {% set or_one_cluster = ' or n_clusters = 1' if 'n_clusters' in frame.columns else '' %}
  {% do return("case
    when n_obs = 0 then 'no_rows'
    when df_residual = 0" ~ or_one_cluster ~ " then 'too_few_rows'
    when dropped_terms is not null or (is_unstable and not is_flat) then 'collinear'
    when is_perfect then 'perfect_fit'
    else 'ok'
  end") %}
{% endmacro %}


{#- `formula` where term `index` is in the fit, else NULL. -#}
{% macro _if_estimated(index, formula) %}
  {% do return('case when inverse[{0},{0}] > 0 then {1} end'.format(index, formula)) %}
{% endmacro %}
