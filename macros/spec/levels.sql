{#-
  A category's levels, as a list of {label, number} that starts with any `reference`.
  A column of numbers is matched by `number`, any other by `label`.

  A query for the levels finds none on an empty database, or under `--empty`. Two stand-ins then let the model
  compile, and any real row is refused as it is read.
-#}
{% macro _levels(verb, name, values, reference=none) %}
  {% set argument = "categorical['" ~ name ~ "']" %}
  {% set is_list = values is defined and values is iterable and values is not string and values is not mapping %}
  {% if is_list and values | length > 202 %}
    {% do dbt_ols._refuse_many_terms(verb, [{'name': name, 'predictors': [{'columns': values, 'levels': true}]}]) %}
  {% endif %}
  {% set labels = dbt_ols._labels(values) if is_list else [] %}
  {% if not labels and (is_list or values is none) %}
    {% do labels.extend(dbt_ols._unknown_levels()) %}
  {% elif labels | length < 2 %}
    {% set remedy = "List two or more levels, reference first, as in ['north', 'south']." %}
    {% do dbt_ols._refuse(verb, argument, values, remedy) %}
  {% endif %}
  {% do dbt_ols._refuse_repeats(verb, argument, values, labels) %}

  {% set numbers = {} %}
  {% for label in labels %}
    {% if modules.re.match('-?[0-9]+(?:[.][0-9]+)?(?:e[-+]?[0-9]+)?$', label) %}
      {% do numbers.update({label: label | float}) %}
    {% elif label in ['false', 'true'] %}
      {% do numbers.update({label: 1.0 if label == 'true' else 0.0}) %}
    {% endif %}
  {% endfor %}

  {#- Of '01' and '1', the number 1 is the shorter. -#}
  {% set owners = {} %}
  {% for label, number in numbers.items() if number | abs < 9e15 %}
    {% set owner = owners.get(number | string) %}
    {% do owners.update({number | string: label} if owner is none or label | length < owner | length else {}) %}
  {% endfor %}
  {% set matched = owners.values() | list %}
  {% set levels = [] %}
  {% for label in labels %}
    {% do levels.append({'label': label, 'number': numbers[label] if label in matched else none}) %}
  {% endfor %}
  {% if reference is none or labels == dbt_ols._unknown_levels() %}
    {% do return(levels) %}
  {% endif %}

  {% set wanted = dbt_ols._labels([reference])[0] %}
  {% set first = levels | selectattr('label', 'eq', wanted) | list
    or levels | selectattr('number', 'eq', wanted | float('no number')) | list %}
  {% if not first %}
    {% set remedy = 'It is not a level. Choose one of: ' ~ labels | join(', ') ~ '.' %}
    {% do dbt_ols._refuse(verb, "reference['" ~ name ~ "']", reference, remedy) %}
  {% endif %}
  {% do return(first + levels | reject('in', first) | list) %}
{% endmacro %}


{#- `categorical` as a mapping. A category that is only named has `levels`. -#}
{% macro _as_levels(categorical, levels=[]) %}
  {% if categorical is mapping or categorical is not iterable %}
    {% do return(categorical) %}
  {% endif %}
  {% set named = {} %}
  {% for name in ([categorical] if categorical is string else categorical) %}
    {% do named.update({name | string: levels}) %}
  {% endfor %}
  {% do return(named) %}
{% endmacro %}


{#- Each value as text. `none` is no level: a query for the levels returns it for NULLs. -#}
{% macro _labels(values) %}
  {% set labels = [] %}
  {% for value in values if value is not none %}
    {% if value is boolean %}
      {% do labels.append('true' if value else 'false') %}
    {% elif value is number %}
      {% do labels.append((value | int if value == value | int else value | float) | string) %}
    {% else %}
      {% do labels.append(value | string) %}
    {% endif %}
  {% endfor %}
  {% do return(labels) %}
{% endmacro %}


{% macro _unknown_levels() %}
  {% do return(['(no level was listed)', '(nor a second)']) %}
{% endmacro %}


{#- The number that a text spells, or none. -#}
{% macro _spelt_number(text) %}
  {% do return(text | float if modules.re.match('-?[0-9]+(?:[.][0-9]+)?(?:[eE][-+]?[0-9]{1,2})?$', text) else none) %}
{% endmacro %}
