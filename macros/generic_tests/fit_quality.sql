{% test fit_quality(model, statuses=['ok', 'perfect_fit'], min_obs=none, min_r_squared=none, max_dropped_share=none) %}
  {% set known = ['ok', 'perfect_fit', 'no_std_errors', 'collinear', 'not_converged', 'too_few_rows', 'no_rows'] %}
  {% set wanted = [statuses] if statuses is string else statuses %}
  {% if not wanted or wanted | reject('in', known) | list %}
    {% do dbt_ols._refuse('fit_quality', 'statuses', statuses, 'Choose from ' ~ known | join(', ') ~ '.') %}
  {% endif %}

  {% set conditions = ["fit_status in ('" ~ wanted | join("', '") ~ "')"] %}
  {% for argument, limit, comparison in [
    ('min_obs', min_obs, 'n_obs >= '),
    ('min_r_squared', min_r_squared, 'r_squared >= '),
    ('max_dropped_share', max_dropped_share, '1e0 * n_dropped / nullif(n_obs + n_dropped, 0) <= '),
  ] if limit is not none %}
    {% do conditions.append(comparison ~ dbt_ols._test_number('fit_quality', argument, limit)) %}
  {% endfor %}
  {{ dbt_ols._failing_rows('fit_quality', model, conditions) }}
{% endtest %}
