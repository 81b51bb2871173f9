{#-
  For each group and distance, the fit of the changes, less their cohort's mean among the controls, on being a starter.
  Starters have weight 1, a cohort's controls share the same total, and the errors are clustered by unit.

  Its one term is 0 or 1, so the fit is a difference of two means and needs no solver. With N starters:

    estimate = Σ over starters (change − the controls' mean) / N        pull = 1 / N, or −weight / N for a control
    variance = G / (G − 1) · (n − 1) / (n − 2) · Σ over units (Σ pull·e)²

  There is a row for each of the `groups` and distances, whether or not it has changes.
-#}
{% macro _event_effects(spec, changes, groups) %}
  {% do dbt_ols._stage(changes, 'unit cohort distance is_starter change base', 'event',
    "The effect is the starters' mean change less their controls'. Its error is clustered by unit."
  ) %}
  {% set by_distance = dict(changes, key_names=changes.key_names + ['distance']) %}
  {% set joined = dbt_ols._join(
    by_distance, dbt_ols._event_cohorts(by_distance), 'with_cohort', never_null=['distance', 'cohort'], is_few=true
  ) %}
  {% set scored = dbt_ols._derive(joined, 'scored', {
    'e': 'change - control_mean - if(is_starter, estimate, 0e0)',
    'pull': 'if(is_starter, 1e0, -control_weight) / n_treated',
  }) %}
  {% set units = dbt_ols._aggregate(scored, 'units', {
    'score': ('sum', 'pull * e'),
    'share': ('sum', 'pull * pull'),
    'rss': ('sum', 'abs(pull) * e * e'),
    'squares': ('sum', 'abs(pull) * (base * base + change * change)'),
    'n_obs': ('count', '*'),
    'n_treated': ('max', 'n_treated'),
    'estimate': ('max', 'estimate'),
  }, ['unit']) %}
  {% set sums = dbt_ols._aggregate(dict(units, key_names=by_distance.key_names), 'sums', {
    'meat': ('exact_sum', 'score * score'),
    'shares': ('sum', 'share'),
    'share_squares': ('sum', 'share * share'),
    'rss': ('sum', 'rss'),
    'squares': ('sum', 'squares'),
    'n_obs': ('tally', 'n_obs'),
    'n_clusters': ('count', '*'),
    'n_treated': ('max', 'n_treated'),
    'estimate': ('max', 'estimate'),
  }) %}

  {% set wanted = dbt_ols._derive(groups, 'wanted', {'distance': dbt_ols._each_distance(spec)}, keep=[]) %}
  {% set effects = dbt_ols._event_inference(spec, dbt_ols._join(wanted, sums, 'every', 'left')) %}
  {% do return(dbt_ols._gives(effects, 'distance n_treated status estimate std_error is_zero df')) %}
{% endmacro %}


{#- Each cohort with starters and controls: control_mean, control_weight, and its distance's n_treated and estimate. -#}
{% macro _event_cohorts(changes) %}
  {% set sums = dbt_ols._aggregate(changes, 'cohort_sums', {
    'n_starters': ('count', 'if(is_starter, change, null)'),
    'n_controls': ('count', 'if(is_starter, null, change)'),
    'starter_total': ('exact_sum', 'if(is_starter, change, null)'),
    'control_total': ('exact_sum', 'if(is_starter, null, change)'),
  }, ['cohort']) %}
  {% set means = dbt_ols._derive(sums, 'cohort_means', {
    'control_mean': 'control_total / n_controls', 'control_weight': 'n_starters / n_controls',
  }, where='n_starters > 0 and n_controls > 0') %}
  {% set over = dbt_ols._over_clause(changes.key_names) %}
  {% do return(dbt_ols._derive(means, 'cohorts', {
    'n_treated': 'cast(sum(n_starters)' ~ over ~ ' as bigint)',
    'estimate': 'sum(starter_total - n_starters * control_mean)' ~ over ~ ' / sum(n_starters)' ~ over,
  }, keep=['control_mean', 'control_weight'])) %}
{% endmacro %}


{#- The status, error and degrees of freedom, by the rules of a clustered fit. The distance −1 is 0 by definition. -#}
{% macro _event_inference(spec, sums) %}
  {% set bounded = dbt_ols._derive(sums, 'bounded', {
    'negligible': dbt_ols._value_rounding('squares'),
    'df': 'nullif(' ~ dbt_ols._effective_df('shares * shares / share_squares', 'n_clusters - 1') ~ ', 0)',
  }) %}
  {% set judged = dbt_ols._derive(bounded, 'judged', {'status': "case when n_obs is null then 'no_rows'
    when distance = -1 then 'ok' when n_obs = 2 then 'too_few_rows' when df is null then 'no_std_errors'
    when rss <= negligible then 'perfect_fit'
    when meat <= shares * (negligible + RESIDUAL_NOISE * rss) then 'no_std_errors' else 'ok' end"}) %}
  {% set variance = 'n_clusters / (n_clusters - 1) * (n_obs - 1) / (n_obs - 2) * meat' %}
  {% do return(dbt_ols._derive(judged, 'inference', {
    'n_treated': 'coalesce(n_treated, 0)',
    'std_error': "case when status = 'perfect_fit' then 0e0
      when status = 'ok' and distance <> -1 then sqrt(" ~ variance ~ ') end',
    'is_zero': 'estimate * estimate <= negligible',
  })) %}
{% endmacro %}
