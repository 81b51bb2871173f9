{#-
  A row for each period t in which some unit starts, each `distance` h, and each starter at t or control:

    change = y at t + h − y at t − 1

  `cohort` is the place of t − 1, and `base` the unit's y there. A control is still untreated at t + max(h, 0).
  If the study is pooled, the mean of y over a phase stands for y at t + h.
-#}
{% macro _event_changes(spec, panel) %}
  {% do dbt_ols._stage(panel, 'unit place outcome is_treated precedes_start', 'event',
    "For each start t and distance h, each unit's change from t - 1 to t + h."
  ) %}
  {% set units = dbt_ols._histories(panel) %}
  {% set cohorts = dbt_ols._derive(dict(units, key_names=panel.key_names, is_rows=true), 'bases', {
    'cohort': 'each(cohorts)',
  }, drop=['cohorts']) %}
  {% set targets = dbt_ols._derive(cohorts, 'targets', {
    'base': 'item(history, cohort - skipped)', 'distance': dbt_ols._each_distance(spec),
  }) %}

  {#- `nth` is the place in the history of the first period that is wanted, and `n_periods` is their number. -#}
  {% set n_periods = 'if(distance < 0, {}, {})'.format(spec.before - 1, spec.after + 1) if spec.pooled else '1' %}
  {% set lead = 'if(distance < 0, {}, 0)'.format(-spec.before) if spec.pooled else 'distance' %}
  {% set located = dbt_ols._derive(targets, 'located', {
    'nth': 'cohort - skipped + 1 + ' ~ lead, 'n_periods': n_periods, 'is_starter': '(start = cohort + 1) is true',
  }) %}
  {% set mean = 'let{known = list{one in sublist(history, nth, n_periods) where one is not null: one}:
    if(size(known) = n_periods, sum{one in known: one} / n_periods, null)}' %}
  {% set changes = dbt_ols._derive(located, 'changes', {
    'change': 'if(nth > 0 and n_periods > 0, ' ~ (mean if spec.pooled else 'item(history, nth)') ~ ' - base, null)',
  }, keep=['unit', 'cohort', 'distance', 'is_starter', 'base'],
    where='is_starter or start is null or start >= skipped + nth + n_periods') %}
  {% do return(dbt_ols._gives(
    dbt_ols._derive(changes, 'known', where='change is not null'), 'unit cohort distance is_starter change base'
  )) %}
{% endmacro %}


{#-
  A row for each unit. Looking y up in a list takes less time and memory than joining the panel to itself.

    history   The unit's y in every period from its first to its last, or NULL;   skipped   the periods before those
    start     The place of its first treated period.
    cohorts   The places at which it is untreated, and after which some unit starts.
-#}
{% macro _histories(panel) %}
  {% set lists = dbt_ols._aggregate(panel, 'lists', {
    'places': ('list_by', 'place', 'place'),
    'outcomes': ('list_by', 'outcome', 'place'),
    'waits': ('list', 'if(precedes_start and not is_treated, place, 0)'),
    'skipped': ('min', 'place - 1'),
    'end_place': ('max', 'place'),
    'start': ('min', 'if(is_treated, place, null)'),
  }, ['unit']) %}
  {% do return(dbt_ols._derive(lists, 'histories', {
    'history': 'if(size(places) = end_place - skipped, outcomes,
      list{nth in one_to(end_place - skipped): item(outcomes, place_of(places, cast(skipped + nth as int)))})',
    'cohorts': 'list{one in waits where one > 0: one}',
  }, keep=['skipped', 'start'])) %}
{% endmacro %}


{#- The formula for a row per distance. A pooled study has −2 for the phase before, and 0 for that after. -#}
{% macro _each_distance(spec) %}
  {% set distances = [-2, 0] if spec.pooled else range(-spec.before, spec.after + 1) %}
  {% do return('each(array(' ~ distances | join(', ') ~ '))') %}
{% endmacro %}
