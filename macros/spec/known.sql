{#-
  How a fit's specification reaches the verbs that read it, with no query.

  A nested verb carries its call in its opening comment (query/header.sql). A model carries it in its `meta`, set
  while dbt parses. Both hold a "call": the verb, and its arguments as text. Mappings are lists of pairs there,
  as dbt 2 sorts a mapping's keys.
-#}


{#- While dbt parses a model, notes the call of `fit`, `moments` or `fit_moments` in its `meta`. -#}
{% macro _announce(verb, given) %}
  {% if not execute and model and model.resource_type == 'model' %}
    {% set call = {'verb': verb} %}
    {% for name, value in given.items() if value is defined and value is not none %}
      {% if name == 'categorical' %}
        {% set pairs = [] %}
        {% for category, levels in (value.items() if value is mapping else []) %}
          {% set is_list = levels is defined and levels is not none and levels is iterable and levels is not string %}
          {% do pairs.append([category | string, dbt_ols._labels(levels) if is_list else []]) %}
        {% endfor %}
        {% do call.update({name: pairs}) %}
      {% elif value is mapping %}
        {% do call.update({name: zip(value | map('string'), value.values() | map('string')) | map('list') | list}) %}
      {% else %}
        {% do call.update({
          name: value | map('string') | list if value is iterable and value is not string else value | string
        }) %}
      {% endif %}
    {% endfor %}
    {% set text = tojson(call) %}
    {% do config(meta={'dbt_ols_' ~ local_md5(text)[:8]: text}) %}
  {% endif %}
{% endmacro %}


{#- The arguments of a call, as a user would write them. -#}
{% macro _arguments_of(call) %}
  {% set arguments = {} %}
  {% for name, value in call.items() if name != 'verb' %}
    {% set is_pairs = value is not string and value is iterable and value and value[0] is not string %}
    {% do arguments.update({name: dict(value) if is_pairs or name == 'categorical' else value}) %}
  {% endfor %}
  {% do return(arguments) %}
{% endmacro %}


{#-
  What is known of how `relation` was made, by one of the `verbs`: {arguments} or {why_not}.
  The levels of a model are those that dbt saw as it parsed, when no query runs.
-#}
{% macro _known(relation, verbs) %}
  {% set nested = dbt_ols._call_in_header(relation) %}
  {% if nested %}
    {% do return({'arguments': dbt_ols._arguments_of(nested)} if nested.verb in verbs
      else {'why_not': 'it is the result of `' ~ nested.verb ~ '`'}) %}
  {% endif %}

  {% set identifier = none if relation is string else relation.identifier %}
  {% set parents = [] %}
  {% for node in dbt_ols._parents(model)
    if identifier in [node.alias, '__dbt__cte__' ~ node.alias, '__dbt__cte__' ~ node.name] %}
    {% do parents.append(node) %}
  {% endfor %}
  {% set parents = parents if parents | length < 2 else parents | selectattr('schema', 'eq', relation.schema) | list %}
  {% if parents | length != 1 %}
    {% do return({'why_not': 'it is neither a nested verb nor a ref() to a model'}) %}
  {% endif %}
  {% do return(dbt_ols._known_of_model(parents[0], verbs)) %}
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
    {% do calls.append(fromjson(text)) %}
  {% endfor %}
  {% do return(calls | selectattr('verb', 'in', verbs) | list) %}
{% endmacro %}


{% macro _known_of_model(node, verbs) %}
  {% set calls = dbt_ols._calls_of_model(node, verbs) %}
  {% if calls | length != 1 %}
    {% set count = 'no call' if not calls else calls | length ~ ' calls' %}
    {% do return({'why_not': 'the model ' ~ node.name ~ ' has ' ~ count ~ ' of `' ~ verbs | join('` or `') ~ '`'}) %}
  {% endif %}
  {% set arguments = dbt_ols._arguments_of(calls[0]) %}
  {% if calls[0].verb != 'fit_moments' %}
    {% do return({'arguments': arguments}) %}
  {% endif %}

  {#- The moments are in the model itself, or else in a parent. -#}
  {% set sources = dbt_ols._calls_of_model(node, ['moments']) %}
  {% for parent in (dbt_ols._parents(node) if not sources else []) %}
    {% do sources.extend(dbt_ols._calls_of_model(parent, ['moments'])) %}
  {% endfor %}
  {% if sources | length != 1 %}
    {% do return({'why_not': 'the model ' ~ node.name ~ ' does not read the moments of exactly one model'}) %}
  {% endif %}
  {% do return({'arguments': dbt_ols._merged_arguments(dbt_ols._arguments_of(sources[0]), arguments)}) %}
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
