{#-
  A stored fit, checked against the call and by the `checks` of the verb.

  Has status; version, records and the other fields of `_model`, whose arrays are lists by slot, named in the singular:
  slope[k]; and first_effect and second_effect, if `with_effects`. With `keys`, it has those for the groups.
  Otherwise it has n_obs, and every column that is not the fit's own.
-#}
{% macro _read_model(spec, query, fit, checks=[], keys=none, with_effects=false) %}
  {% do dbt_ols._stage(query, '', 'model', 'The stored fit, checked against this call.') %}
  {% set passes_columns = keys is none %}
  {% set stored, probe = dbt_ols._stored_fit(spec, query, fit, keys, with_effects) %}
  {% set fields = dbt_ols._model_fields(dbt_ols._join(stored, probe, 'probed') if probe else stored) %}
  {% set shape = dbt_ols._shape_checks(spec, passes_columns) %}
  {% set guard = dbt_ols._guard(shape.first + dbt_ols._model_checks(spec) + shape.last + checks) %}
  {% do return(dbt_ols._derive(fields, 'checked', drop=probe.columns | list if probe else [], where=guard)) %}
{% endmacro %}


{% macro _model_fields(stored) %}
  {% set renamed = {
    'records': 'names', 'anchor': 'anchors', 'mean_gap': 'offsets', 'slope': 'slopes', 'low': 'lows', 'high': 'highs',
  } %}
  {% set fields = {'n_slots': 'cast(size(model.slopes) as int)', 'is_robust': 'model.covariance is not null'} %}
  {% for name in renamed | list + [
    'version', 'has_intercept', 'is_weighted', 'rank', 'df', 'sigma', 'tolerance', 'least_slack', 'terms', 'inverse',
    'covariance',
  ] %}
    {% do fields.update({name: 'model.' ~ renamed.get(name, name)}) %}
  {% endfor %}
  {% set arrays = 'anchor[i] mean_gap[i] slope[k] low[k] high[k] inverse[i,j] covariance[i,j]' %}
  {% do return(dbt_ols._as_arrays(dbt_ols._derive(stored, 'fields', fields, drop=['model']), 'n_slots', arrays)) %}
{% endmacro %}


{#- The checks of a fit's columns: those to make `first`, and `last`, after those of its `_model`. -#}
{% macro _shape_checks(spec, passes_columns) %}
  {% if spec.nested %}
    {% set added = dbt_ols._new_columns(spec.verb) if passes_columns else [] %}
    {% for name in spec.nested.get('group_by', []) if name | lower in added %}
      {% do dbt_ols._refuse(
        spec.verb, 'group_by', name, "That is one of this verb's own columns. Rename it in the fit."
      ) %}
    {% endfor %}
    {% do return({'first': [], 'last': []}) %}
  {% endif %}
  {% set remedy = 'Pass the whole result of `fit`, stored as a table or in Parquet.' %}
  {% do return({
    'first': [
      ('lacking_column is not null', dbt_ols._raise(spec, [
        'the fit has no column `', ['lacking_column'], '`. ' ~ remedy
      ])),
      ('not is_struct', dbt_ols._raise(spec, ['`_model` is not a struct, as after a trip through CSV. ' ~ remedy])),
    ],
    'last': [dbt_ols._no_clash(
      spec, 'clash', 'Rename it.'
    ) if passes_columns else ('lacking_group is not null', dbt_ols._raise(spec, [
      'the fit has no column `', ['lacking_group'], '`. Keep the columns of `group_by` in it, under their own names.',
    ]))],
  }) %}
{% endmacro %}


{#- The columns of a verb that a fit does not have. -#}
{% macro _new_columns(verb) %}
  {% set columns = dbt_ols._output_columns() %}
  {% do return(columns[verb] | reject('in', columns.fit) | list) %}
{% endmacro %}
