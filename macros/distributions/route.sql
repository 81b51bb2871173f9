{#-
  'python' or 'sql'. The UDFs exist only inside a dbt process that loaded the plugin, so only a
  query whose result is stored may call them: a view would fail for every other client.
-#}
{% macro _distribution_route() %}
  {% set choices = ['python', 'sql'] if dbt_ols._supports('udfs') else ['sql'] %}
  {#- A model sees the vars of its own project, where those under the package's name are one mapping. -#}
  {% set scoped = var('dbt_ols', {}) %}
  {% set forced = var('dbt_ols_distributions', scoped.get('dbt_ols_distributions') if scoped is mapping else none) %}
  {% if forced in choices %}
    {% do return(forced) %}
  {% elif forced is not none %}
    {% do exceptions.raise_compiler_error(
      "dbt_ols: the var dbt_ols_distributions is '" ~ forced ~ "'. On " ~ adapter.type()
      ~ ", set it to '" ~ choices | join("' or '") ~ "', or remove it to let dbt_ols choose."
    ) %}
  {% endif %}

  {% set plugins = (target.get('plugins') or []) | map(attribute='module') %}
  {% set materialized = model.config.materialized if model and model.config else none %}
  {% set is_stored = materialized in ['table', 'incremental', 'snapshot', 'external'] %}
  {% do return('python' if is_stored and 'dbt_ols.plugin' in plugins else 'sql') %}
{% endmacro %}
