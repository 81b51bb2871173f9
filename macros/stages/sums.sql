{#-
  Passes over the rows. Sums are taken about an anchor, and keep their digits if it is near the mean:

    gap[i] = value[i] − anchor[i]      total[i] = Σ w·gap[i]      product[i,j] = Σ w·gap[i]·gap[j]
-#}


{#-
  The first pass. Numbers are anchored at 0, and times at 2025-01-01 (day 20089), which suits most dates.

  In: the rows.
  Out: n_rows, n_obs, weight, log_weight, low[k], high[k], first_level_N, anchor[i], total[i], and
  product[i,j] if `with_products`.
-#}
{% macro _first_sums(spec, slots, rows, with_products=true) %}
  {% set time_anchor = 20089 %}
  {% set if_time = 'case when ' ~ dbt_ols._has_type('{0}', 'time') ~ ' then {1} else {2} end' %}
  {#- `0 * count(*)` keeps Spark from taking an anchor for a constant, and moving its aggregate. -#}
  {% set aggregated_anchor = time_anchor ~ 'e0 + 0 * count(*)' %}
  {% set gaps = [] %}
  {% set anchors = [] %}
  {% for slot in slots + [none] %}
    {% set value = 'value[' ~ loop.index ~ ']' %}
    {% set input = 'input_' ~ (slot.predictor.index if slot else 'y') %}
    {% if slot.level %}
      {% do gaps.append(value) %}
      {% do anchors.append('0e0') %}
    {% else %}
      {% do gaps.append(if_time.format(input, value ~ ' - ' ~ time_anchor, value)) %}
      {% do anchors.append(if_time.format('any_value(' ~ input ~ ')', aggregated_anchor, '0e0')) %}
    {% endif %}
  {% endfor %}

  {% set sums = {
    'n_rows': 'count(*)',
    'n_obs': 'count(mask)',
    'weight': 'exact_sum(w)' if spec.weights else 'nullif(cast(count(mask) as double), 0)',
    'log_weight': 'sum(ln(w))' if spec.weights else '0e0',
    'low[k]': 'min(value[k])',
    'high[k]': 'max(value[k])',
    'anchor[i]': anchors,
  } %}
  {% for predictor in spec.predictors if predictor.levels %}
    {% do sums.update({'first_level_' ~ predictor.index: 'min(number_' ~ predictor.index ~ ' + mask)'}) %}
  {% endfor %}
  {% do sums.update(dbt_ols._gap_sums(spec, with_products)) %}
  {% do return(dbt_ols._sum_rows(dbt_ols._derive(rows, 'gaps', {'gap[i]': gaps}), sums)) %}
{% endmacro %}


{#-
  The sums again, about each group's own mean, for the groups that meet `where`.

  In: the first pass's tallies, and mean[i].   Out: the tallies, anchor[i], total[i], product[i,j].
-#}
{% macro _recentred_sums(spec, rows, groups, where=none) %}
  {% set anchored = dbt_ols._computed_once(
    dbt_ols._derive(groups, 'anchored', {'anchor[i]': 'mean[i]'}, keep=dbt_ols._tallies(groups), where=where)
  ) %}
  {% set joined = dbt_ols._rows_of(rows, anchored, ['anchor'], is_few=where is not none) %}
  {% set gaps = dbt_ols._derive(joined, 'gaps', {'gap[i]': 'value[i] - anchor[i]'}) %}
  {% set sums = dbt_ols._sum_rows(gaps, dict(dbt_ols._gap_sums(spec), n_again='count(mask)')) %}
  {% do return(dbt_ols._with_later_sums(spec, anchored, sums)) %}
{% endmacro %}


{% macro _gap_sums(spec, with_products=true) %}
  {% set w = dbt_ols._times_weight(spec) %}
  {% set products = {'product[i,j]': 'exact_sum(' ~ w ~ 'gap[i] * gap[j])'} if with_products else {} %}
  {% do return(dict({'total[i]': 'exact_sum(' ~ w ~ 'gap[i])'}, **products)) %}
{% endmacro %}


{#- The names of a frame's keys, and of what it knows of each group that no anchor affects. -#}
{% macro _tallies(frame) %}
  {% set names = frame.key_names + ['n_rows', 'n_obs', 'weight', 'log_weight', 'low', 'high'] %}
  {% for name in frame.columns if name.startswith('first_level_') %}
    {% do names.append(name) %}
  {% endfor %}
  {% do return(names) %}
{% endmacro %}


{#- The rows of the groups in `groups`, with those groups' columns `names`. If there are none, no row is read. -#}
{% macro _rows_of(rows, groups, names, is_few=false) %}
  {% do return(dbt_ols._join(rows, dbt_ols._unpack(groups, names), 'rows_again', is_few=is_few)) %}
{% endmacro %}


{#- `groups` with the `sums` of a later pass, whose n_again must show that it saw as many rows as the first. -#}
{% macro _with_later_sums(spec, groups, sums) %}
  {% set changed = dbt_ols._raise(spec, [
    '`data` gave different rows when it was read again, as a sample or random() does. Store it as a table first.',
  ]) %}
  {% set guard = dbt_ols._guard([('r._ols_n_again is distinct from n_obs', changed)]) %}
  {% do return(dbt_ols._join(groups, sums, 'revisited', 'left', where=guard)) %}
{% endmacro %}


{#-
  `sums` over each group's rows.

  A compensated sum waits for its last addition, so one group of many rows would stall. Without keys,
  the rows are therefore dealt into lanes, whose sums advance together and are added up afterwards.
-#}
{% macro _sum_rows(rows, sums) %}
  {% if rows.key_names or not rows.engine.lane or dbt_ols._is_wide(rows) %}
    {% do return(dbt_ols._pack(dbt_ols._aggregate(rows, 'sums', sums, rows.key_names))) %}
  {% endif %}

  {% set dealt = dbt_ols._derive(rows, 'dealt', {'lane': rows.engine.lane.format('value[y]')}) %}
  {#- A lane's counts are summed and its extremes compared. Anchors, the one list, are the same in every lane. -#}
  {% set across_lanes = {'count': 'cast(coalesce(sum({}), 0) as bigint)', 'min': 'min({})', 'max': 'max({})'} %}
  {% set totals = {} %}
  {% for target, formula in sums.items() %}
    {% set function = formula.partition('(')[0] if formula is string else 'max' %}
    {% do totals.update({target: across_lanes.get(function, 'exact_sum({})').format(target)}) %}
  {% endfor %}
  {% do return(dbt_ols._aggregate(dbt_ols._aggregate(dealt, 'lanes', sums, ['lane']), 'sums', totals, [])) %}
{% endmacro %}


{#-
  A condition on sums that refuses values whose squares would overflow or underflow further on.
  Only y can be too small: a tiny term counts as constant.
-#}
{% macro _within_range(spec) %}
  {% set numeric = [spec.y] + spec.predictors | rejectattr('levels') | list %}
  {% set is_huge = 'product[y,y] + sum{m: product[m,m]} > 1e135' %}
  {% set too_large = dbt_ols._raise(spec, [
    'one of `' ~ numeric | join('`, `', attribute='name') ~ '` has values that, with their weights,'
    ~ ' are too large to square. Rescale them to below 1e60.',
  ]) %}
  {% set is_tiny = 'product[y,y] + weight * anchor[y] * anchor[y] < 1e-100' %}
  {% set is_not_zero = 'product[y,y] + abs(total[y]) + abs(anchor[y]) > 0' %}
  {% set too_small = dbt_ols._raise(spec, [
    '`' ~ spec.y.name ~ '` has a group whose values, with their weights,'
    ~ ' are too small to square. Rescale them to above 1e-45.',
  ]) %}
  {% do return(dbt_ols._guard([(is_huge, too_large), (is_tiny ~ ' and ' ~ is_not_zero, too_small)])) %}
{% endmacro %}
