{#-
  A stored fit, checked against the call and against the `data` that it will be joined to.

  Out: the keys, status, and the fields of `_model`. Its arrays are lists by slot, named in the singular: slope[k].
-#}
{% macro _read_model(spec, query, fit, data) %}
  {% set items = ['_model as _ols_model', 'fit_status as _ols_status'] %}
  {% for key, group in zip(query.key_names, spec.groups) %}
    {#- The NULL stands in for a column that the fit lacks, so that a check can explain. -#}
    {% do items.append('null as {0}, {0} as _ols_{1}, typeof({0}) as _ols_type_of_{1}'.format(
      dbt_ols._identifier(spec.engine, group.name), key
    )) %}
  {% endfor %}
  {% set names = query.key_names + ['status'] %}
  {% set stored = dbt_ols._add_cte(query, 'stored', dbt_ols._select(items, fit), dict(zip(names, [''] * names | length))) %}
  {% set partition = 'partition by ' ~ query.key_names | join(', ') if query.key_names else '' %}
  {% set counted = dbt_ols._derive(stored, 'counted', {'n_fits': 'count(*) over (' ~ partition ~ ')'}) %}

  {% set items = dbt_ols._columns(counted, names) %}
  {% set columns = dict(stored.columns) %}
  {% set fields = ['has_intercept', 'is_weighted', 'rank', 'df', 'sigma', 'tolerance', 'least_slack'] %}
  {% set arrays = {
    'anchors': 'i', 'offsets': 'i', 'slopes': 'k', 'lows': 'k', 'highs': 'k', 'inverse': 'i,j', 'covariance': 'i,j',
  } %}
  {% for field in fields + arrays | list %}
    {% set name = field.removesuffix('s') %}
    {% do items.append('_ols_model.' ~ field ~ ' as _ols_' ~ name) %}
    {% do columns.update({name: arrays.get(field, '')}) %}
  {% endfor %}
  {% set checked = dbt_ols._select(items, counted.name, 'where ' ~ dbt_ols._model_guard(spec, counted, data)) %}
  {% do return(dbt_ols._add_cte(dict(counted, listed=true), 'model', checked, columns)) %}
{% endmacro %}


{#-
  A row for each term of a stored fit.

  Out: the user's columns; entry, from `_model.terms`; n_obs, status, df and t_critical.
  The frame's `no_clash` checks the user's columns.
-#}
{% macro _read_terms(spec, fit, level) %}
  {% set engine = spec.engine %}
  {% set outputs = dbt_ols._output_columns() %}
  {% set items = [
    engine.star_except.format(outputs.fit | join(', ')),
    'n_obs as _ols_n_obs', 'fit_status as _ols_status', '_model.df as _ols_df', '_model.terms as _ols_terms',
  ] %}
  {% set is_known = dbt_ols._guard(dbt_ols._format_checks(spec, '_model', '_model')) %}
  {% set checked = dbt_ols._select(items, fit, 'where ' ~ is_known) %}
  {% set columns = dict(zip(['n_obs', 'status', 'df'], [''] * ['n_obs', 'status', 'df'] | length)) %}
  {% set models = dbt_ols._add_cte(dbt_ols._new_query(spec, 0), 'models', checked, columns) %}
  {% set critical = dbt_ols._with_critical_value(models, level) %}

  {% set entry = engine.unnest.format('_ols_terms') ~ ' as _ols_entry' %}
  {% set unnested = dbt_ols._select([engine.star_except.format('_ols_terms'), entry], critical.name) %}
  {% set terms = dbt_ols._add_cte(critical, 'terms', unnested, dict(critical.columns, entry='')) %}

  {#- A nested verb has no columns of the user's but its groups, and probing it would plan it twice. -#}
  {% if fit.startswith('(\nwith _ols_') %}
    {% do return(dict(terms, no_clash=none)) %}
  {% endif %}
  {% set added = outputs.coefficients | reject('in', outputs.fit) | list %}
  {% do return(dict(terms, no_clash=dbt_ols._no_clash(spec, fit, added, 'Rename it.'))) %}
{% endmacro %}


{#- Adds t_critical, for the frame's column df. -#}
{% macro _with_critical_value(frame, level) %}
  {% set query = dbt_ols._with_t_critical(frame.name, level, '_ols_df', '_ols_t_critical') %}
  {% do return(dbt_ols._add_cte(frame, 'critical', query, dict(frame.columns, t_critical=''))) %}
{% endmacro %}
