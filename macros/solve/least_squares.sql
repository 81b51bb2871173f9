{#-
  Each group's solution, in as many passes over its rows as it needs:

    1. Sum and solve. For ordinary data, that is all.
    2. Where rounding may matter or a term was lost, sum again about the group's own mean, and solve.
    3. Where the fit is nearly perfect or nearly collinear, correct it from its residuals.

  Returns the columns of `_solution_names`.
-#}
{% macro _least_squares(spec, rows) %}
  {% set centred = dbt_ols._centre(dbt_ols._first_sums(spec, rows)) %}
  {% set solved = dbt_ols._solve(spec, centred, dbt_ols._within_range(spec)) %}
  {% set roughness = dbt_ols._roughness('FIRST_ROUNDING', dbt_ols._condition_of_estimates(spec)) %}
  {% set doubts = dbt_ols._first_doubts(spec) + roughness.values() | list %}
  {% set first = dbt_ols._with_verdict(solved, doubts) %}

  {% do dbt_ols._stage(first, 'needs_more', 'pass2',
    "Pass 2, normally empty. Where rounding may matter, sum again with the group's means as anchors."
  ) %}
  {% set precise = dbt_ols._with_rests(rows, dbt_ols._column_inputs(spec)) %}
  {% set sums = dbt_ols._recentred_sums(spec, precise, dbt_ols._rare(first), where='needs_more') %}
  {% do return(dbt_ols._settle(spec, first, sums, precise)) %}
{% endmacro %}


{#- Why a first solution may not do, though its rounding is small. The first reason is a lost term. -#}
{% macro _first_doubts(spec) %}
  {% do return([
    'any{m: a[m,m] = 0 and not is_skipped[m]}',
    'has_cancelled' if dbt_ols._needs_correlation(spec) else '',
    dbt_ols._robust_doubts(spec).first,
  ]) %}
{% endmacro %}


{#- The groups that `first` settled, and the rest solved from the `centred` sums of pass 2 and refined on `rows`. -#}
{% macro _settle(spec, first, centred, rows) %}
  {% set refined = dbt_ols._solve_again(spec, centred, rows) %}
  {% do dbt_ols._stage(first, 'needs_more', 'fit', 'Each group, from the last pass that it needed.') %}
  {% set settled = dbt_ols._as_if_refined(spec, first) if spec.is_robust else first %}
  {% set parts = [(settled, 'not needs_more'), (refined, none)] %}
  {% do return(dbt_ols._union(parts, 'solution', dbt_ols._solution_names(spec))) %}
{% endmacro %}


{% macro _solve_again(spec, centred, rows, guard=none) %}
  {% set second = dbt_ols._with_verdict(dbt_ols._solve(spec, centred, guard, is_again=true), [
    'condition > REFINED_CONDITION', dbt_ols._roughness().estimates, dbt_ols._robust_doubts(spec).second,
  ]) %}
  {% do return(dbt_ols._refine(spec, rows, second)) %}
{% endmacro %}


{% macro _solution_names(spec) %}
  {% do return(dbt_ols._tallies(spec) + [
    'anchor', 'mean_gap', 'mean', 'squares', 'a', 'xy', 'slope', 'intercept', 'rss', 'rank', 'condition', 'magnitude',
  ]
    + (['diagonal', 'dependency'] if spec.terms | length > 1 else [])
    + (['correlation'] if dbt_ols._needs_correlation(spec) else [])
    + (['penalty'] if spec.is_ridge else [])
    + (['is_absent'] if spec.categories else [])
    + (dbt_ols._absorbed_tallies(spec) + ['total_squares'] if spec.absorb else [])
    + (['cutter', 'origin', 'shift', 'slope_high', 'slope_low', 'bias', 'needs_more'] if spec.is_robust else [])
  ) %}
{% endmacro %}


{#- Adds needs_more: whether any of the conditions `doubts` holds. Empty ones are left out. -#}
{% macro _with_verdict(solved, doubts) %}
  {% set verdict = '(' ~ doubts | select | join(' or ') ~ ') is true' %}
  {% do return(dbt_ols._derive(solved, 'judged', {'needs_more': verdict})) %}
{% endmacro %}
