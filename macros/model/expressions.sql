{#-
  The records of the user's expressions, which follow the layout's. A fit takes them over from its moments.

    exact          a hash of them all
    y, weights, frequency, x <id>, absorb <id>   hashes of what a reader may give, then the text
    shares <id>    the other predictors that read a column of this category; for a number, the other numbers
    log_base       the base, if all of y is a logarithm
    kinds          the `time_kind` of each of `_recorded_inputs`
-#}


{#- The formula for the `names` of what is made from rows: the records of its `layout`, then its expressions. -#}
{% macro _names_from_rows(spec, layout) %}
  {% set parts = dbt_ols._short_literals(dbt_ols._records_text(dict(layout, **dbt_ols._expression_records(spec)))) %}
  {% set base = dbt_ols._log_base(spec.y.tokens) %}
  {% do parts.extend(["';log_base='", base] if base else []) %}
  {% do parts.append("';kinds='") %}
  {% for n in dbt_ols._recorded_inputs(spec) %}
    {% do parts.append('time_kind(input_' ~ n ~ ')') %}
  {% endfor %}
  {% do return(dbt_ols._concat(parts)) %}
{% endmacro %}


{% macro _expression_records(spec) %}
  {% set records, exact = {}, [] %}
  {% for key, expression in dbt_ols._recorded_expressions(spec) %}
    {#- A column of the term's name holds it ready-made, unless the expression reads that very column. -#}
    {% set name = dbt_ols._name_token(expression.name) %}
    {% set hashes = [dbt_ols._hash(expression.tokens)]
      + ([] if name in expression.tokens else [dbt_ols._hash([name])]) %}
    {% do records.update({key: [hashes | join(' '), expression.text]}) %}
    {% do exact.append(key ~ hashes[0]) %}
  {% endfor %}

  {% set readers = {} %}
  {% for predictor in spec.predictors if spec.predictors | length > 1 %}
    {% for column in dbt_ols._names_in(predictor) | unique(case_sensitive=true) %}
      {% do readers.update({column: readers.get(column, []) + [predictor]}) %}
    {% endfor %}
  {% endfor %}
  {% for sharers in readers.values() %}
    {% for one in sharers %}
      {% set key = 'shares ' ~ one.id %}
      {% for other in sharers if other.id != one.id and (one.levels or not other.levels) %}
        {% do records.update({key: records.get(key, []) + [other.name]}) %}
      {% endfor %}
    {% endfor %}
  {% endfor %}
  {% do return(dict({'exact': [dbt_ols._hash(exact | sort)]}, **records)) %}
{% endmacro %}


{#- (record's key, expression) for each expression of `spec`. -#}
{% macro _recorded_expressions(spec) %}
  {% set expressions = [] %}
  {% for key in ['y', 'weights', 'frequency'] if spec[key] %}
    {% do expressions.append((key, spec[key])) %}
  {% endfor %}
  {% for stem, list in [('x ', spec.predictors), ('absorb ', spec.absorb)] %}
    {% for expression in list %}
      {% do expressions.append((stem ~ expression.id, expression)) %}
    {% endfor %}
  {% endfor %}
  {% do return(expressions) %}
{% endmacro %}


{#-
  If an expression's `tokens` are one logarithm and nothing else, the formula for its base as text. Otherwise, none.
  Engines differ on the base of log(x), so the query works it out.
-#}
{% macro _log_base(tokens) %}
  {% set call = dbt_ols._outer_call(tokens) %}
  {% set e = "'2.718281828459045'" %}
  {% set base = modules.re.match('log[(]([0-9.]+),[^,]*[)]$', call) %}
  {% do return("'" ~ base.group(1) ~ "'" if base else none if ',' in call else {
    'ln': e, 'log1p': e, 'log2': "'2'", 'log10': "'10'", 'log': "if(log(10e0) < 2, '10', " ~ e ~ ')',
  }.get(call.split('(')[0])) %}
{% endmacro %}


{#- The one function call that `tokens` make, without what inner parentheses hold: 'log(2,abs+1)'. Otherwise, ''. -#}
{% macro _outer_call(tokens) %}
  {% if tokens[0] == '(' and tokens[-1] == ')' %}
    {% do return(dbt_ols._outer_call(tokens[1:-1])) %}
  {% endif %}
  {% set outer = namespace(depth=0, text='') %}
  {% for token in tokens %}
    {% set outer.depth = outer.depth + (token == '(') | int %}
    {% set outer.text = outer.text ~ (token if outer.depth < 2 and token[0] not in '\'"' else '') %}
    {% set outer.depth = outer.depth - (token == ')') | int %}
  {% endfor %}
  {% do return(outer.text if modules.re.match('\\w+[(][^()]*[)]$', outer.text) else '') %}
{% endmacro %}


{#- The groups of some moments that are more than a column of their own name, as one text. -#}
{% macro _mappings(groups) %}
  {% set mappings = [] %}
  {% for group in groups if group.bare | lower != group.name | lower %}
    {% do mappings.append('<' ~ group.name ~ ':' ~ group.bare.split() | join ~ '>') %}
  {% endfor %}
  {% do return(mappings | join | lower) %}
{% endmacro %}


{#- Order, letter case, quotes and spacing make no difference. 15 hexadecimal digits fit a BIGINT. -#}
{% macro _fingerprint(spec) %}
  {% set texts = [] %}
  {% for given in [spec.y, spec.weights] + spec.predictors | sort(attribute='name') | list
    + [spec.frequency] | select | list %}
    {% do texts.append(given.bare.split() | join | lower if given else '') %}
  {% endfor %}
  {% do return(local_md5(texts | join('\n'))[:15] | int(base=16)) %}
{% endmacro %}
