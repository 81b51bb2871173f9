{#-
  How a fit's specification reaches the verbs that read it, with no query. A nested verb carries its call (call.sql)
  in its opening comment. A model carries it in its `meta`, which is set while dbt parses.
-#}


{#- While dbt parses a model, notes the call of `fit`, `moments` or `fit_moments` in its `meta`. -#}
{% macro _announce(verb, given) %}
  {% if not execute and model and model.resource_type == 'model' %}
    {% set text = dbt_ols._write_call(dict(given, verb=verb, categorical=dbt_ols._listed_levels(given.categorical))) %}
    {% do config(meta={'dbt_ols_' ~ local_md5(text)[:8]: text}) %}
  {% endif %}
{% endmacro %}


{#- Each category's labels. A category whose levels come from a query has none, since no query runs during a parse. -#}
{% macro _listed_levels(categorical) %}
  {% set levels = {} %}
  {% for name in ([categorical] if categorical is string else categorical if categorical is iterable else []) %}
    {% set values = categorical[name] if categorical is mapping else none %}
    {% set is_list = values is defined and values is not none and values is iterable and values is not string %}
    {% do levels.update({name | string: dbt_ols._labels(values) if is_list else []}) %}
  {% endfor %}
  {% do return(levels) %}
{% endmacro %}


{#- What is known of how `relation` was made, by one of the `verbs`: {arguments} or {why_not}. -#}
{% macro _known(relation, verbs) %}
  {% set nested = dbt_ols._call_in_header(relation) %}
  {% if nested %}
    {% do return({'arguments': nested} if nested.verb in verbs
      else {'why_not': 'it is the result of `' ~ nested.verb ~ '`'}) %}
  {% endif %}

  {#- Only ref() itself knows a model's relation under --defer, --empty or a project's own ref. -#}
  {% for node in dbt_ols._parents(model) if node.resource_type == 'model' %}
    {% set own = ref(node.package_name, node.name, version=node.version) if node.version
      else ref(node.package_name, node.name) %}
    {% if relation | string in [own | string, own.render()] %}
      {% do return(dbt_ols._known_of_model(node, verbs)) %}
    {% endif %}
  {% endfor %}
  {% do return({'why_not': 'dbt hides the other models from a unit test' if model.resource_type == 'unit_test'
    else 'it is neither a nested verb nor a ref() to a model'}) %}
{% endmacro %}


{% macro _parents(node) %}
  {% set nodes = (graph.get('nodes') if graph else none) or {} %}
  {% set parents = [] %}
  {% for id in (node.depends_on.nodes if node and node.depends_on else []) if id in nodes %}
    {% do parents.append(nodes[id]) %}
  {% endfor %}
  {% do return(parents) %}
{% endmacro %}


{% macro _calls_of_model(node, verbs) %}
  {% set calls = [] %}
  {% for key, text in (node.config.meta or {}).items() if modules.re.match('dbt_ols_[0-9a-f]{8}$', key) %}
    {% do calls.append(dbt_ols._read_call(text)) %}
  {% endfor %}
  {% do return(calls | selectattr('verb', 'in', verbs) | list) %}
{% endmacro %}


{% macro _known_of_model(node, verbs) %}
  {% set calls = dbt_ols._calls_of_model(node, verbs) %}
  {% if calls | length != 1 %}
    {% set count = 'no call' if not calls else calls | length ~ ' calls' %}
    {% do return({'why_not': 'the model ' ~ node.name ~ ' has ' ~ count ~ ' of `' ~ verbs | join('` or `') ~ '`'}) %}
  {% endif %}
  {% if calls[0].verb != 'fit_moments' %}
    {% do return({'arguments': calls[0]}) %}
  {% endif %}

  {#- The moments are in the model itself, or else in a parent. -#}
  {% set sources = dbt_ols._calls_of_model(node, ['moments']) %}
  {% for parent in (dbt_ols._parents(node) if not sources else []) %}
    {% do sources.extend(dbt_ols._calls_of_model(parent, ['moments'])) %}
  {% endfor %}
  {% if sources | length != 1 %}
    {% do return({'why_not': 'the model ' ~ node.name ~ ' does not read the moments of exactly one model'}) %}
  {% endif %}
  {% do return({'arguments': dbt_ols._merged_arguments(sources[0], calls[0])}) %}
{% endmacro %}


{#- The arguments of a fit from moments, as expressions on the rows that the moments were made of. -#}
{% macro _merged_arguments(moments, merged) %}
  {% set made = {} %}
  {% for group in dbt_ols._expressions('moments', 'group_by', moments.get('group_by')) %}
    {% do made.update({dbt_ols._name_token(group.name): group}) %}
  {% endfor %}

  {% set groups = {} %}
  {% for argument in ['group_by', 'order_by'] %}
    {% for group in dbt_ols._expressions('fit_moments', argument, merged.get(argument)) %}
      {% set own = made.get(group.tokens[0]) if group.is_name else none %}
      {% do groups.update({group.id: [group.name, own.text if own else dbt_ols._substituted(group, made)]}) %}
    {% endfor %}
  {% endfor %}
  {% set levels = merged.get('categorical') or moments.get('categorical') %}
  {% do return(dict(moments, group_by=dict(groups.values() | list), categorical=levels)) %}
{% endmacro %}
