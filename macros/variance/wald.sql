{#- The t and Wald tests, and the adjustment of p-values, for the questions and a robust fit's F test. -#}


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
  {% set is_regular = 'sum{m: indicator(a[m,m] < 0)} = n_tested and ' ~ is_possible %}
  {% do return(dbt_ols._derive(swept, 'tested', {
    'f_statistic': 'case when ' ~ is_regular ~ ' then -a[y,y] / nullif(n_tested, 0) end',
  }, drop=['a', 'noise', 'floor', 'is_skipped'])) %}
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

  Ties are ranked in any order, since the extreme is over them all.
-#}
{% macro _with_adjusted(tested, adjust, family=none) %}
  {% if not adjust %}
    {% do return(dbt_ols._derive(tested, 'adjusted', {'p_adjusted': 'p_value'})) %}
  {% endif %}
  {% set partition = 'partition by ' ~ family if family else '' %}
  {% set upwards = ' over (' ~ partition ~ ' order by p_value asc nulls last)' %}
  {% set downwards = upwards | replace(' asc ', ' desc ') %}
  {% set scaled, extreme = {
    'holm': ('p_value * row_number()' ~ downwards, 'max(scaled_p)' ~ upwards),
    'bh': ('p_value * count(p_value) over (' ~ partition ~ ') / row_number()' ~ upwards, 'min(scaled_p)' ~ downwards),
  }[adjust] %}
  {% do return(dbt_ols._derive(dbt_ols._derive(tested, 'ranked', {'scaled_p': scaled}), 'adjusted', {
    'p_adjusted': 'case when p_value is not null then least(1, ' ~ extreme ~ ') end',
  })) %}
{% endmacro %}


{% macro _adjustment(verb, adjust) %}
  {% set choice = dbt_ols._choice(verb, 'adjust', adjust, ['holm', 'bh', 'none']) %}
  {% do return(none if choice == 'none' else choice) %}
{% endmacro %}
