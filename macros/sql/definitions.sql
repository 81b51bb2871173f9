{#-
  A step defines columns with a mapping such as {'mean[i]': 'total[i] / weight'}. A value is

    a formula                  the same for every cell
    a list of formulas         one per cell
    a mapping, for a matrix    {'p,p': ..., 'i,y': ..., 'i,j': ...}: the first that matches a cell;
                               'k,y' is 'i,y' for a formula that reads arrays with no cell for y

  Returns the jobs for `_render`, and the subscript of each name that they define.
-#}
{% macro _define(frame, definitions, pivot=none) %}
  {% set jobs, columns = [], {} %}
  {% for target, formula in definitions.items() %}
    {% with name = target.split('[')[0], subscript = target.split('[')[1:] | join | replace(']', '') %}
      {% if subscript not in frame.query.arities or name in frame.query.words %}
        {% do dbt_ols._fault(frame, target ~ ' cannot be defined') %}
      {% endif %}
      {% if name[-1] in '0123456789y' and frame.columns.get(name.split('_')[:-1] | join('_')) and not subscript %}
        {% do dbt_ols._fault(frame, name ~ ' is named like a cell of an array') %}
      {% endif %}
      {% do columns.update({name: subscript}) %}
      {% set alias = ' as ' ~ frame.query.prefix ~ name %}
      {% if not subscript %}
        {% do jobs.append((formula, [{'p': pivot} if pivot else {}], alias)) %}
      {% elif frame.listed %}
        {% do jobs.append((dbt_ols._as_list(subscript, formula), [{}], alias)) %}
      {% elif formula is string %}
        {% do jobs.append((formula, dbt_ols._bindings(frame, subscript, pivot), alias ~ '[' ~ subscript ~ ']')) %}
      {% elif formula is mapping %}
        {% do jobs.extend(dbt_ols._jobs_by_case(frame, formula, pivot, alias ~ '[i,j]')) %}
      {% else %}
        {% set bindings = dbt_ols._bindings(frame, subscript) %}
        {% do dbt_ols._fault(frame, target ~ ' needs one formula per cell') if formula | length != bindings | length
          else none %}
        {% for one, at in zip(formula, bindings) %}
          {% do jobs.append((one, [at], alias ~ '[' ~ subscript ~ ']')) %}
        {% endfor %}
      {% endif %}
    {% endwith %}
  {% endfor %}
  {% do return((jobs, columns)) %}
{% endmacro %}


{#- A job for each case of a matrix, with the cells that no earlier case took. -#}
{% macro _jobs_by_case(frame, cases, pivot, alias) %}
  {% set left = namespace(bindings=dbt_ols._bindings(frame, 'i,j', pivot)) %}
  {% set jobs, y = [], frame.size + 1 %}
  {% for case, formula in cases.items() %}
    {% set row, column = case.split(',') %}
    {% set matches, others = [], [] %}
    {% for at in left.bindings %}
      {% set is_match = at.i == at.get(row, at.i if row == 'k' else y) and at.j == at.get(column, y) %}
      {% do matches.append(dict(at, k=at.i) if row == 'k' else at) if is_match else others.append(at) %}
    {% endfor %}
    {% set left.bindings = others %}
    {% do jobs.append((formula, matches, alias)) if matches else none %}
  {% endfor %}
  {% do return(jobs) %}
{% endmacro %}


{#- A vector or matrix as one formula on lists. A mapping of cases becomes a `case`, with the last as its `else`. -#}
{% macro _as_list(subscript, formula) %}
  {% if formula is mapping %}
    {% set branches = [] %}
    {% for case, one in formula.items() %}
      {% set tests = [] %}
      {% for index, pinned in zip(['i', 'j'], case.split(',')) if pinned not in [index, 'k'] %}
        {% do tests.append(index ~ ' = ' ~ pinned) %}
      {% endfor %}
      {% set cell = 'let{k = i: ' ~ one ~ '}' if case == 'k,y' else one %}
      {% do branches.append('when ' ~ tests | join(' and ') ~ ' then ' ~ cell if tests else 'else ' ~ cell) %}
    {% endfor %}
    {% do return(dbt_ols._as_list(subscript, 'case ' ~ branches | join(' ') ~ ' end')) %}
  {% elif formula is not string %}
    {% do return('array(' ~ formula | join(', ') ~ ')') %}
  {% elif subscript == 'i,j' %}
    {% do return('chain{j: list{i in one_to(j): ' ~ formula ~ '}}') %}
  {% endif %}
  {% do return('list{' ~ subscript ~ ': ' ~ formula ~ '}') %}
{% endmacro %}


{#- Every binding of a subscript ('k', 'i' or 'i,j'), in list order. -#}
{% macro _bindings(frame, subscript, pivot=none) %}
  {% set key = (frame.size, subscript, pivot) | join(' ') %}
  {% if key not in frame.query.memo %}
    {% set base, bindings = {'p': pivot} if pivot else {}, [] %}
    {% for last in range(1, frame.size + (1 if subscript == 'k' else 2)) %}
      {% for first in range(1, last + 1) if subscript == 'i,j' %}
        {% do bindings.append({'i': first, 'j': last, 'p': pivot} if pivot else {'i': first, 'j': last}) %}
      {% else %}
        {% do bindings.append(dict(base, **{subscript: last})) %}
      {% endfor %}
    {% endfor %}
    {% do frame.query.memo.update({key: bindings}) %}
  {% endif %}
  {% do return(frame.query.memo[key]) %}
{% endmacro %}


{#- The SQL columns behind some of a frame's names. -#}
{% macro _columns(frame, names) %}
  {% set columns, memo = [], frame.query.memo %}
  {% for name in names %}
    {% with subscript = frame.columns[name], stem = frame.query.prefix ~ name %}
      {% if subscript is undefined %}
        {% do dbt_ols._fault(frame, 'there is no column ' ~ name) %}
      {% elif frame.listed or not subscript %}
        {% do columns.append(stem) %}
      {% else %}
        {% set key = frame.size ~ ' suffixes ' ~ subscript %}
        {% if key not in memo %}
          {% set job = ('', dbt_ols._bindings(frame, subscript), '[' ~ subscript ~ ']') %}
          {% do memo.update({key: dbt_ols._column_cells(frame, [''], [job])}) %}
        {% endif %}
        {% do columns.extend((stem ~ memo[key] | join(' ' ~ stem)).split() if memo[key] else []) %}
      {% endif %}
    {% endwith %}
  {% endfor %}
  {% do return(columns) %}
{% endmacro %}
