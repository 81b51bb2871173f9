{#-
  One step of iterative refinement, for the groups that need more, from residuals that are free of cancellation:

    step = (X'X + Λ)⁻¹·(X'e − Λ·slope)      slope += step      rss = e'e − step'·(X'e + Λ·slope)

  Gives them a better slope[k], intercept and rss. Adds `_split_fit`'s columns, which hold a fit to more digits
  than one DOUBLE.
-#}
{% macro _refine(spec, rows, groups) %}
  {% do dbt_ols._stage(groups, 'a[i,j] slope[k] needs_more has_changed', 'pass3',
    "Pass 3, normally empty. Where a fit is nearly perfect or collinear, add inverse * X'e to its slopes.
    The residuals e are exact, as each value and slope is cut in two."
  ) %}
  {% set split = dbt_ols._split_fit(groups) %}
  {% set doubtful = dbt_ols._derive(split, 'doubtful', where='needs_more') %}
  {% set joined = dbt_ols._join_fit(spec, rows, doubtful, is_few=true) %}
  {% set residuals = dbt_ols._with_residuals(spec, joined) %}
  {% set w = dbt_ols._times_weight(spec) %}
  {% set sums = dbt_ols._gap_sums(spec, residuals, {
    'e_sum': ('exact_sum', w ~ 'e'), 'e_squares': ('exact_sum', w ~ 'e * e'),
  }, factor=w ~ 'e', stem='e_', with_products=false, with_y=false, is_later=true) %}

  {% set differ = 'needs_more and ' ~ dbt_ols._residuals_differ(spec, 'e_squares') %}
  {% set guard = dbt_ols._same_rows(spec, ['has_changed', differ]) %}
  {% set gradient = dbt_ols._derive(dbt_ols._join_sums(split, sums), 'gradient', {
    'e_mean': 'e_sum / weight' if spec.is_centred else '0e0',
    'xe[k]': 'e_total[k] - e_sum * shift[k]',
    'origin_head[i]': '(origin[i] + reach * cutter[i]) - reach * cutter[i]',
  }, where=guard) %}
  {% set pull = '(xe[m] - penalty[m] * slope[m])' if spec.is_ridge else 'xe[m]' %}
  {% set step = 'coalesce(-sum{m: a[k,m] * ' ~ pull ~ '}, 0)' %}
  {% set stepped = dbt_ols._derive(gradient, 'stepped', {'step[k]': step}) %}

  {#- The origins are cut once more, so that a small intercept survives a large offset. -#}
  {% set large_part = 'origin_head[y] - sum{m: slope_high[m] * origin_head[m]}' %}
  {% set small_part = 'origin[y] - origin_head[y] + bias + e_mean
    - sum{m: slope_high[m] * (origin[m] - origin_head[m]) + slope_low[m] * origin[m] + step[m] * mean[m]}' %}
  {% set gain = '(xe[m] + penalty[m] * (slope[m] + step[m]))' if spec.is_ridge else 'xe[m]' %}
  {% set refined = {
    'slope[k]': 'slope[k] + step[k]',
    'intercept': 'coalesce((' ~ large_part ~ ') + (' ~ small_part ~ '), intercept)' if spec.is_centred else 'intercept',
    'rss': 'coalesce(e_squares - e_sum * e_mean - sum{m: step[m] * ' ~ gain ~ '}, rss)',
  } %}
  {% do refined.update({
    'slope_low[k]': 'slope_low[k] + step[k]', 'bias': 'bias + coalesce(e_mean, 0) - sum{m: step[m] * shift[m]}',
  } if spec.is_robust else {}) %}
  {% do return(dbt_ols._derive(stepped, 'refined', refined)) %}
{% endmacro %}


{#-
  The formula for whether e_sum, Σ w·e in a later pass, is not what the fit says: 0, but for a fit through the origin.
-#}
{% macro _residuals_differ(spec, rss) %}
  {% set expected = '' if spec.intercept else ' - weight * (mean[y] - sum{m: slope[m] * mean[m]})' %}
  {% set allowed = 'sqrt(weight) * (CHANGED_SHARE * sqrt(' ~ rss ~ ') + CHANGED_FLOOR * sqrt'
    ~ dbt_ols._stored_squares() ~ ')' %}
  {% do return('coalesce(abs(e_sum' ~ expected ~ ') > ' ~ allowed ~ ', n_obs > 0)') %}
{% endmacro %}


{#-
  The fit, rounded so that residuals can be computed exactly (Rump, Ogita and Oishi's splitting).

  (v + c) − c rounds v to c's last place. Values are cut at 2⁻²² of a power of two near their spread, and
  slopes so that every product falls on one grid, 2⁻⁴⁸ of `unit`, where sums do not round.

    cutter[i]                  the c that cuts value[i]: 1.5·2³⁰ spreads, whose last place is 2⁻²² of one
    origin[i], slope_high[k]   the high parts of the means and slopes
    shift[i], slope_low[k]     their low parts, which rounding took from them
    bias                       the mean residual of the fit through the origins
    reach                      a power of two above Σ |slope_high[m]·origin[m]|, in units
-#}
{% macro _split_fit(groups) %}
  {% set spread = 'pow(2, ceil(log2({} / weight + LEAST_VARIANCE) / 2))' %}
  {% set units = dbt_ols._derive(groups, 'units', {
    'cutter[i]': 'VALUE_CUTTER * ' ~ spread.format('scale[i]'),
    'unit': spread.format('magnitude'),
  }) %}
  {% set rounded = dbt_ols._derive(units, 'rounded', {
    'origin[i]': '(anchor[i] + cutter[i]) - cutter[i]',
    'slope_high[k]': '(slope[k] + {0}) - {0}'.format('SLOPE_CUTTER * unit / cutter[k]'),
  }) %}
  {% set rests = dbt_ols._derive(rounded, 'rests', {
    'slope_low[k]': 'slope[k] - slope_high[k]',
    'shift[i]': 'anchor[i] - origin[i] + mean_gap[i]',
    'reach': 'pow(2, ceil(log2(1 + sum{m: abs(slope_high[m] * origin[m])} / unit)))',
  }) %}
  {% set bias = 'shift[y] - sum{m: slope[m] * shift[m]}' %}
  {% do return(dbt_ols._derive(rests, 'split_fit', {'bias': bias})) %}
{% endmacro %}


{#- Solved groups with the columns of a refined fit, in which nothing is cut. -#}
{% macro _as_if_refined(spec, groups) %}
  {% do return(dbt_ols._derive(groups, 'unrefined', {
    'cutter[i]': '0e0', 'origin[i]': 'anchor[i]', 'shift[i]': 'mean_gap[i]',
    'slope_high[k]': 'slope[k]', 'slope_low[k]': '0e0', 'bias': 'mean_gap[y] - sum{m: slope[m] * mean_gap[m]}',
  })) %}
{% endmacro %}


{#- The rows of `groups`, with what `_with_residuals` needs of their fits, and the columns `names`. -#}
{% macro _join_fit(spec, rows, groups, names=[], with_form=false, is_few=false) %}
  {% set needed = dbt_ols._for_partial_sums(rows) + ['cutter', 'origin', 'slope_high', 'slope_low', 'bias'] + names %}
  {% set by_level = ['slope_high', 'slope_low'] + (['cutter'] if spec.cells | selectattr('block') | list else []) %}
  {% do return(dbt_ols._join_groups(spec, rows, groups, needed, 'origin', by_level, with_form, is_few)) %}
{% endmacro %}


{#- Adds gap[i], from the origin, and e, the residual. Only a group that was refined has its values cut. -#}
{% macro _with_residuals(spec, rows) %}
  {% do dbt_ols._stage(rows, 'value[i] rest[i] cutter[i] origin[i] slope_high[k] slope_low[k] bias') %}
  {% set high_levels = ' - '.join([''] + dbt_ols._level_parts_of(spec, 'slope_high')) %}
  {% set low_levels = ' - '.join([''] + dbt_ols._level_parts_of(spec, 'slope_low')) %}
  {% set gaps = dbt_ols._derive(rows, 'gaps', {'gap[i]': 'value[i] - origin[i] + rest[i]'}) %}
  {% set plain = 'gap[y] - sum{m: slope_high[m] * gap[m]}' ~ high_levels ~ ' - bias' %}

  {% set head = '((value[{0}] + cutter[{0}]) - cutter[{0}])' %}
  {% set exact_part = 'HEAD_Y - origin[y] - sum{m: slope_high[m] * (HEAD_M - origin[m])}' ~ high_levels ~ ' - bias' %}
  {% set small_part = 'value[y] - HEAD_Y + rest[y]
    - sum{m: slope_high[m] * (value[m] - HEAD_M + rest[m]) + slope_low[m] * gap[m]}' ~ low_levels %}
  {% set cut = ('(' ~ exact_part ~ ') + (' ~ small_part ~ ')')
    | replace('HEAD_Y', head.format('y')) | replace('HEAD_M', head.format('m')) %}
  {% do return(dbt_ols._derive(gaps, 'residuals', {'e': 'if(cutter[y] > 0, ' ~ cut ~ ', ' ~ plain ~ ')'})) %}
{% endmacro %}
