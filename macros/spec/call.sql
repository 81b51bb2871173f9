{#-
  The one written form of a specification: a "call", which is its arguments as a JSON object. A verb's opening
  comment, a model's `meta` and a stored fit all hold one. `_write_call` writes it, and `_read_call` reads it.
-#}
{% macro _write_call(arguments) %}
  {% do return('{' ~ dbt_ols._call_entries(arguments) | join(', ') ~ '}') %}
{% endmacro %}


{#- The arguments of a call, as a user would write them. -#}
{% macro _read_call(text) %}
  {% set arguments = {} %}
  {% for name, value in fromjson(text).items() %}
    {% set is_list = value is iterable and value is not string and value is not mapping %}
    {% set is_pairs = name in dbt_ols._ordered_arguments() and is_list and value and value[0] is not string %}
    {% do arguments.update({name: dict(value) if is_pairs else value}) %}
  {% endfor %}
  {% do return(arguments) %}
{% endmacro %}


{#- The mappings whose order matters. They are written as lists of pairs, because dbt 2 sorts the keys of JSON. -#}
{% macro _ordered_arguments() %}
  {% do return(['x', 'group_by', 'absorb', 'cluster', 'order_by']) %}
{% endmacro %}


{#- The JSON `"name": value` of each argument that was given. -#}
{% macro _call_entries(arguments) %}
  {% set entries = [] %}
  {% for name, value in arguments.items() if value is defined and value not in [none, [], {}] %}
    {% set is_ordered = name in dbt_ols._ordered_arguments() and value is mapping %}
    {% set plain = dbt_ols._plain(zip(value, value.values()) | list if is_ordered else value) %}
    {% do entries.append(tojson(name) ~ ': ' ~ tojson(plain)) %}
  {% endfor %}
  {% do return(entries) %}
{% endmacro %}


{#- `value` in JSON's types. A date, and the key of a mapping, becomes text. -#}
{% macro _plain(value) %}
  {% if value is undefined or value is none %}
    {% do return(none) %}
  {% elif value is mapping %}
    {% do return(dict(zip(value | map('string'), dbt_ols._plain(value.values() | list)) | list)) %}
  {% elif value is iterable and value is not string %}
    {% set items = [] %}
    {% for item in value %}
      {% do items.append(item if item is string else dbt_ols._plain(item)) %}
    {% endfor %}
    {% do return(items) %}
  {% elif value is number and value is not boolean and value is not integer %}
    {% do return(value | float) %}
  {% endif %}
  {% do return(value if value is number or value is boolean else value | string) %}
{% endmacro %}


{#- The arguments that would give `spec` again. Levels that were looked up are listed. -#}
{% macro _call_of(spec) %}
  {% set call = {} %}
  {% for name in ['y', 'weights', 'frequency'] if spec[name] %}
    {% do call.update({name: spec[name].text}) %}
  {% endfor %}
  {% for name, expressions in [('x', spec.predictors), ('group_by', spec.groups), ('absorb', spec.absorb)] %}
    {% set names, texts = expressions | map(attribute='name') | list, expressions | map(attribute='text') | list %}
    {% do call.update({name: texts if names == texts else dict(zip(names, texts) | list)}) %}
  {% endfor %}
  {% set levels = {} %}
  {% for category in spec.categories %}
    {% do levels.update({category.name: category.levels | map(attribute='label') | list}) %}
  {% endfor %}
  {% do return(dict(call, categorical=levels, interactions=spec.get('interactions'), curves=spec.get('curves'))) %}
{% endmacro %}


{#- What a verb that reads the result of `spec` may know of its arguments. -#}
{% macro _public_call(spec) %}
  {% do return(dict(spec.get('call') or dbt_ols._call_of(spec), **dict(spec.options))) %}
{% endmacro %}


{% macro _call_text(spec) %}
  {% do return(dbt_ols._write_call(dbt_ols._public_call(spec))) %}
{% endmacro %}


{#- The comment that opens a verb's SQL: its call, with an argument to a line, then a legend of the terms. -#}
{% macro _header(spec) %}
  {% set lines = ['-- dbt_ols.' ~ spec.verb] %}
  {% for entry in dbt_ols._call_entries(dbt_ols._public_call(spec)) %}
    {% do lines.extend(dbt_ols._comment_lines('--   ', entry ~ ',')) %}
  {% endfor %}

  {% set legend = [] %}
  {% for term in spec.get('terms', [])[:20] %}
    {% do legend.append(loop.index ~ ' ' ~ tojson(term.name)) %}
  {% endfor %}
  {% if legend %}
    {% set more = ', ...' if spec.terms | length > 20 else '' %}
    {% do lines.extend(dbt_ols._comment_lines(
      '-- ', 'A cell ends in its terms: ' ~ legend | join(', ') ~ more ~ ', and y.'
    )) %}
  {% endif %}
  {% do return(lines | join('\n')) %}
{% endmacro %}


{#- Some engines substitute `${...}` even in a comment, so `$` is written as JSON's escape. -#}
{% macro _comment_lines(opening, text) %}
  {% set lines = [] %}
  {% for line in modules.re.findall('.{1,140}$|.{1,140}(?= ")|.{1,140}', text.replace('$', '\\u0024')) %}
    {% do lines.append(opening ~ line) %}
  {% endfor %}
  {% do return(lines) %}
{% endmacro %}


{#- The arguments in the header of `relation`, with its `verb`, if it is a verb's result. Otherwise, none. -#}
{% macro _call_in_header(relation) %}
  {% set header = relation is string and modules.re.match('[(]\\n-- dbt_ols[.](\\w+)\\n((?:--   .*\\n)*)', relation) %}
  {% if not header or not relation.endswith('\n)') %}
    {% do return(none) %}
  {% endif %}
  {% set entries = modules.re.sub('--   (.*)\\n', '\\1', header.group(2)) %}
  {% do return(dbt_ols._read_call('{' ~ entries ~ '"verb": "' ~ header.group(1) ~ '"}')) %}
{% endmacro %}
