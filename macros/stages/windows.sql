{#-
  For each value of `order_by`, the batches that make up its window: one or two, whatever its length.

  The axis is cut into blocks as long as the window (van Herk's method). A window is then the end of one
  block and the start of the next, and each of those is a running merge. Nothing is ever subtracted,
  so a batch of huge values leaves no trace once it is out of the window.

  In: a batch per group and `order_by` value, which is the last key.   Out: batches.
-#}
{% macro _window_parts(spec, batches) %}
  {% set order = batches.key_names[-1] %}
  {% set groups = batches.key_names[:-1] %}
  {% set guard = dbt_ols._guard([(dbt_ols._has_type(order, 'text'), dbt_ols._raise(spec, [
    '`' ~ spec.order.name ~ "` is text, in which '10' comes before '2'. Cast `order_by` to an integer or a date.",
  ]))]) %}
  {% set unused = ['mean', 'scale', 'size', 'rounding'] %}
  {% set batches = dbt_ols._derive(batches, 'steps', {'blank': 'null'}, drop=unused, where=guard) %}
  {% if not spec.window %}
    {% do return(dbt_ols._running_merge(batches, groups + [order ~ ' is null'], order)) %}
  {% endif %}

  {% set placed = dbt_ols._computed_once(dbt_ols._blocks(spec, batches, '_ols_' ~ order)) %}
  {% set forwards = dbt_ols._derive(placed, 'forwards', {'role': "'start'"}) %}
  {% set backwards = dbt_ols._derive(placed, 'backwards', {'role': "'source'", 'position': '-position'}) %}

  {#- An empty batch where the window opens collects the rest of the block before. -#}
  {% set empty = {'role': "'end'", 'position': '-opening', 'block': 'block - ' ~ spec.window.size} %}
  {% for name, subscript in batches.columns.items() if name not in batches.key_names %}
    {% do empty.update({name ~ ('[' ~ subscript ~ ']' if subscript else ''): 'null'}) %}
  {% endfor %}
  {% set openings = dbt_ols._derive(placed, 'openings', empty) %}
  {% set entries = dbt_ols._union([(forwards, none), (backwards, none), (openings, none)], 'entries') %}

  {#- 'end' sorts before 'source', which leaves a batch at the very opening out. -#}
  {% set merged = dbt_ols._running_merge(entries, groups + ["role = 'start'", 'block'], 'position, role') %}
  {% do return(dbt_ols._derive(merged, 'parts', keep=batches.columns, where="role <> 'source'")) %}
{% endmacro %}


{#-
  Where each batch falls.

  Out: position, on an integer axis; opening, the last position before the window; block, in the window's unit.
-#}
{% macro _blocks(spec, batches, order) %}
  {% set window = spec.window %}
  {% set is_count = window.unit == 'step' %}
  {% set wrong_kind = dbt_ols._raise(spec, [
    '`window` is ' ~ window.given ~ ', but `' ~ spec.order.name ~ '` is ', ['typeof(' ~ order ~ ')'],
    ". Use a number for an integer `order_by`, and text such as '28 days' for a date.",
  ]) %}
  {% set as_integer = 'try_cast(cast(' ~ order ~ ' as string) as bigint)' %}
  {% set position = as_integer if is_count else spec.engine.microseconds.format(order) %}
  {% set placed = dbt_ols._derive(batches, 'positions', {'position': position}, where=dbt_ols._guard([
    ('not ' ~ dbt_ols._has_type(order, 'integer' if is_count else 'time'), wrong_kind),
  ])) %}
  {% if window.unit == 'month' %}
    {% do return(dbt_ols._month_blocks(placed, window.size)) %}
  {% endif %}
  {% do return(dbt_ols._derive(placed, 'blocks', {
    'opening': 'position - ' ~ window.size,
    'block': dbt_ols._round_down('position', window.size),
  })) %}
{% endmacro %}


{#- opening and block for a window of `n_months`, whose length follows the calendar. position is in microseconds. -#}
{% macro _month_blocks(placed, n_months) %}
  {% set day = 86400000000 %}
  {% set midnight = dbt_ols._round_down('position', day) %}
  {% set date = "(date '1970-01-01' + cast(" ~ midnight ~ ' / ' ~ day ~ ' as int))' %}
  {% set dated = dbt_ols._derive(placed, 'dates', {
    'months': '12 * year(' ~ date ~ ') + month(' ~ date ~ ') - 1',
    'opening_date': 'cast(' ~ date ~ " - interval '" ~ n_months ~ "' month as date)",
  }) %}
  {% do return(dbt_ols._derive(dated, 'blocks', {
    'opening': placed.engine.microseconds.format('_ols_opening_date') ~ ' + (position - ' ~ midnight ~ ')',
    'block': dbt_ols._round_down('months', n_months),
  }, drop=['months', 'opening_date'])) %}
{% endmacro %}


{#- An integer rounded down to a multiple of `step`. `%` alone rounds towards zero. -#}
{% macro _round_down(integer, step) %}
  {% do return('({0} - ({0} % {1} + {1}) % {1})'.format(integer, step)) %}
{% endmacro %}


{#-
  Each batch merged with all before it in its partition (Welford's update, for batches):

    a[i,j] = Σ a[i,j] + weight·weight_before / (weight + weight_before) · jump[i]·jump[j]

  where jump is the batch's mean less the mean before it. Every addend is a sum of squares.
-#}
{% macro _running_merge(batches, partition, order) %}
  {% set ordering = 'partition by ' ~ partition | join(', ') ~ ' order by ' ~ order %}
  {% set so_far = ' over (' ~ ordering ~ ' rows between unbounded preceding and current row)' %}
  {% set before = ' over (' ~ ordering ~ ' rows between unbounded preceding and 1 preceding)' %}

  {% set based = dbt_ols._derive(batches, 'based', dict(dbt_ols._merged_tallies(batches, so_far), **{
    'own_weight': 'weight',
    'base[i]': batches.engine.first_not_null.format('anchor[i]') ~ so_far,
  })) %}
  {% set gaps = dbt_ols._derive(based, 'gaps', {
    'gap[i]': 'anchor[i] - base[i] + offset[i]',
    'mean[i]': 'anchor[i] + offset[i]',
  }) %}
  {% set totals = dbt_ols._derive(gaps, 'running_totals', {
    'weight_before': 'exact_sum(own_weight)' ~ before,
    'gaps_before[i]': 'coalesce(exact_sum(own_weight * gap[i])' ~ before ~ ', 0)',
    'means_before[i]': 'coalesce(exact_sum(own_weight * mean[i])' ~ before ~ ', 0)',
  }) %}

  {#- The first batch is the anchor, unless it is an outlier and zero is nearer. -#}
  {% set is_outlier = 'abs(base[i]) * weight > 4 * abs(means_before[i] + coalesce(own_weight * mean[i], 0))' %}
  {% set nearer = 'case when ' ~ is_outlier ~ ' then {zero} else {base} end' %}
  {% set anchored = dbt_ols._derive(totals, 'anchored', {
    'anchor[i]': nearer.format(zero='0e0', base='base[i]'),
    'gap[i]': nearer.format(zero='mean[i]', base='gap[i]'),
    'total_before[i]': nearer.format(zero='means_before[i]', base='gaps_before[i]'),
  }) %}
  {% set jump = '(gap[{0}] - total_before[{0}] / weight_before)' %}
  {% set jumps = jump.format('i') ~ ' * ' ~ jump.format('j') %}
  {% set addend = 'coalesce(own_weight * weight_before / weight * ' ~ jumps ~ ', 0)' %}
  {% do return(dbt_ols._derive(anchored, 'running', {
    'offset[i]': '(total_before[i] + coalesce(own_weight * gap[i], 0)) / weight',
    'a[i,j]': 'exact_sum(a[i,j] + ' ~ addend ~ ')' ~ so_far,
  }, keep=batches.columns)) %}
{% endmacro %}
