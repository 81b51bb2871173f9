{#-
  Each row of `data`, once, joined to its group's stored fit. `added` names the columns that the verb adds to those.

  Adds the fit's single figures; the columns of `_join_tables`; and
    z[k]            each cell (layout.sql), less what it is measured from
    predicted_gap   the prediction, less anchor[y]; NULL for a missing predictor or an unseen level
    e               the residual, if the verb has y
    w               the row's weight; NULL if the fit needs one and none is given
    spread          z'·form·z with z[y] = 1, where form is t²·covariance, or (X'X)⁻¹ without a `level`
    noise           t²·sigma² / w, if there is a `level`
    is_singleton    with `absorb`, whether the fit matched the row's level exactly

  Also returns the `_passes` check of the data's columns; and the model, whose `figures` are its table for each group.
-#}
{% macro _score(spec, fit, data, level=none, added=[]) %}
  {% set spec = dbt_ols._with_scoring_layout(spec) %}
  {% set numbers, data_check, model = dbt_ols._data_and_fit(
    spec, fit, data, added, 'mean' if spec.verb == 'diagnose' else ''
  ) %}
  {% set tables = dbt_ols._scoring_tables(spec, model, numbers, level) %}

  {% do dbt_ols._stage(
    numbers, '', 'score', 'Each row joined to its fit. predicted = height + slope * z, where z = value - mean.'
  ) %}
  {% set columns = {'w': dbt_ols._finite_or_null('given_weight') if spec.weights else 'default_weight'} %}
  {% do columns.update({'noise': 'noise / ' ~ columns.w} if level and spec.weights else {}) %}
  {% if spec.absorb | length == 2 %}
    {% set high_part, low_part = dbt_ols._two_sum('anchor[i]', 'second_anchor[i]') %}
    {% do columns.update({
      'anchor[i]': high_part,
      'mean_gap[i]': 'mean_gap[i] + second_gap[i] + ' ~ low_part,
      'is_singleton': 'is_singleton or is_second_singleton',
    }) %}
  {% endif %}
  {% set rows = dbt_ols._join_tables(spec, numbers, tables, columns, none if spec.absorb else 'needs_rests') %}
  {% do return((dbt_ols._with_prediction(spec, rows), data_check, dict(model, figures=tables[0]))) %}
{% endmacro %}


