{#-
  The `_error_totals` of every group and fold, by the stored `fits`; and the check of the data that `_score` returns.
  The `baseline` is the mean of y in the stretch before, or NULL if that has none.
-#}
{% macro _fold_errors(spec, fits, source, level) %}
  {% set reader = dict(
    dbt_ols._by_fold(spec), checked_y=spec.y, checks_levels=true, nested=dbt_ols._nested_fit(fits)
  ) %}
  {% set recent = dbt_ols._rows_with_folds(spec, source, is_recent=true) %}
  {% set scored, data_check, model = dbt_ols._score(reader, fits, recent, level) %}
  {% set known_y = dbt_ols._finite_or_null('number_y') %}
  {% set totals = dbt_ols._error_totals(reader, scored, model.figures, {
    'y_total': dbt_ols._sum_of(spec, known_y), 'n_known': dbt_ols._count_of(spec, known_y),
  }) %}

  {% set key = totals.key_names[-1] %}
  {% set in_order = dbt_ols._over_clause(totals.key_names[:-1], key) %}
  {% set based = dbt_ols._derive(totals, 'baselines', {
    'baseline': 'if(lag({0}){1} = {0} - 1, lag(y_total / nullif(n_known, 0)){1}, null)'.format(key, in_order),
  }) %}
  {% set every = dbt_ols._join(dbt_ols._every_fold(spec, based, source), based, 'every', 'left') %}
  {% set counted = dbt_ols._derive(every, 'counted', {
    'n_rows': 'coalesce(n_rows, 0)', 'n_obs': 'coalesce(n_obs, 0)',
  }) %}
  {% do return((dbt_ols._gives(counted, 'fold origin baseline y_mean y_variance errors'), data_check)) %}
{% endmacro %}
