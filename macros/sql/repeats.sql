{#- Ways to spare work where rows or levels repeat. Only engines with loops come here. -#}


{#-
  The `aggregates` for each value of the columns `by`, or else for each row, for a caller to whom that is the same.
  Grouping by values that seldom repeat, as a panel's unit and period, costs more than it saves, so the first rows
  decide. The branch that is not taken joins an empty table, and reads nothing.
-#}
{% macro _sum_if_repeated(rows, aggregates, by) %}
  {% set test = dbt_ols._repeat_test(dbt_ols._columns(rows, rows.key_names + by) | join(', ')) %}
  {% set sql = dbt_ols._select([test ~ ' as repeats'], '(select * from ' ~ rows.name ~ ' limit 50000)') %}
  {% set sample = dbt_ols._add_cte(dict(rows, key_names=[], is_rows=false), 'sample', sql, {'repeats': ''}) %}
  {% set branches = [] %}
  {% for condition in ['repeats', 'not repeats'] %}
    {% do branches.append(dbt_ols._join(rows, dbt_ols._derive(sample, 'chosen', where=condition), 'branch')) %}
  {% endfor %}

  {% set kinds, alone = dbt_ols._aggregate_kinds(), {} %}
  {% for target, aggregate in aggregates.items() %}
    {% do alone.update({target: kinds[aggregate[0]].of_one.format('1' if aggregate[1] == '*' else aggregate[1])}) %}
  {% endfor %}
  {% set summed = dbt_ols._aggregate(dict(branches[0], is_joined=false), 'summed', aggregates, by) %}
  {% set single = dbt_ols._derive(branches[1], 'single', alone, keep=by) %}
  {% set both = dbt_ols._union([(summed, none), (single, none)], 'pairs', summed.columns) %}
  {% do return(dict(both, key_names=rows.key_names, is_rows=true)) %}
{% endmacro %}


{% macro _repeat_test(keys) %}
  {% do return('count(distinct (' ~ keys ~ ')) < 0.97 * count(*)') %}
{% endmacro %}


{#- The aggregate for a 63-bit hash of the `columns` of the rows that meet a `condition`, in any order. -#}
{% macro _hash_of_rows(columns, condition) %}
  {% set hash = 'cast(hash(hash(' ~ columns | join(', ') ~ ')) >> 1 as bigint)' %}
  {% do return(('sum', 'case when ' ~ condition ~ ' then ' ~ hash ~ ' end')) %}
{% endmacro %}


{#-
  Adds example, the least last key among the rows of the group that are `alike` in some columns; and copies, their
  number on that row, and 0 on the others. The last keys of `hashed` went into a `_hash_of_rows` among those columns.
  If two of them hash alike, as HUGEINTs can, each row is its own example.
-#}
{% macro _with_examples(frame, alike, hashed) %}
  {% set key, other = frame.key_names[-1], hashed.key_names[-1] %}
  {% set hashes = dbt_ols._aggregate(dict(hashed, key_names=[]), 'hashes', {
    'n_hashes': ('count', 'distinct hash(' ~ other ~ ')'), 'n_values': ('count', 'distinct ' ~ other),
  }) %}
  {% set parts = frame.key_names[:-1] + alike + ['case when n_hashes < n_values then ' ~ key ~ ' end'] %}
  {% set over = ' over (partition by ' ~ parts | join(', ') ~ ')' %}
  {% set example = 'min(' ~ key ~ ')' ~ over %}
  {% do return(dbt_ols._derive(dbt_ols._join(frame, hashes, 'with_hashes'), 'matched', {
    'example': example, 'copies': 'if(' ~ key ~ ' = ' ~ example ~ ', count(*)' ~ over ~ ', 0)',
  })) %}
{% endmacro %}
