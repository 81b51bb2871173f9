{#-
  Whether sqlfluff is compiling the model. Its templater loads dbt as a library, so the arguments lack the options
  that every dbt command has, and dbt takes sqlfluff's command line for its own. Other tools that load dbt
  that way may run the SQL, so both signs are needed.
-#}
{% macro _is_linting() %}
  {% set command = invocation_args_dict.get('invocation_command') or '' %}
  {% set is_library = invocation_args_dict.get('which') == 'compile' and 'log_level' not in invocation_args_dict %}
  {% do return(is_library and command.split()[1:2] | join in ['lint', 'fix', 'format', 'parse', 'render']) %}
{% endmacro %}


{#- Whether the command has `--empty`, under which every `ref()` and `source()` gives no rows. -#}
{% macro _is_empty_run() %}
  {% do return(true if flags.EMPTY else false) %}
{% endmacro %}


{#- Whether the command only compiles, and `data` reads a relation that has not been built yet. -#}
{% macro _is_unbuilt(data) %}
  {% if flags.WHICH not in ['compile', 'generate', 'docs'] %}
    {% do return(false) %}
  {% endif %}
  {% set nodes = dict(graph.get('nodes') or {}, **(graph.get('sources') or {})) if graph else {} %}
  {% for id in (model.depends_on.nodes if model and model.depends_on else []) if id in nodes %}
    {% set node = nodes[id] %}
    {% set name = node.get('alias') or node.get('identifier') or node.name %}
    {% set is_read = modules.re.search('[.]["`]?' ~ modules.re.escape(name) ~ '(?!\\w)', data | string) %}
    {% if is_read and adapter.get_relation(node.database, node.schema, name) is none %}
      {% do return(true) %}
    {% endif %}
  {% endfor %}
  {% do return(false) %}
{% endmacro %}
