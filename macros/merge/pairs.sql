{#-
  Window functions cannot run on lists. A merge treats each pair of terms (i, j) by itself, though, so batches with
  lists become batches of one term, i, with j as their y. The pair is a key, ahead of the others.
-#}
{% macro _as_pairs(spec, batches) %}
  {% set placed = dbt_ols._derive(batches, 'pair_places', {'pair': 'each(one_to(size(a)))'}) %}
  {% set columned = dbt_ols._derive(placed, 'pair_columns', {
    'pair_j': 'cast(ceil((sqrt(8 * pair + 1) - 1) / 2) as int)'
  }) %}
  {% set indexed = dbt_ols._derive(columned, 'pair_rows', {
    'pair_i': 'cast(pair - shiftright(pair_j * (pair_j - 1), 1) as int)', 'cell': 'item(a, pair)',
  }) %}
  {% set names = ['pair', 'cell', 'low', 'high'] %}
  {% for target in dbt_ols._merged_tallies(spec) if '[' not in target %}
    {% do names.append(target) %}
  {% endfor %}
  {% set both = dbt_ols._derive(indexed, 'pair_values', {
    'anchor': 'array(anchor[pair_i], anchor[pair_j])',
    'mean_gap': 'array(mean_gap[pair_i], mean_gap[pair_j])',
    'low': 'array(low[pair_i])',
    'high': 'array(high[pair_i])',
    'a': 'array(0e0, cell, 0e0)',
  }, keep=names) %}
  {% set small = dbt_ols._as_arrays(both, 1, 'anchor[i] mean_gap[i] low[k] high[k] a[i,j]') %}
  {% set keyed = dict(small, key_names=['pair'] + batches.key_names) %}
  {% do return(dbt_ols._unpack(keyed, names[2:] + ['anchor', 'mean_gap', 'a'], dict(small, listed=false))) %}
{% endmacro %}


{#- Merged pairs as sums on lists again. The last pairs have y as their j, and so hold each vector in order. -#}
{% macro _from_pairs(spec, pairs) %}
  {% set size = spec.terms | length %}
  {% set cells = {
    'product': 'product[1,y]', 'anchor': 'anchor[1]', 'total': 'total[1]', 'low': 'low[1]', 'high': 'high[1]'
  } %}
  {% set aggregates = {'cells': ('list', dbt_ols._struct(dict({'pair': 'pair'}, **cells)))} %}
  {% for target in dbt_ols._merged_tallies(spec) if '[' not in target %}
    {% do aggregates.update({target: ('any', target)}) %}
  {% endfor %}
  {% set gathered = dbt_ols._aggregate(dict(pairs, key_names=pairs.key_names[1:]), 'gathered', aggregates) %}
  {% set ordered = dbt_ols._derive(gathered, 'sorted', {'cells': 'sorted(cells)'}) %}

  {% set lists = {} %}
  {% for name in cells %}
    {% set length = size if name in ['low', 'high'] else size + 1 %}
    {% set part = 'cells' if name == 'product'
      else 'sublist(cells, {}, {})'.format(size * (size + 1) // 2 + 1, length) %}
    {% do lists.update({name: 'transform(' ~ part ~ ', cell -> cell.' ~ name ~ ')'}) %}
  {% endfor %}
  {% set sums = dbt_ols._derive(ordered, 'lists', lists, drop=['cells']) %}
  {% do return(dbt_ols._as_arrays(sums, size, 'product[i,j] anchor[i] total[i] low[k] high[k]')) %}
{% endmacro %}
