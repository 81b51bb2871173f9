{#-
  Clustered and Newey-West errors from stored moments. Each batch lies in one cluster or period, and its part of the
  sums in influences.sql follows from its means and its matrix a. With gap = the batch's mean − the fit's:

    mean_e = gap[y] − slope·gap      score = a[·,y] − a·slope + weight·gap·mean_e
    share[k] = w·(d'·a·d + weight·(d·gap)²),  where d is row k of the inverse

  A share needs Σ w²·z·z', and a batch stores Σ w·z·z'. So it is known only if all the batch's rows have one weight, w.
-#}
{% macro _batch_inference(spec, batches, summary) %}
  {% do dbt_ols._stage(batches, 'n_obs weight log_weight anchor[i] mean_gap[i] a[i,j]', 'robust',
    "Robust errors, from each batch's sums. covariance = factor * sum(influence * influence')."
  ) %}
  {% set fits = dbt_ols._derive(summary, 'fits', {
    'fit_anchor[i]': 'anchor[i]', 'fit_gap[i]': 'mean_gap[i]',
  }, keep=['slope', 'inverse', 'inverse_mean']) %}
  {% set joined = dbt_ols._join(dbt_ols._derive(batches, 'used', where='n_obs > 0'), fits, 'batches') %}
  {% set gaps = dbt_ols._derive(joined, 'gaps', {
    'gap[i]': '(anchor[i] - fit_anchor[i]) + (mean_gap[i] - fit_gap[i])',
  }, where=dbt_ols._even_weights(spec) if spec.df == 'effective' else none) %}
  {% set means = dbt_ols._derive(gaps, 'means', {'total_e': 'weight * (gap[y] - sum{m: slope[m] * gap[m]})'}) %}
  {% set scores = dbt_ols._derive(means, 'scores', {
    'score[k]': 'a[k,y] - sum{m: a[k,m] * slope[m]} + gap[k] * total_e',
  }) %}

  {% set share = 'weight / n_obs * (sum{m: if(a[m,m] > 0, ROW[m] * sum{n: a[m,n] * ROW[n]}, 0e0)}
    + weight * pow(sum{m: ROW[m] * gap[m]} - HEIGHT, 2))' %}
  {% set by_term = {'slope_influence[k]': 'sum{m: inverse[k,m] * score[m]}'} %}
  {% set vectors = {'influence[i]': dbt_ols._vector(scores, 'slope_influence[{0}]', 'total_e')} %}
  {% if spec.df == 'effective' %}
    {% do by_term.update({
      'slope_share[k]': share | replace('ROW[', 'inverse[k,') | replace(' - HEIGHT', ''),
      'intercept_share': share | replace('ROW', 'inverse_mean') | replace('HEIGHT', 'inverse[y,y]'),
    }) %}
    {% do vectors.update({'share[i]': dbt_ols._vector(scores, 'slope_share[{0}]', 'intercept_share')}) %}
  {% endif %}
  {% set influences = dbt_ols._derive(dbt_ols._derive(scores, 'by_term', by_term), 'influences', vectors) %}
  {% do return(dbt_ols._sandwich_inference(spec, dbt_ols._sum_influences(spec, influences, summary))) %}
{% endmacro %}


{#- The check that a batch's rows have one weight. Only then is the mean of their logarithms that of their mean. -#}
{% macro _even_weights(spec) %}
  {% set log_mean = 'ln(weight / n_obs)' %}
  {% do return(dbt_ols._guard([(
    'if(n_obs > 0, ' ~ log_mean ~ ' - log_weight / n_obs > EVEN_WEIGHTS * (1 + abs(' ~ log_mean ~ ')), false)',
    dbt_ols._raise(spec, [
      'the rows of a batch differ in `weights`, and moments do not keep what effective degrees of freedom then need.'
      ~ " Use `fit`, or pass df='conventional', which gives the same standard errors.",
    ]),
  )])) %}
{% endmacro %}


{#-
  `_read_moments`, with each batch's cluster_N or period. The rows of a batch that lacks one are dropped, as `fit`
  drops them.
-#}
{% macro _read_units(spec, moments) %}
  {% set units, names = [spec.order] if spec.order else spec.clusters, dbt_ols._unit_names(spec) %}
  {% set batches, made = dbt_ols._read_moments(dict(spec, groups=spec.groups + units), moments) %}
  {% if not units %}
    {% do return((batches, made)) %}
  {% endif %}
  {% set keys, unit_keys = batches.key_names[:spec.groups | length], batches.key_names[spec.groups | length:] %}
  {% set named = dbt_ols._derive(dict(batches, key_names=keys), 'named', dict(zip(names, unit_keys)), drop=unit_keys) %}
  {% set blanked = dbt_ols._each_column(
    named, named.columns | reject('in', keys + names + ['n_rows']) | list,
    'case when ' ~ names | join(' is not null and ') ~ ' is not null then {0} end',
  ) %}
  {% do return((dbt_ols._derive(named, 'usable', blanked, where=dbt_ols._order_guard(spec, named)), made)) %}
{% endmacro %}
