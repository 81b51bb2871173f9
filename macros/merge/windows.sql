{#- The sums of each group's window, for each value of the last key, from the `sums` of each value alone. -#}
{% macro _over_windows(spec, sums) %}
  {% set kept = dbt_ols._merged_tallies(spec) | map('replace', '[k]', '') | list + ['anchor', 'mean_gap', 'a'] %}
  {% set batches = dbt_ols._only(dbt_ols._centre(sums), kept) %}
  {% do return(dbt_ols._from_pairs(dbt_ols._window_sums(spec, dbt_ols._as_pairs(batches), kept), batches)) %}
{% endmacro %}


{#-
  For each value of the last key, the sums of its window, in a time that does not depend on its length.

  The axis is cut into blocks as long as the window (van Herk's method). A window is then the end of one
  block and the start of the next, and each of those is a running merge. Nothing is ever subtracted,
  so a batch of huge values leaves no trace once it is out of the window.
-#}
{% macro _window_sums(spec, batches, kept) %}
  {% do dbt_ols._stage(batches, 'anchor[i] mean_gap[i] a[i,j]', 'window',
    "A window is the end of one block of the axis and the start of the next. Each is a running merge."
  ) %}
  {% set order = batches.key_names[-1] %}
  {% set columns = dict(dbt_ols._blanks(batches), kind='time_kind(' ~ order ~ ')') %}
  {% set guard = dbt_ols._guard([dbt_ols._not_text(spec, batches, order, spec.runs_over.name)]) %}
  {% set steps = dbt_ols._derive(batches, 'steps', columns, keep=kept, where=guard) %}
  {% if not spec.window %}
    {% set whole = dbt_ols._derive(steps, 'places', {
      'place': order, 'block': order ~ ' is null',
    }) %}
    {% do return(dbt_ols._merge_one(spec, dbt_ols._running_merge(spec, whole, kept))) %}
  {% endif %}

  {% set placed = dbt_ols._blocks(spec, steps, order) %}
  {% set ends = dbt_ols._join(dbt_ols._running_merge(spec, placed, kept), dbt_ols._window_starts(placed), 'ends') %}
  {% set backwards = dbt_ols._running_merge(spec, dbt_ols._derive(placed, 'reversed', {'place': '-place'}), kept) %}
  {% set early = {'start': '-place'} %}
  {% for cell in dbt_ols._each_column(backwards, kept, '{0}') %}
    {% do early.update({'early_' ~ cell: cell}) %}
  {% endfor %}
  {% set starts = dbt_ols._derive(backwards, 'early', early, keep=[], drop=[order]) %}
  {% do return(dbt_ols._merge_two(spec, dbt_ols._join(
    ends, dict(starts, key_names=batches.key_names[:-1] + ['start']), 'parts', 'left', never_null=['start']
  ))) %}
{% endmacro %}


{#- The keys and `start`: the place of the window's first batch in the block before, or NULL if it has none there. -#}
{% macro _window_starts(placed) %}
  {% set doubled = dbt_ols._derive(placed, 'doubled', {'is_batch': 'each(array(true, false))'}) %}
  {% set marks = dbt_ols._derive(doubled, 'marks', {
    'place': 'if(is_batch, place, opening + 1)', 'block': 'if(is_batch, block, block - 1)',
  }, keep=['is_batch']) %}
  {% set partition = (placed.key_names[:-1] + ['block']) | join(', ') %}
  {% set found = dbt_ols._derive(marks, 'nearest', {
    'start': 'min(if(is_batch, place, null)) over (partition by ' ~ partition ~ ' order by place desc)'
  }) %}
  {% do return(dbt_ols._derive(found, 'starts', keep=['start'], where='not is_batch')) %}
{% endmacro %}


{#-
  Where each batch falls: its place on an integer axis; opening, the last place before its window; and its block.
  Days and months follow the calendar, which for a time with a zone is that of the connection.
-#}
{% macro _blocks(spec, batches, order) %}
  {% set window = spec.window %}
  {% set placed = dbt_ols._with_place(spec, batches, order, spec.runs_over.name, 'window') %}
  {% if window.unit in ['step', 'second'] %}
    {% set length = window.size * (1000000 if window.unit == 'second' else 1) %}
    {% do return(dbt_ols._derive(placed, 'blocks', {
      'opening': 'place - ' ~ length, 'block': dbt_ols._whole_times('place', length)
    })) %}
  {% endif %}

  {% set dated = dbt_ols._derive(placed, 'dates', {
    'local_date': "if(kind = 'z', cast(from_zoned_micros(place) as date), cast(from_micros(place) as date))",
  }) %}
  {% set count = 'months_since_0(local_date)' if window.unit == 'month' else 'days_since_1970(local_date)' %}
  {% do return(dbt_ols._derive(dated, 'blocks', {
    'opening': dbt_ols._calendar_step('place', "kind = 'z'", '-', window),
    'block': dbt_ols._whole_times(count, window.size),
  })) %}
{% endmacro %}


{#-
  Adds `place`: the column `order`, which the user calls `name`, as an integer or in microseconds. Its kind must be
  that of the span in `spec[argument]`.
-#}
{% macro _with_place(spec, frame, order, name, argument) %}
  {% set span = spec[argument] %}
  {% set wrong_kind = dbt_ols._raise(spec, [
    '`' ~ argument ~ '` is ' ~ span.given ~ ', but `' ~ name ~ '` is ', ['type_name(' ~ order ~ ')'],
    ". Use a number for an integer `order_by`, and text such as '28 days' for a date.",
  ]) %}
  {% set place, is_wrong = ('coalesce(from_integer({0}), cast(cast({0} as string) as bigint))', 'not is_integer({0})')
    if span.unit == 'step' else ('micros({0})', "time_kind({0}) = 'n'") %}
  {% do return(dbt_ols._derive(
    frame, 'places', {'place': place.format(order)}, where=dbt_ols._guard([(is_wrong.format(order), wrong_kind)])
  )) %}
{% endmacro %}


{#- The formula for `micros` plus or minus a `span` of days or months, in microseconds again. -#}
{% macro _calendar_step(micros, is_zoned, sign, span) %}
  {% set step = "{} interval '{}' {}".format(sign, span.size, span.unit) %}
  {% do return('if({0}, to_zoned_micros(from_zoned_micros({1}) {2}), to_micros(from_micros({1}) {2}))'.format(
    is_zoned, micros, step
  )) %}
{% endmacro %}


{#- How many times `step` goes into an integer, rounded down. Division alone rounds towards zero. -#}
{% macro _whole_times(integer, step) %}
  {% do return('div({0} - ({0} % {1} + {1}) % {1}, {1})'.format(integer, step)) %}
{% endmacro %}


{#-
  Each batch merged with all before it in its group's block (Welford's update, for batches):

    a[i,j] = Σ a[i,j] + weight·weight_before / (weight + weight_before) · jump[i]·jump[j]

  where jump is the batch's mean less the mean before it. Every addend is a sum of squares.
-#}
{% macro _running_merge(spec, batches, kept) %}
  {% set groups = batches.key_names[:-1] %}
  {% set ordering = 'partition by ' ~ (groups + ['block']) | join(', ') ~ ' order by place asc' %}
  {% set so_far = ' over (' ~ ordering ~ ' rows between unbounded preceding and current row)' %}
  {% set before = ' over (' ~ ordering ~ ' rows between unbounded preceding and 1 preceding)' %}

  {#- Each block's first batch comes from a join, since every step with a window sorts the rows again.
    A batch whose place is NULL is alone in its block, and is its own base. -#}
  {% set bases = dbt_ols._aggregate(dict(batches, key_names=groups), 'bases', {
    'base[i]': ('min_by', 'anchor[i]', 'case when weight > 0 then place end'),
  }, ['block']) %}
  {% set based = dbt_ols._join(batches, bases, 'based') %}
  {% set gaps = dbt_ols._derive(based, 'gaps', {
    'base[i]': 'coalesce(base[i], anchor[i])',
    'gap[i]': 'anchor[i] - coalesce(base[i], anchor[i]) + mean_gap[i]',
    'mean[i]': 'anchor[i] + mean_gap[i]',
  }) %}
  {% set running = {
    'weight_before': 'running_sum(weight)' ~ before,
    'gaps_before[i]': 'coalesce(running_sum(weight * gap[i])' ~ before ~ ', 0)',
    'means_before[i]': 'coalesce(running_sum(weight * mean[i])' ~ before ~ ', 0)',
  } %}
  {% for target, aggregate in dbt_ols._merged_tallies(spec).items() if target != 'weight' %}
    {% do running.update({target: aggregate[0] | replace('tally', 'sum') ~ '(' ~ target ~ ')' ~ so_far}) %}
  {% endfor %}
  {% set totals = dbt_ols._derive(dbt_ols._derive(gaps, 'running_totals', running), 'weights', {
    'own_weight': 'weight', 'weight': 'coalesce(weight_before + weight, weight_before, weight)',
  }) %}

  {#- The first batch is the anchor, unless it is an outlier and zero is nearer. -#}
  {% set is_outlier = 'abs(base[i]) * weight > 4 * abs(means_before[i] + coalesce(own_weight * mean[i], 0))' %}
  {% set nearer = 'case when ' ~ is_outlier ~ ' then {0} else {1} end' %}
  {% set anchored = dbt_ols._derive(totals, 'anchored', {
    'anchor[i]': nearer.format('0e0', 'base[i]'),
    'gap[i]': nearer.format('mean[i]', 'gap[i]'),
    'total_before[i]': nearer.format('means_before[i]', 'gaps_before[i]'),
  }) %}
  {% set jump = '(gap[{0}] - total_before[{0}] / weight_before)' %}
  {% set addend = 'coalesce(own_weight * weight_before / weight * ' ~ jump.format('i') ~ ' * ' ~ jump.format('j')
    ~ ', 0)' %}
  {% do return(dbt_ols._derive(anchored, 'running', {
    'mean_gap[i]': '(total_before[i] + coalesce(own_weight * gap[i], 0)) / weight',
    'a[i,j]': 'running_sum(a[i,j] + ' ~ addend ~ ')' ~ so_far,
  }, keep=kept + ['place'])) %}
{% endmacro %}
