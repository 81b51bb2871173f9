{#- The aggregate for Σ `formula` over rows that each stand for their frequency. -#}
{% macro _sum_of(spec, formula) %}
  {% do return(('sum', 'given_copies * (' ~ formula ~ ')' if spec.frequency else formula)) %}
{% endmacro %}


{#- The same for the number of rows where `formula` is not NULL. -#}
{% macro _count_of(spec, formula) %}
  {% set copies = 'given_copies' if formula == '*' else 'case when ' ~ formula ~ ' is not null then given_copies end' %}
  {% do return(('tally', copies) if spec.frequency else ('count', formula)) %}
{% endmacro %}


{#-
  What `evaluate` sums for each group; y_mean; and y_square, the mean square of y about that or about 0.
  `others` are more aggregates of the scored rows.
  The group's own `figures` are joined to the sums, since each column that is joined to the rows costs as much as a sum.
-#}
{% macro _error_totals(spec, scored, figures, others={}) %}
  {% do dbt_ols._stage(
    scored, 'e z[k] form[i,j] spread noise', 'totals', "Each group's errors, and the spread of its y."
  ) %}
  {#- A level's anchor would take its effect out of y. -#}
  {% set origin = 'grand_mean' if spec.absorb else 'anchor[y]' %}
  {% set y_gap = 'value[y] - ' ~ origin ~ ' + rest[y] + 0 * e' %}
  {#-
    An error within the noise is covered whatever its spread, unless that is unknown or may be negative.
    With one predictor, the test costs more than it saves.
  -#}
  {% set spread = dbt_ols._quadratic_form(scored, dbt_ols._with_scoring_layout(spec).sparse) %}
  {% set reached = dbt_ols._derive(scored, 'reach', {
    'spread': 'case when e * e > noise or is_robust then ' ~ spread ~ ' else 0 * form[y,y] end'
  }) if spec.slots | length > 1 else scored %}
  {% set is_covered = 'e * e <= ' ~ dbt_ols._band_square('spread') ~ ' + noise + tolerance * tolerance' %}
  {% set errors = dbt_ols._derive(reached, 'errors', {
    'y_gap': y_gap, 'covered': 'indicator(' ~ is_covered ~ ')'
  }) %}
  {% set spread = {'y_variance': ('variance', 'y_gap')} %}
  {% if spec.frequency %}
    {% set over = ' over (' ~ ('partition by ' if errors.key_names else '') ~ errors.key_names | join(', ') ~ ')' %}
    {% set count = 'sum(given_copies + 0 * y_gap)' ~ over %}
    {% set errors = dbt_ols._derive(errors, 'centred', {
      'y_share': 'pow(y_gap - sum(given_copies * y_gap)' ~ over ~ ' / ' ~ count ~ ', 2) / ' ~ count
    }) %}
    {% set spread = {'y_variance': dbt_ols._sum_of(spec, 'y_share')} %}
  {% endif %}

  {% set unseen = {'n_unseen': dbt_ols._count_of(spec, 'if(is_unseen, 1, null)')}
    if 'is_unseen' in scored.columns else {} %}
  {% set sums = dbt_ols._aggregate(errors, 'sums', dict(
    dict(spread, **dict(unseen, **others)),
    n_rows=dbt_ols._count_of(spec, '*'),
    n_obs=dbt_ols._count_of(spec, 'e'),
    n_banded=dbt_ols._count_of(spec, 'covered'),
    n_covered=dbt_ols._sum_of(spec, 'covered'),
    abs_errors=dbt_ols._sum_of(spec, 'abs(e)'),
    square_errors=dbt_ols._sum_of(spec, 'e * e'),
    errors=dbt_ols._sum_of(spec, 'e'),
    y_gaps=dbt_ols._sum_of(spec, 'y_gap'),
  )) %}
  {% set own = dbt_ols._only(figures, ['status', 'has_intercept', 'grand_mean' if spec.absorb else 'anchor']) %}
  {% set means = dbt_ols._derive(dbt_ols._join(sums, own, 'with_figures', 'left'), 'means', {
    'y_mean': origin ~ ' + y_gaps / nullif(n_obs, 0)'
  }) %}

  {#- n_covered reads every input, so their checks run even under `count(*)`. -#}
  {% set too_large = dbt_ols._raise(spec, ['an error is too large to square. Correct the row or filter it out.']) %}
  {% do return(dbt_ols._derive(means, 'totals', {
    'y_square': 'y_variance + case when has_intercept then 0 else y_mean * y_mean end',
  }, where=dbt_ols._guard([(
    'square_errors + y_variance + coalesce(n_covered, 0) > LARGEST_ERROR_SQUARES', too_large
  )]))) %}
{% endmacro %}


{#- The formulas for the columns of `evaluate`, on `_error_totals`. -#}
{% macro _error_figures(totals) %}
  {% set y_varies = 'y_square > ' ~ dbt_ols._value_rounding('y_mean * y_mean') %}
  {% set unseen = " when status = 'ok' and n_unseen > 0 then 'unseen_level'" if 'n_unseen' in totals.columns else '' %}
  {% do return({
    'n_obs': 'n_obs',
    'n_dropped': 'n_rows - n_obs',
    'mean_abs_error': 'abs_errors / nullif(n_obs, 0)',
    'rmse': 'sqrt(square_errors / nullif(n_obs, 0))',
    'mean_error': 'errors / nullif(n_obs, 0)',
    'r_squared': 'case when ' ~ y_varies ~ ' then 1 - square_errors / n_obs / y_square end',
    'interval_coverage': 'n_covered / nullif(n_banded, 0)',
    'fit_status': "case when n_rows = 0 then 'no_rows'" ~ unseen ~ " else coalesce(status, 'no_fit') end",
  }) %}
{% endmacro %}
