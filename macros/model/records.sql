{#-
  The `names` field of a stored fit or moments is a text of records, `;key=item,item`. An empty item is NULL.
  New facts go there, so the stored SQL type never changes, and rows of several formats can share a table.
  layout.sql and expressions.sql list the records.
-#}
{% macro _escapes() %}
  {% do return([('%', '%25'), (';', '%3B'), (',', '%2C'), ('=', '%3D')]) %}
{% endmacro %}


{#- Some items as a record holds them. `none` is left empty, so empty text is written as %E. -#}
{% macro _items_text(items) %}
  {% set escaped = namespace(texts=items | map('string') | list) %}
  {% for character, escape in dbt_ols._escapes() %}
    {% set escaped.texts = escaped.texts | map('replace', character, escape) | list %}
  {% endfor %}
  {% set texts = [] %}
  {% for item, text in zip(items, escaped.texts) %}
    {% do texts.append('' if item is none else text or '%E') %}
  {% endfor %}
  {% do return(','.join(texts)) %}
{% endmacro %}


{#- The text of a mapping from key to items. A record with nothing in it is left out. -#}
{% macro _records_text(records) %}
  {% set parts = [] %}
  {% for key, items in records.items() if items | reject('none') | list %}
    {% do parts.append(';' ~ dbt_ols._items_text([key] + items | list) | replace(',', '=', 1)) %}
  {% endfor %}
  {% do return(parts | join) %}
{% endmacro %}


{#- The inverse of `_records_text`, with each item as text. -#}
{% macro _parse_records(text) %}
  {% set records = {} %}
  {% for record in text.split(';')[1:] %}
    {% set texts = namespace(all=record.replace('=', ',').replace('%E', '').split(',')) %}
    {% for character, escape in dbt_ols._escapes() | reverse %}
      {% set texts.all = texts.all | map('replace', escape, character) | list %}
    {% endfor %}
    {% do records.update({texts.all[0]: texts.all[1:]}) %}
  {% endfor %}
  {% do return(records) %}
{% endmacro %}


{#- The formula for any text, on lines of its own if it is long. -#}
{% macro _long_text(text) %}
  {% do return(dbt_ols._concat(dbt_ols._short_literals(text) or ["''"])) %}
{% endmacro %}


{#-
  The formula for the items of one record of the column `records`, still escaped. It is '' if there is none.
  It is a single function, which an engine can run once for all the groups that share the text.
-#}
{% macro _record_text(key) %}
  {% set plain = modules.re.sub('([\\]\\[\\\\^$.|?*+(){}])', '\\\\\\1', dbt_ols._items_text([key])) %}
  {% do return('regexp_extract(records, ' ~ dbt_ols._literal(';' ~ plain ~ '=([^;]*)') ~ ')') %}
{% endmacro %}


{#- The formula for the list of the items in a record's `text`, as `type`: text, int or double. -#}
{% macro _record_items(text, type) %}
  {% set value = "if(contains(piece, '%'), " ~ dbt_ols._unescaped("replace(piece, '%E', '')") ~ ", nullif(piece, ''))"
    if type == 'text' else 'parse_' ~ type ~ '(piece)' %}
  {% do return('list{piece in split(' ~ text ~ ", ','): " ~ value ~ '}') %}
{% endmacro %}


{% macro _unescaped(formula) %}
  {% set text = namespace(formula=formula) %}
  {% for character, escape in dbt_ols._escapes() | reverse %}
    {% set text.formula = "replace({}, '{}', '{}')".format(text.formula, escape, character) %}
  {% endfor %}
  {% do return(text.formula) %}
{% endmacro %}
