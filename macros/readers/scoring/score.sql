{#-
  Each row of `data`, once, beside its group's stored fit. `added` names the columns that the verb adds to the data's.

  Adds the model's columns, for the numeric predictors; value[i] and z[k], which is about their means; and
    predicted_gap   the prediction, less anchor[y]; NULL for a missing predictor or a level the group never had
    e               the residual, if the verb has y
    w               the row's weight; NULL if the fit needs one and none is given
    spread          z'·form·z with z[y] = 1, where form is t²·covariance, or (X'X)⁻¹ without a `level`
    noise           t²·sigma² / w, if there is a `level`

  Also returns the `_passes` check of the data's columns; and the model, whose `figures` are its table for each group.
-#}
{% macro _score(spec, fit, data, level=none, added=[]) %}
  {% set numeric = spec.predictors | rejectattr('levels') | list %}
  {% set query = dbt_ols._stage(
    dbt_ols._new_query(spec, numeric | length, keeps_columns=true), '', 'data', 'The rows, as numbers.'
  ) %}
  {% set numbers = dbt_ols._numbers(spec, query, dbt_ols._relation(spec.verb, 'data', data), keeps_columns=true) %}
  {% set types, data_check = dbt_ols._probe_data(spec, numbers, added) %}
  {% set model = dbt_ols._read_model(spec, query, fit, keys=query.key_names, with_effects=spec.absorb | length > 0,
    wants=('part_ids part slot_order label level_number' if spec.categories else '')
      ~ (' mean' if spec.verb == 'diagnose' else '')) %}
  {% set tables = dbt_ols._scoring_tables(spec, model, numbers, types, level) %}

  {% do dbt_ols._stage(
    numbers, '', 'score', "Each row beside its fit. predicted = the fit's height + slope * z, where z = value - mean."
  ) %}
  {% set joined = namespace(rows=numbers) %}
  {% for table in tables %}
    {% set joined.rows = dbt_ols._join(joined.rows, table, 'joined', 'left', never_null=dbt_ols._level_names(spec)) %}
  {% endfor %}
  {% set inputs, values = [], [] %}
  {% for n in numeric | map(attribute='index') | list + ['y'] %}
    {% do inputs.append((n, n == 'y' and not spec.y)) %}
    {% do values.append('cast(null as double)' if inputs[-1][1] else 'number_' ~ n) %}
  {% endfor %}
  {% set columns = {
    'value[i]': values, 'w': dbt_ols._finite_or_null('given_weight') if spec.weights else 'default_weight'
  } %}
  {% do columns.update({'noise': 'noise / ' ~ columns.w} if level and spec.weights else {}) %}
  {% if spec.absorb | length == 2 %}
    {% set bulk, lost = dbt_ols._two_sum('anchor[i]', 'second_anchor[i]') %}
    {% do columns.update({'anchor[i]': bulk, 'mean_gap[i]': 'mean_gap[i] + second_gap[i] + ' ~ lost}) %}
    {% do columns.update({'is_singleton': 'is_singleton or is_second_singleton'}) %}
  {% endif %}
  {% set valued = dbt_ols._with_rests(
    dbt_ols._derive(joined.rows, 'values', columns), inputs, none if spec.absorb else 'is_fine'
  ) %}
  {% do return((dbt_ols._with_prediction(spec, valued), data_check, dict(model, figures=tables[0]))) %}
{% endmacro %}


{#- Adds z[k], predicted_gap, spread, and e if the verb has y. -#}
{% macro _with_prediction(spec, rows) %}
  {% do dbt_ols._stage(rows, 'value[i] rest[i] anchor[i] mean_gap[i] slope[k] form[i,j]') %}
  {% set labels = dbt_ols._largest_first(spec) %}
  {% set tests = [dbt_ols._is_finite('sum{m: z[m] * z[m]}')] %}
  {% set levels = [] %}
  {% for n in labels %}
    {% do tests.append('number_' ~ n ~ ' is not null') %}
    {% do levels.append(' + level_slope_' ~ n) %}
  {% endfor %}
  {% do tests.extend(['grand_mean is not null'] if spec.absorb else []) %}
  {% do tests.extend(['component = second_component'] if spec.absorb | length == 2 else []) %}

  {% set centred = dbt_ols._derive(rows, 'centred', {'z[k]': 'value[k] - anchor[k] + rest[k] - mean_gap[k]'}) %}
  {% set masked = dbt_ols._derive(centred, 'masked', {
    'mask': 'case when ' ~ tests | join(' and ') ~ ' then 0e0 end'
  }) %}
  {% set scored = dbt_ols._derive(masked, 'scored', {
    'predicted_gap': 'mean_gap[y] + sum{m: slope[m] * z[m]}' ~ levels | join ~ ' + mask',
    'spread': dbt_ols._quadratic_form(masked, labels) ~ ' + mask',
  }) %}
  {% set residual = dbt_ols._finite_or_null('value[y] - anchor[y] + rest[y] - predicted_gap') %}
  {% do return(dbt_ols._derive(scored, 'compared', {'e': residual}) if spec.y else scored) %}
{% endmacro %}


{#-
  The entries of a scored row's terms that may not be 0, each a (slot column, value formula): those whose slot is the same
  for the whole group, and those whose slot depends on a level. A value may be off by a constant for its term.
-#}
{% macro _scored_entries(spec) %}
  {% set dense, by_level = [], [] %}
  {% for predictor in spec.predictors %}
    {% set slot = 'slot_' ~ predictor.index %}
    {% do by_level.append((slot, '1e0')) if predictor.levels else dense.append((slot, 'z[' ~ (dense | length + 1) ~ ']')) %}
  {% endfor %}
  {% do return((dense, by_level)) %}
{% endmacro %}


{#- The indexes of the categories, so that the large ones carry lists of the small ones, and not the reverse. -#}
{% macro _largest_first(spec) %}
  {% set sized = [] %}
  {% for category in spec.categories %}
    {% do sized.append({'index': category.index, 'size': category.levels | length}) %}
  {% endfor %}
  {% do return(sized | sort(attribute='size', reverse=true) | map(attribute='index') | list) %}
{% endmacro %}


{#- The names that `predict` or `residuals` adds. -#}
{% macro _added_names(verb, prefix) %}
  {% set names = [] %}
  {% for name in dbt_ols._output_columns()[verb] %}
    {% do names.append(dbt_ols._prefix(verb, prefix) ~ name) %}
  {% endfor %}
  {% do return(names) %}
{% endmacro %}


{#- The query that `predict` and `residuals` return. Its condition makes `count(*)` read, and so check, every input. -#}
{% macro _scored_table(spec, scored, data_check, formulas, prefix) %}
  {% set read = ['rank', 'sum{i: value[i]}' if spec.y else 'sum{m: value[m]}']
    + (['given_weight'] if spec.weights else []) %}
  {% set where = data_check.where ~ ' and (' ~ read | join(' + ') ~ ') * 0e0 is distinct from 1' %}
  {% set columns = dict(formulas, fit_status="coalesce(status, 'no_fit')") %}
  {% do return(dbt_ols._finish(spec, scored, columns, prefix=prefix, where=where, also_reads=[data_check.name])) %}
{% endmacro %}
