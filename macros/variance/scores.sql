{#- The rows, as robust errors need them. A row's score is z[i]·scaled_e. -#}


{#- Each row with its group's columns `names`, its residual e, and z[i]. `with_form` is as in `_join_fit`. -#}
{% macro _residual_rows(spec, rows, groups, effects, names, with_form=false) %}
  {% set needed = names + ['shift'] %}
  {% if spec.absorb %}
    {% set joined = dbt_ols._join_fit(spec, dbt_ols._demeaned_rows(spec, rows, effects), groups, needed) %}
  {% else %}
    {% set joined = dbt_ols._with_needed_rests(spec, dbt_ols._join_fit(spec, rows, groups, needed, with_form)) %}
  {% endif %}
  {% set residuals = dbt_ols._with_residuals(spec, joined) %}
  {% set centred = dbt_ols._vector(rows, 'gap[{0}] - shift[{0}]', '1e0') %}
  {% do return(dbt_ols._derive(residuals, 'centred', {'z[i]': centred})) %}
{% endmacro %}


{#- Adds rest[i]. Only a group that pass 1 left in doubt needs every digit of its values. -#}
{% macro _with_needed_rests(spec, rows) %}
  {% do return(dbt_ols._with_rests(rows, dbt_ols._column_inputs(spec), 'cutter[y] > 0')) %}
{% endmacro %}


{#- The formulas for a vector's cells: `template` for each term, whose number is its {0}, and then `last`. -#}
{% macro _vector(frame, template, last) %}
  {% set cells = [] %}
  {% for k in range(1, frame.size + 1) %}
    {% do cells.append(template.replace('{0}', k | string)) %}
  {% endfor %}
  {% do return(cells + [last]) %}
{% endmacro %}


{#-
  Adds scaled_e: the weighted residual of one copy of the row, or of all its copies if they are in one unit.
  hc2 and hc3 divide it by slack = 1 − leverage, for which `form` is the formula z'·inverse·z.
-#}
{% macro _with_scaled_residuals(spec, rows, form) %}
  {% set of_one_copy = 'given_weight * ' if spec.weights else '' %}
  {% set w = dbt_ols._times_weight(spec) if dbt_ols._unit_names(spec) else of_one_copy %}
  {% if not dbt_ols._needs_leverage(spec) %}
    {% do return(dbt_ols._derive(rows, 'scores', {'scaled_e': w ~ 'e'})) %}
  {% endif %}
  {% set slack = '1 - ' ~ w ~ '(' ~ form ~ (' + 1 / level_weight_1' if spec.absorb else '') ~ ') + mask' %}
  {#- The floor only avoids an error: a group with so little slack gets NULL. -#}
  {% set divisor = 'sqrt(greatest(slack, ROUNDING))' if spec.std_errors == 'hc2' else 'greatest(slack, ROUNDING)' %}
  {% set slacks = dbt_ols._derive(rows, 'slacks', {'slack': slack}) %}
  {% do return(dbt_ols._derive(slacks, 'scores', {'scaled_e': w ~ 'e / ' ~ divisor})) %}
{% endmacro %}
