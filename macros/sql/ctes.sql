{#-
  A frame stands for one CTE of the query being built. Each step (steps.sql) adds a CTE and returns its frame.

    name        the CTE
    columns     column name → subscript ('', 'k', 'i' or 'i,j')
    key_names   the columns that identify a group
    size        the number of terms; on lists, it may be a column that holds the number
    listed      whether arrays are lists
    is_rows     whether it has a row for each of the user's, and so is too large to keep
    query       what all frames share: the dialect, the CTEs so far, and the stage that is being written

  A query that carries the user's own columns gives each of its own the prefix `_ols_`.
-#}
{% macro _new_query(spec, size, keeps_columns=false) %}
  {% set keys = [] %}
  {% for group in spec.groups %}
    {% do keys.append('key_' ~ loop.index) %}
  {% endfor %}
  {% set dialect = dbt_ols._dialect() %}
  {% set query = {
    'dialect': dialect,
    'prefix': '_ols_' if keeps_columns else '',
    'words': dbt_ols._sql_words() | list,
    'constants': dict(dbt_ols._constants(), ROUNDING=dialect.sum_error, FIRST_ROUNDING=dialect.rough_sum_error),
    'arities': {'': 0, 'k': 1, 'i': 1, 'i,j': 2},
    'indexes': ['i', 'j', 'h', 'k', 'm', 'n', 'p'],
    'ctes': {},
    'stage': {'label': '', 'comment': none},
    'memo': {},
    'quoted': [],
    'types': {},
  } %}
  {% do return({
    'query': query, 'name': none, 'columns': {}, 'key_names': keys, 'size': size, 'listed': false, 'is_rows': false,
  }) %}
{% endmacro %}


{#-
  Opens a stage, and returns `frame`. `reads` lists the columns that the stage needs of it, as in 'weight total[i]'.
  A `label` goes into the names of the CTEs that follow, and a `comment` above the next.
-#}
{% macro _stage(frame, reads, label=none, comment=none) %}
  {% for target in reads.split() %}
    {% with name = target.split('[')[0], subscript = target.split('[')[1:] | join | replace(']', '') %}
      {% do dbt_ols._fault(frame, 'there is no column ' ~ target) if frame.columns.get(name) != subscript else none %}
    {% endwith %}
  {% endfor %}
  {% do frame.query.stage.update({'label': label ~ '_'} if label else {}) %}
  {% do frame.query.stage.update({'comment': comment} if comment else {}) %}
  {% do return(frame) %}
{% endmacro %}


{#- Closes a stage, and returns `frame`. `gives` lists the columns that the stage hands on, like `reads` above. -#}
{% macro _gives(frame, gives) %}
  {% do return(dbt_ols._stage(frame, gives)) %}
{% endmacro %}


{#- A CTE written as SQL, which `reads` some others: by default, the frame's. A name that is taken gets a number. -#}
{% macro _add_cte(frame, name, sql, columns, reads=none, formulas=none) %}
  {% set query = frame.query %}
  {% set stem = (query.prefix or '_') ~ query.stage.label ~ name %}
  {% set count = query.memo.get(stem, 0) + 1 %}
  {% set unique = stem ~ '_' ~ count if count > 1 else stem %}
  {% do query.memo.update({stem: count}) %}
  {% do query.ctes.update({unique: {
    'sql': sql,
    'columns': columns,
    'reads': ([frame.name] if frame.name else []) if reads is none else reads,
    'is_rows': frame.is_rows,
    'longest_formula': 1000 if formulas is none else (formulas + ['']) | map('length') | max,
    'comment': query.stage.comment,
  }}) %}
  {% do query.stage.update({'comment': none}) %}
  {% do return(dict(frame, name=unique, columns=columns)) %}
{% endmacro %}


{#- `with ...`, for the CTEs of a query and the `final` select, which `reads` some of them. -#}
{% macro _with_clause(query, final, reads) %}
  {% set readers = {} %}
  {% for name in reads | list + query.ctes.values() | map(attribute='reads') | sum(start=[]) | list %}
    {% do readers.update({name: readers.get(name, 0) + 1}) %}
  {% endfor %}

  {#- Rows that are read twice are streamed, and so are the rows that they come from. -#}
  {% set streamed = [] %}
  {% for name, cte in query.ctes.items() | list | reverse if cte.is_rows %}
    {% do streamed.extend([name] + cte.reads if readers.get(name, 0) > 1 or name in streamed else []) %}
  {% endfor %}

  {% set ctes = [] %}
  {% for name, cte in query.ctes.items() %}
    {% set is_shared = readers.get(name, 0) > 1 %}
    {% set form = query.dialect.streamed if cte.is_rows and name in streamed
      else (query.dialect.shared if is_shared else '{0} as (\n{1}\n)') %}
    {% set comment = '-- ' ~ modules.re.sub('\\n\\s*', '\n-- ', cte.comment | trim) ~ '\n' if cte.comment else '' %}
    {% do ctes.append(dict(cte, name=name, form=form, comment=comment, is_shared=is_shared, is_last=name in reads)) %}
  {% endfor %}
  {% set write = query.dialect.with_clause %}
  {% do return('with\n' ~ write(ctes) ~ '\n\n' ~ final) %}
{% endmacro %}


{#- The CTEs, one after another. Each has its name, sql, comment, and the `form` in which it is kept or streamed. -#}
{% macro _flat_with_clause(ctes) %}
  {% set texts = [] %}
  {% for cte in ctes %}
    {% do texts.append(cte.comment ~ cte.form.format(cte.name, cte.sql)) %}
  {% endfor %}
  {% do return(texts | join(',\n\n')) %}
{% endmacro %}


{% macro _select(items, source, clause='') %}
  {% do return('select ' ~ items | join(',\n  ') ~ '\nfrom ' ~ source ~ ('\n' ~ clause if clause else '')) %}
{% endmacro %}


{#- Names joined by commas, on as many lines as they need. -#}
{% macro _comma_list(names) %}
  {% do return(modules.re.findall('\\S.{0,137}(?:,|$)', names | join(', ')) | join('\n  ')) %}
{% endmacro %}
