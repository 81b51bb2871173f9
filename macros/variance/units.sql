{#-
  The units whose scores are squared and added up in a sandwich:

    hc0 to hc3   each row, as many times as its frequency
    cluster      each cluster. With two ways, each of either kind, less each pair.
    hac          each window of lags + 1 periods that overlaps the data. Periods j apart share lags + 1 − j of them,
                 which gives Bartlett's weights.

  Returns formulas on units: `times`, which starts a product with how many times the unit counts, and for each way
  of dividing the rows, the condition that a unit is one of its clusters or periods.
-#}
{% macro _unit_rules(spec) %}
  {% if spec.clusters | length == 2 %}
    {% do return({
      'times': 'if(cluster_1 is null or cluster_2 is null, 1, -1) * ',
      'ways': ['cluster_2 is null', 'cluster_1 is null'],
    }) %}
  {% endif %}
  {% do return({
    'times': 'given_copies * ' if spec.frequency and not dbt_ols._unit_names(spec) else '',
    'ways': ['not is_tail' if spec.order else 'true'],
  }) %}
{% endmacro %}


{#-
  The aggregates over a group's units for e_sum = Σ w·e, and for n_clusters or the least slack where they are needed.
  `total` is the formula for a cluster's or a period's Σ w·e, which reads its `column`.
-#}
{% macro _unit_tallies(spec, total=none, column='influence') %}
  {% if not dbt_ols._unit_names(spec) %}
    {% set tallies = {'e_sum': ('exact_sum', dbt_ols._times_weight(spec) ~ 'e')} %}
    {% do return(dict(tallies, slack=('min', 'slack')) if dbt_ols._needs_leverage(spec) else tallies) %}
  {% endif %}
  {% set own = total | replace(column, 'last_' ~ column) if spec.order else total %}
  {% set tallies = {} %}
  {% for name, way in zip(['n_clusters', 'n_other_clusters'], dbt_ols._unit_rules(spec).ways) %}
    {% set counted = 'case when ' ~ way ~ ' then ' ~ own ~ ' end' %}
    {% do tallies.update({name: ('count', counted)}) %}
    {% do tallies.update({'e_sum': ('exact_sum', counted)} if loop.first else {}) %}
  {% endfor %}
  {% do return(tallies) %}
{% endmacro %}


{#- `groups` with the `sums` over their units. G is the smaller number of clusters. -#}
{% macro _with_unit_sums(spec, groups, sums) %}
  {% set joined = dbt_ols._join(groups, sums, 'with_sums', 'left') %}
  {% set fewer = {'n_clusters': 'least(n_clusters, n_other_clusters)'} %}
  {% do return(dbt_ols._derive(joined, 'counted', fewer) if spec.clusters | length == 2 else joined) %}
{% endmacro %}


{#- A row for each cluster or window, with its sums of the `parts`. `kinds` maps each vector to its kind of sum. -#}
{% macro _sum_within_units(spec, parts, kinds) %}
  {% set names = dbt_ols._unit_names(spec) %}
  {% set cells = dbt_ols._split_by_place(parts, kinds, names) %}
  {% set sums = {} %}
  {% for name, kind in kinds.items() %}
    {% set target = dbt_ols._each_column(cells, [name], '{0}') | first %}
    {% do sums.update({target: (kind, target)}) %}
  {% endfor %}
  {% set units = dbt_ols._aggregate(cells, 'units', sums, names) %}
  {% if spec.order %}
    {% set units = dbt_ols._windows(spec, units, kinds | list) %}
  {% elif names | length == 2 %}
    {#- There are often far fewer pairs than rows, so each way's clusters are summed from the pairs. -#}
    {% set pairs = dict(units, key_names=cells.key_names) %}
    {% set ways = dbt_ols._aggregate(pairs, 'ways', sums, names, [names[:1], names[1:]]) %}
    {% set units = dbt_ols._union([(units, none), (ways, none)], 'two_way', kinds | list) %}
  {% endif %}
  {% do return(dict(dbt_ols._join_places(units, parts), key_names=parts.key_names)) %}
{% endmacro %}


{#-
  The windows' totals of the `columns`, over the periods, which are the last key. One window ends at each period, whose
  own value is last_<column>. One more starts at each of the last `lags` periods, and runs past the data: the tails.
  Where there are more lags than periods, the further windows that hold every period are left out.
-#}
{% macro _windows(spec, periods, columns) %}
  {% set others = dbt_ols._columns(periods, periods.key_names[:-1]) %}
  {% set over = ' over (' ~ ('partition by ' ~ others | join(', ') if others else '') ~ ' order by period ' %}
  {% set ending = {'has_tail': 'lead(period, {}){}asc) is null'.format(spec.lags, over), 'is_tail': 'false'} %}
  {% set tail, names = {'is_tail': 'true'}, ['is_tail'] %}
  {% for name in columns %}
    {% set target = dbt_ols._each_column(periods, [name], '{0}') | first %}
    {% do names.extend([name, 'last_' ~ name]) %}
    {% do ending.update({
      target: 'running_sum({}){}asc rows {} preceding)'.format(target, over, spec.lags), 'last_' ~ target: target,
    }) %}
    {% do tail.update({target: 'running_sum(last_{}){}desc rows unbounded preceding)'.format(target, over)}) %}
  {% endfor %}
  {% set ends = dbt_ols._derive(periods, 'ending', ending) %}
  {% set tails = dbt_ols._derive(ends, 'tails', tail, where='has_tail') %}
  {% set windows = dbt_ols._union([(ends, none), (tails, none)], 'windows', names) %}
  {% do return(dict(windows, key_names=periods.key_names + ['is_tail'])) %}
{% endmacro %}
