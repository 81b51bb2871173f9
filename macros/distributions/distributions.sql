{#- Each macro returns a query: the rows and columns of the CTE `source`, then a DOUBLE `name`. -#}

{#- P(|T| > |t|), for T on df degrees of freedom. -#}
{% macro _with_t_p_value(source, t, df, name) -%}
  select *, ols_t_p_value({{ t }}, {{ df }}) as {{ name }} from {{ source }}
{%- endmacro %}


{#- The t at which P(|T| < t) = level. -#}
{% macro _with_t_critical(source, level, df, name) -%}
  select *, ols_t_critical({{ '%.17e' | format(level) }}, {{ df }}) as {{ name }} from {{ source }}
{%- endmacro %}


{#- P(F > f), for F on df1 and df2 degrees of freedom. -#}
{% macro _with_f_p_value(source, f, df1, df2, name) -%}
  select *, ols_f_p_value({{ f }}, {{ df1 }}, {{ df2 }}) as {{ name }} from {{ source }}
{%- endmacro %}
