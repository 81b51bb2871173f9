{#-
  A stored fit, checked against the call and by the `checks` of the verb.

  Has status; version, records and the other fields of `_model`, whose arrays are lists by slot, named in the singular:
  slope[k]; and first_effect and second_effect, if `with_effects`. With `keys`, it has those for the groups.
  Otherwise it has n_obs, and every column that is not the fit's own.
-#}
{% macro _read_model(spec, query, fit, checks=[], keys=none, with_effects=false) %}
  {% do dbt_ols._stage(query, '', 'model', 'The stored fit, checked against this call.') %}
  {% set engine, passes_columns = spec.engine, keys is none %}
  {% set given, blanks = dbt_ols._given_fit(spec, query, fit, with_effects) %}
  {% set source, probe = (given, none) if spec.nested else dbt_ols._whole_fit(spec, given, passes_columns) %}

  {% set own = dbt_ols._output_columns().fit %}
  {% set hidden = own | reject('eq', 'within_r_squared') | list if spec.nested and 'absorb' not in spec.nested
    else own %}
  {% set items = [engine.star_except.format(dbt_ols._comma_list(hidden + blanks))] if passes_columns else [] %}
  {% set model = '_model' if spec.nested else dbt_ols._wrap(engine.as_model.format(dbt_ols._model_type(engine))) %}
  {% set named = dict({'status': 'fit_status', 'model': model}, **(
    dbt_ols._effect_items(engine)[0] if with_effects else {}
  )) %}
  {% do named.update({'n_obs': 'n_obs'} if passes_columns or spec.verb == 'diagnose' else {}) %}
  {% do named.update({'is_struct': "lower(typeof(_model)) like 'struct%'"}) %}
  {% for key, group in zip(keys or [], spec.groups) %}
    {% do named.update({key: dbt_ols._identifier(group.name)}) %}
  {% endfor %}
  {% set columns = {} %}
  {% for name, sql in named.items() %}
    {% do items.append(sql ~ ' as _ols_' ~ name) %}
    {% do columns.update({name: ''}) %}
  {% endfor %}
  {% set stored = dbt_ols._add_cte(
    dict(source, key_names=keys or [], is_rows=false), 'stored', dbt_ols._select(items, source.name), columns
  ) %}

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


{#-
  `fit` as a CTE, and the names of the NULLs added to it, for an engine that reads one in place of what is missing.
-#}
{% macro _given_fit(spec, query, fit, with_effects) %}
  {% set engine = spec.engine %}
  {% set blanks = {'_ols_no_model': dbt_ols._model_type(engine)} if engine.blanks and not spec.nested else {} %}
  {% do blanks.update({'_ols_no_field': dbt_ols._effect_items(engine)[1]} if engine.blanks and with_effects else {}) %}
  {% set items = ['*'] %}
  {% for name, type in blanks.items() %}
    {% do items.append('cast(null as ' ~ type ~ ') as ' ~ name) %}
  {% endfor %}
  {% set sql = dbt_ols._select(items, dbt_ols._relation(spec.verb, 'fit', fit)) %}
  {% do return((dbt_ols._add_cte(dict(query, is_rows=not spec.nested), 'given', sql, {}, []), blanks | list)) %}
{% endmacro %}


{#-
  The fit with a NULL for each column that it lacks, so that the query can be planned and a check can explain;
  and one row with what `_shape_checks` reads. A nested fit is whole, and probing it would plan it twice.
-#}
{% macro _whole_fit(spec, given, passes_columns) %}
  {% set own = dbt_ols._output_columns().fit %}
  {% set needed = own | reject('in', dbt_ols._optional_columns()) | list if passes_columns
    else ['fit_status', '_model'] %}
  {% set needed = needed + ['n_obs'] if spec.verb == 'diagnose' else needed %}
  {% set groups = [] if passes_columns else spec.groups | map(attribute='name') | list %}
  {% set nulls = [] %}
  {% for name in (own if passes_columns else needed) + groups %}
    {% do nulls.append('null as ' ~ dbt_ols._identifier(name)) %}
  {% endfor %}
  {% set whole = dbt_ols._add_cte(given, 'whole', spec.engine.with_columns.format(
    given.name, nulls | join(',\n    ')
  ), {}) %}

  {% set probe = dbt_ols._probe(given, 'names') %}
  {% do return((whole, dbt_ols._derive(probe, 'shape', {
    'lacking_column': dbt_ols._first_clash(spec, needed, is_lacking=true),
    'lacking_group': dbt_ols._first_clash(spec, groups, is_lacking=true),
    'clash': dbt_ols._first_clash(spec, dbt_ols._new_columns(spec.verb) if passes_columns else []),
  }, keep=[]))) %}
{% endmacro %}


{#- The checks of a fit's columns: those to make `first`, and `last`, after those of its `_model`. -#}
{% macro _shape_checks(spec, passes_columns) %}
  {% if spec.nested %}
    {% set added = dbt_ols._new_columns(spec.verb) if passes_columns else [] %}
    {% for name in dbt_ols._arguments_of(spec.nested).get('group_by', []) if name | lower in added %}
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
