{#- `text` with each call of one of the dialect's `functions` written as its template says. -#}
{% macro _expand_calls(query, text) %}
  {% set re = modules.re %}
  {% set called = re.findall('[.]?[a-z_0-9]+[(]', text) | map('replace', '(', '') %}
  {% set names = called | select('in', query.dialect.functions) | unique(case_sensitive=true) | list %}
  {% set expanded = namespace(text=text) %}
  {% for name in names %}
    {% set key = name ~ '()' %}
    {% set template = query.memo.get(key) or dbt_ols._template(query, key, query.dialect.functions[name]) %}
    {% set pieces = re.split('(?<![A-Za-z0-9_.])' ~ name ~ '[(]', expanded.text) %}
    {% if template[-6:] == '{all})' %}
      {#- dbt 2's filter `join` drops the separator after an empty first piece. The method does not. -#}
      {% set expanded.text = template[:-6].join(pieces) %}
    {% else %}
      {#- The last call has no other inside it, so the calls are written from the last to the first. -#}
      {% set expanded.text = pieces[-1] %}
      {% for before in pieces[:-1] | reverse %}
        {% set inside, arguments = dbt_ols._arguments_at_start(expanded.text) %}
        {% set after = expanded.text[inside | length + 1:] %}
        {% set typed = query.types and dbt_ols._typed_template(query, name, arguments[0]) %}
        {#- dbt 2 cannot mix numbered and named places in one format. -#}
        {% set numbered = (typed or template).replace('{all}', '{' ~ arguments | length ~ '}') %}
        {% set expanded.text = before ~ numbered.format(*(arguments + [inside])) ~ after %}
      {% endfor %}
    {% endif %}
  {% endfor %}
  {% do return(dbt_ols._expand_calls(query, expanded.text) if expanded.text != text else text) %}
{% endmacro %}


{#-
  A template of the dialect, ready to stand in a formula. What belongs to the engine and looks like the notation is
  disguised until `_undisguised`: its own functions, brackets, colons and `where`.
-#}
{% macro _template(query, key, text) %}
  {% set masked = dbt_ols._mask_quotes(query, text, is_template=true) %}
  {% set spaced = modules.re.sub('\\s+', ' ', masked) %}
  {% set template = modules.re.sub('(@[a-z_0-9]+)·', '\\1', spaced.replace('(', '·(')) | replace('@', '')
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


{#-
  The text up to the bracket that closes a call, and the arguments in it.
  dbt 2 compiles a pattern at each use, which is slow for a deep one, so the shallow ones are tried first.
-#}
{% macro _arguments_at_start(text) %}
  {% set head = text.split(')', 1)[0] %}
  {% if '(' not in head and '[' not in head and '⟦' not in head %}
    {% do return((head, head.split(',') | map('trim') | list)) %}
  {% endif %}
  {% for depth in [2, 8, 40] %}
    {% set inside = modules.re.match(dbt_ols._balanced(depth), text).group(0) %}
    {% if text[inside | length:][:1] == ')' %}
      {% set argument = '(?:[^,()\\[\\]⟦⟧]|[(\\[⟦]' ~ dbt_ols._balanced(depth) ~ '[)\\]⟧])+' %}
      {% do return((inside, modules.re.findall(argument, inside) | map('trim') | list)) %}
    {% endif %}
  {% endfor %}
  {% do dbt_ols._fault({'name': 'rendering'}, 'a call is never closed in ' ~ text[:200]) %}
{% endmacro %}


{#- The pattern for text whose brackets are balanced, to some depth. -#}
{% macro _balanced(depth) %}
  {% set plain = '[^()\\[\\]⟦⟧]*' %}
  {% do return((plain ~ '(?:[(\\[⟦]') * depth ~ plain ~ ('[)\\]⟧]' ~ plain ~ ')*') * depth) %}
{% endmacro %}
