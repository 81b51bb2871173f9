{#-
  The formula for `_moments`, formats 1 and 2. Its SQL type is the same for every specification.

    version, names       the format; and the records (records.sql), or in format 1 the signature
    fingerprint          a loose hash of the expressions, which rows of either format must share to be merged
    mappings             the groups that were mapped, which `fit_moments` must not map again
    is_weighted, n_rows, n_obs, weight, log_weight
    anchors, offsets     each slot's mean, then y's, as anchor + offset: one DOUBLE would lose digits in a merge
    lows, highs          each slot's range
    products             Σ w·(value[i] − mean[i])·(value[j] − mean[j]), as an upper triangle
-#}
{% macro _store_moments(spec, centred) %}
  {% do dbt_ols._stage(centred, 'anchor[i] mean_gap[i] low[k] high[k] a[i,j]') %}
  {% set slots = range(1, centred.size + 1) | list %}
  {% set with_y = slots + [centred.size + 1] %}
  {% do return(dbt_ols._struct({
    'version': '2',
    'names': dbt_ols._names_from_rows(spec, dbt_ols._layout_records(spec, [])),
    'fingerprint': 'cast(' ~ dbt_ols._fingerprint(spec) ~ ' as bigint)',
    'mappings': dbt_ols._literal(dbt_ols._mappings(spec.groups)),
    'is_weighted': 'true' if spec.weights else 'false',
    'n_rows': 'n_rows',
    'n_obs': 'n_obs',
    'weight': 'weight',
    'log_weight': 'log_weight',
    'anchors': dbt_ols._stored_vector(centred, 'anchor', with_y),
    'offsets': dbt_ols._stored_vector(centred, 'mean_gap', with_y),
    'lows': dbt_ols._stored_vector(centred, 'low', slots),
    'highs': dbt_ols._stored_vector(centred, 'high', slots),
    'products': dbt_ols._stored_matrix(centred, 'a', with_y),
  })) %}
{% endmacro %}


{% macro _mappings(groups) %}
  {% set mappings = [] %}
  {% for group in groups if group.bare | lower != group.name | lower %}
    {% do mappings.append('<' ~ group.name ~ ':' ~ group.bare.split() | join ~ '>') %}
  {% endfor %}
  {% do return(mappings | join | lower) %}
{% endmacro %}


{#- Order, letter case, quotes and spacing make no difference. 15 hexadecimal digits fit a BIGINT. -#}
{% macro _fingerprint(spec) %}
  {% set texts = [] %}
  {% for given in [spec.y, spec.weights] + spec.predictors | sort(attribute='name') | list
    + [spec.frequency] | select | list %}
    {% do texts.append(given.bare.split() | join | lower if given else '') %}
  {% endfor %}
  {% do return(local_md5(texts | join('\n'))[:15] | int(base=16)) %}
{% endmacro %}


{#-
  Stored moments, cut down to the terms of this fit: a batch per row, with the tallies, anchor[i], mean_gap[i]
  and a[i,j]. Also returns `_made_with`.
-#}
{% macro _read_moments(spec, moments) %}
  {% set query = dbt_ols._stage(dbt_ols._new_query(spec, spec.terms | length), '', 'moments', 'The stored moments.') %}
  {% set expressions = dict(zip(query.key_names, spec.groups), stored={'sql': '_moments'}) %}
  {% set inputs = dbt_ols._inputs(query, expressions, dbt_ols._relation(spec.verb, 'moments', moments)) %}

  {% set keys = spec.slots | map(attribute='key') | list %}
  {% set slots = [] %}
  {% for term in spec.terms %}
    {% do slots.append(keys.index(term.key) + 1) %}
  {% endfor %}
  {% set fields = {'anchor': 'anchors', 'mean_gap': 'offsets', 'low': 'lows', 'high': 'highs', 'a': 'products'} %}
  {% set columns = {} %}
  {% for name in ['n_rows', 'n_obs', 'weight', 'log_weight'] + fields | list %}
    {% do columns.update({name: 'stored.' ~ fields.get(name, name)}) %}
  {% endfor %}
  {% for category in spec.categories %}
    {% set own = [] %}
    {% for slot in dbt_ols._slots([category]) %}
      {% do own.append(keys.index(slot.key) + 1) %}
    {% endfor %}
    {% set has_level = dbt_ols._permuted(own, 'slot', 'item(stored.highs, slot) > 0') %}
    {% do columns.update({'first_level_' ~ category.index: 'nullif(array_position(' ~ has_level ~ ', true), 0)'}) %}
  {% endfor %}

  {% set arrays = 'anchor[i] mean_gap[i] low[k] high[k] a[i,j]' %}
  {% set lists = dbt_ols._derive(dict(inputs, is_rows=false), 'fields', columns, keep=[]) %}
  {% set stored = dbt_ols._as_arrays(lists, keys | length, arrays) %}
  {% if dbt_ols._is_too_wide(query.size) %}
    {% set with_y = slots + [keys | length + 1] %}
    {% set batches = dbt_ols._as_arrays(dbt_ols._derive(stored, 'batches', {
      'anchor': dbt_ols._stored_vector(stored, 'anchor', with_y),
      'mean_gap': dbt_ols._stored_vector(stored, 'mean_gap', with_y),
      'low': dbt_ols._stored_vector(stored, 'low', slots),
      'high': dbt_ols._stored_vector(stored, 'high', slots),
      'a': dbt_ols._stored_matrix(stored, 'a', with_y),
    }), query.size, arrays) %}
  {% else %}
    {% set batches = dbt_ols._unpack(stored, columns | list, query, slots) %}
  {% endif %}
  {% do return((batches, dbt_ols._made_with(spec, inputs))) %}
{% endmacro %}


{#- One row: the moments' expression records, and is_weighted. They are checked against the call and each other. -#}
{% macro _made_with(spec, inputs) %}
  {% set headers = dbt_ols._derive(dict(inputs, key_names=[]), 'headers', {
    'version': 'stored.version', 'records': 'stored.names', 'fingerprint': 'stored.fingerprint',
    'mappings': 'stored.mappings', 'is_weighted': 'stored.is_weighted',
  }, keep=[]) %}
  {% set kinds = dbt_ols._aggregate(headers, 'kinds', {'n_batches': ('count', '*')}, headers.columns | list) %}

  {% set remedy = 'If the specification has changed, rebuild the moments with --full-refresh.' %}
  {% set mixed = dbt_ols._raise(spec, [
    'the moments come from different specifications of `y`, `x` or `weights`, or differ in time zones. ' ~ remedy,
  ]) %}
  {% set checks = dbt_ols._format_checks(spec, '_moments') %}
  {% do checks.append(dbt_ols._names_check(
    spec, [], 'some moments were', 'Pass the same `x` and `categorical` as `moments`. ' ~ remedy
  )) %}
  {% set expressions = [] %}
  {% for key, given in dbt_ols._recorded_expressions(spec)
    if spec.is_whole or given.tokens != [dbt_ols._name_token(given.name)] %}
    {% do expressions.append((key, given)) %}
  {% endfor %}
  {% do checks.extend(dbt_ols._expression_checks(spec, expressions, 'some moments were', remedy)) %}
  {% do checks.extend([('fingerprint <> ' ~ dbt_ols._fingerprint(spec), mixed)] if spec.is_whole else []) %}
  {% for group in spec.groups if group.bare | lower != group.name | lower %}
    {% do checks.append(('contains(mappings, ' ~ dbt_ols._literal(
      dbt_ols._mappings([group])
    ) ~ ')', dbt_ols._raise(spec, [
      '`moments` has already computed `' ~ group.name ~ '` as ' ~ group.bare ~ '. Pass its name alone.',
    ]))) %}
  {% endfor %}
  {% set checked = dbt_ols._derive(dict(kinds, key_names=[]), 'checked', {
    'exact': 'case when version = 2 then ' ~ dbt_ols._record(spec, 'exact') ~ ' end',
    'zones': 'nullif(' ~ 'replace(' ~ dbt_ols._record(spec, 'kinds') ~ ", 't', 'n')" ~ ", '')",
  }, where=dbt_ols._guard(checks)) %}

  {% set ranges = {'is_weighted': ('max', 'is_weighted'), 'records': (
    'max', 'case when version = 2 then records end'
  )} %}
  {% set differ = [] %}
  {% for name in ['fingerprint', 'exact', 'zones'] %}
    {% do ranges.update({'least_' ~ name: ('min', name), 'most_' ~ name: ('max', name)}) %}
    {% do differ.append('least_{0} <> most_{0}'.format(name)) %}
  {% endfor %}
  {% do return(dbt_ols._derive(dbt_ols._aggregate(checked, 'ranges', ranges), 'made', {
    'records': "coalesce(';exact=' || split_part(records, ';exact=', 2), '')",
  }, keep=['is_weighted'], where=dbt_ols._guard([(differ | join(' or '), mixed)]))) %}
{% endmacro %}
