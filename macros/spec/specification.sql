{#-
  The arguments that the verbs share, checked. `given` maps their names to their values.

    y, weights, frequency   an `_expression`, or none
    groups, absorb          lists of them
    predictors              the same, each with its `index` and its `levels`, which are none for a number
    slots                   every numeric predictor and every level, sorted by `key`

  Stored fits and moments are laid out by slot, so their readers may list names and levels in any order.
-#}
{% macro _specification(verb, given, needs_y=true) %}
  {% set spec = dbt_ols._bare_specification(verb) %}
  {% do spec.update({
    'predictors': dbt_ols._predictors(verb, given.x, given.get('categorical')),
    'groups': dbt_ols._groups(verb, 'group_by', given.get('group_by')),
    'absorb': dbt_ols._absorbed(spec, given.get('absorb')),
  }) %}
  {% for name in ['y', 'weights', 'frequency'] %}
    {% set is_given = (name == 'y' and needs_y) or given.get(name) is not none %}
    {% do spec.update({name: dbt_ols._expression(verb, name, given[name])} if is_given else {}) %}
  {% endfor %}

  {% set slots = dbt_ols._slots(spec.predictors) %}
  {% do dbt_ols._refuse_many_terms(verb, spec.predictors, slots | rejectattr('level', 'eq', 1) | list | length) %}
  {% do dbt_ols._refuse_repeats(verb, 'x', given.x, slots | map(attribute='key') | list) %}
  {% do return(dict(
    spec,
    slots=slots | sort(attribute='key', case_sensitive=true) | list,
    categories=spec.predictors | selectattr('levels') | list,
  )) %}
{% endmacro %}


{#- The specification of a verb that reads all it needs from the stored fit. -#}
{% macro _bare_specification(verb) %}
  {% do return({
    'verb': verb, 'engine': dbt_ols._engine(), 'y': none, 'weights': none, 'frequency': none, 'order': none,
    'predictors': [], 'categories': [], 'slots': [], 'groups': [], 'absorb': [], 'clusters': [], 'options': [],
  }) %}
{% endmacro %}


{% macro _predictors(verb, x, categorical) %}
  {% set predictors = [] %}
  {% for predictor in (dbt_ols._expressions(verb, 'x', x) if x is defined else []) %}
    {% if predictor.id == 'intercept' %}
      {% set remedy = "The term name 'intercept' is taken. Rename it, as in {'baseline': 'intercept'}." %}
      {% do dbt_ols._refuse(verb, 'x', x, remedy) %}
    {% endif %}
    {% do predictors.append(dict(predictor, index=loop.index, levels=none)) %}
  {% endfor %}
  {% if not predictors %}
    {% do dbt_ols._refuse(verb, 'x', x, "Give at least one predictor, such as x='price'.") %}
  {% elif categorical is not mapping and categorical is not none %}
    {% set remedy = "Map each name to its levels, as in {'region': ['north', 'south']}." %}
    {% do dbt_ols._refuse(verb, 'categorical', categorical, remedy) %}
  {% endif %}

  {% set levels = {} %}
  {% for name, values in (categorical or {}).items() %}
    {% set predictor = dbt_ols._find_predictor(verb, 'categorical', categorical, name, predictors) %}
    {% do levels.update({predictor.id: dbt_ols._levels(verb, name, values)}) %}
  {% endfor %}
  {% set with_levels = [] %}
  {% for predictor in predictors %}
    {% do with_levels.append(dict(predictor, levels=levels.get(predictor.id))) %}
  {% endfor %}
  {% do return(with_levels) %}
{% endmacro %}


{% macro _groups(verb, argument, value) %}
  {% set groups = dbt_ols._expressions(verb, argument, value) %}
  {% set taken = dbt_ols._reserved_names() if groups else [] %}
  {% for group in groups if group.name | lower in taken or (group.name | lower).startswith('_ols_') %}
    {% set remedy = "'" ~ group.name ~ "' is an output column of dbt_ols. Rename it, as in {'my_"
      ~ group.name ~ "': '" ~ group.name ~ "'}." %}
    {% do dbt_ols._refuse(verb, argument, value, remedy) %}
  {% endfor %}
  {% do return(groups) %}
{% endmacro %}


{% macro _absorbed(spec, absorb) %}
  {% set effects = dbt_ols._expressions(spec.verb, 'absorb', absorb) %}
  {% if effects | length > 2 %}
    {% do dbt_ols._refuse(spec.verb, 'absorb', absorb, 'Absorb one or two. Put any other in `x` and `categorical`.') %}
  {% elif effects | length == 2 and not spec.engine.has_loops %}
    {% set remedy = 'On ' ~ adapter.type() ~ ', absorb one. Put the other in `x` and `categorical`.' %}
    {% do dbt_ols._refuse(spec.verb, 'absorb', absorb, remedy) %}
  {% endif %}
  {% do return(effects) %}
{% endmacro %}


{#- A list of {name, key, predictor, level}, in the order of `x`. `level` counts from 1, and is none for a number. -#}
{% macro _slots(predictors) %}
  {% set slots = [] %}
  {% for predictor in predictors %}
    {% for level in predictor.levels or [none] %}
      {% with suffix = '=' ~ level.label if level else '' %}
        {% do slots.append({
          'name': predictor.name ~ suffix,
          'key': predictor.name | lower ~ suffix,
          'predictor': predictor,
          'level': loop.index if level else none,
        }) %}
      {% endwith %}
    {% endfor %}
  {% endfor %}
  {% do return(slots) %}
{% endmacro %}


{% macro _refuse_many_terms(verb, predictors, n_terms) %}
  {% set names = predictors | map(attribute='name') | list %}
  {% set n_numbers = predictors | rejectattr('levels') | list | length %}
  {% if n_numbers > 50 %}
    {% set remedy = 'That makes ' ~ n_numbers ~ ' numeric terms, and the limit is 50. Use fewer predictors.' %}
    {% do dbt_ols._refuse(verb, 'x', names, remedy) %}
  {% elif n_terms > 200 %}
    {% set remedy = 'That makes ' ~ n_terms ~ ' terms, and the limit is 200.'
      ~ ' Use fewer predictors or levels, or move a category to `absorb` or `group_by`.' %}
    {% do dbt_ols._refuse(verb, 'x', names, remedy) %}
  {% endif %}
{% endmacro %}
