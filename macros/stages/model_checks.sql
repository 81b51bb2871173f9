{#- The condition that a stored fit suits the call, and that joining it will not multiply the rows of `data`. -#}
{% macro _model_guard(spec, counted, data) %}
  {% set signature = dbt_ols._signature(spec, spec.groups) %}
  {% set checks = dbt_ols._format_checks(spec, '_ols_model', '_model') + [
    ('_ols_model.names <> ' ~ dbt_ols._literal(spec.engine, signature), dbt_ols._raise(spec, [
      'the fit was made with ', ['_ols_model.names'],
      ', but this call has ' ~ signature ~ '. Pass the same `x`, `categorical` and `group_by` as the fit.',
    ])),
  ] %}
  {% if spec.verb == 'residuals' and spec.weights %}
    {% do checks.append(('not _ols_model.is_weighted', dbt_ols._raise(spec, [
      'the fit was made without `weights`, so its rows have none. Leave `weights` out, or refit with them.',
    ]))) %}
  {% endif %}
  {% for key, group in zip(counted.key_names, spec.groups) %}
    {% do checks.append(('_ols_type_of_' ~ key ~ " in ('\"NULL\"', 'void')", dbt_ols._raise(spec, [
      'the fit has no column `' ~ group.name ~ '`. Keep the columns of `group_by` in it, under their own names.',
    ]))) %}
    {% do checks.append(dbt_ols._comparable_keys(spec, '_ols_' ~ key, group, data)) %}
  {% endfor %}
  {% do return(dbt_ols._guard(checks + [dbt_ols._one_fit_per_group(spec, counted)])) %}
{% endmacro %}


{#- Two of the fit's keys must not equal one of the data's, as '1' and '01' do a number, or long integers a float. -#}
{% macro _comparable_keys(spec, key, group, data) %}
  {% set kind = 'case when ' ~ dbt_ols._has_type('{0}', 'text') ~ " then 'text'"
    ~ ' when ' ~ dbt_ols._has_type('{0}', 'float') ~ " then 'float' else 'exact' end" %}
  {% set data_kind = dbt_ols._probe(data, [group.sql ~ ' as _ols_other'], kind.format('any_value(_ols_other)')) %}
  {#- A FLOAT holds any integer of up to 7 digits. -#}
  {% set is_risky = "case when {fit} = 'text' then {data} <> 'text'"
    ~ " when {fit} = 'exact' and length(cast({key} as string)) > 7 then {data} <> 'exact' else {data} = 'text' end" %}
  {% do return((is_risky.format(fit=kind.format(key), data=data_kind, key=key), dbt_ols._raise(spec, [
    'the group `' ~ group.name ~ '` is ', ['typeof(' ~ key ~ ')'],
    ' in the fit, and in the data has a type that cannot be matched to that exactly, such as text against a number.'
    ~ ' Cast one to the type of the other.',
  ]))) %}
{% endmacro %}


{% macro _one_fit_per_group(spec, counted) %}
  {% set shown = [] %}
  {% for key in dbt_ols._columns(counted, counted.key_names) %}
    {% do shown.append('coalesce(cast(' ~ key ~ " as string), 'NULL')") %}
  {% endfor %}
  {% do return(('_ols_n_fits > 1', dbt_ols._raise(spec, [
    'the fit has ', ['_ols_n_fits'], ' rows for the group (',
    ["concat_ws(', ', " ~ (shown | join(', ') or "'all rows'") ~ ')'], '). Filter it to one row per group.',
  ]))) %}
{% endmacro %}
