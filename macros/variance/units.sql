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
{% macro _sparse_units(spec, scored, groups) %}
  {% set names = dbt_ols._unit_names(spec) %}
  {% set usable = dbt_ols._derive(scored, 'usable', where='mask = 0') %}
  {% set score = dbt_ols._times_weight(spec) ~ 'e * z[i]' %}
  {% if spec.sparse %}
    {% set entries = dbt_ols._level_entries(spec, usable, groups, score, names) %}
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


{#-
  The entries of the `score`s, summed by each category's levels in turn. Combinations of levels would seldom repeat
  within a unit. The first category's sums also give the terms that are columns.
-#}
{% macro _level_entries(spec, rows, groups, score, names) %}
  {#- Carrying the modal levels through the sums is slower than joining them again, but reads the fit once less. -#}
  {% set modals, is_carried = dbt_ols._modals(spec, 'origin'), spec.engine.copies_readers %}
  {% set sums, sets, pairs = {'score[i]': ('exact_sum', score)}, [], [] %}
  {% for category in spec.sparse %}
    {% do sets.append(['number_' ~ category.index]) %}
    {% do sums.update({'modal_' ~ category.index: ('any', 'modal_' ~ category.index)} if is_carried else {}) %}
  {% endfor %}
  {% set levels = dbt_ols._aggregate(
    dict(rows, key_names=rows.key_names + names), 'level_scores', sums, sets | map('first') | list, sets
  ) %}
  {% set by_group = dict(levels, key_names=rows.key_names) %}
  {% set joined = by_group if is_carried
    else dbt_ols._join(by_group, dbt_ols._derive(groups, 'modals', modals, keep=[]), 'with_modals') %}
  {% for part in dbt_ols._cell_parts(spec) %}
    {% set category = part.category or spec.sparse[0].index %}
    {% set place = 'case when number_{} is not null then {} end'.format(category, part.term) %}
    {% do pairs.append((place, 'score[' ~ part.cell ~ ']' if part.cell else part.sign ~ ' * score[y]')) %}
  {% endfor %}
  {% do return(dbt_ols._entries(dbt_ols._with_own_terms(spec, joined), pairs, names)) %}
{% endmacro %}


{#- Gathered units with score[i], a list over all terms. -#}
{% macro _dense_units(spec, units) %}
  {% set size = spec.terms | length %}
  {% set dense = dbt_ols._derive(units, 'dense', {'score': dbt_ols._dense(size + 1)}, drop=['entries']) %}
  {% do return(dbt_ols._as_arrays(dense, size, 'score[i]')) %}
{% endmacro %}


{% macro _every_place(frame, names) %}
  {% set placed = dbt_ols._derive(frame, 'places', {'place': 'each(one_to(y))'}) %}
  {% do return(dbt_ols._derive(placed, 'entries', {'value': 'score[place]'}, keep=names + ['place'])) %}
{% endmacro %}


{% macro _sum_by_unit(spec, frame, column) %}
  {% set target = dbt_ols._each_column(frame, [column], '{0}') | first %}
  {% set names = dbt_ols._unit_names(spec) %}
  {% set sets = [names, names[:1], names[1:]] if names | length == 2 else [] %}
  {% do return(dbt_ols._aggregate(frame, 'units', {target: ('exact_sum', target)}, names, sets)) %}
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
