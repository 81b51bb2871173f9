{#- `data`, `fit` or `moments`, as text that can follow `from`. -#}
{% macro _relation(verb, argument, value) %}
  {% if value is undefined or value is none or value | string | trim == '' %}
    {% do dbt_ols._refuse(verb, argument, value, "Pass a relation, such as ref('orders').") %}
  {% endif %}
  {% set text = value | string %}
  {% set comments = '(?:\\s|--[^\\n]*\\n|/\\*(?:[^*]|\\*+[^*/])*\\*+/)*' %}
  {% if modules.re.search(';' ~ comments ~ '$', text[-500:] ~ '\n') and ';' in dbt_ols._tokens(text)[-1:] %}
    {% do dbt_ols._refuse(verb, argument, value, 'Leave out the `;` at its end.') %}
  {% endif %}
  {% set is_query = modules.re.match('(?i)' ~ comments ~ '(select|with|from|values)\\b(?![.])', text) %}
  {% do return(dbt_ols._subquery(text) if is_query else text) %}
{% endmacro %}


{#- Some SQL, cut into string literals, quoted names, comments, words, and single marks or spaces. -#}
{% macro _pieces(text) %}
  {% set quoted = "'(?:[^']|'')*'|\"(?:[^\"]|\"\")*\"|`(?:[^`]|``)*`|[$][$].*?[$][$]" %}
  {% do return(modules.re.findall('(?s)' ~ quoted ~ '|--[^\\n]*|/\\*.*?\\*/|\\w+|.', text)) %}
{% endmacro %}


{#- Those pieces, less spaces and comments. -#}
{% macro _tokens(text) %}
  {% set tokens = [] %}
  {% for piece in dbt_ols._pieces(text) if piece | trim and piece[:2] not in ['--', '/*'] %}
    {% do tokens.append(piece) %}
  {% endfor %}
  {% do return(tokens) %}
{% endmacro %}


{#-
  One SQL expression, checked:

    text, sql   as typed, and ready for a select list
    bare        the text less identifier quotes
    name, id    that, unless a mapping names it; and the name with letter case and spacing made plain
    tokens      what it is made of, in lower case but for string literals: equal for equal expressions
    is_name     whether it is a column's name alone
-#}
{% macro _expression(verb, argument, text) %}
  {% set typed = dbt_ols._tokens(text) if text is string else [] %}
  {% if not typed %}
    {% do dbt_ols._refuse(verb, argument, text, "Pass a column or SQL expression as text, such as 'price'.") %}
  {% endif %}
  {% set is_quoted_name = typed | length == 1 and typed[0][0] in '"`' %}

  {% set tokens = [] %}
  {% for token in typed %}
    {% if (token[0] in '"`' and token[0] == dbt_ols._name_quote()) or is_quoted_name %}
      {% do tokens.append(dbt_ols._name_token(token[1:-1].replace(token[0] * 2, token[0]))) %}
    {% else %}
      {% do tokens.append(token if token[0] in '\'"$' else token | lower) %}
    {% endif %}
  {% endfor %}
  {% do dbt_ols._refuse_other_than_one_value(verb, argument, text, tokens) if typed != [text] or text == '*'
    else none %}

  {#- A piece is a string literal, a name in either kind of quotes, or what lies between them. -#}
  {% set unquoted = [] %}
  {% for piece in modules.re.findall("'[^']*'|\"(?:[^\"]|\"\")*\"|`(?:[^`]|``)*`|[^'\"`]+|.", text | trim) %}
    {% do unquoted.append(piece[1:-1].replace(piece[0] * 2, piece[0]) if piece[0] in '"`' else piece) %}
  {% endfor %}
  {% set name = unquoted | join %}

  {% set is_word = modules.re.match('[A-Za-z_]\\w*$', text) is not none %}
  {% if is_quoted_name %}
    {#- A lone quoted name is quoted afresh, since some engines read "region" as a constant. -#}
    {% set sql = dbt_ols._identifier(typed[0][1:-1].replace(typed[0][0] * 2, typed[0][0])) %}
  {% else %}
    {#- A trailing comment must not swallow the parenthesis. -#}
    {% set sql = '(' ~ text | trim ~ ('\n)' if '--' in text else ')') %}
  {% endif %}
  {% do return({
    'text': text | trim, 'sql': sql, 'bare': name, 'name': name, 'id': dbt_ols._id(name), 'tokens': tokens,
    'is_name': is_word or is_quoted_name,
  }) %}
{% endmacro %}


{#- The token of a column's name, whether or not it was quoted. -#}
{% macro _name_token(name) %}
  {% do return(name | lower if modules.re.match('[A-Za-z_]\\w*$', name) else '"' ~ name | lower ~ '"') %}
{% endmacro %}


{% macro _id(name) %}
  {% do return(modules.re.findall('\\w+|\\S', name | lower) | join(' ')) %}
{% endmacro %}


{#- Refuses an expression that is not one value for each row. -#}
{% macro _refuse_other_than_one_value(verb, argument, text, tokens) %}
  {% set plain = namespace(text=modules.re.sub("'(?:[^']|'')*'|\"[^\"]*\"", 'quoted', tokens | join(' '))) %}
  {% set aggregates = 'sum|avg|mean|min|max|count|median|mode|stddev\\w*|var_\\w+|variance|any_value|first|last|corr'
    ~ '|quantile\\w*|percentile\\w*|product|fsum|count_if|bool_and|bool_or|arg_m[inax]+|m[inax]+_by' %}
  {% set has_own_rows = 'select' in tokens or 'over' in tokens %}
  {% set is_aggregate = modules.re.search('(?:^| )(?:' ~ aggregates ~ ') [(]', plain.text) and not has_own_rows %}
  {% set is_many = modules.re.search(
    '(?:^|[.] )[*](?: |$)|^(?:[(] )+[*]|(?:^| )(?:columns|unnest|each) [(]', plain.text
  ) %}
  {% for depth in range(tokens | select('in', '([{') | list | length) %}
    {% set plain.text = modules.re.sub('[(\\[{][^()\\[\\]{}]*[)\\]}]', 'inner', plain.text) %}
  {% endfor %}

  {% if ',' in plain.text %}
    {% do dbt_ols._refuse(verb, argument, text, "Give each expression its own string, as in ['a', 'b'].") %}
  {% elif modules.re.search(' as \\w+$', plain.text) %}
    {% do dbt_ols._refuse(
      verb, argument, text, "Leave out `as`. A mapping gives a name: {'log_price': 'ln(price)'}."
    ) %}
  {% elif is_many and 'select' not in tokens and not modules.re.search('[0-9] [.] [*]', tokens | join(' ')) %}
    {% do dbt_ols._refuse(verb, argument, text, "It stands for several values. Name each one, as in ['a', 'b'].") %}
  {% elif is_aggregate %}
    {% set remedy = 'It is an aggregate, and must be a value of each row. Aggregate in a model upstream.' %}
    {% do dbt_ols._refuse(verb, argument, text, remedy) %}
  {% elif verb != 'fit' and argument in ['x', 'y', 'absorb'] %}
    {% do dbt_ols._refuse_window(verb, argument, text, tokens) %}
  {% endif %}
{% endmacro %}


{% macro _refuse_window(verb, argument, text, tokens) %}
  {% if modules.re.search('[)] (?:\\w+ nulls )?over [(\\w]', tokens | join(' ')) %}
    {% set remedy = 'A window function depends on the other rows, so it would not mean what it did in the fit.'
      ~ ' Compute it in a model upstream.' %}
    {% do dbt_ols._refuse(verb, argument, text, remedy) %}
  {% endif %}
{% endmacro %}


{#- One expression, a list of them, or a mapping of name to expression, as a list of `_expression`. -#}
{% macro _expressions(verb, argument, value) %}
  {% set named = [] %}
  {% if value is mapping %}
    {% for name, text in value.items() %}
      {% if name is not string or not name | trim %}
        {% set remedy = "Name each expression with text, as in {'log_price': 'ln(price)'}." %}
        {% do dbt_ols._refuse(verb, argument, value, remedy) %}
      {% endif %}
      {% do named.append(dict(dbt_ols._expression(verb, argument, text), name=name, id=dbt_ols._id(name))) %}
    {% endfor %}
  {% elif value is not none %}
    {% for text in (value if value is defined and value is iterable and value is not string else [value]) %}
      {% do named.append(dbt_ols._expression(verb, argument, text)) %}
    {% endfor %}
  {% endif %}
  {% do dbt_ols._refuse_repeats(verb, argument, value, named | map(attribute='id') | list) %}
  {% do return(named) %}
{% endmacro %}


{#- The places of the tokens that name a column, going by their neighbours: not `day` in `interval 1 day`. -#}
{% macro _column_places(tokens) %}
  {% set keywords = 'and or not null is true false case when then else end as in like ilike between from
    interval'.split() %}
  {% set padded, places = ['', ''] + tokens + [''], [] %}
  {% for token in tokens %}
    {% set before, previous, next = padded[loop.index0], padded[loop.index], padded[loop.index + 2] %}
    {% set follows_value = modules.re.match('[\'0-9):]|as$', previous) or (before, previous) == ('extract', '(') %}
    {% set is_name = modules.re.match('[^\\W\\d]|"', token) and token not in keywords %}
    {% do places.append(loop.index0) if is_name and not follows_value and next[:1] not in ['(', "'", '.'] else none %}
  {% endfor %}
  {% do return(places) %}
{% endmacro %}


{#- The tokens of the columns that an expression reads. -#}
{% macro _names_in(expression) %}
  {% set names = [] %}
  {% for place in dbt_ols._column_places(expression.tokens) %}
    {% do names.append(expression.tokens[place]) %}
  {% endfor %}
  {% do return(names) %}
{% endmacro %}


{#- The text of an expression, with the SQL of `made[token]` in place of each column that is among those. -#}
{% macro _substituted(expression, made) %}
  {% set places = dbt_ols._column_places(expression.tokens) %}
  {% set pieces, seen = [], [] %}
  {% for piece in dbt_ols._pieces(expression.text) %}
    {% set is_token = piece | trim and piece[:2] not in ['--', '/*'] %}
    {% set column = made.get(expression.tokens[seen | length]) if is_token and seen | length in places else none %}
    {% do pieces.append(column.sql if column else piece) %}
    {% do seen.append(piece) if is_token else none %}
  {% endfor %}
  {% do return(pieces | join) %}
{% endmacro %}


{% macro _refuse_repeats(verb, argument, value, names) %}
  {% for name in names if names.count(name) > 1 %}
    {% do dbt_ols._refuse(verb, argument, value, "It repeats '" ~ name ~ "'. Keep one, or rename the other.") %}
  {% endfor %}
{% endmacro %}


{#- The predictor that `name` refers to, whatever its letter case or quotes. -#}
{% macro _find_predictor(verb, argument, value, name, predictors) %}
  {% for predictor in predictors if predictor.id == dbt_ols._id(name | string) %}
    {% do return(predictor) %}
  {% endfor %}
  {% set id = dbt_ols._expression(verb, argument, name).id %}
  {% for predictor in predictors if predictor.id == id %}
    {% do return(predictor) %}
  {% endfor %}
  {% set names = predictors | map(attribute='name') | list %}
  {% set remedy = "'" ~ name ~ "' is not a name in `x`. Add it there, or use one of " ~ names ~ '.' %}
  {% do dbt_ols._refuse(verb, argument, value, remedy) %}
{% endmacro %}
