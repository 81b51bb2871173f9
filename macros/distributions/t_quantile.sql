{#-
  Adds the t at which P(|T| < t) = level. The level is known at compile time, so the first 40
  degrees of freedom are solved then, and looked up. The rest follow from the normal quantile:

    t = √(df (e^2h - 1)) = √(2 df e^h sinh h),   h = y² / (2 df - 1)
-#}
{% macro _with_t_quantile(frame, level, df, name) %}
  {% set solved = dbt_ols._solve_t_quantiles(level, 40) %}
  {% set series = dbt_ols._derive(frame, 'series', {
    'hill': 'pow(' ~ dbt_ols._hill_series(solved.normal, df) ~ ', 2) / (2e0 * ' ~ df ~ ' - 1)',
  }) %}
  {% set looked_up = 'item(array(' ~ solved.by_df | join(', ') ~ '), cast(' ~ df ~ ' as int))' %}
  {% do return(dbt_ols._derive(series, 'critical', {
    name: 'case when ' ~ df ~ ' <= 40 then ' ~ looked_up ~ ' else sqrt(2e0 * ' ~ df ~ ' * exp(hill) * sinh(hill)) end',
  }, drop=['hill'])) %}
{% endmacro %}


{#- Hill's expansion of y about the normal quantile z: y = z + Σ z P_k(z²) / (48 (df - 1/2)²)^k. -#}
{% macro _hill_series(z, df) %}
  {% set polynomials = [
    [-3, -1],
    [189 / 2, 36, 63 / 10, 2 / 5],
    [-18117 / 2, -6615 / 2, -6939 / 10, -6627 / 70, -814 / 105, -32 / 105],
  ] %}
  {% set terms = [dbt_ols._double_literal(z)] %}
  {% for polynomial in polynomials %}
    {% set powers = [] %}
    {% for coefficient in polynomial %}
      {% do powers.append(coefficient * z ** (2 * loop.index - 1)) %}
    {% endfor %}
    {% set numerator = dbt_ols._double_literal(powers | sum / 48 ** loop.index) %}
    {% do terms.append('{} / pow({} - 0.5e0, {})'.format(numerator, df, 2 * loop.index)) %}
  {% endfor %}
  {% do return(terms | join(' + ')) %}
{% endmacro %}
