{#-
  The arguments that the verbs share, checked. `given` maps their names to their values.

    y, weights, frequency   an `_expression`, or none
    groups, absorb          lists of them
    predictors              the same, each with its `index`, its `columns`, and its `levels` or `curve` if it has one
    categories              the predictors that have levels
    parts, ordered_slots    as in terms.sql, in the order of the call;   slots   the same, sorted by `key`
    interactions, curves    those arguments, with the names that `x` has

  Stored fits and moments are laid out by slot, so their readers may list names and levels in any order.
-#}
{% macro _specification(verb, given, needs_y=true) %}
  {% set spec = dbt_ols._bare_specification(verb) %}
  {% do spec.update({
    'predictors': dbt_ols._predictors(verb, given),
    'groups': dbt_ols._groups(verb, 'group_by', given.get('group_by')),
    'absorb': dbt_ols._absorbed(spec, given.get('absorb')),
  }) %}
  {% for name in ['y', 'weights', 'frequency'] %}
    {% set is_given = (name == 'y' and needs_y) or given.get(name) is not none %}
    {% do spec.update({name: dbt_ols._expression(verb, name, given[name])} if is_given else {}) %}
  {% endfor %}

  {% set parts = dbt_ols._parts(verb, spec.predictors, given.get('interactions') or []) %}
  {% do dbt_ols._refuse_many_terms(verb, parts) %}
  {% set slots = dbt_ols._slots(parts) %}
  {% do dbt_ols._refuse_repeats(verb, 'x', given.x, slots | map(attribute='key') | list) %}
  {% for part in parts[spec.predictors | length:] %}
    {% do spec.interactions.append(part.predictors | map(attribute='name') | list) %}
  {% endfor %}
  {% for predictor in spec.predictors if predictor.curve %}
    {% do spec.curves.update({predictor.name: predictor.curve.options}) %}
  {% endfor %}
  {% do return(dict(
    spec,
    parts=parts,
    ordered_slots=slots,
    slots=slots | sort(attribute='key', case_sensitive=true) | list,
    categories=spec.predictors | selectattr('levels') | list,
  )) %}
{% endmacro %}


{#- The specification of a verb that reads all it needs from the stored fit. -#}
{% macro _bare_specification(verb) %}
  {% do return({
    'verb': verb, 'y': none, 'weights': none, 'frequency': none, 'order': none,
    'predictors': [], 'categories': [], 'slots': [], 'groups': [], 'absorb': [], 'clusters': [], 'options': [],
    'parts': [], 'ordered_slots': [], 'interactions': [], 'curves': {},
  }) %}
{% endmacro %}


{% macro _predictors(verb, given) %}
  {% set expressions = dbt_ols._predictor_expressions(verb, given.x) %}
  {% set categorical = dbt_ols._by_predictor(verb, 'categorical', dbt_ols._as_levels(given.get('categorical')),
    expressions, "Give names in `x`, or map each to its levels, as in {'region': ['north', 'south']}.") %}
  {% set references = dbt_ols._by_predictor(verb, 'reference', given.get('reference'), expressions,
    "Map each category to the level that the others are compared with, as in {'region': 'north'}.") %}
  {% set curves = dbt_ols._by_predictor(verb, 'curves', given.get('curves'), expressions,
    "Map each name to its curve, as in {'spend': {'degree': 2}}.") %}

  {% set predictors = [] %}
  {% for one in expressions %}
    {% if one.id in curves and one.id in categorical %}
      {% set remedy = "'" ~ one.name ~ "' is a category, and a curve needs a number or a time."
        ~ ' Take it out of `curves` or out of `categorical`.' %}
      {% do dbt_ols._refuse(verb, 'curves', given.curves, remedy) %}
    {% elif one.id in references and one.id not in categorical %}
      {% do dbt_ols._refuse(verb, 'reference', given.reference, "Add '" ~ one.name ~ "' to `categorical`.") %}
    {% endif %}
    {% set levels = dbt_ols._levels(verb, one.name, categorical[one.id], references.get(one.id))
      if one.id in categorical else none %}
    {% set curve = dbt_ols._curve(verb, one.name, curves[one.id]) if one.id in curves else none %}
    {% do predictors.append(dict(
      one, index=loop.index, levels=levels, curve=curve, columns=dbt_ols._columns_of(one.name, levels, curve)
    )) %}
  {% endfor %}
  {% do return(predictors) %}
{% endmacro %}


{% macro _predictor_expressions(verb, x) %}
  {% set expressions = dbt_ols._expressions(verb, 'x', x) if x is defined else [] %}
  {% if not expressions %}
    {% do dbt_ols._refuse(verb, 'x', x, "Give at least one predictor, such as x='price'.") %}
  {% endif %}
  {% for one in expressions %}
    {#- On some engines a colon reads a field of JSON. A mapping that names the expression lets that through. -#}
    {% set pair = one.name == one.bare and one.tokens.count(':') == 1
      and modules.re.match("([^:'\\[{]+):([^:']+)$", one.bare) %}
    {% if one.id == 'intercept' %}
      {% set remedy = "The term name 'intercept' is taken. Rename it, as in {'baseline': 'intercept'}." %}
      {% do dbt_ols._refuse(verb, 'x', x, remedy) %}
    {% elif pair %}
      {% set names = [pair.group(1) | trim, pair.group(2) | trim] %}
      {% set remedy = 'For an interaction, list both in `x`, and pass interactions=' ~ [names] ~ '.' %}
      {% do dbt_ols._refuse(verb, 'x', x, remedy) %}
    {% endif %}
  {% endfor %}
  {% do return(expressions) %}
{% endmacro %}


{#- An argument that maps names in `x` to something, with the predictors' ids as its keys. -#}
{% macro _by_predictor(verb, argument, value, predictors, remedy) %}
  {% if value is not mapping and value is not none %}
    {% do dbt_ols._refuse(verb, argument, value, remedy) %}
  {% endif %}
  {% set found = {} %}
  {% for name, item in (value or {}).items() %}
    {% do found.update({dbt_ols._find_predictor(verb, argument, value, name, predictors).id: item}) %}
  {% endfor %}
  {% do return(found) %}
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
  {% elif effects | length == 2 and not dbt_ols._supports('loops') %}
    {% set remedy = 'On ' ~ adapter.type() ~ ', absorb one. Put the other in `x` and `categorical`.' %}
    {% do dbt_ols._refuse(spec.verb, 'absorb', absorb, remedy) %}
  {% endif %}
  {% do return(effects) %}
{% endmacro %}
