{#- The formula for the square of half a confidence band, from a `spread`. Two-way clusters can make that negative. -#}
{% macro _band_square(spread) %}
  {% do return('case when not is_robust then abs({0}) when {0} >= 0 then {0} end'.format(spread)) %}
{% endmacro %}


{#- The formula for whether a predictor is outside its fitted range, by more than the share `slack` of the limit. -#}
{% macro _is_outside(spec, slack=none) %}
  {% set test = 'low[{0}] - value[{0}] > {1} * abs(low[{0}]) or value[{0}] - high[{0}] > {1} * abs(high[{0}])' if slack
    else 'value[{0}] < low[{0}] or value[{0}] > high[{0}]' %}
  {% set tests = [] %}
  {% for cell in dbt_ols._straight_cells(dbt_ols._with_scoring_layout(spec)) %}
    {% do tests.append(test.format(cell, slack)) %}
  {% endfor %}
  {% do return('(' ~ (tests | join(' or ') or 'false') ~ ')') %}
{% endmacro %}


{#- A frame and the formulas for the columns of `predict`. `is_outside` is the formula for an extrapolation. -#}
{% macro _prediction_columns(scored, is_outside='is_outside') %}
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
    'is_extrapolation': 'case when predicted_gap is not null then ' ~ is_outside ~ ' end',
  })) %}
{% endmacro %}


{#-
  Adds the classical diagnostics of each row, where h = w·z'(X'X)⁻¹z is its leverage:

    std_residual     e·sqrt(w / (1 − h)) / sigma      cooks_distance   std_residual²·h / ((1 − h)·rank)

  A row outside the fitted range, or with h above 1, cannot have been fitted. It has only a std_residual, with
  1 + h in place of 1 − h.
-#}
{% macro _with_diagnostics(spec, scored) %}
  {% set is_outside = dbt_ols._is_outside(spec, 'RANGE_SLACK') %}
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
