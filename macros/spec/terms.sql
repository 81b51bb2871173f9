{#-
  From predictors to terms. In `x=['price', 'region'], interactions=[['price', 'region']]`:

    column   one value that a predictor gives a row: price; region=north, region=south
    part     a predictor, or an interaction of two: price, region, price:region
    slot     a column, or the product of two: those three, price:region=north, price:region=south
    term     a slot that gets a coefficient, which one with a reference level does not
-#}


{#- `kind` and `constants` are as in `_basis`. A category has a column of the kind 'level' for each level, from 1. -#}
{% macro _column(name, kind, constants=[], level=none) %}
  {% do return({'name': name, 'kind': kind, 'constants': constants, 'level': level}) %}
{% endmacro %}


{% macro _columns_of(name, levels, curve) %}
  {% set columns = [] %}
  {% for level in levels or [] %}
    {% do columns.append(dbt_ols._column(name ~ '=' ~ level.label, 'level', [], loop.index)) %}
  {% endfor %}
  {% do return(curve.columns if curve else columns or [dbt_ols._column(name, 'line', [0.0])]) %}
{% endmacro %}


{#- The predictors and then the interactions, each as {name, id, index, predictors}. -#}
{% macro _parts(verb, predictors, interactions) %}
  {% set parts = [] %}
  {% for predictor in predictors %}
    {% do parts.append({'name': predictor.name, 'id': predictor.id, 'index': loop.index, 'predictors': [predictor]}) %}
  {% endfor %}

  {% set remedy = "List pairs of different names in `x`, as in [['price', 'region']]." %}
  {% if interactions is string or interactions is mapping or interactions is not iterable %}
    {% do dbt_ols._refuse(verb, 'interactions', interactions, remedy) %}
  {% endif %}
  {% set seen = [] %}
  {% for names in interactions %}
    {% set pair = [] %}
    {% for name in (names if names is iterable and names is not string and names is not mapping else []) %}
      {% do pair.append(dbt_ols._find_predictor(verb, 'interactions', interactions, name, predictors)) %}
    {% endfor %}
    {% if pair | length != 2 %}
      {% do dbt_ols._refuse(verb, 'interactions', interactions, remedy) %}
    {% elif pair[0].id == pair[1].id %}
      {% set square = " For a square, use curves={'" ~ pair[0].name ~ "': {'degree': 2}}." %}
      {% do dbt_ols._refuse(verb, 'interactions', interactions, remedy ~ square) %}
    {% endif %}
    {% set name = pair[0].name ~ ':' ~ pair[1].name %}
    {% do seen.append(pair | map(attribute='name') | sort | join(':')) %}
    {% do parts.append({'name': name, 'id': dbt_ols._id(name), 'index': parts | length + 1, 'predictors': pair}) %}
  {% endfor %}
  {% do dbt_ols._refuse_repeats(verb, 'interactions', interactions, seen) %}
  {% do dbt_ols._refuse_repeats(verb, 'interactions', interactions, parts | map(attribute='id') | list) %}
  {% do return(parts) %}
{% endmacro %}


{#-
  The slots of some parts, each as {name, key, part, factors}. A factor is a (predictor, column).
  In an interaction the first factor changes fastest, as in R.
-#}
{% macro _slots(parts) %}
  {% set slots = [] %}
  {% for part in parts %}
    {% set first, second = part.predictors[0], part.predictors[-1] %}
    {% for other in (second.columns if part.predictors[1:] else [none]) %}
      {% for column in first.columns %}
        {% set factors = [(first, column)] + ([(second, other)] if other else []) %}
        {% set name = column.name ~ (':' ~ other.name if other else '') %}
        {% do slots.append({'name': name, 'key': dbt_ols._key_of(factors), 'part': part, 'factors': factors}) %}
      {% endfor %}
    {% endfor %}
  {% endfor %}
  {% do return(slots) %}
{% endmacro %}


{#- A slot's name, whatever the order of its factors and the letter case of all but a level. -#}
{% macro _key_of(factors) %}
  {% set keys = [] %}
  {% for predictor, column in factors %}
    {% set level = column.name[predictor.name | length:] %}
    {% do keys.append(predictor.name | lower ~ level if column.level else column.name | lower) %}
  {% endfor %}
  {% do return(keys | sort(case_sensitive=true) | join(':')) %}
{% endmacro %}


{#-
  The slots that get a coefficient: those without a reference level. Without an intercept, the first category stands
  in for it, and so keeps all its own levels. `has_reference` marks the other categories' own terms.
-#}
{% macro _terms(spec, intercept) %}
  {% set whole = none if intercept or not spec.categories else spec.categories[0].index %}
  {% set terms = [] %}
  {% for slot in spec.ordered_slots %}
    {% set levels = slot.factors | map('last') | map(attribute='level') | list %}
    {% set is_whole, is_level = slot.part.index == whole, levels | length == 1 and levels[0] is not none %}
    {% if is_whole or 1 not in levels %}
      {% do terms.append(dict(slot, has_reference=is_level and not is_whole)) %}
    {% endif %}
  {% endfor %}
  {% do return(terms) %}
{% endmacro %}


{#- Terms without a level take a column each, in every pass, and so have a lower limit. `more` terms are added. -#}
{% macro _refuse_many_terms(verb, parts, more=0) %}
  {% set counts = namespace(all=more, numeric=0) %}
  {% for part in parts %}
    {% set sizes = [] %}
    {% for predictor in part.predictors %}
      {% do sizes.append(predictor.columns | length - (1 if predictor.levels else 0)) %}
    {% endfor %}
    {% set size = sizes[0] * (sizes[1] if sizes | length == 2 else 1) %}
    {% set counts.all = counts.all + size %}
    {% set counts.numeric = counts.numeric + (0 if part.predictors | selectattr('levels') | list else size) %}
  {% endfor %}

  {% set names = parts | map(attribute='name') | list %}
  {% if counts.numeric > 50 %}
    {% set remedy = 'That makes ' ~ counts.numeric ~ ' numeric terms, and the limit is 50.'
      ~ ' Use fewer predictors or interactions, or simpler curves.' %}
    {% do dbt_ols._refuse(verb, 'x', names, remedy) %}
  {% elif counts.all > 200 %}
    {% set remedy = 'That makes ' ~ counts.all ~ ' terms, and the limit is 200.'
      ~ ' Use fewer predictors or levels, or move a category to `absorb` or `group_by`.' %}
    {% do dbt_ols._refuse(verb, 'x', names, remedy) %}
  {% endif %}
{% endmacro %}
