{#-
  Postgres has no lambdas, anonymous structs or `* except`. A comprehension is a subquery, a struct is `jsonb`, and
  the user's own columns travel as one record.

    is_same      A join on `is not distinct from` is a nested loop, and one on arrays is hashed. The `case` gives both
                 sides one type, and is folded away.
    raise        A cast to an integer fails with the text in its message. The planner does not fold `concat`.
    subquery     Version 15 wants an alias for a subquery, but not for a join, which may still have one.
    squarable    Underflow is an error, so a value whose square would vanish is raised to one that still adds nothing.
    holds        The planner expects most conditions to drop half the rows, but a test for NULL to drop none.
-#}
{% macro postgres__ols_dialect() %}
  {% set values = '(select {body} as _value from unnest({list}) as _items({item})) as _values' %}
  {% set fold = '(with recursive _fold(_steps, _nth, {state}) as (
    select {list}, 1, {start} union all select _steps, _nth + 1, {body}
    from _fold, lateral (select _steps[_nth]) as _step({item}) where _nth <= cardinality(_steps)
  ) select {state} from _fold order by _nth desc limit 1)' %}
  {% do return(dbt_ols.ols_dialect_with({
    'functions': dict(dbt_ols._postgres_conversions(), **{
      'if': '(case when {0} then {1} else {2} end)',
      'is_same': 'array[case when true then {0} else {1} end] = array[case when false then {0} else {1} end]',
      'indicator': 'cast(cast({0} as int) as float8)',
      'triangle': '((({0}) * ({0} + 1)) >> 1)',
      'div': '(cast({0} as bigint) ÷ ({1}))',
      'log2': '(ln({0}) / ln(2e0))',
      'isnan': "({0} = float8 'NaN')",
      'exp_or_zero': '(select @if(_power < -700, 0e0, exp(_power)) from (select {0} offset 0) as _named(_power))',
      'squarable': '@if(abs({0}) < 1e-70, sign({0}) * 1e-70, {0})',
      'checksum': 'hashtextextended(cast(row({all}) as text), 0)',

      'exact_sum': dbt_ols._split_sum(),
      'rough_sum': 'sum({all})',
      'any_value': 'min({all})',
      'sample': '(array_agg({0}) filter (where false))[1]',
      'min_by': '(array_agg({0} order by {1}) filter (where {1} is not null))[1]',
      'list_by': 'array_agg({0} order by {1})',

      'array': 'array[{all}]',
      'item': '({0})[{1}]',
      'size': 'cardinality({all})',
      'one_to': 'array(select generate_series(1, cast({0} as int)))',
      'zeros': 'array_fill(0e0, array[cast(coalesce({0}, 0) as int)])',
      'sublist': '({0})[{1}:{1} + {2} - 1]',
      'chain': '({0} || {1})',
      'sorted': 'array(select _item from unnest({0}) as _items(_item) order by 1)',
      'place_of': 'array_position({all})',
      'has_item': 'coalesce({1} = any({0}), false)',
      'dot': '(select sum(_left * _right) from unnest({0}, {1}) as _items(_left, _right))',
      'record': 'jsonb_build_object({all})',

      'join_text': 'array_to_string({all})',
      'split': 'string_to_array({all})',
      'contains': '(strpos({0}, {1}) > 0)',
      'ends_with': '(right({0}, length({1})) = {1})',
      'regexp_extract': "coalesce(substring({0} from {1}), '')",
      'parse_int': "cast(nullif({0}, '') as int)",
      'parse_double': "cast(nullif({0}, '') as float8)",
      'raise': 'cast(concat({all}) as int)',
      'fails': '({0}) is null',
      'holds': '({0}) is not null',
    }),
    'comprehensions': {
      'filter': 'array(select {item} from unnest({list}) as _items({item}) where {condition})',
      'list': 'array(select {body} from unnest({list}) as _items({item}))',
      'sum': '(select coalesce(sum(_value), 0e0) from ' ~ values ~ ')',
      'max': '(select max(_value) from ' ~ values ~ ')',
      'min': '(select min(_value) from ' ~ values ~ ')',
      'chain': 'array(select unnest({body}) from unnest({list}) as _items({item}))',
      'let': '(select {body} from (select {value} offset 0) as _named({item}))',
      'fold_list': fold,
      'fold': fold,
    },
    'spellings': [
      ('(?<![\\w.‹])(\\d+(?:[.]\\d+)?e[-+]?\\d+|\\d+[.]\\d+)', '\\1::float8'),
      (' / ', ' * 1::float8 / '),
      (' ÷ ', ' / '),
      (' as float[)]', ' as real)'),
      (' as double[)]', ' as float8)'),
      (' as string[)]', ' as text)'),
      ('\\blist_of_doubles\\b', 'float8⟦⟧'),
      ('(\\w+) := ', "'\\1', "),
    ],
    'read_fields': dbt_ols._postgres_read_fields,
    'column_names': '(select array(select lower(json_object_keys(to_json(_ols_probe)))) from (
    select _ols_none.* from (select 1) as _ols_one left join (select * from {} limit 0) as _ols_none on true
  ) as _ols_probe)',
    'with_clause': dbt_ols._postgres_with_clause,
    'look_up_types': dbt_ols._postgres_look_up_types,
    'typed_functions': dbt_ols._postgres_typed_functions(),
    'read_fit': dbt_ols._postgres_read_fit,
    'subquery': '(\n{0}({1}\n) as _ols_result cross join (select) as _ols_nothing\n)',
    'unites_types': false,
    'star_except': none,
    'sum_error': '4.4e-16',
    'rough_sum_error': '(4.4e-16 + 1.4e-17 * n_obs)',
    'partial_sums': {'one': none, 'many': none, 'counted': 'row_id() % (1 + (n_obs >> 16))'},
    'most_row_terms': 40,
  })) %}
{% endmacro %}


