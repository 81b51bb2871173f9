{#- `text` with each call of one of the dialect's `functions` written as its template says. -#}
{% macro _expand_calls(query, text) %}
  {% set re = modules.re %}
  {% set names = re.findall(query.calls, text) | unique(case_sensitive=true) | list %}
  {% set expanded = namespace(text=text) %}
  {% for name in names %}
    {% set key = name ~ '()' %}
    {% set template = query.memo.get(key) or dbt_ols._template(query, key, query.dialect.functions[name]) %}
    {% set pieces = re.split('(?<![\\w.])' ~ name ~ '[(]', expanded.text) %}
    {% if template[-6:] == '{all})' %}
      {#- dbt 2's filter `join` drops the separator after an empty first piece. The method does not. -#}
      {% set expanded.text = template[:-6].join(pieces) %}
    {% else %}
      {#- The last call has no other inside it, so the calls are written from the last to the first. -#}
      {% set expanded.text = pieces[-1] %}
      {% for before in pieces[:-1] | reverse %}
        {% set inside = re.match(query.balanced, expanded.text).group(0) %}
        {% set arguments = re.findall(query.argument, inside) | map('trim') | list %}
        {% set after = expanded.text[inside | length + 1:] %}
        {% set typed = query.types and dbt_ols._typed_template(query, name, arguments[0]) %}
        {#- dbt 2 cannot mix numbered and named places in one format. -#}
        {% set numbered = (typed or template).replace('{all}', '{' ~ arguments | length ~ '}') %}
        {% set expanded.text = before ~ numbered.format(*(arguments + [inside])) ~ after %}
      {% endfor %}
    {% endif %}
  {% endfor %}
  {% set has_more = names and re.search(query.calls, expanded.text) %}
  {% do return(dbt_ols._expand_calls(query, expanded.text) if has_more else expanded.text) %}
{% endmacro %}


{#-
  A template of the dialect, ready to stand in a formula. What belongs to the engine and looks like the notation is
  disguised until `_undisguised`: its own functions, brackets, colons and `where`.
-#}
{% macro _template(query, key, text) %}
  {% set masked = dbt_ols._mask_quotes(query, text, is_template=true) %}
  {% set spaced = modules.re.sub('\\s+', ' ', masked) %}
  {% set template = modules.re.sub('(?<!@)' ~ query.calls, '\\1·(', spaced) | replace('@', '')
    | replace('[', '⟦') | replace(']', '⟧') | replace(':', '⁝') | replace(' where ', ' ·where ') %}
  {% do query.memo.update({key: template}) %}
  {% do return(template) %}
{% endmacro %}


{#- The dialect's template for a function on a `column` whose type was looked up, or none. -#}
{% macro _typed_template(query, name, column) %}
  {% set type = query.types.get(column) %}
  {% set text = query.dialect.typed_functions.get(type, {}).get(name) %}
  {% do return(text and dbt_ols._template(query, name ~ ' of ' ~ type, text)) %}
{% endmacro %}


{#- An expanded formula in the engine's own characters. -#}
{% macro _undisguised(query, text) %}
  {% set spelt = namespace(text=text) %}
  {% for pattern, replacement in query.dialect.spellings %}
    {% set spelt.text = modules.re.sub(pattern, replacement, spelt.text) %}
  {% endfor %}
  {% do return(spelt.text | replace('·', '') | replace('⟦', '[') | replace('⟧', ']') | replace('⁝', ':')) %}
{% endmacro %}


{#- The patterns for a call of one of the `functions`, for text whose brackets are balanced, and for one argument. -#}
{% macro _call_patterns(functions) %}
  {% set plain, opening, closing = '[^()\\[\\]⟦⟧]', '[(\\[⟦]', '[)\\]⟧]' %}
  {% set deepest = 40 %}
  {% set balanced = (plain ~ '*(?:' ~ opening) * deepest ~ plain ~ '*' ~ (closing ~ plain ~ '*)*') * deepest %}
  {% do return({
    'calls': '(?<![\\w.])(' ~ functions | join('|') ~ ')[(]',
    'balanced': balanced,
    'argument': '(?:[^,' ~ plain[2:] ~ '|' ~ opening ~ balanced ~ closing ~ ')+',
  }) %}
{% endmacro %}
