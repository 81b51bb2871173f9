{#-
  The stages state their maths as SQL with subscripts, and this file turns that into an engine's SQL.

    v[i], a[i,j]     A cell of a vector, or of a symmetric matrix, where i ≤ j.
    i, j, h          These indexes run over the terms and then y, and k, m, n over the terms alone.
    y, p             The response's index, and the pivot's during a sweep.
    sum{m: ...}      A comprehension (comprehensions.sql).
    item(xs, 2)      One of the dialect's functions (dialects/default.sql), or any function of standard SQL.
    CAPITALS         A constant (solve/tolerances.sql).

  A frame (ctes.sql) holds each array as one column per cell or, if it is `listed`, as one list.
  Columns run fastest, but their text grows as terms³, while a formula on lists is as short at any size.
  Any other word must be a column of the frame. Fields and quoted text are left alone.

  A call of a macro is slow, so all the formulas of a step are handled at once, joined by §.
-#}


{#- The SQL of some jobs, each a (formula, bindings, alias). A formula is repeated for each binding of its indexes. -#}
{% macro _render(frame, jobs) %}
  {% set query = frame.query %}
  {% set masked = dbt_ols._mask_quotes(query, jobs | map('first') | join('§')) %}
  {% set resolved = dbt_ols._resolve_names(frame, modules.re.sub('\\s+', ' ', masked)) %}
  {% set plain = dbt_ols._expand_comprehensions(frame, resolved) if '{' in resolved else resolved %}
  {% set calls = dbt_ols._list_cells(frame, plain) if frame.listed else plain %}
  {% set read_fields = query.dialect.read_fields %}
  {% set texts = dbt_ols._expand_calls(query, read_fields(query, calls) if read_fields else calls).split('§') %}
  {% if frame.listed %}
    {% set items = zip(texts | map('trim'), jobs | map('last')) | map('join') | list %}
  {% else %}
    {% set items = dbt_ols._column_cells(frame, texts, jobs) %}
  {% endif %}

  {% set finished = [] %}
  {% for item in dbt_ols._undisguised(query, items | join('§')).split('§') if items %}
    {% with lines = dbt_ols._wrap(item) if item | length > 150 else item %}
      {% do finished.append(dbt_ols._unmask_quotes(query, lines) if '‹' in lines else lines) %}
    {% endwith %}
  {% endfor %}
  {% do return(finished) %}
{% endmacro %}


{#- One formula as SQL. -#}
{% macro _sql(frame, formula) %}
  {% do return(dbt_ols._render(frame, [(formula, [{}], '')])[0]) %}
{% endmacro %}


{#- The SQL of a formula in a query that is written by hand, where it reads the columns `names`. -#}
{% macro _sql_on(formula, names=[]) %}
  {% set frame = dbt_ols._new_query({'groups': []}, 0) %}
  {% do frame.query.words.extend(names) %}
  {% do return(dbt_ols._sql(frame, formula)) %}
{% endmacro %}


{#- `text` with its constants filled in and its columns prefixed. Any unknown word, or wrong subscript, is an error. -#}
{% macro _resolve_names(frame, text) %}
  {% set re, query = modules.re, frame.query %}
  {% set variables = re.findall('(?<=[{])\\w+|(?<=[{] )\\w+|(?<=, )\\w+(?= in [^(])', text) | list %}
  {% set words = re.findall('(?<![\\w.])[A-Za-z_]\\w*(?![\\w({]| :=)(?:\\[[^\\]]*\\])?', text) %}
  {% set resolved = namespace(text=text) %}
  {% for word in words | reject('in', query.words) | unique(case_sensitive=true) if frame.columns.get(word) != '' %}
    {% with name = word.split('[')[0], indexes = re.findall('(?<=[\\[,])\\w+', word) %}
      {% if name in query.constants %}
        {% set resolved.text = re.sub('\\b' ~ name ~ '\\b', query.constants[name], resolved.text) %}
      {% elif name in frame.columns %}
        {% if indexes | length != query.arities[frame.columns[name]] and (indexes or not frame.listed) %}
          {% do dbt_ols._fault(frame, word ~ ' does not match ' ~ name ~ '[' ~ frame.columns[name] ~ ']') %}
        {% endif %}
        {% for index in indexes if frame.listed and index in query.indexes and index not in variables %}
          {% do dbt_ols._fault(frame, 'nothing sets the index ' ~ index) %}
        {% endfor %}
        {% for index in indexes if index not in ['k', 'm', 'n', 'p'] %}
          {% if index in ['i', 'j', 'h', 'y'] %}
            {% do dbt_ols._fault(frame, name ~ ' has no cell for y') if frame.columns[name] == 'k' else none %}
          {% elif index.isdigit() %}
            {% set is_beyond = frame.size is number and index | int > frame.size + (frame.columns[name] != 'k') | int %}
            {% do dbt_ols._fault(frame, 'there is no cell ' ~ word) if is_beyond or index == '0' else none %}
          {% elif not frame.listed or (index not in variables and frame.columns.get(index) != '') %}
            {% do dbt_ols._fault(frame, word ~ ' has an unknown index') %}
          {% endif %}
        {% endfor %}
      {% elif indexes or not (name in variables or name.startswith('_ols_')) %}
        {% do dbt_ols._fault(frame, 'there is no column ' ~ name) %}
      {% endif %}
    {% endwith %}
  {% endfor %}
  {% if query.prefix and frame.columns %}
    {#- A comprehension's variable needs it too: in `item.field`, a column of the user's would win over it. -#}
    {% set ours = frame.columns | list + variables | reject('in', query.indexes) | list %}
    {% set column = '(?<![\\w.])(' ~ ours | join('|') ~ ')(?![\\w({]| :=)' %}
    {% set resolved.text = re.sub(column, query.prefix ~ '\\1', resolved.text) %}
  {% endif %}
  {% do return(resolved.text) %}
{% endmacro %}


{#- A long expression on several lines: a branch of a `case` starts one, where it would not fit whole. -#}
{% macro _wrap(sql) %}
  {% set lines = modules.re.findall('\\S.{0,147}$|\\S.{60,147}(?= when | else )|\\S.{0,147}(?= )|\\S+', sql) %}
  {% do return(lines | join('\n    ')) %}
{% endmacro %}


{#- Stops at a mistake in a stage, which no call by a user should be able to cause. -#}
{% macro _fault(frame, problem) %}
  {% do exceptions.raise_compiler_error('dbt_ols has a fault in the step after ' ~ frame.name ~ ': ' ~ problem ~ '.') %}
{% endmacro %}


{#- The words of SQL that a formula may use, besides functions. -#}
{% macro _sql_words() %}
  {% do return('
    and or not null is true false case when then else end as in like ilike between distinct from both select where limit
    double float bigint int string boolean date timestamp list_of_doubles interval month day y
    over partition by order asc desc nulls last ignore rows unbounded preceding following current row
  '.split()) %}
{% endmacro %}
