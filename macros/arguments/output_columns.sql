{#- The columns that each verb adds, in order. -#}
{% macro _output_columns() %}
  {% do return({
    'fit': [
      'fit_status', 'n_obs', 'n_dropped', 'df_residual', 'intercept', 'slope', 'correlation', 'r_squared',
      'adj_r_squared', 'sigma', 'f_statistic', 'p_value', 'log_likelihood', 'aic', 'bic', 'dropped_terms', '_model',
    ],
    'coefficients': [
      'term', 'term_index', 'estimate', 'std_error', 'statistic', 'p_value', 'conf_low', 'conf_high',
      'reference_level', 'n_obs', 'fit_status',
    ],
    'predict': ['predicted', 'conf_low', 'conf_high', 'pred_low', 'pred_high', 'is_extrapolation', 'fit_status'],
    'residuals': [
      'predicted', 'residual', 'percent_of_predicted', 'leverage', 'std_residual', 'cooks_distance', 'fit_status',
    ],
    'evaluate': [
      'n_obs', 'n_dropped', 'mean_abs_error', 'rmse', 'mean_error', 'r_squared', 'interval_coverage', 'fit_status',
    ],
    'moments': ['n_obs', 'n_dropped', '_moments'],
  }) %}
{% endmacro %}