{#- `text` with each `struct.field` read from its JSON, as the type that the field's name has. -#}
{% macro _postgres_read_fields(query, text) %}
  {% set owner = '[A-Za-z_]\\w*(?:⟦\\w+⟧|\\[[\\w,]+\\]|[(]' ~ dbt_ols._balanced(40) ~ '[)])?' %}
  {% set found = modules.re.search('(?<![\\w.])(' ~ owner ~ ')[.]([a-z_]+)\\b', text) %}
  {% if not found %}
    {% do return(text) %}
  {% endif %}
  {% set type = dbt_ols._field_types()[found.group(2)] %}
  {% set template = {
    'any': "nullif({0}->'{1}', 'null')",
    'doubles': "cast(translate({0}->>'{1}', '⟦⟧', chr(123) || chr(125)) as float8⟦⟧)",
    'structs': "array·(select jsonb_array_elements(nullif({0}->'{1}', 'null')))",
  }.get(type, "cast({0}->>'{1}' as " ~ type ~ ')') %}
  {% set read = text[:found.start()] ~ template.format(*found.groups()) ~ text[found.end():] %}
  {% do return(dbt_ols._postgres_read_fields(query, read)) %}
{% endmacro %}


{#-
  Postgres copies a subquery's formulas to their every use, and `offset 0` stops it, at a cost for each row that a
  short formula does not repay. It also copies a whole chain of
  subqueries as it plans each of them, so a chain of steps on groups is cut, by keeping its result, after a few.
-#}
{% macro _postgres_with_clause(ctes) %}
  {% set written, depths = [], {} %}
  {% for cte in ctes %}
    {% set depth = namespace(steps=1) %}
    {% for source in cte.reads %}
      {% set depth.steps = depth.steps + depths.get(source, 0) %}
    {% endfor %}
    {% set is_kept = not cte.is_rows and (cte.is_shared or depth.steps > 6) %}
    {% do depths.update({cte.name: 0 if is_kept else depth.steps}) %}
    {% set is_cheap = cte.is_rows and cte.longest_formula < 48 %}
    {% set form = '{0} as materialized (\n{1}\n)' if is_kept else cte.form %}
    {% do written.append(dict(cte, sql=cte.sql ~ ('' if is_kept or is_cheap else '\noffset 0'), form=form)) %}
  {% endfor %}
  {% do return(dbt_ols._flat_with_clause(written)) %}
{% endmacro %}


{#- Compiling a verb's many formulas to machine code takes far longer than running them. -#}
{% macro postgres__ols_configure_model() %}
  {% do config(pre_hook='set local jit = off') if model and model.resource_type in ['model', 'snapshot'] else none %}
{% endmacro %}


{#- dbt gives Redshift the macros of Postgres, whose SQL it lacks. -#}
{% macro redshift__ols_dialect() %}
  {% do return(dbt_ols.default__ols_dialect()) %}
{% endmacro %}
