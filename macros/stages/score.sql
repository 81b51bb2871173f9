{#-
  Each row of `data`, once, beside its group's stored fit.

  Out: the data's columns and the model's; status; z[k], the slots about their means; and
    predicted_gap   the prediction, less anchor[y]; NULL for a missing predictor or a level the group never had
    e               the residual, if the verb has y
    w               the row's weight; NULL if the fit needs one and none is given
    spread          z'·matrix·z with z[y] = 1, where matrix is the fit's covariance, or (X'X)⁻¹ without a `level`
    t_critical      if there is a `level`
-#}
{% macro _score(spec, fit, data, level=none) %}
  {% set fit = dbt_ols._relation(spec.verb, 'fit', fit) %}
  {% set data = dbt_ols._relation(spec.verb, 'data', data) %}
  {% set query = dbt_ols._new_query(spec, spec.slots | length) %}
  {% set numbers = dbt_ols._numbers(spec, query, data, keeps_data=true) %}
  {% set model = dbt_ols._scoring_model(dbt_ols._read_model(spec, query, fit, data), level) %}

  {% set values = dbt_ols._derive(numbers, 'values', {'value[k]': dbt_ols._slot_values(spec.slots)}) %}
  {% set joined = dbt_ols._join(values, model, 'joined', 'left') %}
  {% set centred = dbt_ols._derive(joined, 'centred', {'z[k]': 'value[k] - anchor[k] - offset[k]'}) %}
  {% set mask = 'case when ' ~ dbt_ols._is_predictable(spec.slots) ~ ' then 0e0 end' %}
  {% set masked = dbt_ols._derive(centred, 'masked', {'mask': mask}) %}

  {% set scored = dbt_ols._derive(masked, 'scored', {
    'predicted_gap': 'offset[y] + sum{m: slope[m] * z[m]} + mask',
    'spread': dbt_ols._quadratic_form(spec.slots | length) ~ ' + mask',
    'w': dbt_ols._finite_or_null('given_weight') if spec.weights else 'default_weight',
  }) %}
  {% if not spec.y %}
    {% do return(scored) %}
  {% endif %}
  {% set residual = dbt_ols._finite_or_null('number_y - anchor[y] - predicted_gap') %}
  {% do return(dbt_ols._derive(scored, 'compared', {'e': residual})) %}
{% endmacro %}


{#- Whether a row has every predictor, and only levels that are listed (number above 0) and that its group had. -#}
{% macro _is_predictable(slots) %}
  {% set tests = [dbt_ols._is_finite('sum{m: z[m] * z[m]}')] %}
  {% for slot in slots %}
    {% if slot.level %}
      {% do tests.append('value[{0}] <= high[{0}]'.format(loop.index)) %}
    {% endif %}
    {% if slot.level == 1 %}
      {% do tests.append('number_' ~ slot.predictor.index ~ ' > 0') %}
    {% endif %}
  {% endfor %}
  {% do return(tests | join(' and ')) %}
{% endmacro %}


{#- What the rows need of the model, a column per cell. form[i,j] is the matrix with its off-diagonal doubled. -#}
{% macro _scoring_model(model, level) %}
  {% set model = dbt_ols._with_critical_value(model, level) if level else model %}
  {% set cell = 'coalesce(covariance[i,j], sigma * sigma * inverse[i,j])' if level else 'inverse[i,j]' %}
  {% set prepared = dbt_ols._derive(model, 'prepared', {
    'form[i,j]': {'i,i': cell, 'i,j': '2 * ' ~ cell},
    'default_weight': 'case when not is_weighted then 1e0 end',
  }, drop=['inverse', 'covariance', 'is_weighted', 'df']) %}
  {% do return(dbt_ols._unpack(prepared, prepared.columns | reject('in', model.key_names) | list)) %}
{% endmacro %}


{#- Σ form[i,j]·z[i]·z[j] over the upper triangle, with z[y] = 1. -#}
{% macro _quadratic_form(size) %}
  {% set columns = ['form[y,y]'] %}
  {% for j in range(1, size + 1) %}
    {% do columns.append('z[%d] * (form[%d,y] + sum{m < %d: form[m,%d] * z[m]})' % (j, j, j + 1, j)) %}
  {% endfor %}
  {% do return(columns | join(' + ')) %}
{% endmacro %}


{#- Half the width of the band for a new observation. -#}
{% macro _prediction_half_width() %}
  {% do return('t_critical * sqrt(abs(spread) + sigma * sigma / w)') %}
{% endmacro %}


{#- The query that `predict` and `residuals` return: the data's columns, then `formulas`. -#}
{% macro _scored_table(spec, scored, data, formulas, prefix) %}
  {% set columns = dict(formulas, fit_status="coalesce(status, 'no_fit')") %}
  {% set names = [] %}
  {% for name in columns %}
    {% do names.append(prefix ~ name) %}
  {% endfor %}
  {% set remedy = "Rename it, or pass a `prefix` such as 'model_'." %}
  {% set no_clash = dbt_ols._no_clash(spec, dbt_ols._relation(spec.verb, 'data', data), names, remedy) %}
  {% set items = [dbt_ols._all_but(scored, scored.columns)] + dbt_ols._outputs(scored, columns, prefix) %}
  {% do return(dbt_ols._finish(scored, items, no_clash ~ '\n    and ' ~ dbt_ols._reads_everything(scored))) %}
{% endmacro %}


{#- A condition that always holds. It makes `count(*)` read each input and the model, and so run their checks. -#}
{% macro _reads_everything(scored) %}
  {% set read = ['rank'] %}
  {% for name in scored.columns if name.startswith('number_') or name == 'given_weight' %}
    {% do read.append(name) %}
  {% endfor %}
  {% do return(dbt_ols._sql(scored, '(' ~ read | join(' + ') ~ ') * 0e0 is distinct from 1')) %}
{% endmacro %}
