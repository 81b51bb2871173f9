{#-
  total[i] = Σ w·gap[i], product[i,j] = Σ w·gap[i]·gap[j] and the `others` aggregates of all the rows, by a UDF.
  One matrix product for each chunk of rows is far quicker than an aggregate for each pair of many terms.

  The UDF answers for a whole chunk on its first row, with the upper triangle for √w·(gap[1], ..., gap[y], 1).
-#}
{% macro _sum_products_by_udf(gaps, others, is_weighted) %}
  {% set root = 'sqrt(w)' if is_weighted else '1e0' %}
  {% set items = [] %}
  {% for index in range(1, gaps.size + 2) %}
    {% do items.append('gap[{}]'.format(index) ~ (' * root' if is_weighted else '')) %}
  {% endfor %}
  {% set rooted = dbt_ols._derive(gaps, 'rooted', {'root': root}) %}
  {% set chunks = dbt_ols._derive(rooted, 'chunks', {
    'chunk': 'ols_products(array(' ~ (items + ['root']) | join(', ') ~ '))',
  }) %}
  {% set tallies = dbt_ols._aggregate(chunks, 'tallies', dict(others, chunks=('list_present', 'chunk'))) %}

  {% set each = dbt_ols._derive(tallies, 'each_chunk', {'chunk': 'each(chunks)'}, keep=[]) %}
  {% set placed = dbt_ols._derive(each, 'places', {'place': 'each(one_to(size(chunk)))', 'value': 'each(chunk)'}) %}
  {% set sums = dbt_ols._aggregate(placed, 'by_place', {'value': ('exact_sum', 'value')}, ['place']) %}
  {% set whole = dbt_ols._aggregate(dict(sums, key_names=[]), 'gathered', {'cells': ('list_by', 'value', 'place')}) %}

  {% set length = (gaps.size + 1) * (gaps.size + 2) // 2 %}
  {% set cut = dbt_ols._derive(whole, 'sums', {
    'product': 'sublist(cells, 1, {})'.format(length),
    'total': 'sublist(cells, {}, {})'.format(length + 1, gaps.size + 1),
  }, keep=[]) %}
  {% set arrays = dbt_ols._as_arrays(cut, gaps.size, 'product[i,j] total[i]') %}
  {% do return(dbt_ols._join(dbt_ols._derive(tallies, 'counted', drop=['chunks']), arrays, 'with_sums')) %}
{% endmacro %}


{#- Whether the UDF is in reach and pays: with groups, each chunk would have to be split among them. -#}
{% macro _suits_products_udf(gaps) %}
  {% set is_in_reach = dbt_ols._distribution_route() == 'python' or var('_dbt_ols_products', false) %}
  {% do return(gaps.size >= 12 and not gaps.key_names and is_in_reach) %}
{% endmacro %}
