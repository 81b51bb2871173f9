{#-
  What a category's value is matched by: code_N in a column of numbers, else text_N. Both are NULL if it is missing.
  A FLOAT's 0.1 is the level 0.1 only by way of its text. From 2⁵³, distinct integers share a DOUBLE.
-#}
{% macro _level_parts(n) %}
  {% set input = 'input_' ~ n %}
  {% do return({
    'code_' ~ n: 'case when not is_number({0}) then null
      when not is_finite(from_number({0})) or abs(from_number({0})) >= LARGEST_WHOLE then null
      when is_single({0}) then parse_double(cast({0} as string)) else from_number({0}) end'.format(input),
    'text_' ~ n: 'case when not is_number({0}) then cast({0} as string)
      when abs(from_number({0})) between LARGEST_WHOLE and LARGEST_DOUBLE then cast({0} as string) end'.format(input),
  }) %}
{% endmacro %}


{#- The position of a value among its category's levels. Any other value is an error. -#}
{% macro _to_level(spec, input, category) %}
  {% set code, text = 'code_' ~ category.index, 'text_' ~ category.index %}
  {% set labels, numbers = [], [] %}
  {% for level in category.levels %}
    {% do labels.append(dbt_ols._literal(level.label)) %}
    {% do numbers.append('null' if level.number is none else dbt_ols._double_literal(level.number)) %}
  {% endfor %}
  {% set shown = category.levels[:30] | map(attribute='label') | join(', ')
    ~ (', ...' if labels | length > 30 else '') %}
  {% set error = dbt_ols._raise(spec, [
    '`' ~ category.name ~ "` holds '", ['cast(' ~ input ~ ' as string)'], "', which is not one of its levels: " ~ shown
    ~ '. Add it to `categorical`, or filter it out.',
  ]) %}
  {% set by_code = dbt_ols._position_among(code, numbers) %}
  {% set run = dbt_ols._run_of_wholes(category.levels) %}
  {% set first = '' %}
  {% if run %}
    {% set is_inside = '{0} between {1} and {2} and {0} = floor({0})'.format(code, run.least, run.most) %}
    {% set by_code = 'if(' ~ is_inside ~ ', ' ~ run.position.format('cast(' ~ code ~ ' as int)') ~ ', null)' %}
  {% endif %}
  {% if run and run.is_full %}
    {#- Integers get there faster than by way of a DOUBLE. -#}
    {% set whole = 'from_integer(' ~ input ~ ')' %}
    {% set first = 'when {0} between {1} and {2} then '.format(whole, run.least, run.most)
      ~ run.position.format(whole) ~ ' ' %}
  {% endif %}
  {% do return(
    'case ' ~ first ~ 'when ' ~ code ~ ' is not null then coalesce(' ~ by_code ~ ', ' ~ error ~ ')'
    ~ ' when ' ~ text ~ ' is not null then coalesce(' ~ dbt_ols._position_among(text, labels) ~ ', ' ~ error ~ ') end'
  ) %}
{% endmacro %}


{#- The position of `value` among some literals, or NULL. -#}
{% macro _position_among(value, literals) %}
  {% if literals | reject('eq', 'null') | list | length > 5 %}
    {% do return('place_of(array(' ~ literals | join(', ') ~ '), ' ~ value ~ ')') %}
  {% endif %}
  {% set branches = [] %}
  {% for literal in literals %}
    {% do branches.append('when ' ~ literal ~ ' then ' ~ loop.index) if literal != 'null' else none %}
  {% endfor %}
  {% do return('case ' ~ value ~ ' ' ~ branches | join(' ') ~ ' end' if branches else 'cast(null as int)') %}
{% endmacro %}


{#-
  Many levels that are whole numbers close together, such as weeks, need no search. Returns their least and most,
  whether the run between is_full, and the position of an INT {} in it. For other levels, none.
-#}
{% macro _run_of_wholes(levels) %}
  {% set positions = {} %}
  {% for level in levels %}
    {% if level.number is none or level.number != level.number | int %}
      {% do return(none) %}
    {% endif %}
    {% do positions.update({level.number | int: loop.index}) %}
  {% endfor %}
  {% set least, most = positions | list | min, positions | list | max %}
  {% if levels | length <= 5 or most - least > 400 or most > 2000000000 or least < -2000000000 %}
    {% do return(none) %}
  {% endif %}
  {% set table = [] %}
  {% for step in range(most - least + 1) %}
    {% do table.append(positions.get(least + step, 'null')) %}
  {% endfor %}
  {% set step = '({} - (' ~ (least - 1) ~ '))' %}
  {% set is_in_order = table == range(1, table | length + 1) | list %}
  {% do return({
    'least': least, 'most': most, 'is_full': 'null' not in table,
    'position': step if is_in_order else 'item(array(' ~ table | join(', ') ~ '), ' ~ step ~ ')',
  }) %}
{% endmacro %}
