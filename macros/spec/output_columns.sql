{#-
  The columns that each verb adds, in order. `within_r_squared` comes with `absorb`, and `p_adjusted` with `adjust`.
-#}
{% macro _output_columns() %}
  {% set fit = [
    'fit_status', 'n_obs', 'n_dropped', 'df_residual', 'intercept', 'slope', 'correlation', 'r_squared',
    'adj_r_squared', 'within_r_squared', 'sigma', 'f_statistic', 'p_value', 'log_likelihood', 'aic', 'bic',
    'dropped_terms', '_model',
  ] %}
  {% set test = ['estimate', 'std_error', 'statistic', 'p_value', 'conf_low', 'conf_high'] %}
  {% set predict = ['predicted', 'conf_low', 'conf_high', 'pred_low', 'pred_high', 'is_extrapolation', 'fit_status'] %}
  {% set evaluate = [
    'n_obs', 'n_dropped', 'mean_abs_error', 'rmse', 'mean_error', 'r_squared', 'interval_coverage', 'fit_status',
  ] %}
  {% do return({
    'fit': fit,
    'fit_moments': fit,
    'moments': ['n_obs', 'n_dropped', '_moments'],
    'coefficients': ['term', 'term_index'] + test
      + ['p_adjusted', 'reference_level', 'df_test', 'predictor', 'level', 'n_obs', 'fit_status'],
    'predict': predict,
    'residuals': [
      'predicted', 'residual', 'percent_of_predicted', 'leverage', 'std_residual', 'cooks_distance', 'fit_status',
    ],
    'evaluate': evaluate,
    'explain': ['predictor', 'contribution', 'fit_status'],
    'effects': ['effect', 'level', 'estimate', 'n_obs', 'fit_status'],
    'contrast': ['contrast'] + test + ['fit_status'],
    'compare': ['within_level', 'compared_level', 'reference_level', 'mean', 'reference_mean'] + test
      + ['p_adjusted', 'lift', 'lift_low', 'lift_high', 'fit_status'],
    'anova': ['predictor', 'df', 'df_test', 'f_statistic', 'p_value', 'vif', 'fit_status'],
    'diagnose': [
      'n_obs', 'breusch_pagan_p', 'skewness', 'kurtosis', 'jarque_bera_p', 'durbin_watson', 'max_cooks_distance',
      'loo_rmse', 'fit_status',
    ],
    'backtest': ['fold', 'origin'] + evaluate[:-1] + ['baseline_rmse', 'total_error', 'fit_status'],
    'slopes': ['level', 'x'] + test + ['fit_status'],
    'line': ['level', 'x', 'x_time'] + predict,
    'event_study': ['periods_since', 'phase', 'n_treated'] + test + ['fit_status'],
  }) %}
{% endmacro %}


{#- A verb's columns, less those that a new argument brings, unless they are `requested`. -#}
{% macro _claimed_columns(verb, requested=[]) %}
  {% set on_request = {
    'coefficients': ['df_test', 'predictor', 'level'], 'compare': ['within_level'], 'line': ['level'],
  }.get(verb, []) %}
  {% do return(dbt_ols._output_columns()[verb] | reject('in', on_request) | list + requested) %}
{% endmacro %}


{#- The names that no group may have. The other verbs' columns, such as `level`, clash only when that verb is used. -#}
{% macro _reserved_names() %}
  {% set names = [] %}
  {% for verb in ['fit', 'moments', 'coefficients', 'predict', 'residuals', 'evaluate'] %}
    {% do names.extend(dbt_ols._claimed_columns(verb)) %}
  {% endfor %}
  {% do return(names) %}
{% endmacro %}


{#- The columns of `fit` that a stored one may lack. -#}
{% macro _optional_columns() %}
  {% do return(['within_r_squared']) %}
{% endmacro %}
