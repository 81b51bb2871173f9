{#- The formula for the square of half a confidence band, from a `spread`. Two-way clusters can make that negative. -#}
{% macro _band_square(spread) %}
  {% do return('case when not is_robust then abs({0}) when {0} >= 0 then {0} end'.format(spread)) %}
{% endmacro %}


{#- A frame and the formulas for the columns of `predict`. -#}
{% macro _prediction_columns(scored) %}
  {% set squared = dbt_ols._derive(scored, 'squared', {'band': dbt_ols._band_square('spread')}) %}
  {% set banded = dbt_ols._derive(squared, 'banded', {
    'predicted': 'anchor[y] + predicted_gap',
    'conf_width': 'case when band <= LARGEST_DOUBLE then sqrt(band) end',
    'pred_width': 'case when band + noise <= LARGEST_DOUBLE then sqrt(band + noise) end',
  }) %}
  {% do return((banded, {
    'predicted': 'predicted',
    'conf_low': 'predicted - conf_width',
    'conf_high': 'predicted + conf_width',
    'pred_low': 'predicted - pred_width',
    'pred_high': 'predicted + pred_width',
    'is_extrapolation': 'case when predicted_gap is not null then any{m: value[m] < low[m] or value[m] > high[m]} end',
  })) %}
{% endmacro %}


{#-
  Adds the classical diagnostics of each row, where h = w·z'(X'X)⁻¹z is its leverage:

    std_residual     e·sqrt(w / (1 − h)) / sigma      cooks_distance   std_residual²·h / ((1 − h)·rank)

  A row outside the fitted range, or with h above 1, cannot have been fitted. It has only a std_residual, with
  1 + h in place of 1 − h.
-#}
{% macro _with_diagnostics(scored) %}
  {% set is_outside = 'any{m: low[m] - value[m] > RANGE_SLACK * abs(low[m])
    or value[m] - high[m] > RANGE_SLACK * abs(high[m])}' %}
  {#- `0 * e` blanks the leverage of a row that has no residual. -#}
  {% set reached = dbt_ols._derive(scored, 'reach', {'hat': dbt_ols._finite_or_null('abs(w * spread) + 0 * e')}) %}
  {% set judged = dbt_ols._derive(reached, 'leverages', {
    'leverage': 'case when not (' ~ is_outside ~ ' or hat > 1 + least_slack) then hat end',
  }) %}
  {% set slack = 'case when leverage is null then 1 + hat when 1 - hat > least_slack then 1 - hat end' %}
  {% set standardised = dbt_ols._derive(judged, 'standardised', {
    'std_residual': dbt_ols._finite_or_null('e * sqrt(w / ' ~ slack ~ ') / nullif(sigma, 0)'),
  }) %}
  {% do return(dbt_ols._derive(standardised, 'influence', {
    'cooks_distance': dbt_ols._finite_or_null(
      'std_residual * std_residual * leverage / nullif((1 - leverage) * rank, 0)'
    ),
  })) %}
{% endmacro %}
