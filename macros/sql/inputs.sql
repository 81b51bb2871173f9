{#-
  A column for each name → {sql} of `expressions`: the only place where the user's SQL is evaluated.
  With `keeps_columns`, the source's own columns come too.
-#}
{% macro _inputs(query, expressions, source, keeps_columns=false) %}
  {% set own, columns = {}, {} %}
  {% for name, given in expressions.items() %}
    {% do own.update({query.query.prefix ~ name: given.sql}) %}
    {% do columns.update({name: ''}) %}
  {% endfor %}
  {% set look_up_types = query.query.dialect.look_up_types %}
  {% do query.query.types.update(look_up_types(own, source) if look_up_types else {}) %}

  {% set items = zip(own.values(), own) | map('join', ' as ') | list %}
  {% for name, sql in dbt_ols._blanks(query).items() %}
    {% do items.append(sql ~ ' as ' ~ query.query.prefix ~ name) %}
    {% do columns.update({name: ''}) %}
  {% endfor %}
  {% set rows = dict(query, is_rows=true) %}
  {% if not keeps_columns %}
    {% set formulas = none if expressions.values() | rejectattr('is_name') | list else [] %}
    {% do return(dbt_ols._add_cte(rows, 'inputs', dbt_ols._select(items, source), columns, formulas=formulas)) %}
  {% endif %}

  {% set inputs = dbt_ols._add_cte(rows, 'inputs', dbt_ols._select(items + ['*'], source), columns) %}
  {% if not query.query.dialect.star_except %}
    {% set whole = dbt_ols._select(items + ['_ols_own_row'], '(select * from ' ~ source ~ ') as _ols_own_row') %}
    {% do return(dict(dbt_ols._add_cte(rows, 'own', whole, dict(columns, own_row='')), inputs=inputs)) %}
  {% endif %}
  {% do return(dict(dbt_ols._without_private_names(inputs), inputs=inputs)) %}
{% endmacro %}


{#- `inputs` without any of the user's columns that is named like one of ours, so that a check can get to refuse it. -#}
{% macro _without_private_names(inputs) %}
  {% set public = inputs.query.dialect.public_columns %}
  {% set items = [dbt_ols._comma_list(dbt_ols._columns(inputs, inputs.columns)), public] %}
  {% set sql = public and dbt_ols._select(items, inputs.name) %}
  {% do return(dbt_ols._add_cte(inputs, 'own', sql, inputs.columns) if public else inputs) %}
{% endmacro %}
