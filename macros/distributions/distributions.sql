{#-
  Each macro adds the DOUBLE column `name` to a frame. t, f and the degrees of freedom are formulas.
  The latter are whole numbers from 1.
-#}

{#- P(|T| > |t|) = I(1 / (1 + t²/df); df/2, 1/2). -#}
{% macro _with_t_p_value(frame, t, df, name) %}
  {% if dbt_ols._distribution_route() == 'python' %}
    {% do return(dbt_ols._derive(frame, 't_tail', {name: 'ols_t_p_value({}, {})'.format(t, df)})) %}
  {% endif %}
  {% do return(dbt_ols._with_incomplete_beta(
    frame, 'abs({}) / sqrt({})'.format(t, df), df ~ ' / 2e0', '0.5e0', name
  )) %}
{% endmacro %}


{#- P(F > f) = I(1 / (1 + f df1/df2); df2/2, df1/2). -#}
{% macro _with_f_p_value(frame, f, df1, df2, name) %}
  {% if dbt_ols._distribution_route() == 'python' %}
    {% set call = 'ols_f_p_value({}, {}, {})'.format(f, df1, df2) %}
    {% do return(dbt_ols._derive(frame, 'tested', {name: call})) %}
  {% endif %}
  {% set root_odds = 'sqrt({}) * sqrt({} / {})'.format(f, df1, df2) %}
  {% do return(dbt_ols._with_incomplete_beta(frame, root_odds, df2 ~ ' / 2e0', df1 ~ ' / 2e0', name, depth=30)) %}
{% endmacro %}


{#- The t at which P(|T| < t) = level. `level` is a number, not a formula. -#}
{% macro _with_t_critical(frame, level, df, name) %}
  {% if dbt_ols._distribution_route() == 'python' %}
    {% set call = 'ols_t_critical({}, {})'.format(dbt_ols._double_literal(level), df) %}
    {% do return(dbt_ols._derive(frame, 'critical', {name: call})) %}
  {% endif %}
  {% do return(dbt_ols._with_t_quantile(frame, level, df, name)) %}
{% endmacro %}
