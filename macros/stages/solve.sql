{#-
  From sums to estimates: the normal equations, the sweep, and a bound on the rounding error.

  In: the tallies, anchor[i], total[i], product[i,j].
  Out: the tallies; the means as anchor[i] + offset[i]; a[i,j], swept; slope[k], intercept, rss, rank;
  n_lost, the terms that the sweep dropped; xy[i], the last column of the equations, where xy[y] is the
  total sum of squares; and for error bounds:

    rounding    the relative error of one sum
    scale[i]    the sum of squares that this error is relative to
    size[i]     the sum of squares of the stored values, whose own rounding is relative to this
    condition   Σ scale[m]·(X'X)⁻¹[m,m]: the variances' relative error is rounding·condition
    magnitude   scale[y] + Σ slope[m]²·scale[m]: the error of rss is rounding·magnitude
-#}
{% macro _solve(spec, sums, guard=none) %}
  {% set swept = dbt_ols._sweep(dbt_ols._equations(spec, dbt_ols._centre(sums, guard)), spec.is_ridge) %}
  {% do return(dbt_ols._derive(swept, 'solved', {
    'slope[k]': 'a[k,y]',
    'intercept': 'mean[y] - sum{m: a[m,y] * mean[m]}' if spec.intercept else 'cast(null as double)',
    'rss': 'a[y,y]' ~ (' - sum{m: penalty[m] * a[m,y] * a[m,y]}' if spec.is_ridge else ''),
    'rank': spec.intercept | int ~ ' + sum{m: cast(a[m,m] < 0 as double)}',
    'n_lost': 'sum{m: cast(a[m,m] = 0 and not is_skipped[m] as double)}',
    'condition': '-sum{m: a[m,m] * scale[m]}',
    'magnitude': 'scale[y] + sum{m: a[m,y] * a[m,y] * scale[m]}',
  }, drop=['noise', 'is_skipped'])) %}
{% endmacro %}


{#- a[i,j] = Σ w·(value[i] − mean[i])·(value[j] − mean[j]): covariances, but for the divisor. -#}
{% macro _centre(sums, guard=none) %}
  {% do return(dbt_ols._derive(sums, 'centred', {
    'offset[i]': 'total[i] / weight',
    'mean[i]': 'anchor[i] + total[i] / weight',
    'a[i,j]': 'product[i,j] - total[i] * total[j] / weight',
    'scale[i]': 'product[i,i]',
    'size[i]': 'product[i,i] + weight * anchor[i] * anchor[i]',
    'rounding': sums.engine.sum_error,
  }, drop=['total', 'product'], where=guard)) %}
{% endmacro %}


{#-
  What the sweep needs. Without an intercept, the means go back into the matrix.

  noise[k] is the least that must be left of a term for it to count as more than rounding: enough for
  its figures to be right to 1e-5 and, unless it is penalised, more than the rounding of its stored values.
-#}
{% macro _equations(spec, centred) %}
  {% set from_sums = '5e5 * rounding * scale[k]' %}
  {% set noise = from_sums ~ ' + ' ~ dbt_ols._value_rounding('size[k]') %}
  {% set columns = {'xy[i]': 'a[i,y]', 'noise[k]': noise, 'is_skipped[k]': dbt_ols._skipped_terms(spec)} %}
  {% if spec.is_ridge %}
    {% do columns.update({'penalty[k]': [], 'noise[k]': []}) %}
    {% for term in spec.terms %}
      {% set own_noise = from_sums if term.penalty else noise %}
      {% do columns['noise[k]'].append(own_noise | replace('[k]', '[' ~ loop.index ~ ']')) %}
      {% do columns['penalty[k]'].append('n_obs * ' ~ dbt_ols._double_literal(term.penalty)) %}
    {% endfor %}
  {% endif %}

  {% set frame = centred %}
  {% if spec.terms | length == 1 and (spec.is_ridge or not spec.intercept) %}
    {% set frame = dbt_ols._with_correlation(frame) %}
  {% endif %}
  {% if not spec.intercept %}
    {% set frame = dbt_ols._derive(frame, 'uncentred', {
      'a[i,j]': 'a[i,j] + weight * mean[i] * mean[j]', 'scale[i]': 'size[i]', 'anchor[i]': '0e0', 'offset[i]': '0e0',
    }) %}
  {% endif %}
  {% do return(dbt_ols._derive(frame, 'equations', columns)) %}
{% endmacro %}


{#-
  Pearson's r, for the one-term models whose R² is not its square.

  Out: correlation; has_cancelled, where centring may have cost it more than 1e-10.
-#}
{% macro _with_correlation(centred) %}
  {% set both_vary = 'low[1] < high[1] and a[1,1] > ' ~ dbt_ols._value_rounding('size[1]')
    ~ ' and a[y,y] > ' ~ dbt_ols._value_rounding('size[y]') %}
  {% set either_is_rough = '1e10 * rounding * scale[1] > a[1,1] or 1e10 * rounding * scale[y] > a[y,y]' %}
  {% do return(dbt_ols._derive(centred, 'correlated', {
    'correlation': 'case when ' ~ both_vary ~ ' then greatest(-1, least(1, a[1,y] / sqrt(a[1,1] * a[y,y]))) end',
    'has_cancelled': 'low[1] < high[1] and (' ~ either_is_rough ~ ')',
  })) %}
{% endmacro %}


{#- The sum of squares that rounding to DOUBLE can explain: a few last places of each value, and a floor above 0. -#}
{% macro _value_rounding(sum_of_squares) %}
  {% do return('1e-30 * ' ~ sum_of_squares ~ ' + 1e-130') %}
{% endmacro %}


{#- Whether each term is known to be out before any arithmetic: an absent level, or an exact constant. -#}
{% macro _skipped_terms(spec) %}
  {% set is_constant = 'low[{0}] = high[{0}]' if spec.intercept else 'low[{0}] = 0 and high[{0}] = 0' %}
  {% set tests = [] %}
  {% for term in spec.terms %}
    {% if term.level %}
      {% do tests.append(dbt_ols._is_absent(term, loop.index)) %}
    {% else %}
      {% do tests.append('false' if term.penalty else is_constant.format(loop.index)) %}
    {% endif %}
  {% endfor %}
  {% do return(tests) %}
{% endmacro %}


{#- A level has no coefficient in a group that lacks it, or where it stands in as the reference. -#}
{% macro _is_absent(term, index) %}
  {% set is_reference = ' or first_level_' ~ term.predictor.index ~ ' = ' ~ term.level if term.has_reference else '' %}
  {% do return('(high[' ~ index ~ '] = 0' ~ is_reference ~ ')') %}
{% endmacro %}


{#-
  Whether rounding may have cost a solved group more than 1e-10, in the variances, in rss, or in an
  estimate, whose error in standard errors is rounding·sqrt(condition·n_obs·magnitude / rss).
  With no degree of freedom rss is 0, and the total sum of squares is the yardstick instead.
-#}
{% macro _is_rough() %}
  {% do return('
    rounding * condition > 1e-10
    or n_obs > 1 and rounding * magnitude * greatest(1, 1e10 * rounding * condition * n_obs)
      > 1e-10 * case when n_obs > rank then rss else xy[y] end
  ' | trim) %}
{% endmacro %}
