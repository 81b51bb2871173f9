{#-
  `text` with its comprehensions written out, from the innermost. Each runs over an index (`m`), over those below a
  limit (`m < 3`) or over the items of a list (`x in xs`), and may add `where` and a condition.

    sum{m: ...}, any{m: ...}, max{m: ...}, min{m: ...}   On lists, these leave NULLs out.
    list{m: ...}, first{m: ...}, chain{m: ...}           The values, the first of them, and lists of values as one.
    let{name = value: ...}                               The body, with a name for the value.
    fold{state = start, x in xs: ...}                    The body gives the next state, of the same type as the items.
    fold_list{state = start, n in ns: ...}               The same, for a list as state and integers as items.
-#}
{% macro _expand_comprehensions(frame, text) %}
  {% set re = modules.re %}
  {% set kinds = 'sum|any|max|min|list|first|chain|let|fold|fold_list' %}
  {% set found = re.findall('(\\b(' ~ kinds ~ ')[{] ?([^{}]*?): ([^{}]*)[}])', text) %}
  {% if not found %}
    {% do dbt_ols._fault(frame, 'a brace belongs to no sum, list or other comprehension in ' ~ text) %}
  {% endif %}

  {% set expanded = namespace(text=text) %}
  {% for whole, kind, header, body in found %}
    {% set on_columns = not frame.listed and kind in ['sum', 'any', 'max', 'min', 'list', 'chain']
      and re.match('\\w+( < (\\d+|y))?$', header) %}
    {% set write = dbt_ols._over_columns if on_columns else dbt_ols._over_list %}
    {% set expanded.text = expanded.text | replace(whole, write(frame, kind, header, body)) %}
  {% endfor %}
  {% do return(dbt_ols._expand_comprehensions(frame, expanded.text) if '{' in expanded.text else expanded.text) %}
{% endmacro %}


{#- A comprehension over an index, with its body repeated for each value. -#}
{% macro _over_columns(frame, kind, header, body) %}
  {% set index, limit = (header.split(' < ') + ['y' if header in 'kmn' else frame.size + 2])[:2] %}
  {% set parts = modules.re.split('(?<![\\w.])' ~ index ~ '\\b', body) %}
  {% set values = [] %}
  {% for value in range(1, frame.size + 1 if limit == 'y' else limit | int) %}
    {% do values.append((value | string).join(parts)) %}
  {% endfor %}
  {% set opening, separator, of_none = {
    'sum': ('(', ' + ', '0e0'),
    'any': ('(', ' or ', 'false'),
    'max': ('greatest(', ', ', 'cast(null as double)'),
    'min': ('least(', ', ', 'cast(null as double)'),
    'list': ('array(', ', ', 'zeros(0)'),
    'chain': ('chain(', ', ', 'zeros(0)'),
  }[kind] %}
  {% set is_alone = values | length == 1 and kind != 'list' %}
  {% do return(('(' if is_alone else opening) ~ values | join(separator) ~ ')' if values else of_none) %}
{% endmacro %}


{#- A comprehension as the dialect writes it on a list. A template may read {values}, the body's as a list. -#}
{% macro _over_list(frame, kind, header, body) %}
  {% set query, templates = frame.query, frame.query.dialect.comprehensions %}
  {% set parts = dbt_ols._comprehension_parts(frame, kind, header) %}
  {% if parts.condition %}
    {% set filter = query.memo.get('filter{}') or dbt_ols._template(query, 'filter{}', templates.filter) %}
    {% do parts.update({'list': filter.format(**parts)}) %}
  {% endif %}
  {% do parts.update({'body': 'indicator(' ~ body ~ ')' if kind == 'any' else body}) %}
  {% set own = 'sum' if kind == 'any' else kind %}
  {% set list = query.memo.get('list{}') or dbt_ols._template(query, 'list{}', templates.list) %}
  {% set template = query.memo.get(own ~ '{}') or dbt_ols._template(query, own ~ '{}', templates[own]) %}
  {% set sql = template.format(values=list.format(**parts), **parts) %}
  {% do return('(' ~ sql ~ ' > 0)' if kind == 'any' else sql) %}
{% endmacro %}


{#- What a comprehension's header says: its item, list and any condition; a `let`'s value; a fold's state and start. -#}
{% macro _comprehension_parts(frame, kind, header) %}
  {% if kind == 'let' %}
    {% set item, value = header.split(' = ', 1) %}
    {% do return({'item': item, 'value': value, 'list': 'array(' ~ value ~ ')'}) %}
  {% endif %}
  {% set pattern = '(?:(\\w+) = (.*), )?(\\w+)(?: (<|in) (.+?))?(?: where (.+))?$' %}
  {% set state, start, item, relation, extent, condition = modules.re.match(pattern, header).groups() %}
  {% set size = frame.size if frame.size is number else frame.query.prefix ~ frame.size %}
  {% set last = extent ~ ' - 1' if relation == '<' else size ~ ('' if item in 'kmn' else ' + 1') %}
  {% do return({
    'state': state, 'start': start, 'item': item, 'condition': condition,
    'list': extent if relation == 'in' else 'one_to(' ~ last ~ ')',
  }) %}
{% endmacro %}
