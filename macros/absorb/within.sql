{#-
  The rows with their levels' effect_N[i], and fine_N[i] and has_fine if `with_fine`; and level_weight_1.
  Given `groups`, they get those groups' columns too. If `is_few`, the other groups' rows are left out.
-#}
{% macro _join_effects(rows, tables, groups=none, is_few=false, with_fine=false) %}
  {% set joined = namespace(rows=rows) %}
  {% for table in tables %}
    {% set n = loop.index %}
    {% set names = ['effect_' ~ n] + (['fine_' ~ n, 'has_fine'] if with_fine else []) %}
    {% set offered = dbt_ols._only(table, names + (['level_weight_1'] if loop.first else [])) %}
    {% set offered = dbt_ols._join(offered, groups, 'chosen', is_few=is_few) if groups and loop.first else offered %}
    {#- After an inner join, the planner would take the rows for few, and hold them all to probe the next table. -#}
    {% set kind = 'inner' if is_few or loop.last else 'left' %}
    {% set joined.rows = dbt_ols._join(joined.rows, offered, 'with_effects', kind, never_null=['level_' ~ n]) %}
  {% endfor %}
  {% do return(joined.rows) %}
{% endmacro %}


{#- Rows or levels with the columns of the `fine` tables. In a group that has none, fine_N[i] is 0, has_fine NULL. -#}
{% macro _with_fine(frame, fine) %}
  {% set joined = namespace(frame=frame) %}
  {% for table in fine %}
    {% set both = dbt_ols._join(joined.frame, table, 'with_fine', 'left', never_null=table.key_names[-1:]) %}
    {% set names = table.columns | reject('in', table.key_names + ['has_fine']) %}
    {% set joined.frame = dbt_ols._derive(both, 'filled', dbt_ols._each_column(table, names, 'coalesce({0}, 0e0)')) %}
  {% endfor %}
  {% do return(joined.frame) %}
{% endmacro %}


{#-
  Those rows less their effects. value[i] loses the bulk, which is exact where it matters, and rest[i] the remainder.
  Adds raw[i] and raw_rest: the values, and the rest of y, as they were.
-#}
{% macro _demean(spec, rows, with_fine=false) %}
  {% do dbt_ols._stage(rows, 'value[i] rest[i] effect_1[i]') %}
  {% set has_two = spec.absorb | length == 2 %}
  {% set bulk, lost = dbt_ols._two_sum('effect_1[i]', 'effect_2[i]') if has_two else ('effect_1[i]', none) %}
  {% set fine = ['fine_1[i]', 'fine_2[i]'][:spec.absorb | length] if with_fine else [] %}
  {% do return(dbt_ols._derive(rows, 'within', {
    'raw[i]': 'value[i]',
    'raw_rest': 'rest[y]',
    'value[i]': 'value[i] - ' ~ bulk,
    'rest[i]': (['rest[i]', lost] + fine) | select | join(' - '),
  })) %}
{% endmacro %}


{#- Formulas for a + b, rounded, and for exactly what the rounding lost (Knuth). -#}
{% macro _two_sum(a, b) %}
  {% set total = '({0} + {1})'.format(a, b) %}
  {% do return((total, '(({0} - ({2} - ({2} - {0}))) + ({1} - ({2} - {0})))'.format(a, b, total))) %}
{% endmacro %}


{#-
  What `_centre` gives, and total_squares, the variation of y with its effects. Here they come from the rows as they
  are, less the part of each sum that the effects explain.
-#}
{% macro _sums_less_effects(spec, rows, groups) %}
  {% set sums = dbt_ols._gap_sums(
    spec, dbt_ols._derive(rows, 'gaps', {'gap[i]': 'value[i]'}), dbt_ols._tallies_again(spec, 'value')
  ) %}
  {% set has_moved = 'any{i: abs(total[i] / weight - mean[i]) > CHANGED_FLOOR * sqrt(product[i,i] / weight)}' %}
  {% do return(dbt_ols._through_origin(groups, sums, has_moved, {
    'a[i,j]': 'product[i,j] - explained[i,j]',
    'scale[i]': 'product[i,i] + drift[i]',
    'squares[i]': 'product[i,i]',
    'total_squares': 'product[y,y] - total[y] * total[y] / weight',
  }, ['explained', 'drift'])) %}
{% endmacro %}


{#- The same from rows that have had their effects taken out. -#}
{% macro _within_sums(spec, rows, groups) %}
  {% do dbt_ols._stage(rows, 'value[i] rest[i] raw[i] grand_mean') %}
  {% set gaps = dbt_ols._derive(rows, 'gaps', {
    'gap[i]': 'value[i] + rest[i]', 'y_gap': 'raw[y] - grand_mean + raw_rest'
  }) %}
  {% set w = dbt_ols._times_weight(spec) %}
  {% set fenced = dbt_ols._barrier(gaps, 'short') %}
  {% set sums = dbt_ols._gap_sums(spec, fenced, dict(dbt_ols._tallies_again(spec, 'raw'), **{
    'squares[i]': ('sum', w ~ 'raw[i] * raw[i]'),
    'y_total': ('exact_sum', w ~ 'y_gap'),
    'y_product': ('exact_sum', w ~ 'y_gap * y_gap'),
  })) %}
  {% set has_moved = 'any{i: abs(total[i])
    > sqrt(weight) * (CHANGED_SHARE * sqrt(product[i,i]) + CHANGED_FLOOR * sqrt(squares[i]))}' %}
  {% do return(dbt_ols._through_origin(groups, sums, has_moved, {
    'a[i,j]': 'product[i,j]', 'scale[i]': 'product[i,i]', 'total_squares': 'y_product - y_total * y_total / weight',
  }, ['y_total', 'y_product'])) %}
{% endmacro %}


{% macro _tallies_again(spec, values) %}
  {% set tallies = dict(dbt_ols._ranges(spec, values), **dbt_ols._samples(spec)) %}
  {% do return(dict(tallies, n_again=dbt_ols._counts(spec).n_obs)) %}
{% endmacro %}


{#-
  `groups` with the `columns` made from a pass's `sums`, and has_changed: whether those are of other rows.
  The `spent` columns go.
-#}
{% macro _through_origin(groups, sums, has_moved, columns, spent) %}
  {% set centred = dict(columns, **{'anchor[i]': '0e0', 'mean_gap[i]': '0e0'}) %}
  {% do centred.update(dbt_ols._has_changed(has_moved)) %}
  {% do return(dbt_ols._derive(
    dbt_ols._join_sums(groups, sums), 'centred', centred, drop=['total', 'product', 'n_again'] + spent
  )) %}
{% endmacro %}
