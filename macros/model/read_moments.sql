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
    {% for slot in spec.ordered_slots if slot.part.index == category.index %}
      {% do own.append(keys.index(slot.key) + 1) %}
    {% endfor %}
    {% set has_level = 'list{slot in array(' ~ own | join(', ') ~ '): item(stored.highs, slot) > 0}' %}
    {% do columns.update({'first_level_' ~ category.index: 'place_of(' ~ has_level ~ ', true)'}) %}
  {% endfor %}

  {% set lists = dbt_ols._derive(dict(inputs, is_rows=false), 'fields', columns, keep=[]) %}
  {% set stored = dbt_ols._as_arrays(lists, keys | length, 'anchor[i] mean_gap[i] low[k] high[k] a[i,j]') %}
  {% do return((dbt_ols._some_terms(stored, slots), dbt_ols._made_with(spec, inputs))) %}
{% endmacro %}


{#-
  One row with is_weighted and `records`, which a fit takes over: those of the moments' expressions, and `stale <id>`
  for each group that they computed otherwise than their model now does. The moments are checked against each other.
-#}
{% macro _made_with(spec, inputs) %}
  {% set headers = dbt_ols._derive(dict(inputs, key_names=[]), 'headers', {
    'version': 'stored.version', 'records': 'stored.names', 'fingerprint': 'stored.fingerprint',
    'mappings': 'stored.mappings', 'is_weighted': 'stored.is_weighted',
  }, keep=[]) %}
  {% set kinds = dbt_ols._aggregate(headers, 'kinds', {'n_batches': ('count', '*')}, headers.columns | list) %}
  {#- A date and its number of days are the same, unless a curve takes its centre from the kind. -#}
  {% set zones = dbt_ols._record_text('kinds') %}
  {% set zones = zones if dbt_ols._centred_by_kind(spec) else 'replace(' ~ zones ~ ", 't', 'n')" %}
  {% set checked = dbt_ols._derive(dict(kinds, key_names=[]), 'checked', {
    'exact': 'nullif(' ~ dbt_ols._record_text('exact') ~ ", '')",
    'zones': 'nullif(' ~ zones ~ ", '')",
    'expressions': "concat(cast(version as string), ';exact=' || nullif(split_part(records, ';exact=', 2), ''))",
  }, where=dbt_ols._guard(dbt_ols._moments_checks(spec))) %}

  {% set ranges = {'is_weighted': ('bool_or', 'is_weighted'), 'newest': ('max', 'expressions')} %}
  {% set differ, texts = [], ["coalesce(substr(newest, 2), '')"] %}
  {% for name in ['fingerprint', 'exact', 'zones'] %}
    {% do ranges.update({'least_' ~ name: ('min', name), 'most_' ~ name: ('max', name)}) %}
    {% do differ.append('least_{0} <> most_{0}'.format(name)) %}
  {% endfor %}
  {% for id, sources in spec.get('group_sources', {}).items() if sources %}
    {% do ranges.update({'is_stale_' ~ loop.index: ('bool_or', dbt_ols._were_mapped_otherwise(sources))}) %}
    {% set record = dbt_ols._literal(dbt_ols._records_text({'stale ' ~ id: [1]})) %}
    {% do texts.insert(0, 'if(is_stale_' ~ loop.index ~ ', ' ~ record ~ ", '')") %}
  {% endfor %}
  {% do return(dbt_ols._derive(
    dbt_ols._aggregate(checked, 'ranges', ranges), 'made', {'records': texts | join(' || ')}, keep=['is_weighted'],
    where=dbt_ols._guard([(differ | join(' or '), dbt_ols._mixed_moments(spec))]),
  )) %}
{% endmacro %}


{#- The formula for whether the stored `mappings` differ from those of some `groups`. -#}
{% macro _were_mapped_otherwise(groups) %}
  {% set tests = [] %}
  {% for group in groups %}
    {% set mapping = dbt_ols._mappings([group]) %}
    {% set sought = dbt_ols._literal(mapping or '<' ~ group.name | lower ~ ':') %}
    {% do tests.append(('not ' if mapping else '') ~ 'contains(mappings, ' ~ sought ~ ')') %}
  {% endfor %}
  {% do return(tests | join(' or ')) %}
{% endmacro %}


{#- That stored moments suit the call. An `x` of names alone stands for whatever the moments have under those names. -#}
{% macro _moments_checks(spec) %}
  {% set remedy = 'If the specification has changed, rebuild the moments with --full-refresh.' %}
  {% set same = 'Pass the same `x`, `categorical`, `interactions` and `curves` as `moments`. ' %}
  {% set checks = dbt_ols._format_checks(spec, '_moments') + [
    dbt_ols._names_check(spec, [], 'some moments were', same ~ remedy)
  ] %}
  {% set expressions = [] %}
  {% for key, given in dbt_ols._recorded_expressions(spec)
    if spec.is_whole or given.tokens != [dbt_ols._name_token(given.name)] %}
    {% do expressions.append((key, given)) %}
  {% endfor %}
  {% do checks.extend(dbt_ols._expression_checks(spec, expressions, 'some moments were', remedy)) %}
  {% if spec.is_whole %}
    {% do checks.append(('fingerprint <> ' ~ dbt_ols._fingerprint(spec), dbt_ols._mixed_moments(spec))) %}
  {% endif %}
  {% for group in spec.groups if dbt_ols._mappings([group]) %}
    {% do checks.append(('not (' ~ dbt_ols._were_mapped_otherwise([group]) ~ ')', dbt_ols._raise(spec, [
      '`moments` has already computed `' ~ group.name ~ '` as ' ~ group.bare ~ '. Pass its name alone.',
    ]))) %}
  {% endfor %}
  {% do return(checks) %}
{% endmacro %}


{% macro _mixed_moments(spec) %}
  {% do return(dbt_ols._raise(spec, [
    'the moments come from different specifications of `y`, `x` or `weights`, or differ in time zones.'
    ~ ' If the specification has changed, rebuild the moments with --full-refresh.',
  ])) %}
{% endmacro %}
