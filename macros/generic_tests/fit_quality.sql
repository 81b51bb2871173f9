{% test fit_quality(model, statuses=['ok', 'perfect_fit'], min_obs=none, min_r_squared=none, max_dropped_share=none) %}
  {% set known = ['ok', 'perfect_fit', 'collinear', 'too_few_rows', 'no_rows'] %}
  {% set wanted = [statuses] if statuses is string else statuses %}
  {% if not wanted or wanted | reject('in', known) | list %}
    {% do dbt_ols._refuse('fit_quality', 'statuses', statuses, 'Choose from ' ~ known | join(', ') ~ '.') %}
  {% endif %}
  {{ dbt_ols._failing_rows(model, [
    "fit_status in ('" ~ wanted | join("', '") ~ "')",
    'n_obs >= ' ~ dbt_ols._test_number('fit_quality', 'min_obs', min_obs) if min_obs is not none,
    'r_squared >= ' ~ dbt_ols._test_number('fit_quality', 'min_r_squared', min_r_squared) if min_r_squared is not none,
    'n_dropped / nullif(n_obs + n_dropped, 0) <= ' ~ dbt_ols._test_number('fit_quality', 'max_dropped_share', max_dropped_share)
      if max_dropped_share is not none,
  ]) }}
{% endtest %}
