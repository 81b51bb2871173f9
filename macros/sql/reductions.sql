{#-
  `text` with its reductions written out, from the innermost.

    sum{m: ...}          over the index's range      sum{m < 3: ...}      over the indexes below a limit
    any{m: ...}          whether it holds for one    sum{x in list: ...}  over the items of a list
    list{k: ...}         the list of the values

  On lists, a sum leaves NULLs out.
-#}
{% macro _expand_reductions(frame, text) %}
  {% set re, engine = modules.re, frame.query.engine %}
  {% set pattern = '(\\b(sum|any|list)[{](\\w+)( < \\w+| in [^{}]+?|): ([^{}]*)[}])' %}
  {% set found = re.findall(pattern, text) %}
  {% if not found %}
    {% do dbt_ols._fault(frame, 'a brace belongs to no sum, any or list in ' ~ text) %}
  {% endif %}

  {% set expanded = namespace(text=text) %}
  {% for whole, kind, index, extent, body in found %}
    {% set extent = extent or '' %}
    {% set limit = extent[3:] if extent.startswith(' < ') else ('y' if index in ['k', 'm', 'n'] else none) %}
    {% if frame.listed or extent.startswith(' in ') %}
      {% set items = extent[4:] if extent.startswith(' in ')
        else 'one_to(' ~ (limit ~ ' - 1' if limit else 'y') ~ ')' %}
      {% set item = 'cast(' ~ body ~ ' as double)' if kind == 'any' else body %}
      {% set values = 'transform(' ~ items ~ ', ' ~ index ~ ' -> ' ~ item ~ ')' %}
      {% set total = engine.total.format(values) %}
      {% set sql = {'sum': total, 'any': '(' ~ total ~ ' > 0)', 'list': values}[kind] %}
    {% else %}
      {% set parts = re.split('(?<![\\w.])' ~ index ~ '\\b', body) %}
      {% set values = [] %}
      {% for value in range(1, frame.size + 1 if limit == 'y' else (limit | int if limit else frame.size + 2)) %}
        {% do values.append(parts | join(value | string)) %}
      {% endfor %}
      {% set joined = values | join({'sum': ' + ', 'any': ' or ', 'list': ', '}[kind]) %}
      {% set sql = 'array(' ~ joined ~ ')' if kind == 'list'
        else ('(' ~ joined ~ ')' if values else {'sum': '0e0', 'any': 'false'}[kind]) %}
    {% endif %}
    {% set expanded.text = expanded.text | replace(whole, sql) %}
  {% endfor %}
  {% do return(dbt_ols._expand_reductions(frame, expanded.text) if '{' in expanded.text else expanded.text) %}
{% endmacro %}
