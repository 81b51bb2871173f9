{#-
  At compile time: `by_df`, the quantiles for 1 to `max_df` degrees of freedom as SQL literals, and
  `normal`, their limit as a number. Each starts from the one before, which lies above it.
  B(df/2, 1/2) starts at π, and the product of two in a row is 2π / df.
-#}
{% macro _solve_t_quantiles(level, max_df) %}
  {% set pi = 3.141592653589793 %}
  {% set last = namespace(t=pi / 2 * level / (1 - level), beta=pi) %}
  {% set by_df = [] %}
  {% for df in range(1, max_df + 1) %}
    {% set last.t = dbt_ols._solve_t_quantile(level, df, 1 / (df ** 0.5 * last.beta), last.t) %}
    {% set last.beta = 2 * pi / (df * last.beta) %}
    {% do by_df.append(dbt_ols._double_literal(last.t)) %}
  {% endfor %}
  {#- 1e30 degrees of freedom stand for infinitely many. -#}
  {% set normal = dbt_ols._solve_t_quantile(level, 1e30, (2 * pi) ** -0.5, last.t) %}
  {% do return({'by_df': by_df, 'normal': normal}) %}
{% endmacro %}


{#-
  Newton's method on ln P against ln t, where P is the tail or the centre of the distribution:

    P = t · density(t) · ratio,   d ln P / d ln t = ∓2 / ratio

  `peak` is the density at 0. A step below 1e-7 leaves an error near its square.
-#}
{% macro _solve_t_quantile(level, df, peak, start) %}
  {% set e = 2.718281828459045 %}
  {% set root = namespace(t=start) %}
  {% for _ in range(50) %}
    {% set t = root.t %}
    {% set odds = t * t / df %}
    {% set density = peak * (e ** (-t * t / 2) if df > 1e20 else (1 + odds) ** (-(df + 1) / 2)) %}
    {#- The tail, as in `_with_incomplete_beta`, with a = df/2 and b = 1/2. -#}
    {% if odds > 3.5 / (df / 2 + 2) %}
      {% set ratio = dbt_ols._beta_ratio(df / 2, 0.5, 1 / odds) %}
      {% set step = (t * density * ratio / (1 - level)) ** (ratio / 2) %}
    {% else %}
      {% set ratio = dbt_ols._beta_ratio(0.5, df / 2, odds) %}
      {% set step = (level / t / density / ratio) ** (ratio / 2) %}
    {% endif %}
    {% set root.t = t * step %}
    {% if (step - 1) | abs < 1e-7 %}
      {% do return(root.t) %}
    {% endif %}
  {% endfor %}
  {% do exceptions.raise_compiler_error("dbt_ols: found no t quantile for level " ~ level ~ ".") %}
{% endmacro %}


{#- I(x; a, b) / kernel = (1 + z) / fraction: `_beta_fraction` on numbers instead of columns. -#}
{% macro _beta_ratio(a, b, z) %}
  {% set depth = 14 %}
  {% set fraction = namespace(v=a + 2 * depth) %}
  {% for m in range(depth) | reverse %}
    {% set fraction.v = a + 2 * m + (a + m) * (m + 1 - b) * z
      / (a + 2 * m + 1 + (m + 1) * (a + b + m) * z / fraction.v) %}
  {% endfor %}
  {% do return((1 + z) / fraction.v) %}
{% endmacro %}
