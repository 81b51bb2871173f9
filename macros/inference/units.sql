{#-
  The units whose scores are squared and added up in a sandwich:

    hc0 to hc3   each row, as many times as its frequency
    cluster      each cluster. With two ways, each of either kind, less each pair.
    hac          each window of lags + 1 periods that overlaps the data. Periods j apart share lags + 1 − j of them,
                 which gives Bartlett's weights at a cost that does not depend on `lags`.

  Returns the formula for how many times a unit counts, and the aggregates that tally the units:
  e_sum = Σ w·e, and n_clusters or the least slack if they are needed. `total` is the formula for a unit's Σ w·e.
-#}
{% macro _unit_rules(spec, total) %}
  {% if not dbt_ols._unit_names(spec) %}
    {% set tallies = {'e_sum': ('exact_sum', dbt_ols._times_weight(spec) ~ 'e')} %}
    {% do tallies.update({'slack': ('min', 'slack')} if dbt_ols._needs_leverage(spec) else {}) %}
    {% do return({'times': 'given_copies * ' if spec.frequency else '', 'tallies': tallies}) %}
  {% endif %}

  {% if spec.order %}
    {% set times, is_whole, counted = '', 'is_tail and is_last', ['not is_tail'] %}
  {% elif spec.clusters | length == 2 %}
    {% set times = 'case when cluster_1 is null or cluster_2 is null then 1 else -1 end * ' %}
    {% set is_whole, counted = 'cluster_2 is null', ['cluster_2 is null', 'cluster_1 is null'] %}
  {% else %}
    {% set times, is_whole, counted = '', 'true', ['true'] %}
  {% endif %}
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


{#- The units, with score[i], from scored rows that have a column for every term. -#}
{% macro _units(spec, scored) %}
  {% if not dbt_ols._unit_names(spec) %}
    {% do return(dbt_ols._derive(scored, 'units', {'score[i]': 'scaled_e * z[i]'})) %}
  {% endif %}
  {% set scores = dbt_ols._derive(
    scored, 'row_scores', {'score[i]': dbt_ols._times_weight(spec) ~ 'e * z[i]'}, where='mask = 0'
  ) %}
  {% set sums = dbt_ols._sum_by_unit(spec, scores, 'score') %}
  {% do return(dict(dbt_ols._windows(spec, sums, 'score') if spec.order else sums, key_names=scored.key_names)) %}
{% endmacro %}


{#- The same for clusters or periods with many terms: a row for each unit and place, whose value is the score there. -#}
{% macro _sparse_units(spec, scored) %}
  {% set names = dbt_ols._unit_names(spec) %}
  {% set usable = dbt_ols._derive(scored, 'usable', where='mask = 0') %}
  {% set score = dbt_ols._times_weight(spec) ~ 'e * z[i]' %}
  {% if spec.keyed %}
    {% set cells = dbt_ols._sum_cells(spec, usable, {'score[i]': ('exact_sum', score)}, names) %}
    {% set pairs = [] %}
    {% for part in dbt_ols._cell_parts(spec) %}
      {% do pairs.append((part.term, 'score[' ~ part.cell ~ ']' if part.cell else part.sign ~ ' * score[y]')) %}
    {% endfor %}
    {% set entries = dbt_ols._entries(dict(cells, key_names=scored.key_names), pairs, names) %}
  {% else %}
    {% set entries = dbt_ols._every_place(dbt_ols._derive(
      usable, 'row_scores', {'score[i]': score}, keep=names
    ), names) %}
  {% endif %}

  {% set by_place = scored.key_names + ['place'] %}
  {% set sums = dbt_ols._sum_by_unit(spec, dict(entries, key_names=by_place), 'value') %}
  {% if not spec.order %}
    {% do return(sums) %}
  {% endif %}
  {#- A window moves on at every period, also where a level has no row. -#}
  {% set every = dbt_ols._every_place(dbt_ols._dense_units(spec, dbt_ols._gather(sums)), names) %}
  {% do return(dbt_ols._windows(spec, dict(every, key_names=by_place + names), 'value')) %}
{% endmacro %}


{#- Gathered units with score[i], a list over all terms. -#}
{% macro _dense_units(spec, units) %}
  {% set size = spec.terms | length %}
  {% set dense = dbt_ols._derive(units, 'dense', {'score': dbt_ols._dense(size + 1)}, drop=['entries']) %}
  {% do return(dbt_ols._as_arrays(dense, size, 'score[i]')) %}
{% endmacro %}


{% macro _every_place(frame, names) %}
  {% set placed = dbt_ols._derive(frame, 'places', {'place': 'explode(one_to(y))'}) %}
  {% do return(dbt_ols._derive(placed, 'entries', {'value': 'score[place]'}, keep=names + ['place'])) %}
{% endmacro %}


{% macro _sum_by_unit(spec, frame, column) %}
  {% set target = dbt_ols._each_column(frame, [column], '{0}') | first %}
  {% set names = dbt_ols._unit_names(spec) %}
  {% do return(dbt_ols._aggregate(
    frame, 'units', {target: ('exact_sum', target)}, names, and_each=names | length == 2
  )) %}
{% endmacro %}


{#-
  The windows' totals of `column`, from its running total C over the periods, which are the last key.
  A window that ends at period t has C(t) − C(t − lags − 1). The scores add up to 0, so one that runs past the
  last period, and starts after period t, has −C(t). Those are the tails.
-#}
{% macro _windows(spec, periods, column) %}
  {% set others = dbt_ols._columns(periods, periods.key_names[:-1]) %}
  {% set over = ' over (' ~ ('partition by ' ~ others | join(', ') if others else '') ~ ' order by period asc' %}
  {% set running = dbt_ols._derive(periods, 'running', dict(
    dbt_ols._each_column(periods, [column], 'running_sum({0})' ~ over ~ ' rows unbounded preceding)'),
    is_last='lead(period, 1)' ~ over ~ ') is null',
    has_tail='lead(period, ' ~ (spec.lags + 1) ~ ')' ~ over ~ ') is null',
  )) %}

  {% set target = dbt_ols._each_column(periods, [column], '{0}') | first %}
  {% set before = 'earlier' ~ target[column | length:] %}
  {% set lagged = dbt_ols._derive(running, 'lagged', {
    before: 'lag(' ~ target ~ ', ' ~ (spec.lags + 1) ~ ', 0e0)' ~ over ~ ')'
  }) %}
  {% set doubled = dbt_ols._derive(lagged, 'ends', {'is_tail': 'explode(array(false, true))'}) %}
  {% set windows = dbt_ols._derive(doubled, 'windows', {
    target: 'case when is_tail then ' ~ target ~ ' else ' ~ target ~ ' - ' ~ before ~ ' end',
  }, drop=['earlier', 'has_tail'], where='has_tail or not is_tail') %}
  {% do return(dict(windows, key_names=periods.key_names + ['is_tail', 'is_last'])) %}
{% endmacro %}
