{#- The Wald algebra, for `coefficients`, `contrast`, `compare`, `anova` and a robust fit's F test. -#}


{#-
  Adds f_statistic = slope'·covariance⁻¹·slope / n_tested. Sweeping [covariance slope; slope' 0] leaves minus that form
  in the corner. It is NULL unless `is_possible`, or if the sweep loses a term, as it does when the covariance is
  singular. floor[k] is the least variance that is more than rounding.
-#}
{% macro _with_wald_test(frame, is_possible) %}
  {% do dbt_ols._stage(frame, 'slope[k] covariance[i,j] floor[k] is_skipped[k] n_tested') %}
  {% set swept = dbt_ols._sweep(dbt_ols._derive(frame, 'wald', {
    'a[i,j]': {'y,y': '0e0', 'k,y': 'slope[k]', 'i,j': 'covariance[i,j]'},
    'noise[k]': 'PIVOT_MARGIN * ROUNDING * abs(covariance[k,k]) + floor[k]',
  })) %}
  {% set is_regular = 'sum{m: cast(a[m,m] < 0 as double)} = n_tested and ' ~ is_possible %}
  {% do return(dbt_ols._derive(swept, 'tested', {
    'f_statistic': 'case when ' ~ is_regular ~ ' then -a[y,y] / nullif(n_tested, 0) end',
  }, drop=['a', 'noise', 'floor', 'is_skipped'])) %}
{% endmacro %}


{#-
  The formulas for a linear combination of a stored fit, whose `weights` are a vector on the slopes and then the height.
  A variance that is a mere remainder of its terms' own is NULL. `is_zero` is for a perfect fit, where it is 0.
-#}
{% macro _combination(weights) %}
  {% set covariance = 'case when is_robust then covariance[i,h] else sigma * sigma * inverse[i,h] end' %}
  {% set over_used = 'sum{INDEX: case when ' ~ weights ~ '[INDEX] <> 0 then ' ~ weights ~ '[INDEX] * BODY end}' %}
  {% set inner = over_used | replace('INDEX', 'h') | replace('BODY', covariance) %}
  {% set variance = over_used | replace('INDEX', 'i') | replace('BODY', inner) %}
  {% set parts = over_used | replace('INDEX', 'i') | replace(
    'BODY', weights ~ '[i] * ' ~ covariance | replace(',h]', ',i]')
  ) %}
  {% set resolved = 'case when df is not null and variance >= CANCELLED_SHARE * ' ~ parts
    ~ ' then sqrt(abs(variance)) end' %}
  {% do return({
    'estimate': weights ~ '[y] * height + sum{m: ' ~ weights ~ '[m] * slope[m]}',
    'std_error': dbt_ols._let([('variance', variance)], resolved),
    'zero_width': 'case when tolerance > 0 then tolerance * sum{i: abs(' ~ weights
      ~ '[i]) * sqrt(abs(inverse[i,i]))} end',
  }) %}
{% endmacro %}


{#-
  A t test of each row's estimate, and the formulas for the test columns: t = estimate / std_error, and
  estimate ± t_critical·std_error. Without an error, p is 0, unless the estimate is_zero to within rounding.
-#}
{% macro _t_test(frame) %}
  {% do dbt_ols._stage(frame, 'estimate std_error is_zero df t_critical') %}
  {% set ratios = dbt_ols._derive(frame, 'ratios', {'statistic': 'estimate / nullif(std_error, 0)'}) %}
  {% set tested = dbt_ols._derive(dbt_ols._with_t_p_value(ratios, 'statistic', 'df', 'tail'), 'tested', {
    'p_value': 'case when std_error = 0 and not is_zero then 0e0 else tail end',
  }) %}
  {% do return((tested, {
    'estimate': 'estimate',
    'std_error': 'std_error',
    'statistic': 'statistic',
    'p_value': 'p_value',
    'conf_low': 'estimate - t_critical * std_error',
    'conf_high': 'estimate + t_critical * std_error',
  })) %}
{% endmacro %}


{#-
  Adds p_adjusted, over the rows with the same value of `family` that have a p_value. With r its rank among the m:

    holm   the largest (m − r + 1)·p so far      bh   the least m·p / r from here on
-#}
{% macro _with_adjusted(tested, adjust, family=none) %}
  {% if not adjust %}
    {% do return(dbt_ols._derive(tested, 'adjusted', {'p_adjusted': 'p_value'})) %}
  {% endif %}
  {% set partition = 'partition by ' ~ family if family else '' %}
  {% set upwards, downwards = [' order by p_value asc nulls last', ' order by p_value desc nulls last'] %}
  {% set scaled = {
    'holm': 'p_value * (count(p_value) over ({0}) + 1 - rank() over ({0}{1}))',
    'bh': 'p_value * count(p_value) over ({0})
      / nullif(count(p_value) over ({0}) + 1 - rank() over ({0}{2}), 0)',
  }[adjust] %}
  {% set extreme = {'holm': 'max(scaled_p) over ({0}{1})', 'bh': 'min(scaled_p) over ({0}{2})'}[adjust] %}
  {% set ranked = dbt_ols._derive(tested, 'ranked', {'scaled_p': scaled.format(partition, upwards, downwards)}) %}
  {% do return(dbt_ols._derive(ranked, 'adjusted', {
    'p_adjusted': 'case when p_value is not null then least(1, ' ~ extreme.format(partition, upwards, downwards)
      ~ ') end',
  })) %}
{% endmacro %}


{% macro _adjustment(verb, adjust) %}
  {% set choice = dbt_ols._choice(verb, 'adjust', adjust, ['holm', 'bh', 'none']) %}
  {% do return(none if choice == 'none' else choice) %}
{% endmacro %}
