{#-
  How well a model would have forecast each of the last `folds` stretches of `data`, from the rows before it.
  The moments of each stretch are summed once, merged into a fit for every fold, and scored in one more pass.
-#}
{% macro backtest(
  data, y, x, order_by, horizon, folds=6, level=0.95, group_by=[], categorical={}, reference={}, interactions=[],
  curves={}, weights=none, frequency=none, intercept=true, ridge=none
) %}
  {% set given = dict(
    y=y, x=x, group_by=group_by, categorical=categorical, reference=reference, interactions=interactions,
    curves=curves, weights=weights, frequency=frequency,
  ) %}
  {% do dbt_ols._refuse_other_arguments('backtest', kwargs, given | list + [
    'order_by', 'horizon', 'folds', 'level', 'intercept', 'ridge',
  ]) %}
  {% if dbt_ols._stand_in() %}{% do return(dbt_ols._stand_in()) %}{% endif %}
  {% set spec = dbt_ols._specification('backtest', dbt_ols._with_levels_looked_up('backtest', data, given)) %}
  {% set spec = dbt_ols._with_folds(dbt_ols._with_fit_options(spec, intercept, ridge), order_by, horizon, folds) %}

  {% set source = dbt_ols._relation('backtest', 'data', data) %}
  {% set errors, data_check = dbt_ols._fold_errors(
    spec, dbt_ols._fold_fits(spec, source), source, dbt_ols._level('backtest', level)
  ) %}
  {% do return(dbt_ols._finish(spec, errors, dict(
    dbt_ols._error_figures(errors),
    fold='cast(fold as bigint)',
    origin='origin',
    baseline_rmse='sqrt(y_variance + (y_mean - baseline) * (y_mean - baseline))',
    total_error='errors',
  ), spec.groups, where=data_check.where, also_reads=[data_check.name])) %}
{% endmacro %}
