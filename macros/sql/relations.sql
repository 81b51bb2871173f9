{#- How a relation is read whose columns and types are not known until the query runs. -#}

{#-
  The user's `fit` as a frame with status, model and is_struct; and the one row of `_whole_fit`, or none if it is nested.
  With `keys`, it has those for the groups. Otherwise it has n_obs, and every column that is not the fit's own.
-#}
{% macro _stored_fit(spec, query, fit, keys, with_effects) %}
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
  {% do return((stored, probe)) %}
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


{#- The SQL type of `_model`. -#}
{% macro _model_type(engine) %}
  {% set doubles = engine.types.list.format('double') %}
  {% set term = dbt_ols._struct_type(engine, {
    'term': 'string', 'term_index': 'int', 'estimate': 'double', 'std_error': 'double', 'is_zero': 'boolean',
    'reference_level': 'string',
  }) %}
  {% do return(dbt_ols._struct_type(engine, {
    'version': 'int', 'names': 'string', 'has_intercept': 'boolean', 'is_weighted': 'boolean', 'rank': 'double',
    'df': 'double', 'sigma': 'double', 'tolerance': 'double', 'least_slack': 'double',
    'terms': engine.types.list.format(term),
    'anchors': doubles, 'offsets': doubles, 'slopes': doubles, 'lows': doubles, 'highs': doubles,
    'inverse': doubles, 'covariance': doubles,
  })) %}
{% endmacro %}


{% macro _struct_type(engine, types) %}
  {% set fields = [] %}
  {% for name, type in types.items() %}
    {% do fields.append(engine.types.field.format(name, type)) %}
  {% endfor %}
  {% do return(engine.types.struct.format(fields | join(', '))) %}
{% endmacro %}


{#-
  The select items that read both effects of `_model`. They are NULL in a fit that has none, so that a check can
  explain.
-#}
{% macro _effect_items(engine) %}
  {% set doubles = engine.types.list.format('double') %}
  {% set types = {
    'n_obs': 'bigint', 'weight': 'double', 'component': 'bigint', 'anchors': doubles, 'offsets': doubles
  } %}
  {% set blanks = [] %}
  {% for name, type in types.items() %}
    {% do blanks.append(engine.field.format(name, 'cast(null as ' ~ type ~ ')')) %}
  {% endfor %}
  {% set items = {} %}
  {% for name in ['first_effect', 'second_effect'] %}
    {% do items.update({name: engine.optional_field.format(name, blanks | join(',\n      '))}) %}
  {% endfor %}
  {% set type = engine.types.list.format(dbt_ols._struct_type(engine, dict({'level': 'string'}, **types))) %}
  {% do return((items, type)) %}
{% endmacro %}


{#- `table`, whose keys take the type and collation in which a join to `rows` will compare them. -#}
{% macro _with_key_types(table, rows) %}
  {% set own = dbt_ols._columns(table, table.columns | reject('in', table.key_names)) %}
  {% set keys = dbt_ols._columns(table, table.key_names) %}
  {% set sql = dbt_ols._select([dbt_ols._comma_list(keys + own)], table.name) ~ '\n  union all\n  (select '
    ~ dbt_ols._comma_list(keys + (['null'] * own | length) | list) ~ ' from ' ~ rows.name ~ ' limit 0)' %}
  {% do return(dbt_ols._add_cte(table, 'like_data', sql, table.columns, [table.name, rows.name])) %}
{% endmacro %}


{#- The formula for the kind of a key's type. -#}
{% macro _kind(engine, key) %}
  {% set branches = [] %}
  {% for kind, test in [
    ('float', engine.is_float), ('exact', engine.is_number), ('string', engine.is_text), ('time', engine.is_time),
    ('zoned', engine.is_zoned),
  ] %}
    {% do branches.append('when ' ~ test.format(key) ~ " then '" ~ kind ~ "'") %}
  {% endfor %}
  {% do return('case ' ~ branches | join(' ') ~ " else 'other' end") %}
{% endmacro %}
