{#- The formula for `_model`. `own` has the fields that depend on where the fit came from: names and is_weighted. -#}
{% macro _store_model(spec, frame, own) %}
  {% do dbt_ols._stage(
    frame, 'slope[k] low[k] high[k] anchor[i] mean_gap[i] mean[i] inverse[i,j] term[k] reference[k]'
  ) %}
  {% set indexes = dbt_ols._term_indexes(spec) %}
  {% set with_y = indexes + [frame.size + 1] %}
  {% set offsets = dbt_ols._stored_vector(frame, 'mean_gap', with_y) %}
  {% set means = dbt_ols._stored_vector(frame, 'mean', with_y) %}
  {% set inverse = dbt_ols._stored_matrix(frame, 'inverse', with_y) %}
  {% if frame.size > 1 %}
    {% set inverse = 'concat(' ~ inverse ~ ', ' ~ dbt_ols._stored_vector(frame, 'diagonal', indexes) ~ ')' %}
  {% endif %}
  {% set no_matrix = 'cast(null as list_of_doubles)' %}

  {% set fields = {
    'version': '2',
    'names': own.names,
    'has_intercept': 'true' if spec.intercept else 'false',
    'is_weighted': own.is_weighted,
    'rank': 'rank',
    'df': 'cast(df_test as double)',
    'sigma': 'sqrt(variance)',
    'tolerance': 'if(is_perfect, sqrt(negligible), 0e0)',
    'least_slack': 'least_slack',
    'terms': dbt_ols._stored_terms(spec, frame),
    'anchors': means if spec.absorb else dbt_ols._stored_vector(frame, 'anchor', with_y),
    'offsets': offsets if spec.intercept else 'concat(' ~ offsets ~ ', ' ~ means ~ ')',
    'slopes': dbt_ols._stored_vector(frame, 'slope', indexes),
    'lows': dbt_ols._stored_vector(frame, 'low', indexes),
    'highs': dbt_ols._stored_highs(spec, frame, indexes),
    'inverse': no_matrix if spec.is_ridge else inverse,
    'covariance': dbt_ols._stored_matrix(frame, 'covariance', with_y) if spec.is_robust else no_matrix,
  } %}
  {% do fields.update(dbt_ols._effect_fields(spec)) %}
  {% do return(dbt_ols._struct(fields)) %}
{% endmacro %}


{#- A reference level has a high of 1 if the group has it. -#}
{% macro _stored_highs(spec, frame, indexes) %}
  {% if not spec.categories %}
    {% do return(dbt_ols._stored_vector(frame, 'high', indexes)) %}
  {% endif %}
  {% set highs = [] %}
  {% for slot, index in zip(spec.slots, indexes) %}
    {% do highs.append(
      'high[' ~ index ~ ']' if index else 'cast(first_level_' ~ slot.predictor.index ~ ' = 1 as double)'
    ) %}
  {% endfor %}
  {% do return('array(' ~ highs | join(', ') ~ ')') %}
{% endmacro %}


{#-
  A list with a struct for each term. `is_zero` marks an estimate of a perfect fit that is zero to within rounding,
  given its entry on the diagonal of (X'X)⁻¹.
-#}
{% macro _stored_terms(spec, frame) %}
  {% set slope = dbt_ols._struct({
    'term': 'term[k]',
    'term_index': 'cast(k as int)',
    'estimate': 'if(inverse[k,k] > 0, slope[k], null)',
    'std_error': 'if(inverse[k,k] > 0, sqrt(slope_variance[k]), null)',
    'is_zero': 'is_perfect and slope[k] * slope[k] <= negligible * inverse[k,k]',
    'reference_level': 'reference[k]',
  }) %}
  {% set intercept = dbt_ols._struct({
    'term': "'intercept'",
    'term_index': '0',
    'estimate': 'intercept',
    'std_error': 'sqrt(intercept_variance)',
    'is_zero': 'is_perfect and intercept * intercept <= negligible * intercept_factor',
    'reference_level': 'cast(null as string)',
  }) %}
  {% set first = [intercept] if spec.is_centred else [] %}
  {% do return(dbt_ols._list_after(frame, first, 'k', slope)) %}
{% endmacro %}
