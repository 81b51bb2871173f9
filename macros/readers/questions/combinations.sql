{#-
  Every question but `anova` is a combination: base·height + Σ weight[k]·slope[k], with a row for each that is asked.
-#}


{#- Adds the combination's `estimate`, or another `name`. It is NULL unless it is estimable. -#}
{% macro _with_estimate(frame, name='estimate', height='height') %}
  {% do dbt_ols._stage(frame, 'base weight[k] height slope[k]') %}
  {% do return(dbt_ols._derive(frame, name, {
    name: 'case when ' ~ dbt_ols._is_estimable() ~ ' then base * ' ~ height ~ ' + sum{m: weight[m] * slope[m]} end',
  })) %}
{% endmacro %}


{#-
  Adds the combination's `variance`, and `used`, the slots that it weights. Most weights are 0, and are skipped.
  A variance that is a mere remainder of its terms' own is unknown.
-#}
{% macro _with_variance(frame) %}
  {% do dbt_ols._stage(frame, 'base weight[k] scale form[i,j]') %}
  {% set used = dbt_ols._derive(frame, 'used', {'used': 'list{m where weight[m] <> 0: m}'}) %}
  {% set row = '2 * base * form[m,y] + sum{n in used: weight[n] * form[n,m]}' %}
  {% set summed = dbt_ols._derive(used, 'sums', {
    'own_variance': 'scale * (base * base * form[y,y] + sum{m in used: weight[m] * weight[m] * form[m,m]})',
    'variance': 'scale * (base * base * form[y,y] + sum{m in used: weight[m] * (' ~ row ~ ')})',
  }) %}
  {% do return(dbt_ols._derive(summed, 'variance', {
    'variance': 'case when variance >= CANCELLED_SHARE * own_variance then abs(variance) end',
  })) %}
{% endmacro %}


{#-
  The combination's t test, as `_t_test` gives it, with `df` redefined as the test's. That is the fewest among the terms
  that it weights, or the formula `fewest_df`. In a perfect fit, an estimate is_zero if rounding could have made it.
-#}
{% macro _test_combination(frame, level, fewest_df='min{m in used: own_df[m]}') %}
  {% set reach = 'abs(base) * sqrt(abs(inverse[y,y])) + sum{m in used: abs(weight[m]) * sqrt(abs(inverse[m,m]))}' %}
  {% set judged = dbt_ols._derive(dbt_ols._with_variance(dbt_ols._with_estimate(frame)), 'freedom', {
    'band_df': dbt_ols._band_df(),
    'df': 'nullif(coalesce(' ~ fewest_df ~ ', df), 0)',
    'is_zero': 'if(tolerance > 0, abs(estimate) <= tolerance * (' ~ reach ~ '), estimate = 0)',
  }) %}
  {% set errors = dbt_ols._derive(judged, 'errors', {
    'std_error': 'case when estimate is not null and df is not null then sqrt(variance) end',
  }) %}
  {% do return(dbt_ols._t_test(dbt_ols._with_t_critical(errors, level, 'df', 't_critical'))) %}
{% endmacro %}
