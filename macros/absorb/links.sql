{#-
  The `aggregates` for each pair of levels, or else for each row: the equations are the same either way.
  Summing by pair takes longer than all the turns if pairs seldom repeat, as in a panel, so the first rows decide.
  The branch that is not taken joins an empty table, and reads nothing.
-#}
{% macro _pairs_of_levels(rows, aggregates) %}
  {% set levels = ['level_1', 'level_2'] %}
  {% set keys = dbt_ols._columns(rows, rows.key_names + levels) | join(', ') %}
  {% set sql = dbt_ols._select(
    ['count(distinct (' ~ keys ~ ')) < 0.97 * count(*) as repeats'], '(select * from ' ~ rows.name ~ ' limit 50000)'
  ) %}
  {% set sample = dbt_ols._add_cte(dict(rows, key_names=[], is_rows=false), 'sample', sql, {'repeats': ''}) %}
  {% set branches = [] %}
  {% for condition in ['repeats', 'not repeats'] %}
    {% do branches.append(dbt_ols._join(rows, dbt_ols._derive(sample, 'chosen', where=condition), 'branch')) %}
  {% endfor %}

  {% set kinds, alone = dbt_ols._aggregate_kinds(rows.query.engine), {} %}
  {% for target, aggregate in aggregates.items() %}
    {% do alone.update({target: kinds[aggregate[0]].of_one.format('1' if aggregate[1] == '*' else aggregate[1])}) %}
  {% endfor %}
  {% set summed = dbt_ols._aggregate(branches[0], 'summed', aggregates, levels) %}
  {% set single = dbt_ols._derive(branches[1], 'single', alone, keep=levels) %}
  {% do return(dbt_ols._union([(summed, none), (single, none)], 'cells', summed.columns)) %}
{% endmacro %}


{#- The aggregate, over a first level's cells, for a hash of which second levels it is linked to, and how strongly. -#}
{% macro _pattern_of_links(weight) %}
  {% set hash = 'cast(shiftright(hash(hash(level_2, ' ~ weight ~ ')), 1) as bigint)' %}
  {% do return(('sum', 'case when n_obs > 0 then ' ~ hash ~ ' end')) %}
{% endmacro %}


{#-
  First levels with the same links are alike, and the turns need only one example of them. In a balanced panel all are.
  If two `second` levels have the same hash, patterns prove nothing, and each level is its own example.

  Returns `first` with its example; the examples, with their number of copies; and their cells, with the link's weight.
-#}
{% macro _distinct_links(cells, first, second) %}
  {% set hashes = dbt_ols._aggregate(dict(second, key_names=[]), 'hashes', {
    'n_hashes': ('count', 'distinct hash(level_2)'), 'n_levels': ('count', 'distinct level_2'),
  }) %}
  {% set alike = dbt_ols._columns(first, cells.key_names + ['pattern', 'level_weight_1']) | join(', ') %}
  {% set over = ' over (partition by ' ~ alike ~ ', case when n_hashes < n_levels then level_1 end)' %}
  {% set sorted = dbt_ols._derive(dbt_ols._join(first, hashes, 'with_hashes'), 'examples', {
    'example': 'min(level_1)' ~ over, 'copies': 'if(level_1 = min(level_1)' ~ over ~ ', count(*)' ~ over ~ ', 0)',
  }) %}

  {% set examples = dbt_ols._derive(sorted, 'own_examples', keep=['copies', 'level_weight_1'], where='copies > 0') %}
  {% set joined = dbt_ols._join(cells, dbt_ols._only(examples, []), 'own_links', never_null=['level_1']) %}
  {% set links = dbt_ols._derive(dict(joined, is_rows=false), 'links', keep=['level_1', 'level_2', 'link']) %}
  {% do return((dbt_ols._only(sorted, first.columns | list + ['example']), examples, links)) %}
{% endmacro %}
