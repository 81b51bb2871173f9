{#- `data`, `fit` or `moments`, as text that can follow `from`. -#}
{% macro _relation(verb, argument, value) %}
  {% if value is undefined or value is none or value | string | trim == '' %}
    {% do dbt_ols._refuse(verb, argument, value, "Pass a relation, such as ref('orders').") %}
  {% endif %}
  {% set text = value | string %}
  {% do return('(\n' ~ text ~ '\n)' if modules.re.match('(?i)\\s*(select|with|from)\\s', text) else text) %}
{% endmacro %}


{#- One SQL expression, as {name, text, sql}. `text` is as typed, less identifier quotes, and is also its name. -#}
{% macro _expression(verb, argument, text) %}
  {% if text is not string or not text | trim %}
    {% do dbt_ols._refuse(verb, argument, text, "Pass a column or SQL expression as text, such as 'price'.") %}
  {% elif modules.re.fullmatch('\\s*\\w+(\\s*,\\s*\\w+)+\\s*', text) %}
    {% do dbt_ols._refuse(verb, argument, text, "Give each expression its own string, as in ['a', 'b'].") %}
  {% elif modules.re.search('(?i)\\sas\\s+\\w+\\s*$', text) and '--' not in text %}
    {% do dbt_ols._refuse(verb, argument, text, "Leave out `as`. A mapping gives a name: {'log_price': 'ln(price)'}.") %}
  {% endif %}

  {#- A piece is a string literal, a name in either kind of quotes, or what lies between them. -#}
  {% set pieces = modules.re.findall("'[^']*'|\"(?:[^\"]|\"\")*\"|`(?:[^`]|``)*`|[^'\"`]+|.", text | trim) %}
  {% set unquoted = [] %}
  {% for piece in pieces %}
    {% set quote = piece[0] %}
    {% do unquoted.append(piece[1:-1].replace(quote * 2, quote) if quote in '"`' else piece) %}
  {% endfor %}
  {% set name = unquoted | join %}

  {% if pieces | length == 1 and pieces[0][0] in '"`' %}
    {#- A lone quoted name gets the engine's own quotes: Spark would read "region" as a constant. -#}
    {% set sql = dbt_ols._identifier(dbt_ols._engine(), name) %}
  {% else %}
    {#- A trailing comment must not swallow the parenthesis. -#}
    {% set sql = '(' ~ text | trim ~ ('\n)' if '--' in text else ')') %}
  {% endif %}
  {% do return({'name': name, 'text': name, 'sql': sql}) %}
{% endmacro %}


{#- One expression, a list of them, or a mapping of name to expression, as a list of {name, text, sql}. -#}
{% macro _expressions(verb, argument, value) %}
  {% set named = [] %}
  {% if value is mapping %}
    {% for name, text in value.items() %}
      {% if name is not string or not name | trim %}
        {% set remedy = "Name each expression with text, as in {'log_price': 'ln(price)'}." %}
        {% do dbt_ols._refuse(verb, argument, value, remedy) %}
      {% endif %}
      {% do named.append(dict(dbt_ols._expression(verb, argument, text), name=name)) %}
    {% endfor %}
  {% elif value is not none %}
    {% for text in (value if value is defined and value is iterable and value is not string else [value]) %}
      {% do named.append(dbt_ols._expression(verb, argument, text)) %}
    {% endfor %}
  {% endif %}
  {% do dbt_ols._refuse_repeats(verb, argument, value, named | map(attribute='name') | map('lower') | list) %}
  {% do return(named) %}
{% endmacro %}


{% macro _refuse_repeats(verb, argument, value, names) %}
  {% for name in names if names.count(name) > 1 %}
    {% do dbt_ols._refuse(verb, argument, value, "It repeats '" ~ name ~ "'. Keep one, or rename the other.") %}
  {% endfor %}
{% endmacro %}


{#- The predictor that `name` refers to, whatever its letter case or quotes. -#}
{% macro _find_predictor(verb, argument, value, name, predictors) %}
  {% for candidate in [name | string, dbt_ols._expression(verb, argument, name).name] %}
    {% for predictor in predictors if predictor.name | lower == candidate | lower %}
      {% do return(predictor) %}
    {% endfor %}
  {% endfor %}
  {% set names = predictors | map(attribute='name') | list %}
  {% set remedy = "'" ~ name ~ "' is not a name in `x`. Add it there, or use one of " ~ names ~ '.' %}
  {% do dbt_ols._refuse(verb, argument, value, remedy) %}
{% endmacro %}
