{#-
  The Breusch-Pagan test, in Koenker's form: n times the R² of a regression of r² on the terms. That regression needs
  no new inverse. With g = Σ z·(r² − its mean), it explains g'·inverse·g.
-#}


{#- The `sums` of each group; `explained`; and n_constants, which is 1 if the fit's rank includes a constant. -#}
{% macro _sums_with_gradient(spec, rows, sums, model) %}
  {% set excess = ' * (r * r - (n_fitted - rank) / n_fitted)' %}
  {% set dense, by_level = dbt_ols._scored_entries(spec) %}
  {% set parts, entries = {}, [] %}
  {% for slot, value in dense + by_level %}
    {% do parts.update({'gradient_' ~ loop.index: dbt_ols._sum_of(spec, value ~ excess)}) %}
    {% do parts.update({slot: ('any', slot)} if loop.index <= dense | length else {}) %}
    {% do entries.append((slot, 'gradient_' ~ loop.index)) %}
  {% endfor %}
  {% set levels = dbt_ols._aggregate(rows, 'by_level', dict(sums, **parts), by_level | map('first') | list) %}
  {% set groups = dbt_ols._sum_with_places(
    dict(levels, key_names=rows.key_names), dbt_ols._merging(levels, sums), entries
  ) %}

  {% set fitted = dbt_ols._only(model, ['n_slots', 'inverse', 'mean', 'has_intercept']) %}
  {% set vectors = dbt_ols._derive(dbt_ols._join(groups, fitted, 'with_inverse', 'left'), 'vectors', {
    'gradient': dbt_ols._dense('n_slots'),
  }) %}
  {% set forms = dbt_ols._derive(dbt_ols._as_arrays(vectors, 'n_slots', 'gradient[k]'), 'forms', {
    'direct': 'case when inverse is not null then ' ~ dbt_ols._through_inverse('gradient', 'gradient') ~ ' end',
    'mixed': dbt_ols._through_inverse('gradient', 'mean'),
    'constant_left': 'case when not has_intercept and mean[1] is not null then 1 - n_fitted * '
      ~ dbt_ols._through_inverse('mean', 'mean') ~ ' end',
  }) %}

  {#- The test needs a constant. A fit without one gets it here, unless its terms add up to one. -#}
  {% do return(dbt_ols._derive(forms, 'explained', {
    'explained': 'direct + case when constant_left > TRUSTED_ERROR then n_fitted * mixed * mixed / constant_left
      when has_intercept or constant_left is not null then 0 end',
    'n_constants': 'if(constant_left > TRUSTED_ERROR, 0, 1)',
  }, keep=sums)) %}
{% endmacro %}


{#- The formula for left'·inverse·right. -#}
{% macro _through_inverse(left, right) %}
  {% do return('sum{m: ' ~ left ~ '[m] * sum{n: inverse[m,n] * ' ~ right ~ '[n]}}') %}
{% endmacro %}


{#- Adds breusch_pagan_p. A χ² on df degrees of freedom is df·F(df, ∞). -#}
{% macro _with_breusch_pagan(groups) %}
  {% set measured = dbt_ols._derive(groups, 'breusch_pagan', {
    'df': 'nullif(greatest(rank - n_constants, 0), 0)',
    'chi_square': 'case when m4 - m2 * m2 > TRUSTED_ERROR * m4 then abs(explained) / (m4 - m2 * m2) end',
  }) %}
  {% do return(dbt_ols._with_f_p_value(measured, '(chi_square / df)', 'df', 'ENDLESS_DF', 'breusch_pagan_p')) %}
{% endmacro %}
