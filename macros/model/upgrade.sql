{#-
  All that is known of the older formats. They have the SQL type of format 3, and lists that only end sooner.

    format 1   release 0.1. `names` is the `_signature` alone.
    format 2   release 0.2. `names` has the expressions' records, and a layout by predictor: predictors, terms,
               predictor_slots ('5,2 3 1 4'), slots <id>, levels <id>, numbers <id>, group_by, group_sql and the options
-#}


{#- The formula for the text of the record `key`, as format 3 would have it. Format 1 has the layout of the call. -#}
{% macro _upgraded(spec, key) %}
  {% set branches = [] %}
  {% if not spec.get('nested') %}
    {% set implied = dbt_ols._slot_records(spec).get(key) if spec.predictors else none %}
    {% for version, text in [
      (1, implied and dbt_ols._long_text(dbt_ols._items_text(implied))), (2, dbt_ols._from_format_2(key)),
    ] if text %}
      {% do branches.append('when ' ~ version ~ ' then ' ~ text) %}
    {% endfor %}
  {% endif %}
  {% set own = dbt_ols._record_text(key) %}
  {% do return('case version ' ~ branches | join(' ') ~ ' else ' ~ own ~ ' end' if branches else own) %}
{% endmacro %}


{#- The same from format 2's records, or none if that has the record as it is, or never needs it. -#}
{% macro _from_format_2(key) %}
  {% set listed = dbt_ols._record_text('predictor_slots') %}
  {% set parts = 'split(' ~ listed ~ ", ',')" %}
  {% set each_record = "record in split(records, ';') where record like '" %}

  {% if key == 'slot_order' %}
    {% do return('replace(' ~ listed ~ ", ' ', ',')") %}
  {% elif key == 'part' %}
    {% set has_slot = 'list{own in ' ~ parts ~ ": has_item(split(own, ' '), cast(slot as string))}" %}
    {% do return(dbt_ols._text_by_slot('cast(place_of(' ~ has_slot ~ ', true) as string)')) %}
  {% elif key == 'kind' %}
    {% do return(dbt_ols._text_by_slot('if(has_item(' ~ parts ~ ", cast(slot as string)), 'line', 'level')")) %}
  {% elif key in ['label', 'level_number'] %}
    {#- The categories' records are in the order of their slots in predictor_slots. A label may be empty text. -#}
    {% set stem, ending = ('levels', " || '%E'") if key == 'label' else ('numbers', '') %}
    {% set items = 'chain{' ~ each_record ~ stem ~ " %': split(split_part(record, '=', 2), ',')}" %}
    {% set slots = 'chain{own in ' ~ parts ~ " where contains(own, ' '): split(own, ' ')}" %}
    {% set item = 'item(' ~ items ~ ', place_of(' ~ slots ~ ', cast(slot as string)))' %}
    {% do return(dbt_ols._text_by_slot('coalesce(' ~ item ~ ending ~ ", '')")) %}
  {% elif key == 'part_ids' %}
    {#- Only a fit with a category recorded the ids. In any other, the names in lower case stand in. -#}
    {% set ids = 'list{' ~ each_record ~ "slots %': substr(split_part(record, '=', 1), 7)}" %}
    {% set names = 'replace(replace(lower(' ~ dbt_ols._record_text('predictors') ~ "), '%2c', '%2C'), '%3d', '%3D')" %}
    {% do return("if(contains(records, ';slots '), join_text(" ~ ids ~ ", ','), " ~ names ~ ')') %}
  {% elif key == 'input' %}
    {#- Format 2 does not say which kind is whose, which does not matter if the predictors are all of one kind. -#}
    {% do return(dbt_ols._text_by_slot("if(regexp_extract(records, ';kinds=(n+|t+|z+).$') <> '', '1', '')")) %}
  {% endif %}
  {% do return(none) %}
{% endmacro %}


{#- The formula for a record's text, from the formula for the item of each `slot`. -#}
{% macro _text_by_slot(item) %}
  {% do return('join_text(list{slot in one_to(n_slots): ' ~ item ~ "}, ',')") %}
{% endmacro %}


{#- The formula for log_base from the text of y, which is all that a fit or moments of format 2 recorded of it. -#}
{% macro _old_log_base() %}
  {% set pattern = "';y=[^,]*,(ln|log2|log10)[(](?:[^();]|[(][^();]*[)])*[)];'" %}
  {% do return("case regexp_extract(replace(lower(records), ' ', ''), " ~ pattern ~ ")
    when 'ln' then exp(1e0) when 'log2' then 2e0 when 'log10' then 10e0 end") %}
{% endmacro %}


{#- The formula for the degrees of freedom of bands. Before format 3, a fit that lacked some errors had no bands. -#}
{% macro _band_df() %}
  {% do return("(case when version >= 3 or status <> 'no_std_errors' then df end)") %}
{% endmacro %}


{#- The formulas for a stored row's signature, and for whether it differs from the call's in its `shape`. -#}
{% macro _stored_signature(signature, shape) %}
  {% do return((
    'if(version = 1, records, ' ~ dbt_ols._unescaped(dbt_ols._record_text('signature')) ~ ')',
    'if(version = 1, records <> ' ~ dbt_ols._long_text(signature) ~ ", not contains(records, ';shape=" ~ shape ~ "'))",
  )) %}
{% endmacro %}


{#- The formula for whether a fit of format 2 was grouped by something else than `group`. It has only the texts. -#}
{% macro _lacks_old_group(group) %}
  {% do return("version = 2 and not has_item(split({}, ','), {})".format(
    dbt_ols._record_text('group_sql'), dbt_ols._long_text(dbt_ols._items_text([group.text]))
  )) %}
{% endmacro %}


{#- The error for a verb that needs what an older format lacks. -#}
{% macro _refit(spec) %}
  {% do return(dbt_ols._raise(spec, [
    'the fit or its moments were stored by an earlier dbt_ols, which did not record what this needs.'
    ~ ' Run those models again, with --full-refresh if they are incremental, to refit.',
  ])) %}
{% endmacro %}


{#- The keyword arguments of the fit whose `_model.names` is `text`, in any format. Format 1 has only the names. -#}
{% macro _stored_arguments(text) %}
  {% if not text.startswith(';') %}
    {% do return(dbt_ols._format_1_arguments(text)) %}
  {% endif %}
  {% set records = dbt_ols._parse_records(text) %}
  {% set call = dbt_ols._read_call(records.call[0]) if 'call' in records
    else dbt_ols._format_2_arguments(records) %}

  {#- The call of a fit from moments may have only names. The moments' own records have the expressions. -#}
  {% set arguments = {'x': {}, 'intercept': true} %}
  {% for name, value in call.items() if name not in ['x', 'ridge', 'window'] %}
    {% do arguments.update({name: value}) %}
  {% endfor %}
  {% for predictor in dbt_ols._expressions('fit', 'x', call.x) %}
    {% do arguments.x.update({predictor.name: records.get('x ' ~ predictor.id, [none, predictor.text])[1]}) %}
  {% endfor %}
  {% for name in ['y', 'weights', 'frequency'] if name in records %}
    {% do arguments.update({name: records[name][1]}) %}
  {% endfor %}
  {% do return(arguments) %}
{% endmacro %}


{% macro _format_2_arguments(records) %}
  {% set arguments = {
    'x': {}, 'absorb': {}, 'categorical': {}, 'intercept': 'intercept' not in records,
    'group_by': dict(zip(records.get('group_by', []), records.get('group_sql', []))),
  } %}
  {% for name in records.predictors %}
    {% set levels = records.get('levels ' ~ dbt_ols._id(name)) %}
    {% do arguments.x.update({name: dbt_ols._quoted(name)}) %}
    {% do arguments.categorical.update({name: levels} if levels else {}) %}
  {% endfor %}
  {% for name in records.get('absorb', []) %}
    {% do arguments.absorb.update({name: records['absorb ' ~ dbt_ols._id(name)][1]}) %}
  {% endfor %}
  {% for name in ['std_errors', 'cluster', 'order_by', 'lags'] if name in records %}
    {% do arguments.update({name: records[name] if name == 'cluster' else records[name][0]}) %}
  {% endfor %}
  {% do return(arguments) %}
{% endmacro %}


{#- A name that several slots of the `signature` have before an `=` is a category. -#}
{% macro _format_1_arguments(signature) %}
  {% set lists = [] %}
  {% for part in (signature[3:-1].split('] and group_by [') + [''])[:2] %}
    {% do lists.append(modules.re.findall('((?:[^,]|,,)+)(?:, |$)', part) | map('replace', ',,', ',') | list) %}
  {% endfor %}
  {% set stems = [] %}
  {% for key in lists[0] %}
    {% do stems.append(key.split('=')[0]) %}
  {% endfor %}

  {% set arguments = {'x': {}, 'categorical': {}, 'group_by': {}} %}
  {% for key, stem in zip(lists[0], stems) %}
    {% set name = stem if stems.count(stem) > 1 and stem not in lists[0] and not stem.endswith(' ') else key %}
    {% do arguments.x.update({name: dbt_ols._quoted(name)}) %}
    {% do arguments.categorical.setdefault(name, []).append(key[name | length + 1:]) if name != key else none %}
  {% endfor %}
  {% for name in lists[1] %}
    {% do arguments.group_by.update({name: dbt_ols._quoted(name)}) %}
  {% endfor %}
  {% do return(arguments) %}
{% endmacro %}


{% macro _quoted(name) %}
  {% do return('"' ~ name.replace('"', '""') ~ '"') %}
{% endmacro %}
