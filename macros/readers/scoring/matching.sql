{#-
  `table`, from the fit, made safe to join to `rows` on its keys: no row can match two of its rows, or the wrong one.
  Its keys take the type and collation in which the join will compare them, and are then counted.
  `named` has (key, what to call it) for the keys whose types the user chose, and `types` their kinds in the data.
-#}
{% macro _joinable(spec, table, rows, named=[], types=none, checks=[]) %}
  {% set keys, faults, kinds = table.key_names, checks | list, {} %}
  {% for key, name in named %}
    {% do kinds.update({'stored_' ~ key: dbt_ols._kind(spec.engine, '_ols_' ~ key)}) %}
    {% do faults.extend(dbt_ols._key_checks(spec, key, name)) %}
  {% endfor %}
  {% set typed = dbt_ols._join(dbt_ols._derive(table, 'kinds', kinds), types, 'with_types') if types else table %}
  {% set checked = dbt_ols._derive(typed, 'comparable', keep=table.columns, where=dbt_ols._guard(faults)) if faults
    else table %}

  {% set alike = dbt_ols._with_key_types(checked, rows) if keys else checked %}

  {% set shown = [] %}
  {% for key in keys %}
    {% do shown.append('coalesce(cast(' ~ key ~ " as string), 'NULL')") %}
  {% endfor %}
  {% set error = dbt_ols._raise(spec, [
    'the fit has ', ['n_alike'], ' rows for the group (',
    ["concat_ws(', ', " ~ (shown | join(', ') or "'all rows'") ~ ')'],
    '). Filter it to one row per group. If they differ, give the data the same type and collation as they have.',
  ]) %}
  {% set counted = dbt_ols._derive(alike, 'counted', {
    'n_alike': 'count(*) over (' ~ ('partition by ' if keys else '') ~ keys | join(', ') ~ ')'
  }) %}
  {% do return(dbt_ols._derive(counted, 'unique', drop=['n_alike'], where=dbt_ols._guard([('n_alike > 1', error)]))) %}
{% endmacro %}


{#- A key of the fit must not equal the wrong one in the data, as '01' does a number, or a long integer a float. -#}
{% macro _key_checks(spec, key, name) %}
  {% set stored, given = 'stored_' ~ key, 'given_' ~ key %}
  {#- A FLOAT holds any integer of up to 7 digits. -#}
  {% set is_risky = "({0} = 'string') <> ({1} = 'string')
    or {0} = 'exact' and {1} = 'float' and length(cast({2} as string)) > 7".format(stored, given, key) %}
  {% do return([
    (is_risky, dbt_ols._raise(spec, [
      name ~ ' is ', ['typeof(' ~ key ~ ')'],
      ' in the fit, and in the data has a type that cannot be matched to that exactly, such as text against a number.'
      ~ ' Cast one to the type of the other.',
    ])),
    dbt_ols._zone_check(spec, name, stored ~ " = 'zoned'", given ~ " = 'zoned'"),
  ]) %}
{% endmacro %}


{% macro _zone_check(spec, name, has_stored_zone, has_given_zone) %}
  {% do return(('(' ~ has_stored_zone ~ ') <> (' ~ has_given_zone ~ ')', dbt_ols._raise(spec, [
    name ~ ' has a time zone in the ', ['case when ' ~ has_given_zone ~ " then 'data' else 'fit' end"],
    ' alone, so equal clock times would differ by hours. Cast it to the type that it had in the fit.',
  ]))) %}
{% endmacro %}


{#- One row with the kinds of the data's keys and inputs; and the `_passes` check of its columns' names. -#}
{% macro _probe_data(spec, numbers, added) %}
  {% set inputs = numbers.inputs %}
  {% set facts = {} %}
  {% for key in inputs.key_names + dbt_ols._level_names(spec) %}
    {% do facts.update({'given_' ~ key: dbt_ols._kind(spec.engine, 'any_value(' ~ key ~ ')')}) %}
  {% endfor %}
  {% for n in dbt_ols._recorded_inputs(spec) %}
    {% do facts.update({'given_kind_' ~ n: dbt_ols._time_letter(spec.engine, 'any_value(input_' ~ n ~ ')')}) %}
  {% endfor %}
  {% set probe = dbt_ols._probe(inputs, 'types', facts) %}

  {% set ours = "filter(column_names, name -> left(name, 5) = '_ols_')" %}
  {% set checks = [('size(' ~ ours ~ ') > ' ~ inputs.columns | length, dbt_ols._raise(spec, [
    '`data` has a column `', ['item(' ~ ours ~ ', -1)'],
    "`. Names that start with _ols_ are the package's own. Rename it.",
  ]))] %}
  {% do checks.extend([
    dbt_ols._no_clash(spec, dbt_ols._first_clash(spec, added), "Rename it, or pass a `prefix` such as 'model_'.")
  ] if added else []) %}
  {% do return((dbt_ols._only(probe, facts), dbt_ols._passes(probe, checks))) %}
{% endmacro %}


{#- That each input has a time zone in the data if and only if it had one in the fit, whose letters are in `kinds`. -#}
{% macro _input_zone_checks(spec) %}
  {% set checks = [] %}
  {% for n in dbt_ols._recorded_inputs(spec) %}
    {% set name = '`' ~ (spec.y if n == 'y' else spec.predictors[n - 1]).name ~ '`' %}
    {% set has_stored_zone = "nullif(substr(stored_kinds, {}, 1), '') = 'z'".format(loop.index) %}
    {% do checks.append(dbt_ols._zone_check(spec, name, has_stored_zone, 'given_kind_' ~ n ~ " = 'z'")) %}
  {% endfor %}
  {% do return(checks) %}
{% endmacro %}
