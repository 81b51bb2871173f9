{#-
  The comment that opens a verb's SQL: its call, as JSON with an argument to a line, then a legend of the columns.
  A verb that the result is nested in reads the call back.
-#}
{% macro _header(spec) %}
  {% set call = spec.get('call') or dbt_ols._call_of(spec) %}
  {% set lines = ['-- dbt_ols.' ~ spec.verb] %}
  {% for name, value in call + spec.options %}
    {% do lines.extend(dbt_ols._comment_lines('--   ', tojson(name) ~ ': ' ~ tojson(value) ~ ',')) %}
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


{#- Spark substitutes `${...}` even in a comment. -#}
{% macro _comment_lines(opening, text) %}
  {% set lines = [] %}
  {% for line in modules.re.findall('.{1,140}$|.{1,140}(?= ")|.{1,140}', text.replace('$', '\\u0024')) %}
    {% do lines.append(opening ~ line) %}
  {% endfor %}
  {% do return(lines) %}
{% endmacro %}


{#- A specification's arguments, as (name, value) with each mapping as a list of pairs. -#}
{% macro _call_of(spec) %}
  {% set call = [('y', spec.y.text)] if spec.y else [] %}
  {% for name, expressions in [('x', spec.predictors), ('group_by', spec.groups), ('absorb', spec.absorb)]
    if expressions %}
    {% set names, texts = expressions | map(attribute='name') | list, expressions | map(attribute='text') | list %}
    {% do call.append((name, texts if names == texts else zip(names, texts) | map('list') | list)) %}
  {% endfor %}
  {% set levels = [] %}
  {% for category in spec.categories %}
    {% do levels.append([category.name, category.levels | map(attribute='label') | list]) %}
  {% endfor %}
  {% do call.extend([('categorical', levels)] if levels else []) %}
  {% for name in ['weights', 'frequency'] if spec[name] %}
    {% do call.append((name, spec[name].text)) %}
  {% endfor %}
  {% do return(call) %}
{% endmacro %}


{#- The call in the header of `relation`, if that is a verb's result. Otherwise, none. -#}
{% macro _call_in_header(relation) %}
  {% set header = relation is string and modules.re.match('[(]\\n-- dbt_ols[.](\\w+)\\n((?:--   .*\\n)*)', relation) %}
  {% if not header or not relation.endswith('\n)') %}
    {% do return(none) %}
  {% endif %}
  {% set arguments = modules.re.sub('--   (.*)\\n', '\\1', header.group(2)) %}
  {% do return(fromjson('{' ~ arguments ~ '"verb": "' ~ header.group(1) ~ '"}')) %}
{% endmacro %}
