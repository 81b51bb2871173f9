{#-
  Each group's centred sums, for a merge, which cannot come back to the rows for digits that were lost. The first pass
  finds the means, and the second sums about them. Also returns the condition that checks the result.
-#}
{% macro _centred_in_two_passes(spec, rows) %}
  {% set totals = dbt_ols._first_sums(spec, rows, with_products=false) %}
  {% set means = dbt_ols._derive(totals, 'means', {'mean[i]': 'anchor[i] + total[i] / weight'}) %}
  {% do dbt_ols._stage(
    means, '', 'pass2', "Pass 2, about each group's means: a later fit cannot come back for digits lost here."
  ) %}
  {% set centred = dbt_ols._recentred_sums(spec, dbt_ols._with_rests(rows, dbt_ols._column_inputs(spec)), means) %}
  {% set is_sound = dbt_ols._same_rows(spec, ['has_changed']) ~ ' and ' ~ dbt_ols._within_range(spec) %}
  {% do return((dbt_ols._gives(centred, 'weight anchor[i] mean_gap[i] a[i,j]'), is_sound)) %}
{% endmacro %}
