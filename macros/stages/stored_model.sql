{#-
  `_model`, format 1. Its SQL type is the same for every specification.

    version, names      the format, and the `_signature` that readers must match
    has_intercept, is_weighted, rank
    df, sigma           for t tests and bands; NULL without inference
    tolerance           the largest residual that counts as zero, in a perfect fit
    least_slack         the least 1 − leverage that is more than rounding
    terms               what `coefficients` lists
    anchors, offsets    each slot's mean, then y's, as anchor + offset; zeros without an intercept
    slopes, lows, highs by slot; a level that the group never had has a high of 0
    inverse             (X'X)⁻¹ about the means, then the height there, as an upper triangle; NULL for ridge
    covariance          the same shape, if it is not sigma²·inverse; else NULL
-#}
{% macro _store_model(spec, frame) %}
  {#- Each slot's index among the terms. A reference level has none, and a high of 1 if the group has it. -#}
  {% set keys = spec.terms | map(attribute='key') | list %}
  {% set indexes = [] %}
  {% set highs = [] %}
  {% for slot in spec.slots %}
    {% set index = keys.index(slot.key) + 1 if slot.key in keys else none %}
    {% set has_reference = 'cast(first_level_' ~ slot.predictor.index ~ ' = 1 as double)' %}
    {% do indexes.append(index) %}
    {% do highs.append('high[' ~ index ~ ']' if index else has_reference) %}
  {% endfor %}
  {% set with_y = indexes + [frame.size + 1] %}
  {% set is_weighted = 'is_weighted' if 'is_weighted' in frame.columns else (spec.weights is not none) | lower %}
  {% set no_matrix = 'cast(null as ' ~ spec.engine.list_of_doubles ~ ')' %}

  {% do return(dbt_ols._struct(spec.engine, {
    'version': '1',
    'names': dbt_ols._literal(spec.engine, dbt_ols._signature(spec, spec.groups)),
    'has_intercept': spec.intercept | lower,
    'is_weighted': dbt_ols._sql(frame, is_weighted),
    'rank': dbt_ols._sql(frame, 'rank'),
    'df': dbt_ols._sql(frame, 'cast(df_test as double)'),
    'sigma': dbt_ols._sql(frame, 'sqrt(variance)'),
    'tolerance': dbt_ols._sql(frame, 'case when is_perfect then sqrt(negligible) else 0e0 end'),
    'least_slack': dbt_ols._sql(frame, 'least_slack'),
    'terms': dbt_ols._stored_terms(spec, frame),
    'anchors': dbt_ols._stored_vector(frame, 'anchor', with_y),
    'offsets': dbt_ols._stored_vector(frame, 'offset', with_y),
    'slopes': dbt_ols._stored_vector(frame, 'slope', indexes),
    'lows': dbt_ols._stored_vector(frame, 'low', indexes),
    'highs': spec.engine.list.format(dbt_ols._sql(frame, highs | join(', '))),
    'inverse': no_matrix if spec.is_ridge else dbt_ols._stored_matrix(frame, 'inverse', with_y),
    'covariance': dbt_ols._stored_matrix(frame, 'covariance', with_y) if 'covariance' in frame.columns else no_matrix,
  })) %}
{% endmacro %}


{#-
  A list with a struct for each term. `is_zero` marks an estimate of a perfect fit that is zero to within rounding,
  given its `factor`: its entry on the diagonal of (X'X)⁻¹.
-#}
{% macro _stored_terms(spec, frame) %}
  {% set terms = [] %}
  {% if spec.intercept %}
    {% do terms.append({
      'index': 0,
      'name': 'intercept',
      'cell': 'intercept',
      'estimate': 'intercept',
      'variance': 'intercept_variance',
      'factor': dbt_ols._intercept_factor(),
    }) %}
  {% endif %}
  {% for term in spec.terms %}
    {% set k = loop.index %}
    {% do terms.append({
      'index': k,
      'name': term.name,
      'cell': 'slope[' ~ k ~ ']',
      'estimate': dbt_ols._if_estimated(k, 'slope[' ~ k ~ ']'),
      'variance': dbt_ols._if_estimated(k, 'slope_variance[' ~ k ~ ']'),
      'factor': 'inverse[{0},{0}]'.format(k),
      'reference': dbt_ols._reference_level(spec, term.predictor) if term.has_reference,
    }) %}
  {% endfor %}

  {% set structs = [] %}
  {% for term in terms %}
    {% do structs.append(dbt_ols._struct(spec.engine, {
      'term': dbt_ols._literal(spec.engine, term.name),
      'term_index': term.index,
      'estimate': dbt_ols._sql(frame, term.estimate),
      'std_error': dbt_ols._sql(frame, 'sqrt(' ~ term.variance ~ ')'),
      'is_zero': dbt_ols._sql(frame, 'is_perfect and {0} * {0} <= negligible * {1}'.format(term.cell, term.factor)),
      'reference_level': term.reference or 'cast(null as string)',
    })) %}
  {% endfor %}
  {% do return(spec.engine.list.format(structs | join(', '))) %}
{% endmacro %}


{#- The label of the first level that the group has. -#}
{% macro _reference_level(spec, predictor) %}
  {% set labels = [] %}
  {% for level in predictor.levels %}
    {% do labels.append(dbt_ols._literal(spec.engine, level.label)) %}
  {% endfor %}
  {% do return(spec.engine.element.format(
    list=spec.engine.list.format(labels | join(', ')), position='cast(_ols_first_level_' ~ predictor.index ~ ' as int)'
  )) %}
{% endmacro %}
