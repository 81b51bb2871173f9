{#- A stored fit for each group and fold, of all the group's rows before that fold. -#}
{% macro _fold_fits(spec, source) %}
  {% set spec = dbt_ols._by_fold(spec) %}
  {% set rows = dbt_ols._rows(spec, dbt_ols._rows_with_folds(spec, source)) %}
  {% set stretches, is_sound = dbt_ols._centred_in_two_passes(spec, rows) %}

  {#- A stretch is filed under the next fold that has rows, as that is the first to be fitted on it. -#}
  {% set key = rows.key_names[-1] %}
  {% set filed = dbt_ols._derive(stretches, 'filed', {
    key: 'lead(' ~ key ~ ')' ~ dbt_ols._over_clause(rows.key_names[:-1], key),
  }, where=key ~ ' is not null and ' ~ is_sound) %}
  {% set merging = dict(spec, verb='fit_moments', runs_over=spec.axis, window=none, options=[]) %}
  {% set batches = dbt_ols._merge_one(spec, dbt_ols._derive(filed, 'batches', where=key ~ ' is not null')) %}
  {% set wanted = dbt_ols._derive(dbt_ols._over_windows(merging, batches), 'folds', where=key ~ ' > 0') %}
  {% set solved = dbt_ols._solve(merging, dbt_ols._centre(wanted)) %}
  {% set summary = dbt_ols._summarise(merging, solved, has_rows=false) %}

  {% set no_rows = dbt_ols._derive(dict(rows, key_names=[]), 'no_rows', where='false') %}
  {% set types = dbt_ols._aggregate(no_rows, 'types', dbt_ols._samples(spec)) %}
  {% set inference = dbt_ols._join(dbt_ols._classical_inference(spec, summary), types, 'typed') %}
  {% do return(dbt_ols._fit_table(merging, inference, {
    'names': dbt_ols._names_from_rows(spec, dbt_ols._fit_records(spec, spec.groups)),
    'is_weighted': 'true' if spec.weights else 'false',
  })) %}
{% endmacro %}
