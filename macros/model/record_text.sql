{#- How records (records.sql) are written as text, and read in SQL or in Jinja. -#}

{% macro _escapes() %}
  {% do return([('%', '%25'), (';', '%3B'), (',', '%2C'), ('=', '%3D')]) %}
{% endmacro %}


{#- The text of some records. One with no items is left out. -#}
{% macro _records_text(records) %}
  {% set escapes = dbt_ols._escapes() %}
  {% set parts = [] %}
  {% for key, items in records.items() if items %}
    {% set texts = namespace(all=([key] + items | list) | map('string')) %}
    {% for character, escape in escapes %}
      {% set texts.all = texts.all | map('replace', character, escape) | list %}
    {% endfor %}
    {% do parts.append(';' ~ texts.all[0] ~ '=' ~ texts.all[1:] | join(',')) %}
  {% endfor %}
  {% do return(parts | join) %}
{% endmacro %}


{#- The formula for any text, on lines of its own if it is long. -#}
{% macro _long_text(text) %}
  {% do return('(' ~ dbt_ols._short_literals(text) | join(' || ') ~ ')') %}
{% endmacro %}


{#-
  The formula for a record of the column `records`, as it is stored. It is '' if there is none.
  DuckDB runs a single function once for each distinct stored text, but a chain of them for every row.
-#}
{% macro _record(spec, key) %}
  {% set pattern = '\\Q' ~ dbt_ols._records_text({key: ['']}) ~ '\\E([^;]*)' %}
  {% do return('regexp_extract(records, ' ~ dbt_ols._literal(pattern) ~ ', 1)') %}
{% endmacro %}


{#- The formula for the list of a record's items, as `kind`: text, int or double. -#}
{% macro _record_list(spec, key, kind) %}
  {% set text = "if(contains(item, '%'), " ~ dbt_ols._unescaped('item') ~ ', item)' %}
  {% set item = text if kind == 'text' else 'try_cast(item as ' ~ kind ~ ')' %}
  {% do return('transform(split(' ~ dbt_ols._record(spec, key) ~ ", ','), item -> " ~ item ~ ')') %}
{% endmacro %}


{% macro _unescaped(formula) %}
  {% set text = namespace(formula=formula) %}
  {% for character, escape in dbt_ols._escapes() | reverse %}
    {% set text.formula = "replace({}, '{}', '{}')".format(text.formula, escape, character) %}
  {% endfor %}
  {% do return(text.formula) %}
{% endmacro %}


{#- The keyword arguments of the fit whose `_model.names` is `text`. Format 1 has only the names. -#}
{% macro _stored_arguments(text) %}
  {% if not text.startswith(';') %}
    {% do return(dbt_ols._signature_arguments(text)) %}
  {% endif %}
  {% set records = {} %}
  {% for record in text.split(';')[1:] %}
    {% set texts = namespace(all=record.replace('=', ',').split(',')) %}
    {% for character, escape in dbt_ols._escapes() | reverse %}
      {% set texts.all = texts.all | map('replace', escape, character) | list %}
    {% endfor %}
    {% do records.update({texts.all[0]: texts.all[1:]}) %}
  {% endfor %}

  {% set arguments = {
    'x': {}, 'absorb': {}, 'categorical': {}, 'intercept': 'intercept' not in records,
    'group_by': dict(zip(records.get('group_by', []), records.get('group_sql', []))),
  } %}
  {% for argument, key in [('x', 'predictors'), ('absorb', 'absorb')] %}
    {% for name in records.get(key, []) %}
      {% set id = dbt_ols._id(name) %}
      {% do arguments[argument].update({name: records.get(argument ~ ' ' ~ id, [none, dbt_ols._quoted(name)])[1]}) %}
      {% do arguments.categorical.update(
        {name: records['levels ' ~ id]} if argument == 'x' and 'levels ' ~ id in records else {}
      ) %}
    {% endfor %}
  {% endfor %}
  {% for name in ['y', 'weights', 'frequency'] if name in records %}
    {% do arguments.update({name: records[name][1]}) %}
  {% endfor %}
  {% for name in ['std_errors', 'cluster', 'order_by', 'lags'] if name in records %}
    {% do arguments.update({name: records[name] if name == 'cluster' else records[name][0]}) %}
  {% endfor %}
  {% do return(arguments) %}
{% endmacro %}


{#- The same from a `_signature`. A name that several slots have before an `=` is a category. -#}
{% macro _signature_arguments(signature) %}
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
