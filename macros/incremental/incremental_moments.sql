{#-
  `moments`, for a model that is rebuilt from its own last table. Each batch of rows, such as a day, has a checksum of
  the values that the expressions give. Stored moments are kept while their checksum is current, and the other
  batches are summed from their rows.
-#}
{% macro incremental_moments(
  data, y, x, group_by, batch_by, updated_at=none, weights=none, categorical={}, frequency=none, interactions=[],
  curves={}, reference={}
) %}
  {% set arguments = dict(
    y=y, x=x, group_by=group_by, weights=weights, categorical=categorical, frequency=frequency,
    interactions=interactions, curves=curves, reference=reference,
  ) %}
  {% do dbt_ols._refuse_other_arguments('incremental_moments', kwargs, arguments | list + ['batch_by', 'updated_at']) %}
  {% do dbt_ols._store_as_table() %}
  {% if dbt_ols._stand_in() %}{% do return(dbt_ols.moments(data, **arguments)) %}{% endif %}

  {% set verb = 'incremental_moments' %}
  {% set arguments = dbt_ols._with_levels_looked_up(verb, data, arguments) %}
  {% set source = dbt_ols._relation(verb, 'data', data) %}
  {% set groups = dbt_ols._expressions(verb, 'group_by', group_by) %}
  {% set batches = {
    'source': source,
    'key': dbt_ols._find_batch(groups, batch_by),
    'marks': dbt_ols._expressions(verb, 'updated_at', updated_at),
  } %}
  {% set fresh = dbt_ols.moments(dbt_ols._rows_of_batches(batches, '_ols_changed'), **arguments) %}

  {#- The columns' types count, because kept rows would hold a group in its old type. -#}
  {% set version = local_md5([
    fresh, batches.marks | map(attribute='sql') | join, dbt_ols._column_types(data),
    dbt_ols._upstream_code() if batches.marks else '',
  ] | join('\n')) %}
  {% do batches.update({'version': version, 'inputs': dbt_ols._summed_inputs(verb, arguments)}) %}
  {% do return(dbt_ols._refreshed_moments(batches, groups, fresh, dbt_ols._previous_table(version))) %}
{% endmacro %}


{% macro _find_batch(groups, batch_by) %}
  {% for group in groups if batch_by is string and group.name | lower == batch_by | lower %}
    {% do return(group) %}
  {% endfor %}
  {% set names = groups | map(attribute='name') | join(', ') or 'none yet' %}
  {% set remedy = 'Name the entry of `group_by` by which rows arrive, such as a day. Its entries are: ' ~ names ~ '.' %}
  {% do dbt_ols._refuse('incremental_moments', 'batch_by', batch_by, remedy) %}
{% endmacro %}


{#- Every expression that the moments depend on. None may be a window function, which would see only some batches. -#}
{% macro _summed_inputs(verb, arguments) %}
  {% set inputs = [] %}
  {% for name in ['group_by', 'x', 'y', 'weights', 'frequency'] %}
    {% for input in dbt_ols._expressions(verb, name, arguments[name]) %}
      {% do dbt_ols._refuse_window(verb, name, input.text, input.tokens) %}
      {% do inputs.append(input) %}
    {% endfor %}
  {% endfor %}
  {% do return(inputs) %}
{% endmacro %}


{% macro _column_types(data) %}
  {% set table = none if data is string or data.is_cte else load_relation(data) %}
  {% do return(adapter.get_columns_in_relation(table) | map(attribute='dtype') | join(' ') if table else '') %}
{% endmacro %}


{#- The code of a model upstream can change some rows' values and leave their `updated_at` alone. -#}
{% macro _upstream_code() %}
  {% set nodes = {} %}
  {% do dbt_ols._add_ancestors(nodes, model) %}
  {% do return(([model] + nodes.values() | list) | map(attribute='checksum.checksum') | sort | join) %}
{% endmacro %}


{% macro _add_ancestors(nodes, node) %}
  {% for parent in dbt_ols._parents(node) if parent.unique_id not in nodes %}
    {% do nodes.update({parent.unique_id: parent}) %}
    {% do dbt_ols._add_ancestors(nodes, parent) %}
  {% endfor %}
{% endmacro %}
