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
        {% do call.update({name: value | map('string') | list if value is iterable and value is not string else value | string}) %}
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
  {% for node in dbt_ols._parents(model) if identifier in [node.alias, '__dbt__cte__' ~ node.alias, '__dbt__cte__' ~ node.name] %}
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
      {% set pieces = [] %}
      {% for piece in modules.re.findall("'[^']*'|\"(?:[^\"]|\"\")*\"|`[^`]*`|\\w+\\s*[(']?|\\W", group.text) %}
        {% set name = dbt_ols._name_token(modules.re.sub('^["`](.+)["`]$', '\\1', piece | trim)) %}
        {% do pieces.append(made[name].sql ~ ' ' if name in made and name in dbt_ols._names_in(group) else piece) %}
      {% endfor %}
      {% set own = made.get(group.tokens[0]) if group.is_name else none %}
      {% do groups.update({group.id: [group.name, own.text if own else pieces | join]}) %}
    {% endfor %}
  {% endfor %}
  {% set levels = merged.get('categorical') or moments.get('categorical') %}
  {% do return(dict(moments, group_by=dict(groups.values() | list), categorical=levels)) %}
{% endmacro %}


{#-
  The specification of a verb that applies `fit` to rows. A call without `x` takes what it lacks from the fit, but
  for the arguments in `only_if_given`. Its `group_by` maps some of the fit's groups, and leaves the rest.
-#}
{% macro _reader_specification(verb, fit, given, others, only_if_given=[]) %}
  {% set passed = dbt_ols._with_shared_arguments(verb, given, others) %}
  {% do dbt_ols._relation(verb, 'fit', fit) %}
  {% set known = {} if 'x' in passed else dbt_ols._known(fit, ['fit', 'fit_moments']) %}
  {% set needs_y = verb != 'predict' %}
  {% if 'x' not in passed and 'x' not in known.get('arguments', {}) %}
    {% set wanted = ('`y`, ' if needs_y else '') ~ '`x` and any `group_by`, `categorical` or `absorb`' %}
    {% do dbt_ols._refuse_unknown(verb, 'fit', known, wanted) %}
  {% endif %}

  {% set arguments = dbt_ols._filled_in(verb, known.arguments, passed, only_if_given) if known else passed %}
  {% set spec = dbt_ols._specification(verb, arguments, needs_y) %}

  {#- `predict` checks a `y` that it is given, but reads none. Only the verbs that add up rows count their copies. -#}
  {% do return(dict(
    spec,
    y=spec.y if needs_y else none,
    checked_y=spec.y,
    frequency=spec.frequency if verb in ['evaluate', 'diagnose'] else none,
    checks_levels='x' in passed or 'categorical' in passed,
    nested=dbt_ols._nested_fit(fit),
  )) %}
{% endmacro %}


{% macro _filled_in(verb, known, passed, only_if_given) %}
  {% set arguments = {} %}
  {% for name, value in known.items() if name not in only_if_given %}
    {% do arguments.update({name: value}) %}
  {% endfor %}
  {% set groups = {} %}
  {% set mapped = dbt_ols._expressions(verb, 'group_by', passed.get('group_by')) %}
  {% for group in dbt_ols._expressions(verb, 'group_by', known.get('group_by')) %}
    {% if group.id not in mapped | map(attribute='id') %}
      {% do dbt_ols._refuse_window(verb, 'group_by', group.text, group.tokens) %}
    {% endif %}
    {% do groups.update({group.id: [group.name, group.text]}) %}
  {% endfor %}
  {% for group in mapped %}
    {% do groups.update({group.id: [group.name, group.text]}) %}
  {% endfor %}
  {#- A query for the levels may have had a default of one while dbt parsed. The stored fit has the real ones. -#}
  {% set levels = {} %}
  {% for name, labels in (known.get('categorical') or {}).items() %}
    {% do levels.update({name: labels if labels | length > 1 else []}) %}
  {% endfor %}
  {% do return(dict(dict(dict(arguments, categorical=levels), **passed), group_by=dict(groups.values() | list))) %}
{% endmacro %}


{#- The specification of a verb that reads only `fit`. Any `x` and `y` that it is given are checked against it. -#}
{% macro _question_specification(verb, fit, others) %}
  {% set passed = dbt_ols._with_shared_arguments(verb, {}, others) %}
  {% set spec = dbt_ols._specification(verb, passed, false) if 'x' in passed else dbt_ols._bare_specification(verb) %}
  {% set y = dbt_ols._expression(verb, 'y', passed.y) if 'y' in passed else none %}
  {% do return(dict(spec, y=y, checks_levels=true, nested=dbt_ols._nested_fit(fit))) %}
{% endmacro %}


{#- The call of `fit`, if it is a nested verb that makes a fit. Its columns then need no checking. -#}
{% macro _nested_fit(fit) %}
  {% set call = dbt_ols._call_in_header(fit) %}
  {% do return(call if call and call.verb in ['fit', 'fit_moments'] else none) %}
{% endmacro %}


{#- The arguments that a reader was really given. `others` may hold any of `fit`'s, so that one mapping serves all. -#}
{% macro _with_shared_arguments(verb, given, others) %}
  {% set shared = [
    'y', 'x', 'group_by', 'intercept', 'weights', 'categorical', 'std_errors', 'cluster', 'ridge', 'absorb',
    'frequency', 'order_by', 'lags',
  ] %}
  {% for name, value in others.items() if name not in shared %}
    {% do dbt_ols._refuse(verb, name, value, 'There is no such argument. Check its spelling in docs/reference.md.') %}
  {% endfor %}
  {% set passed = {} %}
  {% for name, value in dict(given, **others).items() %}
    {% set is_left_out = value is none or (value is undefined and name in ['x', 'y']) %}
    {% do passed.update({} if is_left_out or (name == 'categorical' and value == {}) else {name: value}) %}
  {% endfor %}
  {% do return(passed) %}
{% endmacro %}


{% macro _refuse_unknown(verb, argument, known, wanted) %}
  {% do exceptions.raise_compiler_error(
    'dbt_ols.' ~ verb ~ ': `x` is missing, and cannot be taken from `' ~ argument ~ '`, since '
    ~ known.get('why_not', 'its own `x` is not known until it runs') ~ '. Pass ' ~ wanted ~ ', as they were there.'
  ) %}
{% endmacro %}


{#-
  The specification of `fit_moments`. A call without `x` takes the moments' own, and so can check all their expressions.
  `row_groups` are its groups as expressions on the rows, and `call` is what a verb that reads the result may know.
-#}
{% macro _merging_specification(moments, given, others) %}
  {% set verb = 'fit_moments' %}
  {% set passed = dbt_ols._with_shared_arguments(verb, given, others) %}
  {% for name in ['absorb', 'cluster'] if others.get(name) %}
    {% do dbt_ols._refuse(verb, name, others[name], 'That needs the rows, which moments do not keep. Use `fit`.') %}
  {% endfor %}
  {% do dbt_ols._choice(verb, 'std_errors', others.get('std_errors', 'classical'), ['classical']) %}
  {% do dbt_ols._relation(verb, 'moments', moments) %}
  {% set known = dbt_ols._known(moments, ['moments']) %}
  {% set made = known.get('arguments', {}) %}
  {% if 'x' not in passed and 'x' not in made %}
    {% do dbt_ols._refuse_unknown(verb, 'moments', known, '`x` and any `categorical`') %}
  {% endif %}

  {% set arguments = passed if 'x' in passed else dict(dict(made, group_by=[]), **passed) %}
  {% for name, levels in (arguments.get('categorical') or {}).items() if 'categorical' not in passed and levels | length < 2 %}
    {% set remedy = 'The levels of the moments come from a query, which has not run. Pass the same `categorical` here.' %}
    {% do dbt_ols._refuse(verb, "categorical['" ~ name ~ "']", levels, remedy) %}
  {% endfor %}
  {% set spec = dbt_ols._specification(verb, arguments, needs_y=false) %}

  {% set on_rows = dbt_ols._merged_arguments(made, passed) %}
  {% set row_groups = dbt_ols._expressions(verb, 'group_by', on_rows.group_by) %}
  {% set whole = dbt_ols._specification(verb, on_rows) if 'x' in made else dict(spec, predictors=[], groups=row_groups) %}
  {% do return(dict(spec, checks_levels=true, is_whole='x' not in passed, row_groups=row_groups, call=dbt_ols._call_of(whole))) %}
{% endmacro %}
