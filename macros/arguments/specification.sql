{#-
  The arguments that the verbs share, checked:

    y, weights   an `_expression`, or none
    groups       a list of them
    predictors   the same, each with its `index` and its `levels`, which are none for a number
    slots        every numeric predictor and every level, sorted by `key`

  Stored fits and moments are laid out by slot, so their readers may list names and levels in any order.
-#}
{% macro _specification(verb, x, group_by, categorical, y=none, weights=none) %}
  {% set spec = {
    'verb': verb,
    'engine': dbt_ols._engine(),
    'y': none if verb in ['predict', 'fit_moments'] else dbt_ols._expression(verb, 'y', y),
    'weights': none if weights is none else dbt_ols._expression(verb, 'weights', weights),
    'cluster': none,
    'predictors': dbt_ols._predictors(verb, x, categorical),
    'groups': dbt_ols._groups(verb, 'group_by', group_by),
  } %}
  {% set slots = dbt_ols._slots(spec.predictors) %}
  {% do dbt_ols._refuse_repeats(verb, 'x', x, slots | map(attribute='key') | list) %}
  {% do dbt_ols._refuse_many_terms(verb, slots | rejectattr('level', 'eq', 1) | list) %}
  {% do return(dict(spec, slots=slots | sort(attribute='key', case_sensitive=true))) %}
{% endmacro %}


{% macro _predictors(verb, x, categorical) %}
  {% set predictors = dbt_ols._expressions(verb, 'x', x) if x is defined else [] %}
  {% if not predictors %}
    {% do dbt_ols._refuse(verb, 'x', x, "Give at least one predictor, such as x='price'.") %}
  {% endif %}
  {% for predictor in predictors %}
    {% if predictor.name | lower == 'intercept' %}
      {% set remedy = "The term name 'intercept' is taken. Rename it, as in {'baseline': 'intercept'}." %}
      {% do dbt_ols._refuse(verb, 'x', x, remedy) %}
    {% endif %}
    {% do predictor.update({'index': loop.index, 'levels': none}) %}
  {% endfor %}

  {% if categorical is not mapping and categorical is not none %}
    {% set remedy = "Map each name to its levels, as in {'region': ['north', 'south']}." %}
    {% do dbt_ols._refuse(verb, 'categorical', categorical, remedy) %}
  {% endif %}
  {% for name, levels in (categorical or {}).items() %}
    {% set predictor = dbt_ols._find_predictor(verb, 'categorical', categorical, name, predictors) %}
    {% do predictor.update({'levels': dbt_ols._levels(verb, name, levels)}) %}
  {% endfor %}
  {% do return(predictors) %}
{% endmacro %}


{#- A list of {label, is_number}. `none` is no level: a query for the levels returns it for NULLs. -#}
{% macro _levels(verb, name, values) %}
  {% set argument = "categorical['" ~ name ~ "']" %}
  {% set levels = [] %}
  {% for value in (values if values is sequence and values is not string and values is not mapping else []) %}
    {% if value is boolean %}
      {% do levels.append({'label': value | lower, 'is_number': false}) %}
    {% elif value is number %}
      {% set plain = value | int if value == value | int else value | float %}
      {% do levels.append({'label': plain | string, 'is_number': true}) %}
    {% elif value is not none %}
      {% do levels.append({'label': value | string, 'is_number': false}) %}
    {% endif %}
  {% endfor %}
  {% if levels | length < 2 %}
    {% set remedy = "List two or more levels, reference first, as in ['north', 'south']." %}
    {% do dbt_ols._refuse(verb, argument, values, remedy) %}
  {% endif %}
  {% do dbt_ols._refuse_repeats(verb, argument, values, levels | map(attribute='label') | list) %}
  {% do return(levels) %}
{% endmacro %}


{% macro _groups(verb, argument, value) %}
  {% set groups = dbt_ols._expressions(verb, argument, value) %}
  {% set taken = dbt_ols._output_columns().values() | sum(start=[]) %}
  {% for group in groups if group.name | lower in taken or (group.name | lower).startswith('_ols_') %}
    {% set remedy = "'{0}' is an output column of dbt_ols. Rename it, as in {{'my_{0}': '{0}'}}." %}
    {% do dbt_ols._refuse(verb, argument, value, remedy.format(group.name)) %}
  {% endfor %}
  {% do return(groups) %}
{% endmacro %}


{#- A list of {name, key, predictor, level}, in the order of `x`. `level` counts from 1, and is none for a number. -#}
{% macro _slots(predictors) %}
  {% set slots = [] %}
  {% for predictor in predictors %}
    {% for level in predictor.levels or [none] %}
      {% set suffix = '=' ~ level.label if level else '' %}
      {% do slots.append({
        'name': predictor.name ~ suffix,
        'key': predictor.name | lower ~ suffix,
        'predictor': predictor,
        'level': loop.index if level else none,
      }) %}
    {% endfor %}
  {% endfor %}
  {% do return(slots) %}
{% endmacro %}


{% macro _refuse_many_terms(verb, terms) %}
  {% if terms | length > 50 %}
    {% set names = terms | map(attribute='predictor.name') | unique | list %}
    {% set remedy = 'That makes ' ~ terms | length ~ ' terms, and the limit is 50.'
      ~ ' Use fewer predictors or levels, or move a category to `group_by`.' %}
    {% do dbt_ols._refuse(verb, 'x', names, remedy) %}
  {% endif %}
{% endmacro %}


{#- The names that a stored row must share with its reader, as one text. A comma within a name is doubled. -#}
{% macro _signature(spec, groups) %}
  {% set arguments = {'x': spec.slots | map(attribute='key')} %}
  {% do arguments.update({'group_by': groups | map(attribute='name') | map('lower')} if groups else {}) %}
  {% set parts = [] %}
  {% for argument, names in arguments.items() %}
    {% set escaped = names | sort(case_sensitive=true) | map('replace', ',', ',,') %}
    {% do parts.append(argument ~ ' [' ~ escaped | join(', ') ~ ']') %}
  {% endfor %}
  {% do return(parts | join(' and ')) %}
{% endmacro %}
