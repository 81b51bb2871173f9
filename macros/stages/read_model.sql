{#-
  A stored fit, checked against the call and against the CTE `inputs` that it will be joined to.

  Out, as lists by slot: the keys, status, and the fields of `_model`, with `covariance` as robust[i,j].
-#}
{% macro _read_model(spec, query, fit, inputs) %}
  {% set keys = [] %}
  {% for key, group in zip(query.key_names, spec.groups) %}
    {#- The alias stands in for a column that the fit lacks, so that the check of names can explain. -#}
    {% set column = dbt_ols._identifier(spec.engine, group.name) %}
    {% do keys.extend(['null as ' ~ column, column ~ ' as _ols_' ~ key, 'typeof(' ~ column ~ ') as _ols_type_of_' ~ key]) %}
  {% endfor %}
  {% set stored = dbt_ols._add_cte(
    query, 'stored',
    dbt_ols._select(keys + ['_model as _ols_model', 'fit_status as _ols_status'], fit),
    {}.fromkeys(query.key_names + ['model', 'status'], ''),
  ) %}
  {% set partition = 'partition by ' ~ query.key_names | join(', ') if query.key_names else '' %}
  {% set counted = dbt_ols._derive(stored, 'counted', {'n_fits': 'count(*) over (' ~ partition ~ ')'}) %}

  {% set fields = {
    'has_intercept': 'has_intercept', 'is_weighted': 'is_weighted', 'rank': 'rank', 'df': 'df', 'sigma': 'sigma',
    'tolerance': 'tolerance', 'least_slack': 'least_slack', 'anchor': 'anchors', 'offset': 'offsets', 'slope': 'slopes', 'low': 'lows', 'high': 'highs',
    'inverse': 'inverse', 'robust': 'covariance',
  } %}
  {% set items = dbt_ols._columns(counted, query.key_names + ['status']) %}
  {% for name, field in fields.items() %}
    {% do items.append('_ols_model.' ~ field ~ ' as _ols_' ~ name) %}
  {% endfor %}
  {% set shapes = {'anchor': 'i', 'offset': 'i', 'slope': 'k', 'low': 'k', 'high': 'k', 'inverse': 'i,j', 'robust': 'i,j'} %}
  {% do return(dbt_ols._add_cte(
    dict(counted, listed=true), 'model',
    dbt_ols._select(items, counted.name, 'where ' ~ dbt_ols._model_guard(spec, counted, inputs)),
    dict({}.fromkeys(query.key_names + ['status'] + fields | list, ''), **shapes),
  )) %}
{% endmacro %}


{% macro _model_guard(spec, counted, inputs) %}
  {% set signature = dbt_ols._signature(spec, spec.groups) %}
  {% set keys = dbt_ols._columns(counted, counted.key_names) %}
  {% set shown = [] %}
  {% for key in keys %}
    {% do shown.append('coalesce(cast(' ~ key ~ " as string), 'NULL')") %}
  {% endfor %}
  {% set checks = [
    dbt_ols._known_version(spec, '_ols_model', '_model'),
    ('_ols_model.names <> ' ~ dbt_ols._literal(spec.engine, signature), dbt_ols._raise(spec, [
      'the fit was made with ', ['_ols_model.names'],
      ', but this call has ' ~ signature ~ '. Pass the same `x`, `categorical` and `group_by` as the fit.',
    ])),
  ] %}
  {% for key, group in zip(counted.key_names, spec.groups) %}
    {% do checks.append(("_ols_type_of_" ~ key ~ " in ('\"NULL\"', 'void')", dbt_ols._raise(spec, [
      'the fit has no column `' ~ group.name ~ '`. Keep the columns of `group_by` in it, under their own names.',
    ]))) %}
    {% do checks.append(dbt_ols._comparable_keys(spec, '_ols_' ~ key, group, inputs)) %}
  {% endfor %}
  {% if spec.verb == 'residuals' and spec.weights %}
    {% do checks.append(('not _ols_model.is_weighted', dbt_ols._raise(spec, [
      'the fit was made without `weights`, so its rows have none. Leave `weights` out, or refit with them.',
    ]))) %}
  {% endif %}
  {% do checks.append(
    ('_ols_n_fits > 1', dbt_ols._raise(spec, [
      'the fit has ', ['_ols_n_fits'], ' rows for the group (', ["concat_ws(', ', " ~ (shown | join(', ') or "'all rows'") ~ ')'],
      '). Filter it to one row per group.',
    ]))
  ) %}
  {% do return(dbt_ols._guard(checks)) %}
{% endmacro %}


{#- A `_guard` check that two of the fit's keys cannot equal one of the data's: '1' and '01' a number, or long integers a float. -#}
{% macro _comparable_keys(spec, key, group, inputs) %}
  {% set kind = 'case when ' ~ dbt_ols._has_type('{0}', 'text') ~ " then 'text' when " ~ dbt_ols._has_type('{0}', 'float') ~ " then 'float' else 'exact' end" %}
  {% set data_kind = dbt_ols._probe(inputs, [key ~ ' as _ols_other'], kind.format('any_value(_ols_other)')) %}
  {% set is_risky = "case when {0} = 'text' then {1} <> 'text' when {0} = 'exact' and length(cast({2} as string)) > 7"
    ~ " then {1} <> 'exact' else {1} = 'text' end" %}
  {% do return((is_risky.format(kind.format(key), data_kind, key), dbt_ols._raise(spec, [
    'the group `' ~ group.name ~ '` is ', ['typeof(' ~ key ~ ')'],
    ' in the fit, and in the data has a type that cannot be matched to that exactly, such as text against a number.'
    ~ ' Cast one to the type of the other.',
  ]))) %}
{% endmacro %}


{#- Adds t_critical, for the frame's column df. -#}
{% macro _with_critical_value(frame, level) %}
  {% set query = dbt_ols._with_t_critical(frame.name, level, '_ols_df', '_ols_t_critical') %}
  {% do return(dbt_ols._add_cte(frame, 'critical', query, dict(frame.columns, t_critical=''))) %}
{% endmacro %}
