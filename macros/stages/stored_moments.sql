{#-
  `_moments`, format 1. Its SQL type is the same for every specification.

    version, names       the format, and the `_signature` that readers must match
    fingerprint          a hash of the expressions, which rows that are merged must share
    mappings             the groups that were mapped, which `fit_moments` must not map again
    is_weighted, n_rows, n_obs, weight, log_weight
    anchors, offsets     each slot's mean, then y's, as anchor + offset: one DOUBLE would lose digits in a merge
    lows, highs          each slot's range
    products             Σ w·(value[i] − mean[i])·(value[j] − mean[j]), as an upper triangle
-#}
{% macro _store_moments(spec, centred) %}
  {% set slots = range(1, centred.size + 1) | list %}
  {% set with_y = slots + [centred.size + 1] %}
  {% do return(dbt_ols._struct(spec.engine, {
    'version': '1',
    'names': dbt_ols._literal(spec.engine, dbt_ols._signature(spec, [])),
    'fingerprint': 'cast(' ~ dbt_ols._fingerprint(spec) ~ ' as bigint)',
    'mappings': dbt_ols._literal(spec.engine, dbt_ols._mappings(spec.groups)),
    'is_weighted': (spec.weights is not none) | lower,
    'n_rows': '_ols_n_rows',
    'n_obs': '_ols_n_obs',
    'weight': '_ols_weight',
    'log_weight': '_ols_log_weight',
    'anchors': dbt_ols._stored_vector(centred, 'anchor', with_y),
    'offsets': dbt_ols._stored_vector(centred, 'offset', with_y),
    'lows': dbt_ols._stored_vector(centred, 'low', slots),
    'highs': dbt_ols._stored_vector(centred, 'high', slots),
    'products': dbt_ols._stored_matrix(centred, 'a', with_y),
  })) %}
{% endmacro %}


{% macro _mappings(groups) %}
  {% set mappings = [] %}
  {% for group in groups if group.text | lower != group.name | lower %}
    {% do mappings.append('<' ~ group.name ~ ':' ~ group.text.split() | join ~ '>') %}
  {% endfor %}
  {% do return(mappings | join | lower) %}
{% endmacro %}


{#- Order, letter case, quotes and spacing make no difference. 15 hexadecimal digits fit a BIGINT. -#}
{% macro _fingerprint(spec) %}
  {% set texts = [] %}
  {% for given in [spec.y, spec.weights] + spec.predictors | sort(attribute='name') %}
    {% do texts.append(given.text.split() | join | lower if given else '') %}
  {% endfor %}
  {% do return(local_md5(texts | join('\n'))[:15] | int(base=16)) %}
{% endmacro %}


{#-
  Stored moments, checked against the call and each other, and cut down to the terms of this fit.

  Out: a batch per row: the keys, is_weighted, the tallies, anchor[i], offset[i] and a[i,j].
-#}
{% macro _read_moments(spec, moments) %}
  {% set query = dbt_ols._new_query(spec, spec.terms | length) %}
  {% set inputs = dbt_ols._streamed(
    dbt_ols._inputs(query, dict(zip(query.key_names, spec.groups), stored={'sql': '_moments'}), moments)
  ) %}
  {% set keys = spec.slots | map(attribute='key') | list %}
  {% set positions = [] %}
  {% for term in spec.terms %}
    {% do positions.append(keys.index(term.key) + 1) %}
  {% endfor %}
  {% set with_y = positions + [keys | length + 1] %}
  {% set triangle = [] %}
  {% for at in dbt_ols._bindings(query, 'i,j') %}
    {% do triangle.append(dbt_ols._position(query, with_y[at.i - 1], with_y[at.j - 1])) %}
  {% endfor %}

  {% set columns = {
    'anchor[i]': dbt_ols._stored_cells(spec, 'anchors', with_y),
    'offset[i]': dbt_ols._stored_cells(spec, 'offsets', with_y),
    'low[k]': dbt_ols._stored_cells(spec, 'lows', positions),
    'high[k]': dbt_ols._stored_cells(spec, 'highs', positions),
    'a[i,j]': dbt_ols._stored_cells(spec, 'products', triangle),
  } %}
  {% for field in ['is_weighted', 'n_rows', 'n_obs', 'weight', 'log_weight'] %}
    {% do columns.update({field: 'stored.' ~ field}) %}
  {% endfor %}
  {% for predictor in spec.predictors if predictor.levels %}
    {% do columns.update({'first_level_' ~ predictor.index: dbt_ols._first_stored_level(spec, predictor, keys)}) %}
  {% endfor %}
  {% set guard = dbt_ols._moments_guard(spec, inputs) %}
  {% do return(dbt_ols._derive(inputs, 'batches', columns, keep=query.key_names, where=guard)) %}
{% endmacro %}


{#- The position of the first level that a batch has. `keys` are those of the stored slots. -#}
{% macro _first_stored_level(spec, predictor, keys) %}
  {% set branches = [] %}
  {% for slot in dbt_ols._slots([predictor]) %}
    {% set high = dbt_ols._stored_cells(spec, 'highs', [keys.index(slot.key) + 1]) | first %}
    {% do branches.append('when ' ~ high ~ ' > 0 then ' ~ slot.level) %}
  {% endfor %}
  {% do return('case ' ~ branches | join(' ') ~ ' end') %}
{% endmacro %}


{% macro _stored_cells(spec, field, positions) %}
  {% set cells = [] %}
  {% for position in positions %}
    {% do cells.append(spec.engine.element.format(list='(stored.' ~ field ~ ')', position=position)) %}
  {% endfor %}
  {% do return(cells) %}
{% endmacro %}


{% macro _moments_guard(spec, inputs) %}
  {% set signature = dbt_ols._signature(spec, []) %}
  {% set remedy = 'If the specification has changed, rebuild the moments with --full-refresh.' %}
  {% set checks = dbt_ols._format_checks(spec, '_ols_stored', '_moments') + [
    ('stored.names <> ' ~ dbt_ols._literal(spec.engine, signature), dbt_ols._raise(spec, [
      'some moments were made with ', ['stored.names'],
      ', but this call has ' ~ signature ~ '. Pass the same `x` and `categorical` as `moments`. ' ~ remedy,
    ])),
    ('stored.fingerprint <> (select min(stored.fingerprint) from ' ~ inputs.name ~ ')', dbt_ols._raise(spec, [
      'the moments come from different specifications of `y`, `x` or `weights`. ' ~ remedy,
    ])),
  ] %}
  {% for group in spec.groups if group.text | lower != group.name | lower %}
    {% set is_repeated = 'contains(stored.mappings, ' ~ dbt_ols._literal(spec.engine, dbt_ols._mappings([group])) ~ ')' %}
    {% do checks.append((is_repeated, dbt_ols._raise(spec, [
      '`moments` has already computed `' ~ group.name ~ '` as ' ~ group.text ~ '. Pass its name alone.',
    ]))) %}
  {% endfor %}
  {% do return(dbt_ols._guard(checks)) %}
{% endmacro %}
