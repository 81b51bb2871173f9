{#-
  How a model reads its own last table. Some adapters drop that table before they build the new one. There a hook
  copies it first, and the copy stays until a run has succeeded.
-#}


{#- dbt's incremental strategies cannot remove a batch that has gone, so the model is a table. -#}
{% macro _store_as_table() %}
  {% if not execute %}
    {% do config(
      materialized='table', pre_hook='{{ dbt_ols._copy_table() }}', post_hook='{{ dbt_ols._drop_copy() }}'
    ) %}
  {% elif model.resource_type == 'model' and model.config.materialized != 'table' %}
    {% set remedy = 'This model must be a table, which the macro keeps up to date itself. Remove that setting.' %}
    {% do dbt_ols._refuse('incremental_moments', 'materialized', model.config.materialized, remedy) %}
  {% endif %}
{% endmacro %}


{#- Where to read the model's last table, or none unless `version` of the code made it. -#}
{% macro _previous_table(version) %}
  {% if model.resource_type != 'model' or should_full_refresh() %}{% do return(none) %}{% endif %}
  {% set copy = dbt_ols._copy_of_table() %}
  {% set last = this if dbt_ols._has_checksums(this) else copy if copy and dbt_ols._has_checksums(copy) else none %}
  {% if not last or not dbt_ols._any_checksum(last.render()).startswith(version) %}{% do return(none) %}{% endif %}

  {#- Commands such as `show` and `compile` run no hooks. -#}
  {% do return((copy if copy and flags.WHICH in ['run', 'build', 'retry'] else last).render()) %}
{% endmacro %}


{% macro _has_checksums(relation) %}
  {% set table = load_relation(relation) %}
  {% do return(table is not none and '_checksum' in adapter.get_columns_in_relation(table) | map(attribute='name')) %}
{% endmacro %}


{#- The relation of the copy, or none where no copy is needed. -#}
{% macro _copy_of_table() %}
  {% set is_needed = execute and adapter.dispatch('ols_drops_table_first', 'dbt_ols')(this) %}
  {% do return(this.incorporate(path={'identifier': this.identifier ~ '__ols_previous'}) if is_needed else none) %}
{% endmacro %}


{% macro _copy_table() %}
  {% set copy = dbt_ols._copy_of_table() %}
  {% if copy and dbt_ols._has_checksums(this) %}
    {% do run_query(dbt_ols._drop_copy()) %}
    {{ dbt_ols._copy_statement(this.render(), copy.render()) }}
  {% endif %}
{% endmacro %}


{% macro _drop_copy() %}
  {% set copy = dbt_ols._copy_of_table() %}
  {% if copy %}drop table if exists {{ copy.render() }}{% endif %}
{% endmacro %}
