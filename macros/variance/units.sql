{#-
  The units whose scores are squared and added up in a sandwich:

    hc0 to hc3   each row, as many times as its frequency
    cluster      each cluster. With two ways, each of either kind, less each pair.
    hac          each window of lags + 1 periods that overlaps the data. Periods j apart share lags + 1 − j of them,
                 which gives Bartlett's weights.

  Returns the formula for how many times a unit counts, and the aggregates that tally the units:
  e_sum = Σ w·e, and n_clusters or the least slack if they are needed. `total` is the formula for a unit's Σ w·e,
  from its `column`, which it has as {}.
-#}
{% macro _unit_rules(spec, column='score', total='{}[y]') %}
  {% if not dbt_ols._unit_names(spec) %}
    {% set tallies = {'e_sum': ('exact_sum', dbt_ols._times_weight(spec) ~ 'e')} %}
    {% do tallies.update({'slack': ('min', 'slack')} if dbt_ols._needs_leverage(spec) else {}) %}
    {% do return({'times': 'given_copies * ' if spec.frequency else '', 'tallies': tallies}) %}
  {% endif %}

  {% if spec.order %}
    {% set times, is_whole, counted = '', 'not is_tail', ['not is_tail'] %}
  {% elif spec.clusters | length == 2 %}
    {% set times = 'case when cluster_1 is null or cluster_2 is null then 1 else -1 end * ' %}
    {% set is_whole, counted = 'cluster_2 is null', ['cluster_2 is null', 'cluster_1 is null'] %}
  {% else %}
    {% set times, is_whole, counted = '', 'true', ['true'] %}
  {% endif %}
  {% set total = total.format('last_' ~ column if spec.order else column) %}
  {% set tallies = {'e_sum': ('exact_sum', 'case when ' ~ is_whole ~ ' then ' ~ total ~ ' end')} %}
  {% for name, condition in zip(['n_clusters', 'n_other_clusters'], counted) %}
    {% do tallies.update({name: ('count', 'case when ' ~ condition ~ ' then ' ~ total ~ ' end')}) %}
  {% endfor %}
  {% do return({'times': times, 'tallies': tallies}) %}
{% endmacro %}


{#- `groups` with the `sums` over their units. G is the smaller number of clusters. -#}
{% macro _with_unit_sums(spec, groups, sums) %}
  {% set joined = dbt_ols._join_sums(groups, sums) %}
  {% set fewer = {'n_clusters': 'least(n_clusters, n_other_clusters)'} %}
  {% do return(dbt_ols._derive(joined, 'counted', fewer) if spec.clusters | length == 2 else joined) %}
{% endmacro %}


{#- The sums of the scores by cluster, or by window of periods, as `_sum_by_unit` gives them. -#}
{% macro _units(spec, scored, groups) %}
  {% set factor = dbt_ols._times_weight(spec) ~ 'e' %}
  {% set sums = dbt_ols._sum_by_unit(spec, scored, groups, factor, dbt_ols._unit_names(spec), is_filled=spec.order) %}
  {% do return(dbt_ols._windows(spec, sums, sums.vector) if spec.order else sums) %}
{% endmacro %}


{#-
  The windows' totals of `column`, over the periods, which are the last key. One window ends at each period, whose own
  is last_<column>. One more starts at each of the last `lags` periods, and runs past the data: those are the tails.
-#}
{% macro _windows(spec, periods, column) %}
  {% set others = dbt_ols._columns(periods, periods.key_names[:-1]) %}
  {% set over = ' over (' ~ ('partition by ' ~ others | join(', ') if others else '') ~ ' order by period ' %}
  {% set target = dbt_ols._each_column(periods, [column], '{0}') | first %}
  {% set ending = dbt_ols._derive(periods, 'ending', {
    target: 'running_sum({}){}asc rows {} preceding)'.format(target, over, spec.lags),
    'last_' ~ target: target,
    'has_tail': 'lead(period, {}){}asc) is null'.format(spec.lags, over),
    'is_tail': 'false',
  }) %}
  {% set tails = dbt_ols._derive(ending, 'tails', {
    target: 'running_sum(last_{}){}desc rows unbounded preceding)'.format(target, over), 'is_tail': 'true',
  }, where='has_tail') %}
  {% set windows = dbt_ols._union([(ending, none), (tails, none)], 'windows', [column, 'last_' ~ column, 'is_tail']) %}
  {% do return(dict(windows, key_names=periods.key_names + ['is_tail'])) %}
{% endmacro %}
