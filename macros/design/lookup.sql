{#-
  `given`, with the levels of each category that `categorical` only names, or maps to none. They are found in `data`
  by one query. Where that cannot run yet, as on an empty database, the category is left with no levels.
-#}
{% macro _with_levels_looked_up(verb, data, given) %}
  {% set names = dbt_ols._unlisted(given.get('categorical')) %}
  {% if not names %}
    {% do return(given) %}
  {% endif %}

  {% set predictors, categories = dbt_ols._predictor_expressions(verb, given.x), [] %}
  {% for name in names %}
    {% do categories.append(dbt_ols._find_predictor(verb, 'categorical', given.categorical, name, predictors)) %}
  {% endfor %}
  {% set source = dbt_ols._relation(verb, 'data', data) %}
  {% do dbt_ols._refuse_cte(verb, 'data', source, names) %}
  {% set rows = [] if dbt_ols._is_unbuilt(data) else run_query(dbt_ols._levels_query(verb, source, categories)).rows %}

  {% set found = {} %}
  {% for name in names %}
    {% do found.update({name: dbt_ols._sorted_levels(verb, name, rows, loop.index)}) %}
  {% endfor %}
  {% do return(dict(given, categorical=dict(dbt_ols._as_levels(given.categorical), **found))) %}
{% endmacro %}


{#-
  `categorical` for `fit_moments`, as a mapping. A category that it only names, or maps to none, gets the levels that
  the moments were `made` with. If their call does not list them, one query reads them from the stored `moments`.
-#}
{% macro _levels_of_moments(moments, categorical, made) %}
  {% set names = dbt_ols._unlisted(categorical) %}
  {% if not names %}
    {% do return(categorical) %}
  {% endif %}
  {% set known = made.get('categorical') or {} %}
  {% set is_listed = known and known.values() | map('length') | min > 1 %}
  {% set by_id, found = {}, {} %}
  {% for name, labels in (known if is_listed else dbt_ols._stored_categories(moments, names)).items() %}
    {% do by_id.update({dbt_ols._id(name): labels}) %}
  {% endfor %}
  {% for name in names %}
    {% do found.update({name: by_id.get(dbt_ols._id(name), [])}) %}
  {% endfor %}
  {% do return(dict(dbt_ols._as_levels(categorical), **found)) %}
{% endmacro %}


{#- The `categorical` that stored moments were made with. It is empty if there are none yet. -#}
{% macro _stored_categories(moments, names) %}
  {% set source = dbt_ols._relation('fit_moments', 'moments', moments) %}
  {% do dbt_ols._refuse_cte('fit_moments', 'moments', source, names) %}
  {% set query = dbt_ols._new_query(dbt_ols._bare_specification('fit_moments'), 0) %}
  {% set stored = dbt_ols._inputs(query, {'stored': {'sql': '_moments'}}, source) %}
  {% set one = dbt_ols._aggregate(stored, 'records', {'records': ('max', 'stored.names')}) %}
  {% set text = not dbt_ols._is_unbuilt(moments) and run_query(dbt_ols._whole_query(one, ['records'])).rows[0][0] %}
  {% do return(dbt_ols._stored_arguments(text).get('categorical', {}) if text else {}) %}
{% endmacro %}


{#- The names in `categorical` that come without levels. -#}
{% macro _unlisted(categorical) %}
  {% set levels, names = dbt_ols._as_levels(categorical, none), [] %}
  {% for name, labels in (levels.items() if levels is mapping else []) if labels is none %}
    {% do names.append(name) %}
  {% endfor %}
  {% do return(names) %}
{% endmacro %}


{#- A row for each of the first values of each category: (category, place, label, is_numeric, n_levels). -#}
{% macro _levels_query(verb, source, categories) %}
  {% set expressions, cases = {}, {'category': [], 'label': [], 'is_numeric': []} %}
  {% for category in categories %}
    {% set input = 'input_' ~ loop.index %}
    {% set when = 'when code_{0} is not null or text_{0} is not null then '.format(loop.index) %}
    {% do expressions.update({input: category}) %}
    {% do cases.category.append(when ~ loop.index) %}
    {% do cases.label.append(when ~ 'cast(' ~ input ~ ' as string)') %}
    {% do cases.is_numeric.append(when ~ 'if(code_' ~ loop.index ~ ' is null, 0, 1)') %}
  {% endfor %}
  {% set parts, columns = {}, {} %}
  {% for category in categories %}
    {% do parts.update(dbt_ols._level_parts(loop.index)) %}
  {% endfor %}
  {% for name, branches in cases.items() %}
    {% do columns.update({name: 'case ' ~ branches | join(' ') ~ ' end'}) %}
  {% endfor %}

  {% set inputs = expressions | list %}
  {% set rows = dbt_ols._inputs(dbt_ols._new_query(dbt_ols._bare_specification(verb), 0), expressions, source) %}
  {% set values = dbt_ols._distinct_values(rows, inputs) %}
  {% set labelled = dbt_ols._derive(dbt_ols._derive(values, 'parts', parts), 'labels', columns) %}
  {% set ranked = dbt_ols._derive(labelled, 'ranked', {
    'place': 'row_number() over (partition by category order by ' ~ inputs | join(' asc, ') ~ ' asc)',
    'n_levels': 'count(*) over (partition by category)',
  }, where='category is not null') %}
  {% do return(dbt_ols._whole_query(
    dbt_ols._derive(ranked, 'first', where='place <= 201'), ['category', 'place', 'label', 'is_numeric', 'n_levels']
  )) %}
{% endmacro %}


{#- The labels of the `nth` category in the `rows` of `_levels_query`: numbers by size, then the rest. -#}
{% macro _sorted_levels(verb, name, rows, nth) %}
  {% set numbers, texts = [], [] %}
  {% for row in rows if row[0] == nth %}
    {% set label, count = row[2] | string, row[4] | int %}
    {% if count < 2 or count > 201 %}
      {% set remedy = 'A category needs two or more levels, and this has 1. Leave it out.' if count < 2
        else 'A category has at most 201 levels, and this has ' ~ count ~ '. Move it to `absorb` or `group_by`.' %}
      {% do dbt_ols._refuse(verb, 'categorical', name, remedy) %}
    {% endif %}
    {% set size = dbt_ols._spelt_number(label) %}
    {% set level = {
      'label': dbt_ols._labels([size])[0] if row[3] == 1 and size is not none else label,
      'place': row[1] | int, 'size': size,
    } %}
    {% do texts.append(level) if size is none else numbers.append(level) %}
  {% endfor %}
  {% set ordered = numbers | sort(attribute='place') | sort(attribute='size') | list
    + texts | sort(attribute='place') | list %}
  {% do return(ordered | map(attribute='label') | list) %}
{% endmacro %}


{#- A query of its own cannot see the model's CTEs, among which dbt puts ephemeral models and a unit test's inputs. -#}
{% macro _refuse_cte(verb, argument, source, names) %}
  {% set code = modules.re.sub('--[^\\n]*', '', (model and model.raw_code) or '') %}
  {% for table in modules.re.findall('(?i)(?:^|\\bfrom\\s|\\bjoin\\s)\\s*["`]?(\\w+)\\b(?!["`]?[.])', source) %}
    {% set definition = '(?i)(?:\\bwith|\\brecursive|,)\\s*["`]?\\b' ~ table
      ~ '\\b["`]?\\s*(?:[(][^()]*[)]\\s*)?as\\s*(?:(?:not\\s+)?materialized\\s*)?[(]' %}
    {% set is_cte = table.startswith('__dbt__cte__') or modules.re.search(definition, code) %}
    {% if is_cte and not modules.re.search(definition, source) %}
      {% set remedy = 'Its levels are looked up by a query of their own, which cannot read the CTE ' ~ table
        ~ '. Pass a ref() to a table or view as `' ~ argument ~ '`, or list the levels, as in '
        ~ {names[0]: ['a', 'b']} ~ '.' %}
      {% do dbt_ols._refuse(verb, 'categorical', names, remedy) %}
    {% endif %}
  {% endfor %}
{% endmacro %}
