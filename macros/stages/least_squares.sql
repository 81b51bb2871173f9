{#-
  Each group's solution, in as many passes over its rows as it needs:

    1. Sum and solve. For ordinary data, that is all.
    2. Where rounding may matter or a term was lost, sum again about the group's own mean, and solve.
    3. Where the fit is nearly perfect or nearly collinear, correct it from its residuals.

  In: the rows.   Out: as `_solve`.
-#}
{% macro _least_squares(spec, rows) %}
  {% set robust_doubts = dbt_ols._robust_doubts(spec) if spec.is_robust else {} %}

  {% set solved = dbt_ols._solve(spec, dbt_ols._first_sums(spec, spec.terms, rows), dbt_ols._within_range(spec)) %}
  {% set first = dbt_ols._with_verdict(solved, [
    'n_lost > 0', dbt_ols._is_rough(), 'has_cancelled' if 'has_cancelled' in solved.columns, robust_doubts.first,
  ]) %}

  {% set resolved = dbt_ols._solve(spec, dbt_ols._recentred_sums(spec, rows, first, where='needs_more')) %}
  {% set second = dbt_ols._with_verdict(resolved, ['condition > 1e3', dbt_ols._is_rough(), robust_doubts.second]) %}

  {% set third = dbt_ols._refine(spec, rows, second, where='needs_more') %}
  {% set settled = [(first, 'not needs_more'), (second, 'not needs_more')] %}
  {% if spec.is_robust %}
    {% set settled = [(dbt_ols._as_if_refined(dbt_ols._union(settled, 'settled')), none)] %}
  {% endif %}
  {% do return(dbt_ols._union(settled + [(third, none)], 'solution')) %}
{% endmacro %}


{#- Adds needs_more: whether any of the conditions `doubts` holds. Empty ones are left out. -#}
{% macro _with_verdict(solved, doubts) %}
  {% set verdict = {'needs_more': 'coalesce(' ~ doubts | select | join(' or ') ~ ', false)'} %}
  {% do return(dbt_ols._computed_once(dbt_ols._derive(solved, 'judged', verdict))) %}
{% endmacro %}
