{#-
  The rows with their levels' effect_N[i], and fine_N[i] and has_fine if `with_fine`; grand_mean and level_weight_1.
  `is_whole` says that the tables have every group.
-#}
{% macro _beside_effects(rows, tables, with_fine=false, is_whole=false) %}
  {% set joined = namespace(rows=rows) %}
  {% for table in tables %}
    {% set n = loop.index %}
    {% set names = ['effect_' ~ n] + (['fine_' ~ n, 'has_fine'] if with_fine else []) %}
    {% set offered = dbt_ols._only(table, names + (['grand_mean', 'level_weight_1'] if loop.first else [])) %}
    {#- After an inner join, the planner would take the rows for few, and hold them all to probe the next table. -#}
    {% set kind = 'left' if is_whole and not loop.last else 'inner' %}
    {% set joined.rows = dbt_ols._join(joined.rows, offered, 'with_effects', kind, never_null=['level_' ~ n]) %}
  {% endfor %}
  {% do return(joined.rows) %}
{% endmacro %}


{#-
  Those rows less their effects. value[i] loses the bulk, which is exact where it matters, and rest[i] the remainder.
  Adds raw[i], the value as it was, and y_gap, from the mean of y.
-#}
{% macro _take_out(spec, rows, with_fine=false) %}
  {% do dbt_ols._stage(rows, 'value[i] rest[i] effect_1[i] grand_mean') %}
  {% set has_two = spec.absorb | length == 2 %}
  {% set bulk, lost = dbt_ols._two_sum('effect_1[i]', 'effect_2[i]') if has_two else ('effect_1[i]', none) %}
  {% set fine = ['fine_1[i]', 'fine_2[i]'][:spec.absorb | length] if with_fine else [] %}
  {% do return(dbt_ols._derive(rows, 'within', {
    'raw[i]': 'value[i]',
    'y_gap': 'value[y] - grand_mean + rest[y]',
    'value[i]': 'value[i] - ' ~ bulk,
    'rest[i]': (['rest[i]', lost] + fine) | select | join(' - '),
  })) %}
{% endmacro %}


{#- Formulas for a + b, rounded, and for exactly what the rounding lost (Knuth). -#}
{% macro _two_sum(a, b) %}
  {% set total = '({0} + {1})'.format(a, b) %}
  {% do return((total, '(({0} - ({2} - ({2} - {0}))) + ({1} - ({2} - {0})))'.format(a, b, total))) %}
{% endmacro %}


{#- What `_centre` gives, from rows without their effects, and total_squares: the variation of y with them. -#}
{% macro _within_sums(spec, rows, groups) %}
  {% set w = dbt_ols._times_weight(spec) %}
  {% set gaps = dbt_ols._derive(rows, 'gaps', {'gap[i]': 'value[i] + rest[i]'}) %}
  {% set sums = dbt_ols._gap_sums(spec, gaps, dict(dict(dbt_ols._ranges(spec, 'raw'), **dbt_ols._samples(spec)), **{
    'n_again': dbt_ols._counts(spec).n_obs,
    'squares[i]': ('sum', w ~ 'raw[i] * raw[i]'),
    'y_total': ('exact_sum', w ~ 'y_gap'),
    'y_product': ('exact_sum', w ~ 'y_gap * y_gap'),
  })) %}
  {% set has_moved = 'any{i: abs(total[i])
    > sqrt(weight) * (CHANGED_SHARE * sqrt(product[i,i]) + CHANGED_FLOOR * sqrt(squares[i]))}' %}
  {% do return(dbt_ols._derive(dbt_ols._join_sums(groups, sums), 'centred', {
    'a[i,j]': 'product[i,j]',
    'scale[i]': 'product[i,i]',
    'anchor[i]': '0e0',
    'mean_gap[i]': '0e0',
    'total_squares': 'y_product - y_total * y_total / weight',
  }, drop=['total', 'product', 'n_again', 'y_total', 'y_product'],
    where=dbt_ols._same_rows(spec, ['coalesce(n_again, 0) <> n_obs', has_moved]),
  )) %}
{% endmacro %}
