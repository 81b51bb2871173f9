{#-
  A dialect is the set of operations through which the SQL layer speaks to an engine. dbt dispatches `ols_dialect` on
  the adapter's name, and that macro passes what its engine does otherwise than the defaults (default.sql) to
  `ols_dialect_with`.
-#}
{% macro _dialect() %}
  {% do return(adapter.dispatch('ols_dialect', 'dbt_ols')()) %}
{% endmacro %}


{% macro default__ols_dialect() %}
  {% do exceptions.raise_compiler_error(
    'dbt_ols runs on the duckdb, postgres and spark adapters, and this target uses ' ~ adapter.type()
    ~ '. Build this model on one of those, or supply a macro ' ~ adapter.type() ~ '__ols_dialect.'
  ) %}
{% endmacro %}


{#- The default dialect, with `own` entries in place of its own. A table of templates is replaced entry by entry. -#}
{% macro ols_dialect_with(own) %}
  {% set defaults = dbt_ols._default_dialect() %}
  {% set dialect = dict(defaults, **own) %}
  {% for table in ['functions', 'comprehensions', 'types'] %}
    {% do dialect.update({table: dict(defaults[table], **own.get(table, {}))}) %}
  {% endfor %}
  {% do return(dialect) %}
{% endmacro %}


{% macro _supports(capability) %}
  {% do return(capability in dbt_ols._dialect().capabilities) %}
{% endmacro %}


{#- What an engine needs set on a model that calls a verb. It runs as dbt parses, so it must work on every adapter. -#}
{% macro default__ols_configure_model() %}
{% endmacro %}
