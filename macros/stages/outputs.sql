{#- Select items for a verb's own columns, from a mapping of name to formula. -#}
{% macro _outputs(frame, formulas, prefix='') %}
  {% set items = [] %}
  {% for name, formula in formulas.items() %}
    {% do items.append(dbt_ols._sql(frame, formula) ~ ' as ' ~ dbt_ols._identifier(frame.engine, prefix ~ name)) %}
  {% endfor %}
  {% do return(items) %}
{% endmacro %}


{#- Select items that give the keys their names back. -#}
{% macro _group_outputs(frame, groups) %}
  {% do return(dbt_ols._outputs(frame, dict(zip(groups | map(attribute='name'), frame.key_names)))) %}
{% endmacro %}


{#-
  SQL for a fact about the column types of the relation `source`. It reads no row, and works on empty input.
  `items` name the columns that `aggregate` asks about.
-#}
{% macro _probe(source, items, aggregate) %}
  {% set no_rows = 'select ' ~ items | join(', ') ~ ' from ' ~ source ~ ' limit 0' %}
  {% do return('(select ' ~ aggregate ~ ' from (' ~ no_rows ~ ') as _ols_probe)') %}
{% endmacro %}


{#-
  A condition that stops the query if `source` has any of the columns `names`, which the engine would rename.
  In a select list, a column of the source wins over an earlier alias, so the marker's type shows which it was.
-#}
{% macro _no_clash(spec, source, names, remedy) %}
  {% set marker = 'cast(null as decimal(37, 36))' %}
  {% set items = [] %}
  {% set clashes = [] %}
  {% for name in names %}
    {% set column = dbt_ols._identifier(spec.engine, name) %}
    {% set found = '_ols_found_' ~ loop.index %}
    {% set is_from_source = 'typeof(any_value(' ~ found ~ ')) <> typeof(' ~ marker ~ ')' %}
    {% do items.extend([marker ~ ' as ' ~ column, column ~ ' as ' ~ found]) %}
    {% do clashes.append('when ' ~ is_from_source ~ ' then ' ~ dbt_ols._literal(spec.engine, name)) %}
  {% endfor %}
  {% set clash = 'case ' ~ clashes | join(' ') ~ ' end' %}
  {% set error = dbt_ols._raise(spec, [
    'its input already has a column `', [clash], '`, which it would add. ' ~ remedy,
  ]) %}
  {% do return(dbt_ols._probe(source, items, dbt_ols._guard([(clash ~ ' is not null', error)]))) %}
{% endmacro %}
