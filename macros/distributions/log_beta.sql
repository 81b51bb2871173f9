{#-
  ln B(a, b) from Lanczos's Γ(v) = √(2π) (v + 6.5)^(v - 1/2) e^-(v + 6.5) L(v). Few engines have
  lgamma, and a difference of two would lose six digits at a = 5e8, so the large parts are
  cancelled on paper. With A = a + 6.5, B = b + 6.5 and S = a + b + 6.5:

    ln B(a, b) = ln(√(2π / B) L(a) L(b) / L(a + b)) - 6.5 - (a - 1/2) ln(1 + b/A) - b ln(S/B)
-#}
{% macro _log_beta(a, b) -%}
  ln(sqrt(2 * pi() / ({{ b }} + 6.5e0))
        * {{ dbt_ols._lanczos_sum(a) }}
        * {{ dbt_ols._lanczos_sum(b) }}
        / {{ dbt_ols._lanczos_sum(a ~ ' + ' ~ b) }}) - 6.5e0
      - ({{ a }} - 0.5e0) * {{ dbt_ols._log1p_reciprocal('({} + 6.5e0) / {}'.format(a, b)) }}
      - {{ b }} * ln(1 + {{ a }} / ({{ b }} + 6.5e0))
{%- endmacro %}


{#- L(v) = c + Σ c(k) / (v + k), with Godfrey's coefficients for g = 7. -#}
{% macro _lanczos_sum(v) %}
  {% set terms = ['0.99999999999980993e0'] %}
  {% for coefficient in [
    '676.5203681218851e0', '-1259.1392167224028e0', '771.32342877765313e0', '-176.61502916214059e0',
    '12.507343278686905e0', '-0.13857109526572012e0', '9.9843695780195716e-6', '1.5056327351493116e-7',
  ] %}
    {% do terms.append('{} / ({} + {})'.format(coefficient, v, loop.index0)) %}
  {% endfor %}
  {% do return('(' ~ terms | join(' + ') ~ ')') %}
{% endmacro %}


{#- ln(1 + 1/v) = 2 atanh(1 / (1 + 2v)), which keeps its digits at large v. -#}
{% macro _log1p_reciprocal(v) -%}
  2 * atanh(1 / (1 + 2 * {{ v }}))
{%- endmacro %}
