{#-
  An aggregate is declared as (kind, formula), and `list_by` and `min_by` take a second formula to order by.
  A kind is the function of that name, unless it has its own `sql`. Where they apply, it also has:

    merge     The kind that merges the results of parts of a group.
    of_one    Its value for one row alone.
    of_two    Its value for two results, either of which may be NULL.
-#}
{% macro _aggregate_kinds() %}
  {% set plus = 'coalesce({0} + {1}, {0}, {1})' %}
  {% do return({
    'count': {'merge': 'tally', 'of_one': 'cast(if({0} is null, 0, 1) as bigint)'},
    'tally': {
      'sql': 'cast(coalesce(sum({0}), 0) as bigint)', 'merge': 'tally', 'of_one': 'coalesce({0}, 0)',
      'of_two': 'cast(' ~ plus ~ ' as bigint)',
    },
    'sum': {'merge': 'sum', 'of_one': '{0}', 'of_two': plus},
    'exact_sum': {'merge': 'exact_sum', 'of_one': '{0}', 'of_two': plus},
    'rough_sum': {'merge': 'exact_sum'},
    'min': {'merge': 'min', 'of_one': '{0}', 'of_two': 'least({0}, {1})'},
    'max': {'merge': 'max', 'of_one': '{0}', 'of_two': 'greatest({0}, {1})'},
    'any': {'sql': 'any_value({0})', 'merge': 'any'},
    'sample': {'merge': 'sample'},
    'bool_or': {'merge': 'bool_or', 'of_one': '{0}'},
    'variance': {'sql': 'var_pop({0})'},
    'list': {'sql': 'array_agg({0})'},
    'list_present': {},
    'list_by': {},
    'min_by': {},
  }) %}
{% endmacro %}


{#-
  The `aggregates` for each value of the keys and the columns `by`, which all become the result's keys.
  Given `sets`, lists of some of `by`, it is for each of those instead, with the others NULL.
-#}
{% macro _aggregate(frame, name, aggregates, by=[], sets=[]) %}
  {% if frame.listed and '[' in aggregates | join %}
    {% do return(dbt_ols._aggregate_lists(frame, name, aggregates, by)) %}
  {% endif %}
  {% set kinds = dbt_ols._aggregate_kinds() %}
  {% set definitions = {} %}
  {% for target, aggregate in aggregates.items() %}
    {% if aggregate is string or aggregate[0] not in kinds %}
      {% do dbt_ols._fault(frame, target ~ ' must be (kind, formula), with a kind from ' ~ kinds | join(', ')) %}
    {% endif %}
    {% set sql = kinds[aggregate[0]].get('sql', aggregate[0] ~ '({0})') %}
    {% do definitions.update({target: sql.format(aggregate[1:] | join(', '))}) %}
  {% endfor %}

  {% set frame = dbt_ols._barrier(frame) if frame.is_rows and frame.get('is_joined') else frame %}
  {% set key_names = frame.key_names + by %}
  {% set keys = dbt_ols._columns(frame, key_names) %}
  {% set jobs, defined = dbt_ols._define(frame, definitions) %}
  {% set lists = [] %}
  {% for some in sets or [by] %}
    {% do lists.append(dbt_ols._columns(frame, frame.key_names + some) | join(', ')) %}
  {% endfor %}
  {% set grouping = 'grouping sets ((' ~ lists | join('),\n  (') ~ '))' if lists | length > 1 else lists[0] %}
  {% set sql = dbt_ols._select(keys + dbt_ols._render(frame, jobs), frame.name, keys and 'group by ' ~ grouping) %}
  {% set grouped = dict(frame, key_names=key_names, is_rows=false) %}
  {% do return(dbt_ols._add_cte(grouped, name, sql, dict(dbt_ols._only(grouped, []).columns, **defined))) %}
{% endmacro %}


{#- The aggregates that merge the results of `aggregates`, taken on parts of a group. -#}
{% macro _merging(frame, aggregates) %}
  {% set kinds = dbt_ols._aggregate_kinds() %}
  {% set merges = {} %}
  {% for target, aggregate in aggregates.items() %}
    {% if aggregate is string or 'merge' not in kinds.get(aggregate[0], {}) %}
      {% do dbt_ols._fault(frame, target ~ ' is not an aggregate that can be merged') %}
    {% endif %}
    {% do merges.update({target: (kinds[aggregate[0]].merge, target)}) %}
  {% endfor %}
  {% do return(merges) %}
{% endmacro %}


{#-
  `aggregates` over each group's rows. Where the engine does better on shorter sums, the rows are dealt into partial
  sums, which are then merged. `is_counted` says that the rows have their group's n_obs. Rough sums of many groups
  are not dealt, since each group would send a partial sum for every run of rows that it is in.
-#}
{% macro _sum_rows(rows, aggregates, by=[], is_counted=false) %}
  {% set dealers = rows.query.dialect.partial_sums %}
  {% set merges = dbt_ols._merging(rows, aggregates) %}
  {% set is_rough = 'rough_sum' in aggregates.values() | map('first') | list %}
  {% set for_many = none if is_rough else dealers.many %}
  {% set part = (is_counted and dealers.counted) or (for_many if rows.key_names or by else dealers.one) %}
  {#- Many sums do not wait for each other, so where partial sums are only for speed, they gain nothing. -#}
  {% if not part or not rows.is_rows or rows.listed or (dbt_ols._is_wide(rows) and not dealers.many) %}
    {% set sums = dbt_ols._aggregate(rows, 'sums', aggregates, by) %}
  {% else %}
    {% set dealt = dbt_ols._derive(rows, 'dealt', {'share_of_rows': part}) %}
    {% set parts = dbt_ols._aggregate(dealt, 'partial_sums', aggregates, by + ['share_of_rows']) %}
    {% set sums = dbt_ols._aggregate(dict(parts, key_names=rows.key_names), 'sums', merges, by) %}
  {% endif %}
  {% do return(sums if by else dbt_ols._by_width(sums)) %}
{% endmacro %}


{#- The columns of their group that rows need, to be `is_counted`. -#}
{% macro _for_partial_sums(rows) %}
  {% do return(['n_obs'] if rows.query.dialect.partial_sums.counted else []) %}
{% endmacro %}


{#- `_aggregate` on lists: each place in them is aggregated as a row of its own. Single values go with the first. -#}
{% macro _aggregate_lists(frame, name, aggregates, by) %}
  {% set y = frame.size + 1 %}
  {% set lengths = {'k': y - 1, 'i': y, 'i,j': y * (y + 1) // 2} %}
  {% set operands, cells, totals, gathered, cut, subscripts = {}, {}, {}, {}, {}, {} %}
  {% for target, aggregate in aggregates.items() %}
    {% set column, subscript = target.split('[')[0], target.split('[')[1:] | join | replace(']', '') %}
    {% do operands.update({target: '1' if aggregate[1] == '*' else aggregate[1]}) %}
    {% do totals.update({column: (aggregate[0], column)}) %}
    {% if subscript %}
      {% do cells.update({column: 'item(' ~ column ~ ', place)'}) %}
      {% do gathered.update({column: ('list_by', column, 'place')}) %}
      {% do cut.update({column: 'sublist({}, 1, {})'.format(column, lengths[subscript])}) %}
      {% do subscripts.update({column: subscript}) %}
    {% else %}
      {% do cells.update({column: 'case when place = 1 then ' ~ column ~ ' end'}) %}
      {% set kind = {'count': 'tally', 'tally': 'tally', 'sample': 'sample', 'bool_or': 'bool_or'}.get(aggregate[0]) %}
      {% do gathered.update({column: (kind or 'max', cells[column])}) %}
    {% endif %}
  {% endfor %}

  {% set longest = lengths['i,j' if 'i,j' in subscripts.values() | list else 'i'] %}
  {% set listed = dbt_ols._derive(frame, 'operands', operands, keep=by) %}
  {% set placed = dbt_ols._derive(listed, 'places', {'place': 'each(one_to(' ~ longest ~ '))'}) %}
  {% set summed = dbt_ols._aggregate(dbt_ols._derive(placed, 'cells', cells), 'cell_sums', totals, by + ['place']) %}
  {% set grouped = dbt_ols._aggregate(dict(summed, key_names=frame.key_names), 'gathered', gathered, by) %}
  {% set result = dbt_ols._derive(grouped, name, cut) %}
  {% do return(dict(result, columns=dict(result.columns, **subscripts))) %}
{% endmacro %}
