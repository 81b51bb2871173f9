{#-
  A row for each period t in which some unit starts, each `distance` h, and each starter at t or control:

    change = y at t + h − y at t − 1

  `cohort` is the place of t − 1, and `base` the unit's y there. A control is still untreated at t + max(h, 0).
  If the study is pooled, the mean of y over a phase stands for y at t + h. See `_event_distances`.
-#}
{% macro _event_changes(spec, panel) %}
  {% do dbt_ols._stage(panel, 'unit place outcome is_treated is_starter precedes_start', 'event',
    "For each start t and distance h, each unit's change from t - 1 to t + h."
  ) %}
  {% set bases = dbt_ols._derive(dict(panel, is_rows=true), 'bases', {
    'cohort': 'place', 'base': 'outcome', 'step': 'each(one_to(' ~ (spec.before + spec.after + 1) ~ '))',
  }, keep=['unit', 'is_starter'], where='precedes_start and not is_treated') %}
  {% set targets = dbt_ols._derive(bases, 'targets', {
    'distance': 'step - ' ~ (spec.before + 1), 'place': 'cohort + step - ' ~ spec.before,
  }, drop=['step']) %}
  {% set later = dbt_ols._only(dict(panel, key_names=panel.key_names + ['unit', 'place']), ['outcome', 'is_treated']) %}
  {% set paired = dbt_ols._join(targets, later, 'paired', never_null=['unit', 'place']) %}
  {% set changes = dbt_ols._derive(paired, 'changes', {'change': 'outcome - base'}, keep=[
    'unit', 'cohort', 'distance', 'is_starter', 'base',
  ], where='is_starter or not is_treated') %}
  {% do return(dbt_ols._gives(
    dbt_ols._pooled_changes(spec, changes) if spec.pooled else changes, 'unit cohort distance is_starter change base'
  )) %}
{% endmacro %}


{#- The mean change over each phase, for the units that have all its periods. -#}
{% macro _pooled_changes(spec, changes) %}
  {% set phases = dbt_ols._derive(changes, 'phases', {'distance': 'if(distance < 0, -2, 0)'}, where='distance <> -1') %}
  {% set sums = dbt_ols._aggregate(phases, 'phase_sums', {
    'total': ('sum', 'change'), 'n_periods': ('count', '*'), 'base': ('any', 'base'),
  }, ['unit', 'cohort', 'distance', 'is_starter']) %}
  {% set is_whole = 'n_periods = if(distance < 0, {}, {})'.format(spec.before - 1, spec.after + 1) %}
  {% do return(dbt_ols._derive(
    dict(sums, key_names=changes.key_names), 'phase_means', {'change': 'total / n_periods'}, where=is_whole
  )) %}
{% endmacro %}


{#- The distances that get a row. A pooled study has −2 for the phase before, and 0 for the phase after. -#}
{% macro _event_distances(spec) %}
  {% do return([-2, 0] if spec.pooled else range(-spec.before, spec.after + 1) | list) %}
{% endmacro %}
