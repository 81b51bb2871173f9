{#- The fit's `table` with a row for each group, checked against the `rows` of `_data_and_fit` and made `_joinable`. -#}
{% macro _group_table(spec, table, rows) %}
  {% set named = [] %}
  {% for key, group in zip(rows.key_names, spec.groups) %}
    {% do named.append((key, 'the group `' ~ group.name ~ '`')) %}
  {% endfor %}
  {% set checked = dbt_ols._comparable(spec, table, rows, named, dbt_ols._input_checks(spec)) %}
  {% do return(dbt_ols._joinable(spec, checked, rows)) %}
{% endmacro %}


{#- The same for a `table` with a row for each level of effect N. -#}
{% macro _effect_table(spec, table, n, rows) %}
  {% set named = [('level_' ~ n, 'the effect `' ~ spec.absorb[n - 1].name ~ '`')] %}
  {% do return(dbt_ols._joinable(spec, dbt_ols._comparable(spec, table, rows, named), rows)) %}
{% endmacro %}


{#- `table`, if it passes the `checks`, and each (key, what to call it) of `named` has a type that suits the data's. -#}
{% macro _comparable(spec, table, rows, named, checks=[]) %}
  {% set kinds, faults = {}, checks | list %}
  {% for key, name in named %}
    {% do kinds.update({'stored_' ~ key: 'key_kind(' ~ key ~ ')'}) %}
    {% do faults.extend(dbt_ols._key_checks(spec, key, name)) %}
  {% endfor %}
  {% set typed = dbt_ols._join(dbt_ols._derive(table, 'kinds', kinds) if kinds else table, rows.types, 'with_types') %}
  {% set kept = table.columns | reject('eq', 'input_kinds') | list %}
  {% do return(dbt_ols._derive(typed, 'comparable', keep=kept, where=dbt_ols._guard(faults))) %}
{% endmacro %}


{#-
  `table`, if no row of `rows` can match two of its rows. Its keys first take the type and collation in which the join
  will compare them.
-#}
{% macro _joinable(spec, table, rows) %}
  {% set keys = table.key_names %}
  {% set alike = dbt_ols._with_key_types(table, rows) if keys else table %}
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
      name ~ ' is ', ['type_name(' ~ key ~ ')'],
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
    {% do facts.update({'given_' ~ key: 'key_kind(sample(' ~ key ~ '))'}) %}
  {% endfor %}
  {% for n in dbt_ols._recorded_inputs(spec) %}
    {% do facts.update({'given_kind_' ~ n: 'time_kind(sample(input_' ~ n ~ '))'}) %}
  {% endfor %}
  {% set probe = dbt_ols._probe(inputs, 'types', facts) %}

  {% set ours = "list{name in column_names where left(name, 5) = '_ols_': name}" %}
  {% set checks = [('size(' ~ ours ~ ') > ' ~ inputs.columns | length, dbt_ols._raise(spec, [
    '`data` has a column `', ['item({0}, size({0}))'.format(ours)],
    "`. Names that start with _ols_ are the package's own. Rename it.",
  ]))] %}
  {% do checks.extend([
    dbt_ols._no_clash(spec, dbt_ols._first_clash(spec, added), "Rename it, or pass a `prefix` such as 'model_'.")
  ] if added else []) %}
  {% do return((dbt_ols._only(probe, facts), dbt_ols._passes(probe, checks))) %}
{% endmacro %}


{#-
  That each input has a time zone in the data if and only if it had one in the fit. A number of days can stand for a
  date, but not in a curve that took its centre from which of the two it was.
-#}
{% macro _input_checks(spec) %}
  {% set checks, by_kind = [], dbt_ols._centred_by_kind(spec) | map(attribute='index') | list %}
  {% for n in dbt_ols._recorded_inputs(spec) %}
    {% set name = '`' ~ (spec.y if n == 'y' else spec.predictors[n - 1]).name ~ '`' %}
    {% set stored, given = "nullif(substr(input_kinds, {}, 1), '')".format(loop.index), 'given_kind_' ~ n %}
    {% do checks.append(dbt_ols._zone_check(spec, name, stored ~ " = 'z'", given ~ " = 'z'")) %}
    {% if n in by_kind %}
      {% do checks.append((stored ~ ' <> ' ~ given, dbt_ols._raise(spec, [
        name ~ ' is a time in only one of the fit and the data, so its curve would have another centre.'
        ~ ' Cast it to the type that it had in the fit.',
      ]))) %}
    {% endif %}
  {% endfor %}
  {% do return(checks) %}
{% endmacro %}
