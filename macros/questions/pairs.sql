{#- That the fit has the category `id`, and that no other term changes with it. -#}
{% macro _category_checks(spec, id, by) %}
  {% set other = dbt_ols._record(spec, 'shares ' ~ id) %}
  {% do return([
    dbt_ols._recorded_check(spec),
    (dbt_ols._record(spec, 'levels ' ~ id) ~ " = ''", dbt_ols._raise(spec, [
      '`by` is ' ~ by ~ ', which is not a category of the fit. Its `x` has: ',
      ['array_join(' ~ dbt_ols._record_list(spec, 'predictors', 'text') ~ ", ', ')"],
      '. Name one that is in `categorical`.',
    ])),
    (dbt_ols._record(spec, 'exact') ~ " = ''", dbt_ols._raise(spec, [
      'the moments were stored by dbt_ols 0.1, which did not record their terms.'
      ~ ' Rebuild them with --full-refresh to refit.',
    ])),
    (other ~ " <> ''", dbt_ols._raise(spec, [
      'the term `', [dbt_ols._unescaped(other)], '` also reads the column of `' ~ by
        ~ '`, so it cannot stay at its mean'
      ~ ' while the level changes. Use `contrast`, with the weights that you mean.',
    ])),
  ]) %}
{% endmacro %}


{#-
  A row for each group and `pair` of levels, own and other. Adds factor[i], for their difference; at_other[i], for the
  mean at the other level; has_estimates and has_errors.
-#}
{% macro _level_pairs(spec, model, id, pairs) %}
  {#- Without an intercept the anchors are zeros, and the means follow them in mean_gap. -#}
  {% set mean = 'case when has_intercept then anchor[i] + mean_gap[i] else element_at(mean_gap, y + i) end' %}
  {% set listed = dbt_ols._derive(model, 'levels', {
    'slots': dbt_ols._record_list(spec, 'slots ' ~ id, 'int'),
    'labels': dbt_ols._record_list(spec, 'levels ' ~ id, 'text'),
    'mean[i]': mean,
    'is_absorbed': dbt_ols._record(spec, 'absorb') ~ " <> ''",
  }) %}
  {% set pair = dbt_ols._struct(spec.engine, {'own': 'n + 1', 'other': 'm'}) %}
  {% set others = 'one_to(n)' if pairs == 'all' else 'array(1)' %}
  {% set paired = dbt_ols._derive(listed, 'pairs', {
    'pair': 'explode(flatten(transform(one_to(size(slots) - 1), n -> transform(' ~ others ~ ', m -> ' ~ pair ~ '))))',
  }) %}
  {% set slotted = dbt_ols._derive(paired, 'slots', {
    'own': 'element_at(slots, pair.own)', 'other': 'element_at(slots, pair.other)'
  }) %}

  {% set has = {} %}
  {% for name, field in [('has_estimates', 'estimate'), ('has_errors', 'std_error')] %}
    {% set tests = [] %}
    {% for slot in ['own', 'other'] %}
      {% do tests.append('(entry[{}].{} is not null or {})'.format(slot, field, dbt_ols._is_baseline(slot))) %}
    {% endfor %}
    {% do has.update({name: 'coalesce(' ~ tests | join(' and ') ~ ', false)'}) %}
  {% endfor %}
  {% set centre = 'case when has_intercept then mean[i] else 0 end' %}
  {% do return(dbt_ols._derive(slotted, 'factors', dict(has, **{
    'factor[i]': 'case i when own then 1e0 when other then -1e0 else 0e0 end',
    'at_other[i]': 'case when i = y then 1e0 when array_contains(slots, i) then cast(i = other as double) - ' ~ centre
      ~ ' else mean[i] - ' ~ centre ~ ' end',
  }))) %}
{% endmacro %}


{#- Adds reference_mean, lift and lift_width. Absorbed effects have no covariance, so neither has the mean. -#}
{% macro _with_lift(tested) %}
  {% set mean = 'case when has_estimates then ' ~ dbt_ols._combination('at_other').estimate ~ ' end' %}
  {% set means = dbt_ols._derive(tested, 'means', {'reference_mean': mean}) %}
  {% set lifts = dbt_ols._derive(means, 'lifts', {'lift': dbt_ols._finite_or_null(
    'case when reference_mean > 0 then estimate / reference_mean end'
  )}) %}
  {% set sloped = dbt_ols._derive(lifts, 'gradient', {'gradient[i]': 'factor[i] - lift * at_other[i]'}) %}
  {% set width = 't_critical * ' ~ dbt_ols._combination('gradient').std_error ~ ' / reference_mean' %}
  {% set is_known = "lift is not null and std_error is not null and not is_absorbed and status <> 'no_std_errors'" %}
  {% do return(dbt_ols._derive(sloped, 'lift_widths', {
    'lift_width': 'case when ' ~ is_known ~ ' then ' ~ width ~ ' end'
  })) %}
{% endmacro %}
