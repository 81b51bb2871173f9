{#-
  Each macro returns a query: the rows and columns of the CTE `source`, then a DOUBLE `name`.
  t, f and the degrees of freedom name columns of `source`. The latter hold whole numbers from 1.
-#}

{#- P(|T| > |t|) = I(1 / (1 + t²/df); df/2, 1/2). -#}
{% macro _with_t_p_value(source, t, df, name) %}
  {% if dbt_ols._distribution_route() == 'python' %}
    {% do return(dbt_ols._with_udf(source, 'ols_t_p_value', [t, df], name)) %}
  {% endif %}
  {% set root_odds = 'abs({}) / sqrt({})'.format(t, df) %}
  {% do return(dbt_ols._with_incomplete_beta(source, root_odds, df ~ ' / 2e0', '0.5e0', name)) %}
{% endmacro %}


{#- P(F > f) = I(1 / (1 + f df1/df2); df2/2, df1/2). -#}
{% macro _with_f_p_value(source, f, df1, df2, name) %}
  {% if dbt_ols._distribution_route() == 'python' %}
    {% do return(dbt_ols._with_udf(source, 'ols_f_p_value', [f, df1, df2], name)) %}
  {% endif %}
  {% set root_odds = 'sqrt({}) * sqrt({} / {})'.format(f, df1, df2) %}
  {% do return(
    dbt_ols._with_incomplete_beta(source, root_odds, df2 ~ ' / 2e0', df1 ~ ' / 2e0', name)
  ) %}
{% endmacro %}


{#- The t at which P(|T| < t) = level. `level` is a number, not a column. -#}
{% macro _with_t_critical(source, level, df, name) %}
  {% if dbt_ols._distribution_route() == 'python' %}
    {% set arguments = [dbt_ols._double_literal(level), df] %}
    {% do return(dbt_ols._with_udf(source, 'ols_t_critical', arguments, name)) %}
  {% endif %}
  {% do return(dbt_ols._with_t_quantile(source, level, df, name)) %}
{% endmacro %}


{% macro _with_udf(source, udf, arguments, name) -%}
  select *, {{ udf }}({{ arguments | join(', ') }}) as {{ name }} from {{ source }}
{%- endmacro %}