{#-
  The data's `_numbers`, whose `types` are as `_probe_data` finds them; the check of its columns; and the fit
  `_with_slots`, with any more facts that the verb `wants`.
-#}
{% macro _data_and_fit(spec, fit, data, added, wants='', checks=[]) %}
  {% set query = dbt_ols._stage(
    dbt_ols._new_query(spec, spec.cells | length, keeps_columns=true), '', 'data', 'The rows, as numbers.'
  ) %}
  {% set numbers = dbt_ols._numbers(spec, query, dbt_ols._relation(spec.verb, 'data', data), keeps_columns=true) %}
  {% set types, data_check = dbt_ols._probe_data(spec, numbers, added) %}

  {% set facts = ['input_kinds', wants] %}
  {% do facts.append('part_ids part slot_order label level_number') if spec.categories else none %}
  {% do facts.append('mean') if spec.sparse | length > spec.categories | length else none %}
  {% set model = dbt_ols._read_model(
    spec, query, fit, checks, query.key_names, spec.absorb | length > 0, facts | join(' ')
  ) %}
  {% do return((dict(numbers, types=types), data_check, dbt_ols._with_slots(spec, model))) %}
{% endmacro %}


{#-
  The rows joined to `tables`, with some more `columns`. `needs_rests` is as `is_needed` in `_with_rests`. Adds:

    value[i], rest[i]   the cells and y, as the one design (design/values.sql) gives them
    is_matched          whether the fit has each of the row's levels
    is_unseen           whether it lacks one that the row has, or has two absorbed levels that no rows link
-#}
{% macro _join_tables(spec, numbers, tables, columns, needs_rests) %}
  {% set joined = namespace(rows=numbers) %}
  {% for table in tables %}
    {% set pair = table.get('pair') %}
    {% set rows = dbt_ols._derive(joined.rows, 'paired', pair) if pair else joined.rows %}
    {% set never_null = dbt_ols._level_names(spec) + (pair or {}) | list %}
    {% set joined.rows = dbt_ols._join(rows, table, 'joined', 'left', never_null=never_null) %}
  {% endfor %}

  {% set inputs = spec.cells | map(attribute='factors') | list + [dbt_ols._response_factors() if spec.y else []] %}
  {% set values = [] %}
  {% for factors in inputs %}
    {% do values.append(dbt_ols._term_value(factors) if factors else 'cast(null as double)') %}
  {% endfor %}
  {% set valued = dbt_ols._derive(joined.rows, 'values', dict(columns, **dict(dbt_ols._level_tests(spec), **{
    'value[i]': values,
  }))) %}
  {% do return(dbt_ols._with_rests(valued, inputs, needs_rests)) %}
{% endmacro %}


{#- The formulas for is_matched and is_unseen. A missing level is not matched, but it is not unseen either. -#}
{% macro _level_tests(spec) %}
  {% set matches, misses = [], [] %}
  {% for level in dbt_ols._level_names(spec) %}
    {% set found = 'second_component' if loop.index == 2 else 'has_level' %}
    {% do matches.append(found ~ ' is not null') %}
    {% do misses.append(level ~ ' is not null and ' ~ found ~ ' is null') %}
  {% endfor %}
  {% if spec.absorb | length == 2 %}
    {% do matches.append('component = second_component') %}
    {% do misses.append('coalesce(component <> second_component, false)') %}
  {% endif %}
  {% for category in spec.sparse %}
    {% set is_given = ['level_1 is not null'] if spec.absorb else [] %}
    {% for predictor in category.part.predictors %}
      {% do is_given.append('(code_{0} is not null or text_{0} is not null)'.format(predictor.index)) %}
    {% endfor %}
    {% do matches.append('slot_' ~ category.index ~ ' is not null') %}
    {% do misses.append((is_given + ['slot_' ~ category.index ~ ' is null']) | join(' and ')) %}
  {% endfor %}
  {% do return({'is_matched': matches | join(' and '), 'is_unseen': misses | join(' or ')} if matches else {}) %}
{% endmacro %}


{#- Adds z[k], and mask, which is 0 on a row that can be predicted and NULL on any other. -#}
{% macro _with_gaps(spec, rows) %}
  {% do dbt_ols._stage(rows, 'value[i] rest[i] anchor[i] mean_gap[i]') %}
  {% set gaps = [] %}
  {% for cell in spec.cells %}
    {% set base = 'level_base_' ~ cell.block %}
    {% do gaps.append('value[k] - anchor[k] + rest[k] - mean_gap[k]' if not cell.block
      else 'value[k] - ' ~ base ~ ' + rest[k]' if base in rows.columns else 'value[k] + rest[k]') %}
  {% endfor %}
  {% set is_known = dbt_ols._is_finite('sum{m: z[m] * z[m]}')
    ~ (' and is_matched' if 'is_matched' in rows.columns else '') %}
  {% do return(dbt_ols._derive(dbt_ols._derive(rows, 'centred', {'z[k]': gaps}), 'masked', {
    'mask': 'case when ' ~ is_known ~ ' then 0e0 end',
  })) %}
{% endmacro %}


{#- The formulas whose sum is slope·z over the terms of one `part`. -#}
{% macro _part_addends(spec, part) %}
  {% set addends = ['level_slope_' ~ part.index] if part.index in spec.sparse | map(attribute='index') else [] %}
  {% for cell in spec.cells %}
    {% set slope = 'level_slope_' ~ cell.block if cell.block else 'slope[' ~ loop.index ~ ']' %}
    {% do addends.append(slope ~ ' * z[' ~ loop.index ~ ']') if cell.part.index == part.index else none %}
  {% endfor %}
  {% do return(addends) %}
{% endmacro %}


{#- Adds z[k], predicted_gap, spread, and e if the verb has y. -#}
{% macro _with_prediction(spec, rows) %}
  {% do dbt_ols._stage(rows, 'slope[k] form[i,j]') %}
  {% set addends = [] %}
  {% for part in spec.parts %}
    {% do addends.extend(dbt_ols._part_addends(spec, part)) %}
  {% endfor %}
  {% set masked = dbt_ols._with_gaps(spec, rows) %}
  {% set scored = dbt_ols._derive(masked, 'scored', {
    'predicted_gap': 'mean_gap[y] + (' ~ addends | join(' + ') ~ ') + mask',
    'spread': dbt_ols._quadratic_form(masked, spec.sparse) ~ ' + mask',
  }) %}
  {% set residual = dbt_ols._finite_or_null('value[y] - anchor[y] + rest[y] - predicted_gap') %}
  {% do return(dbt_ols._derive(scored, 'compared', {'e': residual}) if spec.y else scored) %}
{% endmacro %}


{#- The names that a verb adds to the rows. -#}
{% macro _added_names(verb, prefix) %}
  {% set names = [] %}
  {% for name in dbt_ols._output_columns()[verb] %}
    {% do names.append(dbt_ols._prefix(verb, prefix) ~ name) %}
  {% endfor %}
  {% do return(names) %}
{% endmacro %}


{#-
  The query of a verb that returns the rows. Its condition is always true, but makes `count(*)` read, and so check,
  every input. A fit that predicts nothing keeps its own status, whatever the row's levels.
-#}
{% macro _scored_table(spec, scored, data_check, formulas, prefix) %}
  {% set read = ['rank', 'sum{i: value[i]}' if spec.y else 'sum{m: value[m]}']
    + (['given_weight'] if spec.weights else []) %}
  {% set where = data_check.where ~ ' and (' ~ read | join(' + ') ~ ') * 0e0 is distinct from 1' %}
  {% set status = "if(is_unseen and status not in ('no_rows', 'not_converged'), 'unseen_level', status)"
    if 'is_unseen' in scored.columns else 'status' %}
  {% set columns = dict(formulas, fit_status='coalesce(' ~ status ~ ", 'no_fit')") %}
  {% do return(dbt_ols._finish(spec, scored, columns, prefix=prefix, where=where, also_reads=[data_check.name])) %}
{% endmacro %}
