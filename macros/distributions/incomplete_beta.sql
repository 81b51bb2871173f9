{#-
  Adds the regularised incomplete beta function I(x; a, b), where x = 1 / (1 + root_odds²):

    I(x; a, b) = kernel · (1 + z) / fraction(a, b, z),   z = x / (1 - x)
    kernel     = x^a (1 - x)^b / B(a, b)

  The fraction converges fast only in the tail. Elsewhere, I(x; a, b) = 1 - I(1 - x; b, a).
  The argument is a square root so that t² cannot overflow, and 1e-100 keeps its logarithm finite.
  Odds beyond 1e200 matter only through that logarithm.
-#}
{% macro _with_incomplete_beta(frame, root_odds, a, b, name, depth=14) %}
  {% do dbt_ols._stage(
    frame, '', comment='The p-value is an incomplete beta function: a kernel over a continued fraction.'
  ) %}
  {% set given = dbt_ols._derive_once(frame, 'beta_inputs', {
    'root_odds': root_odds ~ ' + 1e-100', 'shape_a': 'nullif(' ~ a ~ ', 0)', 'shape_b': 'nullif(' ~ b ~ ', 0)',
  }) %}
  {% set sides = dbt_ols._derive(given, 'beta_sides', {
    'odds': 'pow(least(root_odds, 1e100), 2)',
    'is_tail': 'root_odds > sqrt((shape_b + 3) / (shape_a + 2))',
  }) %}

  {#- ln(x^a (1 - x)^b) = c ln(odds) - (a + b) ln(1 + min(odds, 1/odds)), with c = b or -a. -#}
  {% set log_powers = '2 * if(odds < 1, shape_b, -shape_a) * ln(root_odds)
    - (shape_a + shape_b) * ' ~ dbt_ols._log1p_reciprocal('greatest(odds, 1 / odds)') %}
  {% set parts = dbt_ols._derive(sides, 'beta_parts', {
    'beta_a': 'if(is_tail, shape_a, shape_b)',
    'beta_b': 'if(is_tail, shape_b, shape_a)',
    'beta_z': 'if(is_tail, 1 / odds, odds)',
    'kernel': 'exp_or_zero(' ~ log_powers ~ ' - (' ~ dbt_ols._log_beta('shape_a', 'shape_b') ~ '))',
  }, drop=['root_odds', 'shape_a', 'shape_b', 'odds']) %}
  {% do return(dbt_ols._derive(parts, 'beta', {
    name: 'abs(if(is_tail, 0e0, 1e0) - kernel * (1 + beta_z) / ' ~ dbt_ols._beta_fraction(depth) ~ ')',
  }, drop=['is_tail', 'beta_a', 'beta_b', 'beta_z', 'kernel'])) %}
{% endmacro %}


{#-
  Gauss's continued fraction v(0), evaluated backwards from v(depth) = a + 2·depth:

    v(m) = a + 2m + (a + m)(m + 1 - b) z / (a + 2m + 1 + (m + 1)(a + b + m) z / v(m + 1))
-#}
{% macro _beta_fraction(depth) %}
  {% set steps = 'array(' ~ range(depth) | reverse | join('e0, ') ~ 'e0)' %}
  {% do return('fold{below = beta_a + ' ~ 2 * depth ~ 'e0, m in ' ~ steps ~ ': beta_a + 2 * m
    + (beta_a + m) * (m + 1 - beta_b) * beta_z
    / (beta_a + 2 * m + 1 + (m + 1) * (beta_a + beta_b + m) * beta_z / below)}') %}
{% endmacro %}
