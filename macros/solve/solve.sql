{#-
  From centred sums to estimates: the normal equations, the sweep, and a bound on the rounding error.

  Adds a[i,j], swept; slope[k], intercept, rss, rank; and from before the sweep is_skipped[k], xy[i], where xy[y] is
  the total sum of squares, and with more than one term diagonal[k]. For error bounds:

    scale[i]     the sum of squares that the rounding of a sum is relative to
    squares[i]   the sum of squares of the stored values, whose own rounding is relative to this
    condition    Σ scale[m]·(X'X)⁻¹[m,m]: the variances' relative error is ROUNDING·condition
    magnitude    scale[y] + Σ slope[m]²·scale[m]: the error of rss is ROUNDING·magnitude
-#}
{% macro _solve(spec, centred, guard=none, is_again=false) %}
  {% do dbt_ols._stage(centred, 'a[i,j] mean[i] scale[i] squares[i] low[k] high[k]',
    comment=none if is_again else "Sweeping a gives -inverse(X'X), the slopes and rss."
  ) %}
  {% set is_last = is_again or spec.verb == 'fit_moments' %}
  {% set swept = dbt_ols._sweep_with_dependency(spec, dbt_ols._equations(spec, centred, guard), is_last) %}
  {% do return(dbt_ols._derive(swept, 'solved', {
    'slope[k]': 'a[k,y]',
    'intercept': 'mean[y] - sum{m: a[m,y] * mean[m]}' if spec.is_centred else 'cast(null as double)',
    'rss': 'a[y,y]' ~ (' - sum{m: penalty[m] * a[m,y] * a[m,y]}' if spec.is_ridge else ''),
    'rank': dbt_ols._n_fixed(spec) ~ ' + sum{m: indicator(a[m,m] < 0)}',
    'condition': '-sum{m: a[m,m] * scale[m]}',
    'magnitude': 'scale[y] + sum{m: a[m,y] * a[m,y] * scale[m]}',
  })) %}
{% endmacro %}


{#- The formula for the number of coefficients that are not slopes. -#}
{% macro _n_fixed(spec) %}
  {% do return('n_effects' if spec.absorb else ('1' if spec.intercept else '0')) %}
{% endmacro %}


{#-
  What the sweep needs. Without an intercept, the means go back into the matrix.

  noise[k] is the least that must be left of a term for it to count as more than rounding: enough for
  its figures to be right to 1e-5 and, unless it is penalised, more than the rounding of its stored values.
  A term is skipped if it is known to be out before any arithmetic: an absent level, or an exact constant.
-#}
{% macro _equations(spec, centred, guard) %}
  {% set known = dbt_ols._correlation() if dbt_ols._needs_correlation(spec) else {} %}
  {% do known.update(dbt_ols._term_facts(spec)) %}
  {% if not spec.intercept %}
    {% do known.update({
      'a[i,j]': 'a[i,j] + weight * mean[i] * mean[j]', 'scale[i]': 'squares[i]', 'anchor[i]': '0e0',
      'mean_gap[i]': '0e0',
    }) %}
  {% endif %}
  {% set frame = dbt_ols._derive(centred, 'terms', known, where=guard) if known else centred %}

  {% set is_constant = 'low[k] = high[k]' if spec.intercept else 'low[k] = 0 and high[k] = 0' %}
  {% set is_constant = 'penalty[k] = 0 and ' ~ is_constant if spec.is_ridge else is_constant %}
  {% set of_values = dbt_ols._value_rounding('squares[k]') %}
  {% set of_values = 'case when penalty[k] > 0 then 0e0 else ' ~ of_values ~ ' end' if spec.is_ridge else of_values %}
  {% set equations = {
    'xy[i]': 'a[i,y]',
    'noise[k]': 'PIVOT_MARGIN * ROUNDING * scale[k] + ' ~ of_values,
    'is_skipped[k]': 'coalesce(is_absent[k], ' ~ is_constant ~ ')' if spec.categories else is_constant,
  } %}
  {% do equations.update({'diagonal[k]': 'a[k,k]'} if frame.size > 1 else {}) %}
  {% do return(dbt_ols._derive(frame, 'equations', equations, where=none if known else guard)) %}
{% endmacro %}


{#- penalty[k], under ridge; and with categories is_absent[k], for a term that a group has no use for. -#}
{% macro _term_facts(spec) %}
  {% set penalties = [] %}
  {% for term in spec.terms if spec.is_ridge %}
    {% do penalties.append('n_obs * ' ~ dbt_ols._double_literal(term.penalty) if term.penalty else '0e0') %}
  {% endfor %}
  {% set facts = {'penalty[k]': penalties} if spec.is_ridge else {} %}
  {% do return(dict(facts, **({'is_absent[k]': dbt_ols._absences(spec)} if spec.categories else {}))) %}
{% endmacro %}


{#- Whether the fit has one term, and an R² that is not the square of Pearson's r. -#}
{% macro _needs_correlation(spec) %}
  {% do return(spec.terms | length == 1 and not spec.absorb and (spec.is_ridge or not spec.intercept)) %}
{% endmacro %}


{#- Pearson's r, and has_cancelled: whether centring may have cost it too many digits. -#}
{% macro _correlation() %}
  {% set both_vary = 'low[1] < high[1] and a[1,1] > ' ~ dbt_ols._value_rounding('squares[1]')
    ~ ' and a[y,y] > ' ~ dbt_ols._value_rounding('squares[y]') %}
  {% do return({
    'correlation': 'case when ' ~ both_vary ~ ' then greatest(-1, least(1, a[1,y] / sqrt(a[1,1] * a[y,y]))) end',
    'has_cancelled': 'low[1] < high[1] and any{i: FIRST_ROUNDING * scale[i] > TRUSTED_ERROR * a[i,i]}',
  }) %}
{% endmacro %}


{#- The sum of squares that rounding to DOUBLE can explain: a few last places of each value, and a floor above 0. -#}
{% macro _value_rounding(sum_of_squares) %}
  {% do return('VALUE_NOISE * ' ~ sum_of_squares ~ ' + LEAST_SQUARES') %}
{% endmacro %}


{#- The formula for the sum of squares of y and of each term times its slope, as they are stored. -#}
{% macro _stored_squares() %}
  {% do return('(squares[y] + sum{m: slope[m] * slope[m] * squares[m]})') %}
{% endmacro %}


{#-
  The conditions that rounding may have cost a solved group more than TRUSTED_ERROR in its `variances`, and in rss or
  its `estimates`, whose error in standard errors is ROUNDING·sqrt(condition·n_obs·magnitude / rss).
  With no degree of freedom rss is 0, and the total sum of squares is the yardstick instead.
-#}
{% macro _roughness(rounding='ROUNDING', condition='condition') %}
  {% set slack = rounding ~ ' / TRUSTED_ERROR * ' ~ condition %}
  {% do return({
    'variances': rounding ~ ' * condition > TRUSTED_ERROR',
    'estimates': 'n_obs > 1 and ' ~ rounding ~ ' * magnitude * greatest(1, ' ~ slack ~ ' * n_obs)
      > TRUSTED_ERROR * if(n_obs > rank, rss, xy[y])',
  }) %}
{% endmacro %}
