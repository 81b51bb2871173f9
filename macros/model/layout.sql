{#-
  The records (records.sql) of a layout, in format 3. Those of expressions.sql follow them.

    signature      the names, for messages
    shape          a hash of all that a reader's call must share with the fit; then one of the slots, so of the levels
    call           the arguments, as `_call_text` writes them
    group_by <id>  a hash of a group's expression on the rows, then its text
    the others     the lists that read.sql describes, under the same names
-#}
{% macro _shape_records(spec, groups) %}
  {% do return({
    'signature': [dbt_ols._signature(spec, groups)],
    'shape': dbt_ols._shape(spec, groups),
  }) %}
{% endmacro %}


{#- The layout of a fit, whose `groups` are expressions on the rows. -#}
{% macro _fit_records(spec, groups) %}
  {% set places = [] %}
  {% for index in dbt_ols._term_indexes(spec) %}
    {% do places.append(index + spec.is_centred | int if index else 0) %}
  {% endfor %}
  {% set records = dict(
    dbt_ols._shape_records(spec, spec.groups),
    call=[dbt_ols._call_text(dict(spec, groups=groups, call=none))],
    terms=places,
    absorb=spec.absorb | map(attribute='name') | list,
    **dbt_ols._slot_records(spec)
  ) %}
  {% for group in groups if spec.verb != 'fit_moments' or group.id in spec.get('group_sources', {}) %}
    {% do records.update({'group_by ' ~ group.id: [dbt_ols._hash(group.tokens), group.text]}) %}
  {% endfor %}
  {% do return(records) %}
{% endmacro %}


{#- What each slot stands for. -#}
{% macro _slot_records(spec) %}
  {% set slot_of, main_slot_of, inputs = {}, {}, dbt_ols._recorded_inputs(spec) %}
  {% for slot in spec.slots %}
    {% do slot_of.update({slot.key: loop.index}) %}
    {% if slot.factors | length == 1 %}
      {% do main_slot_of.update({slot.factors[0][0].index ~ ' ' ~ slot.factors[0][1].name: loop.index}) %}
    {% endif %}
  {% endfor %}

  {% set records = {
    'predictors': spec.parts | map(attribute='name') | list,
    'part_ids': spec.parts | map(attribute='id') | list,
    'slot_order': [],
  } %}
  {% for slot in spec.ordered_slots %}
    {% do records.slot_order.append(slot_of[slot.key]) %}
  {% endfor %}

  {% set rows = [] %}
  {% for slot in spec.slots %}
    {% set predictor, column = slot.factors[0] %}
    {% set row = {'part': slot.part.index} %}
    {% if slot.factors | length == 2 %}
      {% for side, factor in zip(['left_slot', 'right_slot'], slot.factors) %}
        {% do row.update({side: main_slot_of[factor[0].index ~ ' ' ~ factor[1].name]}) %}
      {% endfor %}
    {% else %}
      {% set level = predictor.levels[column.level - 1] if column.kind == 'level' else {} %}
      {% do row.update({
        'kind': column.kind, 'input': inputs.index(predictor.index) + 1,
        'label': level.get('label'), 'level_number': level.get('number'),
      }) %}
      {% for constant in column.constants if not dbt_ols._is_plain(column) %}
        {% do row.update({'centre_by_kind': 1} if constant is none else {'constant_' ~ loop.index: constant}) %}
      {% endfor %}
    {% endif %}
    {% do rows.append(row) %}
  {% endfor %}
  {% for key in rows | map('list') | sum(start=[]) | unique %}
    {% do records.update({key: []}) %}
    {% for row in rows %}
      {% do records[key].append(row.get(key)) %}
    {% endfor %}
  {% endfor %}
  {% do return(records) %}
{% endmacro %}


{#- The predictors with a curve whose centre was left out, and so depends on whether they are times. -#}
{% macro _centred_by_kind(spec) %}
  {% set found = [] %}
  {% for predictor in spec.predictors if predictor.columns[0].constants == [none] %}
    {% do found.append(predictor) %}
  {% endfor %}
  {% do return(found) %}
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


{#- The names that a stored row must share with its reader, as one text. A comma within a name is doubled. -#}
{% macro _signature(spec, groups) %}
  {% set parts = [] %}
  {% for argument, names in [
    ('x', spec.slots | map(attribute='key') | list),
    ('group_by', groups | map(attribute='name') | map('lower') | sort(case_sensitive=true) | list),
    ('absorb', spec.absorb | map(attribute='name') | map('lower') | list),
    ('interactions', spec.interactions | map('join', ':') | list),
    ('curves', dbt_ols._curve_constants(spec)),
  ] if names %}
    {% do parts.append(argument ~ ' [' ~ names | map('replace', ',', ',,') | join(', ') ~ ']') %}
  {% endfor %}
  {% do return(parts | join(' and ')) %}
{% endmacro %}


{#- A text for each column of a curve, with its constants. -#}
{% macro _curve_constants(spec) %}
  {% set texts = [] %}
  {% for predictor in spec.predictors if predictor.curve %}
    {% for column in predictor.columns %}
      {% do texts.append(([predictor.id, column.kind] + column.constants) | join(' ')) %}
    {% endfor %}
  {% endfor %}
  {% do return(texts | sort(case_sensitive=true) | list) %}
{% endmacro %}


{#- Both hashes are those of format 2 unless there are curves or interactions, so that old moments merge with new. -#}
{% macro _shape(spec, groups) %}
  {% set names = [] %}
  {% for list in [spec.parts, spec.categories, groups] %}
    {% do names.extend(list | map(attribute='id') | sort(case_sensitive=true) | list + ['']) %}
  {% endfor %}
  {% do names.extend(spec.absorb | map(attribute='id') | list + dbt_ols._curve_constants(spec)) %}
  {% set slots = [] %}
  {% for slot in spec.slots %}
    {% set name = slot.part.name | lower %}
    {% do slots.append(slot.part.id ~ slot.key[name | length:] if slot.key.startswith(name) else slot.key) %}
  {% endfor %}
  {% do return([dbt_ols._hash(names), dbt_ols._hash(slots)]) %}
{% endmacro %}


{% macro _hash(texts) %}
  {% do return(local_md5(texts | join('\n'))[:8]) %}
{% endmacro %}
