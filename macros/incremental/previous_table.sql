{#- dbt's incremental strategies cannot remove a batch that has gone, so the model is a table. -#}
{% macro _store_as_table() %}
  {% if not execute %}
    {% do config(materialized='table') %}
    {% if not dbt_ols._can_read_replaced_table() %}
      {% do config(pre_hook='{{ dbt_ols._copy_table() }}', post_hook='{{ dbt_ols._drop_copy() }}') %}
    {% endif %}
  {% elif model.resource_type == 'model' and model.config.materialized != 'table' %}
    {% set remedy = "This model must be a table, which the macro keeps up to date itself. Remove that setting." %}
    {% do dbt_ols._refuse('incremental_moments', 'materialized', model.config.materialized, remedy) %}
  {% endif %}
{% endmacro %}


{#- Where to read the model's last table, or none unless `version` of the code made it. -#}
{% macro _previous_table(version) %}
  {% if model.resource_type != 'model' or should_full_refresh() or not dbt_ols._has_checksums() %}
    {% do return(none) %}
  {% endif %}
  {% set found = run_query('select _checksum from ' ~ this.render() ~ ' limit 1').columns[0].values() | join %}
  {% if not found.startswith(version) %}{% do return(none) %}{% endif %}
  {% do return(this.render() if dbt_ols._can_read_replaced_table() else dbt_ols._copy_name()) %}
{% endmacro %}


{% macro _has_checksums() %}
  {% set table = load_relation(this) %}
  {% do return(table is not none and '_checksum' in adapter.get_columns_in_relation(table) | map(attribute='name')) %}
{% endmacro %}


{#- A change to a model upstream can change the rows' values and leave their `updated_at` alone. -#}
{% macro _code_and_upstream_code() %}
  {% set nodes = {'': model} %}
  {% do dbt_ols._add_upstream_nodes(nodes, model) %}
  {% set hashes = [] %}
  {% for node in nodes.values() %}
    {% do hashes.append(node.checksum.checksum) %}
  {% endfor %}
  {% do return(hashes | sort | join) %}
{% endmacro %}


{% macro _add_upstream_nodes(nodes, node) %}
  {% for id in node.depends_on.nodes or [] %}
    {% if id in graph.nodes and id not in nodes %}
      {% do nodes.update({id: graph.nodes[id]}) %}
      {% do dbt_ols._add_upstream_nodes(nodes, graph.nodes[id]) %}
    {% endif %}
  {% endfor %}
{% endmacro %}


{#- dbt-duckdb builds a table beside the old one. dbt-spark drops the old one first, so hooks keep a copy. -#}
{% macro _can_read_replaced_table() %}
  {% do return(adapter.type() == 'duckdb') %}
{% endmacro %}


{% macro _copy_name() %}
  {% do return(this.incorporate(path={'identifier': this.identifier ~ '__ols_previous'}).render()) %}
{% endmacro %}


{% macro _copy_table() %}
  {% if execute and dbt_ols._has_checksums() %}
    {% do run_query(dbt_ols._drop_copy()) %}
    create table {{ dbt_ols._copy_name() }} as select * from {{ this.render() }}
  {% endif %}
{% endmacro %}


{% macro _drop_copy() %}
  drop table if exists {{ dbt_ols._copy_name() }}
{% endmacro %}
