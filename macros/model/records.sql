{#-
  From format 2, the `names` of a stored fit or moments is a text of records, `;key=item,item`. It stays one text,
  so that the stored type is that of format 1, whose `names` was the signature alone, and both can share a table.

  The layout:
    signature          the names, for messages
    shape              a hash of the names that a reader must share; and one of the slots, so of the levels too
    slots <id>         a predictor's slots;   levels <id>, numbers <id>   what each level is matched by
    predictors         their names;   predictor_slots   their slots, with spaces between
    terms              each slot's place in `terms`, or 0
    group_by, group_sql, absorb, intercept, std_errors, cluster, order_by, lags

  Then the expressions, which a fit takes over from its moments:
    y, weights, frequency, x <id>, absorb <id>   hashes of what a reader may give, then the text
    shares <id>        a predictor that reads a column of this category
    exact              a hash of them all
    kinds              a letter for each input's kind, from `_time_letter`
-#}
{% macro _layout_records(spec, groups) %}
  {% set keys = spec.slots | map(attribute='key') | list %}
  {% set records = {'signature': [dbt_ols._signature(spec, groups)], 'shape': dbt_ols._shape(spec, groups)} %}
  {% set all_slots = [] %}
  {% for predictor in spec.predictors %}
    {% set slots = [] %}
    {% for slot in dbt_ols._slots([predictor]) %}
      {% do slots.append(keys.index(slot.key) + 1) %}
    {% endfor %}
    {% do all_slots.append(slots | join(' ')) %}
    {% do records.update({'slots ' ~ predictor.id: slots} if spec.categories else {}) %}
    {% if predictor.levels %}
      {% set numbers = [] %}
      {% for level in predictor.levels %}
        {% do numbers.append('' if level.number is none else level.number) %}
      {% endfor %}
      {% do records.update({
        'levels ' ~ predictor.id: predictor.levels | map(attribute='label') | list, 'numbers ' ~ predictor.id: numbers,
      }) %}
    {% endif %}
  {% endfor %}
  {% do records.update({'predictors': spec.predictors | map(attribute='name') | list, 'predictor_slots': all_slots}) %}
  {% do return(records) %}
{% endmacro %}


{#- The layout records of a fit, whose `groups` are expressions on the rows. -#}
{% macro _fit_records(spec, groups) %}
  {% set places = [] %}
  {% for index in dbt_ols._term_indexes(spec) %}
    {% do places.append(index + spec.is_centred | int if index else 0) %}
  {% endfor %}
  {% set errors = {} %}
  {% for name, value in spec.options if name in ['std_errors', 'cluster', 'order_by', 'lags'] %}
    {% do errors.update({name: value if name == 'cluster' else [value]}) %}
  {% endfor %}
  {% do return(dict(
    dbt_ols._layout_records(spec, spec.groups),
    terms=places,
    group_by=groups | map(attribute='name') | list,
    group_sql=groups | map(attribute='text') | list,
    absorb=spec.absorb | map(attribute='name') | list,
    intercept=[] if spec.intercept else ['false'],
    **errors
  )) %}
{% endmacro %}


{#- Each slot's index among the terms. A reference level has none. -#}
{% macro _term_indexes(spec) %}
  {% set by_key = dict(zip(spec.terms | map(attribute='key'), range(1, spec.terms | length + 1))) %}
  {% set indexes = [] %}
  {% for slot in spec.slots %}
    {% do indexes.append(by_key.get(slot.key)) %}
  {% endfor %}
  {% do return(indexes) %}
{% endmacro %}


{% macro _expression_records(spec) %}
  {% set records, exact = {}, [] %}
  {% for key, expression in dbt_ols._recorded_expressions(spec) %}
    {#- A column of the term's name holds it ready-made, unless the expression reads that very column. -#}
    {% set name = dbt_ols._name_token(expression.name) %}
    {% set hashes = [dbt_ols._hash(expression.tokens)]
      + ([] if name in expression.tokens else [dbt_ols._hash([name])]) %}
    {% do records.update({key: [hashes | join(' '), expression.text]}) %}
    {% do exact.append(key ~ hashes[0]) %}
  {% endfor %}
  {% for category in spec.categories %}
    {% set columns = dbt_ols._names_in(category) %}
    {% for other in spec.predictors if other.index != category.index
      and dbt_ols._names_in(other) | select('in', columns) | list %}
      {% do records.update({'shares ' ~ category.id: [other.name]}) %}
    {% endfor %}
  {% endfor %}
  {% do return(dict({'exact': [dbt_ols._hash(exact | sort)]}, **records)) %}
{% endmacro %}


{#- (record's key, expression) for each expression of `spec`. -#}
{% macro _recorded_expressions(spec) %}
  {% set expressions = [] %}
  {% for key in ['y', 'weights', 'frequency'] if spec[key] %}
    {% do expressions.append((key, spec[key])) %}
  {% endfor %}
  {% for stem, list in [('x ', spec.predictors), ('absorb ', spec.absorb)] %}
    {% for expression in list %}
      {% do expressions.append((stem ~ expression.id, expression)) %}
    {% endfor %}
  {% endfor %}
  {% do return(expressions) %}
{% endmacro %}


{#- The names that a stored row must share with its reader, as one text. A comma within a name is doubled. -#}
{% macro _signature(spec, groups) %}
  {% set parts = [] %}
  {% for argument, names in [
    ('x', spec.slots | map(attribute='key') | list),
    ('group_by', groups | map(attribute='name') | map('lower') | list),
    ('absorb', spec.absorb | map(attribute='name') | map('lower') | list),
  ] if names %}
    {% set escaped = (
      names if argument == 'absorb' else names | sort(case_sensitive=true)
    ) | map('replace', ',', ',,') %}
    {% do parts.append(argument ~ ' [' ~ escaped | join(', ') ~ ']') %}
  {% endfor %}
  {% do return(parts | join(' and ')) %}
{% endmacro %}


{% macro _shape(spec, groups) %}
  {% set names = [] %}
  {% for list in [spec.predictors, spec.categories, groups] %}
    {% do names.extend(list | map(attribute='id') | sort(case_sensitive=true) | list + ['']) %}
  {% endfor %}
  {% set slots = [] %}
  {% for slot in spec.slots %}
    {% do slots.append(slot.predictor.id ~ slot.key[slot.predictor.name | lower | length:]) %}
  {% endfor %}
  {% do return([dbt_ols._hash(names + spec.absorb | map(attribute='id') | list), dbt_ols._hash(slots)]) %}
{% endmacro %}


{% macro _hash(texts) %}
  {% do return(local_md5(texts | join('\n'))[:8]) %}
{% endmacro %}
