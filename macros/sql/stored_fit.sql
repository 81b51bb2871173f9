{#-
  The user's `fit`, whose columns and types are not known until the query runs, as a frame with status, model,
  is_struct and, `with_effects`, first_effect and second_effect. With `keys`, it has those for the groups. Otherwise it
  has n_obs, and every column that is not the fit's own.

  Also returns one row that says which columns are missing or in the way, or none if the fit is nested. A nested fit is
  whole, and probing it would plan it twice.
-#}
{% macro _stored_fit(spec, query, fit, keys, with_effects) %}
  {% set dialect, passes_columns = query.query.dialect, keys is none %}
  {% set own = dbt_ols._output_columns().fit %}
  {% set read = own if passes_columns else ['fit_status', '_model'] + (['n_obs'] if spec.verb == 'diagnose' else []) %}
  {% set groups = [] if passes_columns else spec.groups | map(attribute='name') | list %}

  {% set named = {'status': 'fit_status'} %}
  {% do named.update({'n_obs': 'n_obs'} if 'n_obs' in read else {}) %}
  {% for key, name in zip(keys or [], groups) %}
    {% do named.update({key: dbt_ols._identifier(name)}) %}
  {% endfor %}

  {% set relation = dbt_ols._select(['*'], dbt_ols._relation(spec.verb, 'fit', fit)) %}
  {% set given = dbt_ols._add_cte(dict(query, is_rows=not spec.nested), 'given', relation, {}, []) %}
  {% set read_fit = dialect.read_fit %}
  {% set source, items, fields = read_fit(spec, fit, given, read + groups, passes_columns, with_effects) %}
  {% set columns = {} %}
  {% for name, sql in dict(named, **fields).items() %}
    {% do items.append(sql ~ ' as _ols_' ~ name) %}
    {% do columns.update({name: ''}) %}
  {% endfor %}
  {% set stored = dbt_ols._add_cte(
    dict(source, key_names=keys or [], is_rows=false), 'stored', dbt_ols._select(items, source.name), columns
  ) %}
  {% if spec.nested %}
    {% do return((stored, none)) %}
  {% endif %}

  {% set needed = read | reject('in', dbt_ols._optional_columns()) | list %}
  {% do return((stored, dbt_ols._derive(dbt_ols._probe(given, 'names'), 'shape', {
    'lacking_column': dbt_ols._first_clash(spec, needed, is_lacking=true),
    'lacking_group': dbt_ols._first_clash(spec, groups, is_lacking=true),
    'clash': dbt_ols._first_clash(spec, dbt_ols._new_columns(spec) if passes_columns else []),
  }, keep=[]))) %}
{% endmacro %}


{#-
  A dialect's `read_fit`, for an engine with structs. It gives the frame to select from, the items for the user's own
  columns, and the SQL for the fields of `_stored_fit`.

  The frame has a NULL for each column among `read` that the fit lacks, and for each field that `_model` lacks, so that
  the query can be planned and a check can explain.
-#}
{% macro _read_fit_with_structs(spec, fit, given, read, passes_columns, with_effects) %}
  {% set dialect = given.query.dialect %}
  {% set nulls = [] %}
  {% for name in read %}
    {% do nulls.append('null as ' ~ dbt_ols._identifier(name)) %}
  {% endfor %}
  {% set whole = given if spec.nested
    else dbt_ols._add_cte(given, 'whole', dialect.with_columns.format(given.name, nulls | join(',\n    ')), {}) %}

  {% set types = {} if spec.nested else {'_ols_no_model': dbt_ols._struct_type(dialect, '_model')} %}
  {% do types.update({'_ols_no_field': dialect.types.list.format(dbt_ols._struct_type(dialect, 'level'))}
    if with_effects else {}) %}
  {% set fields = {
    'model': '_model' if spec.nested else dbt_ols._wrap(dialect.as_model.format(types['_ols_no_model'])),
    'is_struct': "lower(typeof(_model)) like 'struct%'",
  } %}
  {% for name in ['first_effect', 'second_effect'] if with_effects %}
    {% do fields.update({name: dialect.optional_effect.format(name)}) %}
  {% endfor %}

  {% set blanks = [] %}
  {% for name, type in types.items() if dialect.blanks %}
    {% do blanks.append('cast(null as ' ~ type ~ ') as ' ~ name) %}
  {% endfor %}
  {% set source = dbt_ols._add_cte(whole, 'blanks', dbt_ols._select(['*'] + blanks, whole.name), {}) if blanks
    else whole %}
  {% set lacks_optional = spec.nested and 'absorb' not in spec.nested %}
  {% set hidden = read | reject('in', dbt_ols._optional_columns() if lacks_optional else []) | list
    + (types | list if blanks else []) %}
  {% do return((source, [dialect.star_except.format(dbt_ols._comma_list(hidden))] if passes_columns else [], fields)) %}
{% endmacro %}


{#- `table`, whose keys take the type and collation in which a join to `rows` will compare them. -#}
{% macro _with_key_types(table, rows) %}
  {% if not table.query.dialect.unites_types %}
    {% do return(table) %}
  {% endif %}
  {% set own = dbt_ols._columns(table, table.columns | reject('in', table.key_names)) %}
  {% set keys = dbt_ols._columns(table, table.key_names) %}
  {% set sql = dbt_ols._select([dbt_ols._comma_list(keys + own)], table.name) ~ '\n  union all\n  (select '
    ~ dbt_ols._comma_list(keys + (['null'] * own | length) | list) ~ ' from ' ~ rows.name ~ ' limit 0)' %}
  {% do return(dbt_ols._add_cte(table, 'like_data', sql, table.columns, [table.name, rows.name])) %}
{% endmacro %}
