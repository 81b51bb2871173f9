{#-
  Adds the regularised incomplete beta function I(x; a, b), where x = 1 / (1 + root_odds²):

    I(x; a, b) = kernel · (1 + z) / fraction(a, b, z),   z = x / (1 - x)
    kernel     = x^a (1 - x)^b / B(a, b)

  The fraction converges fast only in the tail. Elsewhere, I(x; a, b) = 1 - I(1 - x; b, a).
  The argument is a square root so that t² cannot overflow, and 1e-100 keeps its logarithm finite.

  Spark pushes a filter on `name` down by copying each input's SQL to its every use. Unnesting
  the inputs from a list of one stops that, and lets filters on the other columns through.
-#}
{% macro _with_incomplete_beta(source, root_odds, a, b, name) -%}
  {%- set engine = dbt_ols._engine() -%}
  {%- set inputs = dbt_ols._struct(engine, {'root_odds': root_odds ~ ' + 1e-100', 'a': a, 'b': b}) -%}
  {%- set root_odds, a, b = '_ols_dist_in.root_odds', '_ols_dist_in.a', '_ols_dist_in.b' -%}
  {%- set part = '_ols_dist_kernel * (1 + _ols_dist_z) / '
    ~ dbt_ols._beta_fraction(engine, '_ols_dist_a', '_ols_dist_b', '_ols_dist_z') -%}
with _ols_dist_inputs as (
  select *, {{ engine.unnest.format(engine.list.format(inputs)) }} as _ols_dist_in
  from {{ source }}
),
_ols_dist_sides as (
  select
    *,
    {{ root_odds }} * {{ root_odds }} as _ols_dist_odds,
    {{ dbt_ols._is_beta_tail(root_odds, a, b) }} as _ols_dist_is_tail
  from _ols_dist_inputs
),
_ols_dist_parts as (
  select
    {{ engine.star_except.format('_ols_dist_in, _ols_dist_odds') }},
    if(_ols_dist_is_tail, {{ a }}, {{ b }}) as _ols_dist_a,
    if(_ols_dist_is_tail, {{ b }}, {{ a }}) as _ols_dist_b,
    if(_ols_dist_is_tail, 1 / _ols_dist_odds, _ols_dist_odds) as _ols_dist_z,
    exp({{ dbt_ols._log_beta_powers(root_odds, '_ols_dist_odds', a, b) }}
      - ({{ dbt_ols._log_beta(a, b) }})) as _ols_dist_kernel
  from _ols_dist_sides
)
select
  {{ engine.star_except.format(
    '_ols_dist_is_tail, _ols_dist_a, _ols_dist_b, _ols_dist_z, _ols_dist_kernel'
  ) }},
  abs(if(_ols_dist_is_tail, 0e0, 1e0) - {{ part }}) as {{ name }}
from _ols_dist_parts
{%- endmacro %}


{#- Where the fraction, cut off at a depth of 14, does better than its complement's. -#}
{% macro _is_beta_tail(root_odds, a, b) -%}
  {{ root_odds }} > sqrt(({{ b }} + 3) / ({{ a }} + 2))
{%- endmacro %}


{#-
  Gauss's continued fraction v(0), evaluated backwards from v(14) = a + 28:

    v(m) = a + 2m + (a + m)(m + 1 - b) z / (a + 2m + 1 + (m + 1)(a + b + m) z / v(m + 1))
-#}
{% macro _beta_fraction(engine, a, b, z) %}
  {% set depth = 14 %}
  {% set recurrence = '{a} + 2 * {m} + ({a} + {m}) * ({m} + 1 - {b}) * {z}'
    ~ '\n    / ({a} + 2 * {m} + 1 + ({m} + 1) * ({a} + {b} + {m}) * {z} / {v})' %}
  {% do return(engine.fold.format(
    list=engine.list.format(range(depth) | reverse | join('e0, ') ~ 'e0'),
    start=a ~ ' + ' ~ 2 * depth,
    state='_ols_dist_v',
    item='_ols_dist_m',
    body='\n    ' ~ recurrence.format(a=a, b=b, z=z, m='_ols_dist_m', v='_ols_dist_v'),
  )) %}
{% endmacro %}


{#- ln(x^a (1 - x)^b) = c ln(odds) - (a + b) ln(1 + min(odds, 1/odds)), with c = b or -a. -#}
{% macro _log_beta_powers(root_odds, odds, a, b) -%}
  2 * if({{ odds }} < 1, {{ b }}, -{{ a }}) * ln({{ root_odds }})
      - ({{ a }} + {{ b }}) * {{ dbt_ols._log1p_reciprocal('greatest({0}, 1 / {0})'.format(odds)) }}
{%- endmacro %}
