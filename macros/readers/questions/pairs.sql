{#-
  A row for each pair of levels of a `category`, whose slots are own and other, with the weights of their difference.
  at_other[k] has the weights of the average at the other level, which is other_mean. `settings` hold for both.
-#}
{% macro _level_pairs(model, category, pairs, settings) %}
  {% set listed = dbt_ols._derive(model, 'slots', {'slots': dbt_ols._level_slots(category)}) %}
  {% set others = dbt_ols._derive(listed, 'others', {
    'other': 'each(sublist(slots, 1, size(slots) - 1))' if pairs == 'all' else 'item(slots, 1)',
  }) %}
  {% set at_other = dbt_ols._weights_at(others, [dbt_ols._level_setting('other')] + settings) %}
  {% set paired = dbt_ols._derive(dbt_ols._with_estimate(at_other, 'other_mean'), 'pairs', {
    'own': 'each(sublist(slots, place_of(slots, other) + 1, size(slots)))', 'at_other': 'weight',
  }) %}
  {% set differences = dbt_ols._weights_of_change(
    dbt_ols._as_arrays(paired, 'n_slots', 'at_other[k]'),
    [('part[own]', 'indicator(k = own) - indicator(k = other)')] + settings,
  ) %}
  {% do return(dbt_ols._gives(differences, 'own other other_mean at_other[k] base weight[k]')) %}
{% endmacro %}


{#-
  A frame, and the formulas for lift, lift_low and lift_high. Where y is a logarithm to the base b, the lift is
  b^estimate − 1, and its interval is the estimate's. Otherwise it is estimate / other_mean, with the delta method's
  interval from the gradient (difference − lift·at_other) / other_mean. Under `absorb`, that mean has no variance.
-#}
{% macro _with_lift(tested, scale) %}
  {% do dbt_ols._stage(tested, 'estimate std_error t_critical other_mean at_other[k] weight[k]') %}
  {% set ratios = dbt_ols._derive(tested, 'ratios', {
    'ratio': dbt_ols._finite_or_null('case when other_mean > 0 then estimate / other_mean end'),
    'log_unit': {'linear': 'cast(null as double)', 'log': 'coalesce(ln(log_base), 1e0)'}.get(scale, 'ln(log_base)'),
  }) %}
  {% set gradient = dbt_ols._with_variance(dbt_ols._derive(ratios, 'gradient', {
    'base': '-ratio', 'weight[k]': 'weight[k] - ratio * at_other[k]',
  })) %}
  {% set has_interval = 'ratio is not null and std_error is not null and band_df is not null and not is_absorbed' %}
  {% set lifts = dbt_ols._derive(gradient, 'lifts', {
    'ratio_width': 'case when ' ~ has_interval ~ ' then t_critical * sqrt(variance) / other_mean end',
    'log_lift': 'log_unit * estimate',
    'log_width': 'log_unit * t_critical * std_error',
  }) %}

  {% set columns = {} %}
  {% for name, side in {'lift': '', 'lift_low': ' - {}_width', 'lift_high': ' + {}_width'}.items() %}
    {% do columns.update({name: 'if(log_unit is null, {}, {})'.format(
      'ratio' ~ side.format('ratio'), dbt_ols._exp_less_one('(log_lift' ~ side.format('log') ~ ')')
    )}) %}
  {% endfor %}
  {% do return((lifts, columns)) %}
{% endmacro %}


{#- The formula for eˣ − 1, which keeps its digits near 0. It is NULL where it would overflow. -#}
{% macro _exp_less_one(x) %}
  {% do return('case when {0} < -700 then -1e0 when {0} < 700 then 2 * exp({0} / 2) * sinh({0} / 2) end'.format(x)) %}
{% endmacro %}
